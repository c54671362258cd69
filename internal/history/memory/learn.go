package memory

import (
	"slices"

	"github.com/argate/argate/internal/stats"
)

const (
	// decisive is the p-value at which a whole run has clearly changed.
	decisive = 0.005
	// thawed is the p-value above which a frozen suite is no longer worse.
	thawed = 0.2
	// runsToConfirm is how long a very unlikely dip must last, when its level is too young for Fisher's test.
	runsToConfirm = 3
	// runsToRecover is how many good runs in a row end a confirmed break. With
	// fewer, a case that now seldom passes would keep ending its own.
	runsToRecover = 3
	// steadyChance bounds [Rule.SteadyChance] in a run that shipped. Setting
	// likelier failures aside would make the level better than the system is.
	steadyChance = 0.1
)

// A Run is what the memory learns from.
type Run struct {
	Cases []Observation
	// Rule is that by which the run was judged.
	Rule  Rule
	Judge string
	// Accepted says that what changed in the run is the new level.
	Accepted bool
	// Partial says that the cases which the run lacks were lost, and not removed.
	Partial bool
	Series  []SeriesRule
}

// Learn adds a run to the memory. Every answered trial joins its case's level,
// whatever the run's verdict, unless it is part of a break.
func (m *Memory) Learn(run Run) {
	c := m.Compare(run.Cases)
	rule := run.Rule
	rule.Regressed = rule.Regressed || run.Accepted
	if !rule.Regressed {
		rule.SteadyChance = min(rule.SteadyChance, steadyChance)
	}
	c.Label(rule)
	lesson := c.lessonOf(run)
	m.Frozen = lesson.isDiffuse && !run.Accepted

	present := make(map[*Case]bool, len(c.Changes))
	for i := range c.Changes {
		change := &c.Changes[i]
		if change.Known == nil {
			change.Known = &Case{ID: change.Now.ID}
			m.Cases = append(m.Cases, change.Known)
		}
		present[change.Known] = true
		lesson.learnCase(change)
	}
	for _, rule := range run.Series {
		c.learnSeries(rule)
	}
	m.Cases = slices.DeleteFunc(m.Cases, func(known *Case) bool {
		if !present[known] && !run.Partial {
			known.Absent++
		}
		return known.Absent > Runs
	})
	if run.Judge != "" {
		m.Judge = run.Judge
	}
	m.Runs++
}

// A lesson is what a run says as a whole, which bears on each of its cases.
type lesson struct {
	*Comparison
	accepted bool
	// confirmsBreaks says that the run is decisively worse, beyond the breaks that were open.
	confirmsBreaks bool
	// isDiffuse says that it is worse even without its broken cases.
	isDiffuse bool
	// fixThreshold is the chance at which passes are a fix, since the whole run
	// is better. At loneFixThreshold they are one if Fisher's test agrees.
	fixThreshold, loneFixThreshold float64
}

func (c *Comparison) lessonOf(run Run) lesson {
	l := lesson{Comparison: c, accepted: run.Accepted}
	var fresh, inverse, unbroken []stats.Pair
	fixable := 0
	for s := range c.steps {
		if s.Before.Failures() > 0 {
			fixable++
		}
		if len(s.track.Break) == 0 {
			fresh = append(fresh, s.Pair)
			inverse = append(inverse, s.Inverse())
		}
		if s.dip == nil {
			unbroken = append(unbroken, s.Pair)
		}
	}
	l.loneFixThreshold = run.Rule.Alpha / 2 / float64(max(fixable, 1))
	whole := c.Sample(nil)
	if stats.Drop(inverse) <= decisive {
		l.fixThreshold = max(fairlyUnlikely, whole.After-whole.Before)
	}
	l.confirmsBreaks = run.Rule.Regressed && stats.Drop(fresh) <= decisive
	switch {
	case c.memory.Frozen:
		l.isDiffuse = stats.Drop(unbroken) <= thawed
	case run.Rule.Regressed || run.Accepted:
		l.isDiffuse = stats.Drop(unbroken) <= decisive
	}
	return l
}

