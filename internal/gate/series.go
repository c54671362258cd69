package gate

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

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

// limitedSeries returns latency, cost and the scores that the spec names.
func (g *gate) limitedSeries() (all []series) {
	for _, s := range telemetry {
		if allowed, isLimited := g.limits.Rises[s.name]; isLimited {
			s.Rule, s.Allowed = "global.max_avg_"+s.Label+"_regression_pct", allowed
		}
		all = append(all, s)
	}
	for _, tolerance := range g.limits.Scores {
		all = append(all, scoreSeries(tolerance))
	}
	return all
}

// series adds the run's other scores.
func (g *gate) series() []series {
	all := g.limitedSeries()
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

// A shift is one series in the memory and now, over the cases that have it on both sides.
type shift struct {
	series
	cases []scoring.CaseChange
	mean  scoring.Change
	// lost had a score, and now pass without one. A case that fails may never have reached the check that gives it.
	lost []string
	// runsBefore is how many runs a case's level stands on, on average.
	runsBefore int
}

// shiftOf counts a value with a failed call only withErrors, and only where that raises it, as a time-out does.
func (g *gate) shiftOf(s series, withErrors bool) shift {
	moved := shift{series: s}
	for _, c := range g.cases {
		before, now := c.known.mean(s.name), s.value(c.Outcome)
		switch {
		case before == nil || c.isSetAside():
		case c.repeats(s):
			moved.add(c.ID, before, before.Value)
		case now == nil && s.IsScore && c.Passes > 0 && c.edit != replaced:
			moved.lost = append(moved.lost, c.ID)
		case now != nil && (s.IsScore || c.Errors == 0 || withErrors && *now > before.Value):
			moved.add(c.ID, before, *now)
		}
	}
	count := max(1, len(moved.cases))
	moved.mean.Before, moved.mean.After = moved.mean.Before/float64(count), moved.mean.After/float64(count)
	moved.runsBefore = max(1, moved.runsBefore/count)
	return moved
}

func (s *shift) add(id string, before *Mean, now float64) {
	s.cases = append(s.cases, scoring.CaseChange{ID: id, Change: scoring.Change{Before: before.Value, After: now}})
	s.mean.Before, s.mean.After = s.mean.Before+before.Value, s.mean.After+now
	s.runsBefore += before.Runs
}

// size returns the shift, and a run's standard error from the scatter of its cases.
func (s shift) size() (size, samplingError float64) {
	const fromNothing = 10 // A log ratio that stands for any change from or to zero.
	before, after, count := s.mean.Before, s.mean.After, float64(len(s.cases))
	residual := func(c scoring.Change) float64 { return c.After - c.Before - (after - before) }
	switch size = after - before; {
	case s.IsScore:
	case size == 0:
		return 0, 0
	case before == 0 || after == 0:
		return math.Copysign(fromNothing, size), 0
	default:
		size = math.Log(after / before)
		residual = func(c scoring.Change) float64 { return c.After/after - c.Before/before }
	}
	squares := 0.0
	for _, c := range s.cases {
		squares += residual(c.Change) * residual(c.Change)
	}
	withLevel := 1 + 1/float64(s.runsBefore) // The level's own noise is part of the scatter.
	return size, math.Sqrt(squares / max(1, count*(count-1)) / withLevel)
}

// pValue is the chance that a run lies so far from the level in the direction of sign, given
// the spread between whole runs. The runs just before it that were also beyond the limit add
// to the evidence, so that a change which lasts comes to count.
func (g *gate) pValue(s shift, sign float64) float64 {
	size, samplingError := s.size()
	if size == 0 {
		return 0.5
	}
	kind, _, _ := strings.Cut(s.name, ".")
	runNoise, limit, known := g.params.RunNoise[kind], math.Log1p(s.Allowed), g.memory.series(s.name)
	if s.IsScore { // A few cases cannot show their own scatter, so more is assumed of them.
		runNoise *= max(1, g.params.FewCases/float64(len(s.cases))) * max(math.Abs(s.mean.Before),
			math.Abs(s.mean.After))
		limit = s.Allowed
	}
	spread := g.params.EstimateSpread(known.Moves, runNoise, samplingError)
	total, runs := sign*size, 1
	alone := spread.Above(total, runs, s.runsBefore)
	for ; runs <= len(known.Recent) && sign*known.Recent[len(known.Recent)-runs] > limit; runs++ {
		total += sign * known.Recent[len(known.Recent)-runs]
	}
	if runs == 1 {
		return alone
	}
	return min(1, 2*min(alone, spread.Above(total/float64(runs), runs, s.runsBefore)))
}

// worst returns the few cases that moved most for the worse.
func (s shift) worst() []scoring.CaseChange {
	const most = 5
	harm := func(c scoring.CaseChange) float64 { return s.Worse() * (c.After - c.Before) }
	worse := without(s.cases, func(c scoring.CaseChange) bool { return harm(c) <= 1e-9*math.Abs(c.Before) })
	sortDown(worse, harm)
	return append([]scoring.CaseChange{}, worse[:min(len(worse), most)]...)
}
