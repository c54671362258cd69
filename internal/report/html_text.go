package report

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/argate/argate/internal/text/safetext"
)

// An htmlSpan is a stretch of text that is set one way. Two plain spans never
// touch, so joining spans cannot make a log command.
type htmlSpan struct {
	Text     string
	IsQuoted bool
	Phrase   phraseKind
	Change   changeKind
}

// sentenceSpans sets a sentence's quoted Go strings apart from its words.
func sentenceSpans(sentence string) []htmlSpan {
	var spans []htmlSpan
	rest := clip(sentence, longestQuote)
	for {
		start := strings.IndexByte(rest, '"')
		if start < 0 {
			break
		}
		quoted, err := strconv.QuotedPrefix(rest[start:])
		if err != nil {
			break
		}
		text, _ := unquote(quoted)
		if strings.TrimSpace(text) == "" {
			text = quoted
		}
		spans = append(spans, htmlSpan{Text: safetext.Line(rest[:start])},
			htmlSpan{Text: safetext.Line(text), IsQuoted: true})
		rest = rest[start+len(quoted):]
	}
	return append(spans, htmlSpan{Text: safetext.Line(rest)})
}

// quoteSpans splits a quote at its marks, and keeps its line breaks.
func quoteSpans(q quote) []htmlSpan {
	return each(q.pieces(), func(p piece) htmlSpan {
		return htmlSpan{Text: safeLines(p.text), Phrase: p.phrase, Change: p.change}
	})
}

// safeLines keeps tabs, and the marks with which right-to-left text sets the
// direction of its punctuation. Unlike overrides, those cannot reverse a word.
func safeLines(text string) string {
	const kept = "\n\t\u200e\u200f\u061c"
	var safe strings.Builder
	rest := strings.ReplaceAll(text, "\r\n", "\n")
	for {
		at := strings.IndexAny(rest, kept)
		if at < 0 {
			return safe.String() + safetext.Line(rest)
		}
		_, size := utf8.DecodeRuneInString(rest[at:])
		safe.WriteString(safetext.Line(rest[:at]))
		safe.WriteString(rest[at : at+size])
		rest = rest[at+size:]
	}
}
