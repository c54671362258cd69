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
	// chance is that of a break, or of a fix. suspicion is the same, given that the run has any.
	chance, suspicion float64
	// The level's runs before from are outdated, and its latest runs already show the change.
	from, runs int
	// isNamed puts the case in the report's list. isKept also cuts its record at the
	// change, and isSure makes it count in full, whatever the rest of the run did.
	isNamed, isKept, isSure bool
}

func (b *belief) settle() { b.chance, b.isNamed, b.isKept, b.isSure = 1, true, true, true }

// noise is what is known of how answers vary.
type noise struct {
	// confidence is zero where the plain limits apply.
	confidence float64
	// inRecord is [Memory.ShowsFlake]. inRun says that a case both passed and failed in this run.
	inRecord, inRun bool
	// repetition is the chance that flaky cases would repeat themselves as their reruns
	// have. isCached says that it is too small, so that reruns are no evidence.
	repetition float64
	isCached   bool
	hasReruns  bool
}

func (n noise) isPlain() bool { return n.confidence == 0 }

func (n noise) isSeen() bool { return n.inRecord || n.inRun }

// now is all that the unit has shown in this run.
func (u *unit) now() stats.Tally { return u.first.Plus(u.reruns) }

// usual is the record that the unit is held to.
func (u *unit) usual() stats.Tally { return u.pair(worse, u.beliefs[worse].runs).Before }

// pair cuts the unit's trials at a change that its level's latest runs already show.
func (u *unit) pair(d direction, runs int) stats.Pair {
	level := u.level[u.beliefs[d].from:]
	cut := max(0, len(level)-runs)
	return stats.Pair{Before: level[:cut].sum(), After: level[cut:].sum().Plus(u.now())}
}

// believe fits the model, and asks it about each unit alone and then about each rule's units together.
func (g *gate) believe() {
	g.measureNoise()
	g.fit()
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
			if !u.isInBreak && u.isCompared() && hasFailure(d.of(u.first)) {
				g.weighAlone(u, d)
				g.weighAsSteady(u, d)
			}
		}
	}
	g.drops = g.dropRules()
	for _, d := range directions {
		g.refits[d] = g.models[d].Refit(pairsOf(g.drops[0].unbroken(), d, 0))
	}
	for _, drop := range g.drops {
		g.test(drop)
	}
}

func (g *gate) fit() {
	pooled := make([]stats.Tally, 0, len(g.units))
	for _, u := range g.units {
		trials := u.level.sum()
		if len(u.open) == 0 {
			trials = trials.Plus(u.now())
		}
		pooled = append(pooled, trials)
	}
	g.models[worse] = g.params.Fit(pooled)
	g.models[better] = g.models[worse].Reversed()
}

// measureNoise also chooses the confidence. As the Python tool's contract asks, trials
// that disagree in the first round do not turn it on.
func (g *gate) measureNoise() {
	n := &g.noise
	*n = noise{inRecord: g.memory.ShowsFlake(), repetition: 1, isCached: n.isCached}
	for _, u := range g.units {
		n.inRun = n.inRun || u.now().IsMixed() || u.control.IsMixed()
		n.hasReruns = n.hasReruns || u.reruns.Trials > 0 || u.asksControl
	}
	if g.limits.Confidence != nil {
		n.confidence = *g.limits.Confidence
	} else if n.inRecord || n.inRun && n.hasReruns {
		n.confidence = g.params.Confidence
	}
	if n.inRecord && !n.inRun && n.hasReruns {
		g.weighRepetition()
	}
}

// weighRepetition is for reruns that have all repeated their first trial. It looks only
// at flaky cases that passed, since a break explains any that failed.
func (g *gate) weighRepetition() {
	reruns := make([]stats.Tally, len(g.units))
	for i, u := range g.units {
		reruns[i], u.reruns = u.reruns, stats.Tally{}
	}
	g.fit()
	for i, u := range g.units {
		if u.level.sum().IsMixed() && hasPass(u.first) {
			g.noise.repetition *= g.models[worse].Predict(stats.Pair{Before: u.level.sum().Plus(u.first), After: reruns[i]})
		}
	}
	if g.noise.isCached = g.noise.isCached || g.noise.repetition < g.params.Leaning; g.noise.isCached {
		g.noise.hasReruns = g.isAgainstControl
		return
	}
	for i, u := range g.units {
		u.reruns = reruns[i]
	}
}

// followBreak keeps a break open while the case only fails. Once it has passed, it may have
// been flaky all along, so the break must prove itself again, with the others that are open.
func (g *gate) followBreak(u *unit, openBreaks int) {
	runs := u.open.with(u.now())
	since, until := slices.IndexFunc(runs, hasPass), len(runs)-runs.streak(func(run stats.Tally) bool { return !hasFailure(run) })
	isLikely := func(runs Tallies, odds float64) bool {
		m, pair := g.models[worse], stats.Pair{Before: u.usual(), After: runs.sum()}
		asAnotherCase := m.Predict(stats.Pair{After: pair.After}) / m.Predict(pair) // It may now seldom pass.
		return stats.ChanceOf(odds*max(m.Ratio(pair), asAnotherCase)) >= g.params.Likely
	}
	hasLasted := since == until && since >= g.params.Repeats
	switch {
	case since >= 0 && !hasLasted && !isLikely(runs[:until], g.params.OddsAlone*float64(openBreaks)/float64(len(g.units))):
		u.level, u.open = slices.Concat(u.level, u.open), nil
	case u.first.Trials == 0:
	case since < 0 || hasFailure(u.first) && isLikely(runs[since:], 1):
		u.isInBreak = true
		u.beliefs[worse].settle()
	}
}

