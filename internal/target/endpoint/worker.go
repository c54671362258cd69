package endpoint

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/internal/target/worker"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A workerContext is what a worker is told beside the input. Users' functions read
// these keys, which docs/reference/functions.md lists: add, but never rename.
type workerContext struct {
	ID       string         `json:"id"`
	Trial    int            `json:"trial"`
	Turn     int            `json:"turn"`
	Run      string         `json:"run"`
	Vars     jsontext.Value `json:"vars"`
	Messages []message      `json:"messages"`
	Files    []string       `json:"files"`
}

func newWorkers(e *spec.Endpoint, gateway *replay.Gateway) *worker.Pool {
	return worker.NewPool(worker.Config{
		Worker: e.Worker, Functions: []string{e.Worker.Function}, Dir: e.Dir, LoadTimeout: e.Timeout,
		Environ: gateway.Environ,
	})
}

func workerCaller(e *spec.Endpoint, workers *worker.Pool) caller {
	return agentCaller(func(ctx context.Context, c *conversation) (scoring.Result, error) {
		reply, err := workers.Call(ctx, worker.Call{
			Function: e.Worker.Function, Input: inputJSON(c.input), Timeout: e.Timeout,
			Begin: func(name string) func() { return c.gateway.Attach(name, c.Tape) },
			Context: workerContext{
				ID: c.ID, Trial: c.Trial, Turn: c.turn, Run: c.run,
				Vars: c.Vars.JSON(), Messages: c.history, Files: c.files.Paths(),
			},
		})
		if errors.Is(err, worker.ErrTimeout) {
			noteTimeout(ctx)
			err = timeout{err, reply.Elapsed}
		}
		if err != nil {
			return scoring.Result{}, err
		}
		result, err := readReturned(reply.Value)
		if result.LatencyMS == nil {
			result.LatencyMS = milliseconds(reply.Elapsed)
		}
		return result, err
	})
}

// readReturned reads a result row, or else takes the value as the response. Text is never searched for a row.
func readReturned(value jsontext.Value) (scoring.Result, error) {
	switch {
	case value.Kind() == 'n':
		return scoring.Result{},
			errors.New("the function returned nothing; return the answer, as what it prints is a log")
	case value.Kind() == '"':
		return scoring.Result{Response: new(rows.Text(value))}, nil
	case !isRow(value):
		return textResult(value), nil
	}
	result, err := results.Row(value)
	if err != nil {
		err = fmt.Errorf("the function's result row cannot be read: %w", err)
	}
	return result, err
}

// Load shows that a function or a worker can load, and keeps it alive until [Client.Close].
// It does nothing for other types.
func (c *Client) Load(ctx context.Context) error {
	if c.workers == nil {
		return nil
	}
	return c.workers.Load(ctx)
}

// IgnoresVars reports whether a function or a worker has loaded, and takes no context.
func (c *Client) IgnoresVars() bool {
	return c.workers != nil && len(c.endpoint.Tools) == 0 && c.workers.IgnoresContext()
}

// Close ends the processes that the client keeps alive, and its gateway.
func (c *Client) Close() {
	if c.workers != nil {
		c.workers.Close()
	}
	c.gateway.Close()
}
