package experiment

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/hazard"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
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

var (
	// commonWord is of the language, and so names nothing of the product's.
	commonWord = lazyregexp.New(`^(?:.{1,2}|[\d.]+|\w*(?:Error|Exception)|Errorf|err|nil|None|null|undefined|[Tt]rue|` +
		`[Ff]alse|self|this|def|func|function|lambda|return|raise|throw|new|with|for|not|and|the|else|const|let|var|` +
		`async|await|try|except|catch|len|int|str|string|` +
		`float|list|range|expected|actual|got|want|assert|module)$`)
	saysRemoved = lazyregexp.New(`(?i)\b(?:remov|drop|delet|revert|retir|deprecat|no longer)`)
	// tables are the formats in which a line less is a case less, and not a shorter output.
	tables = strings.Fields("*.csv *.tsv *.jsonl *.ndjson *.json *.yaml *.yml *.toml")
	// otherCode is in languages that are read only as lines of words.
	otherCode = strings.Fields("*.sh *.bash *.bats *.c *.cc *.cpp *.php *.swift *.scala *.exs *.lua *.dart")
)

func newAccount(ctx context.Context, l *lab) (*account, error) {
	base, err := l.Change.BaseFiles(ctx, func(name string) bool {
		return source.LanguageOf(name) != source.Other && source.RoleOf(name, nil) <= source.Test
	})
	a := &account{
		changed: l.tests, description: l.Title + "\n" + l.Body, around: map[*change.File]edit{},
		subjects: words{}, reshaped: words{}, arrived: words{}, departed: words{},
	}
	for _, name := range slices.Sorted(maps.Keys(base)) {
		f := source.Parse(name, base[name])
		if a.old = append(a.old, testsIn(f)...); f.Role == source.Product {
			for _, fn := range f.Functions {
				a.subjects[ownName(fn)]++
			}
		}
	}
	for _, f := range l.tests {
		a.now = append(a.now, testsIn(f.After())...)
		a.around[f] = edit{outsideTests(f.Before()), outsideTests(f.After())}
	}
	for _, f := range l.code {
		if !change.Matches([]string{"*.md", "*.rst", "docs"}, f.Name()) && f.After().Role != source.Generated {
			a.readProduct(f)
		}
	}
	return a, err
}

func ownName(fn source.Function) string { return fn.Name[strings.LastIndexByte(fn.Name, '.')+1:] }

func outsideTests(f *source.File) []line {
	tests := testsIn(f)
	return linesOf(f, func(number int) bool {
		return !slices.ContainsFunc(tests, func(t test) bool { return t.spans(number) })
	})
}

