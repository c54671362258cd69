package evaluate

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/scoring"
)

const (
	pass = scoring.Pass
	warn = scoring.Warn
	hold = scoring.Hold
	fail = scoring.Fail
)

func TestABreakStaysRedLongerThanTheMemory(t *testing.T) {
	r := newRepository(t)
	r.merge(3, healthy)
	r.merge(35, failing(0, 8)).is(fail).breaks(0, 8)
	r.propose(failing(0, 1)).is(warn).breaks(0, 1)
	r.merge(3, healthy).is(pass)
	r.propose(failing(0, 8)).is(fail).breaks(0, 8) // The break was not taken for flakiness.
}

func TestOneFlakeIsLearned(t *testing.T) {
	r := newRepository(t)
	r.merge(5, healthy)
	r.merge(1, failing(0, 1)).is(warn).breaks(0, 1)
	r.merge(1, healthy).is(pass)
	r.propose(failing(0, 1)).is(pass)
}

func TestAFailedCallTeachesNothing(t *testing.T) {
	r := newRepository(t)
	r.global = "max_broken_cases: 0"
	r.merge(5, healthy)
	down := system(healthy).with(0, 20, outage)
	r.merge(3, down).is(hold).breaks(0, 0).says(`"HTTP 503: overloaded" (20 cases)`)
	r.accept(down).is(hold).says("was not accepted")
	r.propose(down.with(30, 38, bad)).is(fail).breaks(30, 38)
	r.propose(failing(4, 5)).is(fail).breaks(4, 5)
	r.propose(healthy).is(pass)
}

func TestUndoingAFixIsABreak(t *testing.T) {
	r := newRepository(t)
	r.merge(10, failing(0, 10))
	r.merge(1, failing(0, 1))
	r.propose(failing(0, 10)).is(fail).breaks(1, 10)
	r.merge(3, healthy)
	r.propose(failing(0, 1)).is(warn).breaks(0, 1)
}

func TestCasesThatNowSeldomPassAddUp(t *testing.T) {
	r := newRepository(t)
	r.merge(10, healthy)
	for run := range 20 {
		r.merge(1, func(id, _ int) string {
			if id < run/2 && (run+id)%4 > 0 {
				return bad
			}
			return good
		})
	}
	r.propose(failing(0, 7)).is(fail).breaks(0, 7)
}

func TestAnEditExcusesOnlyWhatItTouched(t *testing.T) {
	for keys, want := range map[string]scoring.Verdict{
		"expected_all: good, forbidden: zzz":          fail,
		"expected_all: GOOD, checks: [min_words: 3]":  fail,
		"expected_all: good, match: word":             fail,
		"expected_all: [good, extra], min_score: 1":   fail,
		"expected_all: good, input: another question": fail,
		"expected_all: d":                             warn,
		"expected_all: better":                        warn,
	} {
		t.Run(keys, func(t *testing.T) {
			r := newRepository(t)
			r.merge(5, healthy)
			r.edit(0, 8, keys)
			first := r.merge(1, failing(0, 8)).is(want)
			if want == warn {
				first.breaks(0, 0).says(`removed or replaced in 8 cases: "c0"`)
				want = pass
			}
			r.merge(2, failing(0, 8)).is(want)
		})
	}
}

func TestAPhraseThatWasNeverFoundIsNoBreak(t *testing.T) {
	r := newRepository(t)
	r.edit(0, 8, "expected_all: [g, o, d, never]")
	r.merge(5, healthy)
	r.edit(0, 8, "expected_all: [g, o, d, never], min_score: 1")
	r.propose(healthy).is(warn).breaks(0, 0).says("Only edited checks fail in 8 cases")
}

func TestInANoisySuiteANewCheckHasARecordOfItsOwn(t *testing.T) {
	r := newRepository(t)
	r.merge(1, failing(99, 100))
	r.merge(1, healthy)
	r.merge(1, failing(99, 100))
	r.merge(7, healthy)
	r.top = "defaults: {forbidden: um}"
	mumbling := func(first int) system { return system(healthy).with(first, first+10, `"response": "um, good"`) }
	r.merge(1, mumbling(0)).is(warn).breaks(0, 0)
	r.merge(1, mumbling(10)).is(pass)
	r.propose(mumbling(0).with(50, 58, bad)).is(fail).breaks(50, 58)
}

func TestRemovingAFailingCheckOffsetsNoBreak(t *testing.T) {
	r := newRepository(t)
	r.edit(0, 10, "expected_all: good, checks: [min_words: 3]")
	r.merge(5, healthy)
	clear(r.keys)
	r.propose(failing(20, 28)).is(fail).breaks(20, 28).says("removed or replaced in 10 cases")
}

func TestAChangedJudgeIsPointedOut(t *testing.T) {
	r := newRepository(t)
	r.cases, r.top = 2, `judge: {command: "echo '{\"reason\": \"fine\", \"verdict\": \"pass\"}'"}`
	r.edit(0, 1, "checks: [judge: polite]")
	r.merge(2, healthy).is(pass)
	r.top = strings.Replace(r.top, "fine", "good", 1)
	r.merge(1, healthy).is(warn).says(`The judge changed, so rubrics are not compared. A check was removed or ` +
		`replaced in 1 case: "c0"`)
	r.propose(healthy).is(pass)
}

