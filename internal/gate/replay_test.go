package gate_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/timeline"
	"github.com/argate/argate/scoring"
)

const replaySpec = "global: {minimum_pass_rate: 0, max_avg_latency_regression_pct: 0.1, max_p95_latency_ms: 500}"

const lenient = "global: {minimum_pass_rate: 0, allowed_regression: 0.1}"

// round has a letter for each of 40 cases, and then "P". "1" and "0" are live. "P" and "F" are
// replays that pass and fail as recorded, and "p" and "f" those that were recorded otherwise.
func round(outcomes string) (results []scoring.Result) {
	for i, letter := range outcomes + strings.Repeat("P", 40-len(outcomes)) {
		r := scoring.Result{ID: fmt.Sprint("c", i), Round: 1, LatencyMS: new(100.0), CostUSD: new(0.5)}
		r.Passed, r.Reuse = new(strings.ContainsRune("1Pp", letter)), &scoring.Reuse{Calls: 1}
		if letter > '1' {
			r.Reuse.Reused, r.Reuse.SavedUSD = 1, r.CostUSD
			r.Reuse.Recorded = &scoring.Recorded{Passed: letter == 'P' || letter == 'f'}
		}
		results = append(results, r)
	}
	return results
}

// flakyMemory has six live runs of two trials, in which the first eight cases fail one.
func flakyMemory(t *testing.T) *gate.Memory {
	t.Helper()
	memory, steady := &gate.Memory{}, strings.Repeat("1", 32)
	for range 6 {
		memory.Learn(evaluate(t, replaySpec, nil, append(round("00000000"+steady), round("11111111"+steady)...)...))
	}
	return memory
}

func TestReplaysThatComeOutTheSameAreNoEvidence(t *testing.T) {
	memory := flakyMemory(t)
	run := evaluate(t, replaySpec, gate.OfHistory(memory), round("FFFFFFFF")...)
	if run.Verdict != scoring.Pass || len(run.Doubts) > 0 || run.Summary.AvgLatencyMS != nil {
		t.Errorf("got %s with the doubts %v: %s", run.Verdict, run.Doubts, said(run))
	}
	want := scoring.Savings{Calls: 40, Reused: 40, SavedUSD: new(20.0)}
	if !reflect.DeepEqual(*run.Replay, want) || run.Calls.Total != 0 {
		t.Errorf("saved %+v and spent %+v", *run.Replay, *run.Calls)
	}
	evidence := func() string {
		for _, c := range memory.Cases {
			c.Tracks[0].Course = timeline.Course{} // It only dates breaks.
		}
		text, _ := json.Marshal([]any{memory.Cases, memory.Series})
		return string(text)
	}
	before := evidence()
	memory.Learn(run)
	if after := evidence(); after != before {
		t.Errorf("the history learned from replays:\n%s\n%s", before, after)
	}
}

func TestAnotherOutcomeFromTheSameRepliesIsTheChangesDoing(t *testing.T) {
	passingReruns := func(results []scoring.Result) []scoring.Result {
		for _, r := range results {
			for round := 2; round < 5 && !*r.Passed; round++ {
				results = append(results, scoring.Result{ID: r.ID, Round: round, Passed: new(true)})
			}
		}
		return results
	}
	for outcomes, want := range map[string]scoring.Verdict{
		"ffffffff":     scoring.Fail,
		"PPPPPPPPf":    scoring.Warn, // One flip may be the app's own noise,
		"ppppPPPPffff": scoring.Warn, // and so may flips that go both ways.
		"00000000":     scoring.Pass,
	} {
		run := evaluate(t, replaySpec, gate.OfHistory(flakyMemory(t)), passingReruns(round(outcomes))...)
		if run.Verdict != want {
			t.Errorf("%s: got %s, want %s: %s", outcomes, run.Verdict, want, said(run))
		}
	}
}

func TestAFlipCountsInFullAndALiveFailureDoesNot(t *testing.T) {
	for outcomes, want := range map[string]scoring.Verdict{"ff": scoring.Fail, "00": scoring.Pass} {
		results := append(round(outcomes), scoring.Result{ID: "c0", Round: 2, Passed: new(false)})
		if run := evaluate(t, replaySpec, gate.OfHistory(flakyMemory(t)), results...); run.Verdict != want {
			t.Errorf("%s: got %s, want %s: %s", outcomes, run.Verdict, want, said(run))
		}
	}
}

func TestABreakStaysOpenThroughReplays(t *testing.T) {
	memory := flakyMemory(t)
	memory.Learn(evaluate(t, replaySpec, nil, round("PPPPPPPPffffffff")...))
	run := evaluate(t, replaySpec, gate.OfHistory(memory), round("PPPPPPPPFFFFFFFF")...)
	if run.Verdict != scoring.Fail || len(run.Comparison.Broken) != 8 || len(run.Doubts) > 0 {
		t.Errorf("got %s with the doubts %v: %s", run.Verdict, run.Doubts, said(run))
	}
	for i, want := range map[int]bool{0: false, 8: true, 20: false} {
		if memory.NeedsEvidence(memory.Cases[i]) != want {
			t.Errorf("case %d needs evidence: want %v", i, want)
		}
	}
}

