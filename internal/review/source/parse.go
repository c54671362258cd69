package source

import (
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

// Parse reads one version of a file. It accepts any decoded text, and never returns nil.
func Parse(path string, text []byte) *File {
	if path == "" {
		return &File{}
	}
	f := &File{Path: path, Language: LanguageOf(path), Role: RoleOf(path, text)}
	clean := strings.ReplaceAll(string(text), "\r\n", "\n")
	f.Lines = make([]Line, 0, strings.Count(clean, "\n")+1)
	for line := range strings.Lines(clean) {
		f.Lines = append(f.Lines, Line{Raw: strings.TrimSuffix(line, "\n")})
	}
	if f.Language == Other {
		return f
	}

	l := &lexer{
		dialect: dialects[f.Language], language: f.Language,
		text: clean, code: []byte(clean), line: 1, tokens: make([]Token, 0, len(clean)/8),
	}
	l.scan()
	f.Tokens, f.Comments, f.Balanced = l.tokens, l.comments, matchBrackets(l.tokens) && !l.isBroken
	f.fillLines(string(l.code))
	switch f.Language {
	case Go:
		_, err := parser.ParseFile(token.NewFileSet(), path, clean, parser.SkipObjectResolution)
		f.Balanced = f.Balanced && err == nil
	case Ruby:
		f.Balanced = matchRubyBlocks(f.Tokens) && f.Balanced
	case Rust:
		f.testSpans = rustTests(f.Tokens)
	default:
	}
	if f.Balanced {
		f.Functions = f.findFunctions()
	}
	return f
}

func (f *File) fillLines(code string) {
	for i := range f.Lines {
		f.Lines[i].Code, code, _ = strings.Cut(code, "\n")
	}
	for _, comment := range f.Comments {
		for n, part := range strings.Split(strings.TrimSuffix(comment.Text, "\n"), "\n") {
			line := &f.Lines[comment.Line-1+n]
			if line.Comment != "" {
				part = " " + part
			}
			line.Comment += part
		}
	}
}

// matchBrackets sets Match, and reports whether every bracket has a partner.
func matchBrackets(tokens []Token) bool {
	var open []int
	isBalanced := true
	for i, t := range tokens {
		switch t.Text {
		case "(", "[", "{":
			open = append(open, i)
		case ")", "]", "}":
			last := len(open) - 1
			if last < 0 || !slices.Contains([]string{"()", "[]", "{}"}, tokens[open[last]].Text+t.Text) {
				isBalanced = false
				continue
			}
			tokens[i].Match, tokens[open[last]].Match = open[last], i
			open = open[:last]
		}
	}
	return isBalanced && len(open) == 0
}
