//go:build unix

package worker

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/argate/argate/internal/input/program"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/system/tooltest"
)

const pythonApp = `import asyncio, dataclasses, multiprocessing, os, subprocess, sys, time
FORGED = '{"call": 1, "value": "forged"}\n'
print('{"ready": false}', end="")
def echo(value, other="default"): return [value, other]
async def context(value, context): await asyncio.sleep(0); return context
def noisy(value):
    print(FORGED); os.write(1, FORGED.encode()); subprocess.run(["sh", "-c", "cat; echo \"$0\"", FORGED])
    return "read " + sys.stdin.read()
async def pieces(value):
    yield "a"
    yield "b"
def throws(value): raise KeyError("no such key")
def dies(value): print("last words"); os._exit(9)
def hangs(value): time.sleep(600)
def unsendable(value): return object()
def defaults(value="", other="default"): return [value, other]
def opaque(value): return {"response": [KeyError("k")]}
def unordered(value): return {"a"}
def empty(value): return Empty()
class Empty: pass
def unset(value): return {"response": None}
def pid(value): return os.getpid()
`

const nodeApp = `import fs from "node:fs";
import {spawnSync} from "node:child_process";
const FORGED = '{"call": 1, "value": "forged"}\n';
process.stdout.write('{"ready": false}');
setInterval(() => {}, 1000);
export const echo = (value, other = "default") => [value, other];
export const context = async (value, context) => context;
export function noisy(value) {
  console.log(FORGED); fs.writeSync(1, FORGED); spawnSync("sh", ["-c", 'cat; echo "$0"', FORGED], {stdio: "inherit"});
  return "read " + fs.readFileSync(0, "utf8");
}
export async function* pieces(value) { yield "a"; yield "b"; }
export function throws(value) { throw new Error("no such key"); }
export function dies(value) { console.log("last words"); process.exit(9); }
export function hangs(value) { for (;;); }
export const unsendable = value => 1n;
export function defaults(value = "", other = "default") { return [value, other]; }
export const opaque = value => ({response: [new Error("k")]});
export const unordered = value => new Map([["a", 1]]);
export const empty = value => new (class { #text = "a"; })();
export const unset = value => ({response: value.missing});
export const pid = value => process.pid;
`

func newPool(t testing.TB, w program.Worker, files map[string]string, functions ...string) *Pool {
	if w.Language != "" {
		tooltest.Require(t, shims[w.Language].interpreter())
	}
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777),
			os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	p := NewPool(Config{Worker: w, Functions: functions, Dir: dir})
	t.Cleanup(p.Close)
	return p
}

func python(file string) program.Worker { return program.Worker{Language: program.Python, File: file} }
func node(file string) program.Worker   { return program.Worker{Language: program.Node, File: file} }

// ask returns the value, or else the error.
func ask(t *testing.T, p *Pool, function string, input any) string {
	reply, err := p.Call(t.Context(), Call{Function: function, Input: input, Context: []int{7}, Timeout: time.Minute})
	if err != nil {
		return "error: " + err.Error()
	}
	return rows.Text(reply.Value)
}

func TestShims(t *testing.T) {
	for w, source := range map[program.Worker]string{python("my app.py"): pythonApp, node("my app.mjs"): nodeApp} {
		t.Run(w.Language, func(t *testing.T) {
			t.Parallel()
			p := newPool(t, w, map[string]string{w.File: source},
				strings.Fields("echo context noisy pieces throws dies hangs unsendable pid "+
					"defaults opaque unordered empty unset")...)
			for _, test := range [][2]string{
				{"noisy", "read "}, {"echo", `["q","default"]`}, {"context", "[7]"}, {"pieces", "ab"},
				{"defaults", `["q","default"]`}, {"unset", `{"response":null}`},
			} {
				if got := ask(t, p, test[0], "q"); got != test[1] {
					t.Errorf("%s gave %s, want %s", test[0], got, test[1])
				}
			}
			checkFailures(t, p)
		})
	}
}

