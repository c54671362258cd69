package main

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/review/hook"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
)

func hookCommand() *cli.Command {
	install := &cli.Command{
		Name: "install", Usage: "add the hook, with these options, to .claude/settings.json", Action: installHook,
		Flags: append(hookFlags(), &cli.BoolFlag{Name: "stop",
			Usage: "also review the change when the agent ends its turn", DisableDefaultText: true}),
	}
	checkUsage("argate hook", install)
	return &cli.Command{
		Name: "hook", Usage: "run review whenever Claude Code is about to open a pull request", ArgsUsage: "[install]",
		Description: `Run argate hook install once. Claude Code then calls argate hook itself, with a PreToolUse or
Stop event on stdin. Exit code 0 lets the agent go on, and 2 blocks it.

Examples:
  argate hook install
  argate hook install --phase light --policy risk
  argate hook install --stop`,
		Flags: hookFlags(), Subcommands: []*cli.Command{install}, Action: runHook,
	}
}

func hookFlags() []cli.Flag {
	return []cli.Flag{
		&cli.DurationFlag{Name: "timeout", Value: 9 * time.Minute, Usage: "block if the review takes over `DURATION`"},
		&cli.StringFlag{Name: "phase", Usage: "run `PHASE`: full, or light with no commands, analysers or judge",
			DefaultText: "full"},
		&cli.StringFlag{Name: "policy", Usage: "decide by `POLICY`: weighted, weakest or risk",
			DefaultText: "the spec's, or weighted"},
		&cli.StringFlag{Name: "ledger", Value: ledger.DefaultPath,
			Usage: "record verdicts in `FILE`, from the repository's root", TakesFile: true},
		&cli.StringFlag{Name: "ticket", Usage: "judge the acceptance criteria in `FILE`, from the repository's root",
			TakesFile: true},
	}
}

func hookOptions(c *cli.Context) (hook.Options, error) {
	o := hook.Options{
		Timeout: c.Duration("timeout"), Ledger: c.String("ledger"), Ticket: c.String("ticket"),
		Phase: strings.ToLower(c.String("phase")), Policy: strings.ToLower(c.String("policy")),
	}
	switch {
	case c.Args().Present():
		return o, fmt.Errorf("unknown command %s; use install, or none", problem.Quote(c.Args().First()))
	case o.Timeout <= 0:
		return o, errors.New("--timeout must be above zero, such as 9m")
	}
	if err := (review.Job{Phase: o.Phase, Policy: o.Policy}).Check(); err != nil {
		return o, err
	}
	return o, refuseEmpty(c, "ledger", "ticket")
}

// runHook never returns errBlocked: Claude Code lets a call through on exit code 1.
func runHook(c *cli.Context) error {
	options, err := hookOptions(c)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(c.Context)
	defer stop()
	reply, err := hook.Run(ctx, c.App.Reader, options)
	if err != nil {
		fmt.Fprintln(c.App.ErrWriter, "argate:", err)
		return errors.New("this step is blocked")
	}
	_, err = c.App.Writer.Write(reply)
	return err
}

func installHook(c *cli.Context) error {
	if early := c.Lineage()[1].LocalFlagNames(); len(early) > 0 {
		return fmt.Errorf("--%s comes too early; put it after install", early[0])
	}
	options, err := hookOptions(c)
	if err != nil {
		return err
	}
	var flags []string
	for _, flag := range hookFlags() {
		if name := flag.Names()[0]; c.IsSet(name) {
			flags = append(flags, "--"+name, fmt.Sprint(c.Value(name)))
		}
	}
	path, changed, err := hook.Install(c.Context, ".", flags, options.Timeout, c.Bool("stop"))
	if err != nil {
		return err
	}
	if _, err := exec.LookPath("argate"); err != nil {
		tell(c.App.ErrWriter, "warning", "argate is not on PATH; until it is, the hook blocks every pull request")
	}
	outcome := "Installed the hook in %s\n"
	if !changed {
		outcome = "The hook is already in %s; to change its options, edit it there\n"
	}
	_, err = fmt.Fprintf(c.App.Writer, outcome, safetext.Line(path))
	return err
}
