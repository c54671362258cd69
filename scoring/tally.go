package scoring

import (
	"cmp"
	"slices"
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
	// measured has only the series that are compared case by case.
	measured measurements
	// named has the named scores of the answered trials.
	named    scoreValues
	unscored []string
	labels   []int
	worst    witness
	// variant is that of the first trial to name one.
	variant         string
	reruns, control *furtherTally
}

// A witness is the trial that a report shows for its case.
type witness struct {
	status                      Status
	score                       float64
	fingerprint                 uint64
	notes                       []string
	excerpt, input, judgeReason string
	whole                       *Whole
}

var worstFirst = []Status{StatusFailed, StatusError, StatusPassed}

// compare breaks ties by content, since arrival order must not show.
func (w *witness) compare(other *witness) int {
	return cmp.Or(
		slices.Index(worstFirst, w.status)-slices.Index(worstFirst, other.status),
		cmp.Compare(w.score, other.score),
		slices.Compare(w.notes, other.notes),
		cmp.Compare(w.fingerprint, other.fingerprint))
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
		t.passedBlank = t.passedBlank || t.spec.HasPhrases() && judged.answer.exists && saysNothing(t.spec, judged.answer.text)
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
	for i, s := range drifting {
		t.measured[i] = appendKnown(t.measured[i], s.of(r))
	}
	t.labels = appendKnown(t.labels, r.Trial)

	candidate := witness{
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
			candidate.whole = wholeOf(r, judged.answer, candidate.excerpt, cmp.Or(t.spec.Asked(), r.Input)).within(room)
		}
		t.worst = candidate
	}
}

func appendKnown[T any](list []T, value *T) []T {
	if value == nil {
		return list
	}
	return append(list, *value)
}

func (t *tally) repeatsATrial() bool {
	slices.Sort(t.labels)
	for i := 1; i < len(t.labels); i++ {
		if t.labels[i] == t.labels[i-1] {
			return true
		}
	}
	return false
}

func (t *tally) outcome(book rulebook, shares *wholeShares) Outcome {
	c := t.spec
	o := Outcome{
		ID: c.ID, Status: t.worst.status, Notes: orEmpty(t.worst.notes), Tags: orEmpty(c.Tags),
		Trials: len(t.scores), Passes: t.passes, Errors: len(t.errors), Reruns: t.reruns.trials(), Control: t.control.trials(),
		Critical: c.Critical, Description: safetext.Head(c.Description),
		Input: cmp.Or(safetext.Head(c.Asked()), t.worst.input), Excerpt: t.worst.excerpt,
		Whole: t.worst.whole.within(shares.room(t.worst.status)), JudgeReason: t.worst.judgeReason,
		Place: Place{File: c.File, Line: c.Line}, ChecksHash: c.ChecksHash(), Spec: c, Scores: t.named.means(),
		Checks:    checkid.Results{All: book.All(), Tolerated: t.checks.Tolerated, Failures: t.checks.Failures}.String(),
		InputHash: digest(cmp.Or(c.Asked()+string(c.Input.JSON), t.worst.input)),
	}
	if t.isQuarantined {
		o.Quarantine = &spec.Quarantine{Until: c.Quarantine.Until, Reason: safetext.Head(c.Quarantine.Reason)}
	}
	for i, s := range drifting {
		*s.inOutcome(&o) = mean(t.measured[i])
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

// orEmpty keeps a list from marshalling as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