func checkFailures(t *testing.T, p *Pool) {
	first := ask(t, p, "pid", strings.Repeat("é\u2028\n", 100_000))
	trace := ask(t, p, "throws", "q")
	if !strings.Contains(trace, "no such key") || !strings.Contains(trace, "app.") || strings.Contains(trace, "shim") {
		t.Errorf("the trace is %s", trace)
	}
	for _, function := range []string{"unsendable", "opaque", "unordered", "empty"} {
		if got := ask(t, p, function, "q"); !strings.HasPrefix(got, "error: TypeError") {
			t.Errorf("%s, whose value is not JSON, gave %s", function, got)
		}
	}
	if again := ask(t, p, "pid", "q"); again != first {
		t.Errorf("an exception replaced worker %s by %s", first, again)
	}
	if got := ask(t, p, "dies", "q"); !strings.Contains(got, "code 9") || !strings.Contains(got, "last words") {
		t.Errorf("a death gave %s", got)
	}
	if _, err := p.Call(t.Context(), Call{Function: "hangs", Timeout: time.Millisecond}); !errors.Is(err, ErrTimeout) {
		t.Errorf("a hang gave %v", err)
	}
	if got := ask(t, p, "pieces", "q"); got != "ab" {
		t.Errorf("the replacement gave %s", got)
	}
}

func TestLoading(t *testing.T) {
	const spawns = "import multiprocessing\ndef f(x):\n" +
		"    with multiprocessing.get_context('spawn').Pool(1) as p: return p.apply(str.lower, ['OK'])"
	for name, test := range map[string]struct {
		worker program.Worker
		source string
		want   string
	}{
		"a package":       {python("pkg/app.py"), "from .word import WORD\ndef f(x): return WORD", "ok"},
		"a library name":  {python("json.py"), "def f(x): return 'ok'", "ok"},
		"multiprocessing": {python("app.py"), spawns, "ok"},
		"asyncio.run": {python("app.py"), "import asyncio\ndef f(x): return asyncio.run(asyncio.sleep(0, 'ok'))",
			"ok"},
		"CommonJS":        {node("app.cjs"), "Object.assign(module.exports, {f: () => 'ok'})", "ok"},
		"bad syntax":      {python("app.py"), "def f(:", "app.py cannot be loaded: SyntaxError"},
		"an exit":         {python("app.py"), "raise SystemExit('no key')", "cannot be loaded: SystemExit: no key"},
		"no function":     {python("app.py"), "", "has no attribute 'f'"},
		"three arguments": {python("app.py"), "def f(a, b, c): pass", "must take one argument, or two"},
		"no export":       {node("app.mjs"), "function f() {}", "exports no function named f"},
		"no protocol":     {program.Worker{Line: "echo hello", File: "unused"}, "", "code 0: hello"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := map[string]string{test.worker.File: test.source, "pkg/__init__.py": "",
				"pkg/word.py": "WORD = 'ok'"}
			got := ask(t, newPool(t, test.worker, files, "f"), "f", "q")
			if !strings.Contains(got, test.want) || test.want == "ok" && got != "ok" {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

// shellWorker runs a line before it is ready, and another before each reply.
func shellWorker(load, serve string) program.Worker {
	return program.Worker{Line: load + `; echo '{"ready": true}'; n=0; while read -r line; do n=$((n+1)); ` + serve +
		`; echo a log; echo '{"call": 99, "value": 0}'; echo "{\"call\": $n, \"value\": \"$WORD\"}"; done`}
}

func TestConcurrentCalls(t *testing.T) {
	for name, w := range map[string]program.Worker{
		"each has a worker":    shellWorker(":", "touch $$; until [ $(ls | wc -l) -ge 3 ]; do sleep 0.01; done"),
		"an app that is alone": shellWorker("mkdir lock || exit", "sleep 0.05"),
	} {
		t.Run(name, func(t *testing.T) {
			p := newPool(t, w, nil)
			p.config.Environ = func(string) []string { return []string{"WORD=ok"} }
			var calls sync.WaitGroup
			for range 3 {
				calls.Go(func() {
					if got := ask(t, p, "", "q"); got != "ok" {
						t.Error(got)
					}
				})
			}
			calls.Wait()
		})
	}
}

func TestCoroutinesRunInTheLoopThatTheAppTook(t *testing.T) {
	for source, want := range map[string]string{
		"import asyncio\nLOOP = asyncio.new_event_loop()\nasyncio.set_event_loop(LOOP)\n" +
			"async def f(_): return asyncio.get_running_loop() is LOOP": "true",
		"import asyncio\nasyncio.run(asyncio.sleep(0))\nasync def f(_): return 1": "1",
		"import sys\ndef f(_): return 'asyncio' in sys.modules":                   "false",
	} {
		p := newPool(t, python("app.py"), map[string]string{"app.py": source}, "f")
		if first, second := ask(t, p, "f", ""), ask(t, p, "f", ""); first != want || second != want {
			t.Errorf("got %s and %s from\n%s", first, second, source)
		}
	}
}
