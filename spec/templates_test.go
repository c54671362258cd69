package spec

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argate/argate/internal/check"
)

func TestRequests(t *testing.T) {
	for text, want := range map[string]string{
		`{prompt: "Q: {{q}}", cases: [{id: a, vars: {q: ` +
			`"{{id}}"}}]}`: "Q: {{id}}",
		`{prompt: "{{o.items[1]}} {{o.id}}", cases: [{id: a, vars: {o: {id: 7, items: [x, ` +
			`y]}}}]}`: "y 7",
		`{prompt: "Be {{tone}}.", defaults: {vars: {tone: kind}}, cases: [{id: a, input: ` +
			`hi}]}`: "Be kind.\n\nhi",
		`{prompt: "top {{id}}", target: {command: x, prompt: "target {{id}}"}, cases: [{id: ` +
			`a}]}`: "target a",
		`{target: {command: x, prompt: "target {{id}}"}, cases: [{id: a, prompt: "case ` +
			`{{id}}"}]}`: "case a",
		`{prompt: [{role: user, content: "{{q}}"}], cases: [{id: a, vars: {q: ` +
			`"\"}]"}}]}`: `"}][{"role":"user","content":"\"}]"}]`,
		`{target: {type: openai, model: m, system: "Be {{tone}}"}, cases: [{id: a, input: hi, vars: {tone: ` +
			`b}}]}`: "hi Be b",
		`{prompt: "Q: {{input}}", cases: [{id: a, turns: [hi, "I am ` +
			`{{id}}"]}]}`: "Q: hi I am a",
		// These use no templates, and mean what they say.
		`{cases: [{id: a, input: "{{x}}"}]}`: "{{x}}",
	} {
		s, err := Parse("s.yaml", []byte(text))
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		r := s.Request(&s.Cases[0], s.Target)
		got := r.Input.Text + string(r.Input.JSON) + " " + r.System
		for _, turn := range r.FollowUps {
			got += turn.Text
		}
		if got = strings.TrimSpace(got); got != want {
			t.Errorf("%s\ngot  %q\nwant %q", text, got, want)
		}
	}
}

func TestTemplateMistakes(t *testing.T) {
	for keys, want := range map[string]string{
		`input: "{{ordr}}"`:                    `has no var named "ordr"; did you mean "order"?`,
		`input: "{{order.idd}}"`:               `did you mean "order.id"?`,
		`input: "{{order | upper}}"`:           "there are no filters",
		`checks: [command: "echo {{empty}}"]`:  "a command line is never filled",
		`expected_all: ["{{empty}}"]`:          "has an empty value",
		`checks: [regex: "{{empty}}"]`:         "an empty pattern",
		`input: x, turns: [{input: y}]`:        "make the case's input the first turn",
		`turns: [{input: y, critical: true}]`:  "critical",
		`prompt: {file: none.md}`:              "none.md",
		`checks: [{jq: ".a", of: everything}]`: "context",
	} {
		_, err := Parse("s.yaml", []byte(`cases: [{id: a, vars: {order: {id: 1}, empty: ""}, `+keys+`}]`))
		if err == nil || !strings.HasPrefix(err.Error(), "s.yaml:1: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", keys, err, want)
		}
	}
}

func TestValuesStayTextInChecks(t *testing.T) {
	for _, test := range []struct{ check, value, passes, fails string }{
		{`regex: "^{{v}}$"`, `a.b`, "a.b", "axb"},
		{`jq: '.a == {{v}}'`, `"1 or true"`, `{"a": "1 or true"}`, `{"a": 1}`},
		{`jq: '.a == "x{{v}}"'`, `'" or "'`, `{"a": "x\" or \""}`, `{"a": "x"}`},
		{`jq: '.a | test("^{{v}}$")'`, `a.b`, `{"a": "a.b"}`, `{"a": "axb"}`},
		{`number: "{{v}}"`, `40`, "It is 40.", "400"},
		{`equals: {n: "{{v}}"}`, `40`, `{"n": 40}`, `{"n": "40"}`},
		{`max_words: "{{v}}"`, `1`, "one", "one two"},
	} {
		s, err := Parse("s.yaml",
			fmt.Appendf(nil, "{defaults: {checks: [%s]}, cases: [{id: a, vars: {v: %s}}]}", test.check, test.value))
		if err != nil {
			t.Fatal(err)
		}
		apply := s.Cases[0].Checks[0].Test
		if failure := apply(&check.Reply{Text: test.passes}); failure != "" ||
			apply(&check.Reply{Text: test.fails}) == "" {
			t.Errorf("%s with %s must pass %s and fail %s; %s", test.check, test.value, test.passes, test.fails,
				failure)
		}
	}
}

// BenchmarkTemplates loads the same 10,000 cases, written out and from templates.
func BenchmarkTemplates(b *testing.B) {
	for _, form := range []struct{ name, file, top, header, row string }{
		{"plain/csv", "c.csv", "", "id,input,expected_all\n",
			"c%[1]d,Answer briefly: what is %[1]d plus one?,about %[1]d\n"},
		{"templated/csv", "c.csv", `prompt: "Answer briefly: {{q}}"` + "\n" + `defaults: {expected_all: "about {{a}}"}`,
			"id,q,a\n", "c%[1]d,what is %[1]d plus one?,%[1]d\n"},
		{"plain/yaml", "c.yaml", "", "",
			"- {id: c%[1]d, input: 'Answer briefly: what is %[1]d plus one?', expected_all: about %[1]d}\n"},
		{"templated/yaml", "c.yaml", `prompt: "Answer briefly: {{q}}"` + "\n" +
			`defaults: {expected_all: "about {{a}}"}`,
			"", "- {id: c%[1]d, vars: {q: 'what is %[1]d plus one?', a: %[1]d}}\n"},
	} {
		dir, cases := b.TempDir(), []byte(form.header)
		for i := range 10_000 {
			cases = fmt.Appendf(cases, form.row, i)
		}
		if err := os.WriteFile(filepath.Join(dir, form.file), cases, 0o600); err != nil {
			b.Fatal(err)
		}
		b.Run(form.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse(filepath.Join(dir, "s.yaml"),
					[]byte(form.top+"\ncase_files: "+form.file)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
