package scoring

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

// A Grade is one of a result's Scores that stands in for a verdict, since the
// tool that recorded it sets no pass mark.
type Grade struct {
	Name string
	// IsWord says that the tool gave the score as a verdict in words, such as "incorrect".
	IsWord bool
	// Reason, if set, is the note for a grade that fails.
	Reason string
}

// applyGrades is the one rule for when a score is a verdict. It reads only the
// value and the spec, so a worse score never passes where a better one fails.
func (s *Scorer) applyGrades(c *spec.Case, r *Result) {
	for _, grade := range r.Grades {
		if s.isMeasure(c, grade) {
			continue
		}
		value := r.Scores[grade.Name]
		if figure.Above(1, value) {
			r.Passed = new(false)
			r.Reasons = append(slices.Clip(r.Reasons), cmp.Or(grade.Reason, grade.Name+" scored "+figure.Plain.Format(value)))
		}
		if !grade.IsWord && value != 0 && value != 1 {
			warning := fmt.Sprintf("the score %s has no pass mark, so 1 or more passes and less fails; "+
				"to make it a measure, give it a limit such as min_mean under scores, or a score check", problem.Quote(grade.Name))
			s.mu.Lock()
			s.notices.warnings[warning] = true
			s.mu.Unlock()
		}
	}
}

// isMeasure reports whether the spec's limits judge a grade in place of the pass mark.
// A floor on the mean leaves a verdict in words standing, as the two agree on what is better.
func (s *Scorer) isMeasure(c *spec.Case, grade Grade) bool {
	for _, limits := range s.spec.Scores {
		hasFloor := limits.MinMean != nil || limits.AllowedDrop != nil
		hasCeiling := limits.MaxMean != nil || limits.AllowedRise != nil
		if limits.Name == grade.Name && (hasCeiling || hasFloor && !grade.IsWord) {
			return true
		}
	}
	return slices.ContainsFunc(c.Checks, func(k spec.Check) bool { return k.LimitedScore == grade.Name })
}
