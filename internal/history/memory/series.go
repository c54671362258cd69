package memory

import (
	"math"
	"slices"

	"github.com/argate/argate/internal/stats"
)

const (
	// anchorRuns is how many runs set a case's mean. After them it stays put, so
	// that a figure which creeps up is still held to where it began.
	anchorRuns = 10
	// streakRuns is the most runs in a row that are tested together.
	streakRuns = 5
	// A fall of clearFall or more, at a p-value of clearlyLower, is the new level.
	clearFall    = 0.1
	clearlyLower = 0.002
	// mostCases must have taken a new level before an acceptance is spent.
	mostCases = 0.9
	// largestShift, a log ratio, stands for a change from or to nothing.
	largestShift = 10
	// loneWobble is the least wobble assumed of one case's score, and is divided among more. A few cannot show their own scatter.
	loneWobble = 0.1
)

// A Value is a case's mean of one series, such as latency, in one run.
type Value struct {
	Name  string
	Value float64
	// HasErrors says that failed calls count in it.
	HasErrors bool
}

// A Mean is the level of one series for one case.
type Mean struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Runs  int     `json:"runs"`
}

// Mean returns nil when the case has never had the series.
func (c *Case) Mean(name string) *Mean {
	if at := slices.IndexFunc(c.Means, func(m Mean) bool { return m.Name == name }); at >= 0 {
		return &c.Means[at]
	}
	return nil
}

func (o *Observation) value(name string) (Value, bool) {
	if at := slices.IndexFunc(o.Values, func(v Value) bool { return v.Name == name }); at >= 0 {
		return o.Values[at], true
	}
	return Value{}, false
}

// A Series is how whole runs have moved in one measure. Its figures are
// log ratios, or differences for a score.
type Series struct {
	Name string `json:"name"`
	// Moves are the changes from one run to the next.
	Moves []float64 `json:"moves,omitempty"`
	// Recent is how far each of the latest runs lay from the level.
	Recent []float64 `json:"recent,omitempty"`
	// Spent are the acceptances that the series has taken.
	Spent []string `json:"spent,omitempty"`
}

// A Measure says how a change in one series is judged.
type Measure struct {
	Name string
	// IsScore says that a change is a difference, and not a ratio. A score may be
	// zero or negative, and a case may cease to have one.
	IsScore      bool
	MoreIsBetter bool
	// Allowed is how much worse the mean may get: an amount of a score, and otherwise a share.
	Allowed float64
	// Wobble is the spread between runs to assume until the memory shows it, as a share of the level.
	Wobble float64
}

// Worse is the sign of a change for the worse.
func (m Measure) Worse() float64 {
	if m.MoreIsBetter {
		return -1
	}
	return 1
}

// A SeriesRule says how a run's values of one series are to be learned.
type SeriesRule struct {
	Measure
	Policy Policy
	// Acceptances name the series.
	Acceptances []string
}

// A Policy says what a run does to the level of a series.
type Policy int

// The policies.
const (
	Follow  Policy = iota // No limit watches the series, so the level follows the runs.
	Anchor                // The level is that of its first runs.
	Reject                // The run failed the limit, and leaves the level as it is.
	Restart               // The run's change was accepted.
)

// A Shift is one series in the memory and now, over the cases that both have.
type Shift struct {
	IDs           []string
	Before, After []float64
	// Lost are the cases that had a score, and now pass without one.
	Lost []string

	measure    Measure
	runsBefore int
	series     Series
}

// Shift pairs the cases that have a series on both sides. Values with a failed
// call count only withErrors, and only where that raises them, as a time-out does.
func (c *Comparison) Shift(measure Measure, withErrors bool) Shift {
	shift := Shift{measure: measure}
	if series := c.memory.series(measure.Name); series != nil {
		shift.series = *series
	}
	for i := range c.Changes {
		change := &c.Changes[i]
		if change.Known == nil {
			continue
		}
		before := change.Known.Mean(measure.Name)
		switch now, hasValue := change.Now.value(measure.Name); {
		case before == nil:
		case change.lacks(measure) && change.Edit != Replaced:
			shift.Lost = append(shift.Lost, change.Now.ID)
		case hasValue && (!now.HasErrors || withErrors && now.Value > before.Value):
			shift.IDs = append(shift.IDs, change.Now.ID)
			shift.Before = append(shift.Before, before.Value)
			shift.After = append(shift.After, now.Value)
			shift.runsBefore += before.Runs
		}
	}
	shift.runsBefore = max(1, shift.runsBefore/max(1, len(shift.After)))
	return shift
}

// lacks excuses a case with no passing trial, which may never have reached the check that scores it.
func (c *Change) lacks(measure Measure) bool {
	_, hasValue := c.Now.value(measure.Name)
	return measure.IsScore && !hasValue && c.Now.Tally.Passes > 0
}

func (m *Memory) series(name string) *Series {
	if at := slices.IndexFunc(m.Series, func(s *Series) bool { return s.Name == name }); at >= 0 {
		return m.Series[at]
	}
	return nil
}

// Means returns the mean over the cases on each side.
func (s Shift) Means() (before, after float64) {
	for i := range s.After {
		before += s.Before[i]
		after += s.After[i]
	}
	cases := float64(max(1, len(s.After)))
	return before / cases, after / cases
}

// size returns the shift, and a run's standard error from the scatter of the cases.
func (s Shift) size() (shift, samplingError float64) {
	if s.measure.IsScore {
		return s.difference()
	}
	return s.logRatio()
}