func (l *lesson) learnCase(change *Change) {
	known, now := change.Known, change.Now
	known.Absent, known.Tags = 0, now.Tags
	if now.Tally.Trials == 0 {
		return
	}
	if passed := now.Tally.Failures() == 0; passed || !known.AnswerPassed {
		known.Answer, known.AnswerPassed = now.Answer, passed
	}
	known.Hash, known.Tracks = now.Hash, change.tracks
	isAccepted := spend(&known.Spent, now.Acceptances)
	for _, f := range now.Checks.Failures {
		i, failed := blame(known.Tracks, f.Unmet)
		known.Tracks[i].Failed = known.Tracks[i].Failed.Union(failed)
	}
	for i := range change.steps {
		s := &change.steps[i]
		s.track.Tolerated = s.track.Tolerated.Union(now.Checks.Tolerated.Within(s.track.Checks))
		switch {
		case s.After.Trials == 0:
		case s.Before.Trials == 0 && now.isBelowControl() && !l.accepted && !isAccepted:
			// With no history, the control showed the level. Without it, a retry would pass.
			s.track.Level, s.track.Break, s.track.Confirmed = Tallies{now.Control.Tally}, Tallies{s.After}, true
			known.Answer, known.AnswerPassed = now.Control.Answer, true
		default:
			l.learnTrack(s, isAccepted, len(known.Spent) > 0 && len(now.Acceptances) == 0)
		}
		most := max(Runs, l.memory.Window)
		s.track.Level, s.track.Break = last(s.track.Level, most), last(s.track.Break, most)
	}
}

// isBelowControl reports whether the case failed every one of several trials, and the control clearly did not.
func (o *Observation) isBelowControl() bool {
	pair := stats.Pair{Before: o.Control.Tally, After: o.Tally.Plus(o.Reruns.Tally)}
	return pair.Before.Trials > 0 && pair.After.Passes == 0 && stats.Drop([]stats.Pair{pair}) <= fairlyUnlikely
}

// learnTrack takes mayBeOlder for a run that lacks an acceptance which the case
// has spent. It may be of an older commit, so one pass does not show a fix.
func (l *lesson) learnTrack(s *step, isAccepted, mayBeOlder bool) {
	t := s.track
	switch {
	case s.Before.Trials == 0, l.accepted && l.isDiffuse:
		t.restart(Tallies{s.After})
	case s.dip != nil && l.accepted, isAccepted && s.After.Share() < s.Before.Share():
		t.accept(s)
	case t.Former != nil && s.After.Failures() == 0 && (!mayBeOlder || t.Recovered > 0):
		t.restart(slices.Concat(t.Former, Tallies{s.After}))
		t.Fixed = true
	case t.Former != nil && s.After.Failures() == 0:
		t.Recovered = 1
	case s.dip != nil:
		t.Level = t.Level[:len(t.Level)-len(s.level)+len(s.levelBeforeDip)]
		t.Break, t.Recovered = s.dip, 0
		t.Confirmed = t.Confirmed || s.isConfirmed || l.confirmsBreaks && s.standing == Broken || l.isConfirmedAlone(s)
	case t.Confirmed && !s.disprovesLevel():
		t.Break = append(t.Break, s.After)
		t.Recovered++
		if t.Recovered >= runsToRecover {
			t.restart(slices.Concat(t.Level, last(t.Break, t.Recovered)))
		}
	case len(t.Break) > 0: // It was flakiness.
		t.restart(slices.Concat(t.Level, t.Break, Tallies{s.After}))
	case !l.isDiffuse:
		l.extendLevel(s)
	}
}

func (l *lesson) isConfirmedAlone(s *step) bool {
	hasLasted := len(s.track.Break) >= runsToConfirm && s.track.Break.sum().Passes == 0 && s.levelBeforeDip.sum().Failures() == 0
	if hasLasted && l.Prior.AtMost(stats.Pair{Before: s.levelBeforeDip.sum(), After: s.dip.sum()}) <= l.aloneThreshold {
		return true
	}
	return s.chance <= l.aloneThreshold && s.isBeyondDoubt()
}

// disprovesLevel reports whether a case that never failed before its break now
// passes and fails by turns, and had too short a record for that to be a relapse.
func (s *step) disprovesLevel() bool {
	return s.track.Recovered > 0 && s.After.Failures() > 0 && s.Before.Failures() == 0
}

// restart gives the track a level, and ends any break.
func (t *Track) restart(level Tallies) {
	*t = Track{Checks: t.Checks, Tolerated: t.Tolerated, Failed: t.Failed, Level: level}
}

// extendLevel adds a run to a level. If the latest runs are clearly better than
// the rest, they alone become the level, so that undoing the fix is a break.
func (l *lesson) extendLevel(s *step) {
	t := s.track
	t.Level = append(t.Level, s.After)
	t.Recovered = 0
	if s.After.IsMixed() {
		t.Former = nil
	}
	t.Fixed = t.Fixed && s.After.Failures() == 0 && len(t.Level) < Runs
	start, chance := changePoint(s.level, s.After, 1, l.Prior.AtLeast)
	if chance > max(l.loneFixThreshold, l.fixThreshold) {
		return
	}
	better := slices.Concat(s.level[start:], Tallies{s.After})
	pair := stats.Pair{Before: s.level[:start].sum(), After: better.sum()}
	if chance <= l.fixThreshold || stats.Drop([]stats.Pair{pair.Inverse()}) <= beyondDoubt {
		t.Level, t.Fixed = better, pair.After.Failures() == 0
	}
}
