package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/reviewtest"
	"github.com/argate/argate/spec"
)

type texts = map[string]string

func run(t *testing.T, d *change.Delivery) (change.Outcome, error) {
	return Run(t.Context(), d, func(string) {})
}

func places(o change.Outcome) string {
	var all []string
	for _, hit := range o.Hits {
		all = append(all, fmt.Sprintf("%s:%d", hit.File, hit.Line))
	}
	return strings.Join(all, " ")
}

func TestCommandsRunInOrder(t *testing.T) {
	d := reviewtest.Delivery(t, nil, texts{"a.txt": "a\n"})
	passes := `test -f a.txt && test "$ARGATE_BASE" = ` + d.Base
	for line, wantHits := range map[string]int{passes: 0, "false": 5} {
		for _, c := range commands {
			d.Config.Commands[c.name] = line
		}
		d.Config.Rules["lint-failed"] = spec.RuleSettings{Off: true}
		var started []string
		got, err := Run(t.Context(), d, func(name string) { started = append(started, name) })
		rules := []string{"build-failed", "typecheck-failed", "test-failed", "api-broken", "nondeterministic"}
		if err != nil || len(got.Hits) != wantHits || !slices.Equal(got.Measured, rules) ||
			strings.Join(started, " ") != "build typecheck test api deterministic" {
			t.Fatalf("%s: started %v, got %+v, %v", line, started, got, err)
		}
		for i, hit := range got.Hits {
			if hit.Rule != rules[i] {
				t.Errorf("hit %d is %s, want %s", i, hit.Rule, rules[i])
			}
		}
	}
}

func TestEvidence(t *testing.T) {
	d := reviewtest.Delivery(t, texts{"old.go": "x\n"},
		texts{"old.go": "x\n", "pkg/a_test.go": "x\n", "pkg/old.go": "y\n", "b.py": "x\n", "c.ts": "x\n"})
	noise := strings.Repeat("ok  some/package 0.1s\n", 50)
	for _, c := range []struct{ output, place, evidence string }{
		{noise + "--- FAIL: TestA\n    a_test.go:12: got 1\n" + noise, "pkg/a_test.go:12",
			"--- FAIL: TestA a_test.go:12: got 1"},
		{"# pkg\n./pkg/a_test.go:3:1: undefined: x\nFAIL pkg [build failed]", "pkg/a_test.go:3",
			"./pkg/a_test.go:3:1: undefined"},
		{"Traceback\n  File \"" + d.Root + "/b.py\", line 7, in f\nValueError: no", "b.py:7", "File"},
		{"\x1b[31mc.ts\x1b[0m(4,5): error TS2322: bad", "c.ts:4", "c.ts(4,5): error TS2322: bad"},
		{"old.go:1: unchanged", ":0", "old.go:1: unchanged"},
		{strings.Repeat("x", 190) + "\nnothing to build, sorry", ":0", "nothing to build"},
		{"", ":0", ""},
	} {
		hit, _ := newRunner(d).diagnose(c.output)
		if got := fmt.Sprintf("%s:%d", hit.File, hit.Line); got != c.place ||
			!strings.HasPrefix(hit.Evidence, c.evidence) || len(hit.Evidence) > 260 {
			t.Errorf("got %s %q, want %s %q", got, hit.Evidence, c.place, c.evidence)
		}
	}
}

func TestFailures(t *testing.T) {
	token := "ghp_" + "Zx8Qm2Lw7Rt4Yv1Nb6Kc9Hd3Jf5Gs0PaUeWi"
	for _, c := range []struct{ name, line, want string }{
		{"test", "echo broken >&2; exit 3", "exited with code 3; run it and fix what it reports|broken"},
		{"test", "echo error: " + token + "; false", "|error: "},
		{"test", "kill -9 $$", "did not finish"},
		{"deterministic", "echo same; cat n || echo 1; echo 2 > n", `line 2 was "1", then "2"`},
		{"deterministic", "cat n; echo 2 > n", `line 1 was "(nothing)", then "2"`},
		{"deterministic", "mkdir once", "On its second run"},
	} {
		d := reviewtest.Delivery(t, nil, nil)
		d.Config.Commands[c.name] = c.line
		got, err := run(t, d)
		if err != nil || len(got.Hits) != 1 {
			t.Fatalf("%s: %+v, %v", c.line, got, err)
		}
		if text := got.Hits[0].Message + "|" + got.Hits[0].Evidence; !strings.Contains(text, c.want) ||
			strings.Contains(text, token) {
			t.Errorf("%s: got %s, want %s", c.line, text, c.want)
		}
	}
}

func TestCommandsThatDoNotFinish(t *testing.T) {
	d := reviewtest.Delivery(t, nil, nil)
	d.Config.Commands["test"] = "argate-no-such-tool"
	if _, err := run(t, d); err == nil ||
		!strings.Contains(err.Error(), "review.commands.test: the command was not found") {
		t.Errorf("a missing command: %v", err)
	}
	d.Config.Commands["test"], d.Config.Timeout = "sleep 30", 20*time.Millisecond
	if got, err := run(t, d); err != nil || len(got.Hits) != 1 ||
		!strings.Contains(got.Hits[0].Message, "timed out after 20ms") {
		t.Errorf("a time-out: %+v, %v", got, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Run(ctx, d, func(string) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("an interruption: %v", err)
	}
	d.Config.Commands, d.Config.Analysers = nil, []spec.Analyser{{Name: "slow", Command: "echo a:1: x; sleep 30"}}
	if _, err := run(t, d); err == nil || !strings.Contains(err.Error(), `"slow": the command timed out`) {
		t.Errorf("an analyser's time-out: %v", err)
	}
}
