package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/internal/text/figure"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "call your system and save its responses, without gating",
		UsageText: "argate run [--spec FILE] --output FILE [options]",
		Description: `It sends each case's input to the spec's target. Give the file that it writes to argate evaluate,
or to argate test --results.

Examples:
  argate run --output results.jsonl
  argate run --output results.jsonl --trials 5 --max-cost 2.50 --resume
  argate run --output shard-2.jsonl --shard 2/8`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "spec", Value: defaultSpec, Usage: "read the target and the cases from `FILE`",
				TakesFile: true},
			&cli.StringFlag{Name: "output", Usage: "save each response to `FILE`, or - for stdout", TakesFile: true},
			targetFlag("call the target `NAME`, if the spec has several"),
		}, callFlags(), []cli.Flag{
			&cli.BoolFlag{Name: "resume", Usage: "keep the answers already in --output, " +
				"and make only the missing calls", DisableDefaultText: true},
			shardFlag(), dryRunFlag(),
		}, filterFlags()),
		Action: runTarget,
	}
}

func runTarget(c *cli.Context) error {
	if c.Bool("dry-run") {
		return dryRunTarget(c)
	}
	if c.String("output") == "" {
		return missingFlag(c, "output", "it names the file for the responses, or - for stdout")
	}
	job, err := runJob(c, filterOf(c))
	if err != nil {
		return err
	}
	job.Output = c.String("output")
	tell(c.App.ErrWriter, "warning", job.Spec.Warnings...)
	ctx, stop := interruptible(c.Context)
	defer stop()
	defer job.Close()
	if err := job.Load(ctx); err != nil {
		return err
	}

	start := time.Now()
	clearProgress := showProgress(c, &job, "").remove
	summary, warnings, err := evaluate.Call(ctx, job, isWholeRun(c, job))
	clearProgress()
	tell(c.App.ErrWriter, "warning", warnings...)
	if err == nil || summary.Calls > 0 {
		fmt.Fprintln(c.App.ErrWriter, describeRun(summary, time.Since(start)))
	}
	if err == nil && summary.Failed > 0 {
		tell(c.App.ErrWriter, "warning",
			fmt.Sprintf("%s failed, which evaluate counts as not passed and --resume tries again; the first was %s",
				figure.Count(summary.Failed, "call"), summary.FirstFailure))
	}
	return err
}

func isWholeRun(c *cli.Context, job runner.Job) bool {
	return filterOf(c).IsZero() && len(job.Cases) >= len(job.Spec.Cases)
}

func describeRun(s runner.Summary, took time.Duration) string {
	line := fmt.Sprintf("%s in %v", figure.Count(s.Calls, "call"), took.Round(time.Millisecond))
	if s.Failed > 0 {
		line += fmt.Sprintf(", %d failed", s.Failed)
	}
	if s.Resumed > 0 {
		line += ", " + figure.Count(s.Resumed, "answer") + " kept"
	}
	if s.Outdated > 0 {
		line += ", " + figure.Count(s.Outdated, "outdated row") + " dropped"
	}
	if s.CostUSD > 0 {
		line += ", " + figure.Dollars.Format(s.CostUSD) + " in all"
	}
	return line
}
