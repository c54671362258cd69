package source

import (
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
)

// A dialect says how Java, Kotlin, Rust, C# or Ruby is cut into tokens.
type dialect struct {
	lineComment string
	// blockComments says that /* */ is a comment, and nested that one can hold another.
	blockComments, nested bool
	// quotings are tried in order.
	quotings  []quoting
	operators []string
	// name matches the names that are more than a word.
	name *lazyregexp.Regexp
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
}

func starting(pattern string) *lazyregexp.Regexp { return lazyregexp.New(`^(?:` + pattern + `)`) }

var (
	plainString = quoting{opener: starting(`"`), closer: `"`}
	character   = quoting{opener: starting(`'`), closer: `'`}

	curlyOperators = strings.Fields("=== !== ... ..= ??= => -> :: == != <= >= && || ?? ?. ?: ++ -- .. += -= *= /= %= &= |= ^=")
)

var dialects = map[Language]*dialect{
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
		lineComment: "#", operators: strings.Fields("<=> === ... ||= &&= => -> :: == != =~ !~ <= >= && || &. ** << .. += -= *= /= %= |="),
		name: starting(`(?::|@@?)[\pL_][\pL\d_]*[?!]?|\$[^\w\s]|:[/%\x60]`),
		quotings: []quoting{
			{opener: starting("([\"`])"), closer: "$1", hole: "#{", spansLines: true},
			{opener: starting(`'`), closer: `'`, spansLines: true},
		},
	},
}

// maxOpener is the longest opener of a literal that is looked for, in bytes.
const maxOpener = 32

// A dialectLexer reads any language that has a dialect.
type dialectLexer struct {
	*lexer
	*dialect
	language Language
	// previous is the last token, and previousEnd the offset after it.
	previous    Token
	previousEnd int
	holeDepth   int
	// heredocs holds the last lines of the heredocs that start on the next line.
	heredocs []string
}

// A piece is a token's kind and end. A literal's inside runs from one offset up to another.
type piece struct {
	kind          Kind
	end, from, to int
}

// readDialect reads the tokens, and returns the search for functions.
func (l *lexer) readDialect(f *File) func() []Function {
	d := &dialectLexer{lexer: l, dialect: dialects[f.Language], language: f.Language, previous: Token{Kind: Punct}}
	for at := 0; at < len(l.text); {
		if l.text[at] <= ' ' && !d.startsHeredoc(at) {
			at++
			continue
		}
		p := d.next(at)
		if p.kind == Comment {
			l.emit(Comment, at, p.end)
		} else {
			l.blank(p.from, p.to)
			l.tokens = append(l.tokens, l.token(p.kind, at, p.end))
		}
		at = p.end
	}
	if f.Language == Ruby {
		l.isBroken = !matchRubyBlocks(l.tokens) || l.isBroken
	}
	return func() []Function { return declaredFunctions(f) }
}

func (d *dialectLexer) next(start int) piece {
	p := d.classify(start)
	if p.kind != Comment {
		d.previous, d.previousEnd = Token{Kind: p.kind, Text: d.text[start:p.end]}, p.end
	}
	return p
}

func (d *dialectLexer) classify(start int) piece {
	if d.language == Ruby {
		if p, ok := d.rubyPiece(start); ok {
			return p
		}
	}
	rest := d.text[start:]
	switch {
	// A directive of C# is free text, as a comment is.
	case strings.HasPrefix(rest, d.lineComment), rest[0] == '#' && d.language == CSharp:
		return piece{kind: Comment, end: d.lineEnd(start)}
	case d.blockComments && strings.HasPrefix(rest, "/*"):
		return piece{kind: Comment, end: d.commentEnd(start)}
	case d.name != nil && strings.IndexByte("`':@$", rest[0]) >= 0:
		if name := d.name.FindString(rest); name != "" && (name[0] != '\'' || !strings.HasSuffix(name, "'")) {
			return piece{kind: Name, end: start + len(name)}
		}
	}
	if quote := strings.TrimLeft(rest[:min(len(rest), maxOpener)], "bcr#$@"); quote != "" && strings.IndexByte("\"'`", quote[0]) >= 0 {
		for _, q := range d.quotings {
			if groups := q.opener.FindStringSubmatchIndex(rest); groups != nil {
				q.closer = string(q.opener.Compiled().ExpandString(nil, q.closer, rest, groups))
				return d.literal(q, start+groups[1])
			}
		}
	}
	kind, end := d.plain(start, d.operators)
	if kind == Number { // The point of "1..2" and of "1.max" is not the number's.
		if point := strings.IndexByte(d.text[start:end], '.'); point > 0 && (start+point+1 == end || !isDigit(rest[point+1])) {
			end = start + point
		}
	}
	return piece{kind: kind, end: end}
}

func (d *dialectLexer) commentEnd(start int) int {
	depth := 1
	for i := start + 2; i+1 < len(d.text); i++ {
		switch pair := d.text[i : i+2]; {
		case pair == "*/" && depth == 1:
			return i + 2
		case pair == "*/":
			depth, i = depth-1, i+1
		case pair == "/*" && d.nested:
			depth, i = depth+1, i+1
		}
	}
	d.isBroken = true
	return len(d.text)
}

// literal reads a string whose inside starts at from.
func (d *dialectLexer) literal(q quoting, from int) piece {
	i, depth := from, 0
	for i < len(d.text) && (q.spansLines || d.text[i] != '\n') {
		rest := d.text[i:]
		switch closes := strings.HasPrefix(rest, q.closer); {
		case rest[0] == '\\' && !q.isRaw, q.doubles && strings.HasPrefix(rest, `""`), q.hole == "{" && strings.HasPrefix(rest, "{{"):
			i += 2
		case q.hole != "" && strings.HasPrefix(rest, q.hole):
			i = d.holeEnd(i + len(q.hole))
		case closes && depth > 0:
			depth, i = depth-1, i+1
		case closes && (q.closer != `"""` || !strings.HasPrefix(rest, `""""`)):
			return piece{String, i + len(q.closer), from, i}
		case q.nester != "" && strings.HasPrefix(rest, q.nester):
			depth, i = depth+1, i+1
		default:
			i++
		}
	}
	d.isBroken, i = true, min(i, len(d.text))
	return piece{String, i, from, i}
}

// holeEnd passes over the code inside a string, through the brace that closes it.
func (d *dialectLexer) holeEnd(at int) int {
	if d.holeDepth == maxTemplateDepth {
		return len(d.text)
	}
	d.holeDepth++
	defer func() { d.holeDepth-- }()
	d.previous = Token{Kind: Punct}
	for depth := 0; at < len(d.text); {
		switch c := d.text[at]; {
		case c == '}' && depth == 0:
			return at + 1
		case c == ':' && depth == 0 && d.language == CSharp: // A format is not code.
			if format := strings.IndexAny(d.text[at:], "}\"\n"); format >= 0 && d.text[at+format] == '}' {
				return at + format + 1
			}
			at++
		case c <= ' ':
			at++
		default:
			depth += nesting(c)
			at = d.next(at).end
		}
	}
	return at
}
