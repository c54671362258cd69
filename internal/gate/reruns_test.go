package gate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/scoring"
)

// inRound is [trials] for a round of argate test.
func inRound(round int, outcomes string) []scoring.Result {
	results := trials(outcomes)
	for i := range results {
		results[i].Round = round
	}
	return results
}

// withControl has the target's first round, and then the control's answers.
func withControl(target, control string) []scoring.Result {
	results := append(inRound(1, target), inRound(2, control)...)
	for i := range results {
		results[i].Variant, results[i].Control = []string{"new", "old"}[results[i].Round-1], "old"
	}
	return results
}

func steadyHistory(t *testing.T, specText string, cases int) *gate.Reference {
	t.Helper()
	memory := &gate.Memory{}
	for range 5 {
		memory.Learn(evaluate(t, specText, nil, trials(strings.Repeat("1 ", cases))...))
	}
	return gate.OfHistory(memory)
}

func TestAControlExcusesABreakOnlyIfItPassesMostOtherCases(t *testing.T) {
	const specText = "global: {minimum_pass_rate: 0}"
	for others, ships := range map[string]bool{"1 1 1 0": true, "1 1 0 0": false} {
		results := withControl("0 0 0 1 1 1 1", "000 000 000 "+others)
		if e := evaluate(t, specText, steadyHistory(t, specText, 7), results...); e.Verdict.Ships() != ships {
			t.Errorf("%s: got %s\n%s", others, e.Verdict, said(e))
		}
	}
}

func TestTheSuitesOpenBreakLowersNoBarAgainstAControl(t *testing.T) {
	const specText = "global: {minimum_pass_rate: 0, confidence: 0.95}"
	results := withControl("0 0 1 1 1 1 1 1 1 1", "111 11 1 1 1 1 1 1 1 1")
	e := evaluate(t, specText, gate.OfHistory(&gate.Memory{InBreak: true}), results...)
	if !e.Verdict.Ships() || e.Comparison.Evidence.EValue < 2 {
		t.Errorf("got %s with an e-value of %v\n%s", e.Verdict, e.Comparison.Evidence.EValue, said(e))
	}
}

// Its first failure would fail the gate, so looking for noise in it could only raise a false alarm.
func TestACriticalCaseThatPassedIsNeverRerun(t *testing.T) {
	const specText = "global: {minimum_pass_rate: 0}\ncases: [{id: c0}, {id: c1, critical: true}, {id: c2}]"
	baseline := gate.OfRun(evaluate(t, specText, nil, trials("1 1 1")...))
	e := evaluate(t, specText, baseline, append(inRound(1, "0 1 1"), inRound(2, "00")...)...)
	if want := []scoring.Doubt{{ID: "c2", Trials: 1}}; !slices.Equal(e.Doubts, want) {
		t.Errorf("got %v, want %v", e.Doubts, want)
	}
}

func TestAControlThatGetsAChangedInputExcusesNothing(t *testing.T) {
	specAsking := func(input string) string {
		return "global: {minimum_pass_rate: 0}\ncases: [{id: c0, input: " + input + "}, {id: c1}, {id: c2}]"
	}
	for input, ships := range map[string]bool{"old": true, "new": false} {
		history := steadyHistory(t, specAsking("old"), 3)
		e := evaluate(t, specAsking(input), history, withControl("0 1 1", "000000 1 1")...)
		if e.Verdict.Ships() != ships {
			t.Errorf("with the %s input: got %s\n%s", input, e.Verdict, said(e))
		}
	}
}

func TestADoubtThatFailedCallsLeaveHoldsTheRun(t *testing.T) {
	const specText = "global: {minimum_pass_rate: 0, allowed_regression: 1}"
	results := append(inRound(1, "0 1 1"), scoring.Result{ID: "c0", Round: 2, Error: "HTTP 503"})
	baseline := gate.OfRun(evaluate(t, specText, nil, trials("1 10 1")...))
	if e := evaluate(t, specText, baseline, results...); e.Verdict != scoring.Hold {
		t.Errorf("got %s\n%s", e.Verdict, said(e))
	}
}
