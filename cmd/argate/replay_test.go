package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/argate/argate/internal/history"
)

// A replaying project has a model target and a judge, which one loopback provider serves.
type replaying struct {
	*testing.T
	url           string
	calls, judged atomic.Int64
	isDown        atomic.Bool
	// hasDrifted spoils the answers of the cases from q20 on, and q2.
	hasDrifted atomic.Bool
}

const replayingCases = 30

func newReplaying(t *testing.T) *replaying {
	p := &replaying{T: t}
	server := httptest.NewServer(http.HandlerFunc(p.answer))
	t.Cleanup(server.Close)
	p.url = server.URL
	t.Setenv("MODEL_KEY", "local-key-3f9a1c7e5b2d")
	t.Setenv("JUDGE_KEY", "local-key-8d2e6b0a4c1f")
	enter(t, nil)
	must(t, os.Mkdir("h", 0o777))
	p.setPrompt("Private instructions.")
	return p
}

func (p *replaying) answer(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // What came will do.
	text := "fine"
	if bytes.Contains(body, []byte(`"the-judge"`)) {
		p.judged.Add(1)
		text = `{"reason": "A private reason.", "verdict": "pass"}`
	} else if p.calls.Add(1); p.isDown.Load() {
		http.Error(w, "down", http.StatusServiceUnavailable)
		return
	} else if bytes.Contains(body, []byte("Refuse")) || p.hasDrifted.Load() && bytes.Contains(body, []byte(`"q2`)) {
		text = "no"
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"model": "m", "usage": {"prompt_tokens": 1000, "completion_tokens": 0},
		"choices": [{"message": {"role": "assistant", "content": %q}, "finish_reason": "stop"}]}`, text)
}

func (p *replaying) setPrompt(system string) {
	text := fmt.Sprintf(`
target: {type: openai, url: %q, model: m, system: %q, retries: 0, replay: true, api_key_env: MODEL_KEY}
judge: {type: openai, url: %[1]q, model: the-judge, api_key_env: JUDGE_KEY}
prices: {m: {input_per_million: 1000, output_per_million: 0}, the-judge: {input_per_million: 0, output_per_million: 0}}
defaults: {expected_all: fine, checks: [{judge: It is polite.}]}
cases:
`, p.url, system)
	for i := range replayingCases {
		text += fmt.Sprintf("- {id: c%d, input: q%[1]d}\n", i)
	}
	must(p, os.WriteFile("argate.yaml", []byte(text), 0o666))
}

// run returns the report of a command, and wants a verdict. A count of calls below zero may be any.
func (p *replaying) run(verdict string, calls int, args ...string) string {
	p.Helper()
	p.calls.Store(0)
	p.judged.Store(0)
	got := call(p, append(args, "--baseline", "h")...)
	var report struct{ Verdict string }
	if json.Unmarshal([]byte(got.stdout), &report) != nil || report.Verdict != verdict ||
		calls >= 0 && p.calls.Load() != int64(calls) {
		p.Fatalf("%v: want %s with %d calls, got %d and %s", args, verdict, calls, p.calls.Load(), got)
	}
	return got.stdout
}

// settle records runs until the history needs no more evidence.
func (p *replaying) settle() {
	p.Helper()
	p.run("warn", replayingCases, "test", "--record")
	for runs := 1; p.calls.Load() > 0; runs++ {
		if p.run("pass", -1, "test", "--record"); runs > 10 {
			p.Fatal("recorded runs never replay")
		}
	}
}

func (p *replaying) runs() []history.Head {
	listing, err := history.List("h")
	must(p, err)
	return listing.Runs
}

func unpacked(t *testing.T, packed []byte) string {
	reader, err := zstd.NewReader(bytes.NewReader(packed))
	must(t, err)
	defer reader.Close()
	text, err := io.ReadAll(reader)
	must(t, err)
	return string(text)
}

func TestAReplayCallsNoModelAndNoJudge(t *testing.T) {
	p := newReplaying(t)
	p.run("warn", replayingCases, "test", "--record")
	must(t, os.RemoveAll(".argate"))
	p.run("pass", 0, "test", "--max-cost", "0.5", "--keep-results", "kept.jsonl")
	judged := p.judged.Load()
	report := p.run("pass", 0, "evaluate", "--results", "kept.jsonl")
	if judged += p.judged.Load(); judged > 0 || !strings.Contains(report, `"saved_usd": 30`) {
		t.Errorf("the judge had %d calls, and the report is %.3000s", judged, report)
	}
	if report := p.run("pass", replayingCases, "test", "--fresh"); !strings.Contains(report, `"fresh": true`) {
		t.Error("the report does not say that the run was fresh")
	}
	p.setPrompt("Refuse.")
	if report := p.run("fail", -1, "test"); !strings.Contains(report, `"recorded": "Private instructions."`) {
		t.Error("the report does not show how the requests differ")
	}
}

func TestAReplayIsRecordedOnceAndIsNotTakenForAnother(t *testing.T) {
	p := newReplaying(t)
	p.settle()
	before := len(p.runs())
	for range 2 {
		p.run("pass", 0, "test", "--keep-results", "kept.jsonl")
		p.run("pass", 0, "test", "--results", "kept.jsonl", "--record")
		p.run("pass", 0, "evaluate", "--results", "kept.jsonl", "--record")
	}
	if added := len(p.runs()) - before; added != 2 {
		t.Errorf("two replays were recorded as %d runs", added)
	}
}

func TestRecordingsOutlastOutagesAndPruningButNotUndoOrDamage(t *testing.T) {
	p := newReplaying(t)
	p.settle()
	runs := p.runs()
	holder := filepath.Join("h", recordingsOf(runs[len(runs)-2]))
	p.isDown.Store(true)
	p.run("hold", -1, "test", "--record", "--fresh")
	p.run("pass", 0, "test")
	p.isDown.Store(false)
	_, err := history.Prune("h", 1, nil)
	must(t, err)
	p.run("pass", 0, "test")

	whole := []byte(readFile(t, holder))
	damaged := bytes.Clone(whole)
	damaged[len(damaged)/2]++
	must(t, os.WriteFile(holder, damaged, 0o666))
	if report := p.run("pass", replayingCases, "test"); !strings.Contains(report, ".json.zst are damaged") {
		t.Error("the report does not warn of the damage")
	}
	must(t, os.WriteFile(holder, whole, 0o666))
	must(t, os.Remove(runs[len(runs)-2].File))
	p.run("pass", replayingCases, "test")
}

func recordingsOf(run history.Head) string { return ".recordings/" + run.ID + ".json.zst" }

func TestSharedRecordingsHoldRepliesOnceAndNoOtherText(t *testing.T) {
	p := newReplaying(t)
	p.settle()
	runs := p.runs()
	var shared []string
	for _, run := range runs {
		sent, err := history.ForSharing(run, func(string) bool { return true })
		must(t, err)
		packed := sent[recordingsOf(run)]
		shared = append(shared, unpacked(t, packed))
		must(t, os.WriteFile(filepath.Join("h", recordingsOf(run)), packed, 0o666))
	}
	if !strings.Contains(shared[0], "fine") || strings.Contains(shared[0], "rivate") {
		t.Errorf("a live run shares %.1000s", shared[0])
	}
	if replayed := shared[len(shared)-1]; strings.Contains(replayed, "fine") {
		t.Errorf("a replay stores its replies again: %.1000s", replayed)
	}
	must(t, os.RemoveAll(".argate"))
	if p.run("pass", 0, "test", "--record"); p.judged.Load() > 0 {
		t.Error("a verdict without its reason was not reused")
	}
}

func TestARecordedDriftBlocksOnlyWhileItLasts(t *testing.T) {
	const drifted = 11
	p := newReplaying(t)
	p.settle()
	p.hasDrifted.Store(true)
	p.run("fail", -1, "test", "--record", "--fresh")
	p.run("fail", -1, "test")
	p.hasDrifted.Store(false)
	report := p.run("pass", drifted, "test")
	if !strings.Contains(report, `"touched_cases": 0`) || !strings.Contains(report, `"cases_asked_afresh": 11`) {
		t.Errorf("got %.3000s", report)
	}
}

func TestAChangeThatTouchesNoRequestNeedsNoKey(t *testing.T) {
	p := newReplaying(t)
	p.run("warn", replayingCases, "test", "--record")
	must(t, os.RemoveAll(".argate"))
	t.Setenv("MODEL_KEY", "")
	t.Setenv("JUDGE_KEY", "")
	p.run("pass", 0, "test")

	p.setPrompt("Other instructions.")
	if got := call(t, "test", "--baseline", "h"); got.exit != 2 || !strings.Contains(got.stderr, "MODEL_KEY is not") ||
		p.calls.Load() > 0 {
		t.Errorf("after %d calls: %s", p.calls.Load(), got)
	}
}

func TestAJudgesKeyIsNeededOnlyForAVerdictThatIsNotCached(t *testing.T) {
	p := newReplaying(t)
	p.run("warn", replayingCases, "test")
	t.Setenv("JUDGE_KEY", "")
	p.run("warn", replayingCases, "test")

	edited := strings.Replace(readFile(t, "argate.yaml"), "polite", "kind", 1)
	must(t, os.WriteFile("argate.yaml", []byte(edited), 0o666))
	if got := call(t, "test"); got.exit != 2 || !strings.Contains(got.stderr, "the judge cannot be called") {
		t.Error(got)
	}
}
