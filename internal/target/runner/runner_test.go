package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/target/endpoint"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A rig is a job over the cases a, b and c, whose target gives one result.
type rig struct {
	Job
	t      *testing.T
	result scoring.Result
}

func newRig(t *testing.T) *rig {
	s := &spec.Spec{File: filepath.Join(t.TempDir(), "argate.yaml"),
		Target: &spec.Endpoint{Type: spec.CommandEndpoint, Command: "agent"}}
	for _, id := range []string{"a", "b", "c"} {
		s.Cases = append(s.Cases, spec.Case{ID: id, Input: spec.Input{Text: "ask " + id}})
	}
	cases, err := Select(s, spec.Filter{}, Shard{1, 1})
	must(t, err)
	job := Job{System: System{Spec: s}, Cases: cases, Trials: 1, Concurrency: 1, Resume: true,
		Output: filepath.Join(t.TempDir(), "out.jsonl")}
	return &rig{job, t, scoring.Result{Response: new("né")}}
}

// run returns the calls that were made, as in "a1 b1".
func (r *rig) run() (string, error) {
	var calls []string
	r.Call = func(_ context.Context, request endpoint.Request) (scoring.Result, error) {
		calls = append(calls, fmt.Sprint(request.ID, request.Trial))
		return r.result, nil
	}
	_, err := Run(r.t.Context(), r.Job)
	return strings.Join(calls, " "), err
}

func (r *rig) text() string {
	text, err := os.ReadFile(r.Output)
	must(r.t, err)
	return string(text)
}

func (r *rig) edit(change func(string) string) {
	must(r.t, os.WriteFile(r.Output, []byte(change(r.text())), 0o666))
}

func (r *rig) results() (read []scoring.Result) {
	for result, err := range results.Read([]string{r.Output}, nil, nil) {
		must(r.t, err)
		read = append(read, result)
	}
	return read
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestResume(t *testing.T) {
	failFirst := func(text string) string { return strings.Replace(text, `"response":"né"`, `"error":"busy"`, 1) }
	for name, test := range map[string]struct {
		change func(*rig)
		calls  string
		rows   int
	}{
		"nothing changed": {func(*rig) {}, "", 3},
		"not asked to":    {func(r *rig) { r.Resume = false }, "a1 b1 c1", 3},
		"more trials":     {func(r *rig) { r.Trials = 2 }, "a2 b2 c2", 6},
		"new input":       {func(r *rig) { r.Spec.Cases[1].Input.Text = "other" }, "b1", 3},
		"new target":      {func(r *rig) { r.Spec.Target.Parameters = []byte(`{"seed":1}`) }, "a1 b1 c1", 3},
		"new time-out":    {func(r *rig) { r.Spec.Target.Timeout, r.Spec.Target.Retries = time.Hour, 9 }, "", 3},
		"case removed":    {func(r *rig) { r.Spec.Cases, r.Cases = r.Spec.Cases[:2], r.Cases[:2] }, "", 2},
		"error row":       {func(r *rig) { r.edit(failFirst) }, "a1", 3},
		"filtered":        {func(r *rig) { r.edit(failFirst); r.Cases = r.Cases[2:] }, "", 3},
		"error past --trials": {func(r *rig) {
			r.edit(func(text string) string { return strings.Replace(failFirst(text), `"trial":1`, `"trial":5`, 1) })
		}, "a1 a5", 4},
		"saved on Windows": {func(r *rig) {
			r.edit(func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") })
		}, "", 3},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			_, err := r.run()
			must(t, err)
			test.change(r)
			if calls, err := r.run(); err != nil || calls != test.calls || len(r.results()) != test.rows {
				t.Errorf("called %q (%v), want %q and %d rows:\n%s", calls, err, test.calls, test.rows, r.text())
			}
		})
	}
}

func TestResumeAfterACutAtAnyByte(t *testing.T) {
	r := newRig(t)
	_, err := r.run()
	must(t, err)
	whole := r.text()
	for cut := range len(whole) {
		r.edit(func(string) string { return whole[:cut] })
		calls, err := r.run()
		if want := 3 - strings.Count(whole[:cut], "}"); err != nil || len(strings.Fields(calls)) != want ||
			r.text() != whole {
			t.Fatalf("cut at %d: called %q (%v), want %d calls:\n%s", cut, calls, err, want, r.text())
		}
	}
}

func TestResumeRefusesAnotherFile(t *testing.T) {
	for _, text := range []string{`{"id":"a","trial":1,"response":"x"}`, "notes", "id,response\na,x\n", "{\n}\n",
		`{"id":"a",` + "\n"} {
		r := newRig(t)
		must(t, os.WriteFile(r.Output, []byte(text), 0o666))
		if calls, err := r.run(); err == nil || !strings.Contains(err.Error(), "out.jsonl:1: ") || calls != "" ||
			r.text() != text {
			t.Errorf("%q: called %q, error %v", text, calls, err)
		}
	}
}

