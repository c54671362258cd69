package stats

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
)

// These set only how precise a p-value is.
const (
	enoughExtremes = 40
	mostShuffles   = 200_000
)

// A pool is the cases that have the same trials on both sides together, and as many of them now.
type pool struct {
	both  Tally
	now   int
	cases int
	// For each number of passes that a shuffle can deal to now: the chance of that or
	// fewer, and the evidence of such a case.
	cumulative []float64
	evidence   []*caseEvidence
}

// Shuffle is a permutation test of the e-value. It returns how often the cases look as
// much worse when each one's own trials are put in a random order. So it is exact at
// any size, whatever the prior, if no trial was made because of how another turned out.
//
// It stops early once that is often (Besag and Clifford, 1991), and goes on long enough
// to tell the p-value from alpha. The seed is fixed, and the order of the pairs does not show.
func (m *Model) Shuffle(pairs []Pair, alpha float64) (pValue float64) {
	pools, constant, observed := m.pools(pairs)
	random := rand.New(rand.NewPCG(1, 1))
	logRatios, counts := make([]float64, len(constant)), []float64{}
	shuffles, extremes := 0.0, 0.0
	for most := min(enoughExtremes/alpha, mostShuffles); shuffles < most && extremes < enoughExtremes; shuffles++ {
		copy(logRatios, constant)
		for _, p := range pools {
			counts = append(counts[:0], make([]float64, len(p.evidence))...)
			for range p.cases {
				draw, dealt := random.Float64(), 0
				for dealt < len(counts)-1 && draw > p.cumulative[dealt] {
					dealt++
				}
				counts[dealt]++
			}
			for dealt, count := range counts {
				if count > 0 {
					floats.AddScaled(logRatios, count, p.evidence[dealt].logFactors)
				}
			}
		}
		if floats.LogSumExp(logRatios) >= observed-1e-9*(1+math.Abs(observed)) {
			extremes++
		}
	}
	return (extremes + 1) / (shuffles + 1)
}

// pools groups the cases that both passed and failed. The others add a constant to
// each alternative's log likelihood ratio. observed is the statistic as the trials fell.
func (m *Model) pools(pairs []Pair) (pools []*pool, constant []float64, observed float64) {
	counts := map[Pair]int{}
	for _, pair := range pairs {
		counts[pair]++
	}
	constant = make([]float64, len(m.params.Alternatives))
	total := slices.Clone(constant)
	for _, pair := range slices.SortedFunc(maps.Keys(counts), Pair.compare) {
		floats.AddScaled(total, float64(counts[pair]), m.evidence(pair).logFactors)
		if !pair.both().IsMixed() {
			floats.AddScaled(constant, float64(counts[pair]), m.evidence(pair).logFactors)
			continue
		}
		if last := len(pools) - 1; last < 0 || pools[last].both != pair.both() || pools[last].now != pair.After.Trials {
			pools = append(pools, m.newPool(pair.both(), pair.After.Trials))
		}
		pools[len(pools)-1].cases += counts[pair]
	}
	return pools, constant, floats.LogSumExp(total)
}

func (m *Model) newPool(both Tally, now int) *pool {
	p, sum := &pool{both: both, now: now}, 0.0
	for passes := max(0, now-both.Failures()); passes <= min(now, both.Passes); passes++ {
		after := Tally{Trials: now, Passes: passes}
		sum += hypergeometric(both, after)
		p.cumulative, p.evidence = append(p.cumulative, sum),
			append(p.evidence, m.evidence(Pair{both.Minus(after), after}))
	}
	return p
}

// hypergeometric is the chance that trials drawn at random from all have as many passes as drawn has.
func hypergeometric(all, drawn Tally) float64 {
	logChoose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	ways := logChoose(all.Passes, drawn.Passes) + logChoose(all.Failures(), drawn.Failures())
	return math.Exp(ways - logChoose(all.Trials, drawn.Trials))
}
