package gate_test

import (
	"testing"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/scoring"
)

func TestOnlyARoundedTotalGetsSlack(t *testing.T) {
	for _, test := range []struct {
		rate         float64
		mayBeRounded bool
		want         scoring.Verdict
	}{{0.6667, true, scoring.Pass}, {0.6667, false, scoring.Fail}, {0.66669, true, scoring.Fail}} {
		totals := gate.Totals{Figures: scoring.Figures{PassRate: test.rate}, MayBeRounded: test.mayBeRounded}
		e := evaluate(t, "global: {minimum_pass_rate: 0, allowed_regression: 0}", &gate.Reference{Totals: &totals},
			trials("1 1 0")...)
		if e.Verdict != test.want {
			t.Errorf("%+v: got %s\n%s", test, e.Verdict, said(e))
		}
	}
}

func TestAHistoryOfTotalsCanGainCasesUnderALimitOnBrokenOnes(t *testing.T) {
	history := &gate.Reference{Totals: &gate.Totals{Figures: scoring.Figures{PassRate: 1}}, Runs: 3}
	if e := evaluate(t, "global: {max_broken_cases: 0}", history, trials("1")...); e.Verdict != scoring.Warn {
		t.Errorf("got %s\n%s", e.Verdict, said(e))
	}
}

func TestACostThatRisesFromNothingIsNoNoise(t *testing.T) {
	const specText = "global: {confidence: 0.95, max_avg_cost_regression_pct: 0.1}"
	costing := func(usd float64) scoring.Result { return scoring.Result{ID: "a", Passed: new(true), CostUSD: &usd} }
	memory := &gate.Memory{}
	for _, step := range []struct {
		usd  float64
		want scoring.Verdict
	}{{0, scoring.Warn}, {0, scoring.Pass}, {0, scoring.Pass}, {1, scoring.Fail}, {0, scoring.Pass}, {1, scoring.Fail}} {
		e := evaluate(t, specText, gate.OfHistory(memory), costing(step.usd))
		if memory.Learn(e); e.Verdict != step.want {
			t.Errorf("%+v: got %s\n%s", step, e.Verdict, said(e))
		}
	}
}
