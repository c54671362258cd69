package stats

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

var (
	brokenOnce = Pair{Tally{1, 1}, Tally{1, 0}}
	fixedOnce  = Pair{Tally{1, 0}, Tally{1, 1}}
	steadyPair = Pair{Tally{4, 4}, Tally{1, 1}}
)

func repeatPair(p Pair, n int) []Pair { return slices.Repeat([]Pair{p}, n) }

func closeTo(got, want float64) bool { return math.Abs(got-want) <= 1e-9*math.Abs(want) }

func randomPairs(r *rand.Rand, cases, mostBefore, mostAfter int) []Pair {
	tally := func(most int) Tally {
		trials := 1 + r.IntN(most)
		return Tally{trials, r.IntN(trials + 1)}
	}
	pairs := make([]Pair, cases)
	for i := range pairs {
		pairs[i] = Pair{tally(mostBefore), tally(mostAfter)}
	}
	return pairs
}

func TestDrop(t *testing.T) {
	for name, c := range map[string]struct {
		pairs []Pair
		want  float64
	}{
		"no cases":              {nil, 1},
		"nothing failed":        {repeatPair(steadyPair, 9), 1},
		"only fixes":            {repeatPair(fixedOnce, 9), 1},
		"one in twenty":         {[]Pair{{Tally{19, 19}, Tally{1, 0}}}, 0.05},
		"three trials a side":   {[]Pair{{Tally{3, 3}, Tally{3, 0}}}, 0.05},
		"five broke, one fixed": {append(repeatPair(brokenOnce, 5), fixedOnce), 7.0 / 64},
		"the manual's example":  {append(repeatPair(Pair{Tally{4, 4}, Tally{1, 0}}, 2), steadyPair), 0.04},
		"its flaky twin":        {repeatPair(Pair{Tally{4, 2}, Tally{1, 0}}, 2), 0.36},
		"a large, steady suite": {append(repeatPair(steadyPair, 100_000), repeatPair(brokenOnce, 5)...), 1.0 / 32},
		"one in many trials":    {[]Pair{{Tally{9_999_999, 9_999_999}, Tally{1, 0}}}, 1e-7},
		"total collapse":        {repeatPair(Pair{Tally{5000, 5000}, Tally{5000, 0}}, 1000), 0},
		"total recovery":        {repeatPair(Pair{Tally{5000, 0}, Tally{5000, 5000}}, 1000), 1},
	} {
		if got := Drop(c.pairs); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// enumerateDrop tries every way to place each case's failures among its trials,
// and returns the share of them that reach the observed score.
func enumerateDrop(pairs []Pair, scoreOverObserved int) float64 {
	if len(pairs) == 0 {
		if scoreOverObserved >= 0 {
			return 1
		}
		return 0
	}
	before, after := pairs[0].Before, pairs[0].After
	trials, failures := before.Trials+after.Trials, before.Failures()+after.Failures()
	weight := int(math.RoundToEven(float64(trials) / float64(max(failures, 1))))
	var reached, ways float64
	for failed := range uint(1) << trials {
		if bits.OnesCount(failed) == failures {
			current := bits.OnesCount(failed >> before.Trials)
			reached += enumerateDrop(pairs[1:], scoreOverObserved+weight*(current-after.Failures()))
			ways++
		}
	}
	return reached / ways
}

func TestDropMatchesEnumeration(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 400 {
		pairs := randomPairs(r, 1+r.IntN(4), 4, 3)
		if got, want := Drop(pairs), enumerateDrop(pairs, 0); !closeTo(got, want) {
			t.Fatalf("%v: got %v, want %v", pairs, got, want)
		}
	}
}

func TestDropIgnoresOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, cases := range []int{10, 100, 10_000} {
		pairs := randomPairs(r, cases, 10, 3)
		want := Drop(pairs)
		slices.Reverse(pairs)
		if got := Drop(pairs); got != want || got <= 0 || got > 1 {
			t.Errorf("%d cases: got %v, then %v", cases, want, got)
		}
	}
}

// lowestDrop tries every outcome of the current trials of pairs[from:].
func lowestDrop(pairs []Pair, from int) float64 {
	if from == len(pairs) {
		return Drop(pairs)
	}
	lowest, pairs := 1.0, slices.Clone(pairs)
	for passes := range pairs[from].After.Trials + 1 {
		pairs[from].After.Passes = passes
		lowest = min(lowest, lowestDrop(pairs, from+1))
	}
	return lowest
}

func TestDetectableMatchesEnumeration(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 300 {
		pairs := randomPairs(r, r.IntN(5), 5, 3)
		if lowest := lowestDrop(pairs, 0); !Detectable(pairs, lowest) || Detectable(pairs, lowest*0.999) {
			t.Fatalf("%v: the limit is not the lowest p-value, %v", pairs, lowest)
		}
	}
}

func TestDetectableForgivesFloatError(t *testing.T) {
	confidence := 0.9
	if !Detectable([]Pair{{Tally{9, 9}, Tally{1, 1}}}, 1-confidence) {
		t.Error("one chance in ten must reach a confidence of 0.9")
	}
}

func TestTrialsToSettleFindsTheSmallestFactor(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 300 {
		pairs, want := randomPairs(r, r.IntN(6), 5, 3), 0
		for factor := 2; factor <= maxFactor && want == 0; factor++ {
			var grown []Pair
			for _, p := range pairs {
				grown = append(grown, Pair{p.Before.times(factor), p.After.times(factor)})
			}
			if Drop(grown) <= 0.05 {
				want = factor
			}
		}
		if got, ok := TrialsToSettle(pairs, 0.05); got != want || ok != (want > 0) {
			t.Fatalf("%v: got %d, %v, want %d", pairs, got, ok, want)
		}
	}
}

func BenchmarkDrop(b *testing.B) {
	r := rand.New(rand.NewPCG(5, 5))
	for _, c := range []struct {
		name  string
		pairs []Pair
	}{
		{"100 cases", randomPairs(r, 100, 10, 3)},
		{"100000 cases", randomPairs(r, 100_000, 10, 3)},
		{"1000 cases of 5000 trials", randomPairs(r, 1000, 5000, 5000)},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				Drop(c.pairs)
			}
		})
	}
}

func BenchmarkTrialsToSettle(b *testing.B) {
	pairs := randomPairs(rand.New(rand.NewPCG(6, 6)), 100_000, 10, 3)
	for b.Loop() {
		TrialsToSettle(pairs, 0.05)
	}
}
