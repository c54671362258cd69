//go:build !race

// The simulations take minutes under the race detector.

package history_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/argate/argate/internal/history/memory"
	"github.com/argate/argate/internal/stats/simulated"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

const everyRule = `
  max_avg_latency_regression_pct: 0.15
  max_avg_cost_regression_pct: 0.15
  max_broken_cases: 0
tags: {t0: &tag {allowed_regression: 0.02}, t1: *tag, t2: *tag, t3: *tag}`

// A team runs a 100-case suite in the workflow that the README recommends.
type team struct {
	*rand.Rand
	spec           *spec.Spec
	chances, sizes []float64
	memory         memory.Memory
	// scoreLevels are the cases' true means of a score, if the spec gates one. Each has lost scoreLoss.
	scoreLevels []float64
	scoreLoss   float64
}

func (m *team) pullRequest(t *testing.T, chances []float64) *scoring.Evaluation {
	scorer := scoring.NewScorer(m.spec, scoring.Options{})
	day := m.logNormal(0.1)
	for i, chance := range chances {
		result := scoring.Result{
			ID: m.spec.Cases[i].ID, Passed: new(m.Float64() < chance),
			LatencyMS: new(900 * m.sizes[i] * day * m.logNormal(0.5)), CostUSD: new(0.01 * m.sizes[i] * m.logNormal(0.4)),
		}
		if m.scoreLevels != nil {
			result.Scores = map[string]float64{"faithfulness": min(1, m.scoreLevels[i]-m.scoreLoss+0.1*m.NormFloat64())}
		}
		scorer.Add(result)
	}
	e, err := scorer.Evaluate(scoring.BaselineOf(&m.memory))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func (m *team) merge(t *testing.T, chances []float64) *scoring.Evaluation {
	e := m.pullRequest(t, chances)
	e.Teach(&m.memory)
	return e
}

func (m *team) logNormal(sigma float64) float64 { return math.Exp(sigma * m.NormFloat64()) }

func newTeam(s *spec.Spec, world simulated.World, seed int) *team {
	m := &team{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), spec: s}
	m.chances = world.Draw(m.Rand, len(s.Cases))
	for range s.Cases {
		m.sizes = append(m.sizes, m.logNormal(0.6))
		if len(s.Scores) > 0 {
			m.scoreLevels = append(m.scoreLevels, 0.76+0.2*m.Float64())
		}
	}
	return m
}

func specWith(t *testing.T, rules string) *spec.Spec {
	text := "global:\n  minimum_pass_rate: 0\n  confidence: 0.95" + rules + "\ncases:\n"
	for i := range 100 {
		text += fmt.Sprintf("  - {id: c%d, tags: t%d}\n", i, i%4)
	}
	s, err := spec.Parse("argate.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

type rate struct{ hits, total float64 }

func (r *rate) add(isHit bool) {
	r.total++
	if isHit {
		r.hits++
	}
}

func (r rate) percent() float64 { return 100 * r.hits / r.total }

func TestErrorRatesOfTheRollingWorkflow(t *testing.T) {
	for _, row := range []struct {
		world              simulated.World
		rules              string
		youngest, oldest   int
		teams, leastCaught int
	}{
		{simulated.GPT4o, "", 5, 25, 100, 80},
		{simulated.GPT4o, everyRule, 5, 25, 100, 75},
		{simulated.GPT4o, everyRule, 1, 4, 300, 25},
		{simulated.GPT4o, everyRule, 26, 100, 100, 80},
		{simulated.Agent, everyRule, 1, 4, 300, 0},
		{simulated.Agent, everyRule, 5, 25, 60, 10},
		{simulated.Calm, everyRule, 5, 25, 60, 98},
	} {
		name := fmt.Sprintf("| %s | %s | %d to %d |", row.world.Name, map[string]string{"": "Pass rate", everyRule: "All"}[row.rules], row.youngest, row.oldest)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := specWith(t, row.rules)
			var blocked, notPlain, caught rate
			for seed := range simulated.Size(row.teams) {
				m := newTeam(s, row.world, seed)
				for range row.youngest {
					m.merge(t, m.chances)
				}
				for range row.oldest - row.youngest + 1 {
					caught.add(m.pullRequest(t, simulated.Break(m.Rand, m.chances, 5, simulated.AnyCase)).Verdict == scoring.Fail)
					e := m.merge(t, m.chances)
					blocked.add(!e.Verdict.Ships())
					notPlain.add(e.Verdict != scoring.Pass)
				}
			}
			if blocked.percent() > 5+simulated.Slack(2) || notPlain.percent() > 20 || caught.percent() < float64(row.leastCaught) {
				t.Errorf("want at most 5%% blocked, at most 20%% not a plain pass, and at least %d%% caught", row.leastCaught)
			}
			simulated.WantInManual(t, "statistics.md", fmt.Sprintf("%s %.1f%% | %.1f%% | %.1f%% |", name, blocked.percent(), notPlain.percent(), caught.percent()))
		})
	}
}

