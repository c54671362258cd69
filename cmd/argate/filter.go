package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/latest"
	"github.com/argate/argate/spec"
)

func filterFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "tag", Usage: "keep only the cases with `TAG`", KeepSpace: true},
		&cli.StringSliceFlag{Name: "exclude-tag", Usage: "leave out the cases with `TAG`", KeepSpace: true},
		&cli.StringSliceFlag{Name: "id", Usage: "keep only the cases with `ID`, which may hold * and ?", KeepSpace: true},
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

var errNoneFailed = errors.New("no case failed")

// testFilter narrows the filter of the flags to the cases that failed last, if --failed asks for that.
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
	cases := s.Cases
	if !s.ListsAllCases() { // Only the results have all the tags, so those are left to the scorer.
		narrowed = spec.Filter{Tags: filter.Tags, ExcludedTags: filter.ExcludedTags}
		cases, filter.Tags, filter.ExcludedTags = nil, nil, nil
	}
	hasFailed := map[string]bool{}
	for _, c := range answers.Cases {
		if hasFailed[spec.Key(c.ID)] = c.Failed; !s.ListsAllCases() {
			cases = append(cases, spec.Case{ID: c.ID})
		}
	}
	filter = filter.Among(cases)
	if err := filter.Check(cases); err != nil {
		return narrowed, err
	}
	for i := range cases {
		if c := &cases[i]; hasFailed[spec.Key(c.ID)] && filter.Selects(c) {
			narrowed.IDs = append(narrowed.IDs, c.ID)
		}
	}
	if narrowed.IDs == nil {
		return narrowed, errNoneFailed
	}
	return narrowed, nil
}