func TestAcceptingMovesOnlyWhatChanged(t *testing.T) {
	r := newRepository(t)
	r.global = "max_avg_latency_regression_pct: 0.15"
	r.merge(10, taking(1000))
	intended := func(ms float64) system { return taking(ms).with(20, 28, bad+`, "latency_ms": 1000`) }
	r.accept(intended(1140)).is(pass)
	r.propose(intended(1000)).is(pass)
	r.propose(intended(1000).with(0, 4, bad)).is(fail).breaks(0, 4)
	r.propose(intended(1300)).is(fail).says("Average latency rose")
	r.accept(intended(2000)).is(pass)
	r.propose(intended(2000)).is(pass)
	r.propose(intended(2000).with(0, 4, bad)).is(fail).breaks(0, 4)
}

func TestLatencyThatCreepsAddsUp(t *testing.T) {
	r := newRepository(t)
	r.global = "max_avg_latency_regression_pct: 0.15"
	r.merge(10, taking(1000))
	for run := 1; run <= 40; run++ {
		want := pass
		if run >= 15 {
			want = fail
		}
		r.merge(1, taking(1000*math.Pow(1.01, float64(run)))).is(want)
	}
	r.merge(1, taking(500)).is(pass)
	r.propose(taking(1000)).is(fail)
}

func TestLatencyWithNoLimitFollowsTheRuns(t *testing.T) {
	r := newRepository(t)
	r.cases = 10
	r.merge(10, taking(1000))
	r.merge(25, taking(2000))
	r.global = "max_avg_latency_regression_pct: 0.15"
	r.propose(taking(2000)).is(pass)
}

func TestChangesToTheCasesWarnOnce(t *testing.T) {
	r := newRepository(t)
	r.merge(5, healthy)
	r.merge(1, failing(92, 100)).is(fail)
	r.cases = 92
	r.merge(1, healthy).is(warn).says(`lacks 8 cases of the baseline: "c92"`)
	r.merge(1, healthy).is(pass)
	r.cases = 100
	r.propose(failing(92, 100)).is(fail) // Removing and restoring hides nothing.
	r.cases = 101
	r.merge(1, failing(100, 101)).is(warn).says(`1 case failed, with no earlier run to compare with: "c100"`)
	r.merge(1, failing(100, 101)).is(pass)
}

func TestASideBranchDoesNotMoveTheTrunk(t *testing.T) {
	for _, trunk := range []string{"main", "develop"} {
		r := newRepository(t)
		r.checkOut(trunk)
		r.merge(5, healthy)
		r.checkOut("experiment")
		r.propose(failing(0, 8)).is(fail)
		r.accept(failing(0, 8))
		r.merge(2, failing(0, 8)).is(pass)
		r.checkOut(trunk)
		r.propose(failing(0, 8)).is(fail).breaks(0, 8)
	}
}

func TestARunFromTheFutureHidesNothing(t *testing.T) {
	r := newRepository(t)
	r.merge(5, healthy)
	r.replaceIn(r.runs()[4], `"timestamp": "20`, `"timestamp": "29`)
	r.propose(failing(0, 8)).is(fail).says("is in the future")
	r.accept(failing(0, 8))
	r.propose(failing(0, 8)).is(pass)
}

func TestABaselineReadsOnlyTheNewestRun(t *testing.T) {
	r := newRepository(t)
	r.merge(5, failing(0, 1))
	runs := r.runs()
	for _, path := range runs[:4] {
		r.replaceIn(path, `{"id":"c5"`, `{"id"::"c5"`)
	}
	if v := r.propose(failing(0, 9)).is(fail); len(v.Warnings) > 0 || v.Comparison.BaselineRuns != 5 {
		t.Errorf("stands on %d runs, with warnings %q", v.Comparison.BaselineRuns, v.Warnings)
	}
}

func TestDamageCostsOnlyItsOwnRun(t *testing.T) {
	r := newRepository(t)
	r.merge(5, healthy)
	r.replaceIn(r.runs()[4], `"level":"1`, `"level":"7`)
	r.propose(failing(0, 8)).is(fail).says("memory of earlier runs is damaged")
	for _, path := range r.runs() {
		r.write(path, "version https://git-lfs.github.com/spec/v1\n")
	}
	r.refuses(healthy, "none of the history's files can be read")
	r.must(os.Rename("h", "inner"))
	r.must(os.Mkdir("h", 0o777))
	r.must(os.Rename("inner", "h/history"))
	r.refuses(healthy, `holds "history" and no run`)
}

func TestDeletingARunUndoesIt(t *testing.T) {
	r := newRepository(t)
	r.merge(5, healthy)
	r.accept(failing(0, 8))
	r.merge(1, failing(0, 8)).is(pass)
	r.must(os.Remove(r.runs()[5]))
	r.propose(failing(0, 8)).is(fail)
}

