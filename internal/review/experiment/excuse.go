package experiment

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/hazard"
	"github.com/argate/argate/internal/review/rules/weakened"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// An excuse is why a failure of the base's test does not hold the change. It follows "since".
type excuse string

const (
	none         excuse = ""
	goneSubject  excuse = "its error names something that the change removes or reshapes"
	newAnswer    excuse = "the tests take up a value that the failure shows"
	newName      excuse = "the tests follow a name that the product gains or loses"
	newNumber    excuse = "the tests follow a number that the title or body gives"
	newSignature excuse = "the tests follow a changed signature"
	newExpected  excuse = "the tests expect something else for the same input"
	newData      excuse = "its data is rewritten"
	saidRemoved  excuse = "it is removed, and the title or body tells of a removal"
	newSetup     excuse = "it ends in an error that its changed set-up may explain"
)

var (
	// commonWord is of the language, and so names nothing of the product's.
	commonWord = lazyregexp.New(`^(?:.{1,2}|[\d.]+|\w*(?:Error|Exception)|Errorf|err|nil|None|null|undefined|true|` +
		`True|false|False|self|this|def|func|function|lambda|return|raise|throw|new|with|for|not|and|the|else|const|` +
		`let|var|async|await|try|except|catch|len|int|str|string|float|list|range|expected|actual|got|want|assert|` +
		`module)$`)
	saysRemoved  = lazyregexp.New(`(?i)\b(?:remov|drop|delet|revert|retir|deprecat|no longer)`)
	expectsError = lazyregexp.New(`(?i)raises|throw|rejects|panics`)
	// tables are the formats in which a line less is a case less, and not a shorter output.
	tables = strings.Fields("*.csv *.tsv *.jsonl *.ndjson *.json *.yaml *.yml *.toml")
	// otherCode is in languages that are read only as lines of words.
	otherCode = strings.Fields("*.sh *.bash *.bats *.c *.cc *.cpp *.php *.swift *.scala *.exs *.lua *.dart")
)

func isName(w string) bool { return !commonWord.MatchString(w) }

func isNumber(w string) bool { return strings.Trim(w, "0123456789.") == "" }

// An inquiry looks for the excuse of one failure.
type inquiry struct {
	*account
	failure
	// suspects are the tests that it may be of, and asked their calls of the product.
	suspects []test
	asked    []call
	// shown has the words of the failure, and news those that are not the test's own inputs and expected values.
	shown, news words
}

// explain returns how the change openly says that the test's answer is another, or that its subject is.
func (a *account) explain(f failure) excuse {
	q := inquiry{account: a, failure: f, suspects: locate(a.old, f), shown: f.words(), news: f.words()}
	for _, t := range q.suspects {
		q.asked = append(q.asked, callsIn(t.lines(), a.isSubject)...)
		for w := range wordsOf(t.lines()) {
			delete(q.news, w)
		}
	}
	if !f.isAssertion() && q.namesGoneSubject() {
		return goneSubject
	}
	suspects := q.suspects
	if len(suspects) == 0 { // It may be any test that the change touches.
		suspects = keep(a.old, func(t test) bool { return a.changeOf(t) != nil })
	}
	for _, t := range suspects {
		if why := q.inTest(edit{t.lines(), a.successor(t)}); why != none {
			return why
		}
	}
	for _, file := range a.changed {
		if why := q.inShared(file); why != none {
			return why
		}
	}
	if !f.isAssertion() && q.mayLackSetup() {
		return newSetup
	}
	return none
}

func (f failure) words() words { return wordsOf([]line{{texts: []string{f.values()}}}) }

// namesGoneSubject reports whether an error names what the test's file uses, and the product removes or reshapes.
func (q inquiry) namesGoneSubject() bool {
	gone := keep(q.shown.beyond(nil), func(w string) bool {
		return q.reshaped[w] > 0 || isName(w) && q.departed[w] > 0
	})
	return slices.ContainsFunc(q.suspects, func(t test) bool {
		return wordsOf(linesOf(t.file, everyLine)).hasAny(gone)
	})
}

// mayLackSetup reports whether a test that crashed goes on with its cases, under another set-up and with no
// stand-in for its subject. The crash may then be the old set-up's, which is too doubtful to hold a change for.
func (q inquiry) mayLackSetup() bool {
	var edits []edit
	for _, t := range q.suspects {
		e := edit{t.lines(), q.successor(t)}
		isReplaced := func(old call) bool { return len(e.otherCases(old)) > 0 }
		if len(e.after) == 0 || slices.ContainsFunc(e.droppedCalls(q.isSubject), isReplaced) {
			return false
		}
		edits = append(edits, e)
	}
	for _, file := range keep(q.changed, q.shares) {
		edits = append(edits, q.around[file])
	}
	return len(q.suspects) == 0 || slices.ContainsFunc(edits, func(e edit) bool { return !e.onlyDrops() }) &&
		!slices.ContainsFunc(edits, func(e edit) bool { return e.mocks(q.asked) })
}

func (q inquiry) inTest(e edit) excuse {
	isErrorCheck := func(l line) bool { return expectsError.MatchString(l.String()) }
	switch {
	case e.onlyDrops() && len(e.lost()) > 0 && saysRemoved.MatchString(q.description):
		return saidRemoved
	case !q.isAssertion() && len(keep(e.after, isErrorCheck)) > len(keep(e.before, isErrorCheck)):
		return newExpected
	}
	return q.inCode(e)
}