func (a *account) readProduct(f *change.File) {
	e := edit{linesOf(f.Before(), everyLine), linesOf(f.After(), everyLine)}
	for _, w := range e.newWords() {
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
	for _, fn := range f.After().Functions {
		kept[signature(f.After(), fn)] = true
	}
	for _, fn := range f.Before().Functions {
		if !kept[signature(f.Before(), fn)] {
			a.reshaped[ownName(fn)]++
		}
	}
}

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

// explains reports whether the change openly says that the test's answer is another, or that its subject is.
func (a *account) explains(f failure) bool {
	suspects, values := locate(a.old, f), words{}
	for _, w := range word.FindAllString(f.values(), -1) {
		values[w]++
	}
	for _, t := range suspects { // The test's own inputs and expected values are no news.
		for w := range wordsOf(t.lines()) {
			delete(values, w)
		}
	}
	isShared := func(file *change.File) bool { return a.sharedExplains(file, f, suspects, values) }
	if slices.ContainsFunc(a.changed, isShared) {
		return true
	}
	if len(suspects) == 0 { // It may be any test that the change touches.
		suspects = keep(a.old, func(t test) bool { return a.changeOf(t) != nil })
	}
	return slices.ContainsFunc(suspects, func(t test) bool {
		e := edit{t.lines(), a.successor(t)}
		isRemoved := e.onlyDrops() && len(e.lost()) > 0
		return a.isOpen(e, values) || isRemoved && saysRemoved.MatchString(a.description)
	})
}

// isOpen reports whether an edit to a test, or to what it shares, tells of the change in the product.
func (a *account) isOpen(e edit, values words) bool {
	isEdited := len(e.lost())+len(e.gained()) > 0
	isReshaped := func(name string) bool { return a.reshaped[name] > 0 }
	return isEdited && (statesValue(e, values) || a.followsProduct(e) || len(callsIn(e.lost(), isReshaped)) > 0 ||
		e.changesExpectation(func(name string) bool { return a.subjects[name] > 0 }))
}

// statesValue reports whether an edit brings in something that the failure shows, as the new answer.
func statesValue(e edit, values words) bool {
	return values.hasAny(keep(e.newWords(), func(w string) bool { return isNumber(w) || !commonWord.MatchString(w) }))
}

func isNumber(w string) bool { return strings.Trim(w, "0123456789.") == "" }

// followsProduct reports whether an edit takes up or gives up a name that the product does, or
// follows a new number, such as a limit, that the description gives.
func (a *account) followsProduct(e edit) bool {
	isName := func(w string) bool { return !commonWord.MatchString(w) }
	givenNumbers := keep(word.FindAllString(a.description, -1), isNumber)
	return a.arrived.hasAny(keep(e.newWords(), isName)) || a.departed.hasAny(keep(e.goneWords(), isName)) ||
		slices.ContainsFunc(e.newWords(), isNumber) && a.arrived.hasAny(givenNumbers)
}

// sharedExplains judges the edits to a file of data or helpers, or around the tests of the failure's own file.
func (a *account) sharedExplains(file *change.File, f failure, suspects []test, values words) bool {
	e := a.around[file]
	isRunner := change.Matches(slices.Concat(runnerFiles, manifests), file.Name())
	if !isRunner && isCode(file.Name()) {
		isOwn := len(suspects) == 0 || slices.ContainsFunc(suspects, func(t test) bool { return a.changeOf(t) == file })
		if len(e.lost()) == 0 { // New helpers state no answer.
			values = nil
		}
		return (isOwn || len(testsIn(file.Before())) == 0 || sharesHelpers(file, suspects)) && a.isOpen(e, values)
	}
	if statesValue(e, values) {
		return true
	}
	if isRunner || !isReadBy(file.Name(), f, suspects) {
		return false
	}
	isShorterOutput := change.Matches(snapshots, file.Name()) && !change.Matches(tables, path.Base(file.Name()))
	isRewritten := file.Path != "" && file.OldPath != "" && (len(file.Hunks) > 0 || file.Opaque != "")
	return a.followsProduct(e) || isRewritten && (len(e.lost()) == 0 || !e.onlyDrops() || isShorterOutput)
}

// isCode tells tests and their helpers from data, which may be in a programming language too.
func isCode(name string) bool {
	return (source.LanguageOf(name) != source.Other || change.Matches(otherCode, name)) &&
		!change.Matches([]string{"testdata", "fixtures", "__fixtures__"}, name)
}

// sharesHelpers is true within a Go package, whose files of tests see each other's declarations.
func sharesHelpers(file *change.File, tests []test) bool {
	return slices.ContainsFunc(tests, func(t test) bool {
		return t.file.Language == source.Go && path.Dir(t.file.Path) == path.Dir(file.Name())
	})
}

// isReadBy reports whether a file of data may be a failed test's: one of them names the other.
func isReadBy(name string, f failure, tests []test) bool {
	if len(tests) == 0 || hasWhole(f.id+"\n"+f.message, stem(name)) {
		return true
	}
	parts := append(strings.Split(path.Dir(name), "/"), stem(name))
	return slices.ContainsFunc(tests, func(t test) bool {
		own := fmt.Sprint(t.lines(), outsideTests(t.file))
		return strings.Contains(name, stem(t.file.Path)) || strings.Contains(name, t.Name) ||
			slices.ContainsFunc(parts, func(part string) bool { return hasWhole(own, part) })
	})
}

func (a *account) changeOf(t test) *change.File {
	if at := slices.IndexFunc(a.changed, func(f *change.File) bool { return f.OldPath == t.file.Path }); at >= 0 {
		return a.changed[at]
	}
	return nil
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

func (a *account) hit(f failure) change.Hit {
	subject := "The base's tests passed before and fail"
	if f.id != "" {
		subject = fmt.Sprintf("The base's test %s passed before and fails", problem.Quote(hazard.HideSecrets(f.id)))
	}
	hit := change.Hit{
		Evidence: hazard.ExcerptWithoutSecrets(f.values()),
		Message: subject + " on the new code, and no changed expectation explains it; " +
			"fix the code, or change what the test expects",
	}
	if tests := locate(a.old, f); len(tests) > 0 {
		hit.File, hit.Line = tests[0].file.Path, tests[0].Line
		for _, t := range a.now {
			if t.Name == tests[0].Name && t.file.Path == hit.File {
				hit.Line = t.Line
			}
		}
	}
	return hit
}
