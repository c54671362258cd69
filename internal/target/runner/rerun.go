package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A Gate scores the results of a test as they come, and says what more it needs.
type Gate interface {
	// Add may return before the result is scored. It is called from several goroutines.
	Add(scoring.Result)
	// Doubts returns the calls that would settle the verdict, most useful first.
	Doubts() ([]scoring.Doubt, error)
	// CostUSD is what scoring has cost so far. Its error ends the test.
	CostUSD() (float64, error)
}

// OneForEachCase is the MaxReruns that allows as many reruns as there are cases.
const OneForEachCase = -1

// A TestJob is a Job that goes on until its gate is sure.
type TestJob struct {
	Job
	Gate Gate
	// Control, if set, is the system that is now in service.
	Control *System
	// Given are results that were made elsewhere, such as by shards.
	Given []scoring.Result
	// MaxReruns bounds the calls after the first round. The first call to the
	// control about a case is free of it, and so is retrying an error.
	MaxReruns int
}

// A test is what a run keeps track of between rounds.
type test struct {
	TestJob
	control        *system
	cases          map[string]*spec.Case
	round, reruns  int
	failed         []reply
	answersInRound int
}

// Test runs every case, reruns what the gate doubts, and retries the errors once
// at the end. Neither a spent budget nor an outage is an error: the gate then has what there is.
func Test(ctx context.Context, job TestJob) (_ Summary, err error) {
	t, err := newTest(job)
	if err != nil {
		return Summary{}, err
	}
	r, err := start(job.Job, t)
	if err != nil {
		return Summary{}, err
	}
	defer func() { err = errors.Join(err, r.out.close()) }()

	calls, err := r.plan(ctx, job.Given)
	if err != nil {
		return Summary{}, err
	}
	t.setCases(r.Cases)
	unmade, cause := r.callAll(ctx, calls)
	if cause == nil {
		cause = r.rerunDoubts(ctx)
	}
	if cause == nil && len(t.failed) > 0 {
		cause = r.retryErrors(ctx)
	}
	r.summary.IsCutShort = cause != nil
	if errors.Is(cause, errUnpriced) {
		r.summary.Unpriced = cause.Error()
	}
	if errors.Is(cause, errOverBudget) || errors.Is(cause, errUnpriced) || errors.Is(cause, errOutage) {
		cause = nil
	}
	for i := range t.failed {
		cause = cmp.Or(cause, r.write(&t.failed[i].result))
	}
	if cause == nil {
		// The last answers are still being scored, and an interruption now must keep them too.
		_, cause = t.Gate.Doubts()
		cause = cmp.Or(interruption(ctx), cause)
	}
	err = r.finish(unmade, cause)
	return r.summary, err
}

// rerunDoubts makes rounds of the calls that the gate asks for, until it asks
// for none, the budget is spent, or two rounds in a row give no answer.
func (r *run) rerunDoubts(ctx context.Context) error {
	t := r.test
	for emptyRounds := 0; emptyRounds < 2; {
		doubts, err := t.Gate.Doubts()
		if err != nil {
			return cmp.Or(interruption(ctx), err)
		}
		calls := r.callsFor(doubts)
		t.answersInRound = 0
		if _, err := r.callAll(ctx, calls); err != nil || len(calls) == 0 {
			return err
		}
		emptyRounds++
		if t.answersInRound > 0 {
			emptyRounds = 0
		}
	}
	return nil
}

// callsFor gives each doubt one trial before it gives any a second, as far as the budget goes.
func (r *run) callsFor(doubts []scoring.Doubt) (calls []call) {
	t := r.test
	left, round := t.MaxReruns-t.reruns, t.round+1
	for pass, isWanted := 0, true; isWanted; pass++ {
		isWanted = false
		for _, doubt := range doubts {
			system := r.target
			if doubt.OfControl {
				system = t.control
			}
			last := r.lastTrial[[2]string{system.Spec.Target.Name, doubt.ID}]
			isFree := doubt.OfControl && last+pass == 0
			if pass >= doubt.Trials || left <= 0 && !isFree {
				continue
			}
			if !isFree {
				left--
			}
			isWanted = true
			next := trial{doubt.ID, last + pass + 1}
			calls = append(calls, call{trial: next, asked: t.cases[doubt.ID], system: system, round: round})
		}
	}
	return calls
}

// retryErrors makes each failed call of the first round once more. An answer may raise new doubts.
func (r *run) retryErrors(ctx context.Context) error {
	t := r.test
	calls := make([]call, len(t.failed))
	for i := range t.failed {
		calls[i] = t.failed[i].call
		calls[i].isRetry = true
		r.earlierCosts[calls[i].trial] = spentOn(&t.failed[i].result)
	}
	unmade, err := r.callAll(ctx, calls)
	isUnmade := map[trial]bool{}
	for _, c := range unmade {
		isUnmade[c.trial] = true
	}
	t.failed = slices.DeleteFunc(t.failed, func(f reply) bool { return !isUnmade[f.call.trial] })
	if err != nil {
		return err
	}
	return r.rerunDoubts(ctx)
}

func newTest(job TestJob) (*test, error) {
	t := &test{TestJob: job, round: 1, cases: map[string]*spec.Case{}}
	if job.Control == nil {
		return t, nil
	}
	if control := job.Control.Spec.Target; control.IsSuite() != job.Spec.Target.IsSuite() {
		return nil, problem.At(job.Spec.File, control.Line,
			"a test runner names its own cases, so the target and the control must both be one, or neither")
	}
	t.control = newSystem(*job.Control)
	return t, CheckPrice(job.Control.Spec, job.MaxCost)
}

func (t *test) setCases(cases []*spec.Case) {
	for _, c := range cases {
		t.cases[c.ID] = c
	}
	if t.MaxReruns == OneForEachCase {
		t.MaxReruns = len(cases)
	}
}

func (t *test) controlName() string {
	if t.control == nil {
		return ""
	}
	return t.control.Spec.Target.Name
}

// putsOff keeps an error of the first round from the gate until it has been retried.
func (t *test) putsOff(result *scoring.Result, c call) bool {
	if c.round > 1 || c.isRetry {
		return false
	}
	t.failed = append(t.failed, reply{call: c, result: *result})
	return true
}

func (t *test) handOver(result scoring.Result, done chan<- reply) {
	t.Gate.Add(result)
	done <- reply{isFromGate: true}
}

// count takes note of a result that was saved.
func (t *test) count(result *scoring.Result) {
	if isFree := result.IsOfControl() && *result.Trial == 1; result.Round > 1 && !isFree {
		t.reruns++
	}
	if result.Error == "" {
		t.answersInRound++
	}
	t.round = max(t.round, result.Round)
}
