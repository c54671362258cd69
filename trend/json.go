package trend

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// reportHead opens the report of a folder and of a ledger.
type reportHead struct {
	SchemaVersion    int               `json:"schema_version"`
	Gate             string            `json:"gate"`
	Verdict          scoring.Verdict   `json:"verdict"`
	Findings         []scoring.Finding `json:"findings"`
	Warnings         []string          `json:"warnings"`
	Window           int               `json:"window"`
	Confidence       float64           `json:"confidence,omitzero"`
	ConfidenceReason Reason            `json:"confidence_reason"`
}

// folderReport restates the fits under the Python tool's flat keys.
type folderReport struct {
	reportHead
	Line
	OtherRuns     int         `json:"other_runs,omitzero"`
	Runs          []Run       `json:"runs"`
	Steps         []Step      `json:"steps"`
	FlakiestCases []FlakyCase `json:"flakiest_cases"`

	PassRateSlope        *float64  `json:"pass_rate_slope"`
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
	// AnyRegression is about the pass rate alone.
	AnyRegression      bool `json:"any_regression"`
	AnyTrendRegression bool `json:"any_trend_regression"`

	PassRateInterval   *scoring.Interval `json:"pass_rate_slope_interval"`
	AvgLatencyInterval *scoring.Interval `json:"avg_latency_ms_slope_interval"`
	P95LatencyInterval *scoring.Interval `json:"p95_latency_ms_slope_interval"`
	AvgCostInterval    *scoring.Interval `json:"avg_cost_usd_slope_interval"`
	Scores             []namedSlope      `json:"scores,omitempty"`
}

// ledgerReport has none of the keys that only an evaluation gives a meaning to.
type ledgerReport struct {
	reportHead
	Runs               []ledgerRun  `json:"runs"`
	Values             []namedSlope `json:"values"`
	Steps              []Step       `json:"steps"`
	AnyTrendRegression bool         `json:"any_trend_regression"`
}

type ledgerRun struct {
	ID        string              `json:"run_id"`
	Timestamp string              `json:"timestamp"`
	Gate      string              `json:"gate"`
	Subject   string              `json:"subject"`
	Commit    string              `json:"commit,omitzero"`
	Branch    string              `json:"branch,omitzero"`
	Verdict   scoring.Verdict     `json:"verdict"`
	Accepted  bool                `json:"accepted,omitzero"`
	Values    map[string]*float64 `json:"values"`
}

type namedSlope struct {
	Name          Metric            `json:"name"`
	Slope         *float64          `json:"slope"`
	SlopeInterval *scoring.Interval `json:"slope_interval"`
	Direction     Direction         `json:"direction"`
	Regression    bool              `json:"regression"`
}

func (f Fit) slopeNamed(name Metric) namedSlope {
	return namedSlope{name, f.Slope, f.SlopeInterval, f.Direction, f.Regression}
}

// MarshalJSON returns the JSON report of argate trend, for a folder or a ledger.
func (a *Analysis) MarshalJSON() ([]byte, error) {
	options := json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	head := reportHead{
		scoring.SchemaVersion, "trend", a.Verdict, a.Findings, a.Warnings, a.window, a.Confidence, a.ConfidenceReason,
	}
	if a.OfLedger {
		return json.Marshal(a.ledgerReport(head), options)
	}
	return json.Marshal(a.folderReport(head), options)
}

func (a *Analysis) regresses() bool {
	return slices.ContainsFunc(a.Fits, func(fit Fit) bool { return fit.Regression })
}

func (a *Analysis) folderReport(head reportHead) folderReport {
	r := folderReport{
		reportHead: head, Line: a.Line, OtherRuns: a.otherRuns, Runs: a.Runs, Steps: a.Steps,
		FlakiestCases: a.FlakiestCases, AnyTrendRegression: a.regresses(), Scores: a.scoreSlopes(),
	}
	for _, fit := range a.Fits {
		switch fit.Metric {
		case PassRate:
			r.PassRateSlope, r.PassRateInterval, r.PassRateDirection, r.PassRateRegression = fit.rounded()
		case AvgLatency:
			r.AvgLatencySlope, r.AvgLatencyInterval, r.AvgLatencyDirection, r.AvgLatencyRegression = fit.rounded()
		case P95Latency:
			r.P95LatencySlope, r.P95LatencyInterval, r.P95LatencyDirection, r.P95LatencyRegression = fit.rounded()
		case AvgCost:
			r.AvgCostSlope, r.AvgCostInterval, r.AvgCostDirection, r.AvgCostRegression = fit.rounded()
		}
	}
	r.AnyRegression = r.PassRateRegression
	if r.PassRateSlope == nil { // As the Python tool reports it.
		r.PassRateSlope, r.PassRateDirection = new(0.0), Stable
	}
	return r
}

func (f Fit) rounded() (slope *float64, interval *scoring.Interval, direction Direction, regresses bool) {
	round := func(value float64) float64 { return figure.Round(value, 6) }
	if f.Slope != nil {
		slope = new(round(*f.Slope))
		interval = &scoring.Interval{Low: round(f.SlopeInterval.Low), High: round(f.SlopeInterval.High)}
	}
	return slope, interval, f.Direction, f.Regression
}

func (a *Analysis) ledgerReport(head reportHead) ledgerReport {
	report := ledgerReport{reportHead: head, Steps: a.Steps, AnyTrendRegression: a.regresses()}
	for _, r := range a.Runs {
		report.Runs = append(report.Runs,
			ledgerRun{r.ID, r.Timestamp, r.Gate, r.Subject, r.Commit, r.Branch, r.Verdict, r.Accepted, r.Values})
	}
	for _, fit := range a.Fits {
		report.Values = append(report.Values, fit.slopeNamed(fit.Metric))
	}
	return report
}
