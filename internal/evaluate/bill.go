package evaluate

import (
	"context"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/argate/argate/internal/check/judge"
	"github.com/argate/argate/internal/target/endpoint"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// checkJudges refuses, before a target is paid, a judge or an embedding model that the job's cases need and that
// cannot be called, or whose cost the job's cap cannot know. One that may have all its verdicts already is refused
// only at the first that it lacks.
func checkJudges(job *runner.Job) error {
	s := job.Spec
	isNeeded := map[*spec.Judge]bool{}
	for _, c := range job.Cases {
		noteModels(s, c, isNeeded)
	}
	if s.Target.IsSuite() {
		noteModels(s, &s.Defaults, isNeeded)
	}
	for _, model := range []*spec.Judge{s.Judge, s.Embeddings} {
		if model == nil || !isNeeded[model] {
			continue
		}
		if err := checkCallable(s, model); err != nil && !job.Replay.MayReuse() && !judge.HasCache(model) {
			return err
		}
		if _, hasPrice := s.Prices.Of(model.Model); job.MaxCost > 0 && !hasPrice {
			return unknownCost(s, model)
		}
	}
	return nil
}

func checkCallable(s *spec.Spec, model *spec.Judge) (err error) {
	if model == s.Judge {
		_, err = endpoint.New(&model.Endpoint, os.Getenv)
	} else {
		_, err = endpoint.NewEmbedder(&model.Endpoint, os.Getenv)
	}
	return cannotCall(s, model, err)
}

// cannotCall places the fault of the spec's judge or embeddings model. It is nil if there is none.
func cannotCall(s *spec.Spec, model *spec.Judge, fault error) error {
	switch {
	case fault == nil:
		return nil
	case model == s.Judge:
		return problem.At(s.File, model.Line, "the judge cannot be called: %v", fault)
	}
	return problem.At(s.File, model.Line, "the embeddings model cannot be called: %v", fault)
}

func noteModels(s *spec.Spec, c *spec.Case, isNeeded map[*spec.Judge]bool) {
	for i := range c.Checks {
		isNeeded[modelFor(s, &c.Checks[i])] = true
	}
	for i := range c.Turns {
		noteModels(s, &c.Turns[i], isNeeded)
	}
}

// modelFor returns the model that a check asks, or nil.
func modelFor(s *spec.Spec, k *spec.Check) *spec.Judge {
	switch {
	case k.Test != nil, k.Command != "":
		return nil
	case k.Similar != "":
		return s.Embeddings
	}
	return s.Judge
}

func unknownCost(s *spec.Spec, model *spec.Judge) error {
	return problem.At(s.File, model.Line,
		"--max-cost cannot be kept, as the judge's cost is unknown; give it a model that is under prices")
}

// A billedExaminer knows what its judge and embeddings add to the bill that --max-cost caps.
type billedExaminer struct {
	*examiner
	// maxCost is zero for no cap.
	maxCost  float64
	timeouts *atomic.Int64
}

func newBilledExaminer(ctx context.Context, s *spec.Spec, maxCost float64) *billedExaminer {
	ctx, timeouts := endpoint.CountTimeouts(ctx)
	return &billedExaminer{newExaminer(ctx, s, os.Getenv), maxCost, timeouts}
}

// costUSD counts a request that timed out as an average one that was answered.
func (b *billedExaminer) costUSD() (float64, error) {
	usage, model := b.JudgeUsage(), b.spec.Judge
	if b.maxCost == 0 || usage == nil {
		return 0, b.Err()
	}
	if model == nil {
		model = b.spec.Embeddings
	}
	timeouts := int(b.timeouts.Load())
	switch {
	case usage.CostUSD == nil:
		return 0, unknownCost(b.spec, model)
	case usage.InputTokens == 0 && timeouts > runner.MostUnpricedTimeouts:
		return 0, problem.At(b.spec.File, model.Line,
			"--max-cost cannot be kept, as the judge's requests time out, at a cost that is unknown; raise its timeout")
	}
	answered := max(1, usage.Calls-timeouts/(model.Retries+1))
	return *usage.CostUSD * float64(answered+timeouts) / float64(answered), b.Err()
}

// A cappedExaminer stops the run rather than ask a model once the cap is reached.
type cappedExaminer struct {
	*billedExaminer
	// spent went to the targets.
	spent float64
}

func (c cappedExaminer) Examine(q scoring.Question) (scoring.Opinion, error) {
	if modelFor(c.spec, q.Check) != nil {
		cost, err := c.costUSD()
		if err != nil {
			return c.abort(err)
		}
		if err := runner.CheckCap(c.spent+cost, c.maxCost); err != nil {
			return c.abort(fmt.Errorf("stopped at the judge: %w", err))
		}
	}
	return c.examiner.Examine(q)
}
