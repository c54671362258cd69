package spec

import (
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

// ScoreLimits gates the mean of one named score, in the score's own unit. A nil
// limit is not in force. With none, the score only has to be there.
type ScoreLimits struct {
	Name                 string
	MinMean, AllowedDrop *float64
	// These are for a score of which less is better.
	MaxMean, AllowedRise *float64
	// AllowedMissing is the share of answers that may lack the score.
	AllowedMissing *float64
	// InPercent says that a limit was written as a percentage, which suits only a score from 0 to 1.
	InPercent bool
	// Line is where the spec names the score.
	Line int
}

var scoreSection = yamldoc.Section[ScoreLimits]{Where: "under a score", Closed: true, Keys: []yamldoc.Key[ScoreLimits]{
	{Name: "min_mean", Set: func(s *ScoreLimits, v yamldoc.Value) { s.MinMean = s.limit(v, v.Number) }},
	{Name: "allowed_drop", Set: func(s *ScoreLimits, v yamldoc.Value) { s.AllowedDrop = s.limit(v, v.Amount) }},
	{Name: "max_mean", Set: func(s *ScoreLimits, v yamldoc.Value) { s.MaxMean = s.limit(v, v.Number) }},
	{Name: "allowed_rise", Set: func(s *ScoreLimits, v yamldoc.Value) { s.AllowedRise = s.limit(v, v.Amount) }},
	{Name: "allowed_missing", Set: func(s *ScoreLimits, v yamldoc.Value) { s.AllowedMissing = new(v.Share()) }},
}}

func (s *ScoreLimits) limit(v yamldoc.Value, plain func(units ...string) float64) *float64 {
	if v.IsPercent() {
		s.InPercent = true
		return new(v.Fraction())
	}
	return new(plain())
}

func (l *loader) readScores(scores yamldoc.Value) {
	for name, value := range scores.Entries() {
		if yamldoc.IsNote(name) && !value.IsMapping() {
			continue
		}
		if !value.IsMapping() && !value.IsNull() {
			value.Fail("the score %s needs its limits as a mapping; write {min_mean: 0.8}", problem.Quote(name))
			continue
		}
		limits := ScoreLimits{Name: name}
		_, limits.Line = value.Place()
		scoreSection.Decode(value, &limits)
		if limits.MinMean != nil && limits.MaxMean != nil && *limits.MinMean > *limits.MaxMean {
			value.Fail("the score %s has a min_mean above its max_mean, so no run could pass; swap them, or remove one",
				problem.Quote(name))
		}
		if limits.AllowedDrop != nil && limits.AllowedRise != nil {
			value.Fail("the score %s has both allowed_drop and allowed_rise; keep allowed_drop if more is better, "+
				"and allowed_rise if less is",
				problem.Quote(name))
		}
		l.Scores = append(l.Scores, limits)
	}
}
