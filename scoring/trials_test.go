package scoring_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
)

// trials turns "11 10" into two cases, c0 and c1, of two trials each.
func trials(outcomes string) []scoring.Result {
	var results []scoring.Result
	for i, digits := range strings.Fields(outcomes) {
		for _, digit := range digits {
			results = append(results, scoring.Result{ID: fmt.Sprint("c", i), Passed: new(digit == '1')})
		}
	}
	return results
}

func TestTrials(t *testing.T) {
	results := append(trials("1111 1110 1000 111"), scoring.Result{ID: "c3", Error: "timeout"})
	s := evaluate(t, "defaults: {min_pass_share: 0.75}", results...).Summary
	got := fmt.Sprint(s.PassedCases, s.PassRate, s.ErrorTrials, s.FlakyCaseIDs, s.PassAtK, s.PassHatK)
	if want := "3 0.6875 1 [c1 c2 c3] [0.6875 0.875 0.9375 1] [0.6875 0.5 0.375 0.25]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestACriticalCaseThatFailsARerunHasFailed(t *testing.T) {
	first := scoring.Result{ID: "a", Passed: new(true), Round: 1}
	rerun := scoring.Result{ID: "a", Passed: new(false), Round: 2}
	if e := evaluate(t, "defaults: {critical: true}", first, rerun); e.Verdict != scoring.Fail ||
		e.Summary.PassRate != 1 {
		t.Errorf("got %s at a pass rate of %v", e.Verdict, e.Summary.PassRate)
	}
}
