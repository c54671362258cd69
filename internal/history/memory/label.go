package memory

import (
	"math"
	"slices"

	"github.com/argate/argate/internal/stats"
)

const (
	// fairlyUnlikely is the chance at which failures are suspect, given another reason to suspect them.
	fairlyUnlikely = 0.05
	// relapse is the chance at which a failure reopens a break that had begun to end.
	relapse = 0.01
	// beyondDoubt is the p-value at which one case's own trials settle a change, with no prior.
	beyondDoubt = 0.01
)

// A Rule says how ready a comparison is to call a case broken.
type Rule struct {
	// Alpha is the chance allowed that any unchanged case is called broken.
	Alpha float64
	// Regressed says that the run as a whole is worse, so that the question is
	// no longer whether cases broke, but which.
	Regressed bool
	// SteadyChance is for a gate that makes no allowance for noise. A case that
	// always passed and now fails every trial is broken, if that is no likelier than this.
	SteadyChance float64
	// NeedsReruns makes a case broken only once its reruns confirm it.
	NeedsReruns bool
}

// Label gives each change its standing.
//
// A case is broken when its latest failures are too unlikely for its level
// under the suite's prior: with Bonferroni's correction over the cases, or,
// in a run that regressed, when a break explains them better than chance does.
func (c *Comparison) Label(rule Rule) {
	c.aloneThreshold = rule.Alpha / float64(max(c.tracks, 1))
	threshold := c.aloneThreshold
	if rule.Regressed && !rule.NeedsReruns {
		threshold = max(threshold, c.newDrop())
	}
	persisting := c.persistenceThreshold()
	for s := range c.steps {
		s.dip, s.levelBeforeDip, s.chance = nil, s.level, 1
		if len(s.track.Break) > 0 {
			c.followBreak(s, threshold, persisting)
		} else {
			c.findBreak(s, threshold)
		}
		if s.dip == nil && s.Before.Failures() == 0 && s.After.Passes == 0 && c.Prior.AtMost(s.Pair) <= rule.SteadyChance {
			s.dip = slices.Concat(s.track.Break, Tallies{s.After})
		}
		s.standing = s.label()
	}
	if rule.NeedsReruns {
		c.confirm(rule.Alpha)
	}
	for i := range c.Changes {
		change := &c.Changes[i]
		change.Standing = Unknown
		for _, s := range change.steps {
			if s.isCompared() {
				change.Standing = worse(change.Standing, s.standing)
			}
		}
	}
}

func (s *step) label() Standing {
	switch {
	case s.dip != nil && (s.dip.sum().Passes == 0 || s.isBeyondDoubt()):
		return Broken
	case s.After.Failures() == 0 && (s.Before.Passes == 0 || len(s.track.Break) > 0 && s.track.Recovered == 0):
		return Fixed
	case s.Before.Plus(s.After).IsMixed():
		return Flaky
	case s.After.Passes == 0:
		return Failing
	}
	return Steady
}

// isBeyondDoubt asks that the dip pass at most half as often as the level, and that Fisher's exact test agree.
func (s *step) isBeyondDoubt() bool {
	pair := stats.Pair{Before: s.levelBeforeDip.sum(), After: s.dip.sum()}
	return pair.After.Share() <= pair.Before.Share()/2 && stats.Drop([]stats.Pair{pair}) <= beyondDoubt
}

// newDrop returns the threshold for a run that regressed: the share of passes
// that it lost, and at least fairlyUnlikely. It is 0 when the open breaks
// account for the regression, so that they cast no suspicion on other cases.
func (c *Comparison) newDrop() float64 {
	var pairs []stats.Pair
	lost, hasOpenBreak := 0.0, false
	for s := range c.steps {
		if len(s.track.Break) > 0 {
			hasOpenBreak = true
			continue
		}
		pairs = append(pairs, s.Pair)
		lost += s.Before.Share() - s.After.Share()
	}
	if hasOpenBreak && stats.Drop(pairs) > fairlyUnlikely {
		return 0
	}
	return max(fairlyUnlikely, lost/float64(max(len(pairs), 1)))
}

// findBreak looks for a dip that began in this run, or in any that the level still holds.
func (c *Comparison) findBreak(s *step, threshold float64) {
	start, chance := changePoint(s.level, s.After, -1, c.Prior.AtMost)
	if chance <= threshold {
		s.levelBeforeDip, s.dip, s.chance = s.level[:start], slices.Concat(s.level[start:], Tallies{s.After}), chance
	}
}

// changePoint returns where to cut level so that the runs after the cut, with
// now, are least likely. sign is -1 to look for a fall, and 1 for a rise. Their
// chance is multiplied by searchPenalty.
func changePoint(level Tallies, now Tally, sign float64, tail func(stats.Pair) float64) (start int, chance float64) {
	pair := stats.Pair{Before: level.sum(), After: now}
	usual := pair.Before.Share()
	if sign*(now.Share()-usual) <= 0 {
		return len(level), math.Inf(1)
	}
	start, chance = len(level), tail(pair)
	for i := len(level) - 1; i > 0; i-- {
		pair.After = pair.After.Plus(level[i])
		pair.Before = pair.Before.Minus(level[i])
		if sign*(level[i].Share()-usual) <= 0 {
			continue
		}
		if longer := tail(pair) * searchPenalty(pair, len(level)-i+1); longer < chance {
			start, chance = i, longer
		}
	}
	return start, chance
}

// searchPenalty allows for having tried every start of a stretch of runs. A
// case that only passed and has since only failed has just the one start, and
// needs allowing only for being looked at after each run.
func searchPenalty(pair stats.Pair, runs int) float64 {
	if pair.Before.Failures() == 0 && pair.After.Passes == 0 && pair.Before.Trials >= runs {
		return float64(runs)
	}
	return float64(runs * runs)
}

// followBreak decides whether an open break goes on in this run.
func (c *Comparison) followBreak(s *step, threshold, persisting float64) {
	if !c.isBelowLevel(s) {
		return
	}
	alone := c.Prior.AtMost(s.Pair)
	if alone > persisting || s.track.Recovered > 0 && alone > max(threshold, relapse) {
		return
	}
	dip := slices.Concat(s.track.Break, Tallies{s.After})
	pair := stats.Pair{Before: s.Before, After: dip.sum()}
	chance := c.Prior.AtMost(pair)
	if !s.track.Confirmed {
		chance *= searchPenalty(pair, len(dip))
	}
	if chance <= max(threshold, fairlyUnlikely) {
		s.dip, s.chance = dip, chance
	}
}

func (c *Comparison) isBelowLevel(s *step) bool {
	return s.After.Passes == 0 || c.Prior.AtMost(s.Pair) <= fairlyUnlikely
}

// persistenceThreshold is how unlikely this run alone must be for an open
// break to go on. While most go on, anything will do. When many are fixed at
// once, some of those cases fail by chance, and the bar rises as in Benjamini
// and Hochberg's procedure.
func (c *Comparison) persistenceThreshold() float64 {
	var open, below float64
	for s := range c.steps {
		if len(s.track.Break) == 0 {
			continue
		}
		open++
		if c.isBelowLevel(s) {
			below++
		}
	}
	if below >= open/2 {
		return 1
	}
	return below / open / 2
}
