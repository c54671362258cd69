package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/evaluate/calibrate"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/safetext"
)

func calibrateCommand() *cli.Command {
	return &cli.Command{
		Name:      "calibrate",
		Usage:     "measure how well a judge agrees with your own labels",
		UsageText: "argate calibrate --results FILE (--sample FILE | --labels FILE) [options]",
		Description: `Write a random sample with --sample, fill in its "passed" column, and read it back with --labels.
The exit code is 0 however well the judge does.

Examples:
  argate calibrate --results results.jsonl --sample labels.csv
  argate calibrate --results results.jsonl --labels labels.csv`,
		Flags: withReportFlags(
			&cli.StringFlag{Name: "spec", Value: defaultSpec,
				Usage: "read the checks that give the verdicts from `FILE`", TakesFile: true},
			&cli.StringSliceFlag{Name: "results", Usage: "read responses from `FILE`", TakesFile: true,
				KeepSpace: true},
			&cli.StringFlag{Name: "target", Usage: "keep only the results of the variant `NAME`"},
			&cli.StringFlag{Name: "labels", Usage: "read your labels from `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "sample", Usage: "write random answers to a new CSV `FILE`, to be labelled",
				TakesFile: true},
			&cli.IntFlag{Name: "sample-size", Value: 100, Usage: "put `N` cases in the sample"},
		),
		Action: runCalibrate,
	}
}

func runCalibrate(c *cli.Context) error {
	if err := checkCalibrateFlags(c); err != nil {
		return err
	}
	paths, err := results.Paths(c.StringSlice("results"))
	if err != nil {
		return err
	}
	job := evaluate.Job{Results: paths, Stdin: c.App.Reader, Variant: c.String("target")}
	if c.IsSet("spec") || !files.IsMissing(defaultSpec) {
		job.Spec = c.String("spec")
	}
	job.CheckCaseFiles = func(caseFiles []string) error {
		return checkReportFlags(c, slices.Concat(paths, caseFiles, []string{job.Spec, c.String("labels")})...)
	}
	if err := job.CheckCaseFiles(nil); err != nil {
		return err
	}
	ctx, stop := interruptible(c.Context)
	defer stop()
	if c.IsSet("sample") {
		return writeSample(ctx, c, job)
	}
	calibration, err := evaluate.Calibrate(ctx, job, c.String("labels"))
	if err != nil {
		return err
	}
	return publish(c, report.FromCalibration(calibration), calibration.Warnings)
}

func checkCalibrateFlags(c *cli.Context) error {
	switch {
	case !c.IsSet("results"):
		return missingFlag(c, "results", "it names the answers to calibrate on")
	case !c.IsSet("labels") && !c.IsSet("sample"):
		return missingFlag(c, "labels", "if there are none yet, --sample FILE writes answers to label")
	case c.IsSet("sample-size") && !c.IsSet("sample"):
		return missingFlag(c, "sample", "--sample-size says how many cases go there")
	case c.Int("sample-size") < 1:
		return errors.New("--sample-size must be 1 or more")
	case c.String("sample") == "-" || c.String("labels") == "-":
		return errors.New(`--sample and --labels need a file name, not "-"`)
	}
	for _, flag := range withReportFlags(&cli.StringFlag{Name: "labels"}) {
		if name := flag.Names()[0]; c.IsSet(name) && c.IsSet("sample") {
			return fmt.Errorf("--%s is for a report, and --sample makes none; leave one out", name)
		}
	}
	return refuseEmpty(c, "spec", "target", "labels", "sample")
}

func writeSample(ctx context.Context, c *cli.Context, job evaluate.Job) error {
	suite, err := evaluate.Answers(ctx, job)
	if err != nil {
		return err
	}
	path := c.String("sample")
	size, err := calibrate.WriteSample(path, suite, c.Int("sample-size"))
	if err != nil {
		return err
	}
	tell(c.App.ErrWriter, "warning", suite.Warnings...)
	_, err = fmt.Fprintf(c.App.Writer,
		"Wrote %d of %s to %s. Write yes or no under \"passed\", from the top, then pass the file to --labels.\n",
		size, figure.Count(len(suite.Cases), "case"), safetext.Line(path))
	return err
}
