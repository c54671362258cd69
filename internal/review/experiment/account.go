package experiment

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/weakened"
	"github.com/argate/argate/internal/review/source"
)

// An account is what a change shows its reader of why a test of the base should fail.
type account struct {
	changed []*change.File
	// old has every test of the base, and now those of the changed files.
	old, now []test
	// subjects are the names of the product's functions, and reshaped those that lose their signature.
	subjects, reshaped words
	// arrived and departed are the words that a file of the product takes up, or gives up.
	arrived, departed words
	// around has the edits to each file of tests outside its tests, or to the whole of any other file.
	around      map[*change.File]edit
	description string
}

func newAccount(ctx context.Context, l *lab) (*account, error) {
	base, err := l.BaseFiles(ctx, func(name string) bool {
		return source.LanguageOf(name) != source.Other && source.RoleOf(name, nil) <= source.Test
	})
	a := &account{
		changed: l.tests, description: l.Title + "\n" + l.Body, around: map[*change.File]edit{},
		subjects: words{}, reshaped: words{}, arrived: words{}, departed: words{},
	}
	for _, name := range slices.Sorted(maps.Keys(base)) {
		f := l.asRenamed(name, base[name])
		if a.old = append(a.old, testsIn(f)...); f.Role == source.Product {
			for _, fn := range f.Functions {
				a.subjects[fn.OwnName()]++
			}
		}
	}
	for _, f := range l.tests {
		a.now = append(a.now, testsIn(f.After())...)
		a.around[f] = edit{outsideTests(l.asRenamed(f.OldPath, f.Old)), outsideTests(f.After())}
	}
	for _, f := range l.code {
		if !change.Matches([]string{"*.md", "*.rst", "docs"}, f.Name()) && f.After().Role != source.Generated {
			a.readProduct(l.asRenamed(f.OldPath, f.Old), f.After())
		}
	}
	return a, err
}

func (a *account) readProduct(before, after *source.File) {
	e, locals := edit{linesOf(before, everyLine), linesOf(after, everyLine)}, weakened.Locals(after)
	for _, w := range keep(e.newWords(), func(w string) bool { return !locals[w] }) {
		a.arrived[w]++
	}
	for _, text := range textsOf(e.gained()) { // A key may be written in a new place.
		if key := strings.Trim(text, `"`); key != text && !isNumber(key) {
			a.arrived[key]++
		}
	}
	for _, w := range e.goneWords() {
		a.departed[w]++
	}
	kept := map[string]bool{}
	for _, fn := range after.Functions {
		kept[signature(after, fn)] = true
	}
	for _, fn := range before.Functions {
		if !kept[signature(before, fn)] {
			a.reshaped[fn.OwnName()]++
		}
	}
}

func (a *account) isSubject(name string) bool { return a.subjects[name] > 0 }

// signature is a function's name and the words of its header, however they are laid out.
func signature(in *source.File, fn source.Function) string {
	text := fn.Name
	for i := min(fn.BodyStart, len(in.Tokens)) - 1; i >= 0 && in.Tokens[i].Line >= fn.Start; i-- {
		if in.Tokens[i].Kind != source.Punct {
			text += " " + plain(in.Tokens[i])
		}
	}
	return text
}

// successor returns the lines of what a test has become: its namesake, or else the new test most like it.
func (a *account) successor(old test) (best []line) {
	file := a.changeOf(old)
	if file == nil {
		return old.lines()
	}
	successors := keep(a.now, func(t test) bool { return t.Name == old.Name && t.file.Path == file.Path })
	if len(successors) == 0 {
		successors = keep(a.now, func(t test) bool {
			return t.Name == old.Name || !slices.ContainsFunc(a.old, func(o test) bool { return o.Name == t.Name })
		})
	}
	own, bestScore := wordsOf(old.lines()), -1
	for _, t := range successors {
		lines := t.lines()
		shared := len(own) - len(own.beyond(wordsOf(lines)))
		if shared > bestScore && (t.Name == old.Name || 2*shared >= len(own)) {
			best, bestScore = lines, shared
		}
	}
	return best
}

func (a *account) changeOf(t test) *change.File {
	if at := slices.IndexFunc(a.changed, func(f *change.File) bool { return f.OldPath == t.file.Path }); at >= 0 {
		return a.changed[at]
	}
	return nil
}
