package main

import (
	"io"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/evaluate/dryrun"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/spec"
)

var planFormats = []string{string(report.Table), string(report.JSON), string(report.Summary)}

func dryRunFlag() cli.Flag {
	return &cli.BoolFlag{Name: "dry-run", Usage: "show the requests and the number of calls, and make none",
		DisableDefaultText: true}
}

// dryRun is the --dry-run of run and compare. Only compare asks a judge.
func dryRun(c *cli.Context, calling evaluate.Calling, s *spec.Spec, isGated bool, targets ...string) error {
	job, err := dryrun.NewJob(s, filterOf(c), calling.Shard, targets...)
	if err != nil {
		return err
	}
	job.Trials, job.IsGated = calling.Trials, isGated
	return printPlan(c, job)
}

// dryRunTest is argate test --dry-run.
func dryRunTest(c *cli.Context, filter spec.Filter) error {
	calling, s, err := callingAndSpec(c)
	if err != nil {
		return err
	}
	job, err := dryrun.NewJob(s, filter, calling.Shard, c.String("target"))
	if err != nil {
		return err
	}
	past, err := pastOf(c)
	if err != nil {
		return err
	}
	if job.Trials, job.IsGated, job.HasControl = calling.Trials, true, c.IsSet("control"); job.HasControl {
		if _, err := s.WithTarget(c.String("control")); err != nil {
			return err
		}
	}
	if job.Replay, err = past.PlanReplay(job.Specs[0], filter, reuseOf(c)); err != nil {
		return err
	}
	if job.HasControl || past.Compares(s.File) {
		job.MaxReruns = maxReruns(c, len(job.Cases))
	}
	return printPlan(c, job)
}

func printPlan(c *cli.Context, job dryrun.Job) error {
	if err := refuseBeside(c, "dry-run", "counts the calls of a whole run", "resume", "results"); err != nil {
		return err
	}
	tell(c.App.ErrWriter, "warning", job.Specs[0].Warnings...)
	if c.IsSet("format") {
		if err := checkFormat(c, planFormats); err != nil {
			return err
		}
	}
	plan, err := dryrun.Make(c.Context, job)
	if err != nil {
		return err
	}
	return printInFormat(c, func(w io.Writer, f report.Format, o report.Options) error {
		return report.WritePlan(w, plan, f, o)
	})
}
