package evaluate

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/argate/argate/internal/stats/simulated"
	"github.com/argate/argate/internal/target/endpoint"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A sleeper is a target as noisy as GPT-4o, on a simulated clock. A trial's answer and latency
// depend only on the seed, so that two ways to order the calls can be compared.
type sleeper struct {
	t       *testing.T
	spec    *spec.Spec
	chances []float64
	seed    uint64

	mu    sync.Mutex
	calls int
	slept time.Duration
}

// newSleeper records some runs of 100 cases, and then breaks some cases that passed.
func newSleeper(t *testing.T, seed uint64, runs, broken int) *sleeper {
	text := "global: {minimum_pass_rate: 0}\ntarget: {command: bot}\ndefaults: {expected_all: ok}\ncases:\n"
	for i := range 100 {
		text += fmt.Sprintf("  - {id: '%d', input: ask %[1]d}\n", i)
	}
	path := filepath.Join(t.TempDir(), "argate.yaml")
	s := &sleeper{t: t, chances: simulated.GPT4o.Draw(rand.New(rand.NewPCG(seed, 1)), 100), seed: seed << 32}
	s.check(os.WriteFile(path, []byte(text), 0o666))
	loaded, err := spec.Load(path)
	s.check(err)
	s.spec, err = loaded.WithTarget("")
	s.check(err)
	for range runs {
		s.test(1, func(job *TestJob) { job.Records = true })
		s.seed++
	}
	for i := 0; broken > 0; i++ {
		if at := i * 37 % 100; s.chances[at] > 0.9 {
			s.chances[at], broken = 0, broken-1
		}
	}
	return s
}

func (s *sleeper) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// call takes about a second. Cases differ by a factor of 1.5 or so, and a case's trials by 1.35.
func (s *sleeper) call(_ context.Context, r endpoint.Request) (scoring.Result, error) {
	i, _ := strconv.Atoi(r.ID)
	ofCase, ofTrial := rand.New(rand.NewPCG(s.seed>>32, uint64(i))),
		rand.New(rand.NewPCG(s.seed, uint64(i<<16+r.Trial)))
	ms := 1000 * math.Exp(0.4*ofCase.NormFloat64()+0.3*ofTrial.NormFloat64())
	latency := time.Duration(ms * float64(time.Millisecond))
	time.Sleep(latency)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	s.slept += latency
	answer := map[bool]string{true: "ok", false: "no"}[ofTrial.Float64() < s.chances[i]]
	return scoring.Result{Response: &answer, LatencyMS: &ms, CostUSD: new(0.01)}, nil
}

// test also returns the time that it took, over that of its calls with every slot in use.
func (s *sleeper) test(concurrency int, change func(*TestJob)) (e *scoring.Evaluation, overIdeal float64) {
	s.calls, s.slept = 0, 0
	cases, err := runner.Select(s.spec, spec.Filter{}, runner.Shard{Index: 1, Count: 1})
	s.check(err)
	job := TestJob{Past: Past{HasUsualBaseline: true}}
	job.Job = runner.Job{
		System: runner.System{Spec: s.spec, Call: s.call}, Cases: cases, Trials: 1, Concurrency: concurrency,
		Output: s.kept(),
	}
	job.MaxReruns = runner.OneForEachCase
	change(&job)
	began := time.Now()
	e, err = Test(s.t.Context(), job, func(*scoring.Evaluation) error { return nil })
	s.check(err)
	return e, float64(time.Since(began)) * float64(concurrency) / float64(s.slept)
}

func (s *sleeper) kept() string { return filepath.Join(filepath.Dir(s.spec.File), "kept.jsonl") }

var paceSuites = flag.Int("suites", 1, "how many suites TestEarlyRerunsSaveTimeAndAddNoCalls draws")

// With one call at a time no slot is idle, so nothing begins early. -v prints the figures of docs/performance.md.
func TestEarlyRerunsSaveTimeAndAddNoCalls(t *testing.T) {
	for _, broken := range []int{0, 5} {
		overIdeal, calls := map[int]float64{}, map[int]int{}
		for seed := range uint64(*paceSuites) {
			synctest.Test(t, func(t *testing.T) {
				s, verdicts := newSleeper(t, seed, 5, broken), map[scoring.Verdict]bool{}
				for _, concurrency := range []int{1, 4, 16} {
					e, over := s.test(concurrency, func(*TestJob) {})
					overIdeal[concurrency] += over / float64(*paceSuites)
					calls[concurrency] += s.calls
					verdicts[e.Verdict] = true
				}
				if len(verdicts) > 1 {
					t.Errorf("suite %d has the verdicts %v", seed, verdicts)
				}
			})
		}
		t.Logf("%d broken, by concurrency: time %v, calls %v", broken, overIdeal, calls)
		if overIdeal[16] > 1.4 || calls[16] > calls[1]*101/100 {
			t.Error("too slow, or too many calls")
		}
	}
}

func TestEarlyRerunsAreKeptAndStayInBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const concurrency = 16
		s := newSleeper(t, 1, 3, 5)
		for _, limit := range []struct {
			reruns, mostCalls int
			cost              float64
		}{{3, 103, 0}, {25, 125, 0}, {100, 100 + concurrency, 1}, {100, 110 + concurrency, 1.1}} {
			e, _ := s.test(concurrency, func(job *TestJob) { job.MaxReruns, job.MaxCost = limit.reruns, limit.cost })
			kept, err := os.ReadFile(s.kept())
			s.check(err)
			if rows := bytes.Count(kept, []byte("\n")); s.calls > limit.mostCalls || rows != s.calls ||
				e.Calls.Total != rows {
				t.Errorf("%+v: %d calls, %d rows, and %d in the report", limit, s.calls, rows, e.Calls.Total)
			}
		}
	})
}
