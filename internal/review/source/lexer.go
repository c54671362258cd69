package source

import (
	"strings"
	"unicode/utf8"
)

const (
	// maxOpener is the longest opener of a literal that is looked for, in bytes.
	maxOpener = 32
	// maxHoleDepth bounds the recursion into strings inside strings.
	maxHoleDepth = 100
)

// A lexer gathers the tokens of a text, in order.
type lexer struct {
	*dialect
	language Language
	text     string
	// code is the text, with what is not code blanked so far.
	code             []byte
	tokens, comments []Token
	// line is the line of the byte at offset counted.
	line, counted int
	// isBroken is set for text that cannot be valid, whatever its brackets.
	isBroken bool
	// previous is the last token, and previousEnd the offset after it.
	previous               Token
	previousEnd, holeDepth int
	// heredocs holds the last lines of Ruby's heredocs that start on the next line.
	heredocs []string
	// A script's literal that did not close is not tried again on its line, which would be quadratic.
	noQuoteBefore, noRegexBefore int
}

// A piece is a token's kind and end. A literal's inside runs from one offset up to another.
type piece struct {
	kind          Kind
	end, from, to int
}

func (l *lexer) scan() {
	l.previous = Token{Kind: Punct}
	for at := 0; at < len(l.text); {
		if l.text[at] <= ' ' && !l.startsHeredoc(at) ||
			l.language == Python && strings.HasPrefix(l.text[at:], "\\\n") {
			at++
			continue
		}
		p := l.next(at)
		l.emit(at, p)
		at = p.end
	}
}

func (l *lexer) emit(start int, p piece) {
	l.line += strings.Count(l.text[l.counted:start], "\n")
	l.counted = start
	t := Token{Kind: p.kind, Text: l.text[start:p.end], Line: l.line, Match: -1}
	if p.kind == Comment {
		l.comments, p.from, p.to = append(l.comments, t), start, p.end
	} else {
		l.tokens = append(l.tokens, t)
	}
	for i := p.from; i < p.to; i++ {
		if l.code[i] != '\n' {
			l.code[i] = ' '
		}
	}
}

func (l *lexer) next(start int) piece {
	p := l.classify(start)
	if p.kind != Comment {
		l.previous, l.previousEnd = Token{Kind: p.kind, Text: l.text[start:p.end]}, p.end
	}
	return p
}

func (l *lexer) classify(start int) piece {
	if l.own != nil {
		if p, ok := l.own(l, start); ok {
			return p
		}
	}
	rest := l.text[start:]
	switch {
	// A directive of C# is free text, as a comment is.
	case strings.HasPrefix(rest, l.lineComment), rest[0] == '#' && l.language == CSharp:
		return piece{kind: Comment, end: l.lineEnd(start)}
	case l.blockComments && strings.HasPrefix(rest, "/*"):
		return piece{kind: Comment, end: l.commentEnd(start)}
	case l.name != nil && strings.IndexByte("`':@$", rest[0]) >= 0:
		if name := l.name.FindString(rest); name != "" && (name[0] != '\'' || !strings.HasSuffix(name, "'")) {
			return piece{kind: Name, end: start + len(name)}
		}
	}
	if quote := strings.TrimLeft(rest[:min(len(rest), maxOpener)], "bcr#$@"); quote != "" &&
		strings.IndexByte("\"'`", quote[0]) >= 0 {
		for _, q := range l.quotings {
			if groups := q.opener.FindStringSubmatchIndex(rest); groups != nil {
				q.closer = string(q.opener.Compiled().ExpandString(nil, q.closer, rest, groups))
				return l.literal(q, start+groups[1])
			}
		}
	}
	kind, end := l.plain(start)
	if kind == Number && !l.language.HasEveryRule() { // The point of "1..2" and of "1.max" is not the number's.
		if point := strings.IndexByte(l.text[start:end], '.'); point > 0 &&
			(start+point+1 == end || !isDigit(rest[point+1])) {
			end = start + point
		}
	}
	return piece{kind: kind, end: end}
}

