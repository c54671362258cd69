package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
	"mvdan.cc/sh/v3/shell"

	"github.com/argate/argate/internal/review/reviewtest"
	"github.com/argate/argate/internal/review/rules"
	"github.com/argate/argate/spec"
)

func manualPages(t *testing.T) []string {
	t.Chdir("../..")
	pages, err := filepath.Glob("docs/*.md")
	must(t, err)
	nested, err := filepath.Glob("docs/*/*.md")
	must(t, err)
	return slices.Concat(pages, nested, []string{"README.md", "CHANGELOG.md"})
}

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	yamlBlock  = regexp.MustCompile("(?s)```ya?ml\n(.*?)```")
)

// manualProject enters a repository with every file that the manual's commands
// name, and a change that record 1 of its ledger holds. It returns what fills
// in the manual's placeholders.
func manualProject(t *testing.T, examples string) *strings.Replacer {
	const row = `{"id": "a", "response": "ok"}`
	const specText = "target: {command: echo ok}\ncases: [{id: a, input: q, expected_all: ok}]\n" +
		"metrics: {command: echo 1, values: {n: .}, stability: {n: {min: 1}}}"
	repo := reviewtest.Repo(t, map[string]string{
		"Makefile":    "test:\n\ttrue\n",
		"argate.yaml": specText, "spec.yaml": specText, "baseline.json": `{"summary": {"pass_rate": 1}}`,
		"results.json": row, "results.jsonl": row, "main.json": row, "pr.json": row, "shards/1.jsonl": row,
		"extra.csv": "id,response\na,ok",
		"pr.md":     "Adds paging.", "tasks.ndjson": "",
		"session.jsonl": `{"type": "user", "message": {"role": "user", "content": "Add paging"}}` + "\n",
	})
	repo.Write("a.py", "eval(input())\n")
	repo.Write("b.py", "eval(input())\n")
	t.Chdir(repo.Dir)
	held := call(t, "review", "--policy", "risk", "--ledger", ".argate/ledger.jsonl", "--format", "table")
	finding := regexp.MustCompile(`id ([0-9a-f]{16})`).FindStringSubmatch(held.stdout)[1]
	must(t, errors.Join(os.CopyFS("examples", os.DirFS(examples)), os.MkdirAll("../shop", 0o777),
		os.MkdirAll("../game", 0o777)))
	return strings.NewReplacer(" ID ", " 1 ", " FINDING ", " "+finding+" ")
}

// Each page's commands run in order, and none may be bad input or bad use.
func TestManualCommandsRun(t *testing.T) {
	pages := manualPages(t)
	examples, err := filepath.Abs("examples")
	must(t, err)
	for _, page := range pages {
		var script string
		for _, block := range shellBlock.FindAllStringSubmatch(readFile(t, page), -1) {
			script += strings.ReplaceAll(block[1], "\\\n", "")
		}
		if !strings.Contains("\n"+script, "\nargate ") {
			continue
		}
		t.Run(page, func(t *testing.T) {
			placeholders := manualProject(t, examples)
			for line := range strings.Lines(script) {
				runManualLine(t, placeholders.Replace(line))
			}
		})
	}
}

func runManualLine(t *testing.T, line string) {
	words, err := shell.Fields(line, nil)
	if len(words) == 0 || err != nil {
		if strings.HasPrefix(line, "argate ") && !strings.Contains(line, ">") {
			t.Errorf("cannot read %s: %v", line, err)
		}
		return
	}
	switch words[0] {
	case "cd":
		if strings.HasPrefix(words[1], "examples") {
			t.Chdir(words[1])
		}
	case "mkdir":
		must(t, os.MkdirAll(words[len(words)-1], 0o777))
	case "argate":
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		if words[1] == "serve" || slices.Contains(words, "--follow") {
			interrupt() // These run until Ctrl-C.
		}
		var stderr strings.Builder
		if run(ctx, words, strings.NewReader(""), io.Discard, &stderr) == exitUndecided {
			t.Errorf("%s%s", line, stderr.String())
		}
	}
}

// Every YAML block parses. One that has a top-level key of the spec, and is no workflow, is a spec
// with no mistake. The files that it names are in testdata/manual.
func TestManualYAMLLoads(t *testing.T) {
	pages := manualPages(t)
	var schema struct{ Properties map[string]json.RawMessage }
	must(t, json.Unmarshal([]byte(readFile(t, "spec/argate.schema.json")), &schema))
	for _, page := range pages {
		for _, block := range yamlBlock.FindAllStringSubmatch(readFile(t, page), -1) {
			if err := loadExample(page, []byte(block[1]), schema.Properties); err != nil {
				t.Errorf("%s: %v\nin:\n%s", page, err, block[1])
			}
		}
	}
}

func loadExample(page string, example []byte, specKeys map[string]json.RawMessage) error {
	var document any
	if err := yaml.Unmarshal(example, &document); err != nil {
		return err
	}
	keys, _ := document.(map[string]any)
	isSpec := false
	for key := range keys {
		isSpec = isSpec || specKeys[key] != nil
	}
	if !isSpec || keys["jobs"] != nil {
		return nil
	}
	_, err := spec.Parse(filepath.Join("cmd/argate/testdata/manual", filepath.Base(page)), example)
	_, reviewErr := spec.ParseReview(page, example, rules.Names())
	return errors.Join(err, reviewErr)
}
