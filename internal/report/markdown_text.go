package report

import (
	"strconv"
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/safetext"
)

var (
	// proseToken is a quoted string, a word, or any other single character.
	proseToken = lazyregexp.New(`"(?:[^"\\]|\\.)*"|[^ "]+|.`)
	// activeWord finds what could be markup, maths, an emoji code, a link, a
	// mention or a reference to an issue. A price is none of these.
	activeWord = lazyregexp.New("(?i)[][\\\\`*_~<>&|@#]" + `|\$(\D|$)|:\D|www\.|gh-\d`)
	// blockMarker finds what would start a list or a ruler.
	blockMarker = lazyregexp.New(`^(\d+[.)]( |$)|[-+](\D|$))`)
	backticks   = lazyregexp.New("`+")
)

// prose returns a sentence as inline Markdown. Its quoted Go strings become code
// spans, and so does any word that could act. A backslash would not be enough:
// GitHub looks for mentions and references after it has removed those.
func prose(sentence string) string {
	var out strings.Builder
	afterSpan := false
	for _, token := range proseToken.FindAllString(clip(sentence, longestText), -1) {
		text, isQuoted := unquote(token)
		text = safetext.Line(text)
		isSpan := isQuoted || activeWord.MatchString(text)
		switch {
		case isSpan && afterSpan:
			out.WriteString(" " + code(text)) // Two fences that touch would read as one.
		case isSpan:
			out.WriteString(code(text))
		default:
			out.WriteString(strings.ReplaceAll(text, "$", `\$`))
		}
		afterSpan = isSpan
	}
	text := strings.TrimSpace(out.String())
	if blockMarker.MatchString(text) {
		marker := strings.IndexAny(text, ".)-+")
		return text[:marker] + `\` + text[marker:]
	}
	return text
}

// unquote returns the text of a quoted Go string, and any other token as it is.
func unquote(token string) (text string, isQuoted bool) {
	if len(token) < 2 || token[0] != '"' {
		return token, false
	}
	if text, err := strconv.Unquote(token); err == nil {
		return text, true
	}
	return token[1 : len(token)-1], true
}

// code returns text as a code span, in which nothing is markup.
func code(text string) string {
	text = plain(text)
	if strings.TrimSpace(text) == "" {
		text = `"` + text + `"`
	}
	taken := map[string]bool{}
	for _, run := range backticks.FindAllString(text, -1) {
		taken[run] = true
	}
	fence := "`"
	for taken[fence] {
		fence += "`"
	}
	// A renderer drops one space from each end.
	if strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return fence + text + fence
}
