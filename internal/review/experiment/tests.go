package experiment

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/weakened"
	"github.com/argate/argate/internal/review/source"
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
	return hasWhole(text, stem(t.file.Path))
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

func isWordPart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// hasWhole reports whether a phrase is in a text, and is not a part of a longer word there.
func hasWhole(text, phrase string) bool {
	for phrase != "" {
		before, after, isFound := strings.Cut(text, phrase)
		if !isFound {
			break
		}
		if strings.TrimRightFunc(before, isWordPart) == before && strings.TrimLeftFunc(after, isWordPart) == after {
			return true
		}
		text = strings.TrimLeftFunc(after, isWordPart)
	}
	return false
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
