package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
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
	if err := checkCompareFlags(c); err != nil {
		return err
	}
	loaded, err := compareSpec(c)
	if err != nil {
		return err
	}
	if c.Bool("dry-run") {
		return dryRunCompare(c, loaded)
	}
	job := evaluate.CompareJob{Stdin: c.App.Reader, Filter: filterOf(c).Among(loaded.Cases),
		MaxCost: c.Float64("max-cost")}
	var runs []runner.Job
	if c.IsSet("results") {
		job.Results, job.Folders, err = results.VariantPaths(c.StringSlice("results"))
	} else {
		runs, err = targetJobs(c, loaded)
	}
	if err != nil {
		tell(c.App.ErrWriter, "warning", loaded.Warnings...) // A key that was ignored may be the reason.
		return err
	}
	for i := range runs {
		run := &runs[i]
		if run.Output == "" {
			if run.Journal, err = runner.OpenJournal(run.Spec); err != nil {
				return err
			}
			defer run.Journal.Close()
			run.Output = run.Journal.Path
		}
		job.Results = append(job.Results, run.Output)
	}
	inputs := slices.Concat(loaded.Files(), job.Results)
	if err := cmp.Or(checkReportFlags(c, inputs...), checkReportsWritable(c)); err != nil {
		return err
	}
	if err := callAndCompare(c, loaded, job, runs); err != nil {
		return adviseResume(err, runs...)
	}
	for i := range runs {
		err = cmp.Or(err, runs[i].Journal.Discard())
	}
	return err
}

func callAndCompare(c *cli.Context, s *spec.Spec, job evaluate.CompareJob, runs []runner.Job) (err error) {
	ctx, stop := interruptible(c.Context)
	defer stop()
	for i := range runs {
		defer runs[i].Close()
		if err := runs[i].Load(ctx); err != nil {
			return err
		}
	}
	if len(runs) > 0 {
		if err := evaluate.CheckWorkers(ctx, s, job.Filter); err != nil {
			return err
		}
	}
	if job.SpentUSD, err = callTargets(ctx, c, runs); err != nil {
		return err
	}
	comparison, err := evaluate.CompareVariants(ctx, s, job)
	if err != nil {
		return err
	}
	return publish(c, report.FromVariants(comparison), comparison.Warnings)
}

func checkCompareFlags(c *cli.Context) error {
	for _, flag := range compareCallFlags() {
		if name := flag.Names()[0]; name != "max-cost" && c.IsSet(name) && c.IsSet("results") {
			return fmt.Errorf("--%s is for calling the spec's targets, and --results calls none; leave one out", name)
		}
	}
	return errors.Join(refuseEmpty(c, "spec", "keep-results"), checkCallFlags(c))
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
	if slices.Contains(names, "") {
		return nil, errors.New("--target is empty; check the variable that fills it")
	}
	if len(names) == 0 {
		for _, target := range s.Targets {
			names = append(names, target.Name)
		}
	}
	return names, nil
}

// targetJobs connects to every target, so that a missing key shows before any call is paid for.
func targetJobs(c *cli.Context, s *spec.Spec) ([]runner.Job, error) {
	names, err := targetNames(c, s)
	if err != nil {
		return nil, err
	}
	var jobs []runner.Job
	for _, name := range names {
		system, err := connect(c, s, name)
		if err != nil {
			return nil, err
		}
		job := runner.Job{
			System: system, Trials: c.Int("trials"), Concurrency: c.Int("concurrency"),
			MaxCost: c.Float64("max-cost"), Resume: c.Bool("resume"), Filter: filterOf(c),
		}
		if dir := c.String("keep-results"); dir != "" {
			job.Output = filepath.Join(dir, url.QueryEscape(name)+".jsonl")
		}
		if job.Cases, err = runner.Select(system.Spec, filterOf(c), runner.Shard{Index: 1, Count: 1}); err != nil {
			return nil, err
		}
		if err := checkTargetJob(job); err != nil {
			return nil, err
		}
		jobs = append(jobs, job)
	}
	return jobs, checkTargetCount(c, s, len(jobs))
}

func checkTargetCount(c *cli.Context, s *spec.Spec, count int) error {
	switch {
	case count > 1:
		return nil
	case c.IsSet("target"):
		return errors.New("--target names one target, and a comparison needs two; repeat it, or leave it out for all")
	}
	return problem.At(s.File, 0, "a comparison needs two targets, and targets lists %d; add some, or pass --results",
		count)
}

func checkTargetJob(job runner.Job) error {
	if job.Output != "" {
		if err := files.CheckWritable(job.Output); err != nil {
			return err
		}
	}
	return cmp.Or(runner.CheckPrice(job.Spec, job.MaxCost), evaluate.CheckJudges(job))
}

// callTargets runs the jobs in turn, under one --max-cost, and returns what they cost.
func callTargets(ctx context.Context, c *cli.Context, jobs []runner.Job) (spent float64, err error) {
	for _, job := range jobs {
		name := problem.Quote(job.Spec.Target.Name)
		stopped := "stopped at the target " + name
		if c.IsSet("max-cost") {
			job.MaxCost = figure.Round(c.Float64("max-cost")-spent, 9)
			stopped += ", after " + figure.Dollars.Format(spent) + " of --max-cost went to the targets before it"
		}
		if c.IsSet("max-cost") && job.MaxCost <= 0 {
			return spent, errors.New(stopped + "; raise it")
		}
		summary, err := callTarget(ctx, c, job, safetext.Line(name))
		if err != nil {
			return spent, fmt.Errorf("%w\n%s", err, stopped)
		}
		spent += summary.CostUSD
	}
	return spent, nil
}

func callTarget(ctx context.Context, c *cli.Context, job runner.Job, label string) (runner.Summary, error) {
	defer job.Close()
	clearProgress := showProgress(c, &job, label).remove
	start := time.Now()
	summary, warnings, err := evaluate.Call(ctx, job, isWholeRun(c, job))
	clearProgress()
	tell(c.App.ErrWriter, "warning", warnings...)
	if err == nil || summary.Calls > 0 {
		fmt.Fprintln(c.App.ErrWriter, label+": "+describeRun(summary, time.Since(start)))
	}
	return summary, err
}
