package spec

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const pngHead = "\x89PNG\r\n\x1a\n"

// loadBeside parses a spec in a folder that holds a few files of each kind, and more.
func loadBeside(t *testing.T, text string, more map[string]string) (*Spec, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, set := range []map[string]string{{
		"a.png": pngHead + "a", "b.png": pngHead + "b", "data/c.png": pngHead + "c", "n.txt": "BMW\n", "empty.txt": "",
		"lfs.png": "version 1\n", "z.zip": "PK\x03\x04", "s.mp3": "\xff\xfb\x90\x00", "latin.txt": "caf\xe9",
	}, more} {
		for name, content := range set {
			if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	return Parse("argate.yaml", []byte(text))
}

func TestFilesOfCases(t *testing.T) {
	const (
		model = "target: {type: anthropic, model: m}\n"
		rows  = "defaults: {expected_all: x}\ncase_files: data/*.*l\n"
	)
	one := func(files string) string {
		return "cases: [{id: a, input: q, expected_all: x, files: " + files + "}]\n"
	}
	jsonl := func(files ...string) map[string]string {
		text := ""
		for i, value := range files {
			text += fmt.Sprintf(`{"id": "r%d", "input": "q", "files": %s}`+"\n", i, value)
		}
		return map[string]string{"data/c.jsonl": text}
	}
	for name, test := range map[string]struct {
		spec string
		more map[string]string
		want string
	}{
		"a list":         {model + one("[a.png, n.txt]"), nil, "[a.png, n.txt] q"},
		"defaults":       {"defaults: {files: a.png}\n" + one("b.png"), nil, "[a.png, b.png] q"},
		"turns":          {"cases: [{id: a, files: a.png, turns: [hi, {files: b.png}]}]", nil, "[a.png] hi → [b.png]"},
		"a var":          {"cases: [{id: a, scan: b, files: '{{scan}}.png'}]", nil, "[b.png]"},
		"an unknown var": {"cases: [{id: a, vars: {scan: b}, files: '{{scam}}.png'}]", nil, `did you mean "scan"`},
		"JSON rows":      {rows, jsonl(`"c.png"`, `["../a.png"]`, `[]`), "[data/c.png] q; [a.png] q; q"},
		"CSV cells": {
			"case_files: c.csv", map[string]string{"c.csv": "id,input,Files\n1,q,a.png | b.png\n2,q,\n"},
			"[a.png, b.png] q; q",
		},
		"a column of paths": {
			"case_files: c.csv\ndefaults: {files: '{{files}}'}",
			map[string]string{"c.csv": "id,input,files\n1,q,a.png;b.png\n2,q,\n"}, "[a.png, b.png] q; q",
		},
		"an http body": {
			"target: {type: http, url: 'http://localhost', body: {f: '{{files}}'}}\n" + one("a.png"),
			nil, "[a.png] q",
		},

		"named as a var": {"prompt: '{{input}} {{files}}'\n" + rows, jsonl(`["c.png"]`, `"gone.png"`), "q; q"},
		"a patch's files": {rows, jsonl(`["x.py", "y.py"]`, `["requirements.txt"]`),
			"q; q; data/c.jsonl:1: files lists no"},
		"other shapes": {rows, jsonl(`3`, `{"x.py": "{{"}`), "q; q; data/c.jsonl:1: files lists no"},
		"a note": {"cases: [{id: a, input: q, expected_all: x, file: a}]", nil,
			"q; argate.yaml:1: unknown key"},

		"a note of paths": {one("[src/gone.py, gone.md]"), nil, "q; argate.yaml:1: files lists no"},
		"missing": {one("gone.pdf"), nil,
			`argate.yaml:1: the file "gone.pdf" cannot be attached: no such file`},
		"missing in a row": {rows, jsonl(`"gone.png"`), `data/c.jsonl:1: the file "gone.png"`},
		"a slip in a row":  {rows, jsonl(`"c.pgn"`, `"c.png"`), `data/c.jsonl:1: the file "c.pgn"`},
		"a folder":         {one("[a.png, data]"), nil, "it is a folder"},
		"a URL":            {one("'https://example.com/a.png'"), nil, "not URLs"},
		"not a path":       {one("[{file: a.png}]"), nil, "must be a list of paths"},
		"empty":            {model + one("empty.txt"), nil, "it is empty"},
		"a pointer":        {model + one("lfs.png"), nil, "not the picture that its name says"},
		"an archive":       {model + one("z.zip"), nil, `the target cannot take "z.zip"`},
		"for a command":    {"target: {command: cat}\n" + one("z.zip"), nil, "[z.zip] q"},
		"a recording":      {model + one("s.mp3"), nil, "only OpenAI's chat API"},
		"Latin-1":          {model + one("latin.txt"), nil, "not UTF-8"},
		"a large picture": {
			model + one("l.png"), map[string]string{"l.png": pngHead + strings.Repeat("0", 8<<20)}, "7.5 MB",
		},
		"large together": {model + one("[l, l, l]"), map[string]string{"l": strings.Repeat("0", 7<<20)}, "over 20 MB"},
		"for the judge": {
			"judge: {type: openai, model: m}\ndefaults: {checks: [{judge: good}]}\n" + one("z.zip"),
			nil, "the judge cannot take",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := loadBeside(t, test.spec, test.more)
			if err != nil {
				if !strings.Contains(err.Error(), test.want) || strings.HasSuffix(test.want, "q") {
					t.Fatalf("got %v, want %s", err, test.want)
				}
				return
			}
			var asked []string
			for i := range s.Cases {
				asked = append(asked, s.Cases[i].Asked())
			}
			got := strings.Join(append(asked, s.Warnings...), "; ")
			if !strings.HasPrefix(got, test.want) {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestFilesTellUnnamedCasesApart(t *testing.T) {
	ids := func(first, second string) [2]string {
		s, err := loadBeside(t, "cases: [{input: q, files: "+first+"}, {input: q, files: "+second+"}]", nil)
		if err != nil {
			t.Fatal(err)
		}
		return [2]string{s.Cases[0].ID, s.Cases[1].ID}
	}
	if a, b := ids("a.png", "b.png"), ids("b.png", "a.png"); a[0] == a[1] || a != [2]string{b[1], b[0]} {
		t.Errorf("the ids %v and %v do not follow the files", a, b)
	}
}

func TestDigestIgnoresHowTextIsSaved(t *testing.T) {
	digest := func(content string) string {
		s, err := loadBeside(t, "cases: [{id: a, files: t.txt}]", map[string]string{"t.txt": content})
		if err != nil {
			t.Fatal(err)
		}
		return s.Cases[0].Files.Digest()
	}
	for content, isSame := range map[string]bool{
		"a\r\n": true, "\xef\xbb\xbfa\n": true, "\xff\xfea\x00\n\x00": true, "b\n": false,
	} {
		if (digest(content) == digest("a\n")) != isSame {
			t.Errorf("%q: want the same digest: %t", content, isSame)
		}
	}
}

func TestFilesInParameters(t *testing.T) {
	more := map[string]string{"s.json": `{"type": "object", "default": {"file": "x"}}`, "p.yaml": "seed: 1"}
	for parameters, want := range map[string]string{
		"{a: [{schema: {file: s.json}}], n: 1}": `{"a":[{"schema":{"type":"object","default":{"file":"x"}}}],"n":1}`,
		"{grammar: {file: n.txt}}":              `{"grammar":"BMW"}`,
		"{file: p.yaml}":                        `{"seed":1}`,
		"{properties: {file: {type: string}}}":  `{"properties":{"file":{"type":"string"}}}`,
		"{file: n.txt}":                         "must be a mapping",
		"{schema: {file: gone.json}}":           "argate.yaml:1: schema: gone.json",
	} {
		s, err := loadBeside(t, "target: {type: openai, model: m, parameters: "+parameters+"}", more)
		got := fmt.Sprint(err)
		if err == nil {
			got = string(s.Target.Parameters)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", parameters, got, want)
		}
	}
}
