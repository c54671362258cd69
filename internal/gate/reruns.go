package gate

import (
	"slices"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/scoring"
)

// request asks for more trials of a unit's case, unless the run has already.
func (g *gate) request(u *unit, trials int, ofControl bool) {
	doubt := scoring.Doubt{ID: u.of.ID, OfControl: ofControl}
	isSafe := !u.of.Critical || hasFailure(u.first) // One failure of a critical case fails the gate.
	mayCall := ofControl || isSafe && u.rerunsMade() < g.params.MostReruns
	if g.run.Calls != nil && !u.isRepeat && mayCall && !g.requested[doubt] {
		g.requested[doubt], doubt.Trials = true, trials
		g.run.Doubts = append(g.run.Doubts, doubt)
	}
}

// rerunsMade also counts those that are no evidence.
func (u *unit) rerunsMade() int {
	if u.of.Reruns == nil {
		return 0
	}
	return u.of.Reruns.Trials
}

// planReruns lists the calls of argate test that could change the verdict or name a case,
// most useful first. Each round doubles a case's reruns, so that few rounds are needed.
func (g *gate) planReruns() {
	if g.run.Calls == nil {
		return
	}
	whole, suspects := g.suite, g.suspects(worse)
	if len(suspects) > 0 || whole.isWorse || g.hasCase((*pairedCase).isNewlyBroken) {
		g.probeNoise(whole.units)
	}
	if g.noise.isCached {
		if g.remark(RepeatedReruns{}); !g.fails() && whole.drop.HasFallen() {
			g.add(Finding{Rule: rerunsRule, Verdict: scoring.Warn, Fact: RepeatedReruns{}})
		}
		return
	}

	isUndecided := false
	for _, u := range suspects {
		g.requestNext(u)
		isUntried := !hasFailure(u.usual()) && !hasPass(u.now()) && u.now().Trials <= g.params.Repeats
		isUndecided = isUndecided ||
			!u.beliefs[worse].isNamed && (isUntried || u.beliefs[worse].chance >= g.params.Leaning)
	}
	isLeaning := !whole.isWorse && whole.weighing.Worse >= g.params.Leaning && whole.isOver(whole.likelyLoss)
	switch {
	case g.hasLoss() && scoring.Worst(g.run.Findings) != scoring.Fail: // The limit is on the net loss.
		for _, u := range g.suspects(better) {
			g.requestNext(u)
		}
	case isLeaning && len(g.run.Doubts) == 0 && !g.isAgainstControl && !g.fails():
		g.probe(whole.units, func(u *unit) float64 { return g.usualChance(u, worse) / float64(1+u.rerunsMade()) })
	}
	if (isUndecided || isLeaning) && len(g.run.Doubts) > 0 && !g.fails() {
		g.warnOfDoubts()
	}
}

// expectedLoss is the loss, or the gain, that reruns of a unit may show. It is zero for one that is settled.
func (g *gate) expectedLoss(u *unit, d direction) float64 {
	b, now := u.beliefs[d], d.of(u.now())
	switch {
	case u.isInBreak && d == worse && !g.noise.inRecord && !hasPass(now) && now.Trials < 2*g.params.Repeats &&
		min(u.usual().Passes, len(u.open)) < g.params.Repeats:
		return 1 // Only the plain limit has called it a break, and on few trials.
	case u.isInBreak || !hasFailure(d.of(u.first)):
		return 0
	case b.isUnconfirmed, u.asksControl && u.control.Trials == 0:
		return 1
	case !g.noise.isSeen() && hasPass(d.of(u.usual())):
		if now.Trials < g.params.Repeats || u.asksControl && u.control.Trials < g.params.Repeats {
			return 1
		}
		return 0
	case b.isNamed && b.chance >= g.params.Sure && now.Trials > 1, now.Share() >= g.usualChance(u, d):
		return 0
	}
	// It is both the size of a break, and the chance that a rerun rules one out.
	usual := g.usualChance(u, d)
	if g.hasUntouched && hasPass(now) { // Among the few cases that a change touches, any is the prime suspect.
		return b.chance * usual * usual
	}
	return max(b.chance, b.conditional) * usual * usual
}

// suspects returns the units to rerun next, largest expected loss first. While the run looks well, the
// bar rises with what each has cost. Small losses wait for a later round, to leave budget for the large.
func (g *gate) suspects(d direction) []*unit {
	suspects := without(g.suite.units, func(u *unit) bool {
		bar := g.params.WorthRerunning
		if g.suite.weighing.EValue <= 1 || g.hasUntouched && hasPass(d.of(u.reruns)) {
			bar *= float64(2 + 2*u.rerunsMade())
		}
		return g.expectedLoss(u, d) < bar
	})
	sortDown(suspects, func(u *unit) float64 { return g.expectedLoss(u, d) })
	for i := max(g.params.Batch, len(g.units)/8); i < len(suspects); i++ {
		if g.expectedLoss(suspects[i], d) < g.expectedLoss(suspects[0], d)/2 {
			return suspects[:i]
		}
	}
	return suspects
}

// requestNext asks the control, if that is the unit's judge and has had fewer trials, or else the target.
func (g *gate) requestNext(u *unit) {
	if behind := u.now().Trials - u.control.Trials; u.asksControl && behind > 0 {
		g.request(u, behind, true)
	} else {
		g.request(u, 1+u.rerunsMade(), false)
	}
}

// probeNoise finds out what reruns are worth, while none has differed from its first trial.
// In a suite that flakes, they may come from a cache. In a young one, it may only seem steady.
func (g *gate) probeNoise(units []*unit) {
	isYoung := func(u *unit) bool {
		return u.beliefs[worse].isSure && !u.asksControl && u.usual().Trials < g.params.Repeats
	}
	switch n := g.noise; {
	case n.inRun || n.repetition < 1-g.params.Sure:
	case n.inRecord && (n.hasReruns || n.isCached):
		g.probe(units, func(u *unit) float64 {
			if !u.level.sum().IsMixed() || hasFailure(u.first) {
				return 0
			}
			return g.models[worse].Predict(stats.Pair{Before: u.level.sum().Plus(u.now()),
				After: stats.Tally{Trials: 1}})
		})
	case !n.inRecord && slices.ContainsFunc(units, isYoung):
		for _, u := range units[:min(len(units), g.params.Batch)] {
			if u.rerunsMade() == 0 {
				g.request(u, 1, false)
			}
		}
	}
}

// probe reruns the units that say most, by a measure from 0 to 1.
func (g *gate) probe(units []*unit, worth func(*unit) float64) {
	units = without(units, func(u *unit) bool { return worth(u) <= 1-g.params.Sure })
	sortDown(units, worth)
	for _, u := range units[:min(len(units), max(g.params.Batch, len(g.units)/4))] {
		g.request(u, 1+u.rerunsMade(), false)
	}
}

// warnOfDoubts is for a run that would ship, though more calls could well change that.
func (g *gate) warnOfDoubts() {
	f, undecided := Finding{Rule: rerunsRule, Verdict: scoring.Warn}, Undecided{Calls: *g.run.Calls}
	for _, doubt := range g.run.Doubts {
		undecided.IDs, undecided.Needed = append(undecided.IDs, doubt.ID), undecided.Needed+doubt.Trials
	}
	if g.run.Calls.Failed > 0 {
		f.holdForErrors()
	}
	f.Fact = undecided
	g.add(f)
}
