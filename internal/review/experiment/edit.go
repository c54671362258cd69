package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A line is the tokens that start on one line of code, or the words of one line of data.
type line struct {
	number int
	texts  []string
}

func (l line) String() string { return strings.Join(l.texts, " ") }

var (
	word       = lazyregexp.New(`\d+(?:\.\d+)?\b|[\pL\pN_]+`)
	importLine = lazyregexp.New(`^(?:import|from|use|using|require)\b|= require \(`)
	checkLine  = lazyregexp.New(`(?i)assert|expect|want|should|require`)
	mockLine   = lazyregexp.New(`(?i)mock|patch|setattr|stub|spy|fake`)
)

// linesOf returns the wanted lines that hold code or data, less imports.
func linesOf(f *source.File, isWanted func(number int) bool) (lines []line) {
	if f.Language == source.Other {
		for i, l := range f.Lines {
			lines = append(lines, line{i + 1, word.FindAllString(l.Raw, -1)})
		}
	}
	for _, t := range f.Tokens {
		if len(lines) == 0 || lines[len(lines)-1].number != t.Line {
			lines = append(lines, line{number: t.Line})
		}
		last := &lines[len(lines)-1]
		last.texts = append(last.texts, plain(t))
	}
	return keep(lines, func(l line) bool {
		return len(l.texts) > 0 && isWanted(l.number) && !importLine.MatchString(l.String())
	})
}

// plain is a token's text, whichever quotes a formatter prefers.
func plain(t source.Token) string { return strings.ReplaceAll(t.Text, "'", `"`) }

func everyLine(int) bool { return true }

// An edit is what a change does to a test, to the code around a file's tests, or to a file of data.
type edit struct{ before, after []line }

func (e edit) lost() []line   { return change.Without(e.before, e.after, line.String) }
func (e edit) gained() []line { return change.Without(e.after, e.before, line.String) }

// words counts the words of some lines, those inside strings too.
type words map[string]int

func wordsOf(lines []line) words {
	found := words{}
	for _, l := range lines {
		for _, w := range word.FindAllString(l.String(), -1) {
			found[w]++
		}
	}
	return found
}

// beyond returns the words that others lack.
func (w words) beyond(others words) (rest []string) {
	for each := range w {
		if others[each] == 0 {
			rest = append(rest, each)
		}
	}
	return rest
}

func (w words) hasAny(others []string) bool {
	return slices.ContainsFunc(others, func(each string) bool { return w[each] > 0 })
}

func (e edit) newWords() []string  { return wordsOf(e.after).beyond(wordsOf(e.before)) }
func (e edit) goneWords() []string { return wordsOf(e.before).beyond(wordsOf(e.after)) }

func textsOf(lines []line) (texts []string) {
	for _, l := range lines {
		texts = append(texts, l.texts...)
	}
	return texts
}

// isWithin reports whether whole has all the names and values of part, in their order.
func isWithin(part, whole []string) bool {
	for _, text := range keep(part, word.MatchString) {
		at := slices.Index(whole, text)
		if at < 0 {
			return false
		}
		whole = whole[at+1:]
	}
	return true
}

// onlyDrops reports whether an edit takes away, and puts nothing in.
func (e edit) onlyDrops() bool { return isWithin(textsOf(e.after), textsOf(e.before)) }

// A call is a name with its arguments, and the lines that they are on.
type call struct {
	texts []string
	lines []int
}

func callsIn(lines []line, isSubject func(name string) bool) (calls []call) {
	var numbers []int
	for _, l := range lines {
		numbers = append(numbers, slices.Repeat([]int{l.number}, len(l.texts))...)
	}
	texts := textsOf(lines)
	for i := 0; i+1 < len(texts); i++ {
		if texts[i+1] != "(" || !isSubject(texts[i]) {
			continue
		}
		end := i + 2
		for depth := 1; depth > 0 && end < len(texts); end++ {
			switch texts[end] {
			case "(":
				depth++
			case ")":
				depth--
			}
		}
		calls = append(calls, call{texts[i:end], numbers[i:end]})
	}
	return calls
}

// droppedCalls returns the questions that are no longer put to the product.
func (e edit) droppedCalls(isSubject func(name string) bool) []call {
	asked := callsIn(e.after, isSubject)
	return keep(callsIn(e.before, isSubject), func(old call) bool {
		return !slices.ContainsFunc(asked, func(c call) bool { return isWithin(old.texts, c.texts) })
	})
}

func isLiteral(text string) bool { return strings.ContainsAny(text[:1], "\"`-0123456789") }

