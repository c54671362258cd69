package trend

import (
	"fmt"
	"slices"
	"strings"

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

var measures = []measure{
	{
		metric: PassRate, label: "Pass rate", flag: "--fail-on-regression",
		value:        func(r Run) *float64 { return new(r.PassRate) },
		stableWithin: 0.001, moreIsBetter: true, unit: figure.Percent, changeUnit: figure.Points,
	},
	{
		metric: AvgLatency, label: "Average latency", flag: "--fail-on-latency-regression",
		value:        func(r Run) *float64 { return r.AvgLatencyMS },
		stableWithin: 1, unit: figure.Milliseconds, changeUnit: figure.Milliseconds,
	},
	{
		metric: P95Latency, label: "p95 latency", flag: "--fail-on-p95-regression",
		value:        func(r Run) *float64 { return r.P95LatencyMS },
		stableWithin: 1, unit: figure.Milliseconds, changeUnit: figure.Milliseconds,
	},
	{
		metric: AvgCost, label: "Average cost", flag: "--fail-on-cost-regression",
		value:        func(r Run) *float64 { return r.AvgCostUSD },
		stableWithin: 0.000001, unit: figure.Dollars, changeUnit: figure.Dollars,
	},
}

// fitted returns what a run adds to the measure's series, or nil for a gap.
func (m measure) fitted(run Run) *float64 {
	switch {
	case run.adjustedRate != nil && m.metric == PassRate:
		return run.adjustedRate
	case run.outage != nil && m.metric == PassRate:
		return run.outage.passRate
	case run.outage != nil && run.outage.spoilsFigures:
		return nil
	case !run.isLive() && (m.metric == AvgLatency || m.metric == P95Latency): // A few cases' is not the suite's.
		return nil
	}
	return m.value(run)
}

// Options tune [History.Analyze].
type Options struct {
	// Window is how many of the latest runs count. Zero or less means all.
	Window int
	// FailOn lists the metrics whose regression fails the gate. Any other's warns.
	FailOn []Metric
	// Confidence, such as 0.95, asks that a slope also be significant, makes a
	// recent step for the worse a regression, and judges only from the latest
	// accepted run on. [Off] leaves the verdict to the slope's size. Zero is the
	// default: 0.95 if the history shows a flaky case, and otherwise Off.
	Confidence float64
}

// An Analysis is the verdict on a history, with its evidence. It marshals to the
// JSON report of argate trend.
type Analysis struct {
	Verdict scoring.Verdict
	// Findings and Fits have an entry for each metric, in the same order.
	Findings []scoring.Finding
	Fits     []Fit
	// Warnings are doubts about the history. They never change the verdict.
	Warnings []string

	// Confidence is the one that applied, or 0 for the plain limits.
	Confidence       float64
	ConfidenceReason Reason
	// Runs are those of Line in the window, oldest first.
	Line Line
	Runs []Run
	// Steps is by metric, then oldest first.
	Steps []Step
	// FlakiestCases is empty until [Analysis.FindFlakyCases] is called.
	FlakiestCases []FlakyCase
	// OfLedger says that the metrics are a ledger's values, named by its users.
	OfLedger bool

	window int
	// otherRuns counts the folder's runs that are not of Line.
	otherRuns int
	// repeats counts those that were left out because they replay.
	repeats int
}

// Analyze fits each metric over the latest runs and decides the verdict. It
// reads the cases of the runs that it needs, and leaves the history as it is. A
// confidence that [CheckConfidence] refuses gives the default, with a warning.
func (h *History) Analyze(o Options) *Analysis {
	a := &Analysis{
		Warnings: slices.Clone(h.Warnings), Line: h.Line, OfLedger: h.isLedger,
		window: o.Window, otherRuns: len(h.others),
	}
	a.chooseConfidence(o.Confidence, h.Runs)
	if h.isLedger {
		a.fitLedger(h.Runs, o.FailOn)
	} else {
		a.fitFolder(h.Runs, o.FailOn)
	}
	a.Verdict = scoring.Worst(a.Findings)
	return a
}

func (a *Analysis) fitFolder(runs []Run, failOn []Metric) {
	a.chooseRuns(runs)
	runs = a.Runs
	a.findOutages()
	a.adjustForCaseMix()
	start := a.start(runs)
	for _, m := range measures {
		if m.metric == PassRate && len(runs) > 0 && runs[len(runs)-1].trials > 0 {
			m.grain = 1 / float64(runs[len(runs)-1].trials)
		}
		a.apply(m, a.Runs, start, slices.Contains(failOn, m.metric))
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
		a.Warnings = append(a.Warnings, a.tooFewRuns(len(runs)))
	} else if start > 0 {
		a.Warnings = append(a.Warnings, fmt.Sprintf(
			"The trend starts at %s, which was accepted as a new starting point, and leaves out the %s before it",
			runs[start].name(), figure.Count(start, "run")))
	}
	return start
}

// apply fits and judges one metric, and adds both to the analysis.
func (a *Analysis) apply(m measure, runs []Run, start int, gated bool) {
	values := make([]*float64, len(runs))
	for i, run := range runs {
		values[i] = m.fitted(run)
	}
	if m.metric == PassRate {
		m.recorded = runs
	}
	fit := m.fit(values, start, a.Confidence)
	fit.Runs = runs
	for i := range fit.Steps {
		step := &fit.Steps[i]
		run := runs[step.Index]
		step.RunID, step.Commit, step.Accepted = run.ID, run.Commit, run.Accepted
		if step.Revealed = run.onlyRevealed(); step.Revealed {
			step.Commit = ""
		}
	}
	finding := m.judge(fit, gated, a.Confidence)
	if m.metric == PassRate && fit.Slope != nil && runs[len(runs)-1].adjustedRate != nil {
		finding.Message += ", allowing for the cases that came, went or are in quarantine"
	}
	if gated && fit.Slope == nil && len(runs)-start >= fewestPoints {
		fix := "put that telemetry in the results"
		if slices.ContainsFunc(runs[start:], func(run Run) bool { return m.value(run) != nil && run.outage != nil }) {
			fix = "record runs whose cases are answered"
		} else if slices.ContainsFunc(runs[start:], func(run Run) bool { return !run.isLive() }) {
			fix = "record more runs with --fresh"
		}
		a.Warnings = append(a.Warnings, finding.Message+", so it cannot fail the gate; "+fix)
	}
	a.Findings, a.Fits, a.Steps = append(a.Findings, finding), append(a.Fits, fit), append(a.Steps, fit.Steps...)
}

func (a *Analysis) tooFewRuns(runs int) string {
	holder, fix := fmt.Sprintf("the history has %d", runs), "record more runs"
	switch {
	case a.window > 0 && a.window < fewestPoints:
		holder, fix = fmt.Sprintf("the window holds %d", a.window), "widen --window"
	case a.repeats > 0:
		holder, fix = holder+" beside its replays", "record more runs with --fresh"
	case a.otherRuns > 0:
		holder = strings.TrimSpace(holder + " " + a.Line.String())
		fix += ", or follow its others with --suite, --target or --branch"
	}
	return fmt.Sprintf("A trend needs %d runs and %s, so nothing was judged; %s", fewestPoints, holder, fix)
}

func (m measure) judge(fit Fit, gated bool, confidence float64) scoring.Finding {
	worse := "rises"
	if m.moreIsBetter {
		worse = "falls"
	}
	finding := scoring.Finding{
		Rule:     m.flag,
		Subject:  m.label,
		Verdict:  scoring.Pass,
		Evidence: fit.formatSlope(),
		Limit:    fmt.Sprintf("%s at most %s a run", worse, m.changeUnit.Format(m.stableWithin)),
	}
	if m.neutral {
		finding.Limit = "none, as neither direction is worse"
	} else if confidence > 0 {
		finding.Limit += fmt.Sprintf(" and takes no step, at %.10g%% confidence", 100*confidence)
	}
	measured := figure.Count(len(fit.judged.values), "run")
	if fit.Slope == nil {
		finding.Verdict = scoring.Skipped
		finding.Evidence = "measured in " + measured
		finding.Message = fmt.Sprintf("%s was measured in %s and a trend needs %d", m.label, measured, fewestPoints)
		return finding
	}
	finding.Message = fmt.Sprintf("%s is %s: %s over %s", m.label, fit.Direction, finding.Evidence, measured)
	switch {
	case fit.regressingStep != nil:
		steps := []Step{*fit.regressingStep}
		if fit.worst != nil && fit.worst != fit.regressingStep {
			steps = []Step{*fit.worst, *fit.regressingStep}
		}
		var places string
		finding.Evidence, places = fit.formatSteps(steps...)
		finding.Message = fmt.Sprintf("%s is %s: %s", m.label, fit.Direction, places)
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
