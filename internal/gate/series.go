package gate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/argate/argate/scoring"
)

// ScorePrefix starts the name of a score's series.
const ScorePrefix = "scores."

// A Measure is latency, cost or a named score, with the spec's limit on its change.
type Measure struct {
	// Label is "latency", "cost" or the score's name. Rule is empty when no limit applies.
	Label, Rule string
	// A score changes by a difference, and the others by a ratio. So Allowed is an amount or a share.
	IsScore, MoreIsBetter bool
	Allowed               float64
}

// A series is a Measure with the places where runs keep it.
type series struct {
	Measure
	name  string
	value func(*scoring.Outcome) *float64
	// total and decimals are for latency and cost, and tolerance is for a score.
	total     func(*scoring.Figures) *float64
	decimals  int
	tolerance scoring.ScoreTolerance
}

var telemetry = [...]series{{
	Measure: Measure{Label: "latency"}, name: "latency_ms", decimals: latencyDecimals,
	value: func(o *scoring.Outcome) *float64 { return o.AvgLatencyMS },
	total: func(f *scoring.Figures) *float64 { return f.AvgLatencyMS },
}, {
	Measure: Measure{Label: "cost"}, name: "cost_usd", decimals: costDecimals,
	value: func(o *scoring.Outcome) *float64 { return o.AvgCostUSD },
	total: func(f *scoring.Figures) *float64 { return f.AvgCostUSD },
}}

// series returns latency, cost, the scores that the spec names, and then the run's other scores.
func (g *gate) series() (all []series) {
	for _, s := range telemetry {
		if allowed, isLimited := g.limits.Rises[s.name]; isLimited {
			s.Rule, s.Allowed = "global.max_avg_"+s.Label+"_regression_pct", allowed
		}
		all = append(all, s)
	}
	for _, tolerance := range g.limits.Scores {
		all = append(all, scoreSeries(tolerance))
	}
	for _, name := range slices.Sorted(maps.Keys(g.run.Summary.Scores)) {
		if !slices.ContainsFunc(all, func(s series) bool { return s.IsScore && s.Label == name }) {
			all = append(all, scoreSeries(scoring.ScoreTolerance{Name: name}))
		}
	}
	return all
}

func scoreSeries(t scoring.ScoreTolerance) series {
	s := series{name: ScorePrefix + t.Name, tolerance: t}
	s.Measure = Measure{Label: t.Name, IsScore: true, MoreIsBetter: t.Worse != "higher"}
	s.value = func(o *scoring.Outcome) *float64 {
		if value, has := o.Scores[t.Name]; has {
			return &value
		}
		return nil
	}
	if t.Allowed != nil {
		s.Rule, s.Allowed = s.name+".allowed_rise", *t.Allowed
		if s.MoreIsBetter {
			s.Rule = s.name + ".allowed_drop"
		}
	}
	return s
}

// Worse is the sign of a change for the worse.
func (m Measure) Worse() float64 {
	if m.MoreIsBetter {
		return -1
	}
	return 1
}

// A Mean is the level of one series for one case.
type Mean struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Runs  int     `json:"runs"`
}

// LatencyMS is how long the case usually takes, or zero if that is not known.
func (c *Case) LatencyMS() float64 { return cmp.Or(c.mean("latency_ms"), &Mean{}).Value }

// mean is nil for a case that is new, or has never had the series.
func (c *Case) mean(name string) *Mean {
	for i := 0; c != nil && i < len(c.Means); i++ {
		if c.Means[i].Name == name {
			return &c.Means[i]
		}
	}
	return nil
}

// A Series is how whole runs have moved in one measure. Its figures are log ratios, or differences for a score.
type Series struct {
	Name string `json:"name"`
	// Moves are the changes from one run to the next.
	Moves []float64 `json:"moves,omitempty"`
	// Recent is how far each of the latest runs lay from the level.
	Recent []float64 `json:"recent,omitempty"`
	// Spent are the acceptances that the series has taken.
	Spent []string `json:"spent,omitempty"`
}

