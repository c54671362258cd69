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
		UsageText: "argate evaluate [--spec FILE] [--results FILE] [options]",
		Description: `It checks each response against the spec, and compares the run with a baseline if you give one.
It also reads the output of promptfoo, Inspect AI, DeepEval, pytest and other tools.
Without --results, it scores the latest answers of argate test or run again, and calls no target.
It then compares them with the history beside the spec, as argate test does.

Examples:
  argate evaluate
  argate evaluate --spec spec.yaml --results results.json
  argate evaluate --results 'shard-*.jsonl' --baseline main.json --markdown report.md
  ./record-responses | argate evaluate --results - --record`,
		Flags: withReportFlags(slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "spec", Value: defaultSpec, Usage: "read cases and limits from `FILE`",
				TakesFile: true},
			&cli.StringSliceFlag{Name: "results", Usage: "read responses from `FILE`: JSON, JSONL or CSV, " +
				"a quoted glob, or - for stdin", TakesFile: true, KeepSpace: true},
			targetFlag("keep only the results whose variant is `NAME`"),
		}, pastFlags(), filterFlags())...),
		Action: runEvaluate,
	}
}

func pastFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "baseline", Usage: "compare with `PATH`: a JSON report, or a history folder",
			TakesFile: true},
		&cli.BoolFlag{Name: "no-baseline", Usage: "compare with nothing, even if there is a history",
			DisableDefaultText: true},
		&cli.BoolFlag{Name: "require-baseline", Usage: "exit 2 if there is no baseline, or no run in it yet",
			DisableDefaultText: true},
		&cli.IntFlag{Name: "baseline-window", Value: gate.Window, Base: 10,
			Usage: "compare each case with its latest `N` runs in a history; 0 means all"},
		&cli.BoolFlag{Name: "record", Usage: "compare this run with the history, and add it", DisableDefaultText: true},
		&cli.StringFlag{Name: "record-history", Usage: "add this run to the history in `DIR`", TakesFile: true},
		&cli.BoolFlag{Name: "accept", Usage: "accept this run's changes as intended, and record them in the history",
			DisableDefaultText: true},
	}
}

func pastOf(c *cli.Context) (evaluate.Past, error) {
	past := evaluate.Past{Baseline: c.String("baseline"), History: c.String("record-history"), Accept: c.Bool("accept")}
	past.RequiresBaseline, past.Records = c.Bool("require-baseline"), c.Bool("record")
	past.HasUsualBaseline = !c.Bool("no-baseline")
	if c.Bool("no-baseline") && (past.Baseline != "" || past.RequiresBaseline || past.Accept) {
		return past, errors.New("--no-baseline compares with nothing, so it cannot go with --baseline, " +
			"--require-baseline or --accept; leave one out")
	}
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
	return cmp.Or(publishEvaluation(c, evaluation), exitFor(evaluation.Verdict))
}

func publishEvaluation(c *cli.Context, e *scoring.Evaluation) error {
	if isBaseline(c, c.String("output")) && !e.Verdict.Ships() {
		e.Warnings = append(e.Warnings, "--output replaces the baseline with this failed run, "+
			"so a retry would pass against it; restore the baseline first")
	}
	return publish(c, report.FromEvaluation(e), e.Warnings)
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
	if !c.IsSet("results") && job.Spec == "" {
		return job, missingFlag(c, "results", "it names the recorded responses")
	}
	if job.Past, err = pastOf(c); err != nil {
		return job, err
	}
	if job.OwnFiles = ownFiles(c); !c.IsSet("results") {
		return job, nil
	}
	// A pipeline that names its results and no baseline compares with nothing, as with the Python tool.
	job.HasUsualBaseline = job.HasUsualBaseline && job.Records
	job.Results, err = results.Paths(c.StringSlice("results"))
	return job, err
}
