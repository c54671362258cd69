package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/argate/argate/scoring"
)

var errInterrupted = errors.New("the run was interrupted")

// A round is calls that must all end before a gate is asked for more.
type round struct {
	calls, waiting, unmade []call
	done                   int
	// cause says why no more calls may start.
	cause error
	// isForeseen says that nothing has ended since the gate was asked what it is sure to need.
	isForeseen bool
}

// A flight is the calls under way, and the results that a test's gate has yet to take. It outlasts a round.
type flight struct {
	ctx     context.Context //nolint:containedctx // A call may end in a later round than it began in.
	abort   context.CancelFunc
	replies chan reply
	size    int
}

// launch runs work on a goroutine of its own. Its reply must go to [run.receive].
func (f *flight) launch(work func(context.Context) reply) {
	f.size++
	go func() { f.replies <- work(f.ctx) }()
}

// callAll returns the calls that got no row, and why it stopped early. Calls
// under way at the spending cap are paid for, so they may finish.
func (r *run) callAll(ctx context.Context, calls []call) (unmade []call, cause error) {
	if len(calls) == 0 {
		return nil, nil
	}
	if r.Suite != nil {
		return r.callSuites(ctx, calls)
	}
	r.monitor.probes = 0 // A round is never given up untried: its own failures tell the gate why it fell short.
	now, f := &round{calls: calls, waiting: slices.Clone(calls)}, &r.flight
	r.showProgress(now)
	r.claimEarly(now)
	for {
		now.cause = r.whyStop(ctx, now.cause, len(now.waiting))
		for now.cause == nil && len(now.waiting) > 0 && f.size < r.Concurrency && !r.monitor.isOutOfProbes() {
			var next call
			next, now.waiting = r.monitor.take(now.waiting)
			f.launch(next.send)
		}
		if f.size == r.early.underWay() {
			break
		}
		select {
		case got := <-f.replies:
			r.receive(ctx, now, got)
			r.showProgress(now)
		case <-r.lull(now):
			r.callEarly(ctx, now)
		}
	}
	if now.cause == nil && len(now.waiting) > 0 {
		now.cause = r.giveUp()
	}
	return slices.DeleteFunc(append(now.unmade, now.waiting...), func(c call) bool { return c.isRepeat }), now.cause
}

func (r *run) showProgress(now *round) {
	if r.Progress != nil {
		r.Progress(now.calls[0].round, now.done, len(now.calls))
	}
}

// receive saves the result of a call that has ended, and hands it to a test's gate unless it is early.
func (r *run) receive(ctx context.Context, now *round, got reply) {
	r.flight.size--
	now.isForeseen = false
	if got.isFromGate {
		return
	}
	early := r.early.find(got.call)
	if got.err != nil {
		if early == nil {
			now.unmade = append(now.unmade, got.call)
		}
		r.early.drop(early)
		now.cause = cmp.Or(now.cause, interruption(ctx), got.err)
		r.flight.abort()
		return
	}
	r.monitor.note(got.call, &got.result)
	r.label(&got.result, got.call)
	now.cause = cmp.Or(now.cause, r.charge(&got.result, got.call.system, got.timeouts))
	if got.call.isRepeat {
		return
	}
	switch isSaved, err := r.record(&got.result, got.call); {
	case err != nil:
		r.early.drop(early)
		now.cause = err
		r.flight.abort()
	case early != nil:
		early.result = &got.result
	default:
		if now.done++; isSaved {
			r.handOver(&got.result)
		}
	}
}

// handOver takes a slot, so that a busy gate holds up the next call, and never the saving of an answer.
func (r *run) handOver(result *scoring.Result) {
	if r.test == nil {
		return
	}
	r.count(result)
	r.flight.launch(func(context.Context) reply {
		r.test.Gate.Add(*result)
		return reply{isFromGate: true}
	})
}

// whyStop returns the cause so far, or else why the calls that wait may not start.
func (r *run) whyStop(ctx context.Context, cause error, waiting int) error {
	if cause != nil || waiting == 0 {
		return cause
	}
	return cmp.Or(interruption(ctx), r.checkBudget())
}

func (r *run) giveUp() error {
	m := &r.monitor
	err := fmt.Errorf("%w: %d calls in a row failed, the last with %s", errOutage, m.failures, m.lastError)
	r.summary.Outage = err.Error()
	return err
}

func interruption(ctx context.Context) error {
	if ctx.Err() != nil {
		return errInterrupted
	}
	return nil
}
