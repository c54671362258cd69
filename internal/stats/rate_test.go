package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// gpt4oQuestions is how often GPT-4o at temperature 0 passed each of 1,407
// questions in five runs, as measured by breckbaldwin/llm-stability.
var gpt4oQuestions = talliesOf(129, 69, 61, 83, 87, 978)

// talliesOf returns histogram[p] cases that pass p times, for each p.
func talliesOf(histogram ...int) (cases []Tally) {
	for passes, n := range histogram {
		cases = append(cases, slices.Repeat([]Tally{{len(histogram) - 1, passes}}, n)...)
	}
	return cases
}

func sameToFourPlaces(got, want []float64) bool {
	return slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-4 })
}

func TestRateInterval(t *testing.T) {
	for name, c := range map[string]struct {
		cases     []Tally
		low, high float64
	}{
		"no cases":               {nil, 0, 1},
		"Wilson, 8 of 10":        {talliesOf(2, 8), 0.4902, 0.9433},
		"Wilson, 0 of 10":        {talliesOf(10, 0), 0, 0.2775},
		"Wilson, 1 of 1":         {talliesOf(0, 1), 0.2065, 1},
		"repeats that all agree": {talliesOf(2, 0, 0, 8), 0.4902, 0.9433},
		"cases with no trials":   {append(talliesOf(0, 8), Tally{}, Tally{}), 0.4902, 0.9433},
	} {
		if low, high := RateInterval(c.cases); !sameToFourPlaces([]float64{low, high}, []float64{c.low, c.high}) {
			t.Errorf("%s: got %v to %v, want %v to %v", name, low, high, c.low, c.high)
		}
	}
}

func TestRateIntervalContainsTheMean(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		cases, mean := make([]Tally, 1+r.IntN(8)), 0.0
		for i := range cases {
			trials := r.IntN(5)
			cases[i] = Tally{trials, r.IntN(trials + 1)}
			mean += cases[i].Share()
		}
		mean /= float64(len(cases))
		if low, high := RateInterval(cases); !(0 <= low && low <= mean && mean <= high && high <= 1 && low < high) {
			t.Fatalf("%v: got %v to %v around %v", cases, low, high, mean)
		}
	}
}

func TestRateIntervalCoversTheTrueRate(t *testing.T) {
	const suites = 4000
	r, truth := rand.New(rand.NewPCG(2, 2)), 0.0
	for _, c := range gpt4oQuestions {
		truth += c.Share() / float64(len(gpt4oQuestions))
	}
	for _, size := range []int{3, 20, 100} {
		covered, cases := 0, make([]Tally, size)
		for range suites {
			for i := range cases {
				cases[i] = gpt4oQuestions[r.IntN(len(gpt4oQuestions))]
			}
			if low, high := RateInterval(cases); low <= truth && truth <= high {
				covered++
			}
		}
		if share := float64(covered) / suites; share < 0.94 || size == 100 && share > 0.97 {
			t.Errorf("%d cases: covered %v", size, share)
		}
	}
}

func TestPassAtK(t *testing.T) {
	for name, c := range map[string]struct {
		cases     []Tally
		atK, hatK []float64
	}{
		"no trials":            {[]Tally{{}}, nil, nil},
		"uneven trials":        {[]Tally{{4, 2}, {2, 2}, {}}, []float64{0.5, 11.0 / 18}, []float64{0.5, 7.0 / 18}},
		"the manual's example": {[]Tally{{4, 3}}, []float64{0.75, 1, 1, 1}, []float64{0.75, 0.5, 0.25, 0}},
		// GPT-4o on the airline tasks of sierra-research/tau-bench, which publishes this pass^k.
		"tau-bench": {talliesOf(14, 12, 10, 4, 10), []float64{0.42, 0.5667, 0.66, 0.72},
			[]float64{0.42, 0.2733, 0.22, 0.2}},
	} {
		atK, hatK := PassAtK(c.cases)
		if atK == nil || hatK == nil || !sameToFourPlaces(atK, c.atK) || !sameToFourPlaces(hatK, c.hatK) {
			t.Errorf("%s: got %#v and %#v, want %v and %v", name, atK, hatK, c.atK, c.hatK)
		}
	}
}
