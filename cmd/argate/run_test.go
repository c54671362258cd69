package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/argate/argate/spec"
)

const chatReply = `{"model": "m", "choices": [{"message": {"role": "assistant", "content": "ok"},
	"finish_reason": "stop"}],
	"usage": {"prompt_tokens": 10, "completion_tokens": 2}}`

// serveSuite starts a provider that answers when admit says so, and moves the
// test into a folder whose spec sends it a number of cases.
func serveSuite(t testing.TB, cases int, admit func(http.ResponseWriter, *http.Request) bool) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := io.Copy(io.Discard, r.Body); err == nil && admit(w, r) {
			fmt.Fprint(w, chatReply)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("SUITE_KEY", "not-a-real-key")
	t.Chdir(t.TempDir())
	text := fmt.Appendf(nil, "target: {type: openai, model: m, api_key_env: SUITE_KEY, url: %q}\ncases:\n", server.URL)
	for i := range cases {
		text = fmt.Appendf(text, "- {id: c%d, input: question %d, expected_all: ok}\n", i, i)
	}
	must(t, os.WriteFile(defaultSpec, text, 0o666))
}

func TestRunResumesAfterASignal(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent Ctrl-C")
	}
	t.Run("Ctrl-C", func(t *testing.T) { stopAndResume(t, os.Interrupt, exitUndecided) })
	t.Run("kill -9", func(t *testing.T) { stopAndResume(t, os.Kill, -1) })
}

// stopAndResume signals a real process in its fourth call of ten.
func stopAndResume(t *testing.T, signal os.Signal, exit int) {
	var calls atomic.Int32
	hanging := make(chan struct{})
	serveSuite(t, 10, func(_ http.ResponseWriter, r *http.Request) bool {
		if calls.Add(1) == 4 {
			close(hanging)
			<-r.Context().Done()
		}
		return true
	})
	args := []string{"run", "--output", "out.jsonl", "--concurrency", "1", "--resume"}
	var stderr strings.Builder
	first := exec.CommandContext(t.Context(), "argate", args...)
	first.Stderr = &stderr
	must(t, first.Start())
	select {
	case <-hanging:
	case <-time.After(time.Minute):
		t.Fatal("the fourth call never came")
	}
	if got := call(t, args...); got.exit != exitUndecided || !strings.Contains(got.stderr, "another argate run") {
		t.Errorf("a second run on the same output: %v", got)
	}

	must(t, first.Process.Signal(signal))
	if err := first.Wait(); first.ProcessState.ExitCode() != exit ||
		exit > 0 && !strings.Contains(stderr.String(), "--resume") {
		t.Errorf("%v, want exit %d\n%s", err, exit, &stderr)
	}
	if got := call(t, "evaluate", "--results", "out.jsonl"); got.exit != exitBlocked {
		t.Errorf("the unfinished run: %v", got)
	}
	if got := call(t, args...); got.exit != exitShip || calls.Load() != 11 {
		t.Errorf("%d calls, want 10 and the one cut short: %v", calls.Load(), got)
	}
	if got := call(t, "evaluate", "--results", "out.jsonl"); got.exit != exitShip ||
		!strings.Contains(got.stdout, `"total_trials": 10`) {
		t.Errorf("the finished run: %v", got)
	}
}

func TestRunWithAWrongKeyKeepsTheOldRows(t *testing.T) {
	var calls atomic.Int32
	serveSuite(t, 100, func(w http.ResponseWriter, _ *http.Request) bool {
		calls.Add(1)
		http.Error(w, "bad key", http.StatusUnauthorized)
		return false
	})
	must(t, os.WriteFile("out.jsonl", []byte("paid for\n"), 0o666))
	got := call(t, "run", "--output", "out.jsonl", "--concurrency", "4")
	if kept := readFile(t, "out.jsonl"); got.exit != exitUndecided || calls.Load() > 4 || kept != "paid for\n" {
		t.Errorf("%d calls left %q: %v", calls.Load(), kept, got)
	}
}

func TestProviderExampleLoads(t *testing.T) {
	s, err := spec.Load("../../examples/provider/argate.yaml")
	must(t, err)
	for _, model := range []string{s.Target.Model, s.Judge.Model} {
		if _, ok := s.Prices[model]; !ok {
			t.Errorf("%s has no price", model)
		}
	}
	if len(s.Warnings) > 0 {
		t.Error(s.Warnings)
	}
}

func BenchmarkRunAgainstASlowServer(b *testing.B) {
	const calls, atOnce, latency = 2000, 50, 100 * time.Millisecond
	serveSuite(b, calls, func(http.ResponseWriter, *http.Request) bool {
		time.Sleep(latency)
		return true
	})
	for b.Loop() {
		got := call(b, "run", "--output", "out.jsonl", "--concurrency", fmt.Sprint(atOnce))
		if got.exit != exitShip || strings.Count(readFile(b, "out.jsonl"), `"response":"ok"`) != calls {
			b.Fatal(got)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/(calls/atOnce*latency).Seconds(), "x-ideal")
}
