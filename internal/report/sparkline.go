package report

import (
	"math"
	"strings"

	"github.com/argate/argate/internal/text/figure"
)

const (
	longestSparkline = 30
	sparkGap         = "·"
	// smallestSpan is the least change, as a share of the largest value, that
	// fills a sparkline's height. It keeps noise from looking like a cliff.
	smallestSpan = 0.1
)

var sparkLevels = []rune("▁▂▃▄▅▆▇█")

// sparkline draws values from left to right, with a dot for each nil.
func sparkline(values []*float64) string {
	values = condense(values, longestSparkline)
	low, high := math.Inf(1), math.Inf(-1)
	for _, value := range values {
		if value != nil {
			low, high = min(low, *value), max(high, *value)
		}
	}
	middle := low/2 + high/2
	halfSpan := max(high-middle, smallestSpan/2*max(math.Abs(low), math.Abs(high)), math.SmallestNonzeroFloat64)

	var line strings.Builder
	for _, value := range values {
		if value == nil {
			line.WriteString(sparkGap)
			continue
		}
		height := ((*value-middle)/halfSpan + 1) / 2
		// Rounding down puts a level series inside one bar, not between two.
		level := int(figure.Round(height*float64(len(sparkLevels)-1), 6))
		line.WriteRune(sparkLevels[min(max(level, 0), len(sparkLevels)-1)])
	}
	return line.String()
}

// condense averages neighbours until no more than most values are left.
func condense(values []*float64, most int) []*float64 {
	means := make([]*float64, min(len(values), most))
	for i := range means {
		mean, count := 0.0, 0.0
		for _, value := range values[i*len(values)/len(means) : (i+1)*len(values)/len(means)] {
			if value != nil {
				count++
				mean += (*value - mean) / count
				means[i] = &mean
			}
		}
	}
	return means
}
