package runner

import (
	"context"
	"slices"
	"time"

	"github.com/argate/argate/scoring"
)

// lullPerCase sets how long slots lie idle before the gate is asked to look ahead. That
// costs about as much time, so a target that answers at once is not slowed down by it.
const lullPerCase = 100 * time.Microsecond

// An earlyCall is one of the next round's, made in a slot that this round has no use for. Its result
// is saved at once, but reaches the gate only in its own round, so the gate still decides
// on whole rounds. On the rare occasion that it does not ask for the call, the answer counts all the same.
type earlyCall struct {
	call
	// result is nil while the call is under way.
	result *scoring.Result
}

type earlyCalls []*earlyCall

func (e earlyCalls) find(c call) *earlyCall {
	for _, early := range e {
		if early.call == c {
			return early
		}
	}
	return nil
}

func (e *earlyCalls) drop(early *earlyCall) {
	*e = slices.DeleteFunc(*e, func(other *earlyCall) bool { return other == early })
}

func (e earlyCalls) calls() (calls []call) {
	for _, early := range e {
		calls = append(calls, early.call)
	}
	return calls
}

func (e earlyCalls) underWay() (count int) {
	for _, early := range e {
		if early.result == nil {
			count++
		}
	}
	return count
}

// lull gives the time to look ahead, if there will be one. The gate cannot foresee errors or a control's answers.
func (r *run) lull(now *round) <-chan time.Time {
	t := r.test
	if t == nil || t.isEnding || t.control != nil || r.summary.Failed > 0 ||
		now.cause != nil || now.isForeseen || len(now.waiting) > 0 || r.flight.size >= r.Concurrency {
		return nil
	}
	return time.After(lullPerCase * time.Duration(len(r.Cases)))
}

// callEarly fills idle slots with the calls that the next round has whether the rest of this one passes or fails.
func (r *run) callEarly(ctx context.Context, now *round) {
	t, number := r.test, now.calls[0].round
	if now.isForeseen = true; r.whyStop(ctx, nil, 1) != nil {
		return
	}
	trials, left := make([]Trial, len(now.calls)), t.MaxReruns-t.reruns
	for i, c := range now.calls {
		trials[i] = Trial{ID: c.id, Number: c.number, IsRerun: number > 1}
		r.noteTrial(r.Spec.Target.Name, c.trial)
	}
	if number > 1 {
		left -= len(now.calls) - now.done
	}
	atBest, atWorst := t.Gate.Foresee(trials)
	next := max(number, t.round) + 1
	ifAllFail := r.callsFor(atWorst, next, left)
	for _, c := range r.callsFor(atBest, next, left)[len(r.early):] {
		if r.flight.size < r.Concurrency && slices.Contains(ifAllFail, c) {
			r.early = append(r.early, &earlyCall{call: c})
			r.flight.launch(c.send)
		}
	}
}

// claimEarly gives a round those of its calls that have begun.
func (r *run) claimEarly(now *round) {
	now.waiting = slices.DeleteFunc(now.waiting, func(c call) bool {
		early := r.early.find(c)
		if early != nil && early.result != nil {
			now.done++
			r.handOver(early.result)
		}
		r.early.drop(early)
		return early != nil
	})
}

// finishEarly gives the gate the early calls of a round that never came, as they are paid for.
func (r *run) finishEarly(ctx context.Context) error {
	r.test.isEnding = true
	_, err := r.callAll(ctx, r.early.calls())
	return err
}
