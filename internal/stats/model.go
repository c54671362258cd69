// Package stats tells a change from noise. Every function is deterministic, and
// none knows anything else of argate.
//
// Start with [Params.Fit], which returns the one [Model] of passing and failing,
// and [Model.Weigh]. [Spread] does the same job for a series such as latency. The
// rest are the intervals and tests of trend, compare and calibrate.
package stats

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// These set only how finely the prior is computed.
const (
	gridSteps = 20
	fitRounds = 100
)

type perChance [gridSteps + 1]float64

// chances runs from 0 to 1. It is denser at the ends, as Jeffreys' prior is, and reads the same in reverse.
var chances = func() (grid perChance) {
	for i := range grid {
		grid[i] = (1 - math.Cos(math.Pi*float64(i)/gridSteps)) / 2
	}
	return grid
}()

// A Model says that each case passes with a chance of its own, and how those chances
// are distributed over the suite. It caches its answers, so it is for one goroutine.
type Model struct {
	params *Params
	// prior is the distribution, in logarithms, if nothing changed, and priorIfWorse if something did.
	prior, priorIfWorse perChance
	odds                map[float64]*trialOdds
	cases               map[Pair]*caseEvidence
}

// Fit is an empirical Bayes estimate. Give it each case's trials on both sides together,
// as if nothing had changed: to leave out those that are in question would bias every
// case a little, and that adds up in a large suite.
func (p *Params) Fit(cases []Tally) *Model {
	m := &Model{params: p, odds: map[float64]*trialOdds{}, cases: map[Pair]*caseEvidence{}}
	for _, a := range p.Alternatives {
		m.odds[a.Keeps] = oddsKeeping(a.Keeps)
	}
	m.prior = fitPrior(p, cases, Tally.compare, func(t Tally) perChance {
		return perChance{}.add(t, unchanged).scaled()
	})
	m.priorIfWorse = m.prior
	return m
}

// fitPrior is expectation-maximisation. A fixed order of the cases fixes the float error.
func fitPrior[C comparable](p *Params, cases []C, order func(a, b C) int, likelihoods func(C) perChance) perChance {
	counts := map[C]float64{}
	for _, c := range cases {
		counts[c]++
	}
	var rows []perChance
	var copies []float64
	for _, c := range slices.SortedFunc(maps.Keys(counts), order) {
		rows, copies = append(rows, likelihoods(c)), append(copies, counts[c])
	}

	var unseen perChance
	floats.AddConst(p.Unseen/(gridSteps-1), unseen[:])
	unseen[0], unseen[gridSteps] = 1, 1
	weights := unseen
	for range fitRounds {
		var pull perChance
		for i := range rows {
			floats.AddScaled(pull[:], copies[i]/floats.Dot(weights[:], rows[i][:]), rows[i][:])
		}
		floats.Mul(weights[:], pull[:])
		floats.Add(weights[:], unseen[:])
	}
	total := floats.Sum(weights[:])
	for i := range weights {
		weights[i] = math.Log(weights[i] / total)
	}
	return weights
}

// Refit gives "worse" a prior of its own, fitted as if the cases had changed in the ways
// that they suggest. The first prior takes any break for flakiness, which costs much power.
// With the best prior on each side, neither is favoured as the suite grows.
func (m *Model) Refit(pairs []Pair) *Model {
	posterior := m.logRatios(pairs)
	logTotal := floats.LogSumExp(posterior)
	refit := *m
	refit.cases = map[Pair]*caseEvidence{}
	refit.priorIfWorse = fitPrior(m.params, pairs, Pair.compare, func(pair Pair) (mixed perChance) {
		before := perChance{}.add(pair.Before, unchanged)
		same := before.add(pair.After, unchanged)
		scale := floats.Max(before[:]) + float64(pair.After.Trials)*math.Log(0.5)
		for j, a := range m.params.Alternatives {
			changed, weight := before.add(pair.After, m.odds[a.Keeps]), math.Exp(posterior[j]-logTotal)
			for i := range mixed {
				mixed[i] += weight * (a.Share*boundedExp(changed[i]-scale) + (1-a.Share)*boundedExp(same[i]-scale))
			}
		}
		floats.AddConst(1e-100, mixed[:]) // Thousands of trials could leave no chance at all.
		return mixed
	})
	return &refit
}

// Reversed returns the model of the same cases with passes and failures swapped. Given
// pairs that are swapped too, its "worse" means better, and its "broken" means fixed.
func (m *Model) Reversed() *Model {
	prior := m.prior
	slices.Reverse(prior[:])
	return &Model{params: m.params, odds: m.odds, prior: prior, priorIfWorse: prior, cases: map[Pair]*caseEvidence{}}
}

// A trialOdds has the log chance of a pass and of a failure, for a case that keeps a part of its passes.
type trialOdds struct{ pass, failure perChance }

func oddsKeeping(part float64) *trialOdds {
	const never = -1e9 // Unlike infinity, this can be multiplied by no trials.
	odds := &trialOdds{}
	for i, chance := range chances {
		odds.pass[i], odds.failure[i] = max(math.Log(part*chance), never), max(math.Log1p(-part*chance), never)
	}
	return odds
}

