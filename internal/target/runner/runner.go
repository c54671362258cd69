// Package runner decides which call to make next, keeps to the budget, and
// records the results in a file that a later run can resume.
//
// [Run] calls a target for each trial of each case: round.go keeps the calls in flight, call.go
// makes one, and record.go saves its result. [Test], in rerun.go, goes on to make the calls
// that a gate asks for until it is sure, and starts some of them early, in early.go.
// A test runner makes many calls at once, in suite.go, and names its own cases, in roster.go.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// A run belongs to one goroutine; only the calls are made on others.
type run struct {
	Job
	target *system
	// test is nil in a plain run.
	test *test
	// earlierCosts holds what was spent on the failed trials that are made again.
	earlierCosts map[trial]float64
	// lastTrial holds the highest number of a trial so far.
	lastTrial   map[variantCase]int
	monitor     monitor
	flight      flight
	early       earlyCalls
	out         *output
	summary     Summary
	isCommitted bool
}

type variantCase struct{ variant, id string }

// Run makes the job's calls. It gives an error if it stops with trials unmade,
// or if no trial has an answer.
func Run(ctx context.Context, job Job) (_ Summary, err error) {
	r, err := start(ctx, job, nil)
	if err != nil {
		return Summary{}, err
	}
	defer func() { err = errors.Join(err, r.close()) }()

	calls, err := r.plan(ctx, nil)
	if err != nil {
		return Summary{}, err
	}
	unmade, cause := r.callAll(ctx, calls)
	if (cause == nil || errors.Is(cause, errOutage)) && !r.hasAnswer() && r.summary.Failed > 0 {
		cause = fmt.Errorf("every call failed; the first was %s", r.summary.FirstFailure)
	}
	err = r.finish(unmade, cause)
	return r.summary, err
}

func start(ctx context.Context, job Job, t *test) (r *run, err error) {
	if err := CheckPrice(job.Spec, job.MaxCost); err != nil {
		return nil, err
	}
	r = &run{Job: job, test: t}
	if r.target, err = job.newSystem(ctx, job.System); err != nil {
		return nil, err
	}
	r.earlierCosts, r.lastTrial = map[trial]float64{}, map[variantCase]int{}
	if r.out, err = openOutput(&job); err != nil {
		return nil, err
	}
	r.flight.ctx, r.flight.abort = context.WithCancel(ctx)
	r.flight.replies = make(chan reply)
	return r, nil
}

func (r *run) close() error {
	r.flight.abort()
	return r.out.close()
}

// plan takes over the results that are given or resumed, and lists the calls
// still to make. They go case by case, so that a kill leaves few cases with
// only some of their trials.
func (r *run) plan(ctx context.Context, given []scoring.Result) (calls []call, err error) {
	answered, failed, err := r.takeOver(ctx, given)
	if err != nil {
		return nil, err
	}
	if r.target.checkout.Save(); r.test != nil && r.test.control != nil {
		r.test.control.checkout.Save()
	}
	for _, c := range r.Cases {
		r.noteTrial(r.Spec.Target.Name, trial{c.ID, r.Trials})
		// A failed trial is made again even if this run asks for fewer.
		numbers := failed[c.ID]
		for i := range r.Trials {
			numbers = append(numbers, i+1)
		}
		slices.Sort(numbers)
		for _, number := range slices.Compact(numbers) {
			if !answered[trial{c.ID, number}] {
				calls = append(calls, call{trial: trial{c.ID, number}, asked: c, system: r.target, round: 1})
			}
		}
	}
	return calls, nil
}

func (r *run) noteTrial(variant string, t trial) {
	key := variantCase{variant, t.id}
	r.lastTrial[key] = max(r.lastTrial[key], t.number)
}

func (r *run) hasAnswer() bool { return r.summary.Resumed > 0 || r.summary.Calls > r.summary.Failed }

// finish ends the output, and says how to go on if the run stopped early.
func (r *run) finish(unmade []call, cause error) error {
	if cause != nil && !r.hasAnswer() && (r.out.hadBytes || r.Journal != nil) {
		if r.Journal != nil {
			return cause
		}
		return fmt.Errorf("%w\n%s is as it was before this run", cause, r.Output)
	}
	if err := r.writeUnmade(unmade); err != nil {
		return cmp.Or(cause, err)
	}
	if err := cmp.Or(r.out.finish(), r.commit()); err != nil {
		return err
	}
	if cause == nil || len(unmade) == 0 && r.test == nil {
		return cause
	}
	advice := "to go on, repeat the command with --resume"
	if r.out.lock == nil && r.Journal == nil {
		advice = "only a run into a file can be resumed"
	}
	if r.test != nil {
		return fmt.Errorf("%w\nthe answers so far are in %s; %s", cause, r.out.path, advice)
	}
	return fmt.Errorf("%w\nstopped with %s still to make, recorded as not run; %s", cause,
		figure.Count(len(unmade), "call"), advice)
}
