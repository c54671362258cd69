package check

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/internal/input/yamldoc"
)

func read(source, dir string) ([]Check, error) {
	var decoder yamldoc.Decoder
	list, _ := decoder.Parse("s.yaml", []byte(source))
	checks := new(Reader).Read(list, dir, Scope{})
	return checks, decoder.Err()
}

func mustRead(t *testing.T, source, dir string) []Check {
	t.Helper()
	checks, err := read(source, dir)
	if err != nil || len(checks) == 0 {
		t.Fatalf("%s gives %d checks and the error %v", source, len(checks), err)
	}
	return checks
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestMistakes(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "other.json", "{}")
	write(t, dir, "empty.yaml", "")
	write(t, dir, "broken.json", "{\n\"a\": [}")
	for _, tc := range []struct{ entry, want string }{
		{`regx: a`, `s.yaml:2: unknown key "regx" in a check; did you mean "regex"?`},
		{`banana: a`, "the keys here are arguments, command"},
		{`equals:`, "s.yaml:2: equals has no value"},
		{`{number: 1, tolerance: }`, "tolerance has no value"},
		{``, "must be a mapping, not empty"},
		{`Paris`, `must be a mapping, not "Paris"`},
		{`{}`, "checks nothing"},
		{`x-note: a`, "checks nothing"},
		{`tolerance: 1`, "tolerance is an option of number"},
		{`{regex: a, regex: b}`, "written twice"},
		{`{equals: [1], exact: true}`, "exact is for text"},
		{`regex: ""`, "empty pattern"},
		{`regex: [a-z]`, "must be text"},
		{`regex: a(?!b)`, "look-around"},
		{`regex: (?<=a)b`, "look-around"},
		{`regex: (a)\1`, "back-references"},
		{`not_regex: /sorry/i`, "slashes"},
		{`not_regex: /^sorry/`, "slashes"},
		{`not_regex: /sorry|apolog/`, "slashes"},
		{`not_regex: /\bsorry\b/mi`, "slashes"},
		{`not_regex: '\b[а-я]+\b'`, "A to Z"},
		{`not_regex: '\bétat'`, "A to Z"},
		{`not_regex: '\b(désolé|pardon)\b'`, "A to Z"},
		{`regex: (a`, "missing closing )"},
		{`not_regex: "\bno\b"`, "backspace"},
		{`{min_words: 5, max_words: 4}`, "no reply can pass"},
		{`max_chars: -1`, "cannot be negative"},
		{`number: 1,000`, "ambiguous"},
		{`{number: 1, tolerance: -1}`, "cannot be negative"},
		{`jq: .a <`, "not a jq expression"},
		{`jq: " "`, "jq is empty"},
		{`jq: "# a"`, "not a jq expression"},
		{`json_schema: {type: text}`, `the schema has a mismatch at "/type"`},
		{`json_schema: absent.json`, "no such file"},
		{`json_schema: empty.yaml`, "got null"},
		{`json_schema: broken.json`, "broken.json:"},
		{`json_schema: {$ref: other.json}`, `it refers to "other.json"`},
		{`json_schema: {$ref: "file://` + filepath.ToSlash(dir) + `/other.json"}`, "no other file or address is read"},
		{`{tool_called: a, arguments: b}`, "arguments must be a mapping"},
		{`tool_not_called: []`, "names no tool"},
		{`tool_not_called: a, b`, "write a list"},
		{`tool_order: [a, ""]`, "is empty"},
		{`score: f1`, "needs a minimum"},
		{`{command: a, timeout: 0}`, "length of time"},
		{`judge: ""`, "judge is empty"},
	} {
		if _, err := read("- regex: a\n- "+tc.entry, dir); !strings.Contains(fmt.Sprint(err), tc.want) {
			t.Errorf("%s:\n got %v\nwant %s", tc.entry, err, tc.want)
		}
	}
}

func TestPatternsThatOnlyResembleMistakes(t *testing.T) {
	for _, pattern := range []string{`/admin/`, `/api/img`, `/bin/su`, `/users/\d+/`, `\bfür\b`, `订单\b\d+\b円`} {
		mustRead(t, "not_regex: '"+pattern+"'", "")
	}
}

func TestChecksWithEffectsAreOnlyRead(t *testing.T) {
	c := mustRead(t, "[{command: a}, {command: b, timeout: 5s}, {judge: Is polite}]", ".")
	if c[0].Command != "a" || c[0].Timeout != time.Minute || c[0].Reads != Whole || c[0].Test != nil ||
		c[1].Timeout != 5*time.Second || c[2].Rubric != "Is polite" || c[2].Kind != "judge" {
		t.Errorf("got %+v", c)
	}
}

func TestSettingsFollowTheCondition(t *testing.T) {
	dir := t.TempDir()
	seen := map[string]bool{}
	add := func(c Check) {
		if seen[c.Settings] {
			t.Errorf("two conditions share the settings %s", c.Settings)
		}
		seen[c.Settings] = true
	}
	for _, c := range mustRead(t, `[{regex: a, not_regex: a}, {number: 1}, {number: 1, tolerance: 1},
 {number: 1, tolerance: 1%}, {equals: "[1]"}, {equals: [1]}, {regex: True}, {regex: true}]`, dir) {
		add(c)
	}
	for _, text := range []string{"\ufeff{\"const\": \"\\/\"}", "type: array"} {
		write(t, dir, "schema", text)
		c := mustRead(t, "- json_schema: schema", dir)[0]
		if add(c); c.Test(&Reply{Text: "1"}) == "" {
			t.Errorf("the schema %s accepts 1", text)
		}
	}
}
