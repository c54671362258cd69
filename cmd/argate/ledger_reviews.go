package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

func ledgerReviewCommands() []*cli.Command {
	decision := func(name, usage string, more ...cli.Flag) *cli.Command {
		reason := &cli.StringFlag{Name: "reason", Usage: "record `TEXT` as the reason (required)"}
		return &cli.Command{
			Name: name, Usage: usage, ArgsUsage: "ID", Action: withID(decide),
			Flags: ledgerFlags(append([]cli.Flag{reason}, more...)...),
		}
	}
	overrule := func() cli.Flag {
		return &cli.StringFlag{Name: "overrule", Usage: "reverse the earlier decision whose record is `ID`"}
	}
	return []*cli.Command{
		decision("approve", "let a held change through, exactly as it was reviewed", overrule()),
		decision("reject", "fail a held change", overrule()),
		decision("waive", "let one finding of one change through, by the finding's id"),
		{Name: "agents", Usage: "rank agents by how often they were stopped, then by score", Flags: ledgerFlags(),
			Action: rankAgents},
	}
}

func decide(c *cli.Context, id string) error {
	if err := checkLedgerFlags(c); err != nil {
		return err
	}
	if !c.IsSet("reason") {
		return missingFlag(c, "reason", "it is recorded with the decision")
	}
	ruling := review.Ruling{Record: id, Reason: c.String("reason"), By: review.CurrentUser()}
	record, warnings, err := recordRuling(c, ruling)
	if err != nil {
		return err
	}
	tell(c.App.ErrWriter, "warning", warnings...)
	return printReport(c, report.FromOutline(record, report.Outline{
		Gate: "ledger", Verdict: record.Verdict, Headline: "recorded as " + record.ID() +
			", for this exact change only",
	}))
}

func recordRuling(c *cli.Context, ruling review.Ruling) (ledger.Record, []string, error) {
	if c.Command.Name == "waive" {
		ruling.Finding = ruling.Record
		return review.Waive(c.String("ledger"), ruling)
	}
	if c.IsSet("overrule") {
		overruled, err := ledger.Find(c.String("ledger"), c.String("overrule"))
		if err != nil {
			return overruled, nil, err
		}
		ruling.Overrules = overruled.ID()
	}
	return review.DecideHold(c.String("ledger"), c.Command.Name == "approve", ruling)
}

func rankAgents(c *cli.Context) error {
	var table review.Standings
	if err := eachRecord(c, table.Add); err != nil {
		return err
	}
	ranking := struct {
		SchemaVersion int            `json:"schema_version"`
		Agents        []review.Agent `json:"agents"`
	}{scoring.SchemaVersion, table.Ranked()}
	grid := report.Grid{Title: "Agents", Columns: []string{"Agent", "Stopped", "Mean score", "Commonest findings"}}
	for _, a := range ranking.Agents {
		var commonest []string
		for _, count := range a.Commonest {
			commonest = append(commonest, fmt.Sprintf("%s (%d)", count.Rule, count.Reviews))
		}
		stopped, score := fmt.Sprintf("%d of %d", a.Blocked, a.Reviews), "not measured"
		if a.MeanScore != nil {
			score = figure.Plain.Format(*a.MeanScore)
		}
		grid.Rows = append(grid.Rows, []string{a.Name, stopped, score, strings.Join(commonest, ", ")})
	}
	return printReport(c, report.FromOutline(ranking, report.Outline{
		Gate: "ledger", Verdict: scoring.Pass, Headline: figure.Count(len(ranking.Agents), "agent") + ", best first",
		Grids: []report.Grid{grid},
	}))
}
