// Package stats tells a change from noise. Every function is
// deterministic. docs/reference/statistics.md explains the methods and measures them.
package stats

import (
	"math"
	"sort"
)

// maxFactor is the most growth in trials that is worth suggesting.
const maxFactor = 50

// Drop is a one-sided stratified permutation test of a fall in the pass rate.
// It returns the p-value, whatever the order of the pairs.
//
// If nothing changed, a case's failures are as likely to fall on any of its
// trials. The statistic counts those that fell on the current ones, each
// weighted by how rarely its case fails.
func Drop(pairs []Pair) float64 { return drop(countPairs(pairs), 1) }

// Detectable reports whether any outcome of the current trials could reach
// alpha. If not, the suite is too small to show a drop.
func Detectable(pairs []Pair, alpha float64) bool {
	// No outcome is less likely than the failure of every current trial.
	p := 1.0
	for _, pair := range pairs {
		before := pair.Before
		for i := 1; i <= pair.After.Trials && !reaches(p, alpha); i++ {
			p *= float64(before.Failures()+i) / float64(before.Trials+i)
		}
	}
	return reaches(p, alpha)
}

// TrialsToSettle returns the smallest factor, from 2 to 50, by which the
// trials of both sides would have to grow, at the same pass shares, for Drop
// to reach alpha. It returns 0 and false if there is none.
func TrialsToSettle(pairs []Pair, alpha float64) (factor int, ok bool) {
	counts := countPairs(pairs)
	// More of the same evidence only strengthens a drop, so bisection finds it.
	factor = 2 + sort.Search(maxFactor-1, func(i int) bool { return reaches(drop(counts, 2+i), alpha) })
	if factor > maxFactor {
		return 0, false
	}
	return factor, true
}

// countPairs groups the cases that both passed and failed. The others say
// nothing about a change.
func countPairs(pairs []Pair) map[Pair]int {
	counts := map[Pair]int{}
	for _, pair := range pairs {
		if pair.Before.Passes+pair.After.Passes > 0 && pair.Before.Failures()+pair.After.Failures() > 0 {
			counts[pair]++
		}
	}
	return counts
}

// drop is Drop with every tally multiplied by factor.
func drop(counts map[Pair]int, factor int) float64 {
	terms := make([]term, 0, len(counts))
	observed := 0
	for pair, copies := range counts {
		before, after := pair.Before.times(factor), pair.After.times(factor)
		pool := urn{size: before.Trials + after.Trials, marked: before.Failures() + after.Failures(), drawn: after.Trials}
		weight := int(math.RoundToEven(float64(pool.size) / float64(pool.marked)))
		terms = append(terms, term{pool, weight, copies})
		observed += copies * weight * after.Failures()
	}
	return upperTail(terms, observed)
}

// reaches is p <= alpha, forgiving the float error of an alpha such as 1-0.9.
func reaches(p, alpha float64) bool { return p <= alpha*(1+1e-9) }
