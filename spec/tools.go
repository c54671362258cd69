package spec

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

// A Tool is a function that a provider's model may call. It has one of Returns and Command.
type Tool struct {
	Name, Description string
	// Parameters is a JSON Schema.
	Parameters []byte
	// Strict asks the provider to hold the arguments to Parameters.
	Strict bool
	// Returns is JSON whose strings may hold the case's {{vars}}.
	Returns []byte
	// Command is a shell line that reads the arguments and prints the result.
	Command string
	Timeout time.Duration
}

// A toolDraft is a tool being read.
type toolDraft struct {
	Tool
	uses []use
	// isFromFile lets a later entry add to the tool, so that the file can stay as an application has it.
	isFromFile bool
}

type toolKey = yamldoc.Key[toolDraft]

var toolSection = yamldoc.Section[toolDraft]{Where: "under a tool", Closed: true, Keys: []toolKey{
	{Name: "description", Set: func(t *toolDraft, v yamldoc.Value) { t.Description = v.Text() }},
	{Name: "parameters", Set: (*toolDraft).setParameters},
	{Name: "strict", Set: func(t *toolDraft, v yamldoc.Value) { t.Strict = v.Bool() }},
	{Name: "returns", Set: func(t *toolDraft, v yamldoc.Value) {
		t.Returns, t.uses = v.JSON(), append(t.uses, usesIn(v)...)
	}},
	{Name: "command", Set: func(t *toolDraft, v yamldoc.Value) {
		t.Command, t.uses = strings.TrimSpace(v.Text()), append(t.uses, usesIn(v)...)
	}},
	{Name: "timeout", Set: func(t *toolDraft, v yamldoc.Value) { t.Timeout = v.Duration() }},
}}

// functionSection reads a tool as OpenAI's Responses API and Anthropic's list it.
var functionSection = yamldoc.Section[toolDraft]{Where: "in a tool", Closed: true, Keys: append([]toolKey{
	// addListed reads these two.
	{Name: "name", Set: func(*toolDraft, yamldoc.Value) {}},
	{Name: "type", Set: func(*toolDraft, yamldoc.Value) {}},
	{Name: "input_schema", Set: (*toolDraft).setParameters},
}, toolSection.Keys...)}

// listedToolSection also reads the form of OpenAI's chat API, which nests the function.
var listedToolSection = yamldoc.Section[toolDraft]{Where: "in a tool", Closed: true, Keys: append([]toolKey{
	{Name: "function", Set: func(t *toolDraft, v yamldoc.Value) { functionSection.Decode(v, t) }},
}, functionSection.Keys...)}

func newTool(name string) toolDraft {
	return toolDraft{Tool: Tool{Name: name, Parameters: []byte(`{"type":"object","properties":{}}`),
		Timeout: time.Minute}}
}

func (t *toolDraft) setParameters(v yamldoc.Value) {
	if t.Parameters = v.JSON(); !v.IsMapping() {
		v.Fail("a tool's parameters are a JSON Schema, such as {type: object, properties: {id: {type: integer}}}")
	}
}

// offerTools gives the spec's tools to each target, and tells the checks which tools there are.
func (l *loader) offerTools() {
	var drafts toolDrafts
	if l.tools.IsList() || namesFile(l.tools) {
		for _, item := range l.tools.Items() {
			if namesFile(item) {
				file := l.resolve(item)
				drafts.addFile(item, file, l.decoder.Failed())
			} else {
				drafts.addListed(item, false)
			}
		}
	} else {
		drafts.addNamed(l.tools, false)
	}
	var tools []Tool
	var uses []use
	for _, t := range drafts {
		if t.Returns == nil && t.Command == "" {
			t.Returns = []byte(`"ok"`) // A provider's list says nothing of results.
		}
		tools, uses = append(tools, t.Tool), append(uses, t.uses...)
		l.checks.Tools.Names = append(l.checks.Tools.Names, t.Name)
	}
	for _, target := range l.allTargets() {
		target.Tools, target.uses = tools, append(target.uses, uses...)
		addOwnTools(&l.checks.Tools, target)
	}
}

