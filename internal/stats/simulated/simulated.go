// Package simulated makes up suites whose cases are as flaky as a real
// system's, for the tests that measure the gate's error rates.
package simulated

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A World is a distribution of the chance that a case passes.
type World struct {
	Name    string
	weights []float64
}

// chances is the grid that a World has weights on.
var chances = func() []float64 {
	grid := []float64{0, 1}
	for i := range 20 {
		grid = append(grid, 0.025+0.05*float64(i))
	}
	return grid
}()

// The worlds are fitted to how many questions passed none, one, two… of several runs.
var (
	// GPT4o is five runs at temperature 0, measured by github.com/breckbaldwin/llm-stability.
	GPT4o = fit("GPT-4o", 129, 69, 61, 83, 87, 978)
	// Agent is four runs of GPT-4o on the airline tasks of github.com/sierra-research/tau-bench.
	Agent = fit("Airline agent", 14, 12, 10, 4, 10)
	// Third is made up: a third of the cases flake in five runs.
	Third = fit("A third flake", 10, 7, 7, 8, 11, 57)
	// Calm is made up: one case in fifty ever flakes.
	Calm = fit("Nearly steady", 50, 2, 2, 4, 12, 930)
)

// fit is the maximum-likelihood estimate, by expectation-maximisation.
func fit(name string, questions ...float64) World {
	runs := len(questions) - 1
	weights := slices.Repeat([]float64{1}, len(chances))
	for range 200 {
		next := make([]float64, len(chances))
		for passes, count := range questions {
			posterior := make([]float64, len(chances))
			for i, p := range chances {
				posterior[i] = weights[i] * math.Pow(p, float64(passes)) * math.Pow(1-p, float64(runs-passes))
			}
			total := sum(posterior)
			for i := range next {
				next[i] += count * posterior[i] / total
			}
		}
		weights = next
	}
	return World{name, weights}
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

func pick(r *rand.Rand, weights []float64) int {
	left := r.Float64() * sum(weights)
	for i, weight := range weights {
		left -= weight
		if left < 0 {
			return i
		}
	}
	return len(weights) - 1
}

// Draw returns the chance of passing of each case of a new suite.
func (w World) Draw(r *rand.Rand, cases int) []float64 {
	suite := make([]float64, cases)
	for i := range suite {
		suite[i] = chances[pick(r, w.weights)]
	}
	return suite
}

// AnyCase weighs a case for Break by how often it passes.
func AnyCase(chance float64) float64 { return chance }

// FlakyCase weighs only the cases that mostly pass, and sometimes fail.
func FlakyCase(chance float64) float64 {
	if 0.5 < chance && chance < 0.95 {
		return 1
	}
	return 0
}

// Break returns the suite with some cases never passing again, picked in proportion to weight.
func Break(r *rand.Rand, suite []float64, count int, weight func(chance float64) float64) []float64 {
	broken := slices.Clone(suite)
	weights := make([]float64, len(suite))
	for i, chance := range suite {
		weights[i] = weight(chance)
	}
	for ; count > 0 && sum(weights) > 0; count-- {
		i := pick(r, weights)
		broken[i], weights[i] = 0, 0
	}
	return broken
}

// Weaken returns the suite with every case losing the same part of its passes, so many cases' worth in all.
func Weaken(suite []float64, cases float64) []float64 {
	weaker := make([]float64, len(suite))
	for i, chance := range suite {
		weaker[i] = chance * (1 - cases/sum(suite))
	}
	return weaker
}
