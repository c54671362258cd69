package evaluate

import (
	"fmt"

	"github.com/argate/argate/internal/check/judge"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// compareMeaning applies a similar check.
func (e *examiner) compareMeaning(q scoring.Question, occasion judge.Occasion) (scoring.Opinion, error) {
	if e.embeddings == nil {
		return e.abort(problem.At(q.Case.File, q.Case.Line,
			"case %s has a similar check, and the spec has no model for it; add a top-level embeddings section",
			problem.Quote(q.Case.ID)))
	}
	similarity, err := e.embeddings.Similarity(e.ctx, q.Check.Similar, q.Answer, occasion)
	if fatal := e.embeddings.Err(); fatal != nil {
		return e.abort(cannotCall(e.spec, e.spec.Embeddings, fatal))
	}
	if err != nil {
		return scoring.Opinion{}, err
	}
	opinion := scoring.Opinion{
		Passed: !figure.Above(q.Check.MinSimilarity, similarity),
		Reason: fmt.Sprintf("expected a similarity of at least %v, got %v", q.Check.MinSimilarity, similarity),
	}
	if q.Check.ScoreName != "" {
		opinion.Scores = map[string]float64{q.Check.ScoreName: similarity}
	}
	return opinion, nil
}
