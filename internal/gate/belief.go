package gate

import (
	"slices"

	"github.com/argate/argate/internal/stats"
)

// A direction is a way to change. The code is written for worse, and serves better by
// swapping passes and failures.
type direction int

const (
	worse direction = iota
	better
)

var directions = [...]direction{worse, better}

func (d direction) of(t stats.Tally) stats.Tally {
	if d == better {
		return t.Reversed()
	}
	return t
}

// A belief is what the model makes of one unit, in one direction.
type belief struct {
	// chance is the posterior of a break, or of a fix. conditional is the same, given that the run has any.
	chance, conditional float64
	// The level's runs before from are outdated, and its latest runs already show the change.
	from, runs int
	// isNamed puts the case in the report's list. isCut parts its record at the change
	// point, and isSure makes it count in full, whatever the rest of the run did.
	isNamed, isCut, isSure bool
	// isUnconfirmed says that it rests on a flip, which more reruns may yet show to be the app's noise.
	isUnconfirmed bool
}

func (b *belief) confirm() { b.chance, b.isNamed, b.isCut, b.isSure = 1, true, true, true }

// now is all that the unit has shown in this run.
func (u *unit) now() stats.Tally { return u.first.Plus(u.reruns) }

// usual is the record that the unit is held to.
func (u *unit) usual() stats.Tally { return u.pair(worse, u.beliefs[worse].runs).Before }

// wasBroken reports whether a unit that is broken was so before this run.
func (u *unit) wasBroken() bool {
	return u.beliefs[worse].isNamed && (u.beliefs[worse].runs > 0 || u.failedLast())
}

// failedLast reports whether the unit has an open break, whose latest run failed.
func (u *unit) failedLast() bool { return u.open.streak(hasFailure) > 0 }

// pair cuts the unit's trials at a change that its level's latest runs already show.
// For better, passes and failures are swapped.
func (u *unit) pair(d direction, runs int) stats.Pair {
	level := u.level[u.beliefs[d].from:]
	cut := max(0, len(level)-runs)
	return stats.Pair{Before: d.of(level[:cut].sum()), After: d.of(level[cut:].sum().Plus(u.now()))}
}

// infer fits the model, and asks it about each unit alone and then about each rule's units together.
func (g *gate) infer() {
	g.measureNoise()
	for _, u := range g.units {
		if g.noise.isNew && u.former.sum().Passes < g.params.Repeats { // A young record's trade was noise.
			u.level, u.former = slices.Concat(u.former, u.level), nil
		}
	}
	g.fit((*unit).now)
	openBreaks := len(g.idsWhere(func(c *pairedCase) bool { return len(c.units[0].open) > 0 }))
	for _, u := range g.units {
		u.beliefs, u.isInBreak = [len(directions)]belief{}, false
		if !g.noise.inRecord { // A lone rise is then a fix.
			u.beliefs[worse].from = max(0, slices.IndexFunc(u.level, hasPass))
		}
		if len(u.open) > 0 {
			g.followBreak(u, openBreaks)
		}
		for _, d := range directions {
			if !u.isInBreak && hasFailure(d.of(u.first)) {
				g.weighAlone(u, d)
				g.weighAsSteady(u, d)
			}
		}
	}
	g.weighFlips()
	g.drops = g.dropRules()
	g.suite = g.drops[0]
	for _, d := range directions {
		g.refits[d] = g.models[d].Refit(pairsOf(g.suite.unbroken(), d, 0))
	}
	for _, r := range g.drops {
		g.testTogether(r)
	}
	for _, r := range g.drops {
		g.addUpChanges(r)
	}
}

func (g *gate) fit(now func(*unit) stats.Tally) {
	pooled := slices.Grow(slices.Clone(g.filteredOut), len(g.units))
	for _, u := range g.units {
		trials := u.level.sum()
		if len(u.open) == 0 {
			trials = trials.Plus(now(u))
		}
		pooled = append(pooled, trials)
	}
	g.models[worse] = g.params.Fit(pooled)
	g.models[better] = g.models[worse].Reversed()
}