func (s Shift) difference() (shift, samplingError float64) {
	before, after := s.Means()
	squares := 0.0
	for i := range s.After {
		residual := s.After[i] - s.Before[i] - (after - before)
		squares += residual * residual
	}
	cases := float64(len(s.After))
	withLevel := 1 + 1/float64(s.runsBefore) // The level's own noise is part of the scatter.
	return after - before, math.Sqrt(squares / max(1, cases*(cases-1)) / withLevel)
}

func (s Shift) wobble() float64 {
	if !s.measure.IsScore {
		return s.measure.Wobble
	}
	before, after := s.Means()
	return max(s.measure.Wobble, loneWobble/float64(len(s.After))) * max(math.Abs(before), math.Abs(after))
}

func (s Shift) logRatio() (shift, samplingError float64) {
	before, after := s.Means()
	switch {
	case before == 0 && after == 0:
		return 0, 0
	case before == 0 || after == 0:
		return math.Copysign(largestShift, after-before), 0
	}
	squares := 0.0
	for i := range s.After {
		residual := s.After[i]/after - s.Before[i]/before
		squares += residual * residual
	}
	return math.Log(after / before), math.Sqrt(squares) / float64(len(s.After))
}

// PValue is the chance that the run is so much worse than the level, given the
// spread between runs. Runs just before it that were also worse than allowed
// add to the evidence, so that a change which lasts comes to count.
func (s Shift) PValue() float64 {
	if s.measure.IsScore {
		return s.test(s.measure.Worse(), s.measure.Allowed)
	}
	return s.test(s.measure.Worse(), math.Log1p(s.measure.Allowed))
}

func (s Shift) test(sign, streakAbove float64) float64 {
	shift, samplingError := s.size()
	if shift == 0 {
		return 0.5
	}
	spread := stats.EstimateSpread(s.series.Moves, s.wobble(), samplingError)
	total, runs := sign*shift, 1
	alone := spread.Above(total, runs, s.runsBefore)
	for _, earlier := range slices.Backward(s.series.Recent) {
		if sign*earlier <= streakAbove {
			break
		}
		total += sign * earlier
		runs++
	}
	if runs == 1 {
		return alone
	}
	return min(1, 2*min(alone, spread.Above(total/float64(runs), runs, s.runsBefore)))
}

// isClearlyBetter asks two runs of a score, since a level set by one lucky run would fail those after it.
func (s Shift) isClearlyBetter() bool {
	shift, _ := s.size()
	better, least := -s.measure.Worse(), clearFall
	if s.measure.IsScore {
		least = s.measure.Allowed
		if recent := s.series.Recent; len(recent) == 0 || better*recent[len(recent)-1] <= better*shift/2 {
			return false
		}
	}
	return better*shift > least && s.test(better, least) <= clearlyLower
}

func (c *Comparison) learnSeries(rule SeriesRule) {
	shift := c.Shift(rule.Measure, false)
	policy := rule.Policy
	// Noise can hide an accepted change in a score from the run that spends the acceptance.
	isAccepted := rule.IsScore && slices.ContainsFunc(rule.Acceptances, func(id string) bool { return !c.memory.HasSpent(rule.Name, id) })
	if isAccepted || shift.isClearlyBetter() {
		policy = Restart
	}
	for i := range c.Changes {
		change := &c.Changes[i]
		if value, ok := change.Now.value(rule.Name); ok && !value.HasErrors {
			change.Known.learnValue(value, policy)
		} else if change.lacks(rule.Measure) && (rule.Policy == Follow || rule.Policy == Restart || change.Edit == Replaced) {
			change.Known.Means = slices.DeleteFunc(change.Known.Means, func(m Mean) bool { return m.Name == rule.Name })
		}
	}
	learned := c.Shift(rule.Measure, false)
	if len(learned.After) == 0 {
		return
	}
	series := c.memory.series(rule.Name)
	if series == nil {
		series = &Series{Name: rule.Name}
		c.memory.Series = append(c.memory.Series, series)
	}
	if c.answeredShare() >= mostCases {
		spend(&series.Spent, rule.Acceptances)
	}
	if len(shift.After) > 0 && len(series.Recent) > 0 {
		now, _ := shift.size()
		series.Moves = last(append(series.Moves, now-series.Recent[len(series.Recent)-1]), Runs)
	}
	if policy == Restart {
		series.Recent = nil
	}
	now, _ := learned.size()
	series.Recent = last(append(series.Recent, now), streakRuns-1)
}

// answeredShare is the share of the run's cases that had an answer in every trial.
func (c *Comparison) answeredShare() float64 {
	answered := 0.0
	for i := range c.Changes {
		if now := c.Changes[i].Now; now.Tally.Trials > 0 && !now.HadErrors {
			answered++
		}
	}
	return answered / float64(len(c.Changes))
}

func (c *Case) learnValue(v Value, policy Policy) {
	switch mean := c.Mean(v.Name); {
	case mean == nil:
		c.Means = append(c.Means, Mean{Name: v.Name, Value: v.Value, Runs: 1})
	case policy == Restart:
		mean.Value, mean.Runs = v.Value, 1
	case policy == Follow, policy == Anchor && mean.Runs < anchorRuns:
		mean.Runs = min(mean.Runs+1, anchorRuns)
		mean.Value += (v.Value - mean.Value) / float64(mean.Runs)
	}
}
