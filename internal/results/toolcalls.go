package results

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

const callExample = `{"name": "search", "arguments": {"query": "refund"}}`

// A call is a tool call in any provider's spelling.
type call struct {
	Type string `json:"type"`
	Name string `json:"name"`
	// These two are of Vercel's AI SDK. Pydantic AI has a tool_name too.
	ToolName   string `json:"toolName,case:ignore"`
	ToolCallID string `json:"toolCallId"`
	// Function holds the call itself in OpenAI's chat API, and its name in Inspect.
	Function jsontext.Value `json:"function"`
	Custom   jsontext.Value `json:"custom"`
	// FunctionCall holds it in a part of Gemini, and ToolUse in a block of Bedrock.
	FunctionCall jsontext.Value `json:"functionCall,case:ignore"`
	ToolUse      jsontext.Value `json:"toolUse"`

	Arguments  jsontext.Value `json:"arguments"`
	Input      jsontext.Value `json:"input"`
	Args       jsontext.Value `json:"args"`
	Parameters jsontext.Value `json:"parameters"`
	Action     jsontext.Value `json:"action"`
}

// isCall reports whether a type of block is a call of a tool.
func isCall(kind string) bool {
	return kind == "function" || kind == "tool-call" || kind == "dynamic-tool" ||
		strings.HasSuffix(kind, "tool_use") || strings.HasSuffix(kind, "_call")
}

// toolInType returns the tool of a part such as {"type": "tool-search", "toolCallId": "c"}, of Vercel's UI.
func (c call) toolInType() string {
	if tool, ok := strings.CutPrefix(c.Type, "tool-"); ok && c.ToolCallID != "" && c.ToolName == "" {
		return tool
	}
	return ""
}

// readCalls reads a list of calls, or one. An empty list is not nil.
func readCalls(value jsontext.Value) ([]scoring.ToolCall, error) {
	value = embedded(value)
	list := []jsontext.Value{value}
	if value.Kind() != '{' && decode(value, &list) != nil {
		return nil, fmt.Errorf("%s is not a list of calls; write JSON such as [%s]", problem.Quote(rows.Text(value)),
			callExample)
	}
	calls := make([]scoring.ToolCall, len(list))
	for i, element := range list {
		var err error
		if calls[i], err = ToolCall(element); err != nil {
			return nil, err
		}
	}
	return calls, nil
}

// ToolCall reads one call, in any provider's spelling.
func ToolCall(value jsontext.Value) (scoring.ToolCall, error) {
	var c call
	err := decode(embedded(value), &c)
	if inner := firstSet(c.Function, c.Custom, c.FunctionCall, c.ToolUse); err == nil && inner.Kind() == '{' {
		err = decode(inner, &c)
	} else if inner.Kind() == '"' {
		c.Name = rows.Text(inner)
	}
	c.Name = cmp.Or(c.Name, c.ToolName, c.toolInType())
	// OpenAI's own tools, such as web_search_call, are named by their type.
	if tool, ok := strings.CutSuffix(c.Type, "_call"); ok && c.Name == "" && tool != "function" && tool != "tool" {
		c.Name = tool
	}
	if err != nil || strings.TrimSpace(c.Name) == "" {
		return scoring.ToolCall{},
			fmt.Errorf("%s names no tool; write each call as %s", problem.Quote(rows.Text(value)), callExample)
	}
	arguments := firstSet(c.Arguments, c.Input, c.Args, c.Parameters, c.Action)
	switch {
	case arguments == nil, arguments.Kind() == '"' && strings.TrimSpace(rows.Text(arguments)) == "":
		arguments = jsontext.Value("{}")
	case embedded(arguments).Kind() == '{':
		arguments = embedded(arguments)
	case arguments.Kind() != '"':
		return scoring.ToolCall{}, fmt.Errorf("the arguments of %s are %s; "+
			"write an object, or its JSON as a string", problem.Quote(c.Name), problem.Quote(string(arguments)))
	}
	return scoring.ToolCall{Name: c.Name, Arguments: arguments}, nil
}

