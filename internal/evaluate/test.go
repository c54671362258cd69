package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/argate/argate/internal/evaluate/progress"
	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/latest"
	"github.com/argate/argate/internal/recording"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A TestJob is an evaluation that gathers its own evidence.
type TestJob struct {
	// TestJob's Gate and Given are filled in by [Test].
	runner.TestJob
	// Results are paths of results to start from, where "-" stands for Stdin.
	Results []string
	Stdin   io.Reader
	// Reuse needs only Fresh and Outputs. The rest comes from the Past.
	Reuse recording.Options
	// Log, if it is a terminal, shows the progress.
	Log io.Writer
	Past
}

// TestJob connects to a spec's target and, if one is named, its control.
func (c Calling) TestJob(s *spec.Spec, target, control string, filter spec.Filter) (job TestJob, err error) {
	if job.Job, err = c.Job(s, target, filter); err != nil {
		return job, err
	}
	job.Filter, job.Log = filterOfShard(job.Job), c.Log
	if len(job.Cases) == 0 && job.Suite == nil {
		return job, fmt.Errorf("shard %d/%d has no case to test; use fewer shards", c.Shard.Index, c.Shard.Count)
	}
	if control == "" {
		return job, nil
	}
	inService, err := c.connect(job.Spec, control)
	if err == nil && results.AreOneSystem(job.Spec, job.Spec.Target, inService.Spec.Target, os.Getenv) {
		err = problem.At(s.File, inService.Spec.Target.Line, "the control %s is the same system as the target, "+
			"so it can show nothing; name the one that is now in service", problem.Quote(control))
	}
	job.Control = &inService
	return job, err
}

// filterOfShard makes a shard a filtered run, which is compared only on its own cases and never recorded.
func filterOfShard(job runner.Job) spec.Filter {
	selected := 0
	for i := range job.Spec.Cases {
		if job.Filter.Selects(&job.Spec.Cases[i]) {
			selected++
		}
	}
	if selected == len(job.Cases) || job.Suite != nil {
		return job.Filter
	}
	var filter spec.Filter
	for _, c := range job.Cases {
		filter.IDs = append(filter.IDs, c.ID)
	}
	return filter
}

// Test calls the target, reruns what is in doubt, decides the gate, records the run if asked,
// and has it published. The verdict is the one that [Run] gives the same results.
func Test(ctx context.Context, job TestJob, publish func(*scoring.Evaluation) error) (e *scoring.Evaluation, _ error) {
	defer job.Close()
	defer job.Control.Close()
	err := withJournals([]*runner.Job{&job.Job}, func() (isFinished bool, err error) {
		if e, isFinished, err = job.decide(ctx); err != nil {
			return false, err
		}
		return isFinished, publish(e)
	})
	return e, err
}

// decide also reports whether --resume could add nothing to the evidence.
func (job *TestJob) decide(ctx context.Context) (e *scoring.Evaluation, isFinished bool, err error) {
	s := job.Spec
	past, err := job.open(s, job.Filter, s.Target.Name)
	if err != nil {
		return nil, false, err
	}
	if err := job.prepare(past); err != nil {
		return nil, false, err
	}
	bar := progress.On(job.Log, "round %d")
	defer bar.Remove()
	g := newGate(ctx, job, past, bar.Fail)
	defer g.examiner.close() // A test that ends early leaves no retry waiting.
	if err := job.load(ctx, g.examiner.examiner); err != nil {
		return nil, false, err
	}
	job.Gate, job.TookOver, g.calls.areNew = g, g.calls.noteTakenOver, len(job.Given) == 0 && !job.Resume
	answers := latest.NewRun(s, job.Cases)
	job.Progress, job.Saved, g.calls.began = bar.Advance, answers.Add, answers.Time
	defer func() { keep(answers, e, job.Filter) }()
	if job.Concurrency > 1 && past.baseline != nil && past.baseline.Memory != nil {
		job.Cases = urgentFirst(job.Cases, past.baseline.Memory)
	}
	summary, err := runner.Test(ctx, job.TestJob)
	if err != nil {
		return nil, false, err
	}
	g.calls.hasAdded = summary.Calls > 0
	run, err := g.score()
	if err != nil {
		return nil, false, err
	}
	run.Warnings = slices.Concat(run.Warnings, g.examiner.Warnings(), job.Replay.Warnings(),
		job.whyStopped(summary, run), describeRecovered(summary.Recovered))
	if past.stamp.Recordings, err = job.Replay.Recordings(); err != nil {
		return nil, false, err
	}
	if e, err = past.decide(run, &g.calls); err != nil {
		return nil, false, err
	}
	e.Calls = withoutReused(e.Calls, summary.Reused)
	return e, !summary.IsCutShort && e.Verdict != scoring.Hold && len(e.Doubts) == 0, nil
}

