package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRise(t *testing.T) {
	for name, c := range map[string]struct {
		before, after []float64
		want          float64
	}{
		"no cases":        {nil, nil, 1},
		"ties and zeros":  {[]float64{0, 0, 3}, []float64{0, 0, 3}, 1},
		"float error":     {[]float64{0.3, 0.3}, []float64{0.30000000000000004, 0.30000000000000004}, 1},
		"a fall":          {[]float64{2, 4, 6}, []float64{1, 2, 3}, 1},
		"one outlier":     {[]float64{1, 1, 1}, []float64{1, 1, 1e9}, 0.5},
		"no longer free":  {make([]float64, 5), []float64{1, 1, 1, 1, 1}, 1.0 / 32},
		"costs doubled":   {[]float64{0, 1e-6, 1e-4, .01, .01, 1, 50}, []float64{0, 2e-6, 2e-4, .02, .02, 2, 100}, 1.0 / 64},
		"not finite":      {[]float64{1, 1, math.Inf(1), 1}, []float64{math.NaN(), math.Inf(1), 1, 2}, 0.5},
		"largest floats":  {[]float64{0, 0}, []float64{math.MaxFloat64, math.MaxFloat64}, 0.25},
		"smallest floats": {[]float64{0, 0}, []float64{5e-324, 5e-324}, 0.25},
	} {
		if got := Rise(c.before, c.after); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestRiseMatchesEnumeration(t *testing.T) {
	// These sizes average 100, so Rise does not round them.
	sizes := []float64{1, 9, 20, 20, 50, 130, 170, 400}
	totals := make([]float64, 1<<len(sizes))
	changes := make([][]float64, len(totals))
	for signs := range totals {
		for i, size := range sizes {
			change := size * float64(signs>>i&1*2-1)
			changes[signs] = append(changes[signs], change)
			totals[signs] += change
		}
	}
	for signs, observed := range totals {
		reached := slices.DeleteFunc(slices.Clone(totals), func(total float64) bool { return total < observed })
		want := float64(len(reached)) / float64(len(totals))
		if got := Rise(make([]float64, len(sizes)), changes[signs]); !closeTo(got, want) {
			t.Fatalf("%v: got %v, want %v", changes[signs], got, want)
		}
	}
}

// logNormalLatencies draws each case's mean over some calls.
func logNormalLatencies(r *rand.Rand, cases, calls int) []float64 {
	means := make([]float64, cases)
	for i := range means {
		for range calls {
			means[i] += math.Exp(r.NormFloat64()) / float64(calls)
		}
	}
	return means
}

func TestRiseIgnoresOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, cases := range []int{20, 5000} {
		before, after := logNormalLatencies(r, cases, 1), logNormalLatencies(r, cases, 1)
		want := Rise(before, after)
		slices.Reverse(before)
		slices.Reverse(after)
		if got := Rise(before, after); got != want {
			t.Errorf("%d cases: got %v, then %v", cases, want, got)
		}
	}
}

func BenchmarkRise(b *testing.B) {
	r := rand.New(rand.NewPCG(2, 2))
	before, after := logNormalLatencies(r, 100_000, 1), logNormalLatencies(r, 100_000, 1)
	for b.Loop() {
		Rise(before, after)
	}
}
