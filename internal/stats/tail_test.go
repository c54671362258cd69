package stats

import (
	"math"
	"slices"
	"testing"
)

func TestApproximateTailIsCloseToExact(t *testing.T) {
	coin := urn{2, 1, 1}
	for name, terms := range map[string][]term{
		"one trial a side":      {{coin, 2, 1500}},
		"four runs and one":     {{urn{5, 4, 1}, 1, 200}, {urn{5, 2, 1}, 2, 400}, {urn{5, 1, 1}, 5, 300}},
		"rare failures":         {{urn{101, 1, 1}, 101, 250}},
		"more trials now":       {{urn{11, 1, 10}, 11, 700}},
		"thousands of trials":   {{urn{4000, 2000, 1000}, 2, 3}, {urn{4000, 400, 2000}, 10, 2}},
		"three huge outliers":   {{coin, 1, 500}, {coin, 5000, 3}},
		"nothing left to curve": {{coin, 5000, 5}},
	} {
		all := fitCurve(terms)
		for _, z := range []float64{-1, 0, 1, 1.645, 2, 2.5, 3} {
			observed := min(int(all.mean+z*math.Sqrt(all.variance)), highestSum(terms))
			got, want := approximateTail(slices.Clone(terms), observed), exactTail(terms, observed)
			if miss := math.Abs(got - want); math.IsNaN(miss) || miss > max(0.1*want, 0.001) {
				t.Errorf("%s at %v deviations: got %v, want %v", name, z, got, want)
			}
		}
	}
}

func highestSum(terms []term) (sum int) {
	for _, t := range terms {
		sum += t.copies * t.weight * min(t.marked, t.drawn)
	}
	return sum
}
