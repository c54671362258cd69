package endpoint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/spec"
)

// An api is the wire format of a provider.
type api interface {
	// defaults returns the keys that a request with these parameters needs, unless they set them.
	defaults(parameters map[string]jsontext.Value) object
	// fill puts a conversation in the body of a request.
	fill(body object, messages []message)
	// textPart and filePart make the parts of a user's message. A file that the API cannot take gives nil.
	textPart(text string) object
	filePart(upload) object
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

func typeOf(item jsontext.Value) string { return rows.Text(rows.Members(item)["type"]) }

// sendableArguments returns a call's arguments, or an empty object in place of
// what is not one. Servers parse the calls that they are sent back.
func sendableArguments(arguments jsontext.Value) jsontext.Value {
	if object := jsontext.Value(rows.Text(arguments)); object.Kind() != '{' || !object.IsValid(rows.Lenient) {
		return quote("{}")
	}
	return arguments
}

// withSendableArguments mends the object that holds a call's arguments.
func withSendableArguments(holder jsontext.Value) jsontext.Value {
	return withMember(holder, "arguments", sendableArguments)
}

// withMember changes one member of an object. Any other value comes back as it is.
func withMember(value jsontext.Value, key string, change func(jsontext.Value) jsontext.Value) jsontext.Value {
	members := rows.Members(value)
	if members == nil {
		return value
	}
	if changed := change(members[key]); changed != nil {
		members[key] = changed
	}
	return rows.Encode(members)
}

// chatAPI is OpenAI's chat completions.
type chatAPI struct{}

// defaults asks for a stream's usage, which OpenAI otherwise leaves out.
func (chatAPI) defaults(parameters map[string]jsontext.Value) object {
	if parameters["stream"].Kind() == 't' {
		return object{"stream_options": object{"include_usage": true}}
	}
	return object{}
}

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
	content := members["content"]
	if decode(members["tool_calls"], &calls) == nil && len(calls) > 0 {
		sendable := make([]jsontext.Value, len(calls))
		for i, call := range calls {
			sendable[i] = withMember(call, "function", withSendableArguments)
		}
		members["tool_calls"] = rows.Encode(sendable)
	} else if content.Kind() != '"' {
		return nil, nil // Its text is all that there is to repeat.
	}
	// Servers write empty keys that they refuse to read.
	maps.DeleteFunc(members, func(key string, value jsontext.Value) bool {
		return key == "role" || key == "content" || value.Kind() == 'n' || string(value) == "[]"
	})
	return []message{{Role: "assistant", Content: content, Rest: rows.Encode(members)}}, calls
}

func (chatAPI) outputs(uses []toolUse) (messages []message) {
	for _, use := range uses {
		id := rows.Encode(object{"tool_call_id": use.id})
		messages = append(messages, message{Role: "tool", Content: quote(use.output), Rest: id})
	}
	return messages
}

// responsesAPI is OpenAI's Responses. Each request holds the whole conversation.
type responsesAPI struct{}

func (responsesAPI) defaults(map[string]jsontext.Value) object { return object{} }

// fill gives each message its type, which llama.cpp requires.
func (responsesAPI) fill(body object, messages []message) {
	items := slices.Clone(messages)
	for i, item := range items {
		if item.Role != "" {
			items[i].Type = cmp.Or(item.Type, "message")
		}
	}
	body["input"] = items
}

func (responsesAPI) offer(tool spec.Tool) object {
	description := describeTool(tool, "parameters")
	// Here alone strict is the default, and it would change what the schema means.
	description["type"], description["strict"] = "function", tool.Strict
	return description
}

func (responsesAPI) echo(body []byte) (said []message, calls []jsontext.Value) {
	var reply struct {
		Output []message `json:"output"`
	}
	if decode(body, &reply) != nil {
		return nil, nil
	}
	said = reply.Output
	for i, item := range said {
		if item.Type == "function_call" {
			calls = append(calls, rows.Encode(item))
			said[i].Rest = withSendableArguments(item.Rest)
		}
	}
	return said, calls
}

func (responsesAPI) outputs(uses []toolUse) (messages []message) {
	for _, use := range uses {
		item := object{"call_id": use.id, "output": use.output}
		messages = append(messages, message{Type: "function_call_output", Rest: rows.Encode(item)})
	}
	return messages
}

// messagesAPI is Anthropic's.
type messagesAPI struct{}

// defaultMaxTokens is for Anthropic, which requires a limit. Every model allows this one.
const defaultMaxTokens = 4096

// defaults leaves room for an answer after the thinking, which counts towards the limit.
func (messagesAPI) defaults(parameters map[string]jsontext.Value) object {
	var thinking struct {
		Budget int `json:"budget_tokens"`
	}
	_ = decode(parameters["thinking"], &thinking) // It is for the provider to refuse any other shape.
	return object{"max_tokens": defaultMaxTokens + thinking.Budget}
}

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
			system = append(system, fmt.Appendf(nil, `{"type":"text","text":%s}`, quote(rows.Text(m.Content))))
		}
	}
	body["messages"] = turns
	if system = slices.DeleteFunc(system, isBlankText); len(system) > 0 {
		body["system"] = system
	}
}

func (messagesAPI) offer(tool spec.Tool) object { return describeTool(tool, "input_schema") }

func (messagesAPI) echo(body []byte) (said []message, calls []jsontext.Value) {
	var reply message
	var blocks []jsontext.Value
	if decode(body, &reply) != nil || decode(reply.Content, &blocks) != nil {
		return nil, nil
	}
	if blocks = slices.DeleteFunc(blocks, isBlankText); len(blocks) == 0 {
		return nil, nil
	}
	for i, block := range blocks {
		if typeOf(block) == "tool_use" {
			calls = append(calls, block)
			blocks[i] = withMember(block, "input", func(input jsontext.Value) jsontext.Value {
				return jsontext.Value(rows.Text(sendableArguments(input)))
			})
		}
	}
	return []message{{Role: "assistant", Content: rows.Encode(blocks)}}, calls
}

// isBlankText reports a block that Anthropic may write, and refuses to read.
func isBlankText(block jsontext.Value) bool {
	var content struct {
		Text string `json:"text"`
	}
	return typeOf(block) == "text" && decode(block, &content) == nil && strings.TrimSpace(content.Text) == ""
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
	return []message{{Role: "user", Content: rows.Encode(blocks)}}
}
