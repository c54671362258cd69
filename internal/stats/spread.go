package stats

import (
	"math"

	descriptive "github.com/montanaflynn/stats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Mean returns nil for no values.
func Mean(values []float64) *float64 {
	if mean, err := descriptive.Mean(values); err == nil {
		return &mean
	}
	return nil
}

// largestMove, in medians, keeps a real step from passing for spread.
const largestMove = 4

// A Spread is how much a figure varies from one whole run to the next.
type Spread struct{ variance, freedom float64 }

// EstimateSpread is von Neumann's estimate from successive differences, which
// a slow drift hardly inflates. Moves are the changes from run to run. While
// they are few, it leans on an assumed standard deviation. It is never less
// than the sampling error of the run that is judged.
func (p *Params) EstimateSpread(moves []float64, assumed, samplingError float64) Spread {
	sizes := make([]float64, len(moves))
	for i, move := range moves {
		sizes[i] = math.Abs(move)
	}
	median, _ := descriptive.Median(sizes) // With no moves, it is not used.
	squares := 0.0
	for _, size := range sizes {
		squares += math.Pow(min(size, largestMove*median), 2) / 2
	}
	const freedomOfMove = 2.0 / 3 // Neighbouring moves share a run.
	freedom := p.AssumedRuns + freedomOfMove*float64(len(moves))
	sampling := samplingError * samplingError
	variance := (p.AssumedRuns*(assumed*assumed+sampling) + freedomOfMove*squares) / freedom
	return Spread{variance: max(variance, sampling), freedom: freedom}
}

// Above is a one-sided t-test. It returns the p-value that the mean of some
// runs lies shift above the mean of others by chance.
func (s Spread) Above(shift float64, runsNow, runsBefore int) float64 {
	standardError := math.Sqrt(s.variance * (1/float64(runsNow) + 1/float64(runsBefore)))
	return distuv.StudentsT{Sigma: 1, Nu: s.freedom}.Survival(shift / standardError)
}
