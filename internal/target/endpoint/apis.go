package endpoint

import (
	"fmt"
	"maps"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/spec"
)

// An api is the wire format of a provider.
type api interface {
	// fill puts a conversation in the body of a request.
	fill(body object, messages []message)
	// offer describes a tool to the model.
	offer(spec.Tool) object
	// echo returns a reply as the next request must repeat it, with its ids and its
	// reasoning, and those of its calls that await a result. The body was read before.
	echo(body []byte) (said []message, calls []jsontext.Value)
	// outputs returns the messages that answer calls.
	outputs([]toolUse) []message
}

// describeTool returns what every API says of a tool, with its schema under a key.
func describeTool(tool spec.Tool, schemaKey string) object {
	description := object{"name": tool.Name, schemaKey: jsontext.Value(tool.Parameters)}
	if tool.Description != "" {
		description["description"] = tool.Description
	}
	if tool.Strict {
		description["strict"] = true
	}
	return description
}

// ofType returns the items of a list that have a type.
func ofType(list jsontext.Value, kind string) (found []jsontext.Value) {
	var items []jsontext.Value
	_ = decode(list, &items) // Anything else has no items.
	for _, item := range items {
		var typed struct {
			Type string `json:"type"`
		}
		if decode(item, &typed) == nil && typed.Type == kind {
			found = append(found, item)
		}
	}
	return found
}

// chatAPI is OpenAI's chat completions.
type chatAPI struct{}

func (chatAPI) fill(body object, messages []message) { body["messages"] = messages }

func (chatAPI) offer(tool spec.Tool) object {
	return object{"type": "function", "function": describeTool(tool, "parameters")}
}

func (chatAPI) echo(body []byte) (said []message, calls []jsontext.Value) {
	var reply struct {
		Choices []struct {
			Message map[string]jsontext.Value `json:"message"`
		} `json:"choices"`
	}
	if decode(body, &reply) != nil || len(reply.Choices) == 0 {
		return nil, nil
	}
	members := reply.Choices[0].Message
	if decode(members["tool_calls"], &calls) != nil || len(calls) == 0 {
		return nil, nil // Its text is all that there is to repeat.
	}
	content := members["content"]
	// Servers write empty keys that they refuse to read.
	maps.DeleteFunc(members, func(key string, value jsontext.Value) bool {
		return key == "role" || key == "content" || value.Kind() == 'n' || string(value) == "[]"
	})
	return []message{{Role: "assistant", Content: content, Rest: encode(members)}}, calls
}

func (chatAPI) outputs(uses []toolUse) (messages []message) {
	for _, use := range uses {
		id := encode(object{"tool_call_id": use.id})
		messages = append(messages, message{Role: "tool", Content: quote(use.output), Rest: id})
	}
	return messages
}

// responsesAPI is OpenAI's Responses. Each request holds the whole conversation.
type responsesAPI struct{}

func (responsesAPI) fill(body object, messages []message) { body["input"] = messages }

func (responsesAPI) offer(tool spec.Tool) object {
	description := describeTool(tool, "parameters")
	// Here alone strict is the default, and it would change what the schema means.
	description["type"], description["strict"] = "function", tool.Strict
	return description
}

func (responsesAPI) echo(body []byte) (said []message, calls []jsontext.Value) {
	var reply struct {
		Output jsontext.Value `json:"output"`
	}
	if decode(body, &reply) != nil || decode(reply.Output, &said) != nil {
		return nil, nil
	}
	return said, ofType(reply.Output, "function_call")
}

func (responsesAPI) outputs(uses []toolUse) (messages []message) {
	for _, use := range uses {
		item := object{"type": "function_call_output", "call_id": use.id, "output": use.output}
		messages = append(messages, message{Rest: encode(item)})
	}
	return messages
}

// messagesAPI is Anthropic's.
type messagesAPI struct{}

// defaultMaxTokens is for Anthropic, which requires a limit. Every model allows this one.
const defaultMaxTokens = 4096

// fill lifts system messages into the top-level list of text blocks.
func (messagesAPI) fill(body object, messages []message) {
	var system []jsontext.Value
	var turns []message
	for _, m := range messages {
		var blocks []jsontext.Value
		switch {
		case !m.isSystem():
			turns = append(turns, m)
		case decode(m.Content, &blocks) == nil:
			system = append(system, blocks...)
		default:
			system = append(system, fmt.Appendf(nil, `{"type":"text","text":%s}`, quote(asText(m.Content))))
		}
	}
	body["messages"], body["max_tokens"] = turns, defaultMaxTokens
	if len(system) > 0 {
		body["system"] = system
	}
}

func (messagesAPI) offer(tool spec.Tool) object { return describeTool(tool, "input_schema") }

func (messagesAPI) echo(body []byte) (said []message, calls []jsontext.Value) {
	var reply message
	if decode(body, &reply) != nil || reply.Content.Kind() != '[' {
		return nil, nil
	}
	return []message{{Role: "assistant", Content: reply.Content}}, ofType(reply.Content, "tool_use")
}

// outputs makes one message, as the results of parallel calls must come together.
func (messagesAPI) outputs(uses []toolUse) []message {
	blocks := make([]object, len(uses))
	for i, use := range uses {
		blocks[i] = object{"type": "tool_result", "tool_use_id": use.id, "content": use.output}
		if use.isMistake {
			blocks[i]["is_error"] = true
		}
	}
	return []message{{Role: "user", Content: encode(blocks)}}
}
