package evaluate

import (
	"iter"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// settlePatterns does [spec.Filter.Among] for a spec that does not list its cases. Only the
// results can tell a pattern from an id with a star in it, so they are all read first, and handed on.
func settlePatterns(
	s *spec.Spec, filter *spec.Filter, rows iter.Seq2[scoring.Result, error],
) iter.Seq2[scoring.Result, error] {
	if s.ListsAllCases() || len(filter.Patterns) == 0 {
		return rows
	}
	var read []scoring.Result
	var failure error
	for row, err := range rows {
		if failure = err; err != nil {
			break
		}
		if read = append(read, row); spec.IsPattern(row.ID) {
			*filter = filter.Among([]spec.Case{{ID: row.ID}})
		}
	}
	return func(yield func(scoring.Result, error) bool) {
		for _, row := range read {
			if !yield(row, nil) {
				return
			}
		}
		if failure != nil {
			yield(scoring.Result{}, failure)
		}
	}
}
