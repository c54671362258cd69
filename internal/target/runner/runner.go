// Package runner decides which call to make next, keeps to the budget, and
// records the results in a file that a later run can resume.
//
// [Run] calls a target for each trial of each case. [Test], in rerun.go, goes on
// to make the calls that a gate asks for until it is sure, and starts some of them early, in early.go.
// A test runner makes many calls at once, in suite.go, and names its own cases, in roster.go.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/argate/argate/internal/recording"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/target/endpoint"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// MaxTrials is the most trials that a case may have.
const MaxTrials = 10_000

var errInterrupted = errors.New("the run was interrupted")

// A System is a target, ready to be called.
type System struct {
	// Spec has the system as its Target.
	Spec *spec.Spec
	// Call has the contract of [endpoint.Client.Call].
	Call func(context.Context, endpoint.Request) (scoring.Result, error)
	// RunSuite takes the place of Call for a test runner. It has the contract of suite.Client.Run.
	RunSuite func(ctx context.Context, ids []string) ([]scoring.Result, error)
	// Workers may be nil.
	Workers Workers
	// Replay says what the first round may reuse. If it is nil, every call is live.
	Replay *recording.Plan
}

// A Job describes one run.
type Job struct {
	System
	// Cases are those of the spec's cases to call. A test runner's job starts with none.
	Cases []*spec.Case
	// Filter selects the Cases.
	Filter spec.Filter

	Trials, Concurrency int
	// MaxCost is in US dollars. Zero is no cap.
	MaxCost float64

	// Output is a path, or "-" for Stdout.
	Output string
	Stdout io.Writer
	// Journal, if set, takes the place of Output.
	Journal *Journal
	Resume  bool
	// Saved, if set, is given each result that is written to the output, with its line.
	Saved func(result *scoring.Result, line []byte)

	// Progress, if set, is told at the start of each round and after each call.
	// Only a test has rounds after the first.
	Progress func(round, done, total int)
}

// A Summary counts what a run did.
type Summary struct {
	// Calls ended in this run, and Failed of them gave no answer.
	Calls, Failed int
	// FirstFailure names the first of those, and says why.
	FirstFailure string
	// Outage says why the target was given up, and is empty if it was not.
	Outage string
	// Resumed counts the answers that were reused, and Outdated the rows dropped.
	Resumed, Outdated int
	// Reused counts all the rows that --resume took over, reruns included.
	Reused scoring.Calls
	// IsCutShort says that a test had calls left to make.
	IsCutShort bool
	// Unpriced says why a cap could not be kept, if that stopped a test.
	Unpriced string
	// CostUSD includes the rows that were resumed.
	CostUSD float64
}

// A run belongs to one goroutine; only the calls are made on others.
type run struct {
	Job
	target *system
	// test is nil in a plain run.
	test *test
	// earlierCosts holds what was spent on the failed trials that are made again.
	earlierCosts map[trial]float64
	// lastTrial holds each case's highest trial number, by variant.
	lastTrial   map[[2]string]int
	monitor     monitor
	flight      flight
	early       earlyCalls
	out         *output
	summary     Summary
	isCommitted bool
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

type system struct {
	System
	fingerprints results.Fingerprints
	// These are kept only under a cap. dearest is nil until a call has a cost.
	dearest          *float64
	unpricedTimeouts int
	// These are for a test runner: the request of its roster, and results that wait for their calls.
	roster spec.Request
	ahead  []scoring.Result
}

func newSystem(s System) *system {
	return &system{System: s,
		fingerprints: results.NewFingerprints(s.Spec.Target, os.Getenv).WithScripts(s.Spec.Target)}
}

func (s *system) fingerprintOf(r spec.Request) string {
	if s.Workers != nil && s.Workers.IgnoresVars() {
		return s.fingerprints.OfIgnoringVars(r)
	}
	return s.fingerprints.Of(r)
}

// A call is one trial to make. Its round is 1 unless it is a rerun.
type call struct {
	trial
	asked  *spec.Case
	system *system
	round  int
	// isRepeat marks a trial that has its answer, and is made only to see whether the target is up.
	isRepeat bool
	// isRetry marks a trial of the first round that a test makes again, since it failed.
	isRetry bool
}

// request fills the prompt only when it is needed, as all of them together may be large.
func (c call) request() spec.Request {
	if c.system.RunSuite != nil {
		return c.system.roster
	}
	return c.system.Spec.Request(c.asked, c.system.Spec.Target)
}

func (c call) send(ctx context.Context) reply {
	ctx, timeouts := endpoint.CountTimeouts(ctx)
	r := c.request()
	request := endpoint.Request{
		ID: c.id, Trial: c.number, Input: r.Input, FollowUps: r.FollowUps, Vars: r.Vars, System: r.System,
		PriceOf: c.system.Spec.PriceOf,
	}
	if c.system.Replay == nil {
		result, err := c.system.Call(ctx, request)
		return reply{call: c, result: result, err: err, timeouts: int(timeouts.Load())}
	}
	take := c.system.Replay.Begin(c.asked, c.number, c.system.fingerprints.Of(r), c.purpose())
	result, holds := take.Answer()
	if request.Tape = take.Tape; !holds {
		var err error
		if result, err = c.system.Call(ctx, request); err != nil {
			return reply{call: c, err: err}
		}
	}
	take.End(&result)
	return reply{call: c, result: result, timeouts: int(timeouts.Load())}
}

func (c call) purpose() recording.Purpose {
	switch {
	case c.round > 1 || c.isRepeat:
		return recording.Evidence
	case c.isRetry:
		return recording.Retry
	}
	return recording.First
}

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
	r = &run{Job: job, target: newSystem(job.System), test: t}
	r.earlierCosts, r.lastTrial = map[trial]float64{}, map[[2]string]int{}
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
	key := [2]string{variant, t.id}
	r.lastTrial[key] = max(r.lastTrial[key], t.number)
}