// inCode judges an edit to a test, or to the code that it shares.
func (q inquiry) inCode(e edit) excuse {
	// To try another case of a function is not to follow its signature.
	isFollowed := func(old call) bool { return len(e.otherCases(old)) == 0 }
	switch {
	case len(e.lost())+len(e.gained()) == 0:
		return none
	case e.changesExpectation(q.isSubject):
		return newExpected
	case e.mocks(q.asked): // The words of a stand-in say nothing of the product.
		return none
	case q.statesValue(e):
		return newAnswer
	case slices.ContainsFunc(callsIn(e.lost(), func(name string) bool { return q.reshaped[name] > 0 }), isFollowed):
		return newSignature
	}
	return q.followsProduct(e)
}

// statesValue reports whether an edit brings in something that the failure shows, as the new answer.
func (q inquiry) statesValue(e edit) bool {
	return q.news.hasAny(keep(e.newAnswers(q.isSubject), func(w string) bool { return isNumber(w) || isName(w) })) ||
		q.shown.hasAny(keep(e.addedKeys(), isName))
}

// followsProduct finds a name that an edit takes up or gives up as the product does, or
// a new number, such as a limit, that the description gives.
func (a *account) followsProduct(e edit) excuse {
	givenNumbers := keep(word.FindAllString(a.description, -1), isNumber)
	switch {
	case a.arrived.hasAny(keep(append(e.newWords(), e.addedKeys()...), isName)),
		a.departed.hasAny(keep(e.goneWords(), isName)):
		return newName
	case slices.ContainsFunc(e.newWords(), isNumber) && a.arrived.hasAny(givenNumbers):
		return newNumber
	}
	return none
}

func isRunner(name string) bool { return change.Matches(slices.Concat(runnerFiles, manifests), name) }

// shares reports whether the failed test may use a file's data, or the code around its tests.
func (q inquiry) shares(file *change.File) bool {
	switch {
	case isRunner(file.Name()):
		return false
	case !isCode(file.Name()):
		return isReadBy(file.Name(), q.failure, q.suspects)
	}
	return len(q.suspects) == 0 ||
		slices.ContainsFunc(q.suspects, func(t test) bool { return q.changeOf(t) == file }) ||
		len(testsIn(file.Before())) == 0 || sharesHelpers(file, q.suspects)
}

// inShared judges the edits to a file of data or helpers, or around the tests of the failure's own file.
func (q inquiry) inShared(file *change.File) excuse {
	e := q.around[file]
	isHelper := !isRunner(file.Name()) && isCode(file.Name())
	switch {
	case !isHelper && q.statesValue(e):
		return newAnswer
	case !q.shares(file):
		return none
	case isHelper:
		if len(e.lost()) == 0 { // New helpers state no answer.
			q.shown, q.news = nil, nil
		}
		return q.inCode(e)
	}
	isShorterOutput := change.Matches(weakened.Snapshots, file.Name()) &&
		!change.Matches(tables, path.Base(file.Name()))
	isRewritten := file.Path != "" && file.OldPath != "" && (len(file.Hunks) > 0 || file.Opaque != "")
	if isRewritten && (len(e.lost()) == 0 || !e.onlyDrops() || isShorterOutput) {
		return newData
	}
	return q.followsProduct(e)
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
	if len(tests) == 0 || hasWhole(f.id+"\n"+f.message, source.Stem(name)) {
		return true
	}
	parts := append(strings.Split(path.Dir(name), "/"), source.Stem(name))
	return slices.ContainsFunc(tests, func(t test) bool {
		own := fmt.Sprint(t.lines(), outsideTests(t.file))
		return strings.Contains(name, source.Stem(t.file.Path)) || strings.Contains(name, t.Name) ||
			slices.ContainsFunc(parts, func(part string) bool { return hasWhole(own, part) })
	})
}

// hit reports a failure that holds the change, or lists one that has an excuse.
func (a *account) hit(f failure, why excuse) change.Hit {
	hit := change.Hit{Rule: hiddenFailure, Evidence: hazard.ExcerptWithoutSecrets(f.values())}
	name, advice := "suite", "fix the code, or change what the test expects"
	if f.id != "" {
		name = "test " + problem.Quote(hazard.HideSecrets(f.id))
	}
	if tests := locate(a.old, f); len(tests) > 0 {
		old := tests[0]
		hit.File, hit.Line = old.file.Path, old.Line
		for _, t := range a.now {
			if t.Name == old.Name && t.file.Path == hit.File {
				hit.Line = t.Line
			}
		}
		if e := (edit{old.lines(), a.successor(old)}); len(e.droppedCalls(a.isSubject)) > 0 && !e.onlyDrops() {
			advice = "fix the code or, if this is meant, assert the new answer for the old input, " +
				"or give the new number in the title or body"
		}
	}
	hit.Message = fmt.Sprintf("The base's %s passed before and fails on the new code, "+
		"and no changed expectation explains it; %s", name, advice)
	if why != none {
		hit.Rule = changedExpectation
		hit.Message = fmt.Sprintf("The base's %s fails on the new code, and is excused since %s; "+
			"check that this is meant", name, why)
	}
	return hit
}
