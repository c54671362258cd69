package stats

import "math"

// z95 is the number of standard deviations that holds 95% of a normal distribution.
const z95 = 1.959963984540054

// RateInterval returns a 95% interval for the mean pass share, with the case as
// the unit. It always contains the mean. A case with no trials has share 0, and
// no cases give 0 to 1.
//
// It is Wilson's interval. With one trial a case, the sample size is the number
// of cases. It grows as far as repeated trials bring the shares closer together.
func RateInterval(cases []Tally) (low, high float64) {
	if len(cases) == 0 {
		return 0, 1
	}
	var sum, squares float64
	for _, c := range cases {
		sum += c.Share()
		squares += c.Share() * c.Share()
	}
	n := float64(len(cases))
	mean := sum / n

	// The scatter of the shares, and what it would be if each were 0 or 1. Padding
	// both keeps a few cases that happen to agree from passing for a large sample.
	const padding = z95 * z95 / 2
	scatter, widest := squares-sum*mean, sum-sum*mean
	n *= (widest + padding) / (scatter + padding)

	centre := (n*mean + z95*z95/2) / (n + z95*z95)
	margin := z95 * math.Sqrt(n*mean*(1-mean)+z95*z95/4) / (n + z95*z95)
	return min(max(centre-margin, 0), mean), max(min(centre+margin, 1), mean)
}

// PassAtK returns unbiased estimates of the chance that at least one (atK) and
// that all (hatK) of k trials of a case pass, averaged over the cases. Index 0
// is k = 1, and k ends at the fewest trials of any case that has some. A case
// with no trials counts as 0. Neither slice is nil.
func PassAtK(cases []Tally) (atK, hatK []float64) {
	fewest := 0
	for _, c := range cases {
		if c.Trials > 0 && (fewest == 0 || c.Trials < fewest) {
			fewest = c.Trials
		}
	}
	atK, hatK = make([]float64, fewest), make([]float64, fewest)
	for _, c := range cases {
		allFail, allPass := 1.0, 1.0
		for k := range min(fewest, c.Trials) {
			left := float64(c.Trials - k)
			allFail *= float64(max(c.Failures()-k, 0)) / left
			allPass *= float64(max(c.Passes-k, 0)) / left
			atK[k] += 1 - allFail
			hatK[k] += allPass
		}
	}
	for k := range fewest {
		atK[k] /= float64(len(cases))
		hatK[k] /= float64(len(cases))
	}
	return atK, hatK
}
