package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAnOutageCostsFewRequests(t *testing.T) {
	const cases, concurrency, attempts, mostFailedCalls = 210, 4, 4, 23
	var requests, answersLeft atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		if answersLeft.Add(-1) < 0 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, "ok")
	}))
	defer server.Close()

	for _, test := range []struct {
		command string
		answers int64
		exit    int
		says    string
	}{
		{"test", 0, 1, `"verdict": "hold"`},
		{"test", 100, 1, `"verdict": "hold"`},
		{"run --output r.jsonl", 0, 2, "every call failed"},
		{"run --output r.jsonl", 100, 2, "stopped answering"},
	} {
		enter(t, map[string]string{"argate.yaml": numberedSuite(server.URL, cases)})
		requests.Store(0)
		answersLeft.Store(test.answers)
		got := call(t, strings.Fields(test.command)...)
		t.Logf("%s, down after %d answers: %d requests", test.command, test.answers, requests.Load())
		if got.exit != test.exit || !strings.Contains(got.stdout+got.stderr, test.says) ||
			!strings.Contains(got.stderr, "503") {
			t.Errorf("%+v: %v", test, got)
		}
		// Each answer that ends late starts the count again.
		if failed := requests.Load() - test.answers; failed > concurrency*attempts*mostFailedCalls {
			t.Errorf("%+v: %d requests failed", test, failed)
		}

		requests.Store(0)
		answersLeft.Store(cases)
		got = call(t, strings.Fields(test.command+" --resume")...)
		if got.exit != exitShip || requests.Load() != cases-test.answers {
			t.Errorf("%+v: resuming took %d requests: %v", test, requests.Load(), got)
		}
	}
}

func TestAnOutageInTheRerunsDoesNotShip(t *testing.T) {
	const cases, doubtful = 100, 40
	var requests, wrongUntil, downFrom atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		switch n := requests.Add(1); {
		case n > downFrom.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case n <= wrongUntil.Load():
			_, _ = fmt.Fprint(w, "wrong ", n)
		default:
			_, _ = fmt.Fprint(w, "ok ", n)
		}
	}))
	defer server.Close()
	enter(t, map[string]string{"argate.yaml": numberedSuite(server.URL, cases)})
	downFrom.Store(cases)
	call(t, "test", "--record-history", "h")

	wrongUntil.Store(cases + doubtful)
	downFrom.Store(2 * cases)
	got := call(t, "test", "--baseline", "h", "--retries", "0", "--concurrency", "1")
	if failed := requests.Load() - 2*cases; got.exit != 1 || failed > 20 {
		t.Errorf("after %d failed requests: %v", failed, got)
	}
}
