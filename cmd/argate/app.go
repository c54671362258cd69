package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/text/safetext"
)

const (
	exitShip      = 0
	exitBlocked   = 1
	exitUndecided = 2
)

// errBlocked ends a command whose gate has said no, and has reported why.
var errBlocked = errors.New("the gate is closed")

// version is set by the linker in a release build.
var version string

// run is the whole program. It returns the exit code.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	safetext.LearnEnvironment(os.Environ())
	app := newApp()
	app.Reader, app.Writer, app.ErrWriter = stdin, stdout, stderr
	switch err := app.RunContext(ctx, args); {
	case err == nil:
		return exitShip
	case errors.Is(err, errBlocked):
		return exitBlocked
	case err == context.Canceled: //nolint:errorlint // A command that wraps it has more to say.
		tell(stderr, "error", "interrupted")
		return exitUndecided
	default:
		tell(stderr, "error", strings.Split(err.Error(), "\n")...)
		return exitUndecided
	}
}

func newApp() *cli.App {
	groups := commandGroups()
	var commands []*cli.Command
	for _, group := range groups {
		commands = append(commands, group.commands...)
	}
	for _, command := range commands {
		checkUsage("argate", command)
	}
	return &cli.App{
		Name:                      "argate",
		Version:                   buildVersion(),
		CustomAppHelpTemplate:     mainHelp(groups),
		Commands:                  commands,
		Action:                    noCommand,
		OnUsageError:              usageError,
		EnableBashCompletion:      true,
		DisableSliceFlagSeparator: true,
		// run chooses the exit code; the library's own handler would call os.Exit.
		ExitErrHandler: summarizeError,
	}
}

// interruptible returns a context that ends on Ctrl-C, so that a command can
// stop its children and keep what it has. A second Ctrl-C kills at once.
func interruptible(parent context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup, the run goes on.
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(parent, signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// tell prints messages on stderr, where a CI runner may be listening for commands.
func tell(stderr io.Writer, level string, messages ...string) {
	for _, message := range messages {
		fmt.Fprintf(stderr, "%s: %s\n", level, safetext.Line(safetext.Mask(message)))
	}
}