func TestRunsRecordedAtOnceAllCount(t *testing.T) {
	r := newRepository(t)
	r.merge(5, healthy)
	r.accept(failing(0, 8))
	accepted := r.runs()[5]
	r.must(os.Rename(accepted, "aside"))
	r.merge(1, failing(0, 8)).is(fail)
	r.must(os.Rename("aside", accepted))
	if v := r.propose(failing(0, 8)).is(pass); v.Comparison.BaselineRuns != 7 {
		t.Errorf("stands on %d runs, want 7", v.Comparison.BaselineRuns)
	}
}

func TestAStoredRunComparesAsTheLiveOneDid(t *testing.T) {
	r := newRepository(t)
	r.global = "max_broken_cases: 3"
	r.merge(1, healthy)
	before := r.runs()[0]
	r.edit(0, 4, "expected_all: better")
	r.edit(4, 12, "expected_all: good, forbidden: zzz")
	live := r.judge(failing(0, 10).with(20, 22, outage), Past{Baseline: before, History: "h"}).is(fail).breaks(4, 10)

	stored, err := history.Read(r.runs()[1])
	r.must(err)
	baseline, err := history.LoadBaseline(before, history.Lineage{}, 0)
	r.must(err)
	again := wording.Conclude(gate.Decide(stored.Evaluation, baseline))
	if got, want := strings.Join(again.Summary.GateReasons, "\n"),
		strings.Join(live.Summary.GateReasons, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestARunThatCannotBeRecordedHasNoVerdict(t *testing.T) {
	r := newRepository(t)
	r.write("file", "")
	if e, err := r.try(healthy, Past{History: filepath.Join("file", "h")}); e != nil || err == nil {
		t.Errorf("got %v, %v", e, err)
	}
}

func TestAnOpenBreakIsNotHiddenAndFixesPayForIt(t *testing.T) {
	for _, hasConfidence := range []bool{true, false} {
		r := newRepository(t)
		r.cases, r.lacksConfidence = 20, !hasConfidence
		r.merge(5, failing(18, 20))
		r.merge(4, failing(18, 20).with(0, 2, bad)).is(fail)
		r.propose(failing(18, 20).with(0, 2, bad)).is(fail).says("earlier runs still cost the pass rate 10 points")
		r.propose(failing(18, 20).with(0, 2, outage)).is(hold)
		r.merge(1, failing(0, 2)).is(warn).breaks(0, 2)
		r.merge(3, failing(0, 2)).is(pass)
	}
}

func TestABreakAfterOneRunTurnsRed(t *testing.T) {
	r := newRepository(t)
	r.cases = 20
	r.merge(1, healthy)
	r.merge(1, failing(0, 4)).is(warn)
	r.merge(2, failing(0, 4)).is(fail).breaks(0, 4)
}

func TestWithoutConfidenceARetryChangesNoVerdict(t *testing.T) {
	r := newRepository(t)
	r.lacksConfidence, r.global = true, "max_avg_latency_regression_pct: 0.15"
	r.merge(3, taking(100))
	r.propose(taking(100).with(0, 1, outage+`, "latency_ms": 60000`)).is(hold)
	r.edit(0, 8, "expected_all: good, forbidden: goo")
	r.merge(1, taking(100)).is(warn)
	r.merge(3, taking(100).with(10, 13, bad)).is(fail).breaks(10, 13)
}

func TestKeepingTheReasoningExcusesOnlyWhatItCauses(t *testing.T) {
	r := newRepository(t)
	r.edit(0, 100, "expected_all: good, forbidden: hmm")
	musing := system(healthy).with(10, 20, good+`, "thinking": "hmm"`)
	r.merge(5, musing)
	r.top = "defaults: {keep_thinking: true}"
	r.propose(musing.with(0, 4, bad)).is(fail).breaks(0, 4)

	hidden := musing.with(30, 40, bad+`, "thinking": "good"`)
	r.must(os.RemoveAll("h"))
	r.merge(5, hidden)
	r.top = ""
	r.propose(hidden).is(warn).breaks(0, 0)
}

func TestADeletedSuiteLeavesItsNeighbourAlone(t *testing.T) {
	r := newRepository(t)
	r.merge(3, healthy)
	r.specFile = "second.yaml"
	r.accept(failing(0, 50))
	r.merge(3, failing(0, 50))
	r.must(os.Remove("second.yaml"))
	r.specFile = "argate.yaml"
	r.propose(failing(0, 10)).is(fail).breaks(0, 10)
}

func TestARenamedTrunkKeepsItsHistory(t *testing.T) {
	r := newRepository(t)
	r.checkOut("develop")
	r.merge(2, healthy)
	r.checkOut("main")
	r.propose(failing(0, 50)).is(warn).says("of other branches")
	r.checkOut("develop")
	r.merge(8, healthy)
	r.checkOut("main")
	r.merge(2, failing(0, 50)).is(fail)
}
