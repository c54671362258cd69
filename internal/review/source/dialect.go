package source

import (
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
)

// A dialect says how a language other than Go is cut into tokens.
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
		lineComment: "//", own: (*lexer).scriptPiece,
		// ">>" is left as two tokens, since it also closes two lists of type arguments.
		operators: strings.Fields("=== !== **= <<= ... &&= ||= ??= => == != <= >= && || ?? ?. ++ -- ** << " +
			"+= -= *= /= %= &= |= ^="),
	}
)

var dialects = map[Language]*dialect{
	JavaScript: script, TypeScript: script,
	Python: {
		lineComment: "#", own: (*lexer).pythonString,
		operators: strings.Fields("**= //= >>= <<= ... ** // >> << <= >= == != -> := += -= *= /= %= &= |= ^= @="),
	},
	Java: {
		lineComment: "//", blockComments: true, operators: curlyOperators,
		quotings: []quoting{{opener: starting(`"""`), closer: `"""`, spansLines: true}, plainString, character},
	},
	Kotlin: {
		lineComment: "//", blockComments: true, nested: true, operators: curlyOperators, name: starting("`[^`\n]+`"),
		quotings: []quoting{
			{opener: starting(`"""`), closer: `"""`, hole: "${", isRaw: true, spansLines: true},
			{opener: starting(`"`), closer: `"`, hole: "${"},
			character,
		},
	},
	Rust: {
		lineComment: "//", blockComments: true, nested: true, operators: curlyOperators,
		name: starting(`'[\pL_][\pL\d_]*'?`), // A lifetime, unless it ends in a quote.
		quotings: []quoting{
			{opener: starting(`[bc]?r(#*)"`), closer: `"$1`, isRaw: true, spansLines: true},
			{opener: starting(`[bc]?"`), closer: `"`, spansLines: true},
			{opener: starting(`b?'`), closer: `'`},
		},
	},
	CSharp: {
		lineComment: "//", blockComments: true, operators: curlyOperators,
		quotings: []quoting{
			{opener: starting(`\$*("{3,})`), closer: "$1", isRaw: true, spansLines: true},
			{opener: starting(`(?:\$@|@\$)"`), closer: `"`, hole: "{", isRaw: true, doubles: true, spansLines: true},
			{opener: starting(`@"`), closer: `"`, isRaw: true, doubles: true, spansLines: true},
			{opener: starting(`\$"`), closer: `"`, hole: "{"},
			plainString, character,
		},
	},
	Ruby: {
		lineComment: "#", own: (*lexer).rubyPiece,
		operators: strings.Fields("<=> === ... ||= &&= => -> :: == != =~ !~ <= >= && || &. ** << .. += -= *= /= %= |="),
		name:      starting(`(?::|@@?)[\pL_][\pL\d_]*[?!]?|\$[^\w\s]|:[/%\x60]`),
		quotings: []quoting{
			{opener: starting("([\"`])"), closer: "$1", hole: "#{", spansLines: true},
			{opener: starting(`'`), closer: `'`, spansLines: true},
		},
	},
}
