package stream

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
)

// chatJoiner is for OpenAI's chat completions. It keeps the first choice.
type chatJoiner struct {
	body, message object
	finishReason  string
}

func firstChoice(event rawObject) rawObject {
	for _, item := range items(event["choices"]) {
		if choice := members(item); isEmpty(choice["index"]) || string(choice["index"]) == "0" {
			return choice
		}
	}
	return nil
}

func (j *chatJoiner) add(event rawObject) bool {
	choice := firstChoice(event)
	delta := members(choice["delta"])
	j.body.overlay(event)
	j.message.extend(delta)
	if reason := choice.text("finish_reason"); reason != "" {
		j.finishReason = reason
	}
	return delta.hasOutput()
}

func (j *chatJoiner) reply() (object, bool) {
	calls, _ := j.message["tool_calls"].([]any)
	for _, call := range calls {
		if call, ok := call.(object); ok {
			delete(call, "index")
		}
	}
	j.body["object"] = "chat.completion"
	j.body["choices"] = []object{{"index": 0, "message": j.message, "finish_reason": j.finishReason}}
	return j.body, j.finishReason != ""
}

// responsesJoiner is for OpenAI's Responses, whose last event has the whole reply.
// Some servers leave its output empty, so the items and the text are kept too.
type responsesJoiner struct {
	last rawObject
	// items holds those that are done, by their place in the output. Parallel ones may end in any order.
	items map[int][]jsontext.Value
	text  any
}

func (j *responsesJoiner) add(event rawObject) bool {
	kind := event.text("type")
	switch kind {
	case "response.completed", "response.incomplete", "response.failed":
		if j.last = members(event["response"]); j.last != nil && j.last["status"] == nil {
			j.last["status"] = rows.Encode(strings.TrimPrefix(kind, "response."))
		}
	case "response.output_item.done":
		if item := event["item"]; item != nil {
			// With none, they keep the order in which they came.
			index, _ := strconv.Atoi(string(event["output_index"]))
			j.items[index] = append(j.items[index], item)
		}
	case "response.output_text.delta":
		if event.text("delta") != "" {
			j.text = extended(j.text, event["delta"])
		}
	case "response.output_item.added":
		return strings.HasSuffix(members(event["item"]).text("type"), "_call")
	}
	return strings.HasSuffix(kind, ".delta") && !isEmpty(event["delta"])
}

func (j *responsesJoiner) reply() (object, bool) {
	body := object{}
	body.overlay(j.last)
	switch {
	case len(items(j.last["output"])) > 0:
	case len(j.items) > 0 || j.text == nil:
		var output []jsontext.Value
		for _, index := range slices.Sorted(maps.Keys(j.items)) {
			output = append(output, j.items[index]...)
		}
		body["output"] = output
	default:
		content := []object{{"type": "output_text", "text": j.text}}
		body["output"] = []object{{"type": "message", "role": "assistant", "content": content}}
	}
	return body, j.last != nil
}

// messagesJoiner is for Anthropic's messages.
type messagesJoiner struct {
	message, usage object
	blocks         map[int]object
	isStopped      bool
}

func (j *messagesJoiner) add(event rawObject) bool {
	switch event.text("type") {
	case "message_start":
		message := members(event["message"])
		j.message.overlay(message)
		j.usage.overlay(members(message["usage"]))
	case "content_block_start":
		start := members(event["content_block"])
		block := j.block(event)
		for key, value := range start {
			block[key] = value.Clone()
		}
		return start.hasOutput()
	case "content_block_delta":
		delta := members(event["delta"])
		delete(delta, "type")
		if citation := delta["citation"]; citation != nil {
			delta = rawObject{"citations": rows.Encode([]jsontext.Value{citation})}
		}
		j.block(event).extend(delta)
		return delta.hasOutput()
	case "message_delta":
		j.message.overlay(members(event["delta"]))
		j.usage.overlay(members(event["usage"]))
	case "message_stop":
		j.isStopped = true
	}
	return false
}

func (j *messagesJoiner) block(event rawObject) object {
	index, _ := strconv.Atoi(string(event["index"])) // With none, there is one block.
	if j.blocks[index] == nil {
		j.blocks[index] = object{"type": "text"}
	}
	return j.blocks[index]
}

func (j *messagesJoiner) reply() (object, bool) {
	var content []object
	for _, index := range slices.Sorted(maps.Keys(j.blocks)) {
		block := j.blocks[index]
		if input := block.raw("partial_json"); !isEmpty(input) {
			block["input"] = input // What is not JSON stays text, as in a chat completion.
			if parsed := jsontext.Value(rows.Text(input)); members(parsed) != nil {
				block["input"] = parsed
			}
		}
		delete(block, "partial_json")
		content = append(content, block)
	}
	j.message["role"], j.message["content"], j.message["usage"] = "assistant", content, j.usage
	return j.message, j.isStopped
}
