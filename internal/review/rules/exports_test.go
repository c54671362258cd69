package rules

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/reviewtest"
)

type filesOf = map[string]string

// A scenario wants the names that its hits quote, or "skipped".
type scenario struct {
	name          string
	before, after filesOf
	want          string
}

// inLibrary adds the manifests that publish the module a, unless the files have their own.
func inLibrary(files filesOf) filesOf {
	all := filesOf{"package.json": `{"main": "dist/a.js"}`, "pyproject.toml": "[project]\nname = 'a'\n"}
	maps.Copy(all, files)
	return all
}

func check(t *testing.T, rule change.Inspection, scenarios []scenario) {
	t.Helper()
	quotedName := regexp.MustCompile(`"(.+)"`)
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			outcome, err := rule(t.Context(), reviewtest.Delivery(t, inLibrary(s.before), inLibrary(s.after)), 0)
			if err != nil {
				t.Fatal(err)
			}
			var names []string
			for _, hit := range outcome.Hits {
				names = append(names, quotedName.FindStringSubmatch(hit.Message)[1])
			}
			if outcome.Skipped {
				names = append(names, "skipped")
			}
			if got := strings.Join(names, " "); got != s.want {
				t.Errorf("got %q, want %q", got, s.want)
			}
		})
	}
}

const goSample = `package p
func Bare() {}
// Told is documented.
func Told() {}
func private() {}
type Box[T any] struct{}
func (b *Box[T]) Open() {}
func (b *Box[T]) String() string { return "" }
type lid struct{}
func (lid) Lift() {}
`

const pythonSample = `
async def bare(a: int) -> dict[str, int]:
    def inner(): pass
@overload
def told(a: int): ...
def told(a):
    """Documented."""
def _private(): pass
class Box:
    def __init__(self): pass
    def open(self):
        def inner(): pass
class Crate(Box):
    "Documented."
    def open(self): pass
class _Lid:
    def lift(self): pass
`

const scriptSample = `
export async function bare() {}
/**
 * Documented.
 */
export function told(a: string): void;
export function told(a: unknown) {}
function hidden() {}
// eslint-disable-next-line
export const arrow = (a: number): number => a;
export const sum = (1 + 2);
export type Size = number;
export type {Other} from './other';
/** Documented. */
@sealed()
export class Box {
	size = measure(1);
	constructor() {}
	async open() { run() }
	private shut() {}
	#lock() {}
	toString() {}
}
const listed = a => a;
export {listed};
`

func TestUndocumented(t *testing.T) {
	check(t, only("undocumented-export"), []scenario{
		{"Go", nil, filesOf{"a.go": goSample}, "Bare Box Box.Open"},
		{"Python", nil, filesOf{"a.py": pythonSample}, "bare Box Box.open"},
		{"__all__", nil, filesOf{"a.py": "__all__ = ['a']\ndef a(): pass\ndef b(): pass\n"}, "a"},
		{"TypeScript", nil, filesOf{"a.ts": scriptSample}, "bare arrow Size Box.open listed"},
		{"CommonJS", nil, filesOf{"a.js": "function a() {}\nfunction b() {}\nmodule.exports = {a}\n"}, "a"},
		{"moved", filesOf{"a.go": goSample}, filesOf{"a.go": "package p\n", "q/b.go": goSample}, ""},
		{"mended syntax", filesOf{"a.go": goSample + "func ("}, filesOf{"a.go": goSample}, "skipped"},
		{"tests and prose", nil, filesOf{"a_test.go": goSample, "a.md": "text"}, "skipped"},
	})
}

func TestPublicInterface(t *testing.T) {
	const two, def = "export function f() {}\nexport function g() {}\n", "def f(): pass\ndef g(): pass\n"
	check(t, only("undocumented-export"), []scenario{
		{"Go's insides", nil, filesOf{"x/internal/a.go": goSample, "main.go": "package main\nfunc Run() {}\n"}, ""},
		{"private package", nil, filesOf{"package.json": `{"private": true, "main": "a.js"}`, "a.js": two}, ""},
		{"no entry point", nil, filesOf{"src/b.ts": two}, ""},
		{"passed on by name", nil, filesOf{"src/a.ts": "export {g} from './b'", "src/b.ts": two}, "g"},
		{"passed on whole", nil, filesOf{"src/a.ts": "export * from './b/index.js'", "src/b/index.ts": two}, "f g"},
		{"pattern", nil, filesOf{"p/package.json": `{"exports": {"./*": "./dist/*.js"}}`, "p/src/b.ts": two}, "f g"},
		{"Python script", nil, filesOf{"tools/b.py": def}, ""},
		{"Python application", nil, filesOf{"pyproject.toml": "[tool.ruff]\n", "p/__init__.py": def}, ""},
		{"private module", nil, filesOf{"p/__init__.py": "from ._b import g\n", "p/_b.py": def}, "g"},
	})
}

func TestUntested(t *testing.T) {
	check(t, only("untested-export"), []scenario{
		{"Go", nil, filesOf{"a.go": goSample, "a_test.go": "package p\nvar _, _ = Told, Barely\n"}, "Bare"},
		{"Python", nil, filesOf{"a.py": pythonSample, "b.py": "bare()\n", "tests/test_a.py": "told(Box, Crate)\n"},
			"bare"},
		{"TypeScript", nil, filesOf{"a.ts": scriptSample, "a.test.ts": "told(Box, arrow, listed)\n"}, "bare"},
		{"TypedDict", nil, filesOf{"a.py": "class A(t.TypedDict): ...\nclass B(A): ...\nclass C(Base): ...\n"}, "C"},
		{"JavaScript, with an old test", filesOf{"a.test.js": "a()\n"},
			filesOf{"a.test.js": "a()\n", "a.js": "export function a() {}\nexport class B {}\n"}, "B"},
	})
}

func TestDocsNotUpdated(t *testing.T) {
	readme := filesOf{"README.md": "text"}
	check(t, only("docs-not-updated"), []scenario{
		{"added", readme, filesOf{"README.md": "text", "a.go": goSample}, "Bare"},
		{"added in TypeScript", readme, filesOf{"README.md": "text", "a.ts": scriptSample}, "bare"},
		{"removed", filesOf{"README.md": "text", "a.py": pythonSample}, readme, "bare"},
		{"changelog", readme, filesOf{"README.md": "text", "CHANGES.rst": "new", "a.go": goSample}, ""},
		{"no docs", nil, filesOf{"a.go": goSample}, ""},
		{"private", readme, filesOf{"README.md": "text", "internal/a.go": goSample, "_a.py": pythonSample,
			"main.go": "package main\nfunc Run() {}\n"}, ""},
	})
}

// only returns one of the rules that Interface serves.
func only(rule string) change.Inspection {
	return func(ctx context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
		outcome, err := Interface(ctx, d)
		hits := slices.DeleteFunc(outcome.Hits, func(h change.Hit) bool { return h.Rule != rule })
		return change.Outcome{Hits: hits, Skipped: !slices.Contains(outcome.Measured, rule)}, err
	}
}
