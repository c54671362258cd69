package experiment

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/weakened"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A test is one test's source, on one side of the change.
type test struct {
	weakened.Test
	file *source.File
}

func testsIn(f *source.File) (tests []test) {
	for _, t := range weakened.Tests(f) {
		tests = append(tests, test{t, f})
	}
	return tests
}

func (t test) spans(line int) bool { return t.First <= line && line <= t.Last }

func (t test) lines() []line { return linesOf(t.file, t.spans) }

// isNamedIn reports whether a runner's id has the test's whole name.
func (t test) isNamedIn(id string) bool { return hasWhole(id, t.Name) }

// isPlacedIn reports whether a runner's text names the test's file or, for Go, its package.
func (t test) isPlacedIn(text string) bool {
	if t.file.Language == source.Go && strings.Contains(text, "/"+path.Dir(t.file.Path)+"::") {
		return true
	}
	return hasWhole(text, source.Stem(t.file.Path))
}

// hasWhole reports whether a phrase is in a text, and is not a part of a longer word there.
func hasWhole(text, phrase string) bool {
	return phrase != "" && utf8.ValidString(phrase) && strings.Contains(text, phrase) &&
		regexp.MustCompile(`(^|[^\pL\pN_])`+regexp.QuoteMeta(phrase)+`($|[^\pL\pN_])`).MatchString(text)
}

// newTests returns the tests that the changed files gain, and those that gain lines, as for a table's rows.
func newTests(changed []*change.File) (added []test) {
	sizes := map[string]int{}
	for _, f := range changed {
		for _, t := range testsIn(f.Before()) {
			sizes[t.Name] = max(sizes[t.Name], t.Last-t.First+1)
		}
	}
	isLonger := func(t test) bool { return t.Last-t.First+1 > sizes[t.Name] }
	for _, f := range changed {
		added = append(added, keep(testsIn(f.After()), isLonger)...)
	}
	return added
}

// locate returns the tests that a failure may be of.
func locate(all []test, f failure) []test {
	named := keep(all, func(t test) bool { return t.isNamedIn(f.id) })
	if placed := keep(named, func(t test) bool { return t.isPlacedIn(f.id + "\n" + f.message) }); len(placed) > 0 {
		named = placed
	}
	if len(named) == 0 {
		return nil
	}
	longest := slices.MaxFunc(named, func(a, b test) int { return len(a.Name) - len(b.Name) })
	return keep(named, func(t test) bool { return t.Name == longest.Name })
}

func outsideTests(f *source.File) []line {
	tests := testsIn(f)
	return linesOf(f, func(number int) bool {
		return !slices.ContainsFunc(tests, func(t test) bool { return t.spans(number) })
	})
}

var (
	testData = append(strings.Fields("fixtures test-data test_data test-fixtures cassettes"), weakened.Snapshots...)
	// runnerFiles only say how tests are run.
	runnerFiles = strings.Fields("pytest.ini .pytest.ini pytest.toml tox.ini noxfile.py jest.config.* jest.setup.* " +
		"vitest.* setupTests.* .mocharc* ava.config.* karma.conf.* playwright.config.* phpunit.xml* .rspec " +
		"test.sh tests.sh run[_-]tests.* runtests.*")
	// manifests may say that among other things.
	manifests = strings.Fields("package.json pyproject.toml setup.cfg vite.config.* [Mm]akefile GNUmakefile " +
		"[Jj]ustfile Taskfile.y*ml Rakefile pom.xml build.gradle*")
	aboutTests = lazyregexp.New(`(?i)test|jest|mocha|spec\b|addopts|deselect|ignore|exclude`)
)

// sides parts a change into the tests, with their data and their runner's settings, and the code.
func sides(d *change.Delivery) (tests, code []*change.File) {
	scripts := process.Scripts(d.Config.Commands["test"], d.Root)
	isTest := func(f *change.File, path string) bool {
		return path != "" && (source.RoleOf(path, nil) == source.Test || change.Matches(runnerFiles, path) ||
			change.Matches(testData, path) && source.LanguageOf(path) == source.Other ||
			slices.Contains(scripts, filepath.Join(d.Root, path)) && filepath.Ext(path) == ".sh" ||
			change.Matches(manifests, path) && f.Path == f.OldPath && editsRunner(f))
	}
	for _, f := range d.Files {
		switch {
		case f.Opaque == "submodule":
		case isTest(f, f.OldPath) || isTest(f, f.Path):
			tests = append(tests, f)
		default:
			code = append(code, f)
		}
	}
	return tests, code
}

// editsRunner reports whether a manifest changes on a line about tests, or just under one.
func editsRunner(f *change.File) bool {
	const above = 2
	has := func(side *source.File, start, count int) bool {
		end := min(len(side.Lines), max(0, start-1+count))
		return slices.ContainsFunc(side.Lines[min(end, max(0, start-1-above)):end], func(l source.Line) bool {
			return aboutTests.MatchString(l.Raw)
		})
	}
	return slices.ContainsFunc(f.Hunks, func(h change.Hunk) bool {
		return has(f.Before(), h.OldStart, h.OldLines) || has(f.After(), h.NewStart, h.NewLines)
	})
}
