package latest

import (
	"errors"
	"slices"

	"github.com/argate/argate/spec"
)

// ErrNoneFailed says that [OnlyFailed] leaves no case.
var ErrNoneFailed = errors.New("no case failed")

// KnownCases are the spec's cases, and those that a test runner gave when it last ran.
func KnownCases(s *spec.Spec) []spec.Case {
	if s.ListsAllCases() {
		return s.Cases
	}
	answers, err := Read(s)
	if err != nil { // Without answers, no more is known.
		return s.Cases
	}
	var cases []spec.Case
	for _, c := range slices.Concat(answers.Cases, answers.Skipped) {
		cases = append(cases, spec.Case{ID: c.ID})
	}
	return cases
}

// OnlyFailed narrows a filter to the cases that failed when they last ran, or have no answer.
func OnlyFailed(s *spec.Spec, filter spec.Filter) (narrowed spec.Filter, err error) {
	answers, err := Read(s)
	if err != nil {
		return narrowed, err
	}
	cases := KnownCases(s)
	if !s.ListsAllCases() { // Only the results have all the tags, so those are left to the scorer.
		narrowed = spec.Filter{Tags: filter.Tags, ExcludedTags: filter.ExcludedTags}
		filter.Tags, filter.ExcludedTags = nil, nil
	}
	isPassing := map[string]bool{}
	for _, c := range answers.Cases {
		isPassing[spec.Key(c.ID)] = !c.Failed
	}
	filter = filter.Among(cases)
	if err := filter.Check(cases); err != nil {
		return narrowed, err
	}
	for i := range cases {
		if c := &cases[i]; !isPassing[spec.Key(c.ID)] && filter.Selects(c) {
			narrowed.IDs = append(narrowed.IDs, c.ID)
		}
	}
	for _, c := range answers.Skipped {
		if slices.Contains(narrowed.IDs, c.ID) {
			narrowed.MayBeGone = append(narrowed.MayBeGone, c.ID)
		}
	}
	if narrowed.IDs == nil {
		return narrowed, ErrNoneFailed
	}
	return narrowed, nil
}