func TestAShortRecordNeedsEvidence(t *testing.T) {
	memory := &gate.Memory{}
	for runs := 1; runs <= 4; runs++ {
		memory.Learn(evaluate(t, replaySpec, nil, round(strings.Repeat("1", 40))...))
		if memory.NeedsEvidence(memory.Cases[0]) != (runs < 4) {
			t.Errorf("wrong after %d runs", runs)
		}
	}
}

func TestCapsHoldReplaysToTheirRecordedTimes(t *testing.T) {
	results := round("1")
	results[0].LatencyMS = new(600.0)
	if run := evaluate(t, "global: {max_avg_latency_ms: 200}", nil, results...); run.Verdict != scoring.Pass {
		t.Errorf("one slow case that was touched stood for the suite: %s", said(run))
	}
}

func TestALoneFlipIsRerunBeforeItBlocks(t *testing.T) {
	results := append(round("f"), scoring.Result{ID: "c0", Round: 2, Passed: new(false)})
	if run := evaluate(t, lenient, gate.OfHistory(flakyMemory(t)), results...); len(run.Doubts) == 0 {
		t.Errorf("one failed rerun of a flaky case settled a flip: %s", said(run))
	}
}

func TestWhatIsNoFairSampleTeachesNothing(t *testing.T) {
	mayRepeat := round("00000000" + strings.Repeat("1", 32))
	for i := range mayRepeat {
		mayRepeat[i].Reuse.MayRepeat = true
	}
	strayFlips := append(round("pPPPPPPPf"), scoring.Result{ID: "c8", Round: 2, Passed: new(true)})
	for name, results := range map[string][]scoring.Result{"may repeat": mayRepeat, "stray flips": strayFlips} {
		memory := flakyMemory(t)
		for range 10 {
			run := evaluate(t, replaySpec, gate.OfHistory(memory), results...)
			if memory.Learn(run); !run.Verdict.Ships() {
				t.Fatalf("%s: %s", name, said(run))
			}
		}
		for _, c := range memory.Cases {
			if trials := memory.Level(c).Trials; trials != 12 || memory.NeedsEvidence(c) {
				t.Errorf("%s: %s has a level of %d trials, or a break", name, c.ID, trials)
			}
		}
	}
}

func TestAFewLiveCasesAreNotTheSuitesLatency(t *testing.T) {
	for outcomes, want := range map[string]bool{"1": false, strings.Repeat("1", 40): true} {
		run := evaluate(t, replaySpec, gate.OfHistory(flakyMemory(t)), round(outcomes)...)
		if got := run.Comparison.AvgLatencyMS; (got != nil) != want {
			t.Errorf("%s: got %v", outcomes, got)
		}
	}
}

func TestATouchedCaseThatPassesItsRerunsIsLeftAlone(t *testing.T) {
	results := round("PPPPPPPP0111111111")
	for i, letter := range "1111111" {
		results = append(results, scoring.Result{ID: "c8", Round: 2 + i, Passed: new(letter == '1')})
	}
	if run := evaluate(t, lenient, gate.OfHistory(flakyMemory(t)), results...); len(run.Doubts) > 0 {
		t.Errorf("it still asks for %v", run.Doubts)
	}
}

func TestAnUntouchedBreakWithinTheLimitDoesNotWarn(t *testing.T) {
	memory := flakyMemory(t)
	results := round("PPPPPPPP0")
	for i := range 7 {
		results = append(results, scoring.Result{ID: "c8", Round: 2 + i, Passed: new(false)})
	}
	memory.Learn(evaluate(t, lenient, nil, results...))
	for outcomes, want := range map[string]scoring.Verdict{"PPPPPPPPF": scoring.Pass, "PPPPPPPP0": scoring.Warn} {
		run := evaluate(t, lenient, gate.OfHistory(memory), round(outcomes)...)
		if run.Verdict != want || len(run.Comparison.Broken) != 1 {
			t.Errorf("%s: got %s, want %s: %s", outcomes, run.Verdict, want, said(run))
		}
	}
}

func TestAcceptedFlipsConfirmNoOther(t *testing.T) {
	results := append(round("PPPPPPPPffffffff"), scoring.Result{ID: "c8", Round: 2, Passed: new(true)})
	run := accepting(evaluate(t, replaySpec, nil, results...), "c9", "c10", "c11", "c12", "c13", "c14", "c15")
	if run = decide(run, gate.OfHistory(flakyMemory(t))); !run.Verdict.Ships() {
		t.Errorf("got %s: %s", run.Verdict, said(run))
	}
}
