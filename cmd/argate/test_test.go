package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/argate/argate/internal/stats/simulated"
)

// numberedSuite asks the target for each case's number, and expects "ok".
func numberedSuite(url string, cases int) string {
	text := "global: {minimum_pass_rate: 0}\ntarget: {type: http, url: " + url +
		", body: '{{input}}'}\ndefaults: {expected_all: ok}\ncases:\n"
	for i := range cases {
		text += fmt.Sprintf("  - {id: c%d, input: %[1]d}\n", i)
	}
	return text
}

func TestAnInterruptedTestLosesNoAnswer(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 4 {
			interrupt()
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, "ok")
	}))
	defer server.Close()
	enter(t, map[string]string{"argate.yaml": numberedSuite(server.URL, 10)})

	var stderr strings.Builder
	exit := run(ctx, strings.Fields("argate test --concurrency 1"), nil, io.Discard, &stderr)
	if exit != exitUndecided || !strings.Contains(stderr.String(), "unfinished") {
		t.Fatalf("exit %d: %s", exit, &stderr)
	}
	if got := call(t, "test", "--resume"); got.exit != exitShip || calls.Load() != 11 {
		t.Errorf("after %d calls in all: %v", calls.Load(), got)
	}
}

// BenchmarkTestAgainstItsCalls reports how many times longer a test takes than
// its calls would in full waves of 50, on a suite as noisy as GPT-4o.
func BenchmarkTestAgainstItsCalls(b *testing.B) {
	const concurrency, latency = 50, 100 * time.Millisecond
	for _, cases := range []int{100, 1000, 5000} {
		b.Run(fmt.Sprint(cases, " cases"), func(b *testing.B) {
			var mu sync.Mutex
			random := rand.New(rand.NewPCG(1, 1))
			chances, calls, wait := simulated.GPT4o.Draw(random, cases), 0, time.Duration(0)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				i, _ := strconv.Atoi(strings.Trim(string(body), `"`))
				mu.Lock()
				calls++
				answer, pause := strconv.FormatBool(random.Float64() < chances[i]), wait
				mu.Unlock()
				time.Sleep(pause)
				_, _ = io.WriteString(w, strings.Replace(answer, "true", "ok", 1))
			}))
			defer server.Close()
			b.Chdir(b.TempDir())
			must(b, os.WriteFile("argate.yaml", []byte(numberedSuite(server.URL, cases)), 0o666))
			for range 4 {
				call(b, "test", "--record-history", "h")
			}
			wait, calls = latency, 0
			waves := 0.0
			for b.Loop() {
				before := calls
				if got := call(b, "test", "--baseline", "h", "--concurrency",
					fmt.Sprint(concurrency)); got.exit == exitUndecided {
					b.Fatal(got)
				}
				waves += math.Ceil(float64(calls-before) / concurrency)
			}
			b.ReportMetric(b.Elapsed().Seconds()/(waves*latency.Seconds()), "times-ideal")
			b.ReportMetric(float64(calls)/float64(b.N*cases), "calls/case")
		})
	}
}
