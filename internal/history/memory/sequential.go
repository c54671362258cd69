package memory

import (
	"cmp"
	"slices"

	"github.com/argate/argate/internal/stats"
)

const (
	// A case is confirmed as broken at this posterior chance.
	confirmedAt = 0.95
	// worthRerunning is the stake at which a case is rerun.
	worthRerunning = 0.014
	// worthWarning is the chance of being broken at which a case that cannot be rerun leaves the test undecided.
	worthWarning = 0.6
	// leaning is the e-value above which a run is in doubt although no one case is.
	leaning = 2
	// undecided is the e-value above which a run that can have no more reruns is not a plain pass.
	undecided = 5
	// leastReruns is how many a broken case gets where the budget allows, and mostReruns where it never settles.
	leastReruns, mostReruns = 2, 15
	// leaningBatch is the share of the cases that a leaning run reruns in a round.
	leaningBatch = 0.25
)

// CompareWithControl holds each case to what the control answered in the same
// run. Most cases have no such trial, since the control is asked only about failures.
func CompareWithControl(cases []Observation) *Comparison {
	c := &Comparison{memory: &Memory{}, Changes: make([]Change, len(cases)), isOfControl: true}
	var pooled []Tally
	for i := range cases {
		now := &cases[i]
		known := &Case{ID: now.ID, Answer: now.Control.Answer, Tracks: []Track{{Checks: now.Checks.All}}}
		if now.Control.Trials > 0 {
			known.Tracks[0].Level = Tallies{now.Control.Tally}
		}
		c.Changes[i] = c.memory.change(known, now)
		pooled = append(pooled, now.Control.Plus(now.Tally).Plus(now.Reruns.Tally))
	}
	// With no history, the prior can only come from this run. Fitting it as if
	// nothing had changed errs towards passing.
	c.Prior, c.tracks = stats.FitPrior(pooled), len(pooled)
	return c
}

// A Test is the sequential test of some of a run's cases.
type Test struct {
	Cases  int
	EValue float64
	// IsSignificant says that they are worse, together or by a case that is confirmed.
	IsSignificant bool
	// Loss is how far their pass rate fell, if it did.
	Loss float64
	// Doubts is most useful first. IsUndecided says that they could well change the outcome.
	Doubts      []Doubt
	IsUndecided bool
}

// A Doubt asks for more trials of one case.
type Doubt struct {
	ID     string
	Trials int
	// OfBaseline says that the control is to be asked.
	OfBaseline bool

	stake float64
}

// evidence is all of a step's trials that bear on whether it is broken now. A
// confirmed break that goes on brings its own, so it is not paid for again.
func (s *step) evidence() stats.Pair {
	pair := stats.Pair{Before: s.Before, After: s.After.Plus(s.reruns)}
	if s.continuesBreak() {
		pair.After = pair.After.Plus(s.track.Break.sum())
	}
	return pair
}

func (s *step) continuesBreak() bool {
	return s.track.Confirmed && s.track.Recovered == 0 && s.After.Passes+s.reruns.Passes == 0
}

// isUntried reports whether a steady case has only failed, and has hardly been rerun.
func (s *step) isUntried() bool {
	return s.Before.Failures() == 0 && s.After.Passes+s.reruns.Passes == 0 && s.reruns.Trials <= leastReruns
}

// A weighedStep is a step with its case and its evidence.
type weighedStep struct {
	*step
	now *Observation
	stats.CaseWeighing
}

func (c *Comparison) weigh(keep func(*Observation) bool) (steps []weighedStep, whole stats.Weighing, cases int) {
	var pairs []stats.Pair
	for i := range c.Changes {
		change := &c.Changes[i]
		isTested := func(s *step) bool { return s.isCompared() || c.isOfControl && s.After.Trials > 0 }
		if keep != nil && !keep(change.Now) || !isTested(&change.steps[0]) {
			continue
		}
		cases++
		for j := range change.steps {
			if s := &change.steps[j]; isTested(s) {
				steps = append(steps, weighedStep{step: s, now: change.Now})
				pairs = append(pairs, s.evidence())
			}
		}
	}
	whole = c.Prior.Weigh(pairs)
	for i := range steps {
		steps[i].CaseWeighing = whole.Cases[i]
	}
	return steps, whole, cases
}

// brokenChance is the posterior chance that a case broke, with the others or
// alone. The prior odds of the latter are such that no unchanged case of the
// suite reaches confirmedAt with a chance of more than caseAlpha.
func (c *Comparison) brokenChance(s weighedStep, caseAlpha float64) float64 {
	odds := confirmedAt / (1 - confirmedAt) * caseAlpha / float64(max(c.tracks, 1)) * s.EValue
	return max(s.Broken, odds/(1+odds))
}

