package runner

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/argate/argate/internal/target/endpoint"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// runNumbered runs the cases 0 to 199, and returns how many calls the target got.
func (r *rig) runNumbered(fails func(id, call int) bool) (int, error) {
	r.Spec.Cases, r.Cases = make([]spec.Case, 200), nil
	for i := range r.Spec.Cases {
		r.Spec.Cases[i] = spec.Case{ID: fmt.Sprint(i), Input: spec.Input{Text: "ask"}}
		r.Cases = append(r.Cases, &r.Spec.Cases[i])
	}
	var calls atomic.Int64
	r.Call = func(_ context.Context, request endpoint.Request) (scoring.Result, error) {
		id, _ := strconv.Atoi(request.ID)
		if fails(id, int(calls.Add(1))) {
			return scoring.Result{Error: "crashed"}, nil
		}
		return r.result, nil
	}
	_, err := Run(r.t.Context(), r.Job)
	return int(calls.Load()), err
}

func TestCasesThatCrashAreNoOutage(t *testing.T) {
	for name, crashes := range map[string]func(id int) bool{
		"the first few":    func(id int) bool { return id < 12 },
		"the first half":   func(id int) bool { return id < 100 },
		"the last half":    func(id int) bool { return id >= 100 },
		"all but the last": func(id int) bool { return id < 199 },
		"all but one":      func(id int) bool { return id > 0 },
		"nine in ten":      func(id int) bool { return id%10 != 9 },
	} {
		for _, concurrency := range []int{1, 4, 50} {
			t.Run(fmt.Sprint(name, " ", concurrency), func(t *testing.T) {
				r := newRig(t)
				r.Concurrency = concurrency
				for range 2 { // The second run resumes the first, so it has only the crashes to call.
					calls, err := r.runNumbered(func(id, _ int) bool { return crashes(id) })
					if rows := len(r.results()); err != nil || rows != 200 || calls > 210 {
						t.Fatalf("%d calls gave %d rows: %v", calls, rows, err)
					}
				}
			})
		}
	}
}

func TestATargetThatDiesIsGivenUp(t *testing.T) {
	r := newRig(t)
	calls, err := r.runNumbered(func(_, call int) bool { return call > 50 })
	if calls != 70 || !errors.Is(err, errOutage) {
		t.Fatalf("%d calls: %v", calls, err)
	}
	answers, unmade := 0, 0
	for _, result := range r.results() {
		if result.NotRun {
			unmade++
		} else if result.Error == "" {
			answers++
		}
	}
	if rows := len(r.results()); rows != 200 || answers != 50 || unmade != 132 {
		t.Errorf("%d rows, %d answers, %d not run", rows, answers, unmade)
	}
	if calls, err := r.runNumbered(func(int, int) bool { return false }); calls != 150 || err != nil {
		t.Errorf("resuming made %d calls: %v", calls, err)
	}
}

func TestReplaysNeitherHideAnOutageNorMakeOne(t *testing.T) {
	replayed := scoring.Result{Reuse: &scoring.Reuse{Recorded: &scoring.Recorded{}}}
	for _, isDown := range []bool{false, true} {
		var m monitor
		waiting := make([]call, 200)
		for i := range waiting {
			waiting[i].number = i
		}
		for len(waiting) > 0 && !m.isOutOfProbes() {
			var next call
			switch next, waiting = m.take(waiting); {
			case next.isRepeat && !isDown:
				m.note(next, &scoring.Result{})
			case next.isRepeat || next.number%2 == 0:
				m.note(next, &scoring.Result{Error: "failed"})
			default:
				m.note(next, &replayed)
			}
		}
		if m.isOutOfProbes() != isDown {
			t.Errorf("the provider is down: %v, and it was given up: %v", isDown, m.isOutOfProbes())
		}
	}
}
