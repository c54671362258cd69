package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

const commandLineIntroduction = `# The command line

This page has the text of ` + "`--help`" + ` for every command. An option that ends in ` + "`...`" + ` can be repeated.
[Shared options](#shared-options) are described once, at the end.

<!-- Do not edit. To refresh it, run: go test ./cmd/argate -run CommandLinePage -update -->
`

func TestCommandLinePageIsCurrent(t *testing.T) {
	const path = "../../docs/reference/cli.md"
	page := commandLinePage(helpOf(t, nil, "").text, commandHelps(t, nil, newApp().Commands))
	if *update {
		must(t, os.WriteFile(path, []byte(page), 0o666))
	}
	if readFile(t, path) != page {
		t.Error("docs/reference/cli.md is stale; run go test ./cmd/argate -run CommandLinePage -update")
	}
}

// A commandHelp is what a command's --help prints, with its options apart.
type commandHelp struct {
	path          []string
	summary, text string
	options       []optionHelp
}

type optionHelp struct{ syntax, meaning string }

var (
	// A heading, or a section that the page gives in another place.
	helpFurniture = regexp.MustCompile(`(?m)^(NAME|COMMANDS):\n(.+\n)+\n|^(USAGE|DESCRIPTION):\n`)
	helpIndent    = regexp.MustCompile(`(?m)^   `)
	optionLine    = regexp.MustCompile(`(?m)^   (--.+?)  +(.+)$`)
	repeatedFlag  = regexp.MustCompile(` \[ --.+ \]`)
)

func helpOf(t *testing.T, path []string, summary string) commandHelp {
	printed := call(t, slices.Concat(path, []string{"--help"})...)
	if printed.exit != exitShip || printed.stdout == "" {
		t.Fatalf("argate %v --help: %v", path, printed)
	}
	text, options, _ := strings.Cut(printed.stdout, "OPTIONS:\n")
	text = helpIndent.ReplaceAllString(helpFurniture.ReplaceAllString(text, ""), "")
	help := commandHelp{path: path, summary: summary, text: strings.TrimSpace(text)}
	for _, line := range optionLine.FindAllStringSubmatch(options, -1) {
		if !strings.HasPrefix(line[1], "--help") {
			help.options = append(help.options, optionHelp{repeatedFlag.ReplaceAllString(line[1], "..."), line[2]})
		}
	}
	return help
}

// commandHelps is the help of each command under parent, followed by that of its subcommands.
func commandHelps(t *testing.T, parent []string, commands []*cli.Command) (helps []commandHelp) {
	for _, command := range commands {
		path, summary := slices.Concat(parent, []string{command.Name}), ""
		if parent != nil { // The main help has the others' summaries.
			summary = command.Usage
		}
		helps = append(helps, helpOf(t, path, summary))
		helps = append(helps, commandHelps(t, path, command.Subcommands)...)
	}
	return helps
}

func commandLinePage(mainHelp string, helps []commandHelp) string {
	shared := sharedOptions(helps)
	page := fmt.Sprintf("%s\n## argate\n\n```text\n%s\n```\n", commandLineIntroduction, mainHelp)
	for _, help := range helps {
		page += help.section(shared)
	}
	return page + "\n## Shared options\n\n```text\n" + optionLines(shared) + "```\n"
}

// sharedOptions are those that several commands describe in the same words. Of the
// meanings of one option only the commonest is shared, so that its name is enough.
func sharedOptions(helps []commandHelp) (shared []optionHelp) {
	uses, commonest := map[optionHelp]int{}, map[string]optionHelp{}
	for _, help := range helps {
		for _, option := range help.options {
			uses[option]++
			if uses[option] > max(1, uses[commonest[option.name()]]) {
				commonest[option.name()] = option
			}
		}
	}
	for _, option := range commonest {
		shared = append(shared, option)
	}
	slices.SortFunc(shared, func(a, b optionHelp) int { return strings.Compare(a.syntax, b.syntax) })
	return shared
}

func (h commandHelp) section(shared []optionHelp) string {
	var own []optionHelp
	var names []string
	for _, option := range h.options {
		if slices.Contains(shared, option) {
			names = append(names, "`"+option.name()+"`")
		} else {
			own = append(own, option)
		}
	}
	text := h.text
	if h.summary != "" {
		text += "\n  " + h.summary
	}
	section := fmt.Sprintf("\n#%s argate %s\n\n```text\n%s\n```\n", strings.Repeat("#", len(h.path)),
		strings.Join(h.path, " "), strings.TrimSpace(text+"\n\n"+optionLines(own)))
	if names != nil {
		section += "\n[Shared](#shared-options): " + strings.Join(names, ", ") + "\n"
	}
	return section
}

func (o optionHelp) name() string { return strings.Fields(o.syntax)[0] }

func optionLines(options []optionHelp) (lines string) {
	width := 0
	for _, option := range options {
		width = max(width, len(option.syntax))
	}
	for _, option := range options {
		lines += fmt.Sprintf("%-*s  %s\n", width, option.syntax, option.meaning)
	}
	return lines
}