func TestMaxCost(t *testing.T) {
	tokens := scoring.Result{Response: new("ok"), Model: "alias", InputTokens: new(1e5), OutputTokens: new(0.0)}
	for name, test := range map[string]struct {
		kind, model  string
		result       scoring.Result
		calls, cause string
	}{
		"priced":             {spec.OpenAIEndpoint, "m", tokens, "a1 b1", "has reached"},
		"reached at the end": {spec.CommandEndpoint, "", scoring.Result{CostUSD: new(0.07)}, "a1 b1 c1", "<nil>"},
		"failures cost too": {spec.CommandEndpoint, "", scoring.Result{Error: "cut off", CostUSD: new(0.2)}, "a1",
			"has reached"},
		"no price":         {spec.OpenAIEndpoint, "other", tokens, "", `needs the price of "other"`},
		"no cost reported": {spec.CommandEndpoint, "", tokens, "a1", "cannot be kept"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Spec.Target.Type, r.Spec.Target.Model, r.Spec.Prices = test.kind, test.model, spec.Prices{"m": {Input: 1}}
			r.MaxCost, r.result = 0.2, test.result
			for _, want := range []string{test.calls, ""} { // The second run resumes the first.
				if calls, err := r.run(); calls != want || !strings.Contains(fmt.Sprint(err), test.cause) {
					t.Errorf("called %q (%v), want %q (%s)", calls, err, want, test.cause)
				}
			}
		})
	}
}

func TestMaxCostRemembersReplacedFailures(t *testing.T) {
	r := newRig(t)
	r.Cases, r.result.CostUSD = r.Cases[:1], new(0.0)
	_, err := r.run()
	must(t, err)
	r.Trials, r.MaxCost = 2, 3
	r.result = scoring.Result{Error: "cut off", CostUSD: new(1.0)}
	for i, want := range []string{"a2", "a2", "a2", "", ""} {
		if calls, err := r.run(); calls != want {
			t.Fatalf("run %d called %q (%v), want %q:\n%s", i, calls, err, want, r.text())
		}
	}
}

func TestEvaluateReadsWhatWasRecorded(t *testing.T) {
	for _, want := range []scoring.Result{
		{Response: new(""), ToolCalls: []scoring.ToolCall{}},
		{Response: new("{\"a\":\n1}"), Thinking: "hm", Passed: new(false), Scores: map[string]float64{"tone": 0.5}},
		{Response: new(`{"a": 1}`), Structured: true,
			ToolCalls: []scoring.ToolCall{{Name: "f", Arguments: []byte(`{"x":1}`)}}},
		{Response: new("ok"), LatencyMS: new(1.5), CostUSD: new(0.0), InputTokens: new(3.0), OutputTokens: new(4.0),
			Model: "m"},
	} {
		r := newRig(t)
		r.result = want
		_, err := r.run()
		must(t, err)
		want.ID, want.Trial = "a", new(1)
		want.Fingerprint = results.NewFingerprints(r.Spec.Target, os.Getenv).Of(spec.Request{Input: r.Cases[0].Input})
		want.File, want.Line = r.Output, 1
		if got := r.results()[0]; !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v from\n%s", got, want, r.text())
		}
		before := r.text()
		if calls, err := r.run(); err != nil || calls != "" || r.text() != before {
			t.Errorf("resuming called %q (%v) and changed\n%s\nto\n%s", calls, err, before, r.text())
		}
	}
}

func TestAStopKeepsAnswersThatWereUnderWay(t *testing.T) {
	r := newRig(t)
	r.Concurrency = 2
	wrongKey := errors.New("wrong key")
	var started sync.WaitGroup
	started.Add(r.Concurrency) // A further call would panic.
	r.Call = func(ctx context.Context, request endpoint.Request) (scoring.Result, error) {
		started.Done()
		started.Wait()
		if request.ID == "a" {
			return scoring.Result{}, wrongKey
		}
		<-ctx.Done()
		return r.result, nil
	}
	if _, err := Run(t.Context(), r.Job); !errors.Is(err, wrongKey) || strings.Count(r.text(), "not run") != 2 {
		t.Errorf("error %v, rows:\n%s", err, r.text())
	}
	for _, result := range r.results() {
		if result.NotRun != (result.ID != "b") {
			t.Errorf("%s has NotRun %v", result.ID, result.NotRun)
		}
	}
	r.Concurrency = 1
	if calls, err := r.run(); err != nil || calls != "a1 c1" {
		t.Errorf("resuming called %q (%v)", calls, err)
	}
}

func TestShardsAreBalancedDisjointAndComplete(t *testing.T) {
	s := &spec.Spec{}
	var want []int
	for line := range 40 {
		c := spec.Case{Line: line, Input: spec.Input{Text: "ask"}}
		if line%3 == 0 {
			c.Tags, want = []string{"chosen"}, append(want, line)
		}
		s.Cases = append(s.Cases, c)
	}
	for count := 1; count <= 20; count++ {
		var got []int
		for index := range count {
			cases, err := Select(s, spec.Filter{Tags: []string{"chosen"}}, Shard{index + 1, count})
			must(t, err)
			if extra := len(cases) - len(want)/count; extra != 0 && extra != 1 {
				t.Errorf("shard %d/%d has %d of %d cases", index+1, count, len(cases), len(want))
			}
			for _, c := range cases {
				got = append(got, c.Line)
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%d shards hold %v, want %v", count, got, want)
		}
	}
}

func TestParseShardRefuses(t *testing.T) {
	for _, text := range []string{"", "2", "0/2", "3/2", "1/0", "-1/2", "/8", "1/2/3"} {
		if shard, err := ParseShard(text); err == nil {
			t.Errorf("%q gave %v", text, shard)
		}
	}
}
