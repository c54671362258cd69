package trend

import (
	"fmt"
	"slices"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// A Metric names a figure that is followed from run to run.
type Metric string

// The metrics of a run, by their keys in its summary.
const (
	PassRate   Metric = "pass_rate"
	AvgLatency Metric = "avg_latency_ms"
	P95Latency Metric = "p95_latency_ms"
	AvgCost    Metric = "avg_cost_usd"
)

// LedgerValues stands, in [Options.FailOn], for every value of a ledger that has a worse direction.
const LedgerValues Metric = "values"

// Scores stands, in [Options.FailOn], for every named score that has a worse
// direction. The metric of one score is "scores." and its name.
const Scores Metric = "scores"

// A rule watches one metric of the runs.
type rule struct {
	gauge
	flag  string
	value func(Run) *float64
}

var rules = []rule{
	{
		gauge{metric: PassRate, label: "Pass rate", stableWithin: 0.001, moreIsBetter: true, unit: figure.Percent, changeUnit: figure.Points},
		"--fail-on-regression", func(r Run) *float64 { return new(r.PassRate) },
	},
	{
		gauge{metric: AvgLatency, label: "Average latency", stableWithin: 1, unit: figure.Milliseconds, changeUnit: figure.Milliseconds},
		"--fail-on-latency-regression", func(r Run) *float64 { return r.AvgLatencyMS },
	},
	{
		gauge{metric: P95Latency, label: "p95 latency", stableWithin: 1, unit: figure.Milliseconds, changeUnit: figure.Milliseconds},
		"--fail-on-p95-regression", func(r Run) *float64 { return r.P95LatencyMS },
	},
	{
		gauge{metric: AvgCost, label: "Average cost", stableWithin: 0.000001, unit: figure.Dollars, changeUnit: figure.Dollars},
		"--fail-on-cost-regression", func(r Run) *float64 { return r.AvgCostUSD },
	},
}

// Options tune [History.Analyze].
type Options struct {
	// Window is how many of the latest runs count. Zero or less means all.
	Window int
	// FailOn lists the metrics whose regression fails the gate. Any other's warns.
	FailOn []Metric
	// Confidence, such as 0.95, asks that a slope also be significant, makes a
	// recent step for the worse a regression, and judges only from the latest
	// accepted run on. Zero leaves the verdict to the slope's size.
	Confidence float64
}

// CheckConfidence says what is wrong with a confidence that someone asked for.
func CheckConfidence(confidence float64) error {
	if confidence >= 0.5 && confidence < 1 {
		return nil
	}
	return fmt.Errorf("--confidence is %g, and must be at least 0.5 and below 1; write 0.95 for 95%%, or leave it out", confidence)
}

// An Analysis is the verdict on a history, with its evidence. It marshals to the
// JSON report of argate trend.
type Analysis struct {
	SchemaVersion int `json:"schema_version"`
	// Gate is "trend".
	Gate    string          `json:"gate"`
	Verdict scoring.Verdict `json:"verdict"`
	// Findings and Fits have an entry for each metric, in the same order.
	Findings []scoring.Finding `json:"findings"`
	Fits     []Fit             `json:"-"`
	// Warnings are doubts about the history. They never change the verdict.
	Warnings []string `json:"warnings"`

	Window     int     `json:"window"`
	Confidence float64 `json:"confidence,omitzero"`
	// Runs are those in the window, oldest first.
	Runs []Run `json:"runs"`
	// Steps is by metric, then oldest first.
	Steps []Step `json:"steps"`
	// FlakiestCases is empty until [Analysis.FindFlakyCases] is called.
	FlakiestCases []FlakyCase `json:"flakiest_cases"`

	// OfLedger says that the metrics are a ledger's values, named by its users. Of
	// the fields below, only AnyTrendRegression is then set.
	OfLedger bool `json:"-"`

	// The rest restates Fits, with slopes rounded to 6 decimals. With under three
	// runs the pass rate is Stable at 0, as the Python tool reports it.
	PassRateSlope        float64   `json:"pass_rate_slope"`
	PassRateDirection    Direction `json:"pass_rate_direction"`
	PassRateRegression   bool      `json:"pass_rate_regression"`
	AvgLatencySlope      *float64  `json:"avg_latency_ms_slope"`
	AvgLatencyDirection  Direction `json:"avg_latency_ms_direction"`
	AvgLatencyRegression bool      `json:"avg_latency_regression"`
	P95LatencySlope      *float64  `json:"p95_latency_ms_slope"`
	P95LatencyDirection  Direction `json:"p95_latency_ms_direction"`
	P95LatencyRegression bool      `json:"p95_latency_regression"`
	AvgCostSlope         *float64  `json:"avg_cost_usd_slope"`
	AvgCostDirection     Direction `json:"avg_cost_usd_direction"`
	AvgCostRegression    bool      `json:"avg_cost_regression"`
	// AnyRegression is about the pass rate alone, and AnyTrendRegression about
	// every metric.
	AnyRegression      bool `json:"any_regression"`
	AnyTrendRegression bool `json:"any_trend_regression"`

	// The 95% interval of each slope, or nil where no line was fitted.
	PassRateSlopeInterval   *scoring.Interval `json:"pass_rate_slope_interval"`
	AvgLatencySlopeInterval *scoring.Interval `json:"avg_latency_ms_slope_interval"`
	P95LatencySlopeInterval *scoring.Interval `json:"p95_latency_ms_slope_interval"`
	AvgCostSlopeInterval    *scoring.Interval `json:"avg_cost_usd_slope_interval"`
}

// Analyze fits each metric over the latest runs and decides the verdict. It
// reads no files and leaves the history as it is. A confidence that
// [CheckConfidence] refuses is ignored, with a warning.
func (h *History) Analyze(o Options) *Analysis {
	a := &Analysis{
		SchemaVersion: scoring.SchemaVersion,
		Gate:          "trend",
		Warnings:      append([]string{}, h.Warnings...),
		Window:        o.Window,
		Runs:          []Run{},
		OfLedger:      h.isLedger,
		Steps:         []Step{},
		FlakiestCases: []FlakyCase{},
	}
	if err := CheckConfidence(o.Confidence); err == nil {
		a.Confidence = o.Confidence
	} else if o.Confidence != 0 {
		a.Warnings = append(a.Warnings, err.Error())
	}
	if h.isLedger {
		a.fitLedger(h.Runs, o.FailOn)
	} else {
		a.fitFolder(h.Runs, o.FailOn)
	}
	a.Verdict = scoring.Worst(a.Findings)
	return a
}

func (a *Analysis) fitFolder(runs []Run, failOn []Metric) {
	if a.Window > 0 {
		runs = runs[max(0, len(runs)-a.Window):]
	}
	a.Runs = append(a.Runs, runs...)
	start := a.start(runs)
	for _, rule := range rules {
		if rule.metric == PassRate && len(runs) > 0 && runs[len(runs)-1].trials > 0 {
			rule.grain = 1 / float64(runs[len(runs)-1].trials)
		}
		a.restate(a.apply(rule, a.Runs, start, slices.Contains(failOn, rule.metric)))
	}
	a.fitScores(start, failOn)
}

// start returns the index of the first run to judge, and warns of any that are not.
func (a *Analysis) start(runs []Run) (start int) {
	for i, run := range runs {
		if run.Accepted && a.Confidence > 0 {
			start = i
		}
	}
	if len(runs) < fewestPoints {
		a.Warnings = append(a.Warnings, tooFewRuns(len(runs), a.Window))
	} else if start > 0 {
		a.Warnings = append(a.Warnings, fmt.Sprintf("The trend starts at %s, which was accepted as a new starting point, and leaves out the %s before it",
			runs[start].name(), figure.Count(start, "run")))
	}
	return start
}

// apply fits and judges one metric, and adds both to the analysis.
func (a *Analysis) apply(r rule, runs []Run, start int, gated bool) Fit {
	values := make([]*float64, len(runs))
	for i, run := range runs {
		values[i] = r.value(run)
	}
	fit := r.fit(values, start, a.Confidence)
	fit.Runs = runs
	for i := range fit.Steps {
		step := &fit.Steps[i]
		run := runs[step.Index]
		step.RunID, step.Commit, step.Accepted = run.ID, run.Commit, run.Accepted
	}
	finding := r.judge(fit, gated, a.Confidence)
	if gated && fit.Slope == nil && len(runs)-start >= fewestPoints {
		a.Warnings = append(a.Warnings, finding.Message+", so it cannot fail the gate; put that telemetry in the results")
	}
	a.Findings, a.Fits, a.Steps = append(a.Findings, finding), append(a.Fits, fit), append(a.Steps, fit.Steps...)
	a.AnyTrendRegression = a.AnyTrendRegression || fit.Regression
	return fit
}

func tooFewRuns(runs, window int) string {
	if window > 0 && window < fewestPoints {
		return fmt.Sprintf("A trend needs %d runs and the window holds %d, so nothing was judged; widen --window", fewestPoints, window)
	}
	return fmt.Sprintf("A trend needs %d runs and the history has %d, so nothing was judged; record more runs", fewestPoints, runs)
}

func (r rule) judge(fit Fit, gated bool, confidence float64) scoring.Finding {
	worse := "rises"
	if r.moreIsBetter {
		worse = "falls"
	}
	finding := scoring.Finding{
		Rule:     r.flag,
		Subject:  r.label,
		Verdict:  scoring.Pass,
		Evidence: fit.formatSlope(),
		Limit:    fmt.Sprintf("%s at most %s a run", worse, r.changeUnit.Format(r.stableWithin)),
	}
	if r.neutral {
		finding.Limit = "none, as neither direction is worse"
	} else if confidence > 0 {
		finding.Limit += fmt.Sprintf(" and takes no step, at %.10g%% confidence", 100*confidence)
	}
	measured := figure.Count(len(fit.judged.values), "run")
	if fit.Slope == nil {
		finding.Verdict = scoring.Skipped
		finding.Evidence = "measured in " + measured
		finding.Message = fmt.Sprintf("%s was measured in %s and a trend needs %d", r.label, measured, fewestPoints)
		return finding
	}
	finding.Message = fmt.Sprintf("%s is %s: %s over %s", r.label, fit.Direction, finding.Evidence, measured)
	switch {
	case fit.setback != nil:
		steps := []Step{*fit.setback}
		if fit.worst != nil && fit.worst != fit.setback {
			steps = []Step{*fit.worst, *fit.setback}
		}
		var places string
		finding.Evidence, places = fit.formatSteps(steps...)
		finding.Message = fmt.Sprintf("%s is %s: %s", r.label, fit.Direction, places)
	case fit.Regression && fit.worst != nil:
		_, place := fit.formatSteps(*fit.worst)
		finding.Message += ", with " + place
	case fit.inNoise:
		finding.Evidence += ", not significant"
		finding.Message += " is past the threshold but not significant; more runs would settle it"
	}
	switch {
	case fit.Regression && gated:
		finding.Verdict = scoring.Fail
	case fit.Regression:
		finding.Verdict = scoring.Warn
	}
	return finding
}

// restate puts a fit under the report's flat keys.
func (a *Analysis) restate(fit Fit) {
	var slope *float64
	var interval *scoring.Interval
	if fit.Slope != nil {
		slope = new(figure.Round(*fit.Slope, 6))
		interval = &scoring.Interval{Low: figure.Round(fit.SlopeInterval.Low, 6), High: figure.Round(fit.SlopeInterval.High, 6)}
	}
	switch fit.Metric {
	case PassRate:
		a.PassRateSlopeInterval = interval
		a.PassRateDirection = Stable
		if slope != nil {
			a.PassRateSlope, a.PassRateDirection = *slope, fit.Direction
		}
		a.PassRateRegression, a.AnyRegression = fit.Regression, fit.Regression
	case AvgLatency:
		a.AvgLatencySlopeInterval = interval
		a.AvgLatencySlope, a.AvgLatencyDirection, a.AvgLatencyRegression = slope, fit.Direction, fit.Regression
	case P95Latency:
		a.P95LatencySlopeInterval = interval
		a.P95LatencySlope, a.P95LatencyDirection, a.P95LatencyRegression = slope, fit.Direction, fit.Regression
	case AvgCost:
		a.AvgCostSlopeInterval = interval
		a.AvgCostSlope, a.AvgCostDirection, a.AvgCostRegression = slope, fit.Direction, fit.Regression
	}
}
