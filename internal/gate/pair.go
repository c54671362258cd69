package gate

import (
	"cmp"
	"slices"

	"github.com/argate/argate/internal/check/checkid"
	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A pairedCase is one case in the memory and now.
type pairedCase struct {
	*scoring.Outcome
	// known is nil for a new case.
	known  *Case
	edit   edit
	tracks []Track
	// units has an entry for each track whose checks the case has now.
	units []*unit
	// unspent are the ids of the acceptance files that name the case, and that it has not taken.
	unspent []string
}

// A unit is one track in the memory and now. It is what the model takes for a case.
type unit struct {
	of    *pairedCase
	track *Track
	// level and open are the track's level and its break, unless the control stands in for them.
	level, open Tallies
	// former is the track's, until it proves to be part of the level.
	former Tallies
	// first has the answered trials that every case gets. The others were made because of how it did.
	first, reruns, control stats.Tally
	// flips counts the replays that came out otherwise than recorded. isRepeat says that all came out the same.
	flips    [len(directions)]int
	isRepeat bool
	// asksControl says that the control is the judge of this unit.
	asksControl bool
	// isInBreak says that an open break goes on in this run.
	isInBreak bool
	beliefs   [len(directions)]belief
}

// pair sets each of the run's cases beside its memory.
func (g *gate) pair() {
	g.run.Cases = slices.Clone(g.run.Cases) // The gate writes in them.
	g.cases = make([]*pairedCase, len(g.run.Cases))
	unmatched := make(map[string]*Case, len(g.memory.Cases))
	for _, known := range g.memory.Cases {
		unmatched[spec.Key(known.ID)] = known
	}
	cases := make([]pairedCase, len(g.cases)) // One block is quicker than many.
	for i := range cases {
		key := spec.Key(g.run.Cases[i].ID)
		cases[i] = pairedCase{Outcome: &g.run.Cases[i], known: unmatched[key]}
		g.cases[i] = &cases[i]
		delete(unmatched, key)
	}
	g.followRenames(unmatched)
	for _, known := range g.memory.Cases {
		switch {
		case len(unmatched) == 0 || unmatched[spec.Key(known.ID)] == nil || known.Absent > 0:
		case g.run.Filter.IsZero():
			g.removed = append(g.removed, known)
		default:
			g.filteredOut = append(g.filteredOut, g.memory.Level(known))
		}
	}

	g.findSuccessors()
	g.units = make([]*unit, 0, len(g.cases))
	for _, c := range g.cases {
		g.split(c)
	}
}

// followRenames gives a new case the memory of one that is gone, if those two alone have their input.
func (g *gate) followRenames(unmatched map[string]*Case) {
	if len(unmatched) == 0 {
		return
	}
	gone, inputs := map[string]*Case{}, map[string]int{}
	for _, known := range g.memory.Cases {
		if known.Absent == 0 && known.InputHash != "" {
			gone[known.InputHash] = unmatched[spec.Key(known.ID)]
			inputs[known.InputHash]++
		}
	}
	for _, c := range g.cases {
		inputs[c.InputHash]++
	}
	for _, c := range g.cases {
		if known := gone[c.InputHash]; c.known == nil && known != nil && inputs[c.InputHash] == 2 {
			c.known = known
			delete(unmatched, spec.Key(known.ID))
		}
	}
}

// split deals the case's trials out to its tracks.
func (g *gate) split(c *pairedCase) {
	known := cmp.Or(c.known, &Case{})
	c.tracks, c.edit = known.tracksFor(checkid.Parse(c.Checks).All, c.ChecksHash, checkid.ParseSuccessors(c.Successors))
	present := c.presentTracks()
	further := func(at int, f *scoring.FurtherTrials) stats.Tally {
		if f == nil {
			return stats.Tally{}
		}
		return trialsOn(present, at, stats.Tally{Trials: f.Trials, Passes: f.Passes}, f.Checks)
	}
	for i := range present {
		t := &present[i]
		g.units = append(g.units, &unit{
			of: c, track: t, level: t.Level.latest(g.memory.window()), open: t.Break, former: t.Former,
			first: trialsOn(present, i, c.answered(), c.Checks), reruns: further(i, c.Reruns),
			control: further(i, c.Control),
		})
		g.units[len(g.units)-1].setReplaysAside()
	}
	c.units = latest(g.units, len(present))
}

func (c *pairedCase) presentTracks() []Track {
	present := 1
	for present < len(c.tracks) && c.tracks[present].Absent == 0 {
		present++
	}
	return c.tracks[:present]
}

func (c *pairedCase) answered() stats.Tally {
	return stats.Tally{Trials: c.Trials - c.Errors, Passes: c.Passes}
}

// unanswered is the share of the case's trials that gave no answer.
func (c *pairedCase) unanswered() float64 {
	return 1 - float64(c.answered().Trials)/float64(max(c.Trials, 1))
}

// isSetAside says that no rule of the gate sees the case.
func (c *pairedCase) isSetAside() bool { return c.Quarantine != nil || c.AcceptedFor != "" }

func (c *pairedCase) hasRecord() bool { return len(c.units[0].level) > 0 }

// isCompared reports whether the case has answers now, and something to hold them to.
func (c *pairedCase) isCompared() bool { return !c.isSetAside() && c.units[0].isCompared() }

func (u *unit) isCompared() bool { return u.first.Trials > 0 && (len(u.level) > 0 || u.asksControl) }

// shares returns how often the case passes the checks that both sides have, before and now.
func (c *pairedCase) shares() (before, after float64) {
	before, after = 1, 1
	for _, u := range c.units {
		if len(u.level) > 0 {
			before *= u.usual().Share()
		} else if u.isCompared() { // The control was not asked.
			before *= u.first.Share()
		}
		if u.isCompared() {
			after *= u.first.Share()
		} else if u.isRepeat {
			after *= u.usual().Share()
		}
	}
	return before, after
}

func (c *pairedCase) isBroken() bool {
	return !c.isSetAside() && slices.ContainsFunc(c.units, func(u *unit) bool { return u.beliefs[worse].isNamed })
}

func (c *pairedCase) wasBroken() bool { return slices.ContainsFunc(c.units, (*unit).wasBroken) }

func (c *pairedCase) isNewlyBroken() bool { return c.isBroken() && !c.wasBroken() }

func (g *gate) hasCase(holds func(*pairedCase) bool) bool { return slices.ContainsFunc(g.cases, holds) }

func (g *gate) idsWhere(holds func(*pairedCase) bool) (ids []string) {
	for _, c := range g.cases {
		if holds(c) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}
