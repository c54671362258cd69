package scoring

import (
	"github.com/argate/argate/internal/check/series"
	"github.com/argate/argate/spec"
)

// Tolerances are the spec's rules on regression. A run carries them, so that
// it can be compared with a baseline when its spec is no longer at hand.
type Tolerances struct {
	AllowedRegression float64 `json:"allowed_regression"`
	// Confidence is as in [spec.Global].
	Confidence     *float64 `json:"confidence,omitzero"`
	MaxBrokenCases *int     `json:"max_broken_cases,omitzero"`
	// Rises maps a series, such as latency_ms, to the share by which its mean may rise.
	Rises map[string]float64 `json:"rises,omitempty"`
	Tags  []TagTolerance     `json:"tags,omitempty"`
	// Scores has an entry for each gated score.
	Scores []ScoreTolerance `json:"scores,omitempty"`
	// ListsCases is false when the results alone say which cases there are.
	ListsCases bool `json:"lists_cases"`
}

// A TagTolerance is how far one tag's pass rate may fall.
type TagTolerance struct {
	Tag               string  `json:"tag"`
	AllowedRegression float64 `json:"allowed_regression"`
	Place             Place   `json:"place,omitzero"`
}

// A ScoreTolerance is how much worse the mean of a named score may get.
type ScoreTolerance struct {
	Name string `json:"name"`
	// Worse is "lower" or "higher", or empty if the limits do not say.
	Worse string `json:"worse,omitzero"`
	// Allowed is nil when the score is not held to a baseline.
	Allowed        *float64 `json:"allowed,omitzero"`
	AllowedMissing *float64 `json:"allowed_missing,omitzero"`
	Place          Place    `json:"place,omitzero"`
}

const worseLower, worseHigher = "lower", "higher"

func scoreToleranceOf(limits spec.ScoreLimits, file string) ScoreTolerance {
	t := ScoreTolerance{Name: limits.Name, AllowedMissing: limits.AllowedMissing, Place: Place{file, limits.Line}}
	switch {
	case limits.AllowedDrop != nil:
		t.Worse, t.Allowed = worseLower, limits.AllowedDrop
	case limits.AllowedRise != nil:
		t.Worse, t.Allowed = worseHigher, limits.AllowedRise
	case limits.MinMean != nil && limits.MaxMean == nil:
		t.Worse = worseLower
	case limits.MaxMean != nil && limits.MinMean == nil:
		t.Worse = worseHigher
	}
	return t
}

func tolerancesOf(s *spec.Spec) *Tolerances {
	g := &s.Global
	t := &Tolerances{
		AllowedRegression: g.AllowedRegression, Confidence: g.Confidence, MaxBrokenCases: g.MaxBrokenCases,
		Rises: map[string]float64{}, ListsCases: s.ListsAllCases(),
	}
	rises := series.Values{series.Latency: g.MaxAvgLatencyRegression, series.Cost: g.MaxAvgCostRegression}
	for i, limit := range rises {
		if limit != nil {
			t.Rises[series.All[i].Name] = *limit
		}
	}
	for _, limits := range s.Tags {
		if limits.AllowedRegression != nil {
			t.Tags = append(t.Tags, TagTolerance{limits.Tag, *limits.AllowedRegression, Place{s.File, limits.Line}})
		}
	}
	for _, limits := range s.Scores {
		t.Scores = append(t.Scores, scoreToleranceOf(limits, s.File))
	}
	return t
}
