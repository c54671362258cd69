package gate

import "github.com/argate/argate/internal/stats"

// A Test says how likely a change is to be noise.
type Test struct {
	// PValue is significant at Alpha or below.
	PValue, Alpha float64
}

// IsSignificant reports whether the change is too large to be noise.
func (t Test) IsSignificant() bool { return t.PValue <= t.Alpha }

// beyondShuffles is an e-value so large that they would only cost time.
const beyondShuffles = 1e6

// testTogether weighs a rule's units together, for each run at which a change may have begun.
// Reruns are chosen by their results, so they need the bound that holds for an e-value
// however it was gathered. Without them, shuffles give the exact p-value.
func (g *gate) testTogether(drop *dropRule) {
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
		if runs == 0 || test.IsSignificant() && test.PValue/test.Alpha < drop.test.PValue/drop.test.Alpha {
			drop.test, drop.weighing, start = test, weighing, runs
		}
	}
	// Like a case's, the suite's own break goes on while it explains a run better than the level does.
	drop.isWorse = drop.test.IsSignificant() ||
		g.memory.InBreak && !g.isAgainstControl && drop.weighing.Worse >= g.params.Leaning
	gains := g.refits[better].Weigh(pairsOf(units, better, start))
	drop.betterChance = gains.Worse

	for i, u := range units {
		g.attribute(u, worse, start, &drop.weighing, i, drop.isWorse)
		g.attribute(u, better, start, &gains, i, gains.Worse >= g.params.Likely)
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

// attribute gives a unit, the weighing's i-th, its part in what a group did.
func (g *gate) attribute(u *unit, d direction, start int, w *stats.Weighing, i int, isShown bool) {
	b, conditional, ofGroup := &u.beliefs[d], (1-w.Thin)*w.Broken[i], w.Worse
	if isShown {
		ofGroup = 1
	}
	b.chance, b.conditional = max(b.chance, ofGroup*conditional), max(b.conditional, conditional)
	if isShown && w.Broken[i] >= g.params.Likely && w.Thin < g.params.Sure && hasFailure(d.of(u.first)) && !b.isSure {
		b.runs, b.isNamed = max(b.runs, u.runsWithin(d, start)), true
		b.isCut = b.isCut || conditional >= g.params.Likely
	}
}
