package stats

import (
	"math"
	"testing"
)

func TestASteadyPastDoesNotExplainAwayARunsOwnScatter(t *testing.T) {
	const samplingError = 0.1
	spread := Default().EstimateSpread(make([]float64, 30), 0.01, samplingError)
	oneStandardError := samplingError * math.Sqrt2
	if p := spread.Above(oneStandardError, 1, 1); math.Abs(p-0.16) > 0.01 {
		t.Errorf("got p = %v, want about 0.16", p)
	}
}
