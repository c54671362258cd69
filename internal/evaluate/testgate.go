package evaluate

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/scoring"
)

// A testGate is the [runner.Gate] of one test.
type testGate struct {
	past     *openPast
	examiner *patientExaminer
	bill     *billedExaminer
	scorer   *scoring.Scorer
	calls    callDigest
	// scored has each [runner.Trial] that the scorer has.
	scored     sync.Map
	hasResults atomic.Bool
}

func newGate(ctx context.Context, job *TestJob, past *openPast, failed func(id, reason string)) *testGate {
	e := newBilledExaminer(ctx, job.Spec, job.MaxCost)
	e.isTesting, e.replay = true, job.Replay
	g := &testGate{past: past, bill: e}
	g.examiner = newPatientExaminer(e.examiner, max(runtime.GOMAXPROCS(0), job.Concurrency))
	options := scoring.Options{Filter: job.Filter, Examiner: g.examiner, Failed: failed}
	if job.Replay != nil {
		options.Judged = job.Replay.Judged
	}
	g.scorer = scoring.NewScorer(job.Spec, options)
	return g
}

func (g *testGate) Add(r scoring.Result) {
	g.hasResults.Store(true)
	if g.past.History != "" || !g.calls.areNew { // Or else no recorded run is looked for, and none is made.
		g.calls.add(&r)
	}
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
	if !g.hasResults.Load() { // Every call failed, and waits for its retry.
		return nil, nil
	}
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
