package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argate/argate/internal/gate"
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

func TestScoresOverAHistory(t *testing.T) {
	for _, test := range []struct {
		limit    string
		levels   []float64
		verdicts string
	}{
		{"allowed_drop: 0.03", []float64{0.9, 0.9, 0.9, 0.7, 0.7, 0.7, 0.7, 0.9},
			"warn pass pass fail fail fail fail pass"},
		{"allowed_drop: 0.03", []float64{0.6, 0.6, 0.6, 0.6, 0.6, 0.9, 0.9, 0.9, 0.8},
			"warn pass pass pass pass pass pass pass fail"},
		{"allowed_drop: 0.03", []float64{0.6, 0.6, 0.6, 0.6, 0.6, 0.6, 0.7, 0.6},
			"warn pass pass pass pass pass pass pass"},
		{"allowed_drop: 0.01", []float64{0.9, 0.88}, "warn warn"},
		{"allowed_drop: 0.03", []float64{0.9, 0.9, 0.895, 0.89, 0.885, 0.88, 0.87, 0.86, 0.85},
			"warn pass pass pass pass pass pass pass fail"},
		{"allowed_drop: 0.5", []float64{-2, -2, -2.2, -4}, "warn pass pass fail"},
		{"allowed_rise: 0.03", []float64{0, 0, 0, 0.2, 0}, "warn pass pass fail pass"},
	} {
		known := &gate.Memory{}
		var verdicts []string
		for _, level := range test.levels {
			e := evaluate(t, "{global: {confidence: 0.95}, scores: {f: {"+test.limit+"}}}", gate.OfHistory(known),
				scored(level, 0, nil)...)
			known.Learn(e)
			verdicts = append(verdicts, string(e.Verdict))
		}
		if got := strings.Join(verdicts, " "); got != test.verdicts || known.Validate() != nil {
			t.Errorf("%s over %v: got %s, want %s (%v)", test.limit, test.levels, got, test.verdicts, known.Validate())
		}
	}
}

// A score that only checks give is due from the cases that had it.
func TestAScoreLostFromTheBaseline(t *testing.T) {
	const text = "scores: {f: {allowed_drop: 0.03}}"
	known := &gate.Memory{}
	before := evaluate(t, text, nil, scored(0.9, 0, nil)...)
	known.Learn(before)
	for i := range 5 {
		before.Cases[i].Scores = nil
	}
	e := decide(before, gate.OfHistory(known))
	if reason := e.Summary.GateReasons[0]; e.Verdict != scoring.Fail ||
		!strings.Contains(reason, "missing from 5 of the 20 cases") {
		t.Errorf("got %s: %s", e.Verdict, reason)
	}
	if again := decide(e, nil); again.Verdict != scoring.Pass {
		t.Errorf("an earlier comparison's finding was kept: %v", again.Summary.GateReasons)
	}
}

func TestAScoreNamedLikeARuleIsStillRequired(t *testing.T) {
	for _, name := range []string{"drift_regression_pct", "x.allowed_regression"} {
		e := evaluate(t, "scores: {"+name+": {max_mean: 5}}", nil, trials("1")...)
		if e.Verdict != scoring.Fail {
			t.Errorf("%s: got %s", name, e.Verdict)
		}
	}
}

func TestAnAcceptedRiseDoesNotExcuseARunWithNoLatency(t *testing.T) {
	const limit = "global: {max_avg_latency_regression_pct: 0.1}"
	known := &gate.Memory{}
	known.Learn(evaluate(t, limit, nil, scoring.Result{ID: "c0", Passed: new(true), LatencyMS: new(100.0)}))
	run := evaluate(t, limit, nil, trials("1")...)
	run.Acceptances = []spec.Acceptance{{ID: "a", Reason: "A larger model", Rises: []string{"latency"}}}
	if e := decide(run, gate.OfHistory(known)); e.Verdict != scoring.Fail {
		t.Errorf("got %s: %s", e.Verdict, said(e))
	}
}
