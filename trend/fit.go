package trend

import (
	"cmp"
	"math"
	"slices"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

const (
	// fewestPoints is how many values a trend needs: any two lie on a line.
	fewestPoints = 3
	// reportedAlpha is the p-value of a clear step when no confidence is asked for.
	reportedAlpha = 0.05
)

// A Direction says which way a series is going.
type Direction string

// A series where more is better improves or declines. Any other increases or
// decreases.
const (
	Stable           Direction = "stable"
	Improving        Direction = "improving"
	Declining        Direction = "declining"
	Increasing       Direction = "increasing"
	Decreasing       Direction = "decreasing"
	InsufficientData Direction = "insufficient_data"
)

// A measure says how to judge and print a named series of values.
type measure struct {
	metric Metric
	label  string
	// flag is the one that makes a regression fail.
	flag  string
	value func(Run) *float64
	// stableWithin is the steepest slope, up or down, that is not a trend.
	stableWithin float64
	// grain is how far one trial moves one run's value, where that is known.
	grain float64
	// recorded are the runs, for the one series that their cases add up to.
	recorded     []Run
	moreIsBetter bool
	// neutral marks a value with no worse direction, which never regresses.
	neutral          bool
	unit, changeUnit figure.Unit
}

func (m measure) isWorse(d Direction) bool { return !m.neutral && (d == Declining || d == Increasing) }

// A Fit is the least-squares line through one metric's values.
type Fit struct {
	Metric Metric
	// Label names the metric for people: "Pass rate".
	Label string
	// Runs is the metric's window, oldest first. In a ledger, each gate has its own.
	Runs []Run
	// Values has an entry for each of Runs: nil where it was not measured.
	Values []*float64
	// Slope is the unrounded change from one measured run to the next. It is nil
	// with under three of them.
	Slope *float64
	// SlopeInterval is the slope's 95% interval, or nil without a slope.
	SlopeInterval *scoring.Interval
	// Steps is oldest first.
	Steps      []Step
	Direction  Direction
	Regression bool

	measure measure
	// judged is the values that line goes through.
	judged series
	line   stats.Line
	// inNoise marks a slope that is past the threshold but not significant.
	inNoise bool
	// regressingStep is the one of Steps that makes a regression, if any.
	regressingStep *Step
	// worst is the largest of the judged Steps for the worse that still holds, if any.
	worst *Step
}

// A series is measured values, with the index of the run that each came from.
type series struct {
	values []float64
	runs   []int
}

// seriesOf closes up the gaps in values, from the index first on.
func seriesOf(values []*float64, first int) (s series) {
	for run := first; run < len(values); run++ {
		if value := values[run]; value != nil {
			s.values, s.runs = append(s.values, *value), append(s.runs, run)
		}
	}
	return s
}

// Measured returns the values without their gaps.
func (f Fit) Measured() []float64 { return seriesOf(f.Values, 0).values }

// At returns the line's height at an index of Values, and its 95% interval. The
// interval is nil at a run that was not fitted.
func (f Fit) At(index int) (float64, *scoring.Interval) {
	position, fitted := slices.BinarySearch(f.judged.runs, index)
	if !fitted || f.Slope == nil {
		return 0, nil
	}
	low, height, high := f.line.At(position)
	return height, &scoring.Interval{Low: low, High: high}
}

// FormatChange prints a difference in the metric's unit: "-1.3 points".
func (f Fit) FormatChange(change float64) string {
	return f.measure.changeUnit.Signed(figure.Round(change, 9))
}

// Format prints a value in the metric's unit: "92.5%".
func (f Fit) Format(value float64) string { return f.measure.unit.Format(value) }

// formatSlope prints the slope, with the digits it takes to tell a trend from
// the threshold: "-1.3 points a run". It returns "" when there is no slope.
func (f Fit) formatSlope() string {
	if f.Slope == nil {
		return ""
	}
	// Rounding hides the floating-point dust in the slope of a level series.
	slope := figure.Round(*f.Slope, 9)
	text, threshold := f.measure.changeUnit.Format(slope), math.Copysign(f.measure.stableWithin, slope)
	if text == f.measure.changeUnit.Format(threshold) {
		text, _ = f.measure.changeUnit.Apart(slope, threshold)
	}
	if slope > 0 {
		text = "+" + text
	}
	return text + " a run"
}

// fit judges the values from the index start on, and only looks for steps in
// the rest. At a confidence of 0, the slope's size alone decides.
//
// The slope and the step are each tested two-sided at 1-confidence. Only a
// change for the worse is an alarm, so each spends half of that budget.
func (m measure) fit(values []*float64, start int, confidence float64) Fit {
	fit := Fit{
		Metric: m.metric, Label: m.label, Values: values, measure: m,
		Direction: InsufficientData, judged: seriesOf(values, start),
	}
	alpha := reportedAlpha
	if confidence > 0 {
		alpha = 1 - confidence
	}
	if start > 0 {
		fit.Steps = slices.DeleteFunc(m.steps(seriesOf(values, 0), alpha), func(step Step) bool {
			return len(fit.judged.runs) > 0 && step.Index > fit.judged.runs[0]
		})
	}
	if len(fit.judged.values) < fewestPoints {
		return fit
	}

	fit.line = stats.FitLine(fit.judged.values).Rounded(m.resolution(fit.judged.values))
	low, high := fit.line.SlopeInterval()
	fit.Slope, fit.SlopeInterval = new(fit.line.Slope()), &scoring.Interval{Low: low, High: high}
	earlier := len(fit.Steps)
	fit.Steps = append(fit.Steps, m.steps(fit.judged, alpha)...)
	fit.worst = m.worstStep(fit.Steps[earlier:])

	fit.Direction = Stable
	if figure.HasMoved(*fit.Slope, 0, m.stableWithin) {
		fit.Direction = m.heading(*fit.Slope)
	}
	if confidence > 0 {
		if fit.Direction != Stable && fit.line.PValue() > alpha {
			fit.Direction, fit.inNoise = Stable, true
		}
		if fit.regressingStep = m.regressingStep(fit.judged, fit.Steps[earlier:]); fit.regressingStep != nil {
			fit.Direction = m.heading(fit.regressingStep.After - fit.regressingStep.Before)
		}
	}
	fit.Regression = m.isWorse(fit.Direction)
	return fit
}

// resolution returns the finest difference that a series can be trusted to show: the
// least between two of its values, or one trial if that is less. It is zero for a level series.
func (m measure) resolution(values []float64) (least float64) {
	levels := slices.Compact(slices.Sorted(slices.Values(values)))
	for i := 1; i < len(levels); i++ {
		gap := levels[i] - levels[i-1]
		least = min(gap, cmp.Or(least, m.grain, gap))
	}
	return least
}

// heading names the direction of a change that is not zero.
func (m measure) heading(change float64) Direction {
	switch {
	case m.moreIsBetter && change > 0:
		return Improving
	case m.moreIsBetter:
		return Declining
	case change > 0:
		return Increasing
	}
	return Decreasing
}