// maxCallDepth reaches the parts in a whole reply of Gemini.
const maxCallDepth = 6

// callsInResponse finds the calls in a response that is no list of known blocks:
// in other JSON, or in text that is JSON or has some on lines of its own, as
// promptfoo writes calls beside an answer.
func callsInResponse(response jsontext.Value) []scoring.ToolCall {
	if response.Kind() != '"' {
		return callsWithin(response, 0)
	}
	// Most text; this spares a copy.
	if bytes.IndexByte(response, '{') < 0 || !bytes.Contains(response, []byte(`name\`)) {
		return nil
	}
	if whole := embedded(response); whole.Kind() != '"' {
		return callsWithin(whole, 0)
	}
	var calls []scoring.ToolCall
	for line := range strings.Lines(rows.Text(response)) {
		calls = append(calls, callsWithin(jsontext.Value(line), 0)...)
	}
	return calls
}

// callsWithin takes only what ordinary data would not resemble: a name is not enough.
func callsWithin(value jsontext.Value, depth int) []scoring.ToolCall {
	if kind := value.Kind(); depth > maxCallDepth || kind != '[' && kind != '{' {
		return nil
	}
	var children []jsontext.Value
	var object struct {
		call
		Role       string         `json:"role"`
		Candidates jsontext.Value `json:"candidates"`
		Content    jsontext.Value `json:"content"`
		Parts      jsontext.Value `json:"parts"`
		ToolCalls  jsontext.Value `json:"tool_calls,case:ignore"`
		// Vercel's UI has these two, and LangChain the last.
		Invocations jsontext.Value `json:"toolInvocations"`
		Invocation  jsontext.Value `json:"toolInvocation"`
		Kwargs      jsontext.Value `json:"kwargs"`
	}
	switch {
	case value.Kind() == '[':
		_ = decode(value, &children) // Text that only starts like a list has none.
	case decode(value, &object) != nil || object.Role == "user" || object.Role == "tool":
	case object.isUnmistakable() && firstSet(object.ToolCalls) == nil:
		if found, err := ToolCall(value); err == nil {
			return []scoring.ToolCall{found}
		}
	default: // A framework may list the same calls in two of these places.
		for _, place := range []jsontext.Value{object.Candidates, object.ToolCalls, object.Content, object.Parts,
			object.Invocations, object.Invocation, object.Kwargs} {
			if calls := callsWithin(place, depth+1); calls != nil {
				return calls
			}
		}
	}
	var calls []scoring.ToolCall
	for _, child := range children {
		calls = append(calls, callsWithin(child, depth+1)...)
	}
	return calls
}

func (c call) isUnmistakable() bool {
	hasArguments := firstSet(c.Arguments, c.Input, c.Args) != nil
	if isCall(c.Type) {
		return c.Function.Kind() == '{' || c.Name+c.ToolName != "" && hasArguments
	}
	return firstSet(c.FunctionCall, c.ToolUse).Kind() == '{' || c.toolInType() != "" ||
		c.Type == "" && (c.Name != "" && firstSet(c.Arguments) != nil || c.ToolName != "" && hasArguments)
}

// embedded returns the object or list whose JSON a string holds, as a CSV cell
// may. Any other value comes back as it is.
func embedded(value jsontext.Value) jsontext.Value {
	if value.Kind() == '"' {
		inner := jsontext.Value(bytes.TrimSpace([]byte(rows.Text(value))))
		if kind := inner.Kind(); (kind == '{' || kind == '[') && inner.IsValid(rows.Lenient) {
			return inner
		}
	}
	return value
}

// firstSet returns the first value that is neither absent nor null, or nil.
func firstSet(values ...jsontext.Value) jsontext.Value {
	if i := slices.IndexFunc(values, func(v jsontext.Value) bool { return len(v) > 0 && v.Kind() != 'n' }); i >= 0 {
		return values[i]
	}
	return nil
}

func decode(value jsontext.Value, into any) error {
	return json.Unmarshal(value, into, rows.Lenient)
}
