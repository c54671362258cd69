package experiment

import (
	"slices"
	"strings"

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

// without returns the lines that others lack, counting repeats.
func without(all, others []line) []line {
	counts := map[string]int{}
	for _, l := range others {
		counts[l.String()]++
	}
	return keep(all, func(l line) bool { counts[l.String()]--; return counts[l.String()] < 0 })
}

func (e edit) lost() []line   { return without(e.before, e.after) }
func (e edit) gained() []line { return without(e.after, e.before) }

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

// changesExpectation reports whether a line is rewritten that is not a question put to the product.
// To ask another question, or to add lines, says nothing of the answer to the old one.
func (e edit) changesExpectation(isSubject func(name string) bool) bool {
	asked, gained := callsIn(e.after, isSubject), e.gained()
	dropped := keep(callsIn(e.before, isSubject), func(old call) bool {
		return !slices.ContainsFunc(asked, func(c call) bool { return isWithin(old.texts, c.texts) })
	})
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
	isValue := func(text string) bool { return strings.ContainsAny(text[:1], "\"`-0123456789") }
	return l.texts[0] == other.texts[0] || isValue(l.texts[0]) && isValue(other.texts[0]) ||
		checkLine.MatchString(l.String()) && checkLine.MatchString(other.String())
}
