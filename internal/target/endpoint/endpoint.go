// Package endpoint calls a model or a system under test: a command, a function,
// an HTTP endpoint, or a provider's API.
package endpoint

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/internal/target/worker"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// errRejected marks a failure that every other call would share, such as a wrong key.
var errRejected = errors.New("no call can succeed")

// A rejection is an errRejected that gives the cause, then the fix.
type rejection string

func (r rejection) Error() string { return string(r) }
func (rejection) Unwrap() error   { return errRejected }

// A timeout is the failure of a call whose last attempt ran out of time.
type timeout struct {
	error
	waited time.Duration
}

// A Request is one trial of one case.
type Request struct {
	ID    string
	Trial int
	Input spec.Input
	// FollowUps are the user's later turns.
	FollowUps []spec.Input
	// Vars fill the placeholders of the URL, the body and what tools return.
	Vars spec.Vars
	// System overrides the endpoint's system prompt.
	System string
	// Tape takes the trial's model calls, if the endpoint replays them. With none, they are all live.
	Tape *replay.Tape
	// PriceOf, if set, prices each of those calls by its own model.
	PriceOf func(model string) (spec.Price, bool)
}

// NewRequest returns a trial of what a spec asks.
func NewRequest(id string, trial int, r spec.Request) Request {
	return Request{ID: id, Trial: trial, Input: r.Input, FollowUps: r.FollowUps, Vars: r.Vars, System: r.System}
}

// A caller takes the latest turn of a conversation with one type of endpoint, and
// adds its reply to the history. The result is that turn's alone, and has Messages
// only if there was more than an answer. The error may hold secrets.
type caller func(context.Context, *conversation) (scoring.Result, error)

var callers = map[string]func(*spec.Endpoint, *environment) (caller, error){
	spec.CommandEndpoint:   commandCaller,
	spec.HTTPEndpoint:      httpCaller,
	spec.OpenAIEndpoint:    openAI.caller,
	spec.AnthropicEndpoint: anthropic.caller,
}

// A Client calls one endpoint. It is safe for concurrent use.
type Client struct {
	endpoint *spec.Endpoint
	env      *environment
	call     caller
	// run is random, so that a server that keeps sessions can tell this run from the last.
	run string
	// workers is nil unless the endpoint is of that type.
	workers *worker.Pool
	// gateway is nil unless the endpoint is an app whose model calls are replayed.
	gateway *replay.Gateway
}

// New prepares calls to an endpoint, with secrets from getenv. It makes none. Call [Client.Close] after it.
func New(e *spec.Endpoint, getenv func(string) string) (*Client, error) {
	c := &Client{endpoint: e, env: &environment{getenv: getenv}, run: strings.ToLower(rand.Text()[:12])}
	if err := c.prepare(); err != nil {
		c.Close()
		return nil, errors.New(c.env.redact(err.Error()))
	}
	return c, nil
}

func (c *Client) prepare() (err error) {
	e := c.endpoint
	if e.ReplaysCalls() && (e.Type == spec.CommandEndpoint || e.Type == spec.WorkerEndpoint) {
		config := replay.Config{Variables: e.Replay.Variables, Ignore: e.Replay.Ignore, Getenv: c.env.getenv,
			Dir: e.Dir}
		if c.gateway, err = replay.Open(config); err != nil {
			return err
		}
	}
	switch newCaller := callers[e.Type]; {
	case e.Type == spec.WorkerEndpoint:
		c.workers = newWorkers(e, c.gateway)
		c.call = workerCaller(e, c.workers)
	case newCaller == nil:
		return fmt.Errorf("%q is not a type of endpoint; use command, worker, http, openai or anthropic", e.Type)
	default:
		c.call, err = newCaller(e, c.env)
	}
	if c.gateway != nil {
		c.call = throughGateway(c.call, c.env)
	}
	return err
}

// MissingKey returns why a target that replays could make no live call, or nil. [New] refuses any other.
func (c *Client) MissingKey() error { return c.env.missingKey }

// Call returns the result of one trial, with all its turns and the request's ID. A model
// that runs out of steps is marked as not passed. A failed call is a result with
// Error set, and with what was said and spent before it. It has a latency only if it
// timed out, so that the slowest calls count against limits and quick failures flatter none.
// The error is not nil only when the whole run must stop: it is errRejected or the context's.
func (c *Client) Call(ctx context.Context, r Request) (scoring.Result, error) {
	r.System = cmp.Or(r.System, c.endpoint.System)
	if c.endpoint.ReplaysCalls() {
		r.Tape = cmp.Or(r.Tape, replay.NewTape(nil))
		ctx = replay.WithTape(ctx, r.Tape)
	}
	result, err := converse(ctx, c.call, &conversation{Request: r, run: c.run, gateway: c.gateway})
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return scoring.Result{}, ctx.Err()
	case errors.Is(err, errRejected):
		return scoring.Result{}, rejection(c.env.redact(err.Error()))
	default:
		result.Error, result.Response = err.Error(), nil
	}
	if slow, ok := errors.AsType[timeout](err); ok {
		result.LatencyMS = sum(result.LatencyMS, milliseconds(slow.waited))
	} else if result.Error != "" {
		result.LatencyMS, result.FirstTokenMS = nil, nil
	}
	if c.endpoint.ReplaysCalls() {
		account(&result, r, c.gateway != nil)
	}
	result.Error = c.env.redact(result.Error)
	result.ID, result.Model = r.ID, cmp.Or(result.Model, c.endpoint.Model)
	return result, nil
}