// The score has no allowance, so that only the error budget stands between its noise and a blocked run.
// A false break stays red for many runs of one team, so the share of blocked runs takes hundreds of teams to settle.
func TestErrorRatesWithAGatedScore(t *testing.T) {
	const drop = 0.05
	for _, row := range []struct {
		world                   simulated.World
		youngest, oldest, teams int
		leastCaught             float64
	}{
		{simulated.GPT4o, 1, 4, 300, 0},
		{simulated.GPT4o, 5, 25, 500, 50},
		{simulated.Agent, 5, 25, 200, 50},
	} {
		name := fmt.Sprintf("| %s | %d to %d |", row.world.Name, row.youngest, row.oldest)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := specWith(t, everyRule+"\nscores: {faithfulness: {allowed_drop: 0}}")
			var blocked, byScore, caught, noticed, driftCaught rate
			for seed := range simulated.Size(row.teams) {
				m := newTeam(s, row.world, seed)
				for range row.youngest {
					m.merge(t, m.chances)
				}
				ages := row.oldest - row.youngest + 1
				for age := range ages {
					if age == seed%ages {
						m.scoreLoss = drop
						dropped := verdictOnScore(m.pullRequest(t, m.chances))
						caught.add(dropped == scoring.Fail)
						noticed.add(dropped != scoring.Pass)
						m.scoreLoss = 0
					}
					e := m.merge(t, m.chances)
					blocked.add(!e.Verdict.Ships())
					byScore.add(verdictOnScore(e) != scoring.Pass)
				}
				driftCaught.add(m.failsOnDrift(t))
			}
			if blocked.percent() > 5+simulated.Slack(2) || byScore.percent() > 2 {
				t.Error("want at most 5% blocked, and at most 2% flagged for the score")
			}
			if caught.percent() < row.leastCaught || min(noticed.percent(), driftCaught.percent()) < 80-simulated.Slack(10) {
				t.Errorf("want at least %v%% of drops failed, and 80%% of drops flagged and of drifts failed", row.leastCaught)
			}
			simulated.WantInManual(t, "scores.md", fmt.Sprintf("%s %.1f%% | %.1f%% | %.1f%% | %.1f%% | %.0f%% |",
				name, blocked.percent(), byScore.percent(), caught.percent(), noticed.percent(), driftCaught.percent()))
		})
	}
}

// failsOnDrift merges ten runs that each lose 0.005 of the score.
func (m *team) failsOnDrift(t *testing.T) bool {
	for range 10 {
		m.scoreLoss += 0.005
		if verdictOnScore(m.merge(t, m.chances)) == scoring.Fail {
			return true
		}
	}
	return false
}

func verdictOnScore(e *scoring.Evaluation) scoring.Verdict {
	at := slices.IndexFunc(e.Findings, func(f scoring.Finding) bool { return f.Rule == "scores.faithfulness.allowed_drop" })
	return e.Findings[at].Verdict
}

func TestABreakStaysRedAmidNoise(t *testing.T) {
	t.Parallel()
	s := specWith(t, "")
	var stillRed, redAfterFix rate
	for seed := range simulated.Size(60) {
		m := newTeam(s, simulated.GPT4o, seed)
		for range 10 {
			m.merge(t, m.chances)
		}
		broken := simulated.Break(m.Rand, m.chances, 5, simulated.AnyCase)
		m.merge(t, broken)
		for range 40 {
			stillRed.add(m.merge(t, broken).Verdict == scoring.Fail)
		}
		for range 10 {
			redAfterFix.add(m.merge(t, m.chances).Verdict == scoring.Fail)
		}
	}
	if stillRed.percent() < 97-simulated.Slack(4) || redAfterFix.percent() > 5+simulated.Slack(2) {
		t.Error("want at least 97% red while broken, and at most 5% after the fix")
	}
	simulated.WantInManual(t, "statistics.md", fmt.Sprintf("%.1f%% of the next 40 runs", stillRed.percent()))
	simulated.WantInManual(t, "statistics.md", fmt.Sprintf("%.1f%% of the ten runs after", redAfterFix.percent()))
}