type reply struct {
	call     call
	result   scoring.Result
	err      error
	timeouts int
	// isFromGate marks no reply of a target, but the gate's word that it has taken a result.
	isFromGate bool
}

// A round is calls that must all end before a gate is asked for more.
type round struct {
	calls, waiting, unmade []call
	done                   int
	// cause says why no more calls may start.
	cause error
	// isForeseen says that nothing has ended since the gate was asked what it is sure to need.
	isForeseen bool
}

// callAll returns the calls that got no row, and why it stopped early. Calls
// under way at the spending cap are paid for, so they may finish.
func (r *run) callAll(ctx context.Context, calls []call) (unmade []call, cause error) {
	if len(calls) == 0 {
		return nil, nil
	}
	if r.RunSuite != nil {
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

// label says which trial a result is, whatever the target said about that.
func (r *run) label(result *scoring.Result, c call) {
	result.ID, result.Trial = c.id, &c.number
	result.PlannedTrials, result.EarlierCostUSD = 0, 0
	isCounted := c.system.Replay != nil || c.system.Spec.Target.ReplaysCalls()
	if !isCounted || r.Spec.Target.Replay == nil {
		result.Reuse = nil
	}
	if c.system.RunSuite == nil { // The spec describes the case.
		result.Input, result.Tags = "", nil
	}
	if c.round == 1 {
		result.EarlierCostUSD = r.earlierCosts[c.trial]
	}
	result.Retried = c.isRetry
	if c.round == 1 && r.Trials > 1 {
		result.PlannedTrials = r.Trials
	}
	r.attribute(result, c)
}

// attribute says whose answer a result is, and in a test, which round's.
func (r *run) attribute(result *scoring.Result, c call) {
	result.Variant, result.Fingerprint = c.system.Spec.Target.Name, c.system.fingerprintOf(c.request())
	result.Round, result.Control = 0, ""
	if r.test != nil {
		result.Round, result.Control = c.round, r.test.controlName()
	}
}

// record saves a call's result, unless it is an error that a test will retry.
func (r *run) record(result *scoring.Result, c call) (isSaved bool, err error) {
	r.summary.Calls++
	if result.Error == "" {
		if err := r.save(result); err != nil {
			return false, err
		}
		return true, r.commit()
	}
	r.summary.Failed++
	r.summary.FirstFailure = cmp.Or(r.summary.FirstFailure, problem.Quote(result.ID)+": "+result.Error)
	if r.test != nil && r.test.putsOff(result, c) {
		return false, nil
	}
	return true, r.save(result)
}

// commit gives up an older output, and what earlier runs left of these cases. It waits for
// the first answer, which shows that the target works.
func (r *run) commit() error {
	if r.isCommitted || !r.hasAnswer() {
		return nil
	}
	r.isCommitted = true
	if r.Journal != nil {
		if err := r.Journal.begin(); err != nil {
			return err
		}
	}
	if err := r.out.replace(); err != nil {
		return err
	}
	return r.overtakeLeftJournals()
}

// write saves a result, and waits for a test's gate to take it.
func (r *run) write(result *scoring.Result) error {
	if err := r.save(result); err != nil {
		return err
	}
	if r.count(result); r.test != nil {
		r.test.Gate.Add(*result)
	}
	return nil
}

func (r *run) save(result *scoring.Result) error {
	line, err := results.Line(result)
	if err != nil {
		return fmt.Errorf("cannot record the result of %s: %w", problem.Quote(result.ID), err)
	}
	if err := r.out.add(line); err != nil {
		return err
	}
	if r.Saved != nil {
		r.Saved(result, line)
	}
	return nil
}

func (r *run) hasAnswer() bool { return r.summary.Resumed > 0 || r.summary.Calls > r.summary.Failed }

// writeUnmade gives each unmade trial an error row. Without one, evaluate would
// judge a case by the trials that happened to finish.
func (r *run) writeUnmade(unmade []call) error {
	for _, c := range unmade {
		result := scoring.Result{Error: results.NotRunError, NotRun: true}
		r.label(&result, c)
		if err := r.write(&result); err != nil {
			return err
		}
	}
	return nil
}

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
