package main

import (
	"slices"

	"github.com/urfave/cli/v2"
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
	if c.String("output") == "" && !c.Bool("dry-run") {
		return missingFlag(c, "output", "it names the file for the responses, or - for stdout")
	}
	calling, s, err := callingAndSpec(c)
	if err != nil {
		return err
	}
	if c.Bool("dry-run") {
		return dryRun(c, calling, s, false, c.String("target"))
	}
	job, err := calling.Job(s, c.String("target"), filterOf(c))
	if err != nil {
		return err
	}
	job.Output, job.Stdout = c.String("output"), c.App.Writer
	ctx, stop := interruptible(c.Context)
	defer stop()
	return calling.Run(ctx, job)
}
