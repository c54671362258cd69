package experiment

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	snapshots = strings.Fields("__snapshots__ snapshots golden goldens *.snap *.snapshot *.golden *.golden.* *.ambr " +
		"*.approved.* *.verified.* *.expected *.expected.*")
	testData = append(strings.Fields("fixtures test-data test_data test-fixtures cassettes"), snapshots...)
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
	scripts := process.Scripts(d.Config.Commands["test"], d.Change.Root)
	isTest := func(f *change.File, path string) bool {
		return path != "" && (source.RoleOf(path, nil) == source.Test || change.Matches(runnerFiles, path) ||
			change.Matches(testData, path) && source.LanguageOf(path) == source.Other ||
			slices.Contains(scripts, filepath.Join(d.Change.Root, path)) && filepath.Ext(path) == ".sh" ||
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
