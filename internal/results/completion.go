package results

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

const (
	// EmptyReplyError is the error of a reply that is whole, and says nothing.
	EmptyReplyError = "the reply has no text and no tool call"
	// PausedError is that of a reply from which the model goes on, if it is sent back.
	PausedError = "the reply is not complete: the model paused its turn"
)

// A completion is the body of a reply from any of three APIs.
type completion struct {
	Object string         `json:"object"`
	Role   string         `json:"role"`
	Model  string         `json:"model"`
	Usage  jsontext.Value `json:"usage"`

	// OpenAI chat.
	Choices []struct {
		Message      jsontext.Value `json:"message"`
		FinishReason string         `json:"finish_reason"`
	} `json:"choices"`

	// OpenAI Responses.
	Output     jsontext.Value `json:"output"`
	Status     jsontext.Value `json:"status"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`

	// Anthropic.
	Content    jsontext.Value `json:"content"`
	StopReason string         `json:"stop_reason"`
}

// Completion reads the body of an OpenAI chat completion, an OpenAI Responses
// reply or an Anthropic message; any other body is an error. ToolCalls is never
// nil, and a reply of only tool calls has an empty Response. An error in the body, a
// reply that broke off and a refusal with no words set the result's Error.
func Completion(body []byte) (scoring.Result, error) {
	var c completion
	if decode(body, &c) != nil {
		return scoring.Result{}, notCompletion(body)
	}
	content, stop := c.content()
	result := scoring.Result{Model: c.Model, Error: cmp.Or(errorText(ErrorIn(body)), explainStop(stop)),
		ToolCalls: []scoring.ToolCall{}}
	readUsage(c.Usage, &result)
	if content == nil && result.Error == "" && stop == "" {
		return scoring.Result{}, notCompletion(body)
	}

	var said reply
	said.add(content, 0)
	if said.badCall != nil {
		result.Error = cmp.Or(result.Error, "the reply has a tool call that cannot be read: "+said.badCall.Error())
	}
	result.Thinking = strings.Join(said.thinking, "\n")
	result.ToolCalls = append(result.ToolCalls, said.calls...)
	text := JoinText(said.answer)
	if said.refused && strings.TrimSpace(text) == "" {
		result.Error = cmp.Or(result.Error, "the model refused, and gave no text")
	}
	if text != "" || result.Error == "" && len(said.answer)+len(said.calls) > 0 {
		result.Response = &text
	} else if result.Error == "" {
		result.Error = EmptyReplyError
	}
	dropZeroUsage(&result)
	return result, nil
}

// Commentary returns what a reply of OpenAI's Responses tells the user on the way to its final answer.
func Commentary(body []byte) string {
	var c completion
	var said reply
	if decode(body, &c) == nil {
		said.add(c.Output, 0)
	}
	return strings.Join(said.commentary, "\n")
}

// content returns what the model said, if anything, and why it stopped.
func (c completion) content() (content jsontext.Value, stop string) {
	switch {
	case len(c.Choices) > 0:
		if message := c.Choices[0].Message; message.Kind() == '{' {
			return asAssistant(message), c.Choices[0].FinishReason
		}
		return nil, c.Choices[0].FinishReason
	case c.Output.Kind() == '[':
		var status string
		_ = decode(c.Status, &status) // Some compatible servers give none.
		if status == "incomplete" && explainStop(c.Incomplete.Reason) != "" {
			status = c.Incomplete.Reason
		}
		return c.Output, status
	case c.Content.Kind() == '[':
		return c.Content, c.StopReason
	}
	return nil, ""
}

// asAssistant supplies the keys that some servers leave out of a chat message.
// Those that it has come later, and so win.
func asAssistant(message jsontext.Value) jsontext.Value {
	members := strings.TrimSpace(string(message[1:]))
	if members != "}" {
		members = "," + members
	}
	return jsontext.Value(`{"role":"assistant","content":null` + members)
}

func notCompletion(body []byte) error {
	return errors.New(problem.Quote(string(body)) +
		" is not an OpenAI chat completion, an OpenAI Responses reply or an Anthropic message; " +
		"check which API it came from")
}
