package stats

import (
	"math"
	"slices"
)

const (
	// stepsPerMeanChange is how finely Rise measures a change.
	stepsPerMeanChange = 100
	// tieShare is the relative change that is only float error.
	tieShare = 1e-9
)

// Rise returns the one-sided p-value that a measure such as latency or cost
// rose, whatever the order of the cases. The slices hold each case's mean, and
// are the same length. Ties, and values that are not finite, count for nothing.
//
// If nothing changed, each case was as likely to move down as up by the same
// amount. Rise returns the chance that such coin flips rise as much in total,
// so one outlier, however large, is only one flip.
func Rise(before, after []float64) float64 {
	changes := make([]float64, 0, len(before))
	for i, was := range before {
		if change := after[i] - was; math.Abs(change) > tieShare*math.Abs(was) && !math.IsInf(change, 0) {
			changes = append(changes, change)
		}
	}
	slices.Sort(changes) // so that the mean's float error does not depend on the order
	mean := 0.0
	for i, change := range changes {
		mean += (math.Abs(change) - mean) / float64(i+1) // a plain sum could overflow
	}

	// Rounding sizes to whole steps ignores their signs, so the test stays exact.
	flips, observed := map[int]int{}, 0
	for _, change := range changes {
		steps := max(1, int(math.Round(math.Abs(change)/mean*stepsPerMeanChange)))
		flips[steps]++
		if change > 0 {
			observed += steps
		}
	}
	coin := urn{size: 2, marked: 1, drawn: 1}
	terms := make([]term, 0, len(flips))
	for steps, copies := range flips {
		terms = append(terms, term{coin, steps, copies})
	}
	return upperTail(terms, observed)
}
