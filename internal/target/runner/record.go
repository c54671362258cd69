package runner

import (
	"cmp"
	"fmt"

	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// label says which trial a result is, whatever the target said about that.
func (r *run) label(result *scoring.Result, c call) {
	result.ID, result.Trial = c.id, &c.number
	result.PlannedTrials, result.EarlierCostUSD = 0, 0
	isCounted := c.system.Replay != nil || c.system.Spec.Target.ReplaysCalls()
	if !isCounted || r.Spec.Target.Replay == nil {
		result.Reuse = nil
	}
	if c.system.Suite == nil { // The spec describes the case.
		result.Input, result.Tags = "", nil
	}
	if c.round == 1 {
		result.EarlierCostUSD = r.earlierCosts[c.trial]
	}
	result.Retried = c.isRetry()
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
		if c.isRetry() {
			r.summary.Recovered = append(r.summary.Recovered, Recovery{c.id, c.number, c.firstError})
		}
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
