package check

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/yamldoc"
)

// retarget makes a check of the answer read another part of the result, as its "of" says.
func retarget(c *Check, of yamldoc.Value) {
	part := of.Choice("response", "context", "state", "metadata", "messages", "tool_calls")
	if part == "response" {
		return
	}
	test, readsJSON := c.Test, c.Kind == "jq" || c.Kind == "json_schema"
	c.Reads = Whole
	c.Test = func(r *Reply) string {
		value := r.part(part)
		if value == nil {
			return "expected the result to have " + part + ", got none"
		}
		text := string(value)
		if value.Kind() == '"' && !readsJSON {
			text = rows.Text(value)
		}
		if failure := test(&Reply{Text: text}); failure != "" {
			return "in " + part + ", " + failure
		}
		return ""
	}
}

// part returns nil for what was not recorded.
func (r *Reply) part(name string) (value jsontext.Value) {
	switch {
	case name == "context":
		value = r.Context
	case name == "state":
		value = r.State
	case name == "metadata":
		value = r.Metadata
	case name == "messages" && r.Messages != nil:
		value, _ = json.Marshal(EncodeMessages(r.Messages), rows.Lenient) // What is encoded is valid.
	case name == "tool_calls" && r.ToolCalls != nil:
		value, _ = json.Marshal(EncodeCalls(r.ToolCalls), rows.Lenient)
	}
	return value
}
