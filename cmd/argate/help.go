package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// A commandGroup is one heading of argate --help.
type commandGroup struct {
	title    string
	commands []*cli.Command
}

// commandGroups lists every command, with the main job first.
func commandGroups() []commandGroup {
	return []commandGroup{
		{"Gate a change to a model, prompt or agent", []*cli.Command{initCommand(), testCommand(), evaluateCommand()}},
		{"When the gate fails", []*cli.Command{showCommand(), acceptCommand()}},
		{"Record and follow runs", []*cli.Command{runCommand(), historyCommand(), trendCommand(), serveCommand()}},
		{"Choose a model, or check a judge", []*cli.Command{compareCommand(), calibrateCommand()}},
		{"Gate code and measurements",
			[]*cli.Command{reviewCommand(), hookCommand(), metricsCommand(), ledgerCommand()}},
		{"Set up your shell", []*cli.Command{completionCommand()}},
	}
}

const mainHelpLayout = `argate decides in CI whether a change to an AI system may ship.

Usage: argate COMMAND [options]
%s
To try it, run these in an empty folder. They need no API key.
  argate init
  argate test

Exit code 0 means ship, 1 means do not ship, and 2 means bad input or bad use.
Run "argate COMMAND --help" for a command's options, and "argate --version" for the version.
`

// mainHelp is the text of argate --help. The library's own categories would sort
// the groups by name.
func mainHelp(groups []commandGroup) string {
	var list strings.Builder
	for _, group := range groups {
		fmt.Fprintf(&list, "\n%s:\n", group.title)
		for _, command := range group.commands {
			fmt.Fprintf(&list, "  %-12s%s\n", command.Name, command.Usage)
		}
	}
	return fmt.Sprintf(mainHelpLayout, list.String())
}
