package main

import (
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/forge"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/system/files"
)

func reviewCommand() *cli.Command {
	return &cli.Command{
		Name:      "review",
		Usage:     "gate a code change, such as a coding agent's",
		UsageText: "argate review [--base REF] [options]",
		Description: `It looks for secrets, stubs, weakened tests, risky code and false claims, and needs no spec.
It compares the working tree with its merge base, and judges only what the change introduces.

Examples:
  argate review
  argate review --base origin/main --ticket ticket.md --title "Add paging" --sarif review.sarif
  argate review --receipts tasks.ndjson --follow --ledger .argate/ledger.jsonl`,
		Flags: withReportFlags(append([]cli.Flag{
			&cli.StringFlag{Name: "base", Usage: "compare with the merge base of `REF`",
				DefaultText: "the pull request's target, else the default branch"},
			&cli.StringFlag{Name: "spec", Usage: "read the review section of `FILE`",
				DefaultText: "argate.yaml as the base has it", TakesFile: true},
			&cli.StringFlag{Name: "ticket", Usage: "judge the acceptance criteria in `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "title", Usage: "check the pull request's `TITLE`"},
			&cli.StringFlag{Name: "body-file", Usage: "check the claims of the description in `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "transcript",
				Usage: "check claims against the Claude Code or Codex transcript in `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "policy", Usage: "decide by `POLICY`: weighted, weakest or risk",
				DefaultText: "the spec's, or weighted"},
			&cli.StringFlag{Name: "phase", Usage: "run `PHASE`: full, or light with no commands, analysers or judge",
				DefaultText: "full"},
			&cli.StringFlag{Name: "ledger",
				Usage: "record the verdict in `FILE`, and apply the approvals and rejections in it", TakesFile: true},
			&cli.BoolFlag{Name: "waivers", Usage: "on GitHub or GitLab, " +
				"apply the waivers in the pull request's comments", DisableDefaultText: true},
			&cli.StringFlag{Name: "agent", Usage: "record the review under the agent `NAME`"},
		}, receiptFlags()...)...),
		Action: runReview,
	}
}

func runReview(c *cli.Context) error {
	if err := refuseEmpty(c, "base", "spec", "ticket", "body-file", "transcript", "ledger"); err != nil {
		return err
	}
	ctx, stop := interruptible(c.Context)
	defer stop()
	job, err := reviewJob(c)
	if err != nil {
		return err
	}
	if c.IsSet("receipts") || c.IsSet("follow") {
		return runReceipts(ctx, c, job)
	}
	result, err := review.Run(ctx, job)
	if err != nil {
		return err
	}
	if err := publish(c, result.Report(), result.Doubts()); err != nil {
		return err
	}
	return exitFor(result.Verdict)
}

func reviewJob(c *cli.Context) (job review.Job, err error) {
	job = review.Job{
		Base: c.String("base"), Spec: c.String("spec"), Title: c.String("title"), Transcript: c.String("transcript"),
		Policy: strings.ToLower(c.String("policy")), Phase: strings.ToLower(c.String("phase")),
		Ledger: c.String("ledger"), Agent: c.String("agent"),
		Ignore: []string{c.String("ticket"), c.String("body-file")},
	}
	if err := checkReportFlags(c,
		append([]string{job.Spec, job.Transcript, job.Ledger}, job.Ignore...)...); err != nil {
		return job, err
	}
	if c.Bool("waivers") {
		if job.PullRequest, err = forge.CurrentPullRequest(os.Getenv); err != nil {
			tell(c.App.ErrWriter, "warning", "--waivers read nothing: "+err.Error())
		}
	}
	for _, file := range reportFiles {
		job.Ignore = append(job.Ignore, c.String(file.flag))
	}
	if job.Ticket, err = readOptional(c.String("ticket")); err == nil {
		job.Body, err = readOptional(c.String("body-file"))
	}
	return job, err
}

func readOptional(path string) (string, error) {
	const longest = 1 << 20
	if path == "" {
		return "", nil
	}
	text, err := files.ReadText(path, longest)
	return string(text), err
}
