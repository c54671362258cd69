//go:build !race

// The simulations take minutes under the race detector.

package gate_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/argate/argate/internal/stats/simulated"
	"github.com/argate/argate/scoring"
)

// isFull says that the simulations run at the size that the manual's figures come from.
// Otherwise they run the first few of the same suites, which shows only a gross error.
var isFull = os.Getenv("ARGATE_FULL_SIMULATION") != ""

// suites returns how many of a simulation's suites to run.
func suites(full int) int {
	if isFull {
		return full
	}
	return max(1, full/25)
}

// slack is what a bound on a rate allows for a small run's sampling error.
func slack(share float64) float64 {
	if isFull {
		return 0
	}
	return share
}

// wantInManual logs a figure, and in a full run checks that the manual has it.
func wantInManual(t *testing.T, figure string) {
	t.Helper()
	t.Log(figure)
	const page = "../../docs/reference/statistics.md"
	if manual, err := os.ReadFile(page); isFull && (err != nil || !strings.Contains(string(manual), figure)) {
		t.Errorf("%s lacks %s", page, figure)
	}
}

// A rate is the mean of some figures, or of claims that count as 1 when they hold.
type rate struct{ sum, count float64 }

func (r *rate) add(value float64) { r.sum, r.count = r.sum+value, r.count+1 }

func (r *rate) claim(holds bool) {
	if r.add(0); holds {
		r.sum++
	}
}

func (r rate) value() float64 { return r.sum / max(r.count, 1) }

func (r rate) String() string { return fmt.Sprintf("%.1f%%", 100*r.value()) }

// want allows a short run two standard errors.
func (r rate) want(t *testing.T, name string, least, most float64) {
	t.Helper()
	margin := slack(0.01 + 2*math.Sqrt(r.value()*math.Abs(1-r.value())/r.count))
	if r.value() < least-margin || r.value() > most+margin {
		t.Errorf("%s: got %v, want %v to %v", name, r, least, most)
	}
}

func row(t *testing.T, cells ...any) {
	t.Helper()
	text := "|"
	for _, cell := range cells {
		text += fmt.Sprint(" ", cell, " |")
	}
	wantInManual(t, text)
}

func TestRatesOfEvaluate(t *testing.T) {
	for _, w := range []struct {
		world                          simulated.World
		cases, youngest, oldest, teams int
		rules                          string
		mostBlocked, leastCaught       float64
	}{
		{simulated.GPT4o, 100, 5, 25, 150, "Default", 0.03, 0.9},
		{simulated.GPT4o, 100, 5, 25, 100, "All", 0.04, 0.9},
		{simulated.GPT4o, 100, 2, 4, 400, "Default", 0.03, 0.4},
		{simulated.GPT4o, 100, 1, 1, 500, "Default", 0.3, 0.7},
		{simulated.GPT4o, 20, 5, 25, 150, "Default", 0.03, 0.9},
		{simulated.GPT4o, 1000, 5, 25, 25, "Default", 0.03, 0.99},
		{simulated.Agent, 100, 5, 25, 100, "Default", 0.04, 0.55},
		{simulated.Agent, 1000, 2, 4, 100, "Default", 0.04, 0.7},
		{simulated.Calm, 100, 5, 25, 50, "Default", 0.03, 0.99},
	} {
		t.Run(fmt.Sprint(w.world.Name, w.cases, w.rules, w.youngest), func(t *testing.T) {
			t.Parallel()
			var blocked, notPlain, caught rate
			for seed := range suites(w.teams) {
				m := newTeam(nil, w.world, w.cases, seed)
				if w.rules == "All" {
					m.addEveryRule()
				}
				m.age(w.youngest)
				for range w.oldest - w.youngest + 1 {
					caught.claim(m.evaluate(m.broken(simulated.AnyCase)).Verdict == scoring.Fail)
					e := m.merge(m.evaluate(m.chances))
					blocked.claim(!e.Verdict.Ships())
					notPlain.claim(e.Verdict != scoring.Pass)
				}
			}
			blocked.want(t, "blocked", 0, w.mostBlocked)
			caught.want(t, "caught", w.leastCaught, 1)
			runs := fmt.Sprint(w.youngest, " to ", w.oldest)
			if w.youngest == w.oldest {
				runs = fmt.Sprint(w.oldest)
			}
			row(t, w.world.Name, w.cases, runs, w.rules, blocked, notPlain, caught)
		})
	}
}

