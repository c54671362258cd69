package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/latest"
	"github.com/argate/argate/internal/recording"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

func testCommand() *cli.Command {
	return &cli.Command{
		Name:      "test",
		Usage:     "call your system, rerun the cases in doubt, and gate on the answers",
		UsageText: "argate test [--spec FILE] [options]",
		Description: `The spec names your system as its target. The run is compared with .argate/history beside the
spec, or with --baseline or --control, and doubtful cases are rerun to tell a break from a flake.

Examples:
  argate test
  argate test --failed
  argate test --id 'refund_*' --watch
  argate test --markdown report.md
  argate test --target new --control old --keep-results results.jsonl
  argate test --results 'shard-*.jsonl' --record`,
		Flags: withReportFlags(slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "spec", Value: defaultSpec, Usage: "read the target, cases and limits from `FILE`",
				TakesFile: true},
			targetFlag("call the target `NAME`, if the spec has several"),
			&cli.StringFlag{Name: "control",
				Usage: "also send failing cases to the target `NAME`, the version now in service"},
		}, pastFlags(), callFlags(), []cli.Flag{
			&cli.IntFlag{Name: "max-reruns", Base: 10, Usage: "make at most `N` calls after the first round",
				DefaultText: "one for each case"},
			&cli.StringFlag{Name: "keep-results", Usage: "save each response to `FILE`", TakesFile: true},
			&cli.BoolFlag{Name: "resume", Usage: "continue an interrupted run, and make only the missing calls",
				DisableDefaultText: true},
			&cli.StringSliceFlag{Name: "results", Usage: "start from the responses in `FILE`, such as those of shards",
				TakesFile: true, KeepSpace: true},
			shardFlag(),
			&cli.BoolFlag{Name: "fresh", Usage: "replay nothing, and make every call", DisableDefaultText: true},
			&cli.BoolFlag{Name: "failed", Usage: "keep only the cases that failed, or had no answer, when last run",
				DisableDefaultText: true},
			&cli.BoolFlag{Name: "watch", Usage: "test again whenever the spec or a file that it names changes",
				DisableDefaultText: true},
			dryRunFlag(),
		}, filterFlags())...),
		Action: runTest,
	}
}

func runTest(c *cli.Context) error {
	if err := checkTestFlags(c); err != nil {
		return err
	}
	filter, err := testFilter(c)
	switch {
	case errors.Is(err, latest.ErrNoneFailed):
		fmt.Fprintln(c.App.ErrWriter, "No case failed when it was last run, so there is nothing to test.")
		return nil
	case err != nil:
		return err
	case c.Bool("watch"):
		return watchTest(c, filter)
	case c.Bool("dry-run"):
		return dryRunTest(c, filter)
	}
	job, err := testJob(c, filter)
	if err != nil {
		return err
	}
	return gateTest(c, job)
}

// gateTest makes a job's calls and publishes its verdict.
func gateTest(c *cli.Context, job evaluate.TestJob) error {
	inputs := slices.Concat([]string{job.Output}, job.Results, job.Spec.Files())
	if err := checkReportsBeforeCalls(c, inputs...); err != nil {
		return err
	}
	ctx, stop := interruptible(c.Context)
	defer stop()
	evaluation, err := evaluate.Test(ctx, job, func(e *scoring.Evaluation) error {
		stop()
		return publishEvaluation(c, e)
	})
	switch {
	case errors.Is(err, runner.ErrAllGone):
		fmt.Fprintf(c.App.ErrWriter, "There is nothing to test, as the runner skips or lacks what failed earlier: %s\n",
			problem.QuoteSome(job.Filter.IDs))
		return nil
	case err != nil:
		return err
	}
	return exitFor(evaluation.Verdict)
}

func checkTestFlags(c *cli.Context) error {
	switch kept := c.String("keep-results"); {
	case c.Int("max-reruns") < 0:
		return errors.New("--max-reruns cannot be negative; use 0 for none")
	case kept == "-":
		return errors.New("--keep-results needs a file name, since the report goes to stdout")
	case isBaseline(c, kept):
		return problem.At(kept, 0, "--keep-results would overwrite the baseline; name another file")
	}
	return refuseEmpty(c, "control", "keep-results")
}

func reuseOf(c *cli.Context) recording.Options {
	return recording.Options{Fresh: c.Bool("fresh"), Outputs: ownFiles(c)}
}

func maxReruns(c *cli.Context, usual int) int {
	if c.IsSet("max-reruns") {
		return c.Int("max-reruns")
	}
	return usual
}

func testJob(c *cli.Context, filter spec.Filter) (job evaluate.TestJob, err error) {
	past, err := pastOf(c)
	if err != nil {
		return job, err
	}
	calling, s, err := callingAndSpec(c)
	if err != nil {
		return job, err
	}
	if job, err = calling.TestJob(s, c.String("target"), c.String("control"), filter); err != nil {
		return job, err
	}
	job.Past, job.Reuse, job.MaxReruns = past, reuseOf(c), maxReruns(c, runner.OneForEachCase)
	job.Output, job.Stdin = c.String("keep-results"), c.App.Reader
	if job.Results, err = results.Paths(c.StringSlice("results")); err != nil {
		return job, err
	}
	isOutput := func(path string) bool { return files.Identity(path) == files.Identity(job.Output) }
	if job.Output != "" && slices.ContainsFunc(job.Results, isOutput) {
		return job, problem.At(job.Output, 0, "--keep-results would overwrite one of --results; name another file, "+
			"or pass only --resume to go on from it")
	}
	return job, nil
}
