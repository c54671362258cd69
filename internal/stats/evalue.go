package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// An alternative is one way for a suite to have got worse: each case has, with
// the chance share, kept only a part of its chance of passing.
type alternative struct {
	share float64
	keeps int // an index in kept
}

var (
	kept = [...]float64{0, 0.5, 0.9}
	// Some cases never pass again, some pass half as often, or all lose a tenth.
	alternatives = [...]alternative{{0.02, 0}, {0.05, 0}, {0.1, 0}, {0.25, 0}, {0.02, 1}, {0.05, 1}, {0.1, 1}, {0.25, 1}, {1, 2}}
)

// oddsOfWorse are the prior odds that a run is worse. They steer which cases
// are rerun and named, and have no bearing on the e-value.
const oddsOfWorse = 0.25

// A Weighing is the outcome of a mixture sequential probability ratio test.
type Weighing struct {
	// EValue is the likelihood of the new trials if the suite got worse, over that
	// if it did not. In an unchanged suite it reaches 1/α with a chance of at most α
	// (Ville's inequality), however often it is looked at and whichever cases are rerun.
	EValue float64
	// Loss is how many cases' worth of passes were lost, if any were.
	Loss float64
	// Cases is in the order of the pairs.
	Cases []CaseWeighing
}

// A CaseWeighing is the evidence on one case.
type CaseWeighing struct {
	// EValue is that of the case alone.
	EValue float64
	// Broken is the posterior chance that it passes half as often as it did, or
	// never. BrokenIfWorse is the same, given that the suite is worse.
	Broken, BrokenIfWorse float64
	// Usual is the posterior mean of its chance of passing before.
	Usual float64
}

// Weigh tests whether the cases got worse. A pair may have no trials before.
func (p *Prior) Weigh(pairs []Pair) Weighing {
	logRatios := make([][len(kept)]float64, len(pairs))
	known := map[Pair][len(kept)]float64{}
	var logE [len(alternatives)]float64
	for i, pair := range pairs {
		if _, isKnown := known[pair]; !isKnown {
			known[pair] = p.logRatios(pair)
		}
		logRatios[i] = known[pair]
		for j, a := range alternatives {
			logE[j] += a.logFactor(logRatios[i][a.keeps])
		}
	}
	logTotal := floats.LogSumExp(logE[:])
	w := Weighing{EValue: boundedExp(logTotal) / float64(len(alternatives)), Cases: make([]CaseWeighing, len(pairs))}
	isWorse := 1 / (1 + 1/(oddsOfWorse*w.EValue))
	for i, pair := range pairs {
		c := CaseWeighing{EValue: (boundedExp(logRatios[i][0]) + boundedExp(logRatios[i][1])) / 2, Usual: p.Mean(pair.Before)}
		for j, a := range alternatives {
			logRatio := logRatios[i][a.keeps]
			changed := math.Exp(logE[j] - logTotal + math.Log(a.share) + logRatio - a.logFactor(logRatio))
			w.Loss += changed * c.Usual * (1 - kept[a.keeps])
			if a.share < 1 {
				c.BrokenIfWorse += changed
			}
		}
		c.Broken = c.BrokenIfWorse * isWorse
		w.Cases[i] = c
	}
	return w
}

// boundedExp stays finite, so that an e-value can be written as JSON.
func boundedExp(x float64) float64 { return math.Exp(min(x, 200)) }

// logFactor is one case's part in the likelihood ratio of an alternative.
func (a alternative) logFactor(logRatio float64) float64 {
	changed, unchanged := math.Log(a.share)+logRatio, math.Log(1-a.share)
	larger := max(changed, unchanged)
	return larger + math.Log1p(math.Exp(min(changed, unchanged)-larger))
}

// logRatios returns the log likelihood ratio of each way for one case to have changed.
func (p *Prior) logRatios(pair Pair) (ratios [len(kept)]float64) {
	unchanged := p.logChance(pair.Before.Plus(pair.After))
	for i, part := range kept {
		ratios[i] = p.logChanceKeeping(pair, part) - unchanged
	}
	return ratios
}

// logChanceKeeping is like logChance for a case that now turns all but a part
// of its passes into failures. It sums over how many failures are the case's own.
func (p *Prior) logChanceKeeping(pair Pair, part float64) float64 {
	passes, failures := pair.After.Passes, pair.After.Failures()
	if part == 0 && passes > 0 {
		return math.Inf(-1)
	}
	if part == 0 {
		return p.logChance(pair.Before)
	}
	terms := make([]float64, failures+1)
	for own := range terms {
		terms[own] = logChoose(failures, own) + float64(passes+own)*math.Log(part) + float64(failures-own)*math.Log(1-part) +
			p.logChance(pair.Before.Plus(Tally{passes + own, passes}))
	}
	return floats.LogSumExp(terms)
}
