package rules

import "testing"

func TestRemovedExports(t *testing.T) {
	const project, manifest = "[project]\nname = \"p\"\n", `{"main": "index.js"}`
	library := func(init string) files {
		return files{"pyproject.toml": project, "p/__init__.py": init, "p/_a.py": "def f(): pass\ndef g(): pass\n"}
	}
	index := func(text string) files { return files{"package.json": manifest, "index.js": text} }
	checkInspection(t, only("removed-export"), []changeCase{
		{fires, "a type with its methods", files{"a.go": "package a\ntype T int\nfunc (T) F() {}\n"},
			files{"a.go": "package a\n"}},
		{quiet, "moved", files{"a.go": "package a\nfunc F() {}\n"}, files{"b.go": "package a\n\nfunc F() { F() }\n"}},
		{quiet, "a program's", files{"a.go": "package main\nfunc F() {}\n"}, files{"a.go": "package main\n"}},
		{fires, "out of __init__", library("from ._a import f, g\n"), library("from ._a import f\n")},
		{quiet, "rewrapped", library("from ._a import f, g\nimport os\n"),
			library("from ._a import (\n  f,\n  g,\n)\n")},
		{fires, "out of an index", index("export { f, g as h } from './a'\n"), index("export { f } from './a'\n")},
		{quiet, "a wildcard", index("export { f } from './a'\n"), index("export * from './a'\n")},
	})
}
