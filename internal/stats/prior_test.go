package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestThePriorTellsASteadySuiteFromAFlakyOne(t *testing.T) {
	steady := slices.Repeat([]Tally{{5, 5}}, 100)
	flaky := slices.Concat(steady[:67], slices.Repeat([]Tally{{5, 2}, {5, 3}, {5, 4}}, 11))
	oneFailure := Pair{Before: Tally{5, 5}, After: Tally{1, 0}}
	if chance := FitPrior(steady).AtMost(oneFailure); chance > 1e-4 {
		t.Errorf("in a suite that never flakes, a failure has a chance of %g", chance)
	}
	if chance := FitPrior(flaky).AtMost(oneFailure); chance < 0.005 {
		t.Errorf("where a third of the cases flake, a failure has a chance of %g", chance)
	}
}

func TestThePriorsTailsAddUp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	draw := func(most int) Tally {
		trials := 1 + r.IntN(most)
		return Tally{trials, r.IntN(trials + 1)}
	}
	for range 200 {
		prior := FitPrior([]Tally{draw(5), draw(50), draw(50_000)})
		pair := Pair{Before: draw(50_000), After: draw(mostTrialsSummed)}
		more := pair
		more.After.Passes++
		if total := prior.AtMost(pair) + prior.AtLeast(more); !(math.Abs(total-1) < 1e-6) {
			t.Fatalf("%+v: the tails add up to %g", pair, total)
		}
	}
}

func TestASpreadIsNotInflatedByOneStep(t *testing.T) {
	moves := slices.Repeat([]float64{0.01, -0.01}, 15)
	calm := EstimateSpread(moves, 0.1, 0).Above(0.15, 1, 10)
	stepped := EstimateSpread(append(moves, 2), 0.1, 0).Above(0.15, 1, 10)
	young := EstimateSpread(nil, 0.1, 0).Above(0.15, 1, 1)
	if calm > 0.001 || stepped > 0.001 || young < 0.1 {
		t.Errorf("a rise of 15%% has p = %g in a calm history, %g after a step, and %g with one run", calm, stepped, young)
	}
}
