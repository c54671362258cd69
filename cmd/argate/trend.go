package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/trend"
)

var trendGates = []struct {
	flag, usage string
	metrics     []trend.Metric
}{
	{
		"fail-on-regression", "exit 1 when the pass rate, a gated score or a ledger's value is worsening",
		[]trend.Metric{trend.PassRate, trend.Scores, trend.LedgerValues},
	},
	{"fail-on-latency-regression", "exit 1 when average latency is increasing", []trend.Metric{trend.AvgLatency}},
	{"fail-on-p95-regression", "exit 1 when p95 latency is increasing", []trend.Metric{trend.P95Latency}},
	{"fail-on-cost-regression", "exit 1 when average cost is increasing", []trend.Metric{trend.AvgCost}},
}

const failOnAny = "fail-on-any-regression"

func trendCommand() *cli.Command {
	flags := []cli.Flag{
		historyFlag("read recorded runs from `PATH`, a folder or a ledger"),
		&cli.IntFlag{Name: "window", Value: 10, Base: 10, Usage: "fit the latest `N` runs; 0 means all"},
		&cli.StringFlag{
			Name: "spec", Usage: "follow the suite of the spec in `FILE`", TakesFile: true,
			DefaultText: defaultSpec + " if it has runs, else the suite that recorded last",
		},
		&cli.StringFlag{Name: "suite", Usage: "follow the suite called `NAME`, with no spec at hand"},
		&cli.StringFlag{Name: "target", Usage: "follow the variant called `NAME`", DefaultText: "the one in service"},
		&cli.StringFlag{Name: "branch", Usage: "follow the runs made on `BRANCH`", DefaultText: "the trunk"},
		&cli.StringFlag{
			Name: "confidence", Usage: "tell regressions from noise at this `LEVEL`, or off",
			DefaultText: "0.95 once a case has flaked",
		},
	}
	for _, gate := range trendGates {
		flags = append(flags, &cli.BoolFlag{Name: gate.flag, Usage: gate.usage, DisableDefaultText: true})
	}
	flags = append(flags,
		&cli.BoolFlag{Name: failOnAny, Usage: "turn on all four --fail-on flags above", DisableDefaultText: true})
	return &cli.Command{
		Name:      "trend",
		Usage:     "catch a slow decline across recorded runs",
		UsageText: "argate trend [--history PATH] [options]",
		Description: `It fits a line to each figure of the latest runs. It reads the history that test and evaluate
write with --record, or the ledger that metrics and review write with --ledger.
It follows one suite and variant on the trunk, and says which.
A decline fails the gate only if you pass one of the --fail-on flags.

Examples:
  argate trend
  argate trend --window 20 --fail-on-any-regression
  argate trend --history .argate/history --spec evals/search.yaml --target new --branch release
  argate trend --history .argate/ledger.jsonl --fail-on-regression`,
		Flags:  withReportFlags(flags...),
		Action: runTrend,
	}
}

func runTrend(c *cli.Context) error {
	if !c.IsSet("history") && files.IsMissing(historyOf(c)) {
		return problem.At(historyOf(c), 0, "there is no history yet; "+
			"record runs with argate test --record, or name a folder or a ledger as --history")
	}
	if err := checkReportFlags(c, historyOf(c)); err != nil {
		return err
	}
	if err := refuseEmpty(c, "history", "spec", "suite", "target", "branch", "confidence"); err != nil {
		return err
	}
	confidence, err := trendConfidence(c.String("confidence"))
	if err != nil {
		return err
	}
	history, err := followedHistory(c)
	if err != nil {
		return err
	}
	options := trend.Options{Window: c.Int("window"), Confidence: confidence}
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

func trendConfidence(text string) (float64, error) {
	level, err := strconv.ParseFloat(text, 64)
	switch {
	case text == "":
		return 0, nil
	case text == "off", err == nil && level == 0:
		return trend.Off, nil
	case err != nil:
		return 0, fmt.Errorf("--confidence is %s, not a number; write 0.95 for 95%%, or off", problem.Quote(text))
	}
	return level, trend.CheckConfidence(level)
}

// followedHistory loads the line of runs that the flags choose.
func followedHistory(c *cli.Context) (*trend.History, error) {
	history, err := trend.Load(historyOf(c))
	if err != nil {
		return nil, err
	}
	line := trend.Line{Suite: c.String("suite"), Variant: c.String("target"), Branch: c.String("branch")}
	switch {
	case c.IsSet("spec") && c.IsSet("suite"):
		return nil, errors.New("--spec and --suite both choose the suite; keep one")
	case c.IsSet("spec") && files.IsMissing(c.String("spec")):
		return nil, problem.At(c.String("spec"), 0, "no such file; check --spec, or name the suite with --suite")
	case c.IsSet("spec"):
		line.Suite, _ = history.SuiteOf(c.String("spec"))
	case !c.IsSet("suite") && !files.IsMissing(defaultSpec):
		if suite, hasRuns := history.SuiteOf(defaultSpec); hasRuns {
			line.Suite = suite
		}
	}
	return history.Follow(line)
}
