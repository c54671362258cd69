package stats

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// A component is a beta distribution of a case's chance of passing. With
// passes at 0 the case never passes, and with failures at 0 it always does.
type component struct{ passes, failures float64 }

// components are the kinds of case that a suite is a mixture of.
var components = [...]component{
	{0, 1}, {1, 0}, // never and always
	{0.5, 0.5}, // Jeffreys' prior, which stands for any flaky case
	{1, 12}, {2, 5}, {5, 5}, {5, 2}, {12, 1}, {40, 1},
}

const (
	anyFlaky = 2 // the index of Jeffreys' prior
	// unseenFlakyCases keeps a failure possible in a suite that has never flaked.
	unseenFlakyCases = 0.04
	// smoothing is the share of the flaky cases that is spread by Jeffreys'
	// prior, since a few runs cannot show how flaky cases are distributed.
	smoothing = 0.3
	emRounds  = 60
	// mostTrialsSummed bounds the work of one tail. A longer tally is scaled
	// down to it, which only weakens its evidence.
	mostTrialsSummed = 100
)

// logChance is the log of the chance of one sequence of trials with t's counts.
func (c component) logChance(t Tally) float64 {
	switch {
	case c.passes == 0 && t.Passes == 0, c.failures == 0 && t.Failures() == 0:
		return 0
	case c.passes == 0, c.failures == 0:
		return math.Inf(-1)
	}
	return logBeta(c.passes+float64(t.Passes), c.failures+float64(t.Failures())) - logBeta(c.passes, c.failures)
}

func logBeta(a, b float64) float64 { return logGamma(a) + logGamma(b) - logGamma(a+b) }

func logGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}

func logChoose(n, k int) float64 {
	return logGamma(float64(n+1)) - logGamma(float64(k+1)) - logGamma(float64(n-k+1))
}

type weights [len(components)]float64

// likelihoods returns each component's chance of t, divided by exp(scale).
func likelihoods(t Tally) (relative weights, scale float64) {
	for i, c := range components {
		relative[i] = c.logChance(t)
	}
	scale = slices.Max(relative[:])
	for i := range relative {
		relative[i] = math.Exp(relative[i] - scale)
	}
	return relative, scale
}

func (w *weights) dot(other *weights) (sum float64) {
	for i := range w {
		sum += w[i] * other[i]
	}
	return sum
}

// A Prior is the distribution of the chance of passing over a suite's cases.
// It says how surprising a case's new trials are, given its earlier ones.
// It caches its answers, so it is for one goroutine.
type Prior struct {
	weights    weights
	tails      map[tail]float64
	logChances map[Tally]float64
}

type tail struct {
	Pair
	isUpper bool
}

// FitPrior is an empirical Bayes estimate: it fits a mixture of beta
// distributions to the cases' tallies by expectation-maximisation.
func FitPrior(cases []Tally) *Prior {
	counts := map[Tally]float64{}
	for _, t := range cases {
		counts[t]++
	}
	// A fixed order fixes the float error.
	tallies := slices.SortedFunc(maps.Keys(counts), func(a, b Tally) int { return cmp.Or(a.Trials-b.Trials, a.Passes-b.Passes) })
	rows := make([]weights, len(tallies))
	for i, t := range tallies {
		rows[i], _ = likelihoods(t)
	}
	fitted := smooth(weights{0: 1, 1: 1, anyFlaky: 1})
	for range emRounds {
		expected := weights{0: 1, 1: 1, anyFlaky: unseenFlakyCases}
		for i := range rows {
			share := counts[tallies[i]] / fitted.dot(&rows[i])
			for j := range expected {
				expected[j] += share * fitted[j] * rows[i][j]
			}
		}
		fitted = smooth(expected)
	}
	return &Prior{weights: fitted, tails: map[tail]float64{}, logChances: map[Tally]float64{}}
}

// smooth turns counts of cases into weights, and leaves no flaky kind empty.
func smooth(counts weights) weights {
	const spreadEvenly = 0.05
	flaky := 0.0
	for _, count := range counts[anyFlaky:] {
		flaky += count
	}
	total := counts[0] + counts[1] + flaky
	for i := anyFlaky; i < len(counts); i++ {
		counts[i] = (1-smoothing-spreadEvenly)*counts[i] + spreadEvenly*flaky/float64(len(counts)-anyFlaky)
	}
	counts[anyFlaky] += smoothing * flaky
	for i := range counts {
		counts[i] /= total
	}
	return counts
}

// logChance is the log of the chance of one sequence of trials with t's counts.
func (p *Prior) logChance(t Tally) float64 {
	logChance, isKnown := p.logChances[t]
	if !isKnown {
		relative, scale := likelihoods(t)
		logChance = scale + math.Log(p.weights.dot(&relative))
		p.logChances[t] = logChance
	}
	return logChance
}

// Mean is the posterior chance that a case with this tally passes its next trial.
func (p *Prior) Mean(t Tally) float64 { return p.AtLeast(Pair{Before: t, After: Tally{1, 1}}) }

// AtMost is the posterior predictive chance of as few passes as pair.After
// has, or fewer, for a case that had pair.Before and has not changed.
func (p *Prior) AtMost(pair Pair) float64 { return p.tail(tail{pair, false}) }

// AtLeast is like AtMost, for as many passes or more.
func (p *Prior) AtLeast(pair Pair) float64 { return p.tail(tail{pair, true}) }

func (p *Prior) tail(t tail) float64 {
	if n := t.After.Trials; n > mostTrialsSummed {
		t.After = Tally{mostTrialsSummed, int(math.Round(t.After.Share() * mostTrialsSummed))}
	}
	if chance, isKnown := p.tails[t]; isKnown {
		return chance
	}
	first, last := 0, t.After.Passes
	if t.isUpper {
		first, last = t.After.Passes, t.After.Trials
	}
	before, chance := p.logChance(t.Before), 0.0
	for passes := first; passes <= last; passes++ {
		both := t.Before.Plus(Tally{t.After.Trials, passes})
		chance += math.Exp(logChoose(t.After.Trials, passes) + p.logChance(both) - before)
	}
	p.tails[t] = min(chance, 1)
	return p.tails[t]
}
