package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/argate/argate/internal/check/judge"
	"github.com/argate/argate/internal/recording"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// An examiner is the [scoring.Examiner] of one run.
type examiner struct {
	// ctx ends with the first fault that stops the run, and so do the checks in flight.
	ctx  context.Context
	stop context.CancelCauseFunc
	spec *spec.Spec
	// These are nil when the spec has none.
	judge, embeddings *judge.Judge
	// workers are set by loadWorkers.
	workers checkWorkers
	// isTesting says that the results are being made now, and are not those that a test kept.
	isTesting bool
	// replay is nil unless a test's target replays.
	replay *recording.Plan
}

// newExaminer returns an examiner for the checks of s. It calls nothing until asked.
func newExaminer(ctx context.Context, s *spec.Spec, getenv func(string) string) *examiner {
	e := &examiner{spec: s}
	e.ctx, e.stop = context.WithCancelCause(ctx)
	if s.Judge != nil {
		e.judge = judge.New(s.Judge, s.Prices, getenv)
	}
	if s.Embeddings != nil {
		e.embeddings = judge.New(s.Embeddings, s.Prices, getenv)
	}
	return e
}

// Examine applies one check to one result.
func (e *examiner) Examine(q scoring.Question) (scoring.Opinion, error) {
	return e.examine(q, judge.Occasion{IsReplay: q.Result.Round > 0 && !e.isTesting})
}

func (e *examiner) examine(q scoring.Question, occasion judge.Occasion) (scoring.Opinion, error) {
	if err := e.Err(); err != nil {
		return scoring.Opinion{}, err
	}
	if r := q.Result; r.Round > 1 {
		occasion.Rerun = fmt.Sprintf("%q %q %d", r.Variant, r.ID, *cmp.Or(r.Trial, &r.Round))
	}
	occasion.Verdicts = e.replay.Verdicts(q.Result)
	switch {
	case q.Check.Worker != nil:
		return e.askWorker(q)
	case q.Check.Command != "":
		return e.runCommand(q)
	case q.Check.Similar != "":
		return e.compareMeaning(q, occasion)
	}
	return e.applyRubric(q, occasion)
}

// Err returns why the run has no verdict: a missing or wrong key, a command that
// was not found, or an interruption. Once it is set, Examine returns it at once.
func (e *examiner) Err() error {
	return context.Cause(e.ctx)
}

func (e *examiner) models() []*judge.Judge {
	return slices.DeleteFunc([]*judge.Judge{e.judge, e.embeddings}, func(j *judge.Judge) bool { return j == nil })
}

// JudgeUsage adds up the judge and the embeddings. It returns nil when neither was needed.
func (e *examiner) JudgeUsage() *scoring.JudgeUsage {
	total := scoring.JudgeUsage{CostUSD: new(0.0)}
	for _, model := range e.models() {
		usage := model.Usage()
		total.Calls += usage.Calls
		total.Cached += usage.Cached
		total.OverBudget += usage.OverBudget
		total.InputTokens += usage.InputTokens
		total.OutputTokens += usage.OutputTokens
		if total.CostUSD == nil || usage.CostUSD == nil {
			total.CostUSD = nil
		} else {
			*total.CostUSD += *usage.CostUSD
		}
	}
	if total.Calls+total.Cached+total.OverBudget == 0 {
		return nil
	}
	return &total
}

// Warnings returns what went wrong without changing a verdict.
func (e *examiner) Warnings() (warnings []string) {
	for _, model := range e.models() {
		warnings = append(warnings, model.Warnings()...)
	}
	return warnings
}

// abort stops the run, and returns the first reason given for that.
func (e *examiner) abort(err error) (scoring.Opinion, error) {
	e.stop(err)
	return scoring.Opinion{}, e.Err()
}
