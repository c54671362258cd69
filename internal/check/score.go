package check

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
)

func readScore(_ *Reader, v yamldoc.Value, in entry) Check {
	name := filled(v)
	limit, ok := in.values["min"]
	if !ok {
		v.Fail(`score needs a minimum; write "score: NAME" with "min: 0.8" under the same "-"`)
		return Check{}
	}
	least := numberOrPercent(limit)
	return Check{LimitedScore: name, Test: func(r *Reply) string {
		score, ok := r.Scores[name]
		switch {
		case !ok:
			return fmt.Sprintf("expected a score named %s, got %s", problem.Quote(name),
				quoteSome(slices.Sorted(maps.Keys(r.Scores))))
		case math.IsNaN(score) || figure.Above(least, score):
			return fmt.Sprintf("expected the score %s to be at least %s, got %s", problem.Quote(name), plain(least),
				plain(score))
		}
		return ""
	}}
}

func numberOrPercent(v yamldoc.Value) float64 {
	if v.IsPercent() {
		return v.Fraction()
	}
	return v.Number()
}
