package scoring

import (
	"slices"

	"github.com/argate/argate/internal/check/checkid"
	"github.com/argate/argate/internal/text/safetext"
)

// Calls is what argate test spent on a run.
type Calls struct {
	// Total counts the first round, the reruns and the control's calls.
	Total   int `json:"total"`
	Reruns  int `json:"reruns"`
	Control int `json:"control"`
	Rounds  int `json:"rounds"`
	// Failed counts the reruns and calls to the control that gave no answer, and Failure says why one did not.
	Failed  int    `json:"failed,omitzero"`
	Failure string `json:"failure,omitzero"`
	// CostUSD includes the judge's. It is nil when no call has a cost.
	CostUSD *float64 `json:"cost_usd"`
}

// FurtherTrials are answered trials of a case that were made because of how it
// did. They are evidence, and count in no figure.
type FurtherTrials struct {
	Trials int `json:"trials"`
	Passes int `json:"passes"`
	// Excerpt and Whole are from a trial that passed, and are kept only for the control.
	Excerpt string `json:"excerpt,omitzero"`
	Whole   *Whole `json:"-"`
	// These are as in [Outcome].
	Checks     string `json:"checks,omitzero"`
	PromptHash string `json:"prompt_hash,omitzero"`
}

// A furtherTally gathers a case's FurtherTrials.
type furtherTally struct {
	FurtherTrials
	checks checkid.Results
	// answer is the text of the trial that is shown.
	answer string
}

// A Doubt is a case that more trials would settle.
type Doubt struct {
	ID string `json:"id"`
	// Trials is how many to make before looking again.
	Trials int `json:"trials"`
	// OfControl says that they are to be asked of the control.
	OfControl bool `json:"of_control,omitzero"`
}

func (r *Result) isFurther() bool { return r.Round > 1 || r.IsOfControl() }

// addFurther counts a rerun, or a trial of the control. One with no answer says nothing.
func (t *tally) addFurther(r *Result, judged trial) {
	if judged.status == StatusError {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	further := &t.reruns
	if r.IsOfControl() {
		further = &t.control
	}
	if *further == nil {
		*further = &furtherTally{}
	}
	f, passed := *further, judged.status == StatusPassed
	f.Trials++
	f.checks.Add(judged.unmet, passed)
	if passed {
		f.Passes++
	}
	if passed && r.IsOfControl() && judged.answer.text >= f.answer { // Any will do, if the order of arrival does not show.
		f.answer, f.Excerpt = judged.answer.text, judged.answer.head()
		f.Whole = wholeOf(r, judged.answer, f.Excerpt, "")
	}
}

func (f *furtherTally) trials() *FurtherTrials {
	if f == nil {
		return nil
	}
	trials := f.FurtherTrials
	trials.Checks = f.checks.String()
	return &trials
}

// spending follows the calls of a test.
type spending struct {
	Calls
	costs []float64
}

func (s *spending) add(r *Result) {
	if r.Round == 0 || r.NotRun {
		return
	}
	s.Total++
	if r.Retried {
		s.Total++
	}
	if r.isFurther() && r.Error != "" {
		s.Failed++
		s.Failure = max(s.Failure, safetext.Head(r.Error))
	}
	s.Rounds = max(s.Rounds, r.Round)
	if r.IsOfControl() {
		s.Control++
	} else if r.Round > 1 {
		s.Reruns++
	}
	s.costs = appendKnown(s.costs, r.CostUSD)
	if r.EarlierCostUSD > 0 {
		s.costs = append(s.costs, r.EarlierCostUSD)
	}
}

// calls is nil unless argate test made the results.
func (s *spending) calls(judge *JudgeUsage) *Calls {
	if s.Total == 0 {
		return nil
	}
	calls, costs := s.Calls, slices.Clone(s.costs)
	if judge != nil && judge.Calls > 0 {
		costs = appendKnown(costs, judge.CostUSD)
	}
	if average := mean(costs); average != nil {
		calls.CostUSD = new(*average * float64(len(costs)))
	}
	return &calls
}
