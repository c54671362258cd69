package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/latest"
	"github.com/argate/argate/spec"
)

func filterFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "tag", Usage: "keep only the cases with `TAG`", KeepSpace: true},
		&cli.StringSliceFlag{Name: "exclude-tag", Usage: "leave out the cases with `TAG`", KeepSpace: true},
		&cli.StringSliceFlag{Name: "id", Usage: "keep only the cases with `ID`, which may hold * and ?",
			KeepSpace: true},
	}
}

func filterOf(c *cli.Context) spec.Filter {
	filter := spec.Filter{Tags: c.StringSlice("tag"), ExcludedTags: c.StringSlice("exclude-tag")}
	for _, id := range c.StringSlice("id") {
		if spec.IsPattern(id) {
			filter.Patterns = append(filter.Patterns, id)
		} else {
			filter.IDs = append(filter.IDs, id)
		}
	}
	return filter
}

// knownCases are the spec's cases, and those that a test runner gave when it last ran.
func knownCases(s *spec.Spec) []spec.Case {
	if s.ListsAllCases() {
		return s.Cases
	}
	answers, err := latest.Read(s)
	if err != nil { // Without answers, no more is known.
		return s.Cases
	}
	var cases []spec.Case
	for _, c := range slices.Concat(answers.Cases, answers.Skipped) {
		cases = append(cases, spec.Case{ID: c.ID})
	}
	return cases
}

// settledFilter tells the ids that were typed exactly from the patterns.
func settledFilter(s *spec.Spec, filter spec.Filter) spec.Filter {
	if len(filter.Patterns) == 0 {
		return filter
	}
	return filter.Among(knownCases(s))
}

var errNoneFailed = errors.New("no case failed")

// testFilter narrows the filter of the flags to the cases that failed last or never ran, if --failed asks for that.
func testFilter(c *cli.Context) (spec.Filter, error) {
	filter := filterOf(c)
	if !c.Bool("failed") {
		return filter, nil
	}
	if err := refuseEmpty(c, "spec", "target"); err != nil {
		return filter, err
	}
	s, err := spec.Load(c.String("spec"))
	if err != nil {
		return filter, err
	}
	if s, err = s.WithTarget(c.String("target")); err != nil {
		return filter, err
	}
	answers, err := latest.Read(s)
	if err != nil {
		return filter, err
	}
	return onlyFailed(s, answers, filter)
}

func onlyFailed(s *spec.Spec, answers *latest.Answers, filter spec.Filter) (narrowed spec.Filter, err error) {
	cases := knownCases(s)
	if !s.ListsAllCases() { // Only the results have all the tags, so those are left to the scorer.
		narrowed = spec.Filter{Tags: filter.Tags, ExcludedTags: filter.ExcludedTags}
		filter.Tags, filter.ExcludedTags = nil, nil
	}
	isPassing := answers.Passing()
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
		return narrowed, errNoneFailed
	}
	return narrowed, nil
}
