//go:build !race

// The simulations take minutes under the race detector.

package evaluate

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/argate/argate/internal/history/memory"
	"github.com/argate/argate/internal/stats/simulated"
	"github.com/argate/argate/internal/target/endpoint"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

const simulatedCases = 100

// A simulation is a suite whose cases' chances of passing are known.
type simulation struct {
	*testing.T
	random  *rand.Rand
	spec    *spec.Spec
	chances []float64
	memory  memory.Memory
}

func simulate(t *testing.T, world simulated.World, seed, runsOfHistory int) *simulation {
	s := &simulation{T: t, random: rand.New(rand.NewPCG(uint64(seed), 2)), spec: spec.Default()}
	s.spec.Global.MinimumPassRate, s.spec.Global.Confidence = 0, new(0.95)
	s.chances = world.Draw(s.random, simulatedCases)
	for i := range simulatedCases {
		s.spec.Cases = append(s.spec.Cases, spec.Case{ID: strconv.Itoa(i)})
	}
	for range runsOfHistory {
		scorer := scoring.NewScorer(s.spec, scoring.Options{})
		for i, chance := range s.chances {
			scorer.Add(scoring.Result{ID: strconv.Itoa(i), Passed: new(s.random.Float64() < chance)})
		}
		run, _ := scorer.Score()
		run.Teach(&s.memory)
	}
	return s
}

func (s *simulation) system(name string, chances []float64) *runner.System {
	named := *s.spec
	named.Target = &spec.Endpoint{Name: name, Command: name}
	return &runner.System{Spec: &named, Call: func(_ context.Context, r endpoint.Request) (scoring.Result, error) {
		i, err := strconv.Atoi(r.ID)
		return scoring.Result{Passed: new(s.random.Float64() < chances[i])}, err
	}}
}

// test makes one call at a time, so that the seed decides every answer. control may be nil.
func (s *simulation) test(target, control []float64) *scoring.Evaluation {
	job := &TestJob{TestJob: runner.TestJob{Job: runner.Job{System: *s.system("new", target), Trials: 1, Concurrency: 1}, MaxReruns: simulatedCases}}
	for i := range s.spec.Cases {
		job.Cases = append(job.Cases, &s.spec.Cases[i])
	}
	if control != nil {
		job.Control = s.system("old", control)
	}
	g := newGate(s.Context(), job, scoring.BaselineOf(&s.memory))
	job.Gate = g
	_, err := runner.Test(s.Context(), job.TestJob)
	run, scoreErr := g.score()
	if err != nil || scoreErr != nil {
		s.Fatal(err, scoreErr)
	}
	return scoring.Compare(run, g.baseline)
}

// A mean is of shares, or of claims that count as 1 when they hold.
type mean struct{ sum, count float64 }

func (m *mean) add(value float64) {
	m.sum += value
	m.count++
}

func (m *mean) claim(holds bool) {
	m.count++
	if holds {
		m.sum++
	}
}

func (m mean) value() float64 { return m.sum / max(m.count, 1) }

func (m mean) String() string { return fmt.Sprintf("%.1f%%", 100*m.value()) }

func TestErrorRatesOfReruns(t *testing.T) {
	for _, row := range []struct {
		world                  simulated.World
		history, suites        int
		leastCaught, mostCalls float64
	}{
		{simulated.GPT4o, 4, 500, 0.97, 1.5},
		{simulated.GPT4o, 1, 100, 0.95, 2},
		{simulated.GPT4o, 20, 100, 0.97, 1.5},
		{simulated.Agent, 4, 200, 0.8, 1.9},
		{simulated.Calm, 4, 100, 0.99, 1.1},
	} {
		t.Run(fmt.Sprint(row.world.Name, row.history), func(t *testing.T) {
			t.Parallel()
			var blocked, notPlain, calls, five, flaky, thin, named, wrong mean
			for seed := range simulated.Size(row.suites) {
				s := simulate(t, row.world, seed, row.history)
				same := s.test(s.chances, nil)
				blocked.claim(!same.Verdict.Ships())
				notPlain.claim(same.Verdict != scoring.Pass)
				calls.add(float64(same.Calls.Total) / simulatedCases)

				broken := simulated.Break(s.random, s.chances, 5, simulated.AnyCase)
				worse := s.test(broken, nil)
				five.claim(worse.Verdict == scoring.Fail)
				s.checkNames(worse, broken, &named, &wrong)
				flaky.claim(s.test(simulated.Break(s.random, s.chances, 5, simulated.FlakyCase), nil).Verdict == scoring.Fail)
				thin.claim(s.test(simulated.Weaken(s.chances, 8), nil).Verdict == scoring.Fail)
			}
			if blocked.value() > 0.025+simulated.Slack(0.03) || five.value() < row.leastCaught-simulated.Slack(0.05) || calls.value() > row.mostCalls || wrong.value() > 0.1+simulated.Slack(0.05) {
				t.Errorf("want at most 2.5%% blocked, %v caught, %v calls a case, and at most a tenth of the names wrong", row.leastCaught, row.mostCalls)
			}
			if row.world.Name == simulated.GPT4o.Name && row.history == 4 && (blocked.value() > 0.01 || flaky.value() < 0.85) {
				t.Error("want at most 1% blocked, and 85% caught when flaky cases break")
			}
			simulated.WantInManual(t, "test.md", fmt.Sprintf("| %s | %d | %v | %v | %.2f | %v | %v | %v | %v | %v |",
				row.world.Name, row.history, blocked, notPlain, calls.value(), five, flaky, thin, named, wrong))
		})
	}
}

func TestErrorRatesWithAControl(t *testing.T) {
	for _, world := range []simulated.World{simulated.GPT4o, simulated.Agent} {
		t.Run(world.Name, func(t *testing.T) {
			t.Parallel()
			var blocked, calls, caught, excused, blamed mean
			for seed := range simulated.Size(150) {
				s := simulate(t, world, seed, 0)
				broken := simulated.Break(s.random, s.chances, 5, simulated.AnyCase)
				same := s.test(s.chances, s.chances)
				blocked.claim(!same.Verdict.Ships())
				calls.add(float64(same.Calls.Total) / simulatedCases)
				caught.claim(s.test(broken, s.chances).Verdict == scoring.Fail)

				s = simulate(t, world, seed, 4)
				excused.claim(s.test(broken, broken).Verdict.Ships())
				blamed.claim(s.test(broken, s.chances).Verdict == scoring.Fail)
			}
			isUsual := world.Name == simulated.GPT4o.Name
			if blocked.value() > 0.03+simulated.Slack(0.04) || calls.value() > 2.5 || isUsual && min(caught.value(), blamed.value(), excused.value()) < 0.9 {
				t.Error("want at most 3% blocked for 2.5 calls a case, and 90% of each kind of break told right")
			}
			simulated.WantInManual(t, "test.md", fmt.Sprintf("| %s | %v | %.2f | %v | %v | %v |", world.Name, blocked, calls.value(), caught, blamed, excused))
		})
	}
}

// checkNames counts the broken cases that a run names, and the names that are wrong.
func (s *simulation) checkNames(e *scoring.Evaluation, broken []float64, named, wrong *mean) {
	for i := range broken {
		isNamed := slices.Contains(e.Comparison.Broken, strconv.Itoa(i))
		if broken[i] != s.chances[i] {
			named.claim(isNamed)
		}
		if isNamed {
			wrong.claim(broken[i] == s.chances[i])
		}
	}
}
