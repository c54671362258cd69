package gate_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/stats/simulated"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A team has a suite whose cases' true chances of passing are known, and the memory of its merges.
type team struct {
	*rand.Rand
	spec    *spec.Spec
	memory  gate.Memory
	chances []float64
	// sizes scale each case's latency and cost, if the spec limits those.
	sizes []float64
	// day is how much slower the provider is for the whole of the present run.
	day float64
	// scores are the cases' true means of a score, if the spec gates one. Each has lost scoreLoss.
	scores    []float64
	scoreLoss float64
}

// newTeam has the default settings, but for the minimum pass rate, which would decide for the model.
func newTeam(params *stats.Params, world simulated.World, cases, seed int) *team {
	m := &team{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), spec: spec.Default()}
	m.memory.Params, m.chances = params, world.Draw(m.Rand, cases)
	m.spec.Global.MinimumPassRate = 0
	for i := range cases {
		m.spec.Cases = append(m.spec.Cases, spec.Case{ID: strconv.Itoa(i), Tags: []string{"t" + strconv.Itoa(i%4)}})
	}
	return m
}

// addEveryRule limits four tags, latency, cost and broken cases too.
func (m *team) addEveryRule() {
	m.spec.Global.MaxAvgLatencyRegression, m.spec.Global.MaxAvgCostRegression = new(0.15), new(0.15)
	m.spec.Global.MaxBrokenCases = new(0)
	for tag := range 4 {
		m.spec.Tags = append(m.spec.Tags, spec.TagLimits{Tag: "t" + strconv.Itoa(tag), AllowedRegression: new(0.02)})
	}
	for range m.chances {
		m.sizes = append(m.sizes, m.logNormal(0.6))
	}
}

func (m *team) withScore(allowedDrop float64) *team {
	m.spec.Scores = []spec.ScoreLimits{{Name: "faithfulness", AllowedDrop: &allowedDrop}}
	for range m.chances {
		m.scores = append(m.scores, 0.76+0.2*m.Float64())
	}
	return m
}

func (m *team) logNormal(sigma float64) float64 { return math.Exp(sigma * m.NormFloat64()) }

func (m *team) answer(i int, chances []float64) scoring.Result {
	result := scoring.Result{ID: m.spec.Cases[i].ID, Passed: new(m.Float64() < chances[i])}
	if m.sizes != nil {
		result.LatencyMS = new(900 * m.sizes[i] * m.day * m.logNormal(0.5))
		result.CostUSD = new(0.01 * m.sizes[i] * m.logNormal(0.4))
	}
	if m.scores != nil {
		result.Scores = map[string]float64{"faithfulness": min(1, m.scores[i]-m.scoreLoss+0.1*m.NormFloat64())}
	}
	return result
}

func runOf(scorer *scoring.Scorer) *scoring.Evaluation {
	run, err := scorer.Score()
	if err != nil {
		panic(err)
	}
	return run
}

// run has one trial of each case, and is compared with nothing.
func (m *team) run(chances []float64) *scoring.Evaluation {
	scorer := scoring.NewScorer(m.spec, scoring.Options{})
	m.day = m.logNormal(0.1)
	for i := range chances {
		scorer.Add(m.answer(i, chances))
	}
	return runOf(scorer)
}

// evaluate is argate evaluate on one trial of each case.
func (m *team) evaluate(chances []float64) *scoring.Evaluation {
	return decide(m.run(chances), gate.OfHistory(&m.memory))
}

func (m *team) merge(e *scoring.Evaluation) *scoring.Evaluation {
	m.memory.Learn(e)
	return e
}

func (m *team) age(runs int) *team {
	for range runs {
		m.memory.Learn(m.run(m.chances))
	}
	return m
}

// test is argate test with its default budget of one rerun for each case. control may be nil.
func (m *team) test(target, control []float64) *scoring.Evaluation {
	return m.testAfter(nil, target, control)
}

// testAfter is [team.test] for a first round whose results may be given.
func (m *team) testAfter(first []scoring.Result, target, control []float64) *scoring.Evaluation {
	scorer, budget, isAsked := scoring.NewScorer(m.spec, scoring.Options{}), len(target), map[int]bool{}
	call := func(i, round int, ofControl bool) {
		result := m.answer(i, target)
		if result.Variant = "new"; ofControl {
			result = m.answer(i, control)
			result.Variant = "old"
		}
		if result.Round = round; control != nil {
			result.Control = "old"
		}
		scorer.Add(result)
	}
	spend := func(i int, ofControl bool) bool {
		if ofControl && !isAsked[i] { // The first call to the control is free.
			isAsked[i] = true
			return true
		}
		budget--
		return budget >= 0
	}
	for i := range target {
		if first == nil {
			call(i, 1, false)
		} else {
			scorer.Add(first[i])
		}
	}
	for round := 2; ; round++ {
		e, made := decide(runOf(scorer), gate.OfHistory(&m.memory)), 0
		for trial := range 16 {
			for _, doubt := range e.Doubts {
				if i, _ := strconv.Atoi(doubt.ID); trial < doubt.Trials && spend(i, doubt.OfControl) {
					call(i, round, doubt.OfControl)
					made++
				}
			}
		}
		if made == 0 {
			return e
		}
	}
}

// cached returns a system whose answers are drawn once, and then repeat.
func (m *team) cached(chances []float64) []float64 {
	fixed := make([]float64, len(chances))
	for i, chance := range chances {
		if m.Float64() < chance {
			fixed[i] = 1
		}
	}
	return fixed
}

// broken has one case in twenty, and at least three, never pass again.
func (m *team) broken(weight func(float64) float64) []float64 {
	return simulated.Break(m.Rand, m.chances, max(3, len(m.chances)/20), weight)
}

// traded breaks the best cases and fixes the worst.
func (m *team) traded(broken, fixed int) []float64 {
	order, after := m.Perm(len(m.chances)), slices.Clone(m.chances)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(m.chances[a], m.chances[b]) })
	for rank, i := range order {
		if rank < fixed {
			after[i] = 1
		} else if rank >= len(order)-broken {
			after[i] = 0
		}
	}
	return after
}

// swapped draws half of the chances anew, as another model would have them, until the sum is so many cases higher.
func (m *team) swapped(gain float64) []float64 {
	for {
		after, sum := simulated.GPT4o.Draw(m.Rand, len(m.chances)), 0.0
		for i := range after {
			if m.IntN(2) == 0 {
				after[i] = m.chances[i]
			}
			sum += after[i] - m.chances[i]
		}
		if math.Abs(sum-gain) < 0.5 {
			return after
		}
	}
}
