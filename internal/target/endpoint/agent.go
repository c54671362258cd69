package endpoint

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/scoring"
)

// agentCaller wraps the call of a command or an HTTP endpoint. These run their
// own tools, and may give the messages of this turn or those of all turns.
func agentCaller(call caller) caller {
	return func(ctx context.Context, c *conversation) (scoring.Result, error) {
		turn, err := call(ctx, c)
		if err != nil {
			return scoring.Result{}, err
		}
		if len(turn.Messages) > 0 {
			listsEveryCall := reflect.DeepEqual(turn.ToolCalls, results.CallsIn(turn.Messages))
			if turn.Messages = messagesAfter(userText(c.input), turn.Messages); listsEveryCall {
				turn.ToolCalls = results.CallsIn(turn.Messages)
			}
		}
		if len(turn.Messages) > 0 {
			c.history = appendAsChat(c.history, turn.Messages)
		} else if turn.Response != nil {
			c.history = append(c.history, textMessage("assistant", *turn.Response))
		}
		return turn, nil
	}
}

// messagesAfter returns what follows the user's message that is the input, or holds it, or else is the last.
// What an agent then tells itself in the user's name starts no turn.
func messagesAfter(input string, messages []scoring.Message) []scoring.Message {
	var exact, holding, last int
	for i, m := range messages {
		switch {
		case m.Role != "user":
		case m.Content == input:
			exact = i + 1
		case strings.Contains(m.Content, input):
			holding = i + 1
		default:
			last = i + 1
		}
	}
	start := cmp.Or(exact, holding, last)
	own := messages[start:]
	for i := range own {
		if own[i].Role == "user" {
			own[i].Role = "system"
		}
	}
	return own
}

// appendAsChat adds an agent's messages in a form that it can pass on to OpenAI's
// chat API, which refuses a call without its result and a result without its call.
func appendAsChat(history []message, said []scoring.Message) []message {
	for i, m := range said {
		if m.Role != "assistant" {
			continue
		}
		outputs := slices.Clone(said[i+1:])
		if end := slices.IndexFunc(outputs, func(m scoring.Message) bool { return m.Role != "tool" }); end >= 0 {
			outputs = outputs[:end]
		}
		var calls []any
		var answered []toolUse
		for _, call := range m.ToolCalls {
			at := slices.IndexFunc(outputs, func(m scoring.Message) bool { return m.Tool == call.Name || m.Tool == "" })
			if at < 0 {
				continue
			}
			id := fmt.Sprintf("call_%d_%d", len(history), len(calls))
			function := object{"name": call.Name, "arguments": rows.Text(sendableArguments(call.Arguments))}
			calls = append(calls, object{"id": id, "type": "function", "function": function})
			answered = append(answered, toolUse{id: id, output: outputs[at].Content})
			outputs = slices.Delete(outputs, at, at+1)
		}
		next := textMessage("assistant", m.Content)
		if len(calls) > 0 {
			next.Rest = rows.Encode(object{"tool_calls": calls})
		}
		history = append(append(history, next), chatAPI{}.outputs(answered)...)
	}
	return history
}
