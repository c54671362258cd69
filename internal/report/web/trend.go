package web

import (
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/trend"
)

// TrendChart returns the chart of a metric's runs, fitted line and steps.
func TrendChart(fit trend.Fit) Chart {
	c := Chart{Title: fit.Label, Format: fit.Format, Share: fit.Metric == trend.PassRate}
	c.Points = make([]Point, len(fit.Runs))
	for i, value := range fit.Values {
		c.Points[i] = Point{ID: fit.Runs[i].ID, Number: fit.Runs[i].Number, Label: RunLabel(fit.Runs[i]), Value: value}
		if run := fit.Runs[i]; run.Unanswered > 0 && run.Verdict == scoring.Hold {
			c.Points[i].Value = nil // What is fitted for an outage is an estimate, which no run measured.
		}
		if fitted, interval := fit.At(i); interval != nil {
			c.Points[i].Band = &Band{Low: interval.Low, Fitted: fitted, High: interval.High}
		}
	}
	for _, step := range fit.Steps {
		c.StepsAt = append(c.StepsAt, step.Index)
	}
	return c
}

// RunLabel names a run by its time, which says more to a reader than its id.
func RunLabel(run trend.Run) string {
	if at := run.Time(); !at.IsZero() {
		return at.UTC().Format("2006-01-02 15:04Z")
	}
	return run.ID
}
