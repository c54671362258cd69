package latest

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

func newSpec(t testing.TB) *spec.Spec {
	return &spec.Spec{File: filepath.Join(t.TempDir(), "argate.yaml"), Target: &spec.Endpoint{}}
}

func runOf(s *spec.Spec, ids ...string) *Run {
	r := NewRun(s, nil)
	for _, id := range ids {
		r.Add(&scoring.Result{ID: id}, fmt.Appendf(nil, `{"id":%q,"response":"ok"}`, id))
	}
	return r
}

func verdicts(id string, passed bool) *scoring.Evaluation {
	return &scoring.Evaluation{Cases: []scoring.Outcome{{ID: id, Passed: passed}}}
}

func failedIn(s *spec.Spec) (ids []string, err error) {
	answers, err := Read(s)
	if err != nil {
		return nil, err
	}
	for _, c := range slices.Concat(answers.Cases, answers.Skipped) {
		if c.Failed {
			ids = append(ids, c.ID)
		}
	}
	return ids, nil
}

func TestRunsAtOnceLoseNoCase(t *testing.T) {
	const runs = 20
	s := newSpec(t)
	var group sync.WaitGroup
	for i := range runs {
		id := fmt.Sprint(i)
		group.Go(func() { runOf(s, id).Keep(verdicts(id, false), false) })
	}
	group.Wait()
	if failed, err := failedIn(s); len(failed) != runs {
		t.Errorf("got %v, %v", failed, err)
	}
}

func TestFailedFollowsTheLastVerdict(t *testing.T) {
	s := newSpec(t)
	want := func(when string, ids ...string) {
		t.Helper()
		if failed, err := failedIn(s); err != nil || !slices.Equal(failed, ids) {
			t.Fatalf("%s: got %v, %v, want %v", when, failed, err, ids)
		}
	}
	runOf(s, "a", "b").Keep(verdicts("a", false), true)
	runOf(s, "a", "b").Keep(nil, true)
	want("after a run with no verdict", "a")

	read, _ := Read(s)
	read.Rejudge(s, verdicts("b", false))
	want("after scoring again", "a", "b")

	runOf(s, "b").Keep(verdicts("b", false), false)
	read.Rejudge(s, verdicts("b", true))
	want("after scoring answers that were replaced", "a", "b")

	runOf(s, "a").Keep(verdicts("a", true), true)
	want("after a whole run that lacks a case", "b")

	later := runOf(s, "a")
	later.Time = later.Time.Add(2 * skippedMemory)
	later.Keep(verdicts("a", true), true)
	want("once that case is long gone")
}

func BenchmarkKeepOneOfTenThousand(b *testing.B) {
	s := newSpec(b)
	ids := make([]string, 10_000)
	for i := range ids {
		ids[i] = fmt.Sprint(i)
	}
	runOf(s, ids...).Keep(nil, true)
	for b.Loop() {
		runOf(s, "7").Keep(verdicts("7", true), false)
	}
}
