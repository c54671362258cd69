package memory

import (
	"slices"

	"github.com/argate/argate/internal/stats"
)

// A Comparison sets a run beside a memory.
type Comparison struct {
	// Changes has an entry for each case of the run, in the run's order.
	Changes []Change
	// Removed are the cases that the latest run had, and this one lacks.
	Removed []*Case

	memory      *Memory
	isOfControl bool
	// Prior is fitted to the memory's tracks, whose number is tracks.
	Prior  *stats.Prior
	tracks int
	// aloneThreshold is the chance at which a dip is a break, whatever the rest of the run did.
	aloneThreshold float64
}

// A Change is one case in the memory and now.
type Change struct {
	Now *Observation
	// Known is nil for a new case.
	Known *Case
	Edit  Edit
	// Before and After are the shares of trials that passed the checks which
	// both sides have. They mean nothing unless the change IsCompared.
	Before, After float64
	// Standing is set by [Comparison.Label].
	Standing Standing

	tracks []Track
	steps  []step
}

// A step is one track in the memory and now.
type step struct {
	track *Track
	level Tallies
	stats.Pair
	reruns Tally
	// isConfirmed says that the reruns show a break.
	isConfirmed bool
	// dip is the stretch of runs, this one included, that is or may be a break.
	// It is set by Label, and nil when there is none.
	dip Tallies
	// levelBeforeDip is level, less the runs that dip has taken from it.
	levelBeforeDip Tallies
	// chance is that of dip, if the track has not changed.
	chance   float64
	standing Standing
}

func (s *step) isCompared() bool { return s.Before.Trials > 0 && s.After.Trials > 0 }

// Compare sets a run's cases beside the memory, which it does not change.
func (m *Memory) Compare(cases []Observation) *Comparison {
	c := &Comparison{memory: m, Changes: make([]Change, len(cases))}
	unmatched := make(map[string]*Case, len(m.Cases))
	for _, known := range m.Cases {
		unmatched[Key(known.ID)] = known
	}
	for i := range cases {
		key := Key(cases[i].ID)
		c.Changes[i] = m.change(unmatched[key], &cases[i])
		delete(unmatched, key)
	}
	var levels []Tally
	for _, known := range m.Cases {
		if unmatched[Key(known.ID)] == nil || known.Absent > 0 {
			continue
		}
		c.Removed = append(c.Removed, known)
		if level, _ := m.Level(known); level.Trials > 0 {
			levels = append(levels, level)
		}
	}
	// This run's trials show flakiness that a young memory cannot, but the failures
	// that are on trial must not vouch for themselves. Once there are reruns,
	// those are only the cases that mostly passed, and have not since.
	hasReruns := slices.ContainsFunc(cases, func(o Observation) bool { return o.Reruns.Trials > 0 })
	for s := range c.steps {
		now := s.After.Plus(s.reruns)
		if now.Failures() == 0 || hasReruns && (now.Passes > 0 || s.Before.Share() <= 0.5) {
			levels = append(levels, s.Before.Plus(now))
		} else {
			levels = append(levels, s.Before)
		}
	}
	c.Prior, c.tracks = stats.FitPrior(levels), len(levels)
	return c
}

func (m *Memory) change(known *Case, now *Observation) Change {
	change := Change{Now: now, Known: known, Before: 1, After: 1, Standing: Unknown}
	if known == nil {
		known = &Case{}
	}
	change.tracks, change.Edit = known.tracksFor(now)
	change.steps = make([]step, len(change.tracks))
	reruns := split(change.tracks, now.Reruns.Tally, now.Reruns.Checks)
	for i, tally := range split(change.tracks, now.Tally, now.Checks) {
		level := m.level(&change.tracks[i])
		s := step{track: &change.tracks[i], level: level, reruns: reruns[i], Pair: stats.Pair{Before: level.sum(), After: tally}}
		if s.Before.Trials > 0 {
			change.Before *= s.Before.Share()
		}
		if s.isCompared() {
			change.After *= s.After.Share()
		}
		change.steps[i] = s
	}
	return change
}

// steps yields the tracks that both sides have trials of.
func (c *Comparison) steps(yield func(*step) bool) {
	for i := range c.Changes {
		for j := range c.Changes[i].steps {
			if s := &c.Changes[i].steps[j]; s.isCompared() && !yield(s) {
				return
			}
		}
	}
}

// IsCompared reports whether both sides have answers under some of the same checks.
func (c *Change) IsCompared() bool { return c.steps[0].isCompared() }

// FailsNewChecks reports whether every trial fails, on checks that have no record yet.
func (c *Change) FailsNewChecks() bool {
	newest := c.steps[len(c.steps)-1]
	return newest.Before.Trials == 0 && newest.After.Trials > 0 && newest.After.Passes == 0
}

// A Sample is the evidence of some of a run's cases.
type Sample struct {
	// Cases counts those that are compared, out of Total.
	Cases, Total int
	// Before and After are their pass rates.
	Before, After float64
	Pairs         []stats.Pair
	// OpenLoss is how far the cases that were broken before this run still hold
	// the pass rate down. It needs no test, since they were not picked by this run.
	// ConfirmedLoss counts only the breaks that are confirmed.
	OpenLoss, ConfirmedLoss float64
}

// Sample gathers the cases that keep selects. A nil keep selects all.
func (c *Comparison) Sample(keep func(*Observation) bool) Sample {
	var sample Sample
	for i := range c.Changes {
		change := &c.Changes[i]
		if keep != nil && !keep(change.Now) {
			continue
		}
		sample.Total++
		if !change.IsCompared() {
			continue
		}
		sample.Cases++
		sample.Before += change.Before
		sample.After += change.After
		for _, s := range change.steps {
			if !s.isCompared() {
				continue
			}
			sample.Pairs = append(sample.Pairs, s.Pair)
			if len(s.track.Break) == 0 {
				continue
			}
			loss := min(s.Before.Share(), c.Prior.Mean(s.Before)) - s.After.Share()
			sample.OpenLoss += loss
			if s.track.Confirmed {
				sample.ConfirmedLoss += loss
			}
		}
	}
	cases := float64(max(sample.Cases, 1))
	sample.Before /= cases
	sample.After /= cases
	sample.OpenLoss /= cases
	sample.ConfirmedLoss /= cases
	return sample
}