// prepare takes what the job needs of the past, and refuses what can be refused before a call.
func (job *TestJob) prepare(past *openPast) (err error) {
	if err := past.checkRecording(); err != nil {
		return err
	}
	if job.Given, err = job.readGiven(); err != nil {
		return err
	}
	if job.Replay, err = past.planReplay(job.Spec, job.Reuse); err != nil {
		return err
	}
	if job.Suite != nil && !past.Accept {
		job.Suite.Known = past.knownCases
	}
	return checkJudges(&job.Job)
}

// whyStopped leaves it to the report to say how to go on.
func (job *TestJob) whyStopped(summary runner.Summary, run *scoring.Evaluation) (warnings []string) {
	if outage, _, _ := strings.Cut(summary.Outage, "\n"); outage != "" { // A traceback may follow.
		warnings = append(warnings, outage)
	}
	if summary.Unpriced != "" {
		warnings = append(warnings, summary.Unpriced)
	}
	isLeft := func(g scoring.ErrorGroup) bool { return !g.WasCalled() }
	if warnings == nil && job.MaxCost > 0 && slices.ContainsFunc(run.Errors, isLeft) {
		return []string{"the run stopped at --max-cost " + figure.Dollars.Format(job.MaxCost)}
	}
	return warnings
}

// describeRecovered keeps a crash from going unseen because its retry worked.
func describeRecovered(failed []runner.Recovery) []string {
	if len(failed) == 0 {
		return nil
	}
	slices.SortFunc(failed, func(a, b runner.Recovery) int { return cmp.Or(cmp.Compare(a.ID, b.ID), a.Trial-b.Trial) })
	var ids []string
	for i := range failed {
		ids = append(ids, failed[i].ID)
	}
	cause, _, _ := strings.Cut(failed[0].Error, "\n") // A traceback may follow.
	return []string{fmt.Sprintf("it took a retry to answer %s, of %s; the first had failed with %q",
		figure.Count(len(failed), "call"), problem.QuoteSome(slices.Compact(ids)), safetext.Head(cause))}
}

// urgentFirst leads with the cases that flake, since their reruns can then begin early, and goes on from
// the slowest, so that the round does not end in a wait for one call.
func urgentFirst(cases []*spec.Case, memory *gate.Memory) []*spec.Case {
	const sameLatencyMS = 100 // Cases that differ by less keep the spec's order.
	type urgency struct{ flakes, latency int }
	of := make(map[string]urgency, len(memory.Cases))
	for _, known := range memory.Cases {
		of[known.ID] = urgency{min(known.Flips(), 1), int(known.LatencyMS() / sameLatencyMS)}
	}
	return slices.SortedStableFunc(slices.Values(cases), func(a, b *spec.Case) int {
		first, second := of[a.ID], of[b.ID]
		return cmp.Or(second.flakes-first.flakes, second.latency-first.latency)
	})
}

// withoutReused leaves the calls that this process made, or was given.
func withoutReused(all *scoring.Calls, reused scoring.Calls) *scoring.Calls {
	if all == nil || reused.Total == 0 {
		return all
	}
	made := *all
	made.Total -= reused.Total
	made.Reruns -= reused.Reruns
	made.Control -= reused.Control
	made.Resumed = reused.Total
	if all.CostUSD != nil {
		made.CostUSD = new(max(0, figure.Round(*all.CostUSD-*reused.CostUSD, 9)))
	}
	return &made
}

// readGiven reads the results of the job's target and control, and refuses stale ones.
func (job *TestJob) readGiven() (given []scoring.Result, err error) {
	stale := results.NewStaleCheck(job.Spec, job.Filter, os.Getenv)
	name, other := job.Spec.Target.Name, ""
	for result, err := range results.Read(job.Results, job.Stdin, job.Spec.Results) {
		if err != nil {
			return nil, err
		}
		if result.Variant != "" && result.Variant != name && !result.IsOfControl() {
			other = result.Variant
		} else if stale.Admit(&result) {
			given = append(given, result)
		}
	}
	if len(given) == 0 && other != "" && stale.Err() == nil {
		return nil, errors.New("the results are of the variant " + problem.Quote(other) +
			", not of the target; name it with --target")
	}
	return given, stale.Err()
}
