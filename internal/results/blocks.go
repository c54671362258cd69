package results

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/scoring"
)

// maxBlockDepth allows for a list of messages that each hold a list of blocks.
const maxBlockDepth = 4

// A block is a content block or a chat message, as Anthropic and OpenAI write
// them. Values that are not yet known to be one are kept raw.
type block struct {
	Type string `json:"type"`
	Role string `json:"role"`
	// Phase tells a final answer from commentary, in OpenAI's Responses.
	Phase string `json:"phase"`

	Text     *string        `json:"text"`
	Refusal  *string        `json:"refusal"`
	Thinking *string        `json:"thinking"`
	Content  jsontext.Value `json:"content"`
	Summary  jsontext.Value `json:"summary"`

	Reasoning        string         `json:"reasoning"`
	ReasoningContent string         `json:"reasoning_content"`
	ToolCalls        jsontext.Value `json:"tool_calls,case:ignore"`

	Others map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // The linter does not know this option yet.
}

// blockKeys are the other keys that a block of text or reasoning may have.
var blockKeys = []string{
	"annotations", "cache_control", "citations", "encrypted_content", "extras", "id",
	"index", "logprobs", "parsed", "parsed_output", "signature", "status",
}

// holdsData reports whether reading only the block's text would lose something.
func (b block) holdsData() bool {
	for key := range b.Others {
		if !slices.Contains(blockKeys, key) {
			return true
		}
	}
	return false
}

// A reply collects the text and the tool calls of blocks.
type reply struct {
	answer, thinking []string
	calls            []scoring.ToolCall
	// commentary is no part of the answer, and is kept with the thinking too.
	commentary []string
	// conversation is set if the reply came with the messages that led to it.
	conversation []scoring.Message
	// badCall says why a tool call could not be read.
	badCall error
	refused bool
	// unknown is set by an element that is no block we know.
	unknown bool
	// certain is set by a block that ordinary data would not resemble.
	certain bool
}

// readReply reads a block, a message or a list of them. It reports false for
// ordinary data, such as a list in which only some objects have the type "text".
func readReply(value jsontext.Value) (reply, bool) {
	var r reply
	r.add(value, 0)
	hasText := len(r.answer)+len(r.thinking) > 0
	return r, r.certain || hasText && !r.unknown
}

func (r *reply) add(value jsontext.Value, depth int) {
	var list []jsontext.Value
	var one block
	switch {
	case depth > maxBlockDepth:
		r.unknown = true
	case value.Kind() == '[' && json.Unmarshal(value, &list, rows.Lenient) == nil:
		for _, element := range list {
			if element.Kind() != '{' {
				r.unknown = true
				continue
			}
			r.add(element, depth+1)
		}
	case value.Kind() == '{' && json.Unmarshal(value, &one, rows.Lenient) == nil:
		r.addBlock(one, depth)
		if isCall(one.Type) {
			r.addCalls(value)
		}
	default:
		r.unknown = true
	}
}

func (r *reply) addBlock(b block, depth int) {
	switch {
	case b.Role == "assistant" && b.Phase == "commentary":
		var aside reply
		aside.addMessage(b, depth)
		r.commentary = append(r.commentary, JoinText(aside.answer))
		r.think(JoinText(aside.answer))
	case (b.Role == "assistant" || b.Role == "model") && (b.Content != nil || b.ToolCalls != nil):
		r.addMessage(b, depth)
		r.addCalls(firstSet(b.ToolCalls, b.Others["function_call"]))
	case b.Content != nil && slices.Contains([]string{"user", "system", "developer", "tool"}, b.Role):
		// The rest of a conversation is not the model's answer.
	case b.Text != nil && (b.Type == "text" || b.Type == "output_text" || b.Type == "input_text"):
		r.answer = append(r.answer, *b.Text)
		r.unknown = r.unknown || b.holdsData()
	case b.Refusal != nil && b.Type == "refusal":
		r.answer, r.refused = append(r.answer, *b.Refusal), true
	case b.Thinking != nil && b.Type == "thinking":
		r.think(*b.Thinking)
	case b.Type == "redacted_thinking", b.Type == "compaction":
		r.certain = true
	case slices.Contains([]string{"thinking", "reasoning", "reasoning_text", "summary_text"}, b.Type) && !b.holdsData():
		r.addReasoning(b, depth)
	case !isWordless(b.Type):
		r.unknown = true
	}
}

func (r *reply) addMessage(b block, depth int) {
	if b.Content.Kind() == '"' {
		r.answer = append(r.answer, rows.Text(b.Content))
	} else if kind := b.Content.Kind(); kind != 0 && kind != 'n' {
		content := reply{}
		content.add(b.Content, depth+1)
		r.calls, r.badCall = append(r.calls, content.calls...), cmp.Or(r.badCall, content.badCall)
		if content.unknown && !content.certain && len(content.answer) == 0 {
			r.unknown = true
			return
		}
		r.answer, r.thinking = append(r.answer, content.answer...), append(r.thinking, content.thinking...)
		r.refused = r.refused || content.refused
	}
	if b.Refusal != nil && *b.Refusal != "" {
		r.answer = append(r.answer, *b.Refusal)
	}
	r.think(cmp.Or(b.ReasoningContent, b.Reasoning, *cmp.Or(b.Thinking, new(""))))
}

func (r *reply) addCalls(value jsontext.Value) {
	if firstSet(value) != nil {
		calls, err := readCalls(value)
		r.calls, r.badCall = append(r.calls, calls...), cmp.Or(r.badCall, err)
	}
}

// addReasoning reads a block whose thoughts are text, or blocks of their own.
func (r *reply) addReasoning(b block, depth int) {
	switch {
	case b.Text != nil:
		r.think(*b.Text)
	case b.Reasoning != "":
		r.think(b.Reasoning)
	case b.Content.Kind() == '"':
		r.think(rows.Text(b.Content))
	case b.Summary.Kind() == '[' || b.Content.Kind() == '[':
		var inner reply
		inner.add(b.Summary, depth+1)
		inner.add(b.Content, depth+1)
		r.think(strings.Join(slices.Concat(inner.thinking, inner.answer), "\n"))
	default:
		r.unknown = true
	}
}

func (r *reply) think(text string) {
	r.certain = true
	if text != "" {
		r.thinking = append(r.thinking, text)
	}
}

// isWordless reports whether a type of block holds a tool's traffic or an image.
func isWordless(kind string) bool {
	return kind == "image" || kind == "image_url" ||
		slices.ContainsFunc([]string{"tool_use", "tool_result", "tool-call", "tool-result", "_call", "_call_output"},
			func(suffix string) bool { return strings.HasSuffix(kind, suffix) })
}
