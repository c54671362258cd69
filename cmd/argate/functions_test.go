//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/argate/argate/internal/system/tooltest"
)

const functionsApp = `def answer(question, context):
    open("called", "w").close()
    return {"response": f"{context['vars']['name']} {len(context['messages'])}", "cost_usd": 0.5}
def names(result, case): return result["response"].startswith(case["vars"]["name"])
def says(result, case): return case["vars"]["says"]
`

func expect(t *testing.T, exit int, text string, args ...string) {
	t.Helper()
	if got := call(t, args...); got.exit != exit || !strings.Contains(got.stdout+got.stderr, text) {
		t.Errorf("%v: want exit %d and %q, got %v", args, exit, text, got)
	}
}

func TestFunctionReadsVarsAndMessages(t *testing.T) {
	tooltest.Require(t, "python3")
	enter(t, map[string]string{"app.py": functionsApp, "argate.yaml": `
target: {python: "app.py:answer"}
cases:
  - id: a
    vars: {name: Ada}
    turns:
      - {input: one, checks: [equals: Ada 1]}
      - {input: two, checks: [equals: Ada 3, python: "app.py:names"]}
`})
	expect(t, 0, "", "test")
	expect(t, 0, "1 call", "run", "--output", "out.jsonl")
	expect(t, 0, "1 answer kept", "run", "--output", "out.jsonl", "--resume")
	must(t, os.WriteFile("app.py", []byte(functionsApp+"# edited\n"), 0o666))
	expect(t, 0, "1 outdated row dropped", "run", "--output", "out.jsonl", "--resume")
}

func TestWhatAFunctionCheckReturns(t *testing.T) {
	tooltest.Require(t, "python3")
	for returned, want := range map[string]string{
		"true": "", "{score: 0.1}": "", "false": "The check failed", "fail": "The check failed",
		"{pass: false, reason: rude}": "rude", "too long": "must return true", "0": "must return true",
		"{ok: false}": "must return true",
	} {
		enter(t, map[string]string{
			"app.py": functionsApp, "out.jsonl": `{"id": "a", "response": "x"}`,
			"argate.yaml": `cases: [{id: a, vars: {says: ` + returned + `}, checks: [python: "app.py:says"]}]`,
		})
		expect(t, min(len(want), 1), want, "evaluate", "--results", "out.jsonl")
	}
}

func TestOnlyWhatATargetCanReadMakesItStale(t *testing.T) {
	tooltest.Require(t, "python3")
	const specText = `target: {python: "app.py:%s"}
cases: [{id: a, input: q, vars: {limit: %d}, checks: [python: "checks.py:short"]}]`
	const short = "def short(result, case): return len(result['response']) <= case['vars']['limit']\n"
	enter(t, map[string]string{
		"app.py": "from lib import WORD\ndef one(q): return WORD\ndef two(q, context): return WORD",
		"lib.py": "WORD = 'good'", "checks.py": short,
	})
	for function, exit := range map[string]int{"one": 1, "two": 2} {
		must(t, os.WriteFile("argate.yaml", fmt.Appendf(nil, specText, function, 9), 0o666))
		expect(t, 0, "", "test")
		must(t, os.WriteFile("checks.py", []byte(short+"# "+function), 0o666))
		expect(t, 0, "Made no call", "evaluate")
		must(t, os.WriteFile("argate.yaml", fmt.Appendf(nil, specText, function, 1), 0o666))
		expect(t, exit, "", "evaluate")
	}
	expect(t, 1, "", "test")
	must(t, os.WriteFile("lib.py", []byte("WORD = 'x'"), 0o666))
	expect(t, 2, "code before it was edited", "evaluate")
}

func TestAssertionsFailAndExceptionsKeepTheirTrace(t *testing.T) {
	tooltest.Require(t, "python3")
	tooltest.Require(t, "node")
	enter(t, map[string]string{
		"c.py":  "def asserts(r): assert False, 'too rude'\ndef throws(r):\n    return 1 + {}['gone']",
		"c.mjs": "import assert from 'node:assert'; export const asserts = r => assert(false, 'too curt');",
		"argate.yaml": `target: {command: cat}
cases:
  - {id: a, input: q, checks: [python: "c.py:asserts"]}
  - {id: b, input: q, checks: [node: "c.mjs:asserts"]}
  - {id: c, input: q, checks: [python: "c.py:throws"]}`,
	})
	expect(t, 1, `"failed_cases": 2`, "test")
	expect(t, 0, "too rude", "show", "a")
	expect(t, 0, "too curt", "show", "b")
	got := call(t, "show", "c", "--format", "table").stdout
	if !strings.Contains(got, `"KeyError: 'gone'"`) || strings.Contains(got, "^") ||
		!strings.Contains(got, "\n    File \"c.py\", line 3, in throws\n") {
		t.Error(got)
	}
}

func TestCodeThatCannotLoadStopsEveryCall(t *testing.T) {
	tooltest.Require(t, "python3")
	const specText = `targets: {a: {python: "app.py:answer"}, b: {python: "app.py:%s"}}
cases: [{id: a, input: q, vars: {name: Ada}, checks: [python: "app.py:%s"]}]`
	enter(t, map[string]string{
		"app.py": functionsApp, "out.jsonl": `{"id": "a", "response": "x"}`,
		"target.yaml": fmt.Sprintf(specText, "missing", "names"),
		"check.yaml":  fmt.Sprintf(specText, "names", "missing"),
	})
	for _, line := range []string{
		"test --spec target.yaml --target b", "test --spec target.yaml --target a --control b",
		"run --spec target.yaml --target b --output new.jsonl", "compare --spec target.yaml",
		"test --spec check.yaml --target a", "compare --spec check.yaml",
		"evaluate --spec check.yaml --results out.jsonl",
	} {
		expect(t, 2, "app.py cannot be loaded: AttributeError", strings.Fields(line)...)
	}
	if _, err := os.Stat("called"); err == nil {
		t.Error("the target was called")
	}
}

func TestNoWorkerOutlivesAKill(t *testing.T) {
	enter(t, map[string]string{"argate.yaml": `
target:
  type: worker
  command: |
    echo '{"ready": true}'; read -r call; exec 3>alive; sleep 3600 & echo >&3; sleep 3600
cases: [{id: a, input: q, expected_all: a}]`})
	must(t, syscall.Mkfifo("alive", 0o600))
	argate := exec.Command("argate", "test")
	must(t, argate.Start())
	alive, err := os.Open("alive")
	must(t, err)
	defer alive.Close()
	_, err = alive.Read(make([]byte, 1))
	must(t, err)
	must(t, argate.Process.Kill())
	_ = argate.Wait()
	_, err = io.ReadAll(alive) // It returns once the worker and its child are gone.
	must(t, err)
}

// BenchmarkPythonFunction times the whole command on 1,000 cases, loading included.
func BenchmarkPythonFunction(b *testing.B) {
	tooltest.Require(b, "python3")
	b.Chdir(b.TempDir())
	var specText strings.Builder
	specText.WriteString("target: {python: 'app.py:answer'}\ncases:\n")
	for i := range 1000 {
		fmt.Fprintf(&specText, "- {id: c%d, input: q%d, expected_all: good}\n", i, i)
	}
	must(b, os.WriteFile("argate.yaml", []byte(specText.String()), 0o666))
	must(b, os.WriteFile("app.py", []byte("def answer(question): return 'good'"), 0o666))
	measure(b, "test")
}
