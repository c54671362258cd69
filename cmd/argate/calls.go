package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/spec"
)

// callFlags are those of every command that calls a target.
func callFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: "trials", Value: 1, Base: 10, Usage: "call the target `N` times for each case"},
		&cli.IntFlag{Name: "concurrency", Value: 4, Base: 10, Usage: "make `N` calls at a time"},
		&cli.DurationFlag{Name: "timeout", Usage: "end an attempt after `DURATION`, such as 90s",
			DefaultText: "the target's"},
		&cli.IntFlag{Name: "retries", Base: 10, Usage: "retry a failed call up to `N` times; 0 means never",
			DefaultText: "the target's"},
		&cli.Float64Flag{Name: "max-cost", Usage: "start no more calls once the run has cost `USD`",
			DefaultText: "no cap"},
	}
}

func targetFlag(usage string) cli.Flag { return &cli.StringFlag{Name: "target", Usage: usage} }

func shardFlag() cli.Flag {
	return &cli.StringFlag{Name: "shard", Value: "1/1", Usage: "run one `PART` of the cases, such as 2/8",
		DefaultText: "all"}
}

func callingOf(c *cli.Context) (calling evaluate.Calling, err error) {
	calling = evaluate.Calling{
		Trials: c.Int("trials"), Concurrency: c.Int("concurrency"), MaxCost: c.Float64("max-cost"),
		Timeout: c.Duration("timeout"), Resume: c.Bool("resume"), OwnFiles: ownFiles(c), Log: c.App.ErrWriter,
		Warn: func(warnings ...string) { tell(c.App.ErrWriter, "warning", warnings...) },
	}
	if c.IsSet("retries") {
		calling.Retries = new(c.Int("retries"))
	}
	if calling.Shard, err = runner.ParseShard(cmp.Or(c.String("shard"), "1/1")); err != nil {
		err = fmt.Errorf("--shard %w", err)
	}
	return calling, cmp.Or(errors.Join(refuseEmpty(c, "spec", "target", "shard"), checkCallFlags(c)), err)
}

func callingAndSpec(c *cli.Context) (calling evaluate.Calling, s *spec.Spec, err error) {
	if calling, err = callingOf(c); err == nil {
		s, err = spec.Load(c.String("spec"))
	}
	return calling, s, err
}

func checkCallFlags(c *cli.Context) error {
	switch cost := c.Float64("max-cost"); {
	case c.Int("trials") < 1 || c.Int("trials") > runner.MaxTrials:
		return fmt.Errorf("--trials must be from 1 to %d", runner.MaxTrials)
	case c.Int("concurrency") < 1:
		return errors.New("--concurrency must be 1 or more")
	case c.IsSet("timeout") && c.Duration("timeout") <= 0:
		return errors.New("--timeout must be above 0, such as 90s")
	case c.Int("retries") < 0:
		return errors.New("--retries cannot be negative; use 0 for none")
	case c.IsSet("max-cost") && (cost <= 0 || math.IsNaN(cost) || math.IsInf(cost, 0)):
		return errors.New("--max-cost must be an amount above 0; leave it out for no cap")
	}
	return nil
}

// checkReportsBeforeCalls also refuses a report that could not be written once the calls are paid for.
func checkReportsBeforeCalls(c *cli.Context, inputs ...string) error {
	if err := checkReportFlags(c, inputs...); err != nil {
		return err
	}
	for _, path := range reportPaths(c) {
		if err := files.CheckWritable(path); err != nil {
			return err
		}
	}
	return nil
}

func reportPaths(c *cli.Context) (paths []string) {
	for _, file := range reportFiles {
		if path := c.String(file.flag); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// ownFiles lists the command's reports, results, history and baseline. One that is not named is empty.
func ownFiles(c *cli.Context) []string {
	return append(reportPaths(c), c.String("keep-results"), c.String("record-history"), c.String("baseline"))
}
