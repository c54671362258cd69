package source

import (
	"slices"
	"strings"
)

// operandWords are the keywords that a value follows.
var operandWords = strings.Fields("return typeof instanceof in of new delete void throw case do else yield await " +
	"default")

// scriptPiece reads what only JavaScript and TypeScript have. It does not parse JSX, but
// keeps the text between tags from opening a string, comment or regex.
func (l *lexer) scriptPiece(start int) (piece, bool) {
	rest := l.text[start:]
	switch c := rest[0]; {
	case start == 0 && strings.HasPrefix(rest, "#!"):
		return piece{kind: Comment, end: l.lineEnd(start)}, true
	case strings.HasPrefix(rest, "//"):
		return piece{kind: Punct, end: start + 2}, l.followsScheme(start)
	case strings.HasPrefix(rest, "/*"):
		return piece{kind: Comment, end: l.through("*/", start+2)}, true
	case c == '`':
		return l.literal(quoting{closer: "`", hole: "${", spansLines: true}, start+1), true
	case (c == '"' || c == '\'') && start >= l.noQuoteBefore && !l.isApostrophe(start):
		p := l.literal(quoting{closer: rest[:1], isLenient: true}, start+1)
		l.noQuoteBefore = p.end
		return p, p.to < p.end
	case c == '/' && start >= l.noRegexBefore && l.expectsOperand():
		p, isClosed := l.regex(start + 1)
		l.noRegexBefore = p.end
		return p, isClosed
	case c == '#':
		end := l.wordEnd(start + 1)
		return piece{kind: Name, end: end}, end > start+1
	}
	return piece{}, false
}

// followsScheme reports whether the slashes are those of a URL in JSX text.
func (l *lexer) followsScheme(at int) bool {
	return strings.HasSuffix(l.text[:at], "http:") || strings.HasSuffix(l.text[:at], "https:")
}

// isApostrophe reports whether the quote is joined to a word, as in "don't".
func (l *lexer) isApostrophe(at int) bool {
	if at == 0 || !isWordByte(l.text[at-1]) {
		return false
	}
	return !l.expectsOperand() && l.previous.Text != "from" && l.previous.Text != "import"
}

func (l *lexer) expectsOperand() bool {
	switch l.previous.Text {
	case ")", "]", "}", "++", "--", "<": // "</" closes a JSX tag.
		return false
	}
	return l.previous.Kind == Punct || slices.Contains(operandWords, l.previous.Text)
}

func (l *lexer) regex(from int) (p piece, isClosed bool) {
	i := from
	for inClass := false; i < len(l.text) && l.text[i] != '\n'; i++ {
		switch c := l.text[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			end := l.wordEnd(i + 1)
			return piece{Regex, end, from, i}, strings.Trim(l.text[i+1:end], "dgimsuvy") == ""
		}
	}
	return piece{end: i}, false
}
