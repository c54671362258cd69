package main

import (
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
	return latest.OnlyFailed(s, filter)
}
