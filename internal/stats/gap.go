package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// sizeSteps is the grid that differences are rounded to, up to the largest. It is exact
	// for up to six trials a case, and rounding both signs alike keeps the test valid.
	sizeSteps = 60
	// floatError is the difference that is taken for a tie.
	floatError = 1e-12
	// mostExactCases is the most differing cases whose signs are counted exactly.
	mostExactCases = 500
)

// A Gap is how far one of several systems is behind another on the same cases.
type Gap struct {
	// Mean is the difference in pass share, over the cases. Low and High bound it,
	// for every pair of the systems at once.
	Mean, Low, High float64
	// PValue is for the claim that the system is behind. It is already corrected.
	PValue float64
}

// GapAmong measures how far After is behind Before, when they are two of a
// number of systems. It needs at least one pair.
//
// The test is a one-sided sign-flip permutation test with the case as the unit,
// which with one trial a case is McNemar's exact test. Bonferroni's correction
// covers every ordered pair of systems, so the two may be chosen by their results.
// The bounds are a normal approximation at level alpha, with the same correction.
func GapAmong(pairs []Pair, systems int, alpha float64) Gap {
	differences := make([]float64, len(pairs))
	var sum, squares float64
	for i, p := range pairs {
		differences[i] = p.Before.Share() - p.After.Share()
		sum += differences[i]
		squares += differences[i] * differences[i]
	}
	pValue, orderedPairs := SignFlip(differences), float64(systems*(systems-1))
	// Unequal trials skew the differences between equal systems, which flipping
	// signs takes for a gap. Permuting the trials within each case does not.
	if slices.ContainsFunc(pairs, func(p Pair) bool { return p.Before.Trials != p.After.Trials }) {
		pValue = max(pValue, Default().Fit(Pooled(pairs)).Shuffle(pairs, alpha/orderedPairs))
	}
	n := float64(len(pairs))
	mean := sum / n
	z := distuv.UnitNormal.Quantile(1 - alpha/orderedPairs)
	// The padding keeps a few cases that happen to agree from ruling out a gap.
	margin := z * math.Sqrt(squares-sum*mean+z*z) / n
	return Gap{Mean: mean, Low: max(mean-margin, -1), High: min(mean+margin, 1), PValue: min(pValue*orderedPairs, 1)}
}

// SignFlip returns the chance that the differences would add up to as much, if
// a coin chose the sign of each. So one outlier, however large, is only one flip.
func SignFlip(differences []float64) float64 {
	var sizes []int
	ahead, largest := 0, floats.Norm(differences, math.Inf(1))
	for _, d := range differences {
		if math.Abs(d) <= floatError {
			continue
		}
		size := max(1, int(math.Round(math.Abs(d)/largest*sizeSteps)))
		sizes = append(sizes, size)
		if d > 0 {
			ahead += size
		}
	}
	if len(sizes) > mostExactCases {
		return normalSubsetTail(sizes, ahead)
	}
	return subsetTail(sizes, ahead)
}

// subsetTail is the share of the subsets of sizes that add up to at least target.
func subsetTail(sizes []int, target int) float64 {
	if target == 0 {
		return 1
	}
	// short[s] is the chance of the sum s, for the sums below the target.
	short := make([]float64, target)
	short[0] = 1
	reached := 0.0
	for _, size := range sizes {
		for sum := target - 1; sum >= 0; sum-- {
			short[sum] /= 2
			if sum+size >= target {
				reached += short[sum]
			} else {
				short[sum+size] += short[sum]
			}
		}
	}
	return reached
}

// normalSubsetTail approximates subsetTail, with a correction for continuity.
func normalSubsetTail(sizes []int, target int) float64 {
	var total, squares float64
	for _, size := range sizes {
		total += float64(size)
		squares += float64(size * size)
	}
	excess := float64(target) - total/2 - float64(slices.Max(sizes))/2
	return distuv.UnitNormal.CDF(-excess / math.Sqrt(squares/4))
}
