package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/text/problem"
)

func acceptCommand() *cli.Command {
	return &cli.Command{
		Name:      "accept",
		Usage:     "mark a regression as intended, in a file to commit with the change",
		ArgsUsage: "[CASE...]",
		Description: `The file goes in a folder beside the spec, such as argate.accepted. It excuses the change from
the comparison with the baseline, but not from fixed limits such as minimum_pass_rate.

Examples:
  argate accept --reason "Refunds now take a week" refund_timing
  argate accept --reason "A larger model" --rise latency --rise cost
  argate accept --reason "Shorter answers" --score faithfulness`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "spec", Value: defaultSpec, Usage: "accept cases of the spec in `FILE`",
				TakesFile: true},
			&cli.StringFlag{Name: "reason", Usage: "give `TEXT` as the reason, which reports show (required)"},
			&cli.StringSliceFlag{Name: "rise", Usage: "accept a rise in `FIGURE`: latency or cost"},
			&cli.StringSliceFlag{Name: "score", Usage: "accept a change in the score called `NAME`"},
			&cli.StringFlag{Name: "from", Usage: "accept every broken case of the JSON report in `FILE`",
				TakesFile: true},
			historyFlag("check the ids against `DIR`, if the spec lists no cases"),
		},
		Action: withArguments(runAccept),
	}
}

func runAccept(c *cli.Context, cases []string) error {
	job := evaluate.AcceptJob{Spec: c.String("spec"), Report: c.String("from"), History: historyOf(c)}
	job.Reason, job.Cases, job.Scores = strings.TrimSpace(c.String("reason")), cases, c.StringSlice("score")
	if job.Reason == "" {
		return missingFlag(c, "reason", "reviewers and reports show it")
	}
	if err := refuseEmpty(c, "spec", "from", "history"); err != nil {
		return err
	}
	for _, rise := range c.StringSlice("rise") {
		name := strings.ToLower(rise)
		if name != "latency" && name != "cost" {
			return fmt.Errorf("--rise cannot be %s; use latency or cost", problem.Quote(rise))
		}
		job.Rises = append(job.Rises, name)
	}
	path, err := evaluate.Accept(job)
	if err != nil {
		return err
	}
	tell(c.App.Writer, "wrote", path)
	tell(c.App.Writer, "next", "commit that file with the change")
	return nil
}