var unchanged = oddsKeeping(1)

// add adds the log likelihoods of one sequence of trials.
func (logs perChance) add(t Tally, odds *trialOdds) perChance {
	for i := range logs {
		logs[i] += float64(t.Passes)*odds.pass[i] + float64(t.Failures())*odds.failure[i]
	}
	return logs
}

// scaled undoes the logarithms, and makes the largest 1.
func (logs perChance) scaled() perChance {
	largest := floats.Max(logs[:])
	for i := range logs {
		logs[i] = math.Exp(logs[i] - largest)
	}
	return logs
}

// logChance is that of a pair's trials under a prior, with other odds after than before.
func (m *Model) logChance(pair Pair, prior *perChance, after *trialOdds) float64 {
	logs := prior.add(pair.Before, unchanged).add(pair.After, after)
	return floats.LogSumExp(logs[:])
}

// Predict returns the chance that a case which has not changed gives pair.After next, in one given order.
func (m *Model) Predict(pair Pair) float64 {
	return math.Exp(m.evidence(pair).logUnchanged - m.evidence(Pair{Before: pair.Before}).logUnchanged)
}

// caseEvidence is what one case's trials say.
type caseEvidence struct {
	logUnchanged float64
	// ratio is as [Model.Ratio] returns it.
	ratio float64
	// For each alternative: the case's part in its log likelihood ratio, and the
	// chance that the case is one of those that changed.
	logFactors, changed []float64
}

func (m *Model) evidence(pair Pair) *caseEvidence {
	if known := m.cases[pair]; known != nil {
		return known
	}
	e := &caseEvidence{logUnchanged: m.logChance(pair, &m.prior, unchanged)}
	logSame := m.logChance(pair, &m.priorIfWorse, unchanged) - e.logUnchanged
	logRatio, ways := 0.0, 0.0
	for j, a := range m.params.Alternatives {
		if j == 0 || a.Keeps != m.params.Alternatives[j-1].Keeps {
			if logRatio = m.logChance(pair, &m.priorIfWorse, m.odds[a.Keeps]) - e.logUnchanged; !a.isThin() {
				e.ratio, ways = e.ratio+boundedExp(logRatio), ways+1
			}
		}
		logChanged := math.Log(a.Share) + logRatio
		logFactor := floats.LogSumExp([]float64{logChanged, math.Log1p(-a.Share) + logSame})
		e.logFactors, e.changed = append(e.logFactors, logFactor), append(e.changed, math.Exp(logChanged-logFactor))
	}
	e.ratio /= ways
	m.cases[pair] = e
	return e
}

// logRatios has each alternative's log likelihood ratio.
func (m *Model) logRatios(pairs []Pair) []float64 {
	sums := make([]float64, len(m.params.Alternatives))
	for _, pair := range pairs {
		floats.Add(sums, m.evidence(pair).logFactors)
	}
	return sums
}

// isThin tells a loss that all cases share, and that breaks none of them.
func (a Alternative) isThin() bool { return a.Share == 1 }

// Ratio is the likelihood of one case's trials if it broke, over that if it did not.
func (m *Model) Ratio(pair Pair) float64 { return m.evidence(pair).ratio }

// boundedExp stays finite, so that an e-value can be written as JSON.
func boundedExp(x float64) float64 { return math.Exp(min(x, 200)) }

// ChanceOf turns odds into a chance.
func ChanceOf(odds float64) float64 { return odds / (1 + odds) }

// A Weighing is what the model makes of some cases together.
type Weighing struct {
	// EValue is the likelihood of the trials if the cases got worse, over that if they did
	// not. If nothing changed, it reaches 1/α with a chance of at most α (Ville's
	// inequality), however often it is looked at and whichever cases are rerun.
	EValue float64
	// Worse is the posterior chance that they got worse.
	Worse float64
	// Thin is the chance that all lost a little, given that they got worse.
	Thin float64
	// Broken has each pair's chance of passing half as often as it did, or never, given
	// that some do. One trial a case cannot tell that from a thin loss, and reruns can.
	Broken []float64
}

// Changed is a pair's chance of having changed in any way, given that the cases got worse.
func (w *Weighing) Changed(i int) float64 { return w.Thin + (1-w.Thin)*w.Broken[i] }

// Weigh is a mixture likelihood ratio test. A pair may have no trials before.
func (m *Model) Weigh(pairs []Pair) Weighing {
	posterior := m.logRatios(pairs)
	logTotal := floats.LogSumExp(posterior)
	w := Weighing{EValue: boundedExp(logTotal) / float64(len(posterior)), Broken: make([]float64, len(pairs))}
	w.Worse = ChanceOf(m.params.OddsOfChange * w.EValue)
	for j, a := range m.params.Alternatives {
		if a.isThin() {
			w.Thin, posterior[j] = w.Thin+math.Exp(posterior[j]-logTotal), math.Inf(-1)
		}
	}
	logTotal = floats.LogSumExp(posterior)
	for j := range posterior {
		posterior[j] = math.Exp(posterior[j] - logTotal)
	}
	for i, pair := range pairs {
		w.Broken[i] = floats.Dot(posterior, m.evidence(pair).changed)
	}
	return w
}
