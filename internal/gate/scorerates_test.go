//go:build !race

package gate_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A scoredWorld is a kind of suite whose scores lie near 0.86.
type scoredWorld struct {
	name          string
	cases, scores int
	// runs is the history's length, or 0 for a report.
	runs            int
	runNoise        float64
	isBinary, flaky bool
	// mostBlocked and leastCaught bound the shares of unchanged and of worse runs that fail.
	mostBlocked, leastCaught float64
}

type scoredSuite struct {
	scoredWorld
	random *rand.Rand
	spec   *spec.Spec
	levels []float64
}

func (w scoredWorld) draw(seed int) *scoredSuite {
	s := &scoredSuite{scoredWorld: w, random: rand.New(rand.NewPCG(uint64(seed), 3)), spec: spec.Default()}
	s.spec.Global.MinimumPassRate, s.spec.Global.Confidence = 0, new(0.95)
	for i := range w.scores {
		s.spec.Scores = append(s.spec.Scores, spec.ScoreLimits{Name: strconv.Itoa(i), AllowedDrop: new(0.03)})
	}
	for range w.cases {
		s.levels = append(s.levels, 0.76+0.2*s.random.Float64())
	}
	return s
}

// run takes loss from the first score.
func (s *scoredSuite) run(t *testing.T, loss float64, baseline *gate.Reference) *scoring.Evaluation {
	scorer, runNoise := scoring.NewScorer(s.spec, scoring.Options{}), s.runNoise*s.random.NormFloat64()
	for i, level := range s.levels {
		r := scoring.Result{ID: strconv.Itoa(i), Passed: new(!s.flaky || i%3 > 0 || s.random.Float64() < 0.7),
			Scores: map[string]float64{}}
		for k, limits := range s.spec.Scores {
			mean := level + runNoise
			if k == 0 {
				mean -= loss
			}
			switch {
			case !s.isBinary:
				r.Scores[limits.Name] = min(1, mean+0.1*s.random.NormFloat64())
			case s.random.Float64() < mean:
				r.Scores[limits.Name] = 1
			default:
				r.Scores[limits.Name] = 0
			}
		}
		scorer.Add(r)
	}
	e, err := scorer.Score()
	if err != nil {
		t.Fatal(err)
	}
	return decide(e, baseline)
}

// measure returns the shares of unchanged runs that are blocked, and of drops that fail.
func (w scoredWorld) measure(t *testing.T) (blocked, caught float64) {
	const laterRuns = 5
	count := suites(300)
	for seed := range count {
		s, known := w.draw(seed), &gate.Memory{}
		for range w.runs {
			known.Learn(s.run(t, 0, nil))
		}
		baseline := gate.OfHistory(known)
		if w.runs == 0 {
			baseline = gate.OfRun(s.run(t, 0, nil))
		}
		if s.run(t, 0.08, baseline).Verdict == scoring.Fail {
			caught += 1 / float64(count)
		}
		for range laterRuns {
			e := s.run(t, 0, baseline)
			if !e.Verdict.Ships() {
				blocked += 1 / float64(count*laterRuns)
			}
			if w.runs > 0 {
				known.Learn(e)
				baseline = gate.OfHistory(known)
			}
		}
	}
	return blocked, caught
}

func TestRatesOfScores(t *testing.T) {
	t.Parallel()
	for _, w := range []scoredWorld{
		{name: "One score", cases: 60, scores: 1, runs: 5, mostBlocked: 0.05, leastCaught: 0.95},
		{name: "A history of one run", cases: 60, scores: 1, runs: 1, mostBlocked: 0.05, leastCaught: 0.3},
		{name: "A report", cases: 60, scores: 1, mostBlocked: 0.05, leastCaught: 0.4},
		{name: "10 cases", cases: 10, scores: 1, runs: 5, mostBlocked: 0.05, leastCaught: 0.1},
		{name: "Three scores, and a third of the cases flaky", cases: 60, scores: 3, runs: 5, flaky: true,
			mostBlocked: 0.05, leastCaught: 0.7},
		{name: "A score of 0 or 1", cases: 60, scores: 1, runs: 5, isBinary: true, mostBlocked: 0.05},
		{name: "Whole runs vary by 0.02", cases: 60, scores: 1, runs: 5, runNoise: 0.02, mostBlocked: 0.05,
			leastCaught: 0.5},
		{name: "The same, with one run", cases: 60, scores: 1, runs: 1, runNoise: 0.02, mostBlocked: 0.05,
			leastCaught: 0.3},
		{name: "The same, against a report", cases: 60, scores: 1, runNoise: 0.02, mostBlocked: 0.05, leastCaught: 0.4},
	} {
		blocked, caught := w.measure(t)
		wantInManual(t, fmt.Sprintf("| %s | %.1f%% | %.0f%% |", w.name, 100*blocked, 100*caught))
		if blocked > w.mostBlocked+slack(0.03) || caught < w.leastCaught-slack(0.1) {
			t.Errorf("%s: blocked %.3f and caught %.3f", w.name, blocked, caught)
		}
	}
}
