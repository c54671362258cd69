package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func shuffle(pairs []Pair) float64 { return Default().Fit(Pooled(pairs)).Shuffle(pairs, 0.001) }

func TestShuffleGivesTheChanceOfTheOrder(t *testing.T) {
	steady, failedNow := Pair{Tally{4, 4}, Tally{1, 1}}, Pair{Tally{4, 4}, Tally{1, 0}}
	for broken, want := range []float64{1, 1.0 / 5, 1.0 / 25, 1.0 / 125} {
		got := shuffle(slices.Concat(slices.Repeat([]Pair{steady}, 20), slices.Repeat([]Pair{failedNow}, broken)))
		if math.Abs(math.Log(got/want)) > 0.4 {
			t.Errorf("%d broken: got %v, want about %v", broken, got, want)
		}
	}
}

// unchangedSuite has very flaky cases, with a few trials before and one now.
func unchangedSuite(r *rand.Rand, cases, before int) []Pair {
	pairs := make([]Pair, cases)
	for i := range pairs {
		chance := math.Pow(r.Float64(), 0.5+2*float64(i%2))
		draw := func(trials int) (t Tally) {
			for t.Trials = 0; t.Trials < trials; t.Trials++ {
				if r.Float64() < chance {
					t.Passes++
				}
			}
			return t
		}
		pairs[i] = Pair{draw(before), draw(1)}
	}
	return pairs
}

func TestTheOrderOfCasesDoesNotShow(t *testing.T) {
	pairs := unchangedSuite(rand.New(rand.NewPCG(1, 2)), 200, 3)
	want := shuffle(pairs)
	if slices.Reverse(pairs); shuffle(pairs) != want {
		t.Errorf("got %v, and then %v", want, shuffle(pairs))
	}
}

func TestNoiseDoesNotAddUpInALargeSuite(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, before := range []int{1, 2, 4} {
		pairs := unchangedSuite(r, 20_000, before)
		if e := Default().Fit(Pooled(pairs)).Refit(pairs).Weigh(pairs).EValue; e > 20 {
			t.Errorf("with %d trials before, the e-value is %v", before, e)
		}
	}
}

func TestReversedFindsFixesAsWeighFindsBreaks(t *testing.T) {
	breaks := unchangedSuite(rand.New(rand.NewPCG(5, 6)), 50, 4)
	fixes := make([]Pair, len(breaks))
	for i, p := range breaks {
		fixes[i] = Pair{p.Before.Reversed(), p.After.Reversed()}
	}
	want := Default().Fit(Pooled(breaks)).Weigh(breaks).EValue
	if got := Default().Fit(Pooled(fixes)).Reversed().Weigh(breaks).EValue; math.Abs(got/want-1) > 1e-6 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestThousandsOfTrialsStayFinite(t *testing.T) {
	pairs := []Pair{{Tally{300_000, 299_000}, Tally{10_000, 10}}, {Tally{300_000, 150_000}, Tally{10_000, 5_000}}}
	w := Default().Fit(Pooled(pairs)).Refit(pairs).Weigh(pairs)
	if !(w.Worse > 0.99 && w.Broken[0] > 0.99 && w.Broken[1] < 0.01) {
		t.Errorf("got %+v", w)
	}
}

func TestShuffleCountsTheObservedOrderToo(t *testing.T) {
	pairs := slices.Repeat([]Pair{{Tally{4, 4}, Tally{1, 0}}}, 30)
	const alpha, shuffles = 0.5, enoughExtremes / 0.5
	if got := Default().Fit(Pooled(pairs)).Shuffle(pairs, alpha); got != 1/(shuffles+1) {
		t.Errorf("got p = %v from %v shuffles", got, shuffles)
	}
}
