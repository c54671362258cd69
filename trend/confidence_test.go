package trend

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
)

var confident = Options{Confidence: 0.95, FailOn: []Metric{PassRate, AvgLatency}}

func level(value float64, runs int, then ...float64) []float64 {
	return append(slices.Repeat([]float64{value}, runs), then...)
}

func TestConfidence(t *testing.T) {
	tests := []struct {
		name      string
		metric    Metric
		values    []float64
		direction Direction
		steps     int
		message   string
	}{
		{"flat", PassRate, level(0.9, 10), Stable, 0, "0 points a run"},
		{"a perfect line", PassRate, []float64{0.9, 0.89, 0.88, 0.87, 0.86, 0.85}, Declining, 0, "-1 point a run"},
		{"three runs on a line", PassRate, []float64{0.9, 0.89, 0.88}, Stable, 0, "not significant"},
		{"three latencies on a line", AvgLatency, []float64{800, 810, 820}, Stable, 0, "not significant"},
		{"significant but slight", PassRate, []float64{0.9, 0.8999, 0.8998, 0.8997}, Stable, 0, "-0.01 points"},
		{"noise", PassRate, []float64{0.9, 0.84, 0.91, 0.85, 0.86}, Stable, 0, "not significant"},
		{"a late drop", PassRate, level(0.9, 9, 0.7), Declining, 1, "a step from 90% to 70%"},
		{"a trivial drop", PassRate, level(0.9, 9, 0.895), Stable, 0, "is stable"},
		{"a late rise", PassRate, level(0.7, 9, 0.9), Stable, 1, "not significant"},
		{"one lucky run long ago", PassRate, append(level(1, 1), level(0.9, 9)...), Stable, 1, "not significant"},
		{"a drop that was mended", PassRate, level(0.9, 7, 0.7, 0.7, 0.9), Stable, 0, "not significant"},
		{"slower, with gaps", AvgLatency, level(800, 6, gap, 1200, gap), Increasing, 1, "800 ms to 1200 ms"},
		{"too few", AvgLatency, []float64{1, 900}, InsufficientData, 0, "a trend needs 3"},
	}
	for _, test := range tests {
		a := historyOf(test.metric, test.values...).Analyze(confident)
		i := slices.IndexFunc(a.Fits, func(fit Fit) bool { return fit.Metric == test.metric })
		if a.Fits[i].Direction != test.direction || len(a.Steps) != test.steps ||
			!strings.Contains(a.Findings[i].Message, test.message) {
			t.Errorf("%s: got %q and the steps %v", test.name, a.Findings[i].Message, a.Steps)
		}
		if worse := (measure{}).isWorse(test.direction); a.regresses() != worse ||
			(a.Verdict == scoring.Fail) != worse {
			t.Errorf("%s: got %s, and a regression key of %t", test.name, a.Verdict, a.regresses())
		}
	}
}

func TestThreeRunsShowAFallOfManyTrials(t *testing.T) {
	for trials, want := range map[int]Direction{10: Stable, 100: Declining} {
		history := historyOf(PassRate, 0.9, 0.8, 0.7)
		history.Runs[2].trials = trials
		if got := history.Analyze(confident).Fits[0].Direction; got != want {
			t.Errorf("with %d trials a run, got %s, want %s", trials, got, want)
		}
	}
}

func TestARegressionNamesItsLargestStep(t *testing.T) {
	for want, levels := range map[string][][]float64{
		`a step from 98% to 66% at run 21 (commit "c0ffee1"), then from 66% to 56% at run 31 (commit ` +
			`"c0ffee1")`: {level(0.98, 20), level(0.66, 10), level(0.56, 2)},
		`declining: a step from 90% to 50% at run 31 (commit ` +
			`"c0ffee1")`: {level(0.98, 20), level(0.9, 10), level(0.5, 2)},
		`declining: a step from 98% to 88% at run 43 (commit ` +
			`"c0ffee1")`: {level(0.98, 2), level(0.5, 20), level(0.98, 20), level(0.88, 2)},
		`over 20 runs, with a step from 98% to 66% at run 11 (commit ` +
			`"c0ffee1")`: {level(0.98, 10), level(0.66, 10)},
	} {
		history := historyOf(PassRate, slices.Concat(levels...)...)
		for i := range history.Runs {
			history.Runs[i].Number, history.Runs[i].Commit = i+1, "c0ffee1234"
		}
		if a := history.Analyze(confident); !strings.HasSuffix(a.Findings[0].Message, want) ||
			len(a.Steps) != len(levels)-1 {
			t.Errorf("got %q and the steps %v, want %q", a.Findings[0].Message, a.Steps, want)
		}
	}
}

func TestStepFailsOnlyWithConfidence(t *testing.T) {
	history := historyOf(PassRate, level(0.9, 49, 0.8)...)
	if a := history.Analyze(Options{}); a.Fits[0].Regression || len(a.Steps) != 1 ||
		!history.Analyze(confident).Fits[0].Regression {
		t.Errorf("without confidence, got %s and the steps %v", a.Verdict, a.Steps)
	}
}

