package spec

import (
	"strings"
	"time"

	"github.com/argate/argate/internal/input/yamldoc"
)

// A Tool is a function that a provider's model may call. It has one of Returns and Command.
type Tool struct {
	Name, Description string
	// Parameters is a JSON Schema.
	Parameters []byte
	// Returns is JSON whose strings may hold the case's {{vars}}.
	Returns []byte
	// Command is a shell line that reads the arguments and prints the result.
	Command string
	Timeout time.Duration
}

var toolSection = yamldoc.Section[Tool]{Where: "under a tool", Closed: true, Keys: []yamldoc.Key[Tool]{
	{Name: "description", Set: func(t *Tool, v yamldoc.Value) { t.Description = v.Text() }},
	{Name: "parameters", Set: func(t *Tool, v yamldoc.Value) {
		if t.Parameters = v.JSON(); !v.IsMapping() {
			v.Fail("a tool's parameters are a JSON Schema, such as {type: object, properties: {id: {type: integer}}}")
		}
	}},
	{Name: "returns", Set: func(t *Tool, v yamldoc.Value) { t.Returns = v.JSON() }},
	{Name: "command", Set: func(t *Tool, v yamldoc.Value) { t.Command = strings.TrimSpace(v.Text()) }},
	{Name: "timeout", Set: func(t *Tool, v yamldoc.Value) { t.Timeout = v.Duration() }},
}}

// holdsTools tells a table of tools from a user's own key, such as a list of their names.
func holdsTools(tools yamldoc.Value) bool {
	if tools.IsMapping() {
		for _, tool := range tools.Entries() {
			if hasKeyOf("returns", "command")(tool) {
				return true
			}
		}
	}
	return false
}

func readTools(mapping yamldoc.Value) (tools []Tool) {
	for name, value := range mapping.Entries() {
		tool := Tool{Name: name, Parameters: []byte(`{"type":"object","properties":{}}`), Timeout: time.Minute}
		toolSection.Decode(value, &tool)
		if (tool.Returns == nil) == (tool.Command == "") {
			value.Fail("the tool %s needs either returns or command; give it what it returns, or the command that computes that", name)
		}
		tools = append(tools, tool)
	}
	return tools
}
