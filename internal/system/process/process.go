// Package process runs a user's shell command with limits on time and output.
package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	maxStdout = 64 << 20
	// pipeGrace is how long a child that outlives the command may hold its output open.
	pipeGrace = time.Second
)

// The reasons, besides a signal and the context, why Run can fail.
var (
	ErrTimeout       = errors.New("the command timed out")
	ErrNotFound      = errors.New("the command was not found or is not executable")
	ErrTooMuchOutput = errors.New("the command wrote over 64 MiB")
)

// A Command is a line for sh, or for cmd on Windows.
type Command struct {
	Line, Dir string
	Stdin     []byte
	// Env holds NAME=value entries that are added to our own environment.
	Env []string
	// Timeout is 0 for no limit.
	Timeout time.Duration
	// Stdout and Stderr, when set, receive the output as it comes. Outcome.Stdout
	// is then empty. They are written from two goroutines.
	Stdout, Stderr io.Writer
}

// An Outcome is what a command left behind.
type Outcome struct {
	Stdout []byte
	// StderrTail is the last 2 KiB or less, as trimmed and valid UTF-8, with secrets masked.
	StderrTail string
	// ExitCode is -1 when the command did not exit by itself.
	ExitCode int
	Elapsed  time.Duration
}

// Run waits for the command. An exit code other than 0 is not an error, unless
// the shell means ErrNotFound by it. A time-out, a cancelled context or too much
// output ends the command's children too. The outcome is set even with an error.
func Run(ctx context.Context, c Command) (Outcome, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if c.Timeout > 0 {
		timer := time.AfterFunc(c.Timeout, func() { stop(fmt.Errorf("%w after %v", ErrTimeout, c.Timeout)) })
		defer timer.Stop()
	}

	stdout, stderr := &capped{overflow: stop}, &Tail{}
	cmd := c.prepare(ctx)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(c.Stdin), stdout, stderr
	if c.Stdout != nil {
		cmd.Stdout = c.Stdout
	}
	if c.Stderr != nil {
		cmd.Stderr = io.MultiWriter(stderr, c.Stderr)
	}

	start := time.Now()
	err := cmd.Run()
	outcome := Outcome{Stdout: stdout.kept, ExitCode: cmd.ProcessState.ExitCode(), Elapsed: time.Since(start)}
	outcome.StderrTail = stderr.String()
	if errors.Is(err, exec.ErrWaitDelay) {
		outcome.Elapsed, err = outcome.Elapsed-pipeGrace, nil
	}
	if err != nil && ctx.Err() != nil {
		return outcome, context.Cause(ctx)
	}
	return outcome, explain(cmd.ProcessState, err)
}

func (c Command) prepare(ctx context.Context) *exec.Cmd {
	cmd := shell(ctx, c.Line)
	cmd.Dir, cmd.WaitDelay = c.Dir, pipeGrace
	cmd.Env = append(cmd.Environ(), c.Env...)
	return cmd
}

func explain(state *os.ProcessState, err error) error {
	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return nil
	case !exited:
		return fmt.Errorf("the command could not run: %w", err)
	case !state.Exited():
		return fmt.Errorf("the command was ended by %v", state)
	case isNotFound(state.ExitCode()):
		return ErrNotFound
	}
	return nil
}

// Describe puts a failure in words, with what the command last wrote to stderr.
// It takes what Run returned, when that was an error or an exit code other than 0.
func Describe(outcome Outcome, err error) string {
	text := fmt.Sprintf("the command exited with code %d", outcome.ExitCode)
	if err != nil {
		text = err.Error()
	}
	return strings.TrimSuffix(text+": "+outcome.StderrTail, ": ")
}
