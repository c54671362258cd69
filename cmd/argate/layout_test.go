package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// ours starts the name of each of our packages below, and a name covers the packages under it.
const ours = "./"

var leaves = []string{"./internal/input", "./internal/text", "./internal/system"}

// importRules keep imports pointing one way. They do not apply to tests.
var importRules = []struct{ from, never, except []string }{
	{from: leaves, never: []string{"."}, except: leaves},
	{from: []string{"./internal/stats"}, never: []string{"."}, except: []string{"./internal/stats"}},
	{from: []string{"./spec"}, never: []string{"."}, except: append([]string{"./internal/check"}, leaves...)},
	{from: []string{"./scoring"}, never: []string{"./internal/gate", "./internal/history"}},
	{from: []string{"./internal/gate"}, never: []string{
		"os", "net", "io/fs", "syscall", "./internal/system", "./internal/target", "./internal/check/judge",
		"./internal/history", "./internal/report", "./report",
	}},
	{from: []string{"./internal/ledger"}, never: []string{"./internal/review", "./internal/metrics"}},
	{from: []string{"./internal/review"}, never: []string{"./internal/metrics"}},
	{from: []string{"./internal/metrics"}, never: []string{"./internal/review"}},
}

func TestImportsPointOneWay(t *testing.T) {
	const module = "github.com/argate/argate/"
	must(t, fs.WalkDir(os.DirFS("../.."), ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), "../../"+file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, line := range parsed.Imports {
			imported := strings.Replace(strings.Trim(line.Path.Value, `"`), module, ours, 1)
			for _, rule := range importRules {
				if isUnder(ours+file, rule.from) && isUnder(imported, rule.never) && !isUnder(imported, rule.except) {
					t.Errorf("%s must not import %s", file, imported)
				}
			}
		}
		return nil
	}))
}

func isUnder(name string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") })
}
