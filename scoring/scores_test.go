package scoring_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// scored returns 20 results with a score "f" around level, after edit has changed the first few.
func scored(level float64, few int, edit func(*scoring.Result)) (results []scoring.Result) {
	for i := range 20 {
		r := scoring.Result{ID: fmt.Sprint(i), Scores: map[string]float64{"f": level + float64(i%2*2-1)/100}}
		if i < few {
			edit(&r)
		}
		results = append(results, r)
	}
	return results
}

func TestLimitsOnScores(t *testing.T) {
	unscored := func(r *scoring.Result) { r.Scores["f"] = math.NaN() }
	failedCall := func(r *scoring.Result) { r.Error, r.Scores["f"] = "503", 0 }
	for _, test := range []struct {
		keys    string
		results []scoring.Result
		verdict scoring.Verdict
		says    string
	}{
		{"f: {min_mean: 80%}", scored(0.8, 0, nil), scoring.Pass, ""},
		{"f: {min_mean: 0.8}", scored(0.7, 0, nil), scoring.Fail,
			`is 0.7, below the minimum of 0.8. Worst first: "0", "2"`},
		{"f: {max_mean: -2}", scored(-1, 0, nil), scoring.Fail, "is -1, above the cap of -2"},
		{"F: {min_mean: 0.8}", scored(0.9, 0, nil), scoring.Fail, `did you mean "f"?`},
		{"f: {min_mean: 0.8}, other: ", scored(0.9, 0, nil), scoring.Fail, `"other" is gated, but no result has it`},
		{"f: {min_mean: 0.8}", scored(0.9, 2, unscored), scoring.Warn, "missing from 2 of 20"},
		{"f: {min_mean: 0.8}", scored(0.9, 3, unscored), scoring.Fail, "missing from 3 of 20"},
		{"f: {min_mean: 0.8, allowed_missing: 15%}", scored(0.9, 3, unscored), scoring.Pass, ""},
		{"f: {min_mean: 0.8}", scored(0.9, 2, failedCall), scoring.Pass, ""},
		{"f: {min_mean: 0.8}", scored(0.9, 4, failedCall), scoring.Hold, "it would be 0.72"},
		{"f: {min_mean: 0.85}", scored(0.9, 2, unscored), scoring.Hold,
			"it would be 0.81 if the missing scores were 0"},
		{"f: {max_mean: 0.15}", scored(0.1, 2, unscored), scoring.Hold,
			"it would be 0.19 if the missing scores were 1"},
		{"f: {min_mean: 0.8}", scored(0.9, 20, failedCall), scoring.Hold, "only because"},
		{"f: {min_mean: 0.8}", scored(0.799, 4, failedCall), scoring.Hold, "only because"},
	} {
		e := evaluate(t, "scores: {"+test.keys+"}", test.results...)
		if reasons := strings.Join(e.Summary.GateReasons, "\n"); e.Verdict != test.verdict ||
			!strings.Contains(reasons, test.says) {
			t.Errorf("%s: got %s, want %s with %q:\n%s", test.keys, e.Verdict, test.verdict, test.says, reasons)
		}
	}
}

func TestScoresThatCountInNoFigure(t *testing.T) {
	e := evaluate(t, "cases: [{id: a}, {id: b, quarantine: {until: 2999-01-01, reason: x}}]",
		scoring.Result{ID: "a", Passed: new(true), Scores: map[string]float64{"f": 1}},
		scoring.Result{ID: "a", Passed: new(true), Scores: map[string]float64{"f": 0}, Round: 2},
		scoring.Result{ID: "b", Passed: new(true), Scores: map[string]float64{"f": 0}})
	if got := e.Summary.Scores["f"]; got != 1 {
		t.Errorf("the mean is %g, want 1", got)
	}
}

func TestScoresInASpec(t *testing.T) {
	for text, want := range map[string]string{
		"{quality: {min: 1, max: 5}}":                 `unknown key "min"`,
		"{quality: 0.8}":                              "needs its limits as a mapping",
		"[a, b]":                                      "must be a mapping",
		"{f: {min_meen: 0.8}}":                        `did you mean "min_mean"`,
		"{f: {min_mean: 0.8}, g: 0.8}":                "needs its limits as a mapping",
		"{f: {min_mean: 0.8, max_mean: 0.7}}":         "no run could pass",
		"{f: {allowed_drop: 0.1, allowed_rise: 0.1}}": "both allowed_drop and allowed_rise",
	} {
		_, err := spec.Parse("s.yaml", []byte("scores: "+text))
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
