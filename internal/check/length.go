package check

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A measure is one way to give the length of a text.
type measure struct {
	unit   string
	maxKey string
	count  func(string) int
}

var (
	words      = measure{"word", "max_words", countWords}
	characters = measure{"character", "max_chars", countCharacters}
)

func (m measure) readMin(_ *Reader, v yamldoc.Value, in entry) Check {
	least := v.Count()
	if most, ok := in.values[m.maxKey]; ok && most.IsNumber() && most.Count() < least {
		v.Fail("%s is above %s, so no reply can pass; swap them", v.Name(), m.maxKey)
	}
	return m.limit("at least", least, func(n int) bool { return n >= least })
}

func (m measure) readMax(_ *Reader, v yamldoc.Value, _ entry) Check {
	most := v.Count()
	return m.limit("at most", most, func(n int) bool { return n <= most })
}

func (m measure) limit(side string, bound int, allows func(int) bool) Check {
	return Check{Test: func(r *Reply) string {
		n := m.count(r.Text)
		if allows(n) {
			return ""
		}
		return fmt.Sprintf("expected %s %s, got %d", side, figure.Count(bound, m.unit), n)
	}}
}

func countCharacters(text string) int {
	return utf8.RuneCountInString(norm.NFC.String(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))))
}

// lineMarkup is the markup that holds a letter or a digit: the number of a list
// item, a ticked box, and the language of a code fence.
var lineMarkup = lazyregexp.New(`^[ \t>#*]*(?:\d{1,3}[.)]\**[ \t]+\S|- \[[xX]\]|(?:\x60{3,}|~{3,})[a-z]\w*\s*$)`)

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan,
}

// countWords counts what stands between spaces and holds a letter or a digit.
// In a script written without spaces, it counts each letter.
func countWords(text string) int {
	count := 0
	for line := range strings.Lines(text) {
		if lineMarkup.MatchString(line) {
			count--
		}
		inWord := false
		for _, r := range line {
			switch {
			case unicode.IsSpace(r) || r == '—' || r == '|':
				inWord = false
			case !unicode.IsLetter(r) && !unicode.IsNumber(r):
			case isUnspaced(r):
				count, inWord = count+1, false
			case !inWord:
				count, inWord = count+1, true
			}
		}
	}
	return count
}

func isUnspaced(r rune) bool { return r >= utf8.RuneSelf && unicode.In(r, unspacedScripts...) }
