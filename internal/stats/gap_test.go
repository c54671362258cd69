package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSignFlipAgreesWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		thirds := make([]int, 1+random.IntN(10))
		differences := make([]float64, len(thirds))
		observed := 0
		for i := range thirds {
			thirds[i] = random.IntN(7) - 3
			differences[i] = float64(thirds[i]) / 3
			observed += thirds[i]
		}
		asLarge := 0
		for signs := range 1 << len(thirds) {
			sum := 0
			for i, d := range thirds {
				sum += d * (1 - 2*(signs>>i&1))
			}
			if sum >= observed {
				asLarge++
			}
		}
		want := float64(asLarge) / float64(int(1)<<len(thirds))
		if got := SignFlip(differences); math.Abs(got-want) > 1e-12 {
			t.Fatalf("SignFlip(%v) = %v, want %v", differences, got, want)
		}
	}
}

func TestNormalSubsetTailIsCloseAndNoBolder(t *testing.T) {
	for _, kinds := range [][]int{{60, 60}, {20, 60}} {
		sizes := slices.Repeat(kinds, mostExactCases/2)
		for _, past := range []int{900, 1500} {
			target := (kinds[0]+kinds[1])*mostExactCases/4 + past
			exact, near := subsetTail(sizes, target), normalSubsetTail(sizes, target)
			if near < 0.99*exact || near > 1.3*exact {
				t.Errorf("sizes %v, target %d: got %v, and exactly %v", kinds, target, near, exact)
			}
		}
	}
}

func TestGapHasTheCaseAsItsUnit(t *testing.T) {
	lost := Pair{Tally{50, 50}, Tally{50, 0}}
	for _, test := range []struct {
		cases, systems int
		want           float64
	}{{1, 2, 1}, {6, 2, 2.0 / 64}, {6, 3, 6.0 / 64}, {2 * mostExactCases, 2, 0}} {
		got := GapAmong(slices.Repeat([]Pair{lost}, test.cases), test.systems, 0.05)
		if math.Abs(got.PValue-test.want) > 1e-12 || got.Mean != 1 || got.High != 1 {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}
