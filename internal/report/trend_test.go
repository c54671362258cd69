package report

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/trend"
)

func renderedTrend(t *testing.T, history *trend.History, f Format) string {
	t.Helper()
	var out strings.Builder
	analysis := history.Analyze(trend.Options{Window: 10, FailOn: []trend.Metric{trend.PassRate}})
	if err := FromTrend(analysis).Write(&out, f, Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// patchyHistory mixes the runs of two tools, with gaps in their telemetry.
func patchyHistory() *trend.History {
	return &trend.History{
		Runs: []trend.Run{
			{Number: 1, ID: "<b>first|run</b>", Figures: scoring.Figures{PassRate: 0.95, AvgLatencyMS: new(800.0)},
				GatePassed: true, Verdict: scoring.Pass},
			{Number: 2, ID: "b", Timestamp: "2026-05-02T18:00:00+09:00", Figures: scoring.Figures{PassRate: 0.9},
				GatePassed: true, Verdict: scoring.Pass},
			{
				Number: 3, ID: "c", Timestamp: "2026-05-03T09:00:00Z", Commit: "9f2c41d07be35a88",
				Verdict: scoring.Warn, GatePassed: true,
				Figures: scoring.Figures{PassRate: 0.91, AvgLatencyMS: new(870.0)},
			},
			{Number: 4, ID: "d", Timestamp: "2026-05-04T09:00:00Z",
				Figures: scoring.Figures{PassRate: 0.78, AvgLatencyMS: new(990.0), AvgCostUSD: new(0.002)}},
		},
		Warnings: []string{"Skipped history/e.json:4: the file is cut off; restore the file or delete it"},
	}
}

func TestTrendGolden(t *testing.T) {
	for name, format := range map[string]Format{"trend.json": JSON, "trend.txt": Table, "trend.md": Markdown,
		"trend.xml": JUnit} {
		checkGolden(t, name, renderedTrend(t, patchyHistory(), format))
	}
	checkGolden(t, "trend-empty.md", renderedTrend(t, &trend.History{}, Markdown))
}

func TestTrendShowsStepsAndFlakyCases(t *testing.T) {
	history := &trend.History{}
	for i, rate := range []float64{0.91, 0.9, 0.92, 0.9, 0.91, 0.8, 0.81} {
		id := string(rune('a' + i))
		history.Runs = append(history.Runs, trend.Run{Number: i + 1, ID: id, Commit: id + "f2c41d07be3",
			Figures: scoring.Figures{PassRate: rate}, GatePassed: true, Verdict: scoring.Pass})
	}
	analysis := history.Analyze(trend.Options{Confidence: 0.95})
	analysis.FlakiestCases = []trend.FlakyCase{{ID: "<i>refund|window</i>", Passes: 4, Trials: 7, Flips: 5}}
	report := FromTrend(analysis)
	var out strings.Builder
	if err := report.Write(&out, Markdown, Options{}); err != nil {
		t.Fatal(err)
	}
	checkGolden(t, "trend-step.md", out.String())
	if charts := report.document().charts; len(charts) != 1 || !slices.Equal(charts[0].StepsAt, []int{5}) {
		t.Errorf("got %+v, want one chart with a step at 5", charts)
	}
}

func TestTrendChartsSkipGaps(t *testing.T) {
	latency := FromTrend(patchyHistory().Analyze(trend.Options{})).document().charts[1].Points
	if gap := latency[1]; gap.Value != nil || gap.Band != nil {
		t.Errorf("got %+v for a run with no latency", gap)
	}
	// The middle of 800, 870 and 990 is fitted at their mean.
	if b := latency[2].Band; math.Abs(b.Fitted-2660.0/3) > 1e-9 || b.Low >= b.Fitted || b.High <= b.Fitted {
		t.Errorf("got the band %+v", b)
	}
}

func TestTrendHeadline(t *testing.T) {
	run := trend.Run{Figures: scoring.Figures{PassRate: 1}}
	for want, runs := range map[string][]trend.Run{
		"PASS: 1 run, too few for a trend\n": {run},
		"PASS: no regression in the last 3 runs\n" +
			"  - The plain limits apply, as the history records no cases; --confidence 0.95 allows for noise\n": {run,
			run, run},
	} {
		if got := renderedTrend(t, &trend.History{Runs: runs}, Summary); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSparkline(t *testing.T) {
	gap := math.NaN()
	step := make([]float64, 10*longestSparkline)
	for i := range len(step) / 2 {
		step[i] = 1
	}
	tests := []struct {
		name   string
		values []float64
		want   string
	}{
		{"nothing", nil, ""},
		{"a ramp", []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7}, "▁▂▃▄▅▆▇█"},
		{"level", []float64{0.9, 0.9, 0.9}, "▄▄▄"},
		{"zeros", []float64{0, 0, 0}, "▄▄▄"},
		{"noise", []float64{1000, 1002, 999}, "▄▄▄"},
		{"gaps", []float64{gap, 1, gap, 2}, "·▁·█"},
		{"extremes", []float64{-math.MaxFloat64, math.MaxFloat64}, "▁█"},
		{"too long", step, strings.Repeat("█", longestSparkline/2) + strings.Repeat("▁", longestSparkline/2)},
	}
	for _, test := range tests {
		values := make([]*float64, len(test.values))
		for i, value := range test.values {
			if !math.IsNaN(value) {
				values[i] = &value
			}
		}
		if got := sparkline(values); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
