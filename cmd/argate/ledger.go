package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

var ledgerFormats = []string{string(report.Table), string(report.JSON), string(report.Markdown)}

func ledgerCommand() *cli.Command {
	subcommands := []*cli.Command{
		{Name: "list", Usage: "list the records, oldest first", Flags: ledgerFlags(), Action: listRecords},
		{Name: "show", Usage: "show one record, by its id or sequence number", ArgsUsage: "ID", Flags: ledgerFlags(),
			Action: withID(showRecord)},
		{
			Name: "verify", Usage: "check that no record was edited, removed or reordered", Action: verifyLedger,
			Flags: ledgerFlags(&cli.StringFlag{Name: "head",
				Usage: "require the record with `HASH`, which an earlier verify printed"}),
		},
	}
	subcommands = append(subcommands, ledgerReviewCommands()...)
	var names []string
	for _, command := range subcommands {
		checkUsage("argate ledger", command)
		names = append(names, command.Name)
	}
	return &cli.Command{
		Name: "ledger", Usage: "read the log of review and metrics verdicts, and decide on held changes",
		UsageText: "argate ledger COMMAND [options]", ArgsUsage: "COMMAND", Subcommands: subcommands,
		Description: `Examples:
  argate ledger list
  argate ledger show 12 --format json
  argate ledger approve 12 --reason "The eval only reads our own config"
  argate ledger verify --ledger audit/ledger.jsonl`,
		Action: func(c *cli.Context) error {
			fix := "use one of " + strings.Join(names, ", ")
			if c.Args().Present() {
				return fmt.Errorf("unknown command %s; %s", problem.Quote(c.Args().First()), fix)
			}
			return errors.New("ledger needs a command; " + fix)
		},
	}
}

func ledgerFlags(flags ...cli.Flag) []cli.Flag {
	return append(flags,
		&cli.StringFlag{Name: "ledger", Value: ledger.DefaultPath, Usage: "use the ledger in `FILE`", TakesFile: true},
		formatFlag(ledgerFormats))
}

func checkLedgerFlags(c *cli.Context) error {
	return cmp.Or(checkFormat(c, ledgerFormats), refuseEmpty(c, "ledger", "head"))
}

// withID makes the action of a command that takes one ID.
func withID(action func(c *cli.Context, id string) error) cli.ActionFunc {
	return withArguments(func(c *cli.Context, arguments []string) error {
		switch {
		case len(arguments) == 0 || arguments[0] == "":
			return errors.New("an ID is needed; find one with argate ledger list")
		case len(arguments) > 1:
			return fmt.Errorf("unexpected argument %s; give one ID, and quote a value that has spaces",
				problem.Quote(arguments[1]))
		}
		return action(c, arguments[0])
	})
}

// A listedRecord is a row of ledger list.
type listedRecord struct {
	Sequence int             `json:"sequence"`
	ID       string          `json:"id"`
	Time     time.Time       `json:"time"`
	Gate     string          `json:"gate"`
	Subject  string          `json:"subject"`
	Verdict  scoring.Verdict `json:"verdict"`
	Accepted bool            `json:"accepted,omitzero"`
	Commit   string          `json:"commit,omitzero"`
}

// eachRecord checks the flags, and warns of each damaged record.
func eachRecord(c *cli.Context, take func(ledger.Record)) error {
	if err := checkLedgerFlags(c); err != nil {
		return err
	}
	for r, err := range ledger.Read(c.String("ledger")) {
		switch {
		case errors.Is(err, ledger.ErrDamaged):
			tell(c.App.ErrWriter, "warning", err.Error())
		case err != nil:
			return err
		default:
			take(r)
		}
	}
	return nil
}

func listRecords(c *cli.Context) error {
	list := struct {
		SchemaVersion int            `json:"schema_version"`
		Records       []listedRecord `json:"records"`
	}{SchemaVersion: scoring.SchemaVersion}
	outline := report.Outline{Gate: "ledger", Verdict: scoring.Skipped, Headline: "the ledger has no records"}
	grid := report.Grid{Title: "Records",
		Columns: []string{"Sequence", "ID", "Time (UTC)", "Gate", "Subject", "Verdict"}}
	err := eachRecord(c, func(r ledger.Record) {
		list.Records = append(list.Records,
			listedRecord{r.Sequence, r.ID(), r.Time, r.Gate, r.Subject, r.Verdict, r.Accepted, r.Commit})
		grid.Rows = append(grid.Rows, []string{strconv.Itoa(r.Sequence), r.ID(), r.Time.UTC().Format(time.DateTime),
			r.Gate, r.Subject, string(r.Verdict)})
	})
	if err != nil {
		return err
	}
	if n := len(list.Records); n > 0 {
		latest := list.Records[n-1]
		outline.Verdict, outline.Headline = latest.Verdict,
			fmt.Sprintf("the verdict of the latest record, %d", latest.Sequence)
		outline.Grids = []report.Grid{grid}
	}
	return printReport(c, report.FromOutline(list, outline))
}

func showRecord(c *cli.Context, id string) error {
	if err := checkLedgerFlags(c); err != nil {
		return err
	}
	r, err := ledger.Find(c.String("ledger"), id)
	if err != nil {
		return err
	}
	records, err := ledger.NewestFirst(c.String("ledger"))
	if err != nil {
		return err
	}
	return printReport(c, review.ReportOfRecord(r, records))
}

func verifyLedger(c *cli.Context) error {
	if err := checkLedgerFlags(c); err != nil {
		return err
	}
	path, head := c.String("ledger"), strings.ToLower(strings.TrimSpace(c.String("head")))
	if c.IsSet("head") && !regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString(head) {
		return fmt.Errorf("--head cannot be %s; give all 64 characters of a hash that verify printed",
			problem.Quote(head))
	}
	v, err := ledger.Verify(path, head)
	if err != nil {
		return err
	}
	outline := report.Outline{Gate: "ledger", Verdict: scoring.Pass, Headline: "the ledger has no records"}
	if v.Break != nil {
		outline.Verdict, outline.Headline = scoring.Fail, "the chain is broken"
		outline.Remarks = []string{fmt.Sprintf("Line %d: %s", v.Break.Line, v.Break)}
	} else if v.Records > 0 {
		outline.Headline = fmt.Sprintf("the chain is whole up to record %d", v.Records)
		outline.Remarks = []string{"Head " + v.Head}
	}
	result := struct {
		SchemaVersion int             `json:"schema_version"`
		Verdict       scoring.Verdict `json:"verdict"`
		ledger.Verification
	}{scoring.SchemaVersion, outline.Verdict, v}
	if err := printReport(c, report.FromOutline(result, outline)); err != nil {
		return err
	}
	return exitFor(outline.Verdict)
}
