package stats

import (
	"math"
	"testing"
)

// With two degrees of freedom Student's t has a closed form: both tails beyond t
// hold 1 - t/√(2+t²).
func TestLineAgainstClosedForm(t *testing.T) {
	line := FitLine([]float64{5, 7, 6, 8})
	const slope, scatter = 0.8, 0.9
	reach := math.Sqrt(2 * 0.95 * 0.95 / (1 - 0.95*0.95))
	slopeError := math.Sqrt(scatter / 5)
	score := slope / slopeError
	low, high := line.SlopeInterval()
	_, first, top := line.At(0)
	for name, pair := range map[string][2]float64{
		"slope":   {line.Slope(), slope},
		"low":     {low, slope - reach*slopeError},
		"high":    {high, slope + reach*slopeError},
		"p-value": {line.PValue(), 1 - score/math.Sqrt(2+score*score)},
		"height":  {first, 5.3},
		"band":    {top, 5.3 + reach*math.Sqrt(scatter*(1.0/4+1.5*1.5/5))},
	} {
		if !(math.Abs(pair[0]-pair[1]) < 1e-9) {
			t.Errorf("%s: got %g, want %g", name, pair[0], pair[1])
		}
	}
}

func TestLineWithNoScatter(t *testing.T) {
	if flat, ramp := FitLine([]float64{2, 2, 2}).PValue(), FitLine([]float64{1, 2, 3}).PValue(); flat != 1 ||
		ramp != 0 {
		t.Errorf("got p-values of %g when flat and %g for a ramp, want 1 and 0", flat, ramp)
	}
}
