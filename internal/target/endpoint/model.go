package endpoint

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A model takes turns through a provider's API, and has its tools run for it.
type model struct {
	*spec.Endpoint
	api     api
	address string
	sender  *sender
	// settings are the keys that every request has, the tools among them.
	settings object
}

// call takes one turn.
func (m *model) call(ctx context.Context, c *conversation) (scoring.Result, error) {
	if c.notMessages != nil {
		return scoring.Result{}, c.notMessages
	}
	turn, err := m.loop(ctx, c)
	if err == nil && runsCommands(m.Endpoint) {
		turn.State, err = c.state.read()
	}
	return turn, err
}

// loop asks the model until it calls no more tools.
func (m *model) loop(ctx context.Context, c *conversation) (turn scoring.Result, err error) {
	for step := 1; ; step++ {
		reply, body, err := m.askPastPauses(ctx, c)
		if step > 1 && reply.Error == results.EmptyReplyError {
			reply.Error, reply.Response = "", new("") // A model may have nothing to add to what its tools did.
		}
		hasFailed := err != nil || reply.Error != ""
		if turn = combine(turn, reply, step > 1 && !hasFailed); hasFailed {
			return turn, err
		}
		said, calls := m.api.echo(body)
		isLast := len(calls) == 0 || len(m.Tools) == 0
		if step > 1 || !isLast {
			next := scoring.Message{Role: "assistant", Content: *reply.Response, ToolCalls: reply.ToolCalls}
			if !isLast {
				next.Content = cmp.Or(next.Content, results.Commentary(body))
			}
			turn.Messages = append(turn.Messages, next)
		}
		switch {
		case isLast:
			c.history = append(c.history, m.closing(*reply.Response, said, len(calls) > 0)...)
			return turn, nil
		case step >= m.MaxSteps:
			// This is the model's failure. An error would count as an outage, and so would reasoning with no answer.
			c.isOutOfSteps = true
			turn.Passed, turn.Thinking = new(false), ""
			turn.Reasons = []string{fmt.Sprintf("the model was still calling tools at step %d, the limit of max_steps",
				step)}
			return turn, nil
		}
		c.history = append(c.history, said...)
		used, err := m.answer(ctx, c, calls)
		turn.Messages, turn.LatencyMS = append(turn.Messages, used.Messages...), sum(turn.LatencyMS, used.LatencyMS)
		if err != nil {
			return turn, err
		}
	}
}

// closing returns the reply that ends a turn as the next turn repeats it: as it was said, or as its text alone.
func (m *model) closing(text string, said []message, hasCalls bool) []message {
	// DeepSeek wants its reasoning back if there are tools. With none, some servers refuse it.
	dropsReasoning := m.api == (chatAPI{}) && m.settings["tools"] == nil
	switch {
	case strings.TrimSpace(text) == "":
		return nil // An empty message would be refused, and so would a call with no result.
	case said == nil, hasCalls, dropsReasoning:
		return []message{textMessage("assistant", text)}
	}
	return said
}

// answer adds the results of calls to the history, and returns their messages and
// the time that they took. Parallel calls run in order, since they may share state.
func (m *model) answer(ctx context.Context, c *conversation, calls []jsontext.Value) (used scoring.Result, err error) {
	var uses []toolUse
	for _, call := range calls {
		use, err := useTool(ctx, m.Endpoint, c, call)
		if err != nil {
			return used, err
		}
		uses = append(uses, use)
		used.Messages = append(used.Messages, scoring.Message{Role: "tool", Tool: use.tool, Content: use.output})
		used.LatencyMS = sum(used.LatencyMS, milliseconds(use.elapsed))
	}
	c.history = append(c.history, m.api.outputs(uses)...)
	return used, nil
}

// askPastPauses sends a paused reply back until the model finishes it, and reads the parts as one reply.
// The history gains the paused parts, and the body is that of the last.
func (m *model) askPastPauses(ctx context.Context, c *conversation) (scoring.Result, jsontext.Value, error) {
	reply, body, err := m.ask(ctx, c.history)
	for parts := 1; err == nil && reply.Error == results.PausedError; parts++ {
		if parts >= m.MaxSteps {
			reply.Error += fmt.Sprintf(" at step %d; raise max_steps", parts)
			break
		}
		said, _ := m.api.echo(body)
		c.history = append(c.history, said...)
		var rest scoring.Result
		rest, body, err = m.ask(ctx, c.history)
		if reply.Response != nil {
			rest.Response = new(results.JoinText([]string{*reply.Response, *cmp.Or(rest.Response, new(""))}))
			if rest.Error == results.EmptyReplyError {
				rest.Error = ""
			}
		}
		rest.Thinking = strings.TrimSpace(reply.Thinking + "\n" + rest.Thinking)
		reply = combine(reply, rest, err == nil)
	}
	return reply, body, err
}

// ask makes one request, and returns the reply both read and as it came.
func (m *model) ask(ctx context.Context, history []message) (reply scoring.Result, body jsontext.Value, err error) {
	if history, err = withFiles(m.api, history); err != nil {
		return scoring.Result{}, nil, err
	}
	request := object{"model": m.Model}
	m.api.fill(request, history)
	maps.Copy(request, m.settings)
	text, err := json.Marshal(request, rows.Lenient, json.Deterministic(true))
	if err != nil {
		return scoring.Result{}, nil, err
	}
	reply, err = m.sender.send(ctx, http.MethodPost, m.address, text, func(r received) (scoring.Result, error) {
		body = r.body
		return results.Completion(body)
	})
	return reply, body, err
}
