package spec_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argate/argate/spec"
)

func TestToolsInEachForm(t *testing.T) {
	const chat = `[{"type": "function", "function": {"name": "wipe", "strict": true, "parameters": {"type": ` +
		`"object"}}}]`
	dir := t.TempDir()
	for name, text := range map[string]string{
		"list.json": chat, "request.json": `{"model": "m", "tools": ` + chat + "}", "empty.json": "[]",
		"named.yaml": "wipe: {returns: gone}", "list.txt": chat,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const listed = `wipe {"type":"object"} true "ok"`
	for tools, want := range map[string]string{
		chat: listed,
		"[{type: function, name: wipe, strict: true, parameters: {type: object}}]": listed,
		"[{name: wipe, strict: true, input_schema: {type: object}}]":               listed,
		"{file: list.json}":                                listed,
		"{file: request.json}":                             listed,
		"{file: named.yaml}":                               `wipe {"type":"object","properties":{}} false "gone"`,
		"[{file: list.json}, {name: wipe, returns: gone}]": `wipe {"type":"object"} true "gone"`,

		"wipe":                                `tools cannot be "wipe"`,
		"[wipe]":                              "a tool must be a mapping",
		"{wipe: {description: d}}":            "needs either returns or command",
		"[{type: web_search}]":                "parameters.tools",
		"[{type: function}]":                  "has no name",
		"[{name: a}, {name: a}]":              "listed twice",
		"[{name: a, return: 1}]":              `did you mean "returns"?`,
		"[{name: a, returns: 1, command: x}]": "both returns and command",
		"{file: none.json}":                   "none.json",
		"{file: empty.json}":                  "holds no tools",
		"{file: list.txt}":                    "holds no tools",
	} {
		s, err := spec.Parse(filepath.Join(dir, "s.yaml"), []byte("target: {type: openai, model: m}\ntools: "+tools))
		got := fmt.Sprint(err)
		if err == nil && len(s.Target.Tools) == 1 {
			tool := s.Target.Tools[0]
			got = fmt.Sprintf("%s %s %t %s", tool.Name, tool.Parameters, tool.Strict, tool.Returns)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", tools, got, want)
		}
	}
}

func TestChecksNameOnlyToolsThatCanBeCalled(t *testing.T) {
	const tools, loads = "tools: {delete_all: {returns: ok}}\n", "<nil>"
	model := func(own string) string { return "target: {type: openai, model: m, parameters: {tools: [" + own + "]}}" }
	for _, test := range []struct{ top, check, want string }{
		{tools, "tool_not_called: delete_all", loads},
		{tools, "tool_not_called: delete_al",
			`s.yaml:1: the spec has no tool named "delete_al"; did you mean "delete_all"?`},
		{tools, "tool_called: wipe", `no tool named "wipe"`},
		{tools, "tool_order: [delete_all, wipe]", `no tool named "wipe"`},
		{tools, "{max_tool_calls: 0, tool: wipe}", `no tool named "wipe"`},
		{tools, "max_tool_calls: 0", loads},
		{"", "tool_not_called: wipe", loads},
		{tools + "target: {command: x}", "tool_not_called: wipe", loads},
		{tools + "target: {command: x}", "tool_not_called: delete_al", "did you mean"},
		{tools + model("{type: web_search}"), "tool_called: web_search", loads},
		{tools + model("{type: function, function: {name: wipe}}"), "tool_called: wipe", loads},
		{model("{name: wipe}"), "tool_not_called: erase", `no tool named "erase"`},
	} {
		_, err := spec.Parse("s.yaml", []byte("cases: [{id: a, checks: ["+test.check+"]}]\n"+test.top))
		if !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
