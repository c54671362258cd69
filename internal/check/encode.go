package check

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
)

// An EncodedCall is a tool call as argate writes it.
type EncodedCall struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
}

// EncodeCalls prepares tool calls for writing. It returns nil only for nil.
func EncodeCalls(calls []ToolCall) []EncodedCall {
	if calls == nil {
		return nil
	}
	encoded := make([]EncodedCall, len(calls))
	for i, call := range calls {
		encoded[i] = EncodedCall{Name: call.Name, Arguments: jsontext.Value("{}")}
		if len(call.Arguments) > 0 {
			encoded[i].Arguments = EncodeText(call.Arguments, true)
		}
	}
	return encoded
}

// An EncodedMessage is an entry of a transcript as argate writes it.
type EncodedMessage struct {
	Role      string        `json:"role"`
	Name      string        `json:"name,omitzero"`
	Content   string        `json:"content"`
	ToolCalls []EncodedCall `json:"tool_calls,omitempty"`
	EncodedExtras
}

// EncodedExtras are the keys that [Extras] add to a message or a result.
type EncodedExtras struct {
	Context  jsontext.Value `json:"context,omitzero"`
	State    jsontext.Value `json:"state,omitzero"`
	Metadata jsontext.Value `json:"metadata,omitzero"`
}

// EncodeMessages prepares a transcript for writing. It returns nil for an empty one.
func EncodeMessages(messages []Message) []EncodedMessage {
	var encoded []EncodedMessage
	for _, m := range messages {
		encoded = append(encoded,
			EncodedMessage{m.Role, m.Tool, m.Content, EncodeCalls(m.ToolCalls), EncodeExtras(m.Extras)})
	}
	return encoded
}

// EncodeExtras prepares extras for writing.
func EncodeExtras(extras Extras) EncodedExtras {
	encode := func(text []byte) jsontext.Value {
		if len(text) == 0 {
			return nil
		}
		return EncodeText(text, true)
	}
	return EncodedExtras{encode(extras.Context), encode(extras.State), encode(extras.Metadata)}
}

// EncodeText returns text as a JSON string, unless it is meant as JSON and is.
func EncodeText(text []byte, isJSON bool) jsontext.Value {
	if isJSON && jsontext.Value(text).IsValid(rows.Lenient) {
		return text
	}
	quoted, _ := jsontext.AppendQuote(nil, text) // The error only says that bad UTF-8 was replaced.
	return quoted
}
