//go:build !race

// The simulations use one goroutine, and take minutes under the race detector.

package stats

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// fiveRuns is a case's passes, each 0 or 1. The first run is the one to judge.
type fiveRuns [5]int

func drawSuite(r *rand.Rand) []fiveRuns {
	suite := make([]fiveRuns, 100)
	for i, question := range r.Perm(len(gpt4oQuestions))[:len(suite)] {
		for _, run := range r.Perm(5)[:gpt4oQuestions[question].Passes] {
			suite[i][run] = 1
		}
	}
	return suite
}

// breakFive fails the first five cases that pass now and are eligible.
func breakFive(suite []fiveRuns, eligible func(fiveRuns) bool) []fiveRuns {
	worse, left := make([]fiveRuns, len(suite)), 5
	for i, runs := range suite {
		if left > 0 && runs[0] == 1 && eligible(runs) {
			runs[0] = 0
			left--
		}
		worse[i] = runs
	}
	return worse
}

type simulatedRule struct {
	name         string
	baselineRuns int
	overTwo      bool // the drop must exceed two points
	significant  bool // and must reach 0.05
}

func (rule simulatedRule) fails(suite []fiveRuns) bool {
	pairs, lostPasses := make([]Pair, len(suite)), 0
	for i, runs := range suite {
		before := Tally{Trials: rule.baselineRuns}
		for _, passed := range runs[1 : 1+rule.baselineRuns] {
			before.Passes += passed
		}
		pairs[i] = Pair{before, Tally{1, runs[0]}}
		lostPasses += before.Passes - runs[0]*rule.baselineRuns
	}
	return (!rule.overTwo || lostPasses > 2*rule.baselineRuns) && (!rule.significant || Drop(pairs) <= 0.05)
}

func TestManualGivesTheSimulatedDropRates(t *testing.T) {
	const suites = 10_000
	for _, rule := range []simulatedRule{
		{"Fixed two-point rule", 1, true, false},
		{"Fixed two-point rule", 4, true, false},
		// With one trial a side, Drop is McNemar's exact one-sided test.
		{"McNemar's test", 1, false, true},
		{"argate with `confidence: 0.95`", 2, true, true},
		{"argate with `confidence: 0.95`", 4, true, true},
	} {
		r := rand.New(rand.NewPCG(1, 1))
		var failed [3]float64
		for range suites {
			same := drawSuite(r)
			anyFive := breakFive(same, func(fiveRuns) bool { return true })
			flakyFive := breakFive(same, func(runs fiveRuns) bool { return runs != fiveRuns{1, 1, 1, 1, 1} })
			for i, suite := range [][]fiveRuns{same, anyFive, flakyFive} {
				if rule.fails(suite) {
					failed[i]++
				}
			}
		}
		wantInManual(t, fmt.Sprintf("| %s | %d | %.1f%% | %.1f%% | %.1f%% |",
			rule.name, rule.baselineRuns, 100*failed[0]/suites, 100*failed[1]/suites, 100*failed[2]/suites))
	}
}

func TestManualGivesTheSimulatedRiseRates(t *testing.T) {
	const suites = 1000
	for _, c := range []struct {
		name                             string
		callsBefore, callsNow, slowCases int
		slowdown                         float64
	}{
		{"Nothing", 1, 1, 0, 1},
		{"Nothing", 10, 1, 0, 1},
		{"Nothing", 1, 10, 0, 1},
		{"Every case takes twice as long", 1, 1, 100, 2},
		{"Ten cases take ten times as long", 1, 1, 10, 10},
	} {
		r, significant := rand.New(rand.NewPCG(1, 1)), 0.0
		for range suites {
			before, after := logNormalLatencies(r, 100, c.callsBefore), logNormalLatencies(r, 100, c.callsNow)
			for i := range c.slowCases {
				after[i] *= c.slowdown
			}
			if Rise(before, after) <= 0.05 {
				significant++
			}
		}
		wantInManual(t, fmt.Sprintf("| %s | %d | %d | %.1f%% |", c.name, c.callsBefore, c.callsNow, 100*significant/suites))
	}
}

func wantInManual(t *testing.T, row string) {
	t.Helper()
	manual, err := os.ReadFile("../../docs/reference/statistics.md")
	if err != nil {
		t.Fatal(err)
	}
	t.Log(row)
	if !strings.Contains(string(manual), row) {
		t.Error("docs/reference/statistics.md lacks that row")
	}
}
