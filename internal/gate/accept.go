package gate

import (
	"slices"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// acceptRun waives what the comparison objects to. Missing answers stay held, since there
// is nothing in them to accept. The run is accepted only if it then ships.
func (g *gate) acceptRun() {
	isHeld := false
	for i := range g.findings {
		if f := &g.findings[i]; f.Code == scoring.CodeErrors {
			isHeld = true
		} else if f.Verdict != scoring.Pass && f.Verdict != scoring.Skipped {
			f.Verdict, f.Code = scoring.Skipped, scoring.CodeAccepted
		}
	}
	summary := g.run.Summary
	g.run.Accepted = !isHeld && scoring.Worst(g.run.Findings).Ships()
	if !g.run.Accepted || summary.ErrorTrials+summary.MissingCases > 0 {
		g.remark(NotAccepted{IsPartly: g.run.Accepted})
	}
}

// applyAcceptances sets aside the cases that an acceptance file still covers. A file is in
// force until a recorded run has taken the new level, so that it excuses no later break.
// With only a control no run ever does, so it warns.
func (g *gate) applyAcceptances() {
	byID := map[string]*pairedCase{}
	for _, c := range g.cases {
		if c.AcceptedFor = ""; len(g.run.Acceptances) > 0 {
			byID[spec.Key(c.ID)] = c
		}
	}
	verdict := scoring.Skipped
	if g.reference.IsEmpty() {
		verdict = scoring.Warn
	}
	for _, a := range g.run.Acceptances {
		accepted := Acceptance{Reason: a.Reason, IsNeverSpent: verdict == scoring.Warn}
		for _, id := range a.Cases {
			c := byID[spec.Key(id)]
			if c == nil || c.known != nil && slices.Contains(c.known.Spent, a.ID) {
				continue
			}
			if c.unspent = append(c.unspent, a.ID); hasFailure(c.answered()) {
				c.AcceptedFor = a.Reason
				accepted.IDs = append(accepted.IDs, c.ID)
			}
		}
		if len(accepted.IDs) > 0 {
			g.add(Finding{Rule: acceptRule, Verdict: verdict, Code: scoring.CodeAccepted, Fact: accepted})
		}
	}
}

// acceptedUnits returns those whose result in this run is their new level: what a person
// accepted, and what the run's own fixes paid for.
func (g *gate) acceptedUnits(isRunAccepted bool) map[*unit]bool {
	accepted := g.paidFor()
	for _, u := range g.units {
		isNamed := u.beliefs[worse].isNamed
		isSuspect := isNamed || g.suite.isWorse || !g.noise.isSeen()
		if (u.of.AcceptedFor != "" || isRunAccepted && isSuspect) && (isNamed || g.fallOf(u, 0) > 0) {
			accepted[u] = true
		}
	}
	return accepted
}

// paidFor trades the run's fixes for its breaks, if it ships. The fixes become the level, so
// the breaks must too, or the next run would fail with nothing changed. An earlier break is
// paid for only if the run would not ship otherwise.
func (g *gate) paidFor() map[*unit]bool {
	paid, whole := map[*unit]bool{}, g.suite
	limit := g.limits.MaxBrokenCases
	if limit != nil && len(g.idsWhere((*pairedCase).isBroken)) > *limit || slices.ContainsFunc(g.drops, g.isOverLimit) {
		return paid
	}
	gain, likelyGain := whole.gain, max(whole.likelyGain, 0)
	pay := func(isDue func(*unit) bool) {
		for _, u := range whole.units {
			if fall := g.fallOf(u, 0); isDue(u) && fall > 0 && gain > fall/2 {
				paid[u], gain = true, gain-fall
			}
		}
	}
	if whole.betterChance < g.params.Likely {
		gain, likelyGain = gain-likelyGain, 0
	}
	pay(func(u *unit) bool {
		b := u.beliefs[worse]
		isSuspect := b.isNamed || b.isCut || likelyGain > 0 && b.chance >= g.params.Leaning
		return isSuspect && !u.wasBroken()
	})
	if whole.betterChance < g.params.Sure { // Luck must not close a break that has stood for many runs.
		gain -= likelyGain
	}
	if slices.ContainsFunc(g.drops, func(r *dropRule) bool { return r.isOver(r.earlierLoss) }) {
		pay((*unit).wasBroken)
	}
	for _, u := range whole.units {
		if b := &u.beliefs[better]; b.isNamed && len(paid) > 0 {
			b.isCut = true
		}
	}
	return paid
}

// acceptancesOf returns the files that name a series, and that it has not spent.
func (g *gate) acceptancesOf(s series) (unspent []spec.Acceptance) {
	for _, a := range g.run.Acceptances {
		names := a.Rises
		if s.IsScore {
			names = a.Scores
		}
		if slices.Contains(names, s.Label) && !slices.Contains(g.memory.series(s.name).Spent, a.ID) {
			unspent = append(unspent, a)
		}
	}
	return unspent
}

// mayPrecedeAcceptance reports whether the run may be a late job of an older commit, as it has none of the
// files that a case has spent. A history puts the commits that git can date in their order.
func (g *gate) mayPrecedeAcceptance(c *pairedCase) bool {
	isSpent := func(a spec.Acceptance) bool { return slices.Contains(c.known.Spent, a.ID) }
	return g.run.Origin.Committed.IsZero() && len(c.known.Spent) > 0 &&
		!slices.ContainsFunc(g.run.Acceptances, isSpent)
}
