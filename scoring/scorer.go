// Package scoring judges recorded responses against a spec. It does no I/O: the
// same results give the same run, in any order.
//
// Start with [NewScorer]. Add each result, and call [Scorer.Evaluate] for the verdict.
// Package trend loads a [Baseline] to compare with, and package report writes the
// [Evaluation] that comes out.
package scoring

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/argate/argate/internal/check/checkid"
	"github.com/argate/argate/internal/system/parallel"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/spec"
)

// Options tune a [Scorer]. The zero Options suit a spec with no command or judge.
type Options struct {
	// Filter leaves out the other cases, with their results and their baseline.
	Filter   spec.Filter
	Examiner Examiner
	// Variant, if set, leaves out the results that name another, unless they are its control's.
	Variant string
	// Judged, if set, is told how each result came out, with nil for an error. It is called concurrently.
	Judged func(*Result, *Recorded)
	// Failed, if set, is told of each trial of the first round that fails. It is called concurrently.
	Failed func(id, reason string)
}

// A Scorer judges results as they stream in, and keeps the text of only one for each case.
type Scorer struct {
	spec      *spec.Spec
	options   Options
	judgeHash string
	shares    wholeShares
	now       time.Time // It decides which quarantines have ended.

	mu      sync.Mutex
	tallies []*tally
	// byID holds nil for a case that the filter leaves out.
	byID map[string]*tally
	// rowTags has each case that the spec does not list, and retaggedIDs those whose rows differ in their tags.
	rowTags     map[string][]string
	retaggedIDs set
	runTotals
}

// NewScorer returns a Scorer for the cases of s, which it does not change. If s
// does not list them all, each other id in the results is a case with the spec's defaults.
func NewScorer(s *spec.Spec, o Options) *Scorer {
	scorer := &Scorer{spec: s, options: o, judgeHash: checkid.JudgeHash(s.Judge), now: time.Now()}
	scorer.byID, scorer.rowTags = make(map[string]*tally, len(s.Cases)), map[string][]string{}
	for i := range s.Cases {
		scorer.track(&s.Cases[i])
	}
	return scorer
}

func (s *Scorer) track(c *spec.Case) {
	var t *tally
	if s.options.Filter.Selects(c) {
		t = &tally{spec: c, isQuarantined: c.Quarantine.IsActive(s.now)}
		s.tallies = append(s.tallies, t)
		s.shares.cases.Add(1)
	}
	s.byID[spec.Key(c.ID)] = t
}

// discover makes a case of a new id, and gathers the tags that the rows of such a case give it.
func (s *Scorer) discover(r *Result) {
	key := spec.Key(r.ID)
	if _, isKnown := s.byID[key]; !isKnown {
		s.track(new(s.spec.UnlistedCase(r.ID, r.Tags)))
		s.rowTags[key] = r.Tags
	} else if tags, isUnlisted := s.rowTags[key]; isUnlisted && !slices.Equal(tags, r.Tags) {
		s.rowTags[key] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(tags, r.Tags))))
		s.retaggedIDs.add(r.ID)
	}
}

// joinTags gives a case the tags of all its rows. It is too late for that if the filter misjudged the first.
func (s *Scorer) joinTags() error {
	for _, id := range sortedKeys(s.retaggedIDs) {
		c, t := s.spec.UnlistedCase(id, s.rowTags[spec.Key(id)]), s.byID[spec.Key(id)]
		if s.options.Filter.Selects(&c) != (t != nil) {
			return fmt.Errorf("the results of %s differ in their tags, so the filter selects only some; "+
				"give each row all of its case's tags", problem.Quote(id))
		} else if t != nil {
			t.spec.Tags = c.Tags
		}
	}
	return nil
}

// compareIDs puts "task-9" before "task-10".
func compareIDs(a, b string) int {
	const digits = "0123456789"
	stemA, stemB := strings.TrimRight(a, digits), strings.TrimRight(b, digits)
	return cmp.Or(cmp.Compare(stemA, stemB), len(a)-len(b), cmp.Compare(a, b))
}

