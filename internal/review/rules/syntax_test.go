package rules

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/change"
)

// A sample is a file's old text, which is empty for a new file, its new text, and the line of its fault or 0.
type sample struct {
	old, text string
	line      int
}

func checkSyntax(t *testing.T, program string, samples map[string]sample) {
	t.Helper()
	if _, err := exec.LookPath(program); program != "" && err != nil {
		if os.Getenv("ARGATE_REQUIRE_TOOLS") != "" && program != "ruby" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	c := &change.Change{}
	var want, got []string
	for name, s := range samples {
		f := &change.File{Path: name, Old: []byte(s.old), New: []byte(s.text)}
		if c.Files = append(c.Files, f); s.old != "" {
			f.OldPath = name
		}
		if s.line > 0 {
			want = append(want, fmt.Sprint(name, ":", s.line))
		}
	}
	outcome, err := SyntaxErrors(t.Context(), &change.Delivery{Change: c}, 0)
	for _, hit := range outcome.Hits {
		got = append(got, fmt.Sprint(hit.File, ":", hit.Line))
	}
	slices.Sort(got)
	if slices.Sort(want); err != nil || len(outcome.Warnings) > 0 || !slices.Equal(got, want) {
		t.Errorf("got %v, %v, %v\nwant %v", got, outcome.Warnings, err, want)
	}
}

func TestSyntaxOfGoAndData(t *testing.T) {
	checkSyntax(t, "", map[string]sample{
		"a.go":              {"package a\n", "package a\n\nfunc f( {\n", 3},
		"a_test.go":         {"", "package a\nx := 1\n", 2},
		"already.go":        {"package\n", "package\n\n", 0},
		"method.go":         {"", "package a\nfunc (T) F[A any]() {}\n", 0},
		"testdata/a.go":     {"", "func\n", 0},
		"a.json":            {"{}", "{\n\"a\": 1\n\"b\": \"//\"}", 3},
		"comma.json":        {"{}", "{\"a\": 1,}", 1},
		"package.json":      {"{}", "{ // why\n}", 1},
		"comments.json":     {"{}", "{ // why\n}", 0},
		"tsconfig.app.json": {"{}", "{\"a\": 1,}", 0},
		"lines.json":        {"", "{}\n{}\n", 0},
		"tests/cut.json":    {"", "{", 0},
		"a.yaml":            {"a: 1\n", "a: ${{ x }}\nb: c: d\n", 2},
		"tags.yaml":         {"", "a: !Ref b\n---\nc: *elsewhere\n", 0},
		"chart.yaml":        {"a: 1\n", "{{- if .On }}\na: 1\n{{- end }}\n", 0},
	})
}

func TestSyntaxOfPython(t *testing.T) {
	marker := filepath.Join(t.TempDir(), "ran")
	checkSyntax(t, "python3", map[string]sample{
		"a.py":          {"x = 1\n", "x = 1\ndef broken(:\n    return 1\n", 2},
		"colon.py":      {"", "print(f\"{x:#x} {{\", d['t'])\nif x\n    pass\n", 2},
		"indent.py":     {"", "def f():\nreturn 1\n", 2},
		"test_a.py":     {"", "def test(:\n", 1},
		"ast.py":        {"", fmt.Sprintf("open(%q, 'w')\n", marker), 0},
		"alias.py":      {"", "type Pair = tuple[int, int]\n", 0},
		"generic.py":    {"", "def first[T](xs: list[T]): ...\n", 0},
		"nested.py":     {"", "x = f\"{d[\"a\"]}\"\n", 0},
		"template.py":   {"", "x = t'{a}'\n", 0},
		"handlers.py":   {"", "try: f()\nexcept A, B: pass\n", 0},
		"tests/bad.py":  {"", "def (\n", 0},
		"fixtures/a.py": {"x = 1\n", "def (\n", 0},
	})
	if _, err := os.Stat(marker); err == nil {
		t.Error("the change's code ran")
	}
}

func TestSyntaxOfJavaScript(t *testing.T) {
	checkSyntax(t, "node", map[string]sample{
		"a.js":         {"f()\n", "f()\nconst = 1\n", 2},
		"b.mjs":        {"", "import a from 'a'\n\nexport const x = (;\n", 3},
		"module.js":    {"", "import a from 'a'\nawait a()\n", 0},
		"script.cjs":   {"", "#!/usr/bin/env node\nprocess.exit(1)\nreturn\n", 0},
		"view.js":      {"f()\n", "import a from 'a'\nexport default () => <p>hi</p>\n", 0},
		"decorated.js": {"", "@tag class A {}\n", 0},
		"using.js":     {"", "{ using file = open() }\n", 0},
	})
}

func TestSyntaxOfRuby(t *testing.T) {
	checkSyntax(t, "ruby", map[string]sample{
		"a.rb":     {"", "x = 1\ny = )\n", 2},
		"sound.rb": {"", "BEGIN { exit 1 }\ndef é = 1\n", 0},
		"empty.rb": {"", "", 0},
	})
}

func TestAMissingParserIsSaid(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	c := &change.Change{Files: []*change.File{{Path: "a.py", New: []byte("def (\n")}}}
	got, err := SyntaxErrors(t.Context(), &change.Delivery{Change: c}, 0)
	if err != nil || !got.Skipped || !strings.Contains(fmt.Sprint(got.Warnings), "python3 is not installed") {
		t.Errorf("got %+v, %v", got, err)
	}
}
