package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/argate/argate/internal/text/lazyregexp"
)

// waitDelay bounds the wait for git's pipes, which the child of a wrapper or a filter may keep open.
const waitDelay = 2 * time.Second

// ErrNotInstalled is the error of every command where there is no git.
var ErrNotInstalled = errors.New("git is not on the PATH; install it")

var (
	urlUser  = lazyregexp.New(`://\S*@`)
	urlQuery = lazyregexp.New(`(://[^\s?]*)\?[^\s']*`)
	// progressLine matches what --progress adds to git's messages.
	progressLine = lazyregexp.New(`(?m)^(remote: )?(\w+ (objects|deltas):|Total \d|Delta compression).*`)
)

// A Runner is the one way to run git. The zero Runner runs it in the working
// directory, as the user has set it up.
type Runner struct {
	Dir string
	// Env is the whole environment, or nil for this process's.
	Env []string
	// Options go before the subcommand.
	Options []string
	// onMessage is called whenever git writes to stderr.
	onMessage func()
}

// Ask runs git in dir, as the user has set it up, and returns its output trimmed. A failure gives "".
func Ask(ctx context.Context, dir string, args ...string) (string, error) {
	output, err := Runner{Dir: dir}.Output(ctx, nil, args...)
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(output), nil
}

// SplitNUL returns the fields of output that was asked for with -z.
func SplitNUL(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Output returns what git prints, even when it fails.
func (r Runner) Output(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	var stdout strings.Builder
	err := r.Run(ctx, stdin, &stdout, args...)
	return stdout.String(), err
}

// Run waits for git to end. A failure gives git's own reason, on one line and
// without credentials, and wraps the [exec.ExitError].
func (r Runner) Run(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	command := exec.CommandContext(ctx, "git", slices.Concat(r.Options, args)...)
	command.Dir, command.Env, command.WaitDelay = r.Dir, r.Env, waitDelay
	stderr := &messages{onWrite: r.onMessage}
	command.Stdin, command.Stdout, command.Stderr = stdin, stdout, stderr
	switch err := command.Run(); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return ErrNotInstalled
	case stderr.String() == "":
		return fmt.Errorf("git %s: %w", args[0], err)
	default:
		return failure{stderr.String(), err}
	}
}

type failure struct {
	reason string
	cause  error
}

func (f failure) Error() string { return "git: " + f.reason }
func (f failure) Unwrap() error { return f.cause }

// messages collects git's stderr.
type messages struct {
	text    strings.Builder
	onWrite func()
}

func (m *messages) Write(p []byte) (int, error) {
	if m.onWrite != nil {
		m.onWrite()
	}
	return m.text.Write(p)
}

// String is one line, without progress or credentials.
func (m *messages) String() string {
	text := progressLine.Compiled().ReplaceAllString(strings.ReplaceAll(m.text.String(), "\r", "\n"), "")
	return WithoutCredentials(strings.Join(strings.Fields(text), " "))
}

// WithoutCredentials drops the user, the password and the query from each URL in text.
func WithoutCredentials(text string) string {
	return urlQuery.Compiled().ReplaceAllString(urlUser.Compiled().ReplaceAllString(text, "://"), "$1")
}
