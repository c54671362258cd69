package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/text/problem"
)

// checkUsage makes a command refuse what it would otherwise ignore. Only a
// command with ArgsUsage takes arguments. Path is what is typed before its name.
func checkUsage(path string, command *cli.Command) {
	command.OnUsageError = usageError
	command.HideHelpCommand = true
	if command.UsageText == "" && command.Subcommands == nil {
		command.UsageText = strings.TrimSpace(path + " " + command.Name + " [options] " + command.ArgsUsage)
	}
	command.Before = func(c *cli.Context) error {
		if err := refuseRepeats(c); err != nil {
			return err
		}
		if command.ArgsUsage != "" || !c.Args().Present() {
			return nil
		}
		fix := "every value follows a flag; " + seeHelp(c)
		if c.IsSet("results") {
			fix = "for several files, repeat --results or quote the pattern: --results 'shard-*.jsonl'"
		}
		return fmt.Errorf("unexpected argument %s; %s", problem.Quote(c.Args().First()), fix)
	}
}

// refuseRepeats catches a flag that takes one value and is given two, of which
// the library would keep the last.
func refuseRepeats(c *cli.Context) error {
	var repeat error
	given := map[string]string{}
	typed := c.Lineage()[1].Args().Tail()
	// A flag that cannot be parsed is reported elsewhere, or is a subcommand's.
	_, _ = parseFlags(c.Command.Flags, typed, func(f cli.Flag, value string) error {
		name := f.Names()[0]
		if first, isGiven := given[name]; isGiven && first != value && takesOneValue(f) {
			repeat = fmt.Errorf("--%s is given twice, as %s and %s, and takes one value; keep one", name,
				problem.Quote(first), problem.Quote(value))
		}
		given[name] = value
		return repeat
	})
	return repeat
}

func takesOneValue(f cli.Flag) bool {
	_, isBool := f.(*cli.BoolFlag)
	list, mayBeList := f.(cli.DocGenerationSliceFlag)
	isList := mayBeList && list.IsSliceFlag()
	return !isBool && !isList
}

// parseFlags calls set for each flag among words, even after an argument, and
// returns the arguments.
func parseFlags(
	flags []cli.Flag, words []string, set func(f cli.Flag, value string) error,
) (arguments []string, err error) {
	parser := flag.NewFlagSet("", flag.ContinueOnError)
	parser.SetOutput(io.Discard)
	for _, f := range flags {
		define := parser.Func
		if _, isBool := f.(*cli.BoolFlag); isBool {
			define = parser.BoolFunc
		}
		for _, name := range f.Names() {
			define(name, "", func(value string) error { return set(f, value) })
		}
	}
	for {
		if err := parser.Parse(words); err != nil || parser.NArg() == 0 {
			return arguments, err
		}
		if parsed := len(words) - parser.NArg(); parsed > 0 && words[parsed-1] == "--" {
			return append(arguments, parser.Args()...), nil
		}
		arguments = append(arguments, parser.Arg(0))
		words = parser.Args()[1:]
	}
}

// withArguments reads the flags that follow an argument, where the library stops.
func withArguments(action func(c *cli.Context, arguments []string) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		// The library drops a -- that comes before the first argument.
		typed, rest := c.Lineage()[1].Args().Slice(), c.Args().Slice()
		if before := len(typed) - len(rest) - 1; before >= 0 && typed[before] == "--" {
			return action(c, rest)
		}
		arguments, err := parseFlags(c.Command.Flags, c.Args().Tail(), func(f cli.Flag, value string) error {
			return c.Set(f.Names()[0], value)
		})
		if err != nil {
			return usageError(c, err, true)
		}
		if c.Args().Present() {
			arguments = slices.Insert(arguments, 0, c.Args().First())
		}
		if c.Bool("help") {
			return cli.ShowCommandHelp(c.Lineage()[1], c.Command.Name)
		}
		return action(c, arguments)
	}
}

func usageError(c *cli.Context, err error, _ bool) error {
	typed, isUnknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !isUnknown {
		plainer := strings.NewReplacer("flag -", "flag --", "argument: -", "argument: --",
			"parse error", "it is not the kind of value that the flag takes")
		return fmt.Errorf("%s; %s", plainer.Replace(err.Error()), seeHelp(c))
	}
	var names []string
	for _, f := range c.Command.Flags {
		names = append(names, f.Names()[0])
	}
	if meant := likely(typed, names); meant != "" {
		return fmt.Errorf("unknown flag --%s; did you mean --%s?", typed, meant)
	}
	return fmt.Errorf("unknown flag --%s; %s", typed, seeHelp(c))
}

// noCommand is an error, so that a CI step with an empty variable cannot pass.
func noCommand(c *cli.Context) error {
	if !c.Args().Present() {
		c.App.Writer = c.App.ErrWriter
		return errors.Join(cli.ShowAppHelp(c), errors.New("no command given; start with argate init"))
	}
	var names []string
	for _, command := range c.App.Commands {
		names = append(names, command.Name)
	}
	if meant := likely(c.Args().First(), names); meant != "" {
		return fmt.Errorf("unknown command %s; did you mean %q?", problem.Quote(c.Args().First()), meant)
	}
	return fmt.Errorf("unknown command %s; %s", problem.Quote(c.Args().First()), seeHelp(c))
}

// likely returns the name that typed misspells or abbreviates.
func likely(typed string, names []string) string {
	for _, name := range names {
		if typed != "" && strings.HasPrefix(name, typed) {
			return name
		}
	}
	return problem.Closest(typed, names)
}

func seeHelp(c *cli.Context) string { return "see " + c.Command.HelpName + " --help" }

// missingFlag stands in for the library's Required, which prints help on stdout.
func missingFlag(c *cli.Context, name, purpose string) error {
	return fmt.Errorf("--%s is needed: %s; %s", name, purpose, seeHelp(c))
}

// refuseEmpty catches a flag whose value came from a variable that is not set.
func refuseEmpty(c *cli.Context, names ...string) error {
	for _, name := range names {
		if c.IsSet(name) && c.String(name) == "" {
			return fmt.Errorf("--%s is empty; check the variable that fills it", name)
		}
	}
	return nil
}

// refuseBeside refuses the flags that cannot go with one, of which it says what it does.
func refuseBeside(c *cli.Context, flag, does string, others ...string) error {
	for _, other := range others {
		if c.IsSet(other) {
			return fmt.Errorf("--%s %s, so it cannot go with --%s; leave one out", flag, does, other)
		}
	}
	return nil
}
