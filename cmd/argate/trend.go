package main

import (
	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/trend"
)

var trendGates = []struct {
	flag, usage string
	metrics     []trend.Metric
}{
	{"fail-on-regression", "exit 1 when the pass rate, a gated score or a ledger's value is worsening", []trend.Metric{trend.PassRate, trend.Scores, trend.LedgerValues}},
	{"fail-on-latency-regression", "exit 1 when average latency is increasing", []trend.Metric{trend.AvgLatency}},
	{"fail-on-p95-regression", "exit 1 when p95 latency is increasing", []trend.Metric{trend.P95Latency}},
	{"fail-on-cost-regression", "exit 1 when average cost is increasing", []trend.Metric{trend.AvgCost}},
}

const failOnAny = "fail-on-any-regression"

func trendCommand() *cli.Command {
	flags := []cli.Flag{
		&cli.StringFlag{Name: "history", Usage: "read recorded runs from `PATH`, a folder or a ledger", TakesFile: true},
		&cli.IntFlag{Name: "window", Value: 10, Base: 10, Usage: "fit the latest `N` runs; 0 means all"},
		&cli.Float64Flag{Name: "confidence", Usage: "tell regressions from noise at this `LEVEL`, such as 0.95", DefaultText: "off"},
	}
	for _, gate := range trendGates {
		flags = append(flags, &cli.BoolFlag{Name: gate.flag, Usage: gate.usage, DisableDefaultText: true})
	}
	flags = append(flags, &cli.BoolFlag{Name: failOnAny, Usage: "turn on all four --fail-on flags above", DisableDefaultText: true})
	return &cli.Command{
		Name:      "trend",
		Usage:     "catch a slow decline across recorded runs",
		UsageText: "argate trend --history PATH [options]",
		Description: `It fits a line to each figure of the latest runs. It reads the history that test and evaluate
write with --record-history, or the ledger that metrics and review write with --ledger.
A decline fails the gate only if you pass one of the --fail-on flags.

Examples:
  argate trend --history .argate/history
  argate trend --history .argate/history --window 20 --confidence 0.95 --fail-on-any-regression
  argate trend --history .argate/ledger.jsonl --fail-on-regression`,
		Flags:  withReportFlags(flags...),
		Action: runTrend,
	}
}

func runTrend(c *cli.Context) error {
	if c.String("history") == "" {
		return missingFlag(c, "history", "it names the folder of recorded runs, or a ledger")
	}
	if err := checkReportFlags(c, c.String("history")); err != nil {
		return err
	}
	if err := trend.CheckConfidence(c.Float64("confidence")); err != nil && c.IsSet("confidence") {
		return err
	}
	history, err := trend.Load(c.String("history"))
	if err != nil {
		return err
	}
	options := trend.Options{Window: c.Int("window"), Confidence: c.Float64("confidence")}
	for _, gate := range trendGates {
		if c.Bool(gate.flag) || c.Bool(failOnAny) {
			options.FailOn = append(options.FailOn, gate.metrics...)
		}
	}
	analysis := history.Analyze(options)
	analysis.FindFlakyCases()
	if err := publish(c, report.FromTrend(analysis), analysis.Warnings); err != nil {
		return err
	}
	return exitFor(analysis.Verdict)
}