// Add judges one result. Several goroutines may call it at once.
func (s *Scorer) Add(r Result) {
	s.standInForVerdict(&r)
	t := s.admit(&r)
	if t == nil {
		return
	}
	s.applyGrades(t.spec, &r)
	judged := judge(grader{s.conditions(t), s.options.Examiner, len(s.spec.Scores) > 0}, &r)
	defer judged.answer.release()
	if s.options.Judged != nil {
		s.options.Judged(new(r), judged.recorded())
	}
	if r.isFurther() {
		t.addFurther(&r, judged)
	} else {
		t.add(&r, judged, &s.shares)
	}
	if s.options.Failed != nil && judged.status == StatusFailed && !r.isFurther() && !t.isQuarantined {
		s.options.Failed(t.spec.ID, strings.Join(judged.notes, "; "))
	}
}

func (s *Scorer) conditions(t *tally) checkid.Conditions {
	return checkid.Conditions{Case: t.spec, JudgeHash: s.judgeHash}
}

// admit counts a result towards the whole run, and returns its case's tally if it has one.
func (s *Scorer) admit(r *Result) *tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.admitsVariant(r) {
		return nil
	}
	s.notices.add(r.Warnings...)
	if r.RunStopped != "" {
		s.stops.add(r.RunStopped)
	}
	if !s.spec.ListsAllCases() {
		s.discover(r)
	}
	t := s.byID[spec.Key(r.ID)]
	if t == nil && !s.options.Filter.IsZero() {
		return nil
	}
	if t == nil {
		s.unlistedIDs.add(r.ID)
	}
	s.price(r)
	s.spend(r)
	if !r.isFurther() {
		s.count(r, t == nil || !t.isQuarantined)
		s.noteVariant(t, r)
	}
	return t
}

// ErrNoCases says that a gate would have nothing to decide on.
var ErrNoCases = errors.New(`the spec has no cases and no result has "passed", so the gate would check nothing`)

// A Baseline is a report or a history that a run can be compared with.
type Baseline interface {
	// Compare returns the run with its regressions judged. It changes neither side.
	Compare(run *Evaluation) *Evaluation
}

// Compare returns the run as it is if baseline is nil.
func Compare(run *Evaluation, baseline Baseline) *Evaluation {
	if baseline == nil {
		return run
	}
	return baseline.Compare(run)
}

// Evaluate is [Scorer.Score] and then [Compare].
func (s *Scorer) Evaluate(baseline Baseline) (*Evaluation, error) {
	run, err := s.Score()
	if err != nil {
		return nil, err
	}
	return Compare(run, baseline), nil
}

// Score returns the run so far, held to the rules that need no baseline. No Add
// may be under way.
func (s *Scorer) Score() (*Evaluation, error) {
	variant, err := s.variant()
	if err := cmp.Or(err, s.joinTags(), s.checkCases()); err != nil {
		return nil, err
	}
	if !s.spec.ListsAllCases() {
		slices.SortFunc(s.tallies, func(a, b *tally) int { return compareIDs(a.spec.ID, b.spec.ID) })
	}
	e := &Evaluation{
		SchemaVersion: SchemaVersion, Gate: "evaluate", Cases: make([]Outcome, len(s.tallies)),
		Filter: s.options.Filter, Tolerances: tolerancesOf(s.spec), Acceptances: s.acceptances(),
		JudgeHash: s.judgeHash, Errors: groupErrors(s.tallies), Variant: variant, Control: s.control,
		Setup: s.setup(variant),
	}
	parallel.Each(len(e.Cases), func(i int) { e.Cases[i] = s.outcome(s.tallies[i], variant) })
	tags := groupByTag(e.Cases)
	if err := checkTagSpellings(s.spec, tags); err != nil {
		return nil, err
	}
	e.Summary = Summarize(e.Cases)
	if err := checkScoreScales(s.spec, e.Summary.Scores); err != nil {
		return nil, err
	}
	e.Summary.addFigures(&s.measured)
	if s.options.Examiner != nil {
		e.Judge = s.options.Examiner.JudgeUsage()
	}
	e.Calls, e.Replay = s.spent(e.Judge), s.savings.total(e.Cases)
	e.Conclude(slices.Concat(s.usability(), s.limitRates(e, tags), s.limitFigures(e), s.limitScores(e)))
	e.Warnings = orEmpty(slices.Concat(s.spec.Warnings, s.warnings()))
	return e, nil
}

func sortedKeys[V any](set map[string]V) []string { return slices.Sorted(maps.Keys(set)) }

// acceptances masks the reasons, which go into reports and the history.
func (s *Scorer) acceptances() []spec.Acceptance {
	masked := slices.Clone(s.spec.Acceptances)
	for i := range masked {
		masked[i].Reason = safetext.Head(masked[i].Reason)
	}
	return masked
}
