package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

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
	return slices.Concat(pages, nested, []string{"README.md"})
}

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	yamlBlock  = regexp.MustCompile("(?s)```yaml\n(.*?)```")
)

// manualProject enters a repository with every file that the manual's commands
// name, and a change that record 1 of its ledger holds. It returns what fills
// in the manual's placeholders.
func manualProject(t *testing.T, examples string) *strings.Replacer {
	const row = `{"id": "a", "response": "ok"}`
	const specText = "target: {command: echo ok}\ncases: [{id: a, input: q, expected_all: ok}]\n" +
		"metrics: {command: echo 1, values: {n: .}, stability: {n: {min: 1}}}"
	repo := reviewtest.Repo(t, map[string]string{
		"argate.yaml": specText, "spec.yaml": specText, "baseline.json": `{"summary": {"pass_rate": 1}}`,
		"results.json": row, "results.jsonl": row, "main.json": row, "pr.json": row, "shards/1.jsonl": row, "extra.csv": "id,response\na,ok",
		"pr.md": "Adds paging.", "tasks.ndjson": "", "session.jsonl": `{"type": "user", "message": {"role": "user", "content": "Add paging"}}` + "\n",
	})
	repo.Write("a.py", "eval(input())\n")
	repo.Write("b.py", "eval(input())\n")
	t.Chdir(repo.Dir)
	held := call(t, "review", "--policy", "risk", "--ledger", ".argate/ledger.jsonl", "--format", "table")
	finding := regexp.MustCompile(`id ([0-9a-f]{16})`).FindStringSubmatch(held.stdout)[1]
	must(t, errors.Join(os.CopyFS("examples", os.DirFS(examples)), os.MkdirAll("../shop", 0o777), os.MkdirAll("../game", 0o777)))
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

// A YAML block that starts with one of the spec's own keys is a spec with no mistake.
// The files that it names are in testdata/manual.
func TestManualSpecsLoad(t *testing.T) {
	isSpec := regexp.MustCompile(`^(global|defaults|cases|tags|target|judge|prices|results|metrics|review):`)
	for _, page := range manualPages(t) {
		for _, block := range yamlBlock.FindAllStringSubmatch(readFile(t, page), -1) {
			if !isSpec.MatchString(block[1]) {
				continue
			}
			_, err := spec.Parse(filepath.Join("cmd/argate/testdata/manual", filepath.Base(page)), []byte(block[1]))
			_, reviewErr := spec.ParseReview(page, []byte(block[1]), rules.Names())
			if err := errors.Join(err, reviewErr); err != nil {
				t.Errorf("%v\nin:\n%s", err, block[1])
			}
		}
	}
}