// followBreak keeps a break open while the case only fails. In a suite that flakes it may have
// been noise all along. So once the case has passed, or the flakes first show, the break must
// prove itself, with the others that are open.
func (g *gate) followBreak(u *unit, openBreaks int) {
	runs := u.open.with(u.now())
	if u.of.Replays.MayRepeat && u.reruns.Trials == 0 && u.failedLast() && !hasPass(u.first) {
		runs = u.open // It may be the latest failure again, which must not make the break last.
	}
	since := slices.IndexFunc(runs, hasPass)
	until := len(runs) - runs.streak(func(run stats.Tally) bool { return !hasFailure(run) })
	isLikely := func(runs Tallies, odds float64) bool {
		m, pair := g.models[worse], stats.Pair{Before: u.usual(), After: runs.sum()}
		asAnotherCase := m.Predict(stats.Pair{After: pair.After}) / m.Predict(pair) // It may now seldom pass.
		return stats.ChanceOf(odds*max(m.Ratio(pair), asAnotherCase)) >= g.params.Likely
	}
	hasLasted := until >= g.params.Repeats && (since < 0 || since == until)
	isNoiseNew := g.noise.isNew || g.noise.inRun && !g.noise.inRecord
	isUnfounded := isNoiseNew && u.usual().Passes < g.params.Repeats // Its passes may have been the luck.
	isInDoubt := isUnfounded || g.noise.isSeen() && !hasLasted && (since >= 0 || isNoiseNew)
	wasNoise := g.noise.isNew && (hasPass(u.first) || isUnfounded)
	isTrusted := hasLasted || g.noise.isSeen() // Otherwise a rerun may yet show the suite's first flake.
	switch {
	case u.first.Trials == 0:
	case isInDoubt && (wasNoise || !isLikely(runs[:until], g.oddsAlone()*float64(openBreaks))):
		u.level, u.open = slices.Concat(u.level, u.open), nil
	case since < 0 && isTrusted, since >= 0 && hasFailure(u.first) && isLikely(runs[since:], 1):
		u.isInBreak = true
		u.beliefs[worse].confirm()
	}
}

// oddsAlone are the prior odds that one given unit changes by itself in a run.
func (g *gate) oddsAlone() float64 {
	return g.params.OddsAlone / float64(len(g.units)+len(g.filteredOut))
}

// weighAlone sums over the runs at which the unit may have changed, as Shiryaev and Roberts do.
func (g *gate) weighAlone(u *unit, d direction) {
	b, pair := &u.beliefs[d], u.pair(d, 0)
	total, best, likeliest := 0.0, 0.0, 0
	for runs := 0; hasPass(pair.Before); runs++ {
		if runs == 0 || hasFailure(d.of(u.level[len(u.level)-runs])) {
			ratio := g.models[d].Ratio(pair)
			if total += ratio; ratio > best {
				best, likeliest = ratio, runs
			}
		}
		latest := d.of(u.level[len(u.level)-runs-1])
		pair = stats.Pair{Before: pair.Before.Minus(latest), After: pair.After.Plus(latest)}
	}
	if b.chance = stats.ChanceOf(total * g.oddsAlone()); b.chance >= g.params.Sure {
		b.runs = likeliest
		b.confirm()
	}
	b.isNamed = b.isNamed || d == worse && b.chance >= g.params.NamedAlone
}

// weighAsSteady is for where no noise has been seen, or none is allowed for. A unit that always
// passed and now only fails has then changed, and a few repeats prove it.
func (g *gate) weighAsSteady(u *unit, d direction) {
	b, pair := &u.beliefs[d], u.pair(d, 0)
	if b.isSure || pair.Before.Trials == 0 || hasFailure(pair.Before) || hasPass(pair.After) {
		return
	}
	switch {
	case g.noise.isSeen():
		b.isNamed = d == worse && g.noise.isPlain()
	case d == better:
		b.isNamed = true
	case pair.After.Trials >= g.params.Repeats:
		b.confirm()
	default:
		b.isCut, b.isNamed = true, g.noise.isPlain() || pair.Before.Trials >= g.params.Repeats
	}
}

// fallOf is how far the unit's first round lies below its level before a start.
func (g *gate) fallOf(u *unit, start int) float64 {
	before := u.pair(worse, max(u.beliefs[worse].runs, u.runsWithin(worse, start))).Before
	if before.Trials == 0 { // The control was not asked.
		return g.usualChance(u, worse) - u.first.Share()
	}
	return before.Share() - u.first.Share()
}

// usualChance is the model's chance that the unit passes, if it has not changed.
func (g *gate) usualChance(u *unit, d direction) float64 {
	return g.models[worse].Predict(stats.Pair{Before: u.usual(), After: d.of(stats.Tally{Trials: 1, Passes: 1})})
}