func (c *Comparison) isConfirmed(s weighedStep, caseAlpha float64) bool {
	return c.brokenChance(s, caseAlpha) >= confirmedAt && (s.reruns.Trials > 0 || s.After.Trials > leastReruns || s.continuesBreak())
}

// Test applies the sequential test to the cases that keep selects, or to all if
// it is nil. They may be significant together at alpha, or by one case at caseAlpha.
func (c *Comparison) Test(keep func(*Observation) bool, alpha, caseAlpha float64) Test {
	if c.isOfControl {
		alpha /= 2 // A prior from one run is less sure.
	}
	steps, whole, cases := c.weigh(keep)
	test := Test{Cases: cases, EValue: whole.EValue, IsSignificant: whole.EValue >= 1/alpha}
	confirmedLoss := 0.0
	for _, s := range steps {
		if c.isConfirmed(s, caseAlpha) {
			test.IsSignificant = true
			confirmedLoss += s.Usual - s.evidence().After.Share()
		}
		if doubt := c.doubtOf(s, caseAlpha, whole.EValue > 1); doubt.Trials > 0 {
			test.Doubts = append(test.Doubts, doubt)
			test.IsUndecided = test.IsUndecided || s.isUntried() || c.brokenChance(s, caseAlpha) >= worthWarning
		}
	}
	test.Loss = confirmedLoss / float64(max(cases, 1))
	if whole.EValue >= 1/alpha || confirmedLoss == 0 {
		test.Loss = whole.Loss / float64(max(cases, 1))
	}
	if len(test.Doubts) == 0 && whole.EValue > leaning && !test.IsSignificant && !c.isOfControl {
		test.Doubts = steadiestOf(steps)
	}
	test.IsUndecided = test.IsUndecided || len(test.Doubts) > 0 && whole.EValue > undecided
	slices.SortStableFunc(test.Doubts, func(a, b Doubt) int { return cmp.Compare(b.stake, a.stake) })
	return test
}

// doubtOf asks for no trials when the case is settled. Each round doubles a
// case's trials, so that few rounds are needed and few calls are wasted.
func (c *Comparison) doubtOf(s weighedStep, caseAlpha float64, isLeaning bool) Doubt {
	now := s.After.Plus(s.reruns)
	chance := c.brokenChance(s, caseAlpha)
	// The stake is the expected loss if the suite is worse, times the chance that
	// a rerun can show it. While the run looks well, the bar rises with what the case has cost.
	doubt := Doubt{ID: s.now.ID, stake: max(chance, s.BrokenIfWorse) * s.Usual * s.Usual}
	least := worthRerunning * float64(1+s.reruns.Trials)
	if isLeaning {
		least = worthRerunning / 2
	}
	switch {
	case now.Failures() == 0 || s.now.Critical && s.After.Failures() == 0 || s.continuesBreak():
	case c.isOfControl && s.Before.Trials == 0:
		doubt.Trials, doubt.OfBaseline, doubt.stake = 1, true, 1
	case chance >= confirmedAt && now.Trials > leastReruns, s.reruns.Trials >= mostReruns:
	case doubt.stake < least || now.Share() >= s.Usual:
	case c.isOfControl && s.Before.Trials < now.Trials:
		doubt.Trials, doubt.OfBaseline = now.Trials-s.Before.Trials, true
	default:
		doubt.Trials = 1 + s.reruns.Trials
	}
	return doubt
}

// steadiestOf picks the cases whose next trial says most about a small loss that all share.
func steadiestOf(steps []weighedStep) (doubts []Doubt) {
	for _, s := range steps {
		if !s.now.Critical && s.reruns.Trials < leastReruns {
			doubts = append(doubts, Doubt{ID: s.now.ID, Trials: 1, stake: s.Usual / float64(1+s.reruns.Trials)})
		}
	}
	slices.SortStableFunc(doubts, func(a, b Doubt) int { return cmp.Compare(b.stake, a.stake) })
	return doubts[:min(len(doubts), 1+int(leaningBatch*float64(len(steps))))]
}

// confirm overrules what the first trials alone suggest. A case is broken when
// its reruns confirm it, and one that passed a rerun opens no break.
func (c *Comparison) confirm(caseAlpha float64) {
	steps, _, _ := c.weigh(nil)
	for _, s := range steps {
		s.isConfirmed = c.isConfirmed(s, caseAlpha) && s.After.Failures() > 0
		switch {
		case s.isConfirmed && s.dip == nil:
			s.dip = slices.Concat(s.track.Break, Tallies{s.After})
		case !s.isConfirmed && s.reruns.Passes > 0:
			s.dip, s.levelBeforeDip = nil, s.level
		}
		s.standing = s.label()
		if s.isConfirmed {
			s.standing = Broken
		} else if s.standing == Broken || s.After.Plus(s.reruns).IsMixed() {
			s.standing = Flaky
		}
	}
}
