package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/evaluate/variants"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

func compareCommand() *cli.Command {
	return &cli.Command{
		Name:      "compare",
		Usage:     "say which of several models or prompts to use",
		UsageText: "argate compare [--spec FILE] [--results FILE]... [options]",
		Description: `It chooses the cheapest variant that is not clearly worse than the best. Without --results, it
calls each of the spec's targets. The exit code is 0 whichever variant wins.

Examples:
  argate compare --results large.jsonl --results small.jsonl --html compare.html
  argate compare --results promptfoo.json
  argate compare --target large --target small --trials 3 --keep-results answers`,
		Flags: withReportFlags(slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "spec", Value: defaultSpec, Usage: "read the cases and the targets from `FILE`",
				TakesFile: true},
			&cli.StringSliceFlag{Name: "results", Usage: "read responses from `FILE`, or a folder; " +
				"a row with no variant takes its name", TakesFile: true, KeepSpace: true},
		}, compareCallFlags(), filterFlags())...),
		Action: runCompare,
	}
}

// compareCallFlags are those that mean nothing beside --results, but for --max-cost, which caps the judge too.
func compareCallFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.StringSliceFlag{Name: "target", Usage: "call the target that has this `NAME`", DefaultText: "all",
			KeepSpace: true},
		&cli.StringFlag{Name: "keep-results", Usage: "save each target's responses to a file in `DIR`",
			TakesFile: true},
		&cli.BoolFlag{Name: "resume", Usage: "continue an interrupted run, and make only the missing calls",
			DisableDefaultText: true},
		dryRunFlag(),
	}, callFlags()...)
}

func runCompare(c *cli.Context) error {
	calling, err := callingOf(c)
	if err := cmp.Or(checkCompareFlags(c), err); err != nil {
		return err
	}
	job := evaluate.CompareJob{Stdin: c.App.Reader, Filter: filterOf(c), Calling: calling}
	if job.Spec, err = compareSpec(c); err != nil {
		return err
	}
	names, err := targetNames(c, job.Spec)
	switch {
	case c.IsSet("results"):
		job.Results, job.Folders, err = results.VariantPaths(c.StringSlice("results"))
	case err != nil:
		calling.Warn(job.Spec.Warnings...) // A key that was ignored may be the reason.
	case c.Bool("dry-run"):
		return dryRun(c, calling, job.Spec, true, names...)
	default:
		err = job.Connect(names, c.String("keep-results"))
	}
	if err != nil {
		return err
	}
	if err := checkReportsBeforeCalls(c, slices.Concat(job.Spec.Files(), job.Results)...); err != nil {
		return err
	}
	ctx, stop := interruptible(c.Context)
	defer stop()
	return evaluate.Compare(ctx, job, func(comparison *variants.Comparison) error {
		return publish(c, report.FromVariants(comparison), comparison.Warnings)
	})
}

func checkCompareFlags(c *cli.Context) error {
	for _, flag := range compareCallFlags() {
		if name := flag.Names()[0]; name != "max-cost" && c.IsSet(name) && c.IsSet("results") {
			return fmt.Errorf("--%s is for calling the spec's targets, and --results calls none; leave one out", name)
		}
	}
	return refuseEmpty(c, "keep-results")
}

// compareSpec needs no file for results that bring their own verdicts.
func compareSpec(c *cli.Context) (*spec.Spec, error) {
	switch {
	case c.IsSet("spec") || !files.IsMissing(defaultSpec):
		return spec.Load(c.String("spec"))
	case c.IsSet("results"):
		return spec.Default(), nil
	}
	return nil, missingFlag(c, "results", "there is no "+defaultSpec+" here with targets to call")
}

// targetNames lists the targets to compare.
func targetNames(c *cli.Context, s *spec.Spec) ([]string, error) {
	names := slices.Compact(slices.Sorted(slices.Values(c.StringSlice("target"))))
	switch {
	case slices.Contains(names, ""):
		return nil, errors.New("--target is empty; check the variable that fills it")
	case len(names) == 1:
		return nil, errors.New("--target names one target, and a comparison needs two; " +
			"repeat it, or leave it out for all")
	case len(names) > 1:
		return names, nil
	case len(s.Targets) < 2:
		return nil, problem.At(s.File, 0,
			"a comparison needs two targets, and targets lists %d; add some, or pass --results", len(s.Targets))
	}
	for _, target := range s.Targets {
		names = append(names, target.Name)
	}
	return names, nil
}
