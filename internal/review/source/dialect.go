package source

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
)

// A dialect says how a language is cut into tokens.
type dialect struct {
	lineComment string
	// blockComments says that /* */ is a comment, and nested that one can hold another.
	blockComments, nested bool
	// quotings are tried in order.
	quotings []quoting
	// operators are those longer than a byte, longest first.
	operators []string
	// name matches the names that are more than a word.
	name *lazyregexp.Regexp
	// types are the keywords that declare something with methods.
	types string
	// own is tried first, and reads what the fields above cannot describe.
	own func(l *lexer, start int) (piece, bool)
}

// A quoting is one way to write a string or a character.
type quoting struct {
	opener *lazyregexp.Regexp
	// closer can use the opener's groups, as $1.
	closer string
	// nester opens a pair inside the literal, as "(" does in Ruby's %w(a (b)).
	nester string
	// hole opens code inside the literal, which runs to the matching brace.
	hole string
	// isRaw says that a backslash escapes nothing, and doubles that a closer is escaped by another.
	isRaw, doubles, spansLines bool
	// isLenient says that a literal which never closes does not make the file broken.
	isLenient bool
}

func starting(pattern string) *lazyregexp.Regexp { return lazyregexp.New(`^(?:` + pattern + `)`) }

var (
	plainString = quoting{opener: starting(`"`), closer: `"`}
	character   = quoting{opener: starting(`'`), closer: `'`}

	curlyOperators = strings.Fields("=== !== ... ..= ??= => -> :: == != <= >= && || ?? ?. ?: ++ -- .. " +
		"+= -= *= /= %= &= |= ^=")

	script = &dialect{
		lineComment: "//", own: (*lexer).scriptPiece, types: "class",
		// ">>" is left as two tokens, since it also closes two lists of type arguments.
		operators: strings.Fields("=== !== **= <<= ... &&= ||= ??= => == != <= >= && || ?? ?. ++ -- ** << " +
			"+= -= *= /= %= &= |= ^="),
	}
)

var dialects = map[Language]*dialect{
	JavaScript: script, TypeScript: script,
	Go: {
		lineComment: "//", blockComments: true,
		operators: strings.Fields("<<= >>= ... := == != <= >= && || <- ++ -- << >> += -= *= /= %= &= |= ^="),
		quotings: []quoting{
			{opener: starting("`"), closer: "`", isRaw: true, spansLines: true}, plainString, character,
		},
	},
	Python: {
		lineComment: "#", own: (*lexer).pythonString, types: "class",
		operators: strings.Fields("**= //= >>= <<= ... ** // >> << <= >= == != -> := += -= *= /= %= &= |= ^= @="),
	},
	Java: {
		lineComment: "//", blockComments: true, operators: curlyOperators, types: "class interface enum record",
		quotings: []quoting{{opener: starting(`"""`), closer: `"""`, spansLines: true}, plainString, character},
	},
	Kotlin: {
		lineComment: "//", blockComments: true, nested: true, operators: curlyOperators, name: starting("`[^`\n]+`"),
		types: "class interface object",
		quotings: []quoting{
			{opener: starting(`"""`), closer: `"""`, hole: "${", isRaw: true, spansLines: true},
			{opener: starting(`"`), closer: `"`, hole: "${"},
			character,
		},
	},
	Rust: {
		lineComment: "//", blockComments: true, nested: true, operators: curlyOperators, types: "trait impl",
		name: starting(`'[\pL_][\pL\d_]*'?`), // A lifetime, unless it ends in a quote.
		quotings: []quoting{
			{opener: starting(`[bc]?r(#*)"`), closer: `"$1`, isRaw: true, spansLines: true},
			{opener: starting(`[bc]?"`), closer: `"`, spansLines: true},
			{opener: starting(`b?'`), closer: `'`},
		},
	},
	CSharp: {
		lineComment: "//", blockComments: true, operators: curlyOperators, types: "class interface record struct",
		quotings: []quoting{
			{opener: starting(`\$*("{3,})`), closer: "$1", isRaw: true, spansLines: true},
			{opener: starting(`(?:\$@|@\$)"`), closer: `"`, hole: "{", isRaw: true, doubles: true, spansLines: true},
			{opener: starting(`@"`), closer: `"`, isRaw: true, doubles: true, spansLines: true},
			{opener: starting(`\$"`), closer: `"`, hole: "{"},
			plainString, character,
		},
	},
	Ruby: {
		lineComment: "#", own: (*lexer).rubyPiece, types: "class module",
		operators: strings.Fields("<=> === ... ||= &&= => -> :: == != =~ !~ <= >= && || &. ** << .. += -= *= /= %= |="),
		name:      starting(`(?::|@@?)[\pL_][\pL\d_]*[?!]?|\$[^\w\s]|:[/%\x60]`),
		quotings: []quoting{
			{opener: starting("([\"`])"), closer: "$1", hole: "#{", spansLines: true},
			{opener: starting(`'`), closer: `'`, spansLines: true},
		},
	},
}

var stringPrefixes = strings.Fields("r u b f t br rb fr rf tr rt")

func (l *lexer) pythonString(start int) (piece, bool) {
	open := l.wordEnd(start)
	isQuote := open < len(l.text) && (l.text[open] == '"' || l.text[open] == '\'')
	if !isQuote || open > start && !slices.Contains(stringPrefixes, strings.ToLower(l.text[start:open])) {
		return piece{}, false
	}
	q := quoting{closer: l.text[open : open+1], isLenient: true}
	if triple := strings.Repeat(q.closer, 3); strings.HasPrefix(l.text[open:], triple) {
		q = quoting{closer: triple, spansLines: true}
	}
	return l.literal(q, open+len(q.closer)), true
}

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