func (l *lexer) commentEnd(start int) int {
	depth := 1
	for i := start + 2; i+1 < len(l.text); i++ {
		switch pair := l.text[i : i+2]; {
		case pair == "*/" && depth == 1:
			return i + 2
		case pair == "*/":
			depth, i = depth-1, i+1
		case pair == "/*" && l.nested:
			depth, i = depth+1, i+1
		}
	}
	l.isBroken = true
	return len(l.text)
}

// literal reads a string whose inside starts at from. If it is not closed, its inside runs to its end.
func (l *lexer) literal(q quoting, from int) piece {
	i, depth := from, 0
	for i < len(l.text) && (q.spansLines || l.text[i] != '\n') {
		rest := l.text[i:]
		switch closes := strings.HasPrefix(rest, q.closer); {
		case rest[0] == '\\' && !q.isRaw, q.doubles && strings.HasPrefix(rest, `""`),
			q.hole == "{" && strings.HasPrefix(rest, "{{"):
			i += 2
		case q.hole != "" && strings.HasPrefix(rest, q.hole):
			i = l.holeEnd(i + len(q.hole))
		case closes && depth > 0:
			depth, i = depth-1, i+1
		case closes && (q.closer != `"""` || l.language == Python || !strings.HasPrefix(rest, `""""`)):
			return piece{String, i + len(q.closer), from, i}
		case q.nester != "" && strings.HasPrefix(rest, q.nester):
			depth, i = depth+1, i+1
		default:
			i++
		}
	}
	l.isBroken, i = l.isBroken || !q.isLenient, min(i, len(l.text))
	return piece{String, i, from, i}
}

// holeEnd passes over the code inside a string, through the brace that closes it.
func (l *lexer) holeEnd(at int) int {
	if l.holeDepth == maxHoleDepth {
		return len(l.text)
	}
	l.holeDepth++
	defer func() { l.holeDepth-- }()
	l.previous = Token{Kind: Punct}
	for depth := 0; at < len(l.text); {
		switch c := l.text[at]; {
		case c == '}' && depth == 0:
			return at + 1
		case c == ':' && depth == 0 && l.language == CSharp: // A format is not code.
			if format := strings.IndexAny(l.text[at:], "}\"\n"); format >= 0 && l.text[at+format] == '}' {
				return at + format + 1
			}
			at++
		case c <= ' ':
			at++
		default:
			depth += nesting(c)
			at = l.next(at).end
		}
	}
	return at
}

// through returns the offset after the next closer, or the end of the text.
func (l *lexer) through(closer string, from int) int {
	if at := strings.Index(l.text[from:], closer); at >= 0 {
		return from + at + len(closer)
	}
	return len(l.text)
}

func (l *lexer) lineEnd(from int) int {
	if at := strings.IndexByte(l.text[from:], '\n'); at >= 0 {
		return from + at
	}
	return len(l.text)
}

// plain reads the name, number or operator at start.
func (l *lexer) plain(start int) (kind Kind, end int) {
	rest := l.text[start:]
	switch {
	case isDigit(rest[0]) || rest[0] == '.' && len(rest) > 1 && isDigit(rest[1]):
		return Number, start + numberLength(rest)
	case isWordByte(rest[0]):
		return Name, l.wordEnd(start)
	}
	for _, operator := range l.operators {
		if operator[0] == rest[0] && strings.HasPrefix(rest, operator) {
			return Punct, start + len(operator)
		}
	}
	return Punct, start + 1
}

func (l *lexer) wordEnd(from int) int {
	for from < len(l.text) && isWordByte(l.text[from]) {
		from++
	}
	return from
}

func numberLength(text string) int {
	isHex := strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X")
	hasPoint := isHex
	for i := range len(text) {
		switch c := text[i]; {
		case c == '.' && !hasPoint:
			hasPoint = true
		case (c == '+' || c == '-') && !isHex && (text[i-1] == 'e' || text[i-1] == 'E'):
		case !isWordByte(c):
			return i
		}
	}
	return len(text)
}

func nesting(c byte) int {
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || isDigit(c) || c == '_' || c == '$' || c >= utf8.RuneSelf
}
