package main

import (
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/metrics"
	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/spec"
)

func metricsCommand() *cli.Command {
	return &cli.Command{
		Name:      "metrics",
		Usage:     "gate on any JSON of measurements, against limits and a baseline",
		UsageText: "argate metrics [--spec FILE] [--results FILE] [options]",
		Description: `The metrics section of the spec says which values to read, and what their limits are.
Without --results, argate runs that section's command to get the measurements.

Examples:
  argate metrics --results run.json --baseline last-good.json
  argate metrics --ledger .argate/ledger.jsonl`,
		Flags: withReportFlags(
			&cli.StringFlag{Name: "spec", Value: defaultSpec, Usage: "read the metrics section of `FILE`",
				TakesFile: true},
			&cli.StringFlag{Name: "results", Usage: "read measurements from the JSON in `FILE`, or - for stdin",
				TakesFile: true},
			&cli.StringFlag{Name: "baseline", Usage: "compare with the measurements, or the JSON report, in `FILE`",
				TakesFile: true},
			&cli.StringFlag{Name: "ledger", Usage: "record the verdict in `FILE`, whose passing runs are the baseline",
				TakesFile: true},
			&cli.BoolFlag{Name: "accept", Usage: "record this run as the new starting point, after an intended change",
				DisableDefaultText: true},
		),
		Action: runMetrics,
	}
}

func runMetrics(c *cli.Context) error {
	job := metrics.Job{
		Results: c.String("results"), Stdin: c.App.Reader,
		Baseline: c.String("baseline"), Ledger: c.String("ledger"), Accept: c.Bool("accept"),
	}
	if err := refuseEmpty(c, "spec", "results", "baseline", "ledger"); err != nil {
		return err
	}
	if job.Accept && job.Ledger == "" {
		return missingFlag(c, "ledger", "--accept records the run there")
	}
	if err := checkReportFlags(c, c.String("spec"), job.Results, job.Ledger); err != nil {
		return err
	}
	var err error
	if job.Spec, err = spec.Load(c.String("spec")); err != nil {
		return err
	}
	if job.Ledger != "" {
		job.Stamp = ledger.Record{Time: time.Now(), SpecHash: job.Spec.Hash}
		job.Stamp.Commit, job.Stamp.Branch = git.Checkout("").Current(os.Getenv)
	}
	ctx, stop := interruptible(c.Context)
	result, err := metrics.Run(ctx, job)
	stop()
	if err != nil {
		return err
	}
	if err := publish(c, result.Report(), result.Warnings); err != nil {
		return err
	}
	return exitFor(result.Verdict)
}
