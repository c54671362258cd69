package trend

import (
	"maps"
	"slices"
	"strings"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/text/problem"
)

// stableScoreShare is how much of its own size a score may move in a run and be stable.
const stableScoreShare = 0.001

// fitScores fits each named score, as a ledger's value is.
func (a *Analysis) fitScores(start int, failOn []Metric) {
	names := map[string]bool{}
	for _, run := range a.Runs {
		for name := range run.Scores {
			names[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		m := namedMeasure(name, a.Runs[start:], stableScoreShare, func(r Run) (*float64, bool) {
			if value, has := r.Scores[name]; has {
				return &value, true
			}
			return nil, false
		})
		m.metric, m.label = Metric(gate.ScorePrefix+name), "Score "+problem.Quote(name)
		gated := slices.Contains(failOn, Scores) || slices.Contains(failOn, m.metric)
		a.apply(m, a.Runs, start, gated && !m.neutral)
	}
}

// scoreSlopes restates the scores' fits for the JSON report.
func (a *Analysis) scoreSlopes() (slopes []namedSlope) {
	for _, fit := range a.Fits {
		if name, isScore := strings.CutPrefix(string(fit.Metric), gate.ScorePrefix); isScore {
			slopes = append(slopes, fit.slopeNamed(Metric(name)))
		}
	}
	return slopes
}
