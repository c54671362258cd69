package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/evaluate/dryrun"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/spec"
)

var planFormats = []string{string(report.Table), string(report.JSON), string(report.Summary)}

func dryRunFlag() cli.Flag {
	return &cli.BoolFlag{Name: "dry-run", Usage: "show the requests and the number of calls, and make none",
		DisableDefaultText: true}
}

// dryRunJob selects the cases as a run would, for the targets that are named. It connects to none.
func dryRunJob(c *cli.Context, s *spec.Spec, filter spec.Filter, targets ...string) (job dryrun.Job, err error) {
	err = errors.Join(
		refuseEmpty(c, "spec", "target"), checkCallFlags(c),
		refuseBeside(c, "dry-run", "counts the calls of a whole run", "resume", "results"),
	)
	if err != nil {
		return job, err
	}
	shard, err := runner.ParseShard(cmp.Or(c.String("shard"), "1/1"))
	if err != nil {
		return job, fmt.Errorf("--shard %w", err)
	}
	tell(c.App.ErrWriter, "warning", s.Warnings...)
	job.Trials = c.Int("trials")
	for _, name := range targets {
		chosen, err := s.WithTarget(name)
		if err != nil {
			return job, err
		}
		job.Specs = append(job.Specs, chosen)
		if job.Cases, err = runner.Select(chosen, filter, shard); err != nil {
			return job, err
		}
		if chosen.Target.IsSuite() {
			job.Cases = lastCasesOf(chosen, filter)
		}
	}
	return job, nil
}

// lastCasesOf returns the cases of a test runner's last run that have the filter's ids. Their tags are not known.
func lastCasesOf(s *spec.Spec, filter spec.Filter) (selected []*spec.Case) {
	known := knownCases(s)
	filter = spec.Filter{IDs: filter.IDs, Patterns: filter.Patterns}.Among(known)
	for i := range known {
		if filter.Selects(&known[i]) {
			selected = append(selected, new(s.UnlistedCase(known[i].ID, nil)))
		}
	}
	return selected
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
func dryRunCompare(c *cli.Context, s *spec.Spec) error {
	names, err := targetNames(c, s)
	if err != nil {
		return err
	}
	job, err := dryRunJob(c, s, filterOf(c), names...)
	if err := cmp.Or(err, checkTargetCount(c, s, len(names))); err != nil {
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
