package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// runOf has a case for each letter, which passes on "P", fails on "F" and gets no answer on "E".
func runOf(t *testing.T, letters string) *scoring.Evaluation {
	t.Helper()
	s := spec.Default()
	s.Global.MinimumPassRate = 0
	scorer := scoring.NewScorer(s, scoring.Options{})
	for i, letter := range letters {
		r := scoring.Result{ID: fmt.Sprint("c", i), Tags: []string{"all"}, Passed: new(letter == 'P')}
		if letter == 'E' {
			r.Passed, r.Error = nil, "HTTP 503"
		}
		scorer.Add(r)
	}
	run, err := scorer.Score()
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func historyOf(t *testing.T, runs string) *gate.Reference {
	t.Helper()
	memory := &gate.Memory{}
	for letters := range strings.FieldsSeq(runs) {
		memory.Learn(runOf(t, letters))
	}
	return gate.OfHistory(memory)
}

func TestACaseThatPassedOnlyOnce(t *testing.T) {
	for history, want := range map[string]string{
		// A steady suite cannot tell it from a fix that was undone.
		"FP FP PP FP FP FP FP": `still broken \(1\)\s+- .c0. · \*\*passed 1 of 3 before(?s:.*)only once`,
		"FP FF PP FF FP FF FP": `Already failing \(1\)</summary>\s+- .c0. · \*\*passed 1 of 7 before`,
	} {
		run := wording.Conclude(gate.Decide(runOf(t, "FP"), historyOf(t, history)))
		if out := rendered(t, run, Markdown, Options{}); !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("after %s:\n%s", history, out)
		}
	}
}

func TestAPartialOutageShowsNoFall(t *testing.T) {
	const before = "FPPPPPPPPP"
	fall := regexp.MustCompile(`fell|-\d+ points|points down|→`)
	for _, reference := range []*gate.Reference{historyOf(t, before), gate.OfRun(runOf(t, before))} {
		run := wording.Conclude(gate.Decide(runOf(t, "FPPPPPPEEE"), reference))
		out := rendered(t, run, Table, Options{})
		if fall.MatchString(out) || strings.Count(out, "3 with no answer") != 2 {
			t.Error(out)
		}
		run = wording.Conclude(gate.Decide(runOf(t, "FFFFFFFEEE"), reference))
		if out := rendered(t, run, Table, Options{}); strings.Count(out, "-60 points or worse") != 2 {
			t.Error(out)
		}
	}
}
