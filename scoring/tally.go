package scoring

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/argate/argate/internal/check/checkid"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/spec"
)

// A tally gathers the trials of one case. It keeps a few numbers for each and
// an excerpt of the worst, and ends the same whatever their order.
type tally struct {
	spec          *spec.Case
	isQuarantined bool

	mu     sync.Mutex
	passes int
	// errors holds the note of each trial that gave no answer.
	errors []string
	checks checkid.Results
	// planned is how many trials argate run meant to make, and isUnfinished says that it stopped first.
	planned      int
	isUnfinished bool
	// hasReply says that some call did not fail.
	hasReply bool
	// isFromRun says that argate run recorded a trial.
	isFromRun bool
	// judged counts the trials that went to the judge, and unjudged those that it gave no verdict on.
	judged, unjudged int
	passedBlank      bool
	// verdicts counts the trials that brought a verdict of their own.
	verdicts int
	scores   []float64
	// These are the series that are compared case by case.
	latencies, costs []float64
	// named has the named scores of the answered trials.
	named    scoreValues
	unscored []string
	labels   []int
	worst    shownTrial
	// variant is that of the first trial to name one.
	variant         string
	reruns, control *furtherTally
	replays         Replays
}

// A shownTrial is the trial that a report shows for its case.
type shownTrial struct {
	status                      Status
	score                       float64
	fingerprint                 uint64
	notes                       []string
	excerpt, input, judgeReason string
	whole                       *Whole
	requests                    *Requests
}

var worstFirst = []Status{StatusFailed, StatusError, StatusPassed}

// compare breaks ties by content, since arrival order must not show.
func (t *shownTrial) compare(other *shownTrial) int {
	return cmp.Or(
		slices.Index(worstFirst, t.status)-slices.Index(worstFirst, other.status),
		cmp.Compare(t.score, other.score),
		slices.Compare(t.notes, other.notes),
		cmp.Compare(t.fingerprint, other.fingerprint))
}

func (t *tally) add(r *Result, judged trial, shares *wholeShares) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if judged.status == StatusError {
		t.errors = append(t.errors, judged.notes[0])
	} else {
		t.checks.Add(judged.unmet, judged.status == StatusPassed)
		t.named.add(judged.scores)
		t.unscored = append(t.unscored, judged.unscored...)
	}
	if judged.status == StatusPassed {
		t.passes++
		t.passedBlank = t.passedBlank ||
			t.spec.HasPhrases() && judged.answer.exists && saysNothing(t.spec, judged.answer.text)
	}
	if r.Passed != nil {
		t.verdicts++
	}
	if judged.wentToJudge {
		t.judged++
	}
	if judged.wentToJudge && judged.status == StatusError {
		t.unjudged++
	}
	t.hasReply = t.hasReply || r.Error == ""
	t.planned = max(t.planned, r.PlannedTrials)
	t.isUnfinished = t.isUnfinished || r.NotRun
	t.isFromRun = t.isFromRun || r.Fingerprint != ""
	t.scores = append(t.scores, judged.score)
	t.costs = appendKnown(t.costs, r.CostUSD)
	if !r.IsReplay() {
		t.latencies = appendKnown(t.latencies, r.LatencyMS)
		t.replays.MayRepeat = t.replays.MayRepeat || r.Reuse != nil && r.Reuse.MayRepeat
	} else if judged.status != StatusError {
		t.replays.add(r.Reuse.Recorded, judged)
	}
	t.labels = appendKnown(t.labels, r.Trial)

	candidate := shownTrial{
		status: judged.status, score: judged.score, notes: judged.notes,
		fingerprint: xxhash.Sum64String(judged.answer.text),
	}
	isFirst := len(t.scores) == 1
	if judged.status != StatusPassed && (isFirst || t.worst.status == StatusPassed) {
		shares.failing.Add(1)
	}
	if isFirst || candidate.compare(&t.worst) < 0 {
		candidate.excerpt = judged.excerpt(t.spec)
		candidate.input, candidate.judgeReason = safetext.Head(r.Input), judged.judgeReason
		if room := shares.room(judged.status); room > 0 {
			asked := cmp.Or(t.spec.Asked(), r.Input)
			candidate.whole = wholeOf(r, &judged, candidate.excerpt, asked).within(room)
		}
		if r.Reuse != nil {
			candidate.requests = r.Reuse.Requests
		}
		t.worst = candidate
	}
}

