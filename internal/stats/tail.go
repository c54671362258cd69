package stats

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

const (
	// exactSteps bounds a convolution to a few milliseconds.
	exactSteps = 1 << 22
	// listedOutcomes bounds the part of an approximation that stays exact.
	listedOutcomes = 1 << 12
)

// A term is the sum of several independent copies of an urn, times a weight.
type term struct {
	urn
	weight, copies int
}

// upperTail returns the chance that the terms add up to observed or more.
// It overwrites terms.
func upperTail(terms []term, observed int) float64 {
	// A fixed order fixes the float error. Lightest first is also the cheapest.
	slices.SortFunc(terms, func(a, b term) int {
		if a.weight != b.weight {
			return a.weight - b.weight
		}
		return cmp.Or(a.size-b.size, a.marked-b.marked, a.drawn-b.drawn, a.copies-b.copies)
	})
	tail := approximateTail
	if cheapToConvolve(terms) {
		tail = exactTail
	}
	// Twelve digits drop that error, so that one chance in twenty is 0.05.
	p, _ := strconv.ParseFloat(strconv.FormatFloat(tail(terms, observed), 'g', 12, 64), 64)
	return min(p, 1)
}

func cheapToConvolve(terms []term) bool {
	steps, sums := 0, 1
	for _, t := range terms {
		for range t.copies {
			steps += sums * t.outcomes()
			sums += t.weight * (t.outcomes() - 1)
			if steps+sums > exactSteps {
				return false
			}
		}
	}
	return true
}

func exactTail(terms []term, observed int) float64 {
	// sums[i] is the chance that the terms so far add up to least+i.
	sums, least := []float64{1}, 0
	var next []float64
	for _, t := range terms {
		chances := t.chances()
		for range t.copies {
			next = append(next[:0], make([]float64, len(sums)+t.weight*(len(chances)-1))...)
			for x, chance := range chances {
				shifted := next[x*t.weight:]
				for i, sum := range sums {
					shifted[i] += sum * chance
				}
			}
			sums, next = next, sums
			least += t.weight * t.least()
		}
	}
	p := 0.0
	for _, chance := range sums[observed-least:] {
		p += chance
	}
	return p
}

// approximateTail lists every outcome of the few heaviest urns, which could
// make the sum lumpy, and fits a smooth curve to the rest.
func approximateTail(terms []term, observed int) float64 {
	type outcome struct {
		sum    int
		chance float64
	}
	listed := []outcome{{0, 1}}
	for len(terms) > 0 {
		heaviest := &terms[len(terms)-1]
		if len(listed)*heaviest.outcomes() > listedOutcomes {
			break
		}
		next := make([]outcome, 0, len(listed)*heaviest.outcomes())
		for x, chance := range heaviest.chances() {
			for _, o := range listed {
				next = append(next, outcome{o.sum + heaviest.weight*(heaviest.least()+x), o.chance * chance})
			}
		}
		listed = next
		heaviest.copies--
		if heaviest.copies == 0 {
			terms = terms[:len(terms)-1]
		}
	}
	rest := fitCurve(terms)
	p := 0.0
	for _, o := range listed {
		p += o.chance * rest.atLeast(observed-o.sum)
	}
	return p
}

// A curve stands in for a sum of terms that has the same three moments.
type curve struct {
	mean, variance, third float64
	spacing               int // every possible sum is a multiple of it
}

func fitCurve(terms []term) curve {
	var c curve
	for _, t := range terms {
		mean, variance, third := t.moments()
		copies, weight := float64(t.copies), float64(t.weight)
		c.mean += copies * weight * mean
		c.variance += copies * weight * weight * variance
		c.third += copies * weight * weight * weight * third
		c.spacing = gcd(c.spacing, t.weight)
	}
	return c
}

// atLeast returns the upper tail of a shifted gamma distribution, by the
// cube-root transformation of Wilson and Hilferty.
func (c curve) atLeast(sum int) float64 {
	if c.variance == 0 {
		if float64(sum) <= c.mean {
			return 1
		}
		return 0
	}
	spacing, deviation := float64(c.spacing), math.Sqrt(c.variance)
	edge := (math.Ceil(float64(sum)/spacing) - 0.5) * spacing // midway between two possible sums
	z := (edge - c.mean) / deviation
	if skew := c.third / (c.variance * deviation); math.Abs(skew) > 1e-6 {
		z = 6/skew*(math.Cbrt(1+skew*z/2)-1) + skew/6
	}
	return math.Erfc(z/math.Sqrt2) / 2
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