type toolDrafts []toolDraft

// addFile reads a list or a mapping of tools, or a request that holds such a list.
// After a mistake, the file may be empty only because it could not be read.
func (d *toolDrafts) addFile(reference yamldoc.Value, file source, hasFailed bool) {
	tools := file.value
	if listed := tools.Get("tools"); listed.IsList() {
		tools = listed
	}
	switch {
	case tools.IsMapping():
		d.addNamed(tools, true)
	case tools.IsList() && tools.Len() > 0:
		for _, item := range tools.Items() {
			d.addListed(item, true)
		}
	case !hasFailed:
		reference.Fail("%s holds no tools; name a .json or .yaml file with a list of them", file.path)
	}
}

func (d *toolDrafts) addNamed(tools yamldoc.Value, isFromFile bool) {
	if tools.IsScalar() && !tools.IsNull() {
		tools.Fail("tools cannot be %s; write a mapping of tools by name, a list of them, or {file: PATH}",
			tools.Describe())
		return
	}
	for name, value := range tools.Entries() {
		t := d.declare(name, value, isFromFile)
		toolSection.Decode(value, t)
		if (value.IsNull() || value.IsMapping()) && (t.Returns == nil) == (t.Command == "") {
			value.Fail("the tool %s needs either returns or command; give it what it returns, "+
				"or the command that computes that", name)
		}
	}
}

func (d *toolDrafts) addListed(item yamldoc.Value, isFromFile bool) {
	kind := scalarText(item.Get("type"))
	name := strings.TrimSpace(cmp.Or(scalarText(item.Get("function").Get("name")), scalarText(item.Get("name"))))
	// OpenAI's custom tools take free text, and Anthropic's are functions.
	isFunction := kind == "" || kind == "function" || kind == "custom" && !item.Get("input_schema").IsNull()
	switch {
	case !item.IsMapping():
		item.Fail("a tool must be a mapping, not %s; write it like {name: refund, returns: done}", item.Describe())
	case !isFunction:
		item.Fail("a tool of type %s is no function; list a provider's own tools under the target's parameters.tools",
			problem.Quote(kind))
	case name == "":
		item.Fail("this tool has no name; write it like {name: refund, returns: done}")
	default:
		t := d.declare(name, item, isFromFile)
		listedToolSection.Decode(item, t)
		if t.Returns != nil && t.Command != "" {
			item.Fail("the tool %s has both returns and command; keep one", name)
		}
	}
}

// declare returns the draft that an entry is read into.
func (d *toolDrafts) declare(name string, entry yamldoc.Value, isFromFile bool) *toolDraft {
	at := slices.IndexFunc(*d, func(t toolDraft) bool { return t.Name == name })
	if at < 0 {
		at, *d = len(*d), append(*d, newTool(name))
	} else if isFromFile || !(*d)[at].isFromFile {
		entry.Fail("the tool %s is listed twice; keep one, and put what adds to a file's tool after the file", name)
	}
	(*d)[at].isFromFile = isFromFile
	return &(*d)[at]
}

// addOwnTools adds the tools that a target has besides the spec's.
func addOwnTools(known *check.Toolset, target *Endpoint) {
	type named struct {
		Name string `json:"name"`
	}
	var parameters struct {
		Tools []struct {
			Name     string `json:"name"`
			Function named  `json:"function"`
			Custom   named  `json:"custom"`
		} `json:"tools"`
		MCPServers []named `json:"mcp_servers"`
	}
	_ = json.Unmarshal(target.Parameters, &parameters) // Tools of another shape are for the provider to refuse.
	runsOwnTools := slices.Contains([]string{CommandEndpoint, WorkerEndpoint, HTTPEndpoint}, target.Type)
	if runsOwnTools || len(parameters.MCPServers) > 0 {
		known.IsPartial = true
	}
	for _, tool := range parameters.Tools {
		if name := cmp.Or(tool.Name, tool.Function.Name, tool.Custom.Name); name != "" {
			known.Names = append(known.Names, name)
		} else {
			known.IsPartial = true // The provider names these calls, as for a web search or an MCP server.
		}
	}
}
