package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/argate/argate/internal/input/program"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/target/worker"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// checkWorkers serve the checks that are functions or workers. The functions of one file share a pool.
type checkWorkers map[program.Worker]*worker.Pool

func poolKey(w program.Worker) program.Worker {
	w.Function = ""
	return w
}

// A workerUse is what the checks need of one pool, and the first case that needs it.
type workerUse struct {
	worker.Config
	first *spec.Case
}

// workerUses lists the pools that the cases need, in the spec's order.
func workerUses(s *spec.Spec, filter spec.Filter) (uses []*workerUse) {
	var note func(c, part *spec.Case)
	note = func(c, part *spec.Case) {
		for i := range part.Checks {
			k := &part.Checks[i]
			if k.Worker == nil {
				continue
			}
			key := poolKey(*k.Worker)
			at := slices.IndexFunc(uses, func(use *workerUse) bool { return use.Worker == key })
			if at < 0 {
				at, uses = len(uses), append(uses, &workerUse{worker.Config{Worker: key, Dir: filepath.Dir(s.File)}, c})
			}
			use := uses[at]
			use.LoadTimeout = max(use.LoadTimeout, k.Timeout)
			if !slices.Contains(use.Functions, k.Worker.Function) {
				use.Functions = append(use.Functions, k.Worker.Function)
			}
		}
		for i := range part.Turns {
			note(c, &part.Turns[i])
		}
	}
	for i := range s.Cases {
		if c := &s.Cases[i]; filter.Selects(c) {
			note(c, c)
		}
	}
	note(&s.Defaults, &s.Defaults)
	return uses
}

// interpreterOf returns that of the first target in a language, which a check has unless it names its own.
func interpreterOf(s *spec.Spec, language string) string {
	for _, target := range append(slices.Clone(s.Targets), s.Target) {
		if target != nil && target.Worker.Language == language {
			return target.Worker.Line
		}
	}
	return ""
}

// loadWorkers refuses a check of the selected cases whose code cannot load. Call [examiner.close] after it.
func (e *examiner) loadWorkers(filter spec.Filter) error {
	e.workers = checkWorkers{}
	uses := workerUses(e.spec, filter)
	failures := make([]error, len(uses))
	var loads sync.WaitGroup
	for i, use := range uses {
		config := use.Config
		config.Line = cmp.Or(config.Line, interpreterOf(e.spec, config.Language))
		pool := worker.NewPool(config)
		e.workers[use.Worker] = pool
		loads.Go(func() {
			if err := pool.Load(e.ctx); err != nil {
				failures[i] = problem.At(cmp.Or(use.first.File, e.spec.File), use.first.Line, "the check in %v", err)
			}
		})
	}
	loads.Wait()
	return cmp.Or(e.Err(), errors.Join(failures...))
}

// close ends the checks in flight, and the workers.
func (e *examiner) close() {
	e.stop(nil)
	var exits sync.WaitGroup
	for _, pool := range e.workers {
		exits.Go(pool.Close)
	}
	exits.Wait()
}

// load loads the code of a test's target, control and checks, all at once.
func (job *TestJob) load(ctx context.Context, e *examiner) error {
	var loads errgroup.Group
	loads.Go(func() error { return job.Load(ctx) })
	loads.Go(func() error { return job.Control.Load(ctx) })
	return cmp.Or(e.loadWorkers(job.Filter), loads.Wait())
}

// askWorker gives a function or a worker the result, and the case as its context.
func (e *examiner) askWorker(q scoring.Question) (scoring.Opinion, error) {
	pool, isLoaded := e.workers[poolKey(*q.Check.Worker)]
	if !isLoaded {
		return scoring.Opinion{}, errors.New("its code was not loaded")
	}
	trial := trialOf(q, e.inputOf(q))
	reply, err := pool.Call(e.ctx, worker.Call{
		Function: q.Check.Worker.Function, Input: trial.Result, Context: trial.Case, Timeout: q.Check.Timeout,
	})
	switch {
	case err != nil && reply.Assertion != "":
		return scoring.Opinion{Reason: safetext.Head(reply.Assertion)}, nil
	case err != nil:
		return scoring.Opinion{}, err
	}
	return readReturned(reply.Value)
}

// readReturned reads a boolean, or what a command may print. A function has no exit
// code, so a value with neither a verdict nor a score cannot pass.
func readReturned(value jsontext.Value) (scoring.Opinion, error) {
	text := rows.Text(value)
	if passed, ok := rows.ParseBool(text); ok && value.Kind() != '0' {
		return scoring.Opinion{Passed: passed}, nil
	}
	opinion, hasVerdict, err := readPrinted(text)
	if err == nil && !hasVerdict && opinion.Scores == nil {
		err = errors.New(`it must return true, false, or an object with "pass" or a score`)
	}
	if err != nil {
		return scoring.Opinion{}, fmt.Errorf("%w; it returned %s", err, safetext.Head(string(value)))
	}
	opinion.Reason = safetext.Head(opinion.Reason)
	return opinion, nil
}
