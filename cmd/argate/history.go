package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/forge"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/history/remote"
	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/text/problem"
)

func historyCommand() *cli.Command {
	keep := &cli.IntFlag{Name: "keep", Value: history.DefaultKeep, Base: 10,
		Usage: "keep at least the newest `N` runs of each suite and variant"}
	subcommands := []*cli.Command{
		{Name: "pull", Usage: "bring the branch's runs into the folder", Flags: historyRemoteFlags(),
			Action: withStore(pullHistory)},
		{Name: "push", Usage: "send the folder's new runs, and what was pruned or undone, to the branch",
			Flags: historyRemoteFlags(), Action: withStore(pushHistory)},
		{Name: "prune", Usage: "delete the old runs that no verdict needs", Flags: historyFolderFlags(keep),
			Action: pruneHistory},
		{
			Name: "undo", Usage: "take back a mistaken run, by its id or its file", ArgsUsage: "RUN",
			Flags: historyFolderFlags(), Action: withArguments(undoRun),
		},
	}
	var names []string
	for _, command := range subcommands {
		checkUsage("argate history", command)
		names = append(names, command.Name)
	}
	return &cli.Command{
		Name: "history", Usage: "keep recorded runs on a git branch, and prune them",
		UsageText: "argate history COMMAND [options]", ArgsUsage: "COMMAND", Subcommands: subcommands,
		Description: `The history is the folder of runs that --record writes. These commands share it between
CI jobs through a git branch. A push sends ids, verdicts and figures, and sends answers only if the
spec has history: {keep_answers: true}.

Examples:
  argate history pull
  argate evaluate --results results.jsonl --record
  argate history prune
  argate history push`,
		Action: func(c *cli.Context) error {
			fix := "use one of " + strings.Join(names, ", ")
			if c.Args().Present() {
				return fmt.Errorf("unknown command %s; %s", problem.Quote(c.Args().First()), fix)
			}
			return errors.New("history needs a command; " + fix)
		},
	}
}

// historyFlag is read with historyOf.
func historyFlag(usage string, aliases ...string) cli.Flag {
	return &cli.StringFlag{
		Name: "history", Aliases: aliases, Usage: usage, TakesFile: true,
		DefaultText: history.UsualFolder + " beside the spec",
	}
}

func historyOf(c *cli.Context) string {
	return cmp.Or(c.String("history"), history.Beside(c.String("spec")))
}

func historyFolderFlags(more ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "spec", Value: defaultSpec, Usage: "use the history beside `FILE`", TakesFile: true},
		historyFlag("use the recorded runs in `DIR`"),
	}, more...)
}

func historyRemoteFlags() []cli.Flag {
	return historyFolderFlags(
		&cli.StringFlag{Name: "remote", Value: "origin", Usage: "use the git remote `NAME`, which may also be a URL"},
		&cli.StringFlag{Name: "branch", Value: "argate-history", Usage: "keep the history on `BRANCH`"},
	)
}

func withStore(action func(context.Context, *cli.Context, *remote.Store) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := refuseEmpty(c, "spec", "history", "remote", "branch"); err != nil {
			return err
		}
		ctx, stop := interruptible(c.Context)
		defer stop()
		options := remote.Options{
			Spec: c.String("spec"), Folder: historyOf(c), Remote: remoteOf(c), Branch: c.String("branch"),
		}
		store, err := remote.Open(ctx, options)
		if err != nil {
			return err
		}
		defer store.Close()
		return action(ctx, c, store)
	}
}

// remoteOf has a fork's merge request pull from the project that it is to be merged into.
func remoteOf(c *cli.Context) string {
	if c.Command.Name == "pull" && !c.IsSet("remote") {
		return cmp.Or(forge.UpstreamOfFork(os.Getenv), c.String("remote"))
	}
	return c.String("remote")
}

func pullHistory(ctx context.Context, c *cli.Context, store *remote.Store) error {
	change, err := store.Pull(ctx)
	switch {
	case err != nil:
		return err
	case change.IsFirstRun:
		fmt.Fprintf(c.App.ErrWriter, "There is no %s yet, so this is a first run.\n", store)
	default:
		fmt.Fprintf(c.App.ErrWriter, "Pulled %s: %d added, %d removed.\n", store, change.Added, change.Removed)
	}
	return nil
}

func pushHistory(ctx context.Context, c *cli.Context, store *remote.Store) error {
	change, err := store.Push(ctx)
	if err != nil {
		return err
	}
	tell(c.App.ErrWriter, "warning", change.Warnings...)
	fmt.Fprintf(c.App.ErrWriter, "Pushed to %s: %d added, %d removed.\n", store, change.Added, change.Removed)
	return nil
}

func pruneHistory(c *cli.Context) error {
	if err := refuseEmpty(c, "spec", "history"); err != nil {
		return err
	}
	pruned, err := history.Prune(historyOf(c), c.Int("keep"), git.Trunks(os.Getenv))
	if err != nil {
		return err
	}
	tell(c.App.ErrWriter, "warning", pruned.Warnings...)
	fmt.Fprintf(c.App.ErrWriter, "Pruned the history: %d removed, %d kept.\n", pruned.Removed, pruned.Kept)
	return nil
}

func undoRun(c *cli.Context, runs []string) error {
	if err := refuseEmpty(c, "spec", "history"); err != nil {
		return err
	}
	if len(runs) != 1 {
		return errors.New("undo takes one run; give its id, or the name of its file")
	}
	warnings, err := history.Undo(historyOf(c), runs[0])
	if err != nil {
		return err
	}
	tell(c.App.ErrWriter, "warning", warnings...)
	fmt.Fprintln(c.App.ErrWriter, "Removed the run. If the history is on a branch, run argate history push.")
	return nil
}