// weighAlone sums over the runs at which the unit may have changed, as Shiryaev and Roberts do.
func (g *gate) weighAlone(u *unit, d direction) {
	b, pair := &u.beliefs[d], u.pair(d, 0)
	total, best, likeliest := 0.0, 0.0, 0
	for runs := 0; hasPass(d.of(pair.Before)); runs++ {
		if runs == 0 || hasFailure(d.of(u.level[len(u.level)-runs])) {
			ratio := g.models[d].Ratio(pair)
			if total += ratio; ratio > best {
				best, likeliest = ratio, runs
			}
		}
		latest := u.level[len(u.level)-runs-1]
		pair = stats.Pair{Before: pair.Before.Minus(latest), After: pair.After.Plus(latest)}
	}
	if b.chance = stats.ChanceOf(total * g.params.OddsAlone / float64(len(g.units))); b.chance >= g.params.Sure {
		b.runs = likeliest
		b.settle()
	}
}

// weighAsSteady is for where noise is not allowed for, or none has been seen. A unit
// that always passed and now only fails has then changed, and a few repeats prove it.
func (g *gate) weighAsSteady(u *unit, d direction) {
	b, runs := &u.beliefs[d], 0
	if !g.noise.inRecord {
		runs = u.level[b.from:].streak(func(run stats.Tally) bool { return hasFailure(d.of(run)) })
	}
	pair := u.pair(d, runs)
	if b.isSure || pair.Before.Trials == 0 || hasFailure(d.of(pair.Before)) || hasPass(d.of(pair.After)) {
		return
	}
	switch isSteady := !g.noise.isSeen(); {
	case isSteady && pair.After.Trials >= g.params.Repeats:
		b.runs = runs
		b.settle()
	case isSteady && pair.Before.Trials >= g.params.Repeats, d == worse && g.noise.isPlain():
		b.runs, b.isNamed = runs, true
	}
}

// A Test says how likely a change is to be noise.
type Test struct {
	// PValue is significant at Alpha or below.
	PValue, Alpha float64
}

func (t Test) isSignificant() bool { return t.PValue <= t.Alpha }

// beyondShuffles is an e-value so large that they would only cost time.
const beyondShuffles = 1e6

// test weighs a rule's units together, for each run at which a change may have begun.
// Reruns are chosen by their results, so they need the bound that holds for an e-value
// however it was gathered. Without them, shuffles give the exact p-value.
func (g *gate) test(drop *dropRule) {
	units := drop.unbroken()
	starts := g.params.Starts
	if g.memory.Runs < 2 || g.isAgainstControl {
		starts = []float64{1}
	}
	var start int
	for runs, share := range starts {
		pairs := pairsOf(units, worse, runs)
		weighing, alpha := g.refits[worse].Weigh(pairs), share*g.alpha(drop.rule)
		test := Test{PValue: min(1, 1/weighing.EValue), Alpha: alpha * g.params.RerunSlack}
		if !g.noise.hasReruns && (runs == 0 || weighing.EValue > 1) && weighing.EValue < beyondShuffles {
			test = Test{PValue: g.models[worse].Shuffle(pairs, alpha), Alpha: alpha}
		}
		if runs == 0 || test.isSignificant() && test.PValue/test.Alpha < drop.test.PValue/drop.test.Alpha {
			drop.test, drop.weighing, start = test, weighing, runs
		}
	}
	// Like a case's, the suite's own break goes on while it explains a run better than the level does.
	drop.isWorse = drop.test.isSignificant() || g.memory.Frozen && !g.isAgainstControl && drop.weighing.Worse >= g.params.Leaning
	gains := g.refits[better].Weigh(pairsOf(units, better, start))
	drop.betterChance = gains.Worse

	for i, u := range units {
		g.credit(u, worse, start, &drop.weighing, i, drop.isWorse)
		g.credit(u, better, start, &gains, i, gains.Worse >= g.params.Likely)
		fall := g.fallOf(u, start)
		if !u.beliefs[worse].isSure {
			drop.likelyLoss += drop.weighing.Changed(i) * fall
		}
		if !g.isFixedInFull(u) && gains.Worse >= g.params.Leaning {
			drop.likelyGain -= gains.Worse * gains.Changed(i) * fall
		}
	}
}

// pairsOf leaves a record that is too short for the start uncut.
func pairsOf(units []*unit, d direction, runs int) []stats.Pair {
	pairs := make([]stats.Pair, len(units))
	for i, u := range units {
		pairs[i] = u.pair(d, u.runsWithin(d, runs))
	}
	return pairs
}

// runsWithin keeps at least one run of the level before a change.
func (u *unit) runsWithin(d direction, runs int) int {
	return max(0, min(runs, len(u.level)-u.beliefs[d].from-1))
}

// credit gives a unit, the weighing's i-th, its part in what a group did.
func (g *gate) credit(u *unit, d direction, start int, w *stats.Weighing, i int, isShown bool) {
	b, suspicion, ofGroup := &u.beliefs[d], (1-w.Thin)*w.Broken[i], w.Worse
	if isShown {
		ofGroup = 1
	}
	b.chance, b.suspicion = max(b.chance, ofGroup*suspicion), max(b.suspicion, suspicion)
	if isShown && w.Broken[i] >= g.params.Likely && w.Thin < g.params.Sure && hasFailure(d.of(u.first)) && !b.isKept {
		b.runs, b.isNamed, b.isKept = max(b.runs, u.runsWithin(d, start)), true, suspicion >= g.params.Likely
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