// hasFormOf reports whether two calls differ in nothing but their literals.
func (c call) hasFormOf(other call) bool {
	return slices.EqualFunc(c.texts, other.texts, func(a, b string) bool {
		return a == b || isLiteral(a) && isLiteral(b)
	})
}

// answerIn returns the literals that stand on a call's lines, outside it.
func (c call) answerIn(lines []line) []string {
	texts := textsOf(keep(lines, func(l line) bool { return slices.Contains(c.lines, l.number) }))
	for i := range len(texts) - len(c.texts) + 1 {
		if slices.Equal(texts[i:i+len(c.texts)], c.texts) {
			return keep(slices.Delete(texts, i, i+len(c.texts)), isLiteral)
		}
	}
	return nil
}

// otherCases returns the calls that take the place of an old one with another input, and another answer.
func (e edit) otherCases(old call) []call {
	return keep(callsIn(e.gained(), func(name string) bool { return name == old.texts[0] }), func(c call) bool {
		return c.hasFormOf(old) && !slices.Equal(c.texts, old.texts) &&
			!slices.Equal(c.answerIn(e.after), old.answerIn(e.before))
	})
}

// newAnswers returns the new words, less those that are only the input of another case.
func (e edit) newAnswers(isSubject func(name string) bool) []string {
	rest, seen := wordsOf(e.after), map[string]bool{}
	for _, old := range e.droppedCalls(isSubject) {
		for _, c := range e.otherCases(old) {
			if id := fmt.Sprint(c); !seen[id] {
				seen[id] = true
				for w, count := range wordsOf([]line{{texts: c.texts}}) {
					rest[w] -= count
				}
			}
		}
	}
	return keep(e.newWords(), func(w string) bool { return rest[w] > 0 })
}

// addedKeys returns the keys that objects gain, though other objects may have had them.
func (e edit) addedKeys() []string {
	counts := words{}
	for step, lines := range map[int][]line{1: e.gained(), -1: e.lost()} {
		for texts := textsOf(lines); len(texts) > 1; texts = texts[1:] {
			if texts[1] == ":" {
				counts[strings.Trim(texts[0], `"`)] += step
			}
		}
	}
	return keep(slices.Collect(maps.Keys(counts)), func(key string) bool { return counts[key] > 0 })
}

// mocks reports whether an edit puts a stand-in for one of the functions called.
func (e edit) mocks(calls []call) bool {
	standIns := func(lines []line) int {
		return len(keep(lines, func(l line) bool {
			text := l.String()
			return slices.ContainsFunc(calls, func(c call) bool {
				name := c.texts[0]
				return strings.Contains(text, ". "+name+" = ") ||
					mockLine.MatchString(text) && hasWhole(strings.ReplaceAll(text, name+" (", ""), name)
			})
		}))
	}
	return standIns(e.after) > standIns(e.before)
}

// changesExpectation reports whether a line is rewritten that is not a question put to the product.
// To ask another question, or to add lines, says nothing of the answer to the old one.
func (e edit) changesExpectation(isSubject func(name string) bool) bool {
	asked, gained, dropped := callsIn(e.after, isSubject), e.gained(), e.droppedCalls(isSubject)
	return slices.ContainsFunc(e.lost(), func(l line) bool {
		isInput := slices.ContainsFunc(dropped, func(c call) bool { return slices.Contains(c.lines, l.number) }) ||
			slices.ContainsFunc(asked, l.setsArgumentOf)
		isRewritten := !isWithin(l.texts, textsOf(gained)) ||
			checkLine.MatchString(l.String()) && !slices.Contains(l.texts, "def") && e.addsTo(l)
		return !isInput && isRewritten && slices.ContainsFunc(gained, l.mayBecome)
	})
}

// addsTo reports whether a line stays, with more names or values in it.
func (e edit) addsTo(old line) bool {
	return slices.ContainsFunc(e.gained(), func(l line) bool {
		return l.texts[0] == old.texts[0] && isWithin(old.texts, l.texts) && !isWithin(l.texts, old.texts)
	})
}

// setsArgumentOf is true of a line such as "percent = 25".
func (l line) setsArgumentOf(c call) bool {
	texts := keep(l.texts, func(text string) bool { return !slices.Contains([]string{"const", "let", ";"}, text) })
	return len(texts) == 3 && strings.HasSuffix(texts[1], "=") && slices.Contains(c.texts[1:], texts[0])
}

// mayBecome reports whether two lines start alike, or both check something.
func (l line) mayBecome(other line) bool {
	return l.texts[0] == other.texts[0] || isLiteral(l.texts[0]) && isLiteral(other.texts[0]) ||
		checkLine.MatchString(l.String()) && checkLine.MatchString(other.String())
}
