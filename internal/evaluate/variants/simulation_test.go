package variants

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/argate/argate/scoring"
)

// A scenario draws suites in which a third of the cases are flaky. The last
// variant's chance on each case is lower by a share.
type scenario struct {
	name  string
	cases int
	// trials has an entry for each variant.
	trials []int
	// chance, if set, is every case's.
	chance, lower float64
	leastCaught   float64
}

func (s scenario) draw(random *rand.Rand) (runs []Run, trueGap float64) {
	for v := range s.trials {
		runs = append(runs, Run{strconv.Itoa(v), &scoring.Evaluation{Cases: make([]scoring.Outcome, 0, s.cases)}})
	}
	for i := range s.cases {
		chance := []float64{1, 1, 1, 0, random.Float64(), random.Float64()}[random.IntN(6)]
		if s.chance > 0 {
			chance = s.chance
		}
		for v, trials := range s.trials {
			if v == len(s.trials)-1 {
				chance *= 1 - s.lower
			}
			o := scoring.Outcome{ID: strconv.Itoa(i), Trials: trials}
			for range trials {
				if random.Float64() < chance {
					o.Passes++
				}
			}
			runs[v].Cases = append(runs[v].Cases, o)
		}
	}
	const meanChance = 2.0 / 3
	return runs, meanChance * s.lower
}

// docs/reference/compare.md states the figures that this logs.
func TestErrorRates(t *testing.T) {
	const suites = 500
	for _, s := range []scenario{
		{name: "2 equal, 300 cases", cases: 300, trials: []int{1, 1}},
		{name: "5 equal, 300 cases", cases: 300, trials: []int{1, 1, 1, 1, 1}},
		{name: "3 equal, 50 cases, 5 trials", cases: 50, trials: []int{5, 5, 5}},
		{name: "2 equal, 12 cases, 1 and 10 trials", cases: 12, trials: []int{1, 10}, chance: 0.9},
		{name: "1 of 2 is 10 points worse, 300 cases", cases: 300, trials: []int{1, 1}, lower: 0.15, leastCaught: 0.93},
		{name: "1 of 5 is 10 points worse, 300 cases", cases: 300, trials: []int{1, 1, 1, 1, 1}, lower: 0.15,
			leastCaught: 0.88},
		{name: "1 of 2 is 10 points worse, 100 cases", cases: 100, trials: []int{1, 1}, lower: 0.15, leastCaught: 0.4},
		{name: "1 of 2 is 10 points worse, 100 cases, 5 trials", cases: 100, trials: []int{5, 5}, lower: 0.15,
			leastCaught: 0.95},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var falseAlarms, caught, understated float64
		for range suites {
			runs, trueGap := s.draw(random)
			c, err := Compare(runs)
			if err != nil {
				t.Fatal(err)
			}
			isWorse := func(v Variant) bool { return s.lower > 0 && v.Name == runs[len(runs)-1].Name }
			if slices.ContainsFunc(c.Variants, func(v Variant) bool { return v.WorseThanBest && !isWorse(v) }) {
				falseAlarms++
			}
			if slices.ContainsFunc(c.Variants, func(v Variant) bool { return v.WorseThanBest && isWorse(v) }) {
				caught++
			}
			if slices.ContainsFunc(c.Variants[1:], func(v Variant) bool { return isWorse(v) && v.Gap.High < trueGap }) {
				understated++
			}
		}
		falseAlarms, caught, understated = falseAlarms/suites, caught/suites, understated/suites
		t.Logf("%s: false alarms %.3f, caught %.3f, gap understated %.3f", s.name, falseAlarms, caught, understated)
		if falseAlarms > alpha || caught < s.leastCaught || understated > alpha {
			t.Errorf("%s is out of bounds", s.name)
		}
	}
}
