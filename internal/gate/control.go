package gate

import (
	"slices"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/scoring"
)

// mayAskControl reports whether the control gets what the case was asked when it last passed.
// A control that gets a changed prompt shares the change, and so says nothing about it.
func (c *pairedCase) mayAskControl() bool {
	return c.Control == nil || c.known == nil || c.known.Asked == "" ||
		c.known.Asked == c.InputHash+c.Control.PromptHash
}

// useControl holds each case to the control's answers, where it has any.
func (g *gate) useControl() {
	g.isAgainstControl, g.run.Doubts = true, nil
	clear(g.requested)
	for _, u := range g.units {
		if u.asksControl = u.of.mayAskControl(); u.asksControl && u.control.Trials > 0 {
			u.level, u.open = Tallies{u.control}, nil
		}
	}
}

// askControl is for a run that is worse than its history. It reports whether the control
// works and is worse too, so that the history is out of date. Until that is known, it asks.
func (g *gate) askControl() bool {
	if !slices.ContainsFunc(g.drops, func(r *dropRule) bool { return r.isWorse }) &&
		!g.hasCase((*pairedCase).isBroken) {
		return false
	}
	var suspects []*unit
	var pairs []stats.Pair
	for _, u := range g.suite.units {
		if hasFailure(u.first) && hasPass(u.usual()) && u.of.mayAskControl() {
			suspects, pairs = append(suspects, u), append(pairs, stats.Pair{Before: u.usual(), After: u.control})
		}
	}
	if g.models[worse].Weigh(pairs).Worse < g.params.Likely {
		for _, u := range suspects {
			if !hasPass(u.control) && u.control.Trials < g.params.Repeats &&
				(u.control.Trials == 0 || u.beliefs[worse].isNamed) {
				g.request(u, 1+u.control.Trials, true)
			}
		}
		return false
	}
	if probes, passed := g.probeControl(); 2*passed <= probes {
		if len(g.run.Doubts) == 0 {
			g.remark(ControlFails{Name: g.run.Control, Passed: passed, Asked: probes})
		}
		return false
	}
	shared := g.idsWhere(func(c *pairedCase) bool {
		return c.Control != nil && c.Control.Passes+c.Passes == 0 && c.mayAskControl() && hasPass(c.units[0].usual())
	})
	g.add(Finding{Rule: controlRule, Verdict: scoring.Warn, Fact: ControlIsWorse{Name: g.run.Control, Shared: shared}})
	return true
}

// probeControl asks the control about the steadiest cases that the target passes.
func (g *gate) probeControl() (probes, passed int) {
	units := without(g.suite.units, func(u *unit) bool { return hasFailure(u.first) })
	sortDown(units, func(u *unit) float64 { return u.usual().Share() })
	probes = min(len(units), g.params.Batch)
	for _, u := range units[:probes] {
		if u.control.Trials == 0 {
			g.request(u, 1, true)
		} else if hasPass(u.control) {
			passed++
		}
	}
	return probes, passed
}

// requireLiveControl holds a run whose only reference has failed every case that it was asked.
func (g *gate) requireLiveControl() {
	wasAsked := g.hasCase(func(c *pairedCase) bool { return c.Control != nil })
	if !wasAsked || slices.ContainsFunc(g.units, func(u *unit) bool { return hasPass(u.control) }) {
		return
	}
	if probes, _ := g.probeControl(); probes > 0 {
		g.add(Finding{Rule: controlRule, Verdict: scoring.Hold, Fact: ControlFails{Name: g.run.Control, Asked: probes}})
	}
}
