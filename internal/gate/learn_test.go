package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

const latencySpec = "global: {minimum_pass_rate: 0, allowed_regression: 1, max_avg_latency_regression_pct: 0.2}"

// timedRun has ten cases that take some time. The first few fail their call at once.
func timedRun(ms float64, errors int) []scoring.Result {
	results := trials(strings.Repeat("1 ", 10))
	for i := range results {
		if results[i].LatencyMS = &ms; i < errors {
			results[i] = scoring.Result{ID: results[i].ID, Error: "HTTP 503", LatencyMS: new(1.0)}
		}
	}
	return results
}

func TestQuickErrorsHideNoRiseAndSetNoLevel(t *testing.T) {
	memory := &gate.Memory{}
	memory.Learn(evaluate(t, latencySpec, nil, timedRun(100, 0)...))
	e := evaluate(t, latencySpec, gate.OfHistory(memory), timedRun(150, 5)...)
	if memory.Learn(e); e.Verdict != scoring.Fail || *memory.Latest.AvgLatencyMS != 100 {
		t.Errorf("got %s, and the latest latency %v\n%s", e.Verdict, *memory.Latest.AvgLatencyMS, said(e))
	}
}

func TestARunWithManyErrorsSpendsNoAcceptanceOfARise(t *testing.T) {
	for errors, spent := range map[int]int{0: 1, 5: 0} {
		memory := &gate.Memory{}
		memory.Learn(evaluate(t, latencySpec, nil, timedRun(100, 0)...))
		run := evaluate(t, latencySpec, nil, timedRun(150, errors)...)
		run.Acceptances = []spec.Acceptance{{ID: "a", Reason: "A larger model", Rises: []string{"latency"}}}
		if memory.Learn(run); len(memory.Series[0].Spent) != spent {
			t.Errorf("with %d errors, it spent %v", errors, memory.Series[0].Spent)
		}
	}
}

func TestAnotherSuitesRunIsNotLearned(t *testing.T) {
	memory := &gate.Memory{}
	memory.Learn(evaluate(t, "", nil, trials("1 1")...))
	if memory.Learn(evaluate(t, "", nil, scoring.Result{ID: "other", Passed: new(true)})); len(memory.Cases) != 2 {
		t.Errorf("it knows %d cases", len(memory.Cases))
	}
}

func TestAcceptingAThinLossEndsTheSuitesBreak(t *testing.T) {
	const specText = "global: {minimum_pass_rate: 0}"
	for _, isAccepted := range []bool{false, true} {
		memory := &gate.Memory{}
		memory.Learn(evaluate(t, specText, nil, trials(strings.Repeat("1111111110 ", 60))...))
		reference := gate.OfHistory(memory)
		reference.Accepts = isAccepted
		memory.Learn(evaluate(t, specText, reference, trials(strings.Repeat("1111111000 ", 60))...))
		if memory.InBreak == isAccepted {
			t.Errorf("accepted: %v, and the suite has a break: %v", isAccepted, memory.InBreak)
		}
	}
}

func TestARunThatLostSomeCasesStillTeachesTheRest(t *testing.T) {
	memory := &gate.Memory{}
	memory.Learn(evaluate(t, "", nil, trials("1 1")...))
	if memory.Learn(evaluate(t, "", nil, trials("1")...)); memory.Level(memory.Cases[0]).Trials != 2 {
		t.Errorf("its level is %v", memory.Level(memory.Cases[0]))
	}
}

func TestALevelFollowsTheRunsUnlessItHasALimit(t *testing.T) {
	for specText, follows := range map[string]bool{"": true, latencySpec: false} {
		memory := &gate.Memory{}
		for run := range 20 {
			memory.Learn(evaluate(t, specText, nil, timedRun(100+10*float64(run/10), 0)...))
		}
		if level := memory.Cases[0].LatencyMS(); (level > 100) != follows {
			t.Errorf("%q: the level is %v", specText, level)
		}
	}
}

func TestAnOutageInQuarantineCountsAgainstNoLimit(t *testing.T) {
	const specText = "global: {max_broken_cases: 0}\ncases: [{id: c0%s}, {id: c1}]"
	before := evaluate(t, fmt.Sprintf(specText, ""), nil, trials("1 1")...)
	e := evaluate(t, fmt.Sprintf(specText, ", quarantine: {until: 2999-01-01, reason: x}"), gate.OfRun(before),
		timedRun(1, 1)[:2]...)
	if e.Verdict != scoring.Pass {
		t.Errorf("got %s\n%s", e.Verdict, said(e))
	}
}

func TestACaseThatTakesARemovedOnesInputKeepsItsOwnRecord(t *testing.T) {
	before := evaluate(t, "cases: [{id: c0, input: a}, {id: c1, input: b}]", nil, trials("1 0")...)
	e := evaluate(t, "cases: [{id: c0, input: b}]", gate.OfRun(before), trials("0")...)
	if got := fmt.Sprint(e.Comparison.Broken, e.Comparison.Removed); got != "[c0] [c1]" {
		t.Errorf("broken and removed are %s", got)
	}
}