func TestRatesOfTest(t *testing.T) {
	for _, w := range []struct {
		world                             simulated.World
		cases, runs, suites               int
		mostCalls, leastCaught, leastName float64
	}{
		{simulated.GPT4o, 100, 4, 500, 1.35, 0.97, 0.9},
		{simulated.GPT4o, 100, 1, 100, 1.7, 0.95, 0.85},
		{simulated.GPT4o, 100, 20, 100, 1.25, 0.97, 0.9},
		{simulated.GPT4o, 20, 4, 400, 1.5, 0.9, 0.85},
		{simulated.GPT4o, 1000, 4, 25, 1.5, 0.97, 0.85},
		{simulated.Third, 100, 4, 200, 1.55, 0.97, 0.75},
		{simulated.Agent, 100, 4, 200, 1.5, 0.8, 0.4},
		{simulated.Agent, 1000, 1, 50, 2, 0, 0},
		{simulated.Agent, 1000, 2, 50, 2, 0.5, 0},
		{simulated.Calm, 100, 4, 100, 1.1, 0.99, 0.95},
	} {
		t.Run(fmt.Sprint(w.world.Name, w.cases, w.runs), func(t *testing.T) {
			t.Parallel()
			var blocked, calls, caught, flaky, thin, named, wrong rate
			for seed := range suites(w.suites) {
				m := newTeam(nil, w.world, w.cases, seed).age(w.runs)
				same := m.test(m.chances, nil)
				blocked.claim(!same.Verdict.Ships())
				calls.add(float64(same.Calls.Total) / float64(w.cases))
				broken := m.broken(simulated.AnyCase)
				worse := m.test(broken, nil)
				caught.claim(worse.Verdict == scoring.Fail)
				for i := range broken {
					isNamed := slices.Contains(worse.Comparison.Broken, strconv.Itoa(i))
					if broken[i] != m.chances[i] {
						named.claim(isNamed)
					}
					if isNamed {
						wrong.claim(broken[i] == m.chances[i])
					}
				}
				flaky.claim(m.test(m.broken(simulated.FlakyCase), nil).Verdict == scoring.Fail)
				thin.claim(m.test(simulated.Weaken(m.chances, 0.08*float64(w.cases)), nil).Verdict == scoring.Fail)
			}
			blocked.want(t, "blocked", 0, 0.03)
			calls.want(t, "calls", 1, w.mostCalls)
			caught.want(t, "caught", w.leastCaught, 1)
			named.want(t, "named", w.leastName, 1)
			wrong.want(t, "wrong", 0, 0.2)
			row(t, w.world.Name, w.cases, w.runs, blocked, fmt.Sprintf("%.2f", calls.value()), caught,
				flaky, thin, named, wrong)
		})
	}
}

func TestRatesInOtherSituations(t *testing.T) {
	merged := func(m *team, chances []float64, times int) *team {
		for range times {
			m.memory.Learn(m.run(chances))
		}
		return m
	}
	for _, s := range []struct {
		name        string
		least, most float64
		judge       func(m *team) *scoring.Evaluation
	}{
		{"Four cases break, and seven are fixed", 0, 0.03, func(m *team) *scoring.Evaluation {
			return m.age(6).test(m.traded(4, 7), nil)
		}},
		{"Another model is 2 points better", 0, 0.05, func(m *team) *scoring.Evaluation {
			return m.age(4).test(m.swapped(2), nil)
		}},
		{"The run after that model was merged", 0, 0.06, func(m *team) *scoring.Evaluation {
			after := m.age(4).swapped(2)
			m.merge(m.test(after, nil))
			return m.test(after, nil)
		}},
		{"Another model is 5 points worse", 0.7, 1, func(m *team) *scoring.Evaluation {
			return m.age(4).test(m.swapped(-5), nil)
		}},
		{"Behind a cache, nothing changed", 0, 0.05, func(m *team) *scoring.Evaluation {
			return m.age(8).test(m.cached(m.chances), nil)
		}},
		{"Behind a cache, five cases break", 0.85, 1, func(m *team) *scoring.Evaluation {
			return m.age(8).test(m.cached(m.broken(simulated.AnyCase)), nil)
		}},
		{"A control and no history, nothing changed", 0, 0.03, func(m *team) *scoring.Evaluation {
			return m.test(m.chances, m.chances)
		}},
		{"A control and no history, five cases break", 0.9, 1, func(m *team) *scoring.Evaluation {
			return m.test(m.broken(simulated.AnyCase), m.chances)
		}},
		{"Five cases break in the control too", 0, 0.05, func(m *team) *scoring.Evaluation {
			broken := m.age(4).broken(simulated.AnyCase)
			return m.test(broken, broken)
		}},
		{"`evaluate`, ten runs after five cases broke on main", 0.9, 1, func(m *team) *scoring.Evaluation {
			broken := m.age(10).broken(simulated.AnyCase)
			return merged(m, broken, 10).evaluate(broken)
		}},
		{"`evaluate`, when those cases are fixed", 0, 0.05, func(m *team) *scoring.Evaluation {
			return merged(m, m.age(10).broken(simulated.AnyCase), 10).evaluate(m.chances)
		}},
		{"`evaluate`, ten runs after a thin loss of 10 points on main", 0.9, 1, func(m *team) *scoring.Evaluation {
			weak := simulated.Weaken(m.age(10).chances, 10)
			return merged(m, weak, 10).evaluate(weak)
		}},
	} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			var blocked rate
			for seed := range suites(200) {
				blocked.claim(!s.judge(newTeam(nil, simulated.GPT4o, 100, seed)).Verdict.Ships())
			}
			blocked.want(t, "blocked", s.least, s.most)
			row(t, s.name, blocked)
		})
	}
}

// The score has no allowance, so that only the error budget stands between its noise and a blocked run.
func TestRatesOfADriftingScore(t *testing.T) {
	t.Parallel()
	var blocked, drifted rate
	for seed := range suites(100) {
		m := newTeam(nil, simulated.GPT4o, 100, seed).withScore(0)
		m.age(5)
		for range 10 {
			blocked.claim(!m.merge(m.evaluate(m.chances)).Verdict.Ships())
		}
		hasFailed := false
		for range 10 {
			m.scoreLoss += 0.005
			hasFailed = hasFailed ||
				slices.ContainsFunc(m.merge(m.evaluate(m.chances)).Findings, func(f scoring.Finding) bool {
					return f.Rule == "scores.faithfulness.allowed_drop" && f.Verdict == scoring.Fail
				})
		}
		drifted.claim(hasFailed)
	}
	blocked.want(t, "blocked", 0, 0.04)
	drifted.want(t, "drift caught", 0.9, 1)
	wantInManual(t, fmt.Sprintf("blocks %v of unchanged runs, and fails %v", blocked, drifted))
}
