package main

import (
	"errors"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/evaluate/dryrun"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/spec"
)

var planFormats = []string{string(report.Table), string(report.JSON), string(report.Summary)}

func dryRunFlag() cli.Flag {
	return &cli.BoolFlag{Name: "dry-run", Usage: "show the requests and the number of calls, and make none",
		DisableDefaultText: true}
}

func dryRunJob(c *cli.Context, s *spec.Spec, filter spec.Filter, targets ...string) (dryrun.Job, error) {
	calling, err := callingOf(c)
	err = errors.Join(err, refuseBeside(c, "dry-run", "counts the calls of a whole run", "resume", "results"))
	if err != nil {
		return dryrun.Job{}, err
	}
	calling.Warn(s.Warnings...)
	job, err := dryrun.NewJob(s, filter, calling.Shard, targets...)
	job.Trials = calling.Trials
	return job, err
}

// dryRunTarget is argate run --dry-run.
func dryRunTarget(c *cli.Context) error {
	s, err := spec.Load(c.String("spec"))
	if err != nil {
		return err
	}
	job, err := dryRunJob(c, s, filterOf(c), c.String("target"))
	if err != nil {
		return err
	}
	return printPlan(c, job)
}

// dryRunTest is argate test --dry-run.
func dryRunTest(c *cli.Context, filter spec.Filter) error {
	s, err := spec.Load(c.String("spec"))
	if err != nil {
		return err
	}
	job, err := dryRunJob(c, s, filter, c.String("target"))
	if err != nil {
		return err
	}
	past, err := pastOf(c)
	if err != nil {
		return err
	}
	if job.IsGated, job.HasControl = true, c.IsSet("control"); job.HasControl {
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

// dryRunCompare is argate compare --dry-run.
func dryRunCompare(c *cli.Context, s *spec.Spec, targets []string) error {
	job, err := dryRunJob(c, s, filterOf(c), targets...)
	if err != nil {
		return err
	}
	job.IsGated = true
	return printPlan(c, job)
}

func printPlan(c *cli.Context, job dryrun.Job) error {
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
