package endpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

func commandCaller(e *spec.Endpoint, env *environment) (caller, error) {
	if e.APIKeyEnv != "" {
		if _, err := env.require(e.APIKeyEnv); err != nil {
			return nil, err
		}
	}
	return agentCaller(func(ctx context.Context, c *conversation) (scoring.Result, error) {
		name := rand.Text()
		defer c.gateway.Attach(name, c.Tape)()
		command := process.Command{
			Line: e.Command, Dir: e.Dir, Timeout: e.Timeout, Stdin: c.input.JSON,
			Env: slices.Concat(c.environ(), c.gateway.Environ(name), []string{"ARGATE_SYSTEM=" + c.System}),
		}
		switch {
		case c.hasSeveralTurns() && c.notMessages != nil:
			return scoring.Result{}, c.notMessages
		case c.hasSeveralTurns():
			command.Stdin = rows.Encode(c.history)
		case c.input.JSON == nil:
			command.Stdin = []byte(c.input.Text)
		}
		outcome, err := process.Run(ctx, command)
		if failure := commandFailure(outcome, err); errors.Is(err, process.ErrTimeout) {
			noteTimeout(ctx)
			return scoring.Result{}, timeout{failure, outcome.Elapsed}
		} else if failure != nil {
			return scoring.Result{}, failure
		}
		result, err := readOutput(files.Decode(outcome.Stdout))
		if result.LatencyMS == nil {
			result.LatencyMS = milliseconds(outcome.Elapsed)
		}
		return result, err
	}), nil
}

// commandFailure words what [process.Run] returned, or is nil if the command succeeded.
func commandFailure(outcome process.Outcome, err error) error {
	switch {
	case errors.Is(err, process.ErrNotFound):
		return rejection(process.Describe(outcome, err) + "; check `command`, which runs in the spec's folder")
	case err != nil, outcome.ExitCode != 0:
		return errors.New(process.Describe(outcome, err))
	}
	return nil
}

func textResult(text []byte) scoring.Result { return scoring.Result{Response: new(printedText(text))} }

func printedText(text []byte) string {
	return strings.ToValidUTF8(strings.TrimRight(string(text), "\r\n"), "\uFFFD")
}

func milliseconds(d time.Duration) *float64 { return new(float64(d.Microseconds()) / 1000) }