func TestAcceptedRunStartsAfresh(t *testing.T) {
	for _, test := range []struct {
		after []float64
		want  scoring.Verdict
	}{{level(0.6, 1), scoring.Pass}, {level(0.6, 5), scoring.Pass}, {[]float64{0.6, 0.59, 0.58, 0.57}, scoring.Fail}} {
		history := historyOf(PassRate, level(0.9, 5, test.after...)...)
		history.Runs[5].Accepted = true
		if a := history.Analyze(confident); a.Verdict != test.want || len(a.Steps) != 1 || !a.Steps[0].Accepted {
			t.Errorf("%v: got %s and the steps %v", test.after, a.Verdict, a.Steps)
		}
		if !history.Analyze(Options{}).Fits[0].Regression {
			t.Errorf("%v: the accepted run changed a verdict without confidence", test.after)
		}
	}
}

func TestBadConfidenceCannotPassASlide(t *testing.T) {
	for _, confidence := range []float64{95, 1, 0.05, -0.5, math.NaN()} {
		if a := historyOf(PassRate, 0.9, 0.7, 0.8).Analyze(Options{Confidence: confidence}); !a.Fits[0].Regression ||
			len(a.Warnings) != 1 {
			t.Errorf("%g: got %s, %q", confidence, a.Verdict, a.Warnings)
		}
	}
}

// TestSimulatedRates reproduces the table in the manual.
func TestSimulatedRates(t *testing.T) {
	const histories, runs, noise = 2000, 10, 0.014
	manual, err := os.ReadFile("../docs/reference/statistics.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, shape := range []struct {
		name        string
		slide, drop float64
		dropAt      int
		least, most float64
	}{
		{"Flat", 0, 0, 0, 0, 5},
		{"Loses 1 point a run", 0.01, 0, 0, 90, 100},
		{"Loses half a point a run", 0.005, 0, 0, 70, 100},
		{"Drops 8 points in the latest run", 0, 0.08, 9, 85, 100},
		{"Drops 5 points for the latest three runs", 0, 0.05, 7, 85, 100},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var plain, sure, stepped float64
		for range histories {
			values := make([]float64, runs)
			for i := range values {
				values[i] = 0.8 + noise*random.NormFloat64() - shape.slide*float64(i)
				if i >= shape.dropAt {
					values[i] -= shape.drop
				}
			}
			history := historyOf(PassRate, values...)
			a := history.Analyze(confident)
			plain += percentIf(history.Analyze(Options{}).Fits[0].Regression) / histories
			sure += percentIf(a.Fits[0].Regression) / histories
			stepped += percentIf(len(a.Steps) > 0) / histories
		}
		row := fmt.Sprintf("| %s | %.1f%% | %.1f%% | %.1f%% |", shape.name, plain, sure, stepped)
		if sure < shape.least || sure > shape.most {
			t.Errorf("%s: %.1f%% regress, want %g to %g", shape.name, sure, shape.least, shape.most)
		}
		if !strings.Contains(string(manual), row) {
			t.Errorf("docs/reference/statistics.md lacks the row\n%s", row)
		}
	}
}

func percentIf(happened bool) float64 {
	if happened {
		return 100
	}
	return 0
}

func TestTheDefaultAllowsForTheNoiseSeen(t *testing.T) {
	flaky := []string{"pass 1111", "pass 0111", "pass 1111", "pass 1111", "pass 1111", "pass 1110"}
	tests := []struct {
		name    string
		runs    []string
		options Options
		reason  Reason
		verdict scoring.Verdict
	}{
		{"a case passed, failed and passed", flaky, Options{}, Flake, scoring.Pass},
		{"before the window", flaky, Options{Window: 3}, Flake, scoring.Pass},
		{"turned off", flaky, Options{Window: 3, Confidence: Off}, TurnedOff, scoring.Warn},
		{"given", flaky, Options{Confidence: 0.99}, Given, scoring.Pass},
		{"mixed trials", []string{"pass 1111", "pass 1111", "pass 111m"}, Options{}, Flake, scoring.Pass},
		{"a case only broke", []string{"pass 1111", "pass 1111", "pass 1110"}, Options{}, NoFlake, scoring.Warn},
		{"an error is no flake", []string{"pass 1111", "hold e111", "pass 1110"}, Options{}, NoFlake, scoring.Warn},
	}
	for _, test := range tests {
		a := historyOfCases(t, test.runs...).Analyze(test.options)
		if a.ConfidenceReason != test.reason || a.Verdict != test.verdict ||
			(a.Confidence == 0.95) != (test.reason == Flake) {
			t.Errorf("%s: got %s at %g, because of %s", test.name, a.Verdict, a.Confidence, a.ConfidenceReason)
		}
	}
}
