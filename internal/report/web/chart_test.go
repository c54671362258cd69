package web

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// chartOf takes NaN for a run that was not measured.
func chartOf(values ...float64) Chart {
	c := Chart{Title: "Cost", Format: func(v float64) string { return fmt.Sprintf("%.3g", v) }}
	for i, v := range values {
		p := Point{Label: fmt.Sprint("run ", i)}
		if !math.IsNaN(v) {
			p.Value = &v
		}
		c.Points = append(c.Points, p)
	}
	return c
}

func TestLinesAndTicks(t *testing.T) {
	for name, c := range map[string]struct {
		chart       Chart
		line, ticks string
	}{
		"rise": {chartOf(10, 20, 50), "M0,100 50,75 100,0", "[{100 10} {75 20} {50 30} {25 40} {0 50}]"},
		"gap": {chartOf(10, 20, math.NaN(), 50, 50), "M0,100 25,75M75,0 100,0",
			"[{100 10} {75 20} {50 30} {25 40} {0 50}]"},
		"flat": {chartOf(8, 8), "M0,0 100,0", "[{100 0} {75 2} {50 4} {25 6} {0 8}]"},
		"fine": {chartOf(1.001, 1.019), "M0,95 100,5", "[{100 1} {50 1.01} {0 1.02}]"},
		"tiny": {chartOf(0, 5e-324), "M0,100 100,100", "[{100 0} {80 0.2} {60 0.4} {40 0.6} {20 0.8} {0 1}]"},
		"zero": {chartOf(0), "M0,100", "[{100 0} {80 0.2} {60 0.4} {40 0.6} {20 0.8} {0 1}]"},
	} {
		if d := c.chart.Drawing(); d.Line != c.line || fmt.Sprint(d.Ticks) != c.ticks {
			t.Errorf("%s: got %s with ticks %v", name, d.Line, d.Ticks)
		}
	}
}

func TestNothingMeasuredDrawsNothing(t *testing.T) {
	if chartOf().Drawing() != nil || chartOf(math.NaN()).Drawing() != nil {
		t.Error("got a drawing")
	}
}

func TestFitAndStep(t *testing.T) {
	c := chartOf(0, 4, 10)
	c.StepsAt, c.Points[1].Band, c.Points[2].Band = []int{1, 2}, &Band{-3, 5, 6}, &Band{8, 9, 10}
	d := c.Drawing()
	if d.Fit != "M50,50 100,10" || d.Band != "M50,40 100,0 100,20 50,100Z" ||
		!slices.Equal(d.Steps, []string{"25", "75"}) {
		t.Errorf("got %+v", d)
	}
	const want = "Cost, measured in 3 of 3 runs. First 0 at run 0, last 10 at run 2, lowest 0 at run 0, " +
		"highest 10 at run 2. Step change at run 1. Step change at run 2."
	if d.Description != want {
		t.Errorf("got %q", d.Description)
	}
}

func TestAShareEndsAtOne(t *testing.T) {
	c := chartOf(0.8, 1)
	c.Share, c.Points[1].Band = true, &Band{0.9, 1, 1.1}
	if ticks := c.Drawing().Ticks; ticks[len(ticks)-1] != (Tick{"0", "1"}) {
		t.Errorf("got %v", ticks)
	}
}

func TestThinningKeepsSpikesAndLongGaps(t *testing.T) {
	values := make([]float64, 10_000)
	for i := range values {
		values[i] = 50 + math.Sin(float64(i))
		if i%7 == 0 || 6000 < i && i < 7000 {
			values[i] = math.NaN()
		}
	}
	values[1234], values[4321] = 0, 100
	line := chartOf(values...).Drawing().Line
	if strings.Count(line, ",") > 4*columns || strings.Count(line, "M") != 2 ||
		!strings.Contains(line, " 12.34,100 ") || !strings.Contains(line, " 43.21,0 ") {
		t.Errorf("got %s", line)
	}
}
