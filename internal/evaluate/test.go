package evaluate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/latest"
	"github.com/argate/argate/internal/recording"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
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
	// Failed is as in [scoring.Options].
	Failed func(id, reason string)
	Past
}

// Test calls the target, reruns what is in doubt, decides the gate, and records
// the run if asked. The verdict is the one that [Run] gives the same results.
// isFinished is false if --resume could add to the evidence.
func Test(ctx context.Context, job TestJob) (e *scoring.Evaluation, isFinished bool, err error) {
	s := job.Spec
	past, err := job.open(s, job.Filter, s.Target.Name)
	if err != nil {
		return nil, false, err
	}
	if err := cmp.Or(past.checkRecording(), CheckJudges(job.Job)); err != nil {
		return nil, false, err
	}
	if job.Given, err = job.readGiven(); err != nil {
		return nil, false, err
	}
	if job.Replay, err = past.planReplay(s, job.Reuse); err != nil {
		return nil, false, err
	}
	g := newGate(ctx, &job, past)
	defer g.examiner.close() // A test that ends early leaves no retry waiting.
	defer job.Close()
	defer job.Control.Close()
	if err := job.load(ctx, g.examiner.examiner); err != nil {
		return nil, false, err
	}
	job.Gate, g.calls.areNew = g, len(job.Given) == 0 && !job.Resume
	answers := latest.NewRun(s, job.Cases)
	job.Saved, g.calls.began = answers.Add, answers.Time
	defer func() { keep(answers, e, job.Filter) }()
	if job.Concurrency > 1 && past.baseline != nil && past.baseline.Memory != nil {
		job.Cases = urgentFirst(job.Cases, past.baseline.Memory)
	}
	summary, err := runner.Test(ctx, job.TestJob)
	if err != nil {
		return nil, false, err
	}
	run, err := g.score()
	if err != nil {
		return nil, false, err
	}
	run.Warnings = append(run.Warnings, g.examiner.Warnings()...)
	run.Warnings = append(run.Warnings, job.Replay.Warnings()...)
	run.Warnings = append(run.Warnings, job.whyStopped(summary, run)...)
	if past.stamp.Recordings, err = job.Replay.Recordings(); err != nil {
		return nil, false, err
	}
	if e, err = past.decide(run, &g.calls); err != nil {
		return nil, false, err
	}
	e.Calls = withoutReused(e.Calls, summary.Reused)
	return e, !summary.IsCutShort && e.Verdict != scoring.Hold, nil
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

// checkRecording refuses a history that the run could not be recorded in.
func (o *openPast) checkRecording() error {
	if o.History == "" || o.isFiltered {
		return nil
	}
	if !o.recordsInBaseline() {
		if _, err := history.Open(o.History, o.lineage, 0); err != nil {
			return err
		}
	}
	return files.CheckWritableFolder(o.History)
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

// A testGate is the [runner.Gate] of one test.
type testGate struct {
	job      *TestJob
	past     *openPast
	examiner *patientExaminer
	bill     *billedExaminer
	scorer   *scoring.Scorer
	calls    callDigest
	// scored has each [runner.Trial] that the scorer has.
	scored sync.Map
}

func newGate(ctx context.Context, job *TestJob, past *openPast) *testGate {
	e := newBilledExaminer(ctx, job.Spec, job.MaxCost)
	e.isTesting, e.replay = true, job.Replay
	g := &testGate{job: job, past: past, bill: e}
	g.examiner = newPatientExaminer(e.examiner, max(runtime.GOMAXPROCS(0), job.Concurrency))
	options := scoring.Options{Filter: job.Filter, Examiner: g.examiner, Failed: job.Failed}
	if job.Replay != nil {
		options.Judged = job.Replay.Judged
	}
	g.scorer = scoring.NewScorer(job.Spec, options)
	return g
}

func (g *testGate) Add(r scoring.Result) {
	g.calls.add(&r)
	g.examiner.start(func() {
		g.scorer.Add(r)
		g.scored.Store(runner.Trial{ID: r.ID, Number: *r.Trial, IsRerun: r.Round > 1}, true)
	})
}

func (g *testGate) score() (*scoring.Evaluation, error) {
	if err := g.examiner.wait(); err != nil {
		return nil, err
	}
	return g.scorer.Score()
}

func (g *testGate) Doubts() ([]scoring.Doubt, error) {
	run, err := g.score()
	if err != nil {
		return nil, err
	}
	if err := g.past.loadBaselineOf(run); err != nil {
		return nil, err
	}
	return gate.Decide(run, g.past.baseline).Run.Doubts, nil
}

func (g *testGate) Foresee(round []runner.Trial) (atBest, atWorst []scoring.Doubt) {
	if g.past.baseline == nil {
		return nil, nil
	}
	var run *scoring.Evaluation
	open := map[string][]runner.Trial{}
	g.examiner.pause(func() {
		run, _ = g.scorer.Score() // Doubts gives the error, if the whole round has it too.
		for _, t := range round {
			if _, isScored := g.scored.Load(t); !isScored {
				open[t.ID] = append(open[t.ID], t)
			}
		}
	})
	if run == nil {
		return nil, nil
	}
	if atBest = gate.Decide(supposing(run, open, 1), g.past.baseline).Run.Doubts; len(atBest) == 0 {
		return nil, nil
	}
	return atBest, gate.Decide(supposing(run, open, 0), g.past.baseline).Run.Doubts
}

// supposing returns the run as it will be if each open trial gives 1 pass, or 0.
func supposing(run *scoring.Evaluation, open map[string][]runner.Trial, passes int) *scoring.Evaluation {
	run = new(*run)
	run.Cases = slices.Clone(run.Cases)
	for i := range run.Cases {
		c := &run.Cases[i]
		for _, t := range open[c.ID] {
			if !t.IsRerun {
				c.Trials, c.Passes = c.Trials+1, c.Passes+passes
				continue
			}
			c.Reruns = new(*cmp.Or(c.Reruns, &scoring.FurtherTrials{}))
			c.Reruns.Trials, c.Reruns.Passes = c.Reruns.Trials+1, c.Reruns.Passes+passes
		}
	}
	return run
}

func (g *testGate) CostUSD() (float64, error) { return g.bill.costUSD() }