// series returns a new one if the memory has none of that name.
func (m *Memory) series(name string) *Series {
	if at := slices.IndexFunc(m.Series, func(s *Series) bool { return s.Name == name }); at >= 0 {
		return m.Series[at]
	}
	return &Series{Name: name}
}

// restartsLevel is true of a limited series' change that was accepted, or is clearly for the better.
func (g *gate) restartsLevel(s shift, isRunAccepted bool) bool {
	isNamed, isChanged := len(g.acceptancesOf(s.series)) > 0, s.isOver(s.mean, 0) || len(s.lost) > 0
	// Noise can hide an accepted change in a score from the run that spends the acceptance.
	return isNamed && (s.IsScore || isChanged) || isRunAccepted && isChanged || g.isClearlyBetter(s)
}

// isClearlyBetter is the limit's own test in reverse. It asks two runs of a score, since a
// level set by one lucky run would fail those after it.
func (g *gate) isClearlyBetter(s shift) bool {
	size, _ := s.size()
	sign, recent := -s.Worse(), g.memory.series(s.name).Recent
	if s.IsScore && (len(recent) == 0 || sign*recent[len(recent)-1] <= sign*size/2) {
		return false
	}
	return s.isOver(scoring.Change{Before: s.mean.After, After: s.mean.Before}, 0) &&
		g.pValue(s, sign) <= g.alpha(s.Rule)
}

// learnSeries lets a level follow the runs while it has no limit, and otherwise anchors it.
// A run that fails the limit leaves the level as it is.
func (g *gate) learnSeries(s series, isRunAccepted bool) {
	moved, restarts, verdict := g.shiftOf(s, false), false, scoring.Pass
	if s.Rule != "" {
		restarts = g.restartsLevel(moved, isRunAccepted)
		_, verdict = g.judgeShift(moved)
	}
	answered := 0.0
	for _, c := range g.cases {
		answered += 1 - c.unanswered()
		switch mean, value := c.known.mean(s.name), s.value(c.Outcome); {
		case mean != nil && (c.repeats(s) || c.Replays.MayRepeat && !restarts):
		case value == nil && s.IsScore && c.Passes > 0 && (s.Rule == "" || restarts || c.edit == replaced):
			c.known.Means = slices.DeleteFunc(c.known.Means, func(m Mean) bool { return m.Name == s.name })
		case value == nil || !s.IsScore && c.Errors > 0:
		case mean == nil:
			c.known.Means = append(c.known.Means, Mean{Name: s.name, Value: *value, Runs: 1})
		case restarts:
			mean.Value, mean.Runs = *value, 1
		case s.Rule == "" || verdict != scoring.Fail && mean.Runs < g.params.AnchorRuns:
			mean.Runs = min(mean.Runs+1, g.params.AnchorRuns)
			mean.Value += (*value - mean.Value) / float64(mean.Runs)
		}
	}
	learned, known := g.shiftOf(s, false), g.memory.series(s.name)
	if len(learned.cases) == 0 {
		return
	}
	if !slices.Contains(g.memory.Series, known) {
		g.memory.Series = append(g.memory.Series, known)
	}
	for _, a := range g.acceptancesOf(s) {
		if answered >= (1-lostShare)*float64(len(g.cases)) {
			known.Spent = append(known.Spent, a.ID)
		}
	}
	if !restarts && g.hasCase(func(c *pairedCase) bool { return c.repeats(s) }) {
		return // Such a run would make the series look steadier than it is.
	}
	if size, _ := moved.size(); len(moved.cases) > 0 && len(known.Recent) > 0 {
		known.Moves = latest(append(known.Moves, size-known.Recent[len(known.Recent)-1]), g.params.Window)
	}
	if restarts {
		known.Recent = nil
	}
	size, _ := learned.size()
	known.Recent = latest(append(known.Recent, size), g.params.Repeats+1)
}
