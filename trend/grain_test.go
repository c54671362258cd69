package trend

import "testing"

func TestOneFlakeAfterIdenticalRunsIsNoStep(t *testing.T) {
	for last, want := range map[float64]bool{0.95: false, 0.9: false, 0.85: true} {
		history := &History{Runs: make([]Run, 7)}
		for i := range history.Runs {
			history.Runs[i].PassRate, history.Runs[i].trials = 1, 20
		}
		history.Runs[6].PassRate = last
		if got := history.Analyze(Options{Confidence: 0.95}).Fits[0].Regression; got != want {
			t.Errorf("20 of 20 six times, then %v: regression = %v", last, got)
		}
	}
}
