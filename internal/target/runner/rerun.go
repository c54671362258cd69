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
	// Foresee returns the Doubts that it will have if those of a round's trials that
	// are not yet scored all pass, and if they all fail. It waits for no result.
	Foresee(round []Trial) (atBest, atWorst []scoring.Doubt)
	// CostUSD is what scoring has cost so far. Its error ends the test.
	CostUSD() (float64, error)
}

// A Trial is one of the target's.
type Trial struct {
	ID      string
	Number  int
	IsRerun bool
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
	// TookOver, if set, is called once the gate has the earlier answers that still hold, and no others.
	TookOver func()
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
	// isEnding says that no more calls may begin early.
	isEnding bool
}

// Test runs every case, retries the errors once, and reruns what the gate doubts.
// Neither a spent budget nor an outage is an error: the gate then has what there is.
func Test(ctx context.Context, job TestJob) (_ Summary, err error) {
	t, err := newTest(ctx, job)
	if err != nil {
		return Summary{}, err
	}
	r, err := start(ctx, job.Job, t)
	if err != nil {
		return Summary{}, err
	}
	defer func() { err = errors.Join(err, r.close()) }()

	calls, err := r.plan(ctx, job.Given)
	if err != nil {
		return Summary{}, err
	}
	if t.setCases(r.Cases); job.TookOver != nil {
		job.TookOver()
	}
	unmade, cause := r.callAll(ctx, calls)
	if cause == nil && len(t.failed) > 0 {
		cause = r.retryErrors(ctx)
	}
	if cause == nil {
		cause = r.rerunDoubts(ctx)
	}
	cause = cmp.Or(cause, r.finishEarly(ctx))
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
		doubts, err := r.awaitDoubts(ctx)
		if err != nil {
			return cmp.Or(interruption(ctx), err)
		}
		calls := r.callsFor(doubts, t.round+1, t.MaxReruns-t.reruns)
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

// awaitDoubts saves the early answers that come while the gate makes up its mind.
func (r *run) awaitDoubts(ctx context.Context) (doubts []scoring.Doubt, err error) {
	var between round
	r.flight.launch(func(context.Context) reply {
		doubts, err = r.test.Gate.Doubts()
		return reply{isFromGate: true}
	})
	for r.flight.size > r.early.underWay() {
		r.receive(ctx, &between, <-r.flight.replies)
	}
	return doubts, cmp.Or(between.cause, err)
}

// callsFor plans a round. It has the calls that began early, and gives each
// doubt one trial before it gives any a second, as far as the budget that is left goes.
func (r *run) callsFor(doubts []scoring.Doubt, round, left int) []call {
	t, calls := r.test, r.early.calls()
	left -= len(calls)
	for pass, isWanted := 0, true; isWanted; pass++ {
		isWanted = false
		for _, doubt := range doubts {
			system := r.target
			if doubt.OfControl {
				system = t.control
			}
			last := r.lastTrial[variantCase{system.Spec.Target.Name, doubt.ID}]
			next := call{trial: trial{doubt.ID, last + pass + 1}, asked: t.cases[doubt.ID], system: system,
				round: round}
			if r.early.find(next) != nil {
				isWanted = true
				continue
			}
			isFree := doubt.OfControl && next.number == 1
			if pass >= doubt.Trials || left <= 0 && !isFree {
				continue
			}
			if !isFree {
				left--
			}
			isWanted = true
			calls = append(calls, next)
		}
	}
	return calls
}

// retryErrors makes each failed call of the first round once more. It comes before any
// rerun, or the budget could be spent before a case that broke has its first answer.
func (r *run) retryErrors(ctx context.Context) error {
	t := r.test
	calls := make([]call, len(t.failed))
	for i := range t.failed {
		calls[i] = t.failed[i].call
		calls[i].firstError = t.failed[i].result.Error
		r.earlierCosts[calls[i].trial] = spentOn(&t.failed[i].result)
	}
	unmade, err := r.callAll(ctx, calls)
	isUnmade := map[trial]bool{}
	for _, c := range unmade {
		isUnmade[c.trial] = true
	}
	t.failed = slices.DeleteFunc(t.failed, func(f reply) bool { return !isUnmade[f.call.trial] })
	return err
}

// A Recovery is a trial whose retry gave an answer, with the first error, which no row shows.
type Recovery struct {
	ID    string
	Trial int
	Error string
}

func newTest(ctx context.Context, job TestJob) (t *test, err error) {
	t = &test{TestJob: job, round: 1, cases: map[string]*spec.Case{}}
	if job.Control == nil {
		return t, nil
	}
	if control := job.Control.Spec.Target; control.IsSuite() != job.Spec.Target.IsSuite() {
		return nil, problem.At(job.Spec.File, control.Line,
			"a test runner names its own cases, so the target and the control must both be one, or neither")
	}
	t.control, err = job.newSystem(ctx, *job.Control)
	return t, cmp.Or(err, CheckPrice(job.Control.Spec, job.MaxCost))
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
	if c.round > 1 || c.isRetry() {
		return false
	}
	t.failed = append(t.failed, reply{call: c, result: *result})
	return true
}

// count takes note of a result that was saved, once its round has come.
func (r *run) count(result *scoring.Result) {
	r.noteTrial(result.Variant, trial{result.ID, *result.Trial})
	t := r.test
	if t == nil {
		return
	}
	if isFree := result.IsOfControl() && *result.Trial == 1; result.Round > 1 && !isFree {
		t.reruns++
	}
	if result.Error == "" {
		t.answersInRound++
	}
	t.round = max(t.round, result.Round)
}
