package evaluate

import (
	"fmt"
	"strings"
	"testing"
)

func TestASteadySuiteGetsNoAllowanceUntilItFlakes(t *testing.T) {
	r := newRepository(t)
	r.cases, r.lacksConfidence = 10, true
	r.merge(3, failing(9, 10))
	r.propose(failing(3, 4).with(9, 10, bad)).is(fail).breaks(3, 4)
	r.merge(2, healthy) // A fix is no flake.
	r.propose(failing(3, 4)).is(fail).breaks(3, 4)
	r.propose(failing(9, 10)).is(fail).breaks(9, 10)

	r.merge(1, failing(0, 1)).is(fail)
	r.merge(1, healthy)
	r.propose(failing(0, 1)).is(pass)
	r.global = "confidence: off"
	r.propose(failing(0, 1)).is(fail)
}

func TestANetGainWarnsOnceAndIsTheLevel(t *testing.T) {
	r := newRepository(t)
	r.merge(8, failing(0, 10))
	r.merge(1, failing(20, 24)).is(warn).breaks(20, 24).says("4 cases broke")
	r.merge(6, failing(20, 24)).is(pass)
	r.propose(failing(0, 10)).is(fail)

	r.global = "max_broken_cases: 0"
	r.merge(3, failing(30, 32)).is(fail).breaks(30, 32)
}

func TestOneFixPaysForOnlyOneBreak(t *testing.T) {
	r := newRepository(t)
	r.merge(8, failing(0, 1))
	r.merge(1, failing(20, 23)).is(warn).breaks(20, 23)
	r.merge(2, failing(20, 23)).is(warn).breaks(21, 23)
}

func TestALoneFixClosesNoOldBreak(t *testing.T) {
	r := newRepository(t)
	r.merge(8, failing(0, 1))
	r.merge(4, failing(0, 2)).is(warn).breaks(1, 2)
	r.merge(4, failing(1, 2)).is(warn).breaks(1, 2)
}

func TestAnErrorOnACaseThatPassedCountsAgainstTheLimit(t *testing.T) {
	r := newRepository(t)
	r.merge(5, failing(0, 5))
	known := failing(0, 5)
	r.propose(known.with(0, 5, outage)).is(pass)
	r.propose(known.with(10, 12, outage)).is(warn).says(`no answer for 2 cases: "c10"`)
	r.propose(known.with(10, 13, outage)).is(hold).breaks(0, 0).says("may be down by 3 points")
}

func TestACaseWithANewIDKeepsItsRecord(t *testing.T) {
	for input, want := range map[string]int{"q%d": 5, "the same for all, not %[2]s": 0} {
		r := newRepository(t)
		for i := range 5 {
			r.keys[i] = fmt.Sprintf("expected_all: good, input: '"+input+"%[2]s'", i, "")
		}
		r.merge(3, healthy)
		r.prefix, r.cases = "renamed", 5
		if v := r.propose(failing(0, 5)); len(v.Comparison.Broken) != want || v.Verdict.Ships() {
			t.Errorf("%s: got %s, with %v broken", input, v.Verdict, v.Comparison.Broken)
		}
	}
}

func TestACheckKeepsItsRecord(t *testing.T) {
	for name, keys := range map[string][2]string{
		"its turn moved": {"turns: [hi, {input: q, expected_all: good}]",
			"turns: [hi, thanks, {input: q, expected_all: good}]"},
		"it became a turn's": {"input: q, expected_all: good", "turns: [hi, {input: q, expected_all: good}]"},
		"its timeout changed": {"checks: [{command: grep -q good, timeout: 5s}]",
			"checks: [{command: grep -q good, timeout: 9s}]"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t)
			r.cases = 10
			r.edit(0, 5, keys[0])
			r.merge(3, healthy)
			r.edit(0, 5, keys[1])
			r.propose(healthy).is(pass)
			r.merge(2, failing(0, 5)).is(fail).breaks(0, 5)
		})
	}
}

func TestACheckThatOneRunLackedKeepsItsRecord(t *testing.T) {
	const judged = "checks: [command: grep -q good]"
	r := newRepository(t)
	r.cases = 12
	r.edit(0, 12, judged)
	r.merge(3, failing(10, 12))
	r.edit(0, 12, "forbidden: zzz")
	r.merge(1, healthy)
	r.edit(0, 12, judged)
	r.propose(failing(10, 12)).breaks(0, 0)
	r.propose(failing(0, 5).with(10, 12, bad)).is(fail).breaks(0, 5)
}

func TestFailingAnEditedCheckThatTheLastAnswerMeetsIsABreak(t *testing.T) {
	for _, keys := range []string{"expected_all: goo", "expected_any: [fine, good]", "checks: [regex: ^go]"} {
		r := newRepository(t)
		r.merge(3, healthy)
		r.edit(0, 100, keys)
		r.merge(3, failing(0, 5)).is(fail).breaks(0, 5)
	}
	r := newRepository(t)
	r.top = "history: {keep_answers: false}"
	r.merge(3, healthy)
	r.edit(0, 100, "expected_all: goo")
	if v := r.propose(failing(0, 5)).is(warn); !strings.Contains(strings.Join(v.Summary.GateReasons, ""),
		"Only edited checks") {
		t.Error(v.Summary.GateReasons)
	}
}

func TestInASteadySuiteNoBreakGoesGreenByItself(t *testing.T) {
	known := failing(27, 30)
	for name, runs := range map[string][]system{
		"reverted, and landed again": {known, known.with(0, 3, bad), known, known.with(0, 3, bad)},
		"soon after a fix": {known, known, known, failing(28, 30), failing(28, 30),
			failing(28, 30).with(0, 1, bad)},
		"beside a smaller fix": {known, failing(28, 30).with(0, 3, bad)},
		"a fix that is undone": {known, known, known, failing(28, 30), known},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t)
			r.cases, r.lacksConfidence = 30, true
			for _, run := range runs[:len(runs)-1] {
				r.merge(1, run)
			}
			for range 5 {
				r.merge(1, runs[len(runs)-1]).is(fail)
			}
		})
	}
}

func TestFixesPayForBreaksOfEarlierRunsAndNotForErrors(t *testing.T) {
	r := newRepository(t)
	r.cases, r.lacksConfidence = 50, true
	r.merge(4, failing(44, 50))
	r.propose(system(healthy).with(0, 3, outage)).is(hold)
	r.merge(1, failing(44, 50).with(0, 4, bad)).is(fail)
	r.merge(1, failing(46, 50).with(0, 4, bad)).is(fail).says("pass rate 4 points")
	r.propose(failing(44, 50)).is(pass) // Reverting both is no break.
	r.merge(1, failing(47, 50).with(1, 4, bad)).is(warn)
	r.merge(3, failing(47, 50).with(1, 4, bad)).is(pass)
}

func TestAYoungSuiteThatChangesBackIsNoisy(t *testing.T) {
	r := newRepository(t)
	r.lacksConfidence = true
	r.merge(1, failing(0, 6))
	r.merge(1, failing(4, 14)).is(fail)
	r.merge(1, failing(0, 2).with(10, 19, bad)).is(pass)
}
