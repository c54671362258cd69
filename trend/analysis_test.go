package trend

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/scoring"
)

// gap stands for a run that did not measure the metric.
const gap = -1

// historyOf returns runs in which one metric takes the values.
func historyOf(metric Metric, values ...float64) *History {
	history := &History{}
	for _, value := range values {
		figures := scoring.Figures{PassRate: 1}
		switch {
		case value == gap:
		case metric == PassRate:
			figures.PassRate = value
		case metric == AvgLatency:
			figures.AvgLatencyMS = &value
		case metric == P95Latency:
			figures.P95LatencyMS = &value
		case metric == AvgCost:
			figures.AvgCostUSD = &value
		}
		history.Runs = append(history.Runs, Run{Figures: figures})
	}
	return history
}

func TestFits(t *testing.T) {
	tests := []struct {
		name      string
		metric    Metric
		values    []float64
		direction Direction
		verdict   scoring.Verdict
		evidence  string
	}{
		{"a slide", PassRate, []float64{0.7, 0.687, 0.674}, Declining, scoring.Fail, "-1.3 points a run"},
		{"a climb with noise", PassRate, []float64{0.5, 0.7, 0.6, 0.8}, Improving, scoring.Pass, "+8 points a run"},
		{"level", PassRate, []float64{0.1, 0.7, 0.3, 0.7, 0.1}, Stable, scoring.Pass, "0 points a run"},
		{"at the threshold", PassRate, []float64{0.9, 0.899, 0.898}, Stable, scoring.Pass, "-0.1 points a run"},
		{"past it by less than the report's rounding", PassRate, []float64{0.9, 0.899, 0.8979996}, Declining,
			scoring.Fail, "-0.10002 points a run"},
		{"gaps are closed up", AvgLatency, []float64{100, gap, 120, gap, gap, 140}, Increasing, scoring.Fail,
			"+20 ms a run"},
		{"latency at the threshold", AvgLatency, []float64{1023.1, 1024.1, 1025.1}, Stable, scoring.Pass,
			"+1 ms a run"},
		{"faster", P95Latency, []float64{300, 200, 100}, Decreasing, scoring.Pass, "-100 ms a run"},
		{"two values", P95Latency, []float64{100, gap, 900}, InsufficientData, scoring.Skipped, "measured in 2 runs"},
		{"cost at the threshold", AvgCost, []float64{0.02, 0.020001, 0.020002}, Stable, scoring.Pass,
			"+$0.000001 a run"},
		{"dearer", AvgCost, []float64{0, 0.002, 0.004}, Increasing, scoring.Fail, "+$0.002 a run"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			analysis := historyOf(test.metric, test.values...).Analyze(Options{FailOn: []Metric{test.metric}})
			i := map[Metric]int{PassRate: 0, AvgLatency: 1, P95Latency: 2, AvgCost: 3}[test.metric]
			fit, finding := analysis.Fits[i], analysis.Findings[i]
			if fit.Direction != test.direction || finding.Verdict != test.verdict || finding.Evidence != test.evidence {
				t.Errorf("got %s, %s, %q; want %s, %s, %q",
					fit.Direction, finding.Verdict, finding.Evidence, test.direction, test.verdict, test.evidence)
			}
		})
	}
}

func TestReportOfHugeValuesIsFinite(t *testing.T) {
	analysis := historyOf(AvgLatency, 0, math.MaxFloat64, math.MaxFloat64).Analyze(Options{})
	if _, err := json.Marshal(analysis); err != nil || math.Abs(*analysis.Fits[1].Slope/math.MaxFloat64-0.5) > 1e-12 {
		t.Errorf("got a slope of %g, and %v", *analysis.Fits[1].Slope, err)
	}
}

func TestVerdict(t *testing.T) {
	sliding, all := []float64{0.1, 1, 0.9, 0.8}, []Metric{PassRate, AvgLatency, P95Latency, AvgCost}
	tests := []struct {
		name    string
		rates   []float64
		options Options
		want    scoring.Verdict
		warning string
	}{
		{"gated", sliding, Options{Window: 3, FailOn: []Metric{PassRate}}, scoring.Fail, ""},
		{"not gated", sliding, Options{Window: 3}, scoring.Warn, ""},
		{"no window", sliding, Options{Window: -1, FailOn: []Metric{PassRate}}, scoring.Pass, ""},
		{"a window wider than the history", sliding, Options{Window: 99}, scoring.Pass, ""},
		{"gated on what was not measured", sliding, Options{Window: 3, FailOn: []Metric{AvgCost}}, scoring.Warn,
			"Average cost was measured in 0 runs"},
		{"a narrow window", sliding, Options{Window: 2, FailOn: all}, scoring.Pass, "widen --window"},
		{"no runs", nil, Options{Window: 10, FailOn: all}, scoring.Pass, "the history has 0"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			history := historyOf(PassRate, test.rates...)
			analysis := history.Analyze(test.options)
			if analysis.Verdict != test.want {
				t.Errorf("the verdict is %s, want %s", analysis.Verdict, test.want)
			}
			if test.warning != "" {
				expectWarning(t, analysis.Warnings, test.warning)
			} else if len(analysis.Warnings) > 0 {
				t.Errorf("unwanted warnings: %q", analysis.Warnings)
			}
			if !reflect.DeepEqual(history, historyOf(PassRate, test.rates...)) {
				t.Error("Analyze changed the history")
			}
		})
	}
}

func TestReportKeys(t *testing.T) {
	tests := []struct {
		history *History
		want    string
	}{
		{&History{}, `"runs":[],"steps":[],"flakiest_cases":[],"pass_rate_slope":0,"pass_rate_direction":"stable",` +
			`"pass_rate_regression":false,"avg_latency_ms_slope":null,"avg_latency_ms_direction":"insufficient_data"`},
		{historyOf(PassRate, 1, 1, 1),
			`"warnings":[],"window":0,"confidence_reason":"no_cases","runs":[{"run_id":"","timestamp":"",` +
				`"pass_rate":1,"avg_latency_ms":null,"p95_latency_ms":null,"avg_cost_usd":null,"gate_passed":false},`},
		{historyOf(PassRate, 1, 1, 0.9999999), `"pass_rate_slope":0,`},
		{historyOf(PassRate, 1, 1, 1.0/3),
			`"pass_rate_slope":-0.333333,"pass_rate_direction":"declining","pass_rate_regression":true`},
		{historyOf(PassRate, 1, 0.9, 0.8),
			`"pass_rate_slope_interval":{"low":-0.359364,"high":0.159364},"avg_latency_ms_slope_interval":null`},
		{historyOf(PassRate, 1, 1, 0), `"any_regression":true,"any_trend_regression":true`},
		{historyOf(AvgLatency, 0, 5, 10),
			`"avg_latency_ms_slope":5,"avg_latency_ms_direction":"increasing","avg_latency_regression":true`},
		{historyOf(P95Latency, 0, 5, 10),
			`"p95_latency_ms_slope":5,"p95_latency_ms_direction":"increasing","p95_latency_regression":true`},
		{historyOf(AvgCost, 0, 5, 10),
			`"avg_cost_usd_slope":5,"avg_cost_usd_direction":"increasing","avg_cost_regression":true,` +
				`"any_regression":false,"any_trend_regression":true`},
	}
	for _, test := range tests {
		report, err := json.Marshal(test.history.Analyze(Options{}))
		if err != nil || !strings.Contains(string(report), test.want) {
			t.Errorf("got %s, %v\nwant it to hold %s", report, err, test.want)
		}
	}
}
