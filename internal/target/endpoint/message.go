package endpoint

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/spec"
)

// A message is one item of a conversation, as it is sent. Keys that we do not know pass through.
type message struct {
	Type    string         `json:"type,omitzero"`
	Role    string         `json:"role,omitzero"`
	Content jsontext.Value `json:"content,omitzero"`
	Rest    jsontext.Value `json:",embed"` //nolint:staticcheck // The linter does not know this option yet.
	// files join the content only in a request to a model.
	files spec.Attachments
}

func textMessage(role, text string) message { return message{Role: role, Content: quote(text)} }

func (m message) isSystem() bool { return m.Role == "system" || m.Role == "developer" }

// messagesOf returns the messages of an input. Any input but a list is one of the user's.
// The files go with the user's last message.
func messagesOf(input spec.Input) ([]message, error) {
	if value := inputJSON(input); value.Kind() != '[' {
		return []message{{Role: "user", Content: quote(rows.Text(value)), files: input.Files}}, nil
	}
	var messages []message
	if json.Unmarshal(input.JSON, &messages, rows.Lenient) != nil {
		return nil, errors.New("the input is a list, but not of messages; give each item a role and content")
	}
	if len(input.Files) == 0 {
		return messages, nil
	}
	for i, m := range slices.Backward(messages) {
		if m.Role == "user" {
			messages[i].files = input.Files
			return messages, nil
		}
	}
	return append(messages, message{Role: "user", Content: quote(""), files: input.Files}), nil
}

// userText returns what the user says last in an input.
func userText(input spec.Input) string {
	messages, _ := messagesOf(input) // Any other list stands as its JSON.
	for _, m := range slices.Backward(messages) {
		if m.Role == "user" {
			return results.ContentText(m.Content)
		}
	}
	return rows.Text(inputJSON(input))
}

func inputJSON(input spec.Input) jsontext.Value {
	if input.JSON != nil {
		return input.JSON
	}
	return quote(input.Text)
}

// An object is a part of a request, in another party's format.
type object = map[string]any

func decode(text []byte, into any) error { return json.Unmarshal(text, into, rows.Lenient) }

func quote(text string) jsontext.Value { return jsontext.Value(jq.Show(text)) }
