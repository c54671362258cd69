package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/scoring"
)

const defaultSpec = "argate.yaml"

func evaluateCommand() *cli.Command {
	return &cli.Command{
		Name:      "evaluate",
		Usage:     "gate on responses that are already recorded, by you or by another tool",
		UsageText: "argate evaluate [--spec FILE] --results FILE [options]",
		Description: `It checks each response against the spec, and compares the run with a baseline if you give one.
It also reads the output of promptfoo, Inspect AI, DeepEval, pytest and other tools.

Examples:
  argate evaluate --spec spec.yaml --results results.json
  argate evaluate --results 'shard-*.jsonl' --baseline main.json --markdown report.md
  ./record-responses | argate evaluate --results - --baseline .argate/history --record-history .argate/history`,
		Flags: withReportFlags(slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "spec", Value: defaultSpec, Usage: "read cases and limits from `FILE`", TakesFile: true},
			&cli.StringSliceFlag{Name: "results", Usage: "read responses from `FILE`: JSON, JSONL or CSV, a quoted glob, or - for stdin", TakesFile: true, KeepSpace: true},
			targetFlag("keep only the results whose variant is `NAME`"),
		}, pastFlags(), filterFlags())...),
		Action: runEvaluate,
	}
}

func pastFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "baseline", Usage: "compare with `PATH`: a JSON report, or a history folder", TakesFile: true},
		&cli.BoolFlag{Name: "require-baseline", Usage: "exit 2 if there is no baseline, or no run in it yet", DisableDefaultText: true},
		&cli.IntFlag{Name: "baseline-window", Value: gate.Window, Base: 10, Usage: "compare each case with its latest `N` runs in a history; 0 means all"},
		&cli.StringFlag{Name: "record-history", Usage: "add this run to the history in `DIR`", TakesFile: true},
		&cli.BoolFlag{Name: "accept", Usage: "accept this run's changes as intended, and record them in the history", DisableDefaultText: true},
	}
}

func pastOf(c *cli.Context) (evaluate.Past, error) {
	past := evaluate.Past{Baseline: c.String("baseline"), History: c.String("record-history"), Accept: c.Bool("accept")}
	past.RequiresBaseline = c.Bool("require-baseline")
	switch window := c.Int("baseline-window"); {
	case window < 0:
		return past, errors.New("--baseline-window cannot be negative; use 0 for all runs")
	case c.IsSet("baseline-window"):
		past.Window = cmp.Or(window, history.AllRuns)
	}
	return past, refuseEmpty(c, "spec", "baseline", "target")
}

func runEvaluate(c *cli.Context) error {
	job, err := evaluateJob(c)
	if err != nil {
		return err
	}
	if err := checkReportFlags(c, append([]string{c.String("spec")}, job.Results...)...); err != nil {
		return err
	}
	job.CheckCaseFiles = func(paths []string) error { return checkReportFlags(c, paths...) }
	ctx, stop := interruptible(c.Context)
	evaluation, err := evaluate.Run(ctx, job)
	stop()
	if err != nil {
		return err
	}
	return publishEvaluation(c, evaluation)
}

func publishEvaluation(c *cli.Context, e *scoring.Evaluation) error {
	if isBaseline(c, c.String("output")) && !e.Verdict.Ships() {
		e.Warnings = append(e.Warnings, "--output replaces the baseline with this failed run, so a retry would pass against it; restore the baseline first")
	}
	if err := publish(c, report.FromEvaluation(e), e.Warnings); err != nil {
		return err
	}
	return exitFor(e.Verdict)
}

// optionalSpec is empty when none is named and the usual one is missing.
func optionalSpec(c *cli.Context) string {
	if !c.IsSet("spec") && files.IsMissing(defaultSpec) {
		return ""
	}
	return c.String("spec")
}

func evaluateJob(c *cli.Context) (job evaluate.Job, err error) {
	job = evaluate.Job{Spec: optionalSpec(c), Stdin: c.App.Reader, Filter: filterOf(c), Variant: c.String("target")}
	if !c.IsSet("results") {
		return job, missingFlag(c, "results", "it names the recorded responses")
	}
	if job.Past, err = pastOf(c); err != nil {
		return job, err
	}
	job.Results, err = results.Paths(c.StringSlice("results"))
	return job, err
}
