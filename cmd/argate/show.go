package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
)

var showFormats = []string{string(report.Table), string(report.JSON), string(report.HTML)}

func showCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "print one case: its input, checks, whole answers and history",
		ArgsUsage: "CASE",
		Description: `The present answer is the latest that was kept or recorded, unless --results or --from gives one.
Removed words are marked [-like this-], and added words {+like this+}. The exit code is 0
even if the case fails.

Examples:
  argate show refund_timing
  argate show refund_timing --results results.jsonl
  argate show refund_timing --from report.json`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "spec", Value: defaultSpec, Usage: "read the case from `FILE`", TakesFile: true},
			historyFlag("read earlier runs from `PATH`: a history folder, or a JSON report", "baseline"),
			&cli.StringSliceFlag{Name: "results", Usage: "score the case's responses in `FILE`", TakesFile: true,
				KeepSpace: true},
			&cli.StringFlag{Name: "from", Usage: "take the case from the JSON report in `FILE`", TakesFile: true},
			targetFlag("show the variant called `NAME`"),
			&cli.IntFlag{Name: "runs", Value: 10, Base: 10, Usage: "list the latest `N` runs"},
			&cli.StringFlag{Name: "format", Value: string(report.Table),
				Usage: "print `FORMAT` on stdout: table, json or html"},
		},
		Action: withArguments(runShow),
	}
}

func runShow(c *cli.Context, ids []string) error {
	job, err := showJob(c, ids)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(c.Context)
	defer stop()
	run, outcome, trail, err := evaluate.Show(ctx, job)
	if err != nil {
		return err
	}
	tell(c.App.ErrWriter, "warning", trail.Warnings...)
	return printReport(c, report.FromCase(run, outcome, trail.Steps))
}

func showJob(c *cli.Context, ids []string) (job evaluate.ShowJob, err error) {
	switch {
	case len(ids) != 1:
		return job, errors.New("name one case by its id; " + seeHelp(c))
	case c.Int("runs") < 1:
		return job, errors.New("--runs must be 1 or more")
	case c.IsSet("results") && c.IsSet("from"):
		return job, errors.New("--results and --from both give the present answer; keep one")
	}
	if err := errors.Join(checkFormat(c, showFormats),
		refuseEmpty(c, "spec", "history", "from", "target")); err != nil {
		return job, err
	}
	job = evaluate.ShowJob{ID: ids[0], Report: c.String("from"), Runs: c.Int("runs")}
	job.Spec, job.Stdin, job.Variant, job.Baseline = optionalSpec(c), c.App.Reader, c.String("target"),
		c.String("history")
	job.CheckCaseFiles = func([]string) error { return nil }
	job.HasUsualBaseline = true
	if c.IsSet("history") && files.IsMissing(job.Baseline) {
		return job, problem.At(job.Baseline, 0, "no such file or folder; check --history")
	}
	job.Results, err = results.Paths(c.StringSlice("results"))
	return job, err
}
