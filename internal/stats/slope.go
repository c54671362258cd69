package stats

import (
	"math"

	descriptive "github.com/montanaflynn/stats"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Line is the least-squares fit of a series against 0, 1, 2, … Its intervals
// and p-value assume that the values scatter about it independently.
type Line struct {
	// These are in units of 2^scale.
	mean, slope, squaredError float64
	scale                     int

	points float64
	// tCritical is how many standard errors a 95% interval spans on either side.
	tCritical float64
}

// FitLine fits three or more finite values.
func FitLine(values []float64) Line {
	ys, scale := scaleDown(values)
	xs := make([]float64, len(ys))
	for i := range xs {
		xs[i] = float64(i)
	}
	// These fail only on series that are empty or differ in length.
	mean, _ := descriptive.Mean(ys)
	covariance, _ := descriptive.CovariancePopulation(xs, ys)
	variance, _ := descriptive.PopulationVariance(xs)

	line := Line{mean: mean, slope: covariance / variance, scale: scale, points: float64(len(ys))}
	for i, y := range ys {
		miss := y - mean - line.slope*line.offset(i)
		line.squaredError += miss * miss
	}
	line.tCritical = distuv.StudentsT{Sigma: 1, Nu: line.points - 2}.Quantile(0.975)
	return line
}

// Rounded returns the line through values that were rounded to multiples of a step. They
// scatter by at least the error of rounding, even if they happen to lie on the line.
func (l Line) Rounded(step float64) Line {
	step = math.Ldexp(min(step, math.MaxFloat64), -l.scale)
	l.squaredError = max(l.squaredError, (l.points-2)*step*step/12)
	return l
}

// Slope returns the change from one value to the next.
func (l Line) Slope() float64 { return scaleUp(l.slope, l.scale) }

// SlopeInterval returns the slope's 95% interval.
func (l Line) SlopeInterval() (low, high float64) { return l.interval(l.slope, l.slopeVariance()) }

// PValue returns the chance that a level series shows a slope as steep, up or down.
func (l Line) PValue() float64 { return studentTails(l.slope, l.slopeVariance(), l.points-2) }

// At returns the line's height at an index, inside its 95% interval.
func (l Line) At(index int) (low, fitted, high float64) {
	offset := l.offset(index)
	height := l.mean + l.slope*offset
	low, high = l.interval(height, l.scatter()/l.points+l.slopeVariance()*offset*offset)
	return low, scaleUp(height, l.scale), high
}

// offset returns how far an index lies from the middle of the series.
func (l Line) offset(index int) float64 { return float64(index) - (l.points-1)/2 }

// scatter returns the variance of the values about the line.
func (l Line) scatter() float64 { return l.squaredError / (l.points - 2) }

func (l Line) slopeVariance() float64 {
	return l.scatter() * 12 / (l.points * (l.points*l.points - 1))
}

func (l Line) interval(estimate, variance float64) (low, high float64) {
	margin := l.tCritical * math.Sqrt(variance)
	return scaleUp(estimate-margin, l.scale), scaleUp(estimate+margin, l.scale)
}

// studentTails returns the two-sided p-value of an estimate against zero.
func studentTails(estimate, variance, freedom float64) float64 {
	switch {
	case estimate == 0:
		return 1
	case variance == 0:
		return 0
	}
	return 2 * distuv.StudentsT{Sigma: 1, Nu: freedom}.CDF(-math.Abs(estimate)/math.Sqrt(variance))
}

// scaleDown divides values by 2^scale, which is exact and keeps their squares
// from overflowing.
func scaleDown(values []float64) (scaled []float64, scale int) {
	for _, value := range values {
		_, exponent := math.Frexp(value)
		scale = max(scale, exponent)
	}
	scaled = make([]float64, len(values))
	for i, value := range values {
		scaled[i] = math.Ldexp(value, -scale)
	}
	return scaled, scale
}

// scaleUp undoes scaleDown. It stops short of infinity, which JSON cannot hold.
func scaleUp(value float64, scale int) float64 {
	return min(max(math.Ldexp(value, scale), -math.MaxFloat64), math.MaxFloat64)
}
