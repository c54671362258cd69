package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestEachAnswerIsOnDiskBeforeTheNextCall(t *testing.T) {
	for _, command := range []string{"test --target a", "compare"} {
		var calls atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			journals, _ := filepath.Glob(".argate/unfinished/*.jsonl")
			saved := 0
			for _, journal := range journals {
				text, _ := os.ReadFile(journal)
				saved += strings.Count(string(text), `"ok"`)
			}
			if answered := int(calls.Add(1)) - 1; saved != answered {
				t.Errorf("%s: %d of %d answers are on disk", command, saved, answered)
			}
			_, _ = io.WriteString(w, "ok")
		}))
		enter(t, map[string]string{"argate.yaml": fmt.Sprintf(
			"targets: {a: {type: http, url: %s/a}, b: {type: http, url: %[1]s/b}}\n"+
				"defaults: {expected_all: ok}\ncases: [{id: x, input: x}, {id: y, input: y}]", server.URL)})
		if got := call(t, strings.Fields(command+" --concurrency 1")...); got.exit != exitShip {
			t.Errorf("%s: %v", command, got)
		}
		server.Close()
	}
}

// billedSuite serves a model that takes a dollar for each request, and lets those time out that isSlow picks.
func billedSuite(t *testing.T, roles string, isSlow func(request int64) bool) *atomic.Int64 {
	requests := new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if isSlow(requests.Add(1)) {
			<-r.Context().Done()
			return
		}
		_, _ = io.WriteString(w,
			`{"model": "m", "usage": {"prompt_tokens": 1000000, "completion_tokens": 0}, "choices": `+
				`[{"finish_reason": "stop", "message": {"content": "{\"reason\": \"r\", \"verdict\": \"pass\"}"}}]}`)
	}))
	t.Cleanup(server.Close)
	text := strings.ReplaceAll(roles, "MODEL", "type: openai, model: m, max_retry_wait: 1ms, url: "+server.URL) +
		"\nprices: {m: {input_per_million: 1, output_per_million: 1}}\ncases:\n"
	for i := range 200 {
		text += fmt.Sprintf("  - {id: c%d, input: q%[1]d}\n", i)
	}
	enter(t, map[string]string{"argate.yaml": text})
	return requests
}

func TestTimeoutsCountTowardsTheCap(t *testing.T) {
	for name, isSlow := range map[string]func(int64) bool{
		"every request":       func(int64) bool { return true },
		"every first attempt": func(request int64) bool { return request%2 == 1 },
	} {
		requests := billedSuite(t, "target: {MODEL, timeout: 100ms}\ndefaults: {expected_all: pass}", isSlow)
		got := call(t, "test", "--max-cost", "8", "--concurrency", "1")
		if got.exit != exitBlocked || requests.Load() > 12 {
			t.Errorf("%s: after %d requests: %v", name, requests.Load(), got.stderr)
		}
	}
}

func TestTheCapOfAComparisonCoversTheJudge(t *testing.T) {
	requests := billedSuite(t, "targets: {a: {MODEL/a}, b: {MODEL/b}}\njudge: {MODEL, concurrency: 1}\n"+
		"defaults: {checks: [judge: It is civil.]}", func(int64) bool { return false })
	got := call(t, "compare", "--max-cost", "405")
	if got.exit != exitUndecided || !strings.Contains(got.stderr, "stopped at the judge") || requests.Load() > 410 {
		t.Errorf("after %d requests: %v", requests.Load(), got.stderr)
	}
}
