package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/text/safetext"
)

func receiptFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "receipts",
			Usage: "review and record each finished task in the NDJSON `FILE`; never blocks", TakesFile: true},
		&cli.BoolFlag{Name: "follow", Usage: "with --receipts, keep waiting for more tasks", DisableDefaultText: true},
	}
}

func runReceipts(ctx context.Context, c *cli.Context, job review.Job) error {
	if c.String("receipts") == "" {
		return missingFlag(c, "receipts", "it names the file to follow")
	}
	for _, name := range c.LocalFlagNames() {
		switch name {
		case "receipts", "follow", "ledger", "spec", "policy", "agent":
		default:
			if name != "phase" || job.Phase != review.Light {
				return fmt.Errorf("--%s does not go with --receipts, whose light reviews are kept in the ledger; "+
					"leave it out", name)
			}
		}
	}
	if err := job.Check(); err != nil {
		return err
	}
	job.Ledger = cmp.Or(job.Ledger, ledger.DefaultPath)
	reader := review.ReceiptReader{
		Path: c.String("receipts"), Follow: c.Bool("follow"), Job: job,
		Skipped: func(err error) { tell(c.App.ErrWriter, "warning", err.Error()) },
		Reviewed: func(job review.Job, result *review.Result) {
			tell(c.App.ErrWriter, "warning", result.Doubts()...)
			tell(c.App.Writer, string(result.Verdict), fmt.Sprintf("receipt %s, record %s: %s",
				strconv.Quote(safetext.Head(job.Receipt)), result.RecordID, result.Headline()))
		},
	}
	return reader.Run(ctx)
}