// A furtherTally gathers a case's FurtherTrials.
type furtherTally struct {
	FurtherTrials
	checks checkid.Results
	// answer is the text of the trial that is shown.
	answer string
}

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
	// Any answer will do, if the order of arrival does not show.
	if passed && r.IsOfControl() && judged.answer.text >= f.answer {
		f.answer, f.Excerpt = judged.answer.text, safetext.Head(judged.answer.text)
		f.Whole = wholeOf(r, &judged, f.Excerpt, "")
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

func appendKnown[T any](list []T, value *T) []T {
	if value == nil {
		return list
	}
	return append(list, *value)
}

func (t *tally) hasAnswer() bool { return len(t.errors) < len(t.scores) }

func (t *tally) repeatsATrial() bool {
	slices.Sort(t.labels)
	return len(slices.Compact(slices.Clone(t.labels))) < len(t.labels)
}

func (s *Scorer) outcome(t *tally, variant string) Outcome {
	c, worst, checks := t.spec, &t.worst, t.checks
	checks.All = s.conditions(t).All()
	o := Outcome{
		ID: c.ID, Tags: orEmpty(c.Tags), Critical: c.Critical, Description: safetext.Head(c.Description),
		Place: Place{File: c.File, Line: c.Line}, Spec: c,

		Trials: len(t.scores), Passes: t.passes, Errors: len(t.errors),
		Reruns: t.reruns.trials(), Control: t.control.trials(), Replays: t.replays, Requests: worst.requests,
		AvgLatencyMS: mean(t.latencies), AvgCostUSD: mean(t.costs), Scores: safetext.MaskNames(t.named.means()),

		Status: worst.status, Notes: orEmpty(worst.notes), JudgeReason: worst.judgeReason,
		Input: cmp.Or(safetext.Head(c.Asked()), worst.input), Excerpt: worst.excerpt,
		Whole: worst.whole.within(s.shares.room(worst.status)),

		ChecksHash: c.ChecksHash(), Checks: checks.String(),
		InputHash:  digest(cmp.Or(inputOf(c), worst.input)),
		PromptHash: s.promptHash(c, variant),
	}
	if o.Control != nil {
		o.Control.PromptHash = s.promptHash(c, s.control)
	}
	if t.isQuarantined {
		o.Quarantine = &spec.Quarantine{Until: c.Quarantine.Until, Reason: safetext.Head(c.Quarantine.Reason)}
	}
	if o.Trials == 0 {
		o.Status, o.Notes = StatusMissing, []string{noResultNote}
		return o
	}
	o.Score = figure.Round(*mean(t.scores), 4)
	if c.MinPassShare != nil && o.Errors < o.Trials && !figure.Above(*c.MinPassShare, o.passShare()) {
		o.Status = StatusPassed
	}
	o.Passed = o.Status == StatusPassed
	return o
}

// inputOf is all that a case asks, as one text.
func inputOf(c *spec.Case) string {
	return c.Asked() + string(c.FilledInput().JSON) + c.AllFiles().Digest()
}

// WasAsked reports whether the outcome is known to answer the input that c has.
func (o *Outcome) WasAsked(c *spec.Case) bool {
	return o.InputHash != "" && o.InputHash == digest(inputOf(c))
}

// digest is empty for no text. Histories hold these, so the way they are made must not change.
func digest(text string) string {
	if text == "" {
		return ""
	}
	return strconv.FormatUint(xxhash.Sum64String(text)>>16, 36)
}

// promptHash digests what a variant is sent for a case. It is empty if that is just the case's input.
func (s *Scorer) promptHash(c *spec.Case, variant string) string {
	own, sent := c.FilledInput(), s.spec.Request(c, s.spec.TargetOf(variant))
	if len(c.Turns) > 0 {
		own = c.Turns[0].FilledInput()
	}
	if sent.Input.Text == own.Text && len(sent.Input.JSON) == len(own.JSON) && sent.System == "" {
		return ""
	}
	return digest(sent.Input.Text + string(sent.Input.JSON) + sent.System)
}

// orEmpty keeps a list from marshalling as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
