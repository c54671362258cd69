package source

import (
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
	findFunctions := f.functions
	if f.Language == Go {
		findFunctions = l.readGo(f)
	} else {
		l.scan()
	}
	if f.Language == Ruby && !matchRubyBlocks(l.tokens) {
		l.isBroken = true
	}
	f.Tokens, f.Comments = l.tokens, l.comments
	f.fillLines(string(l.code))
	if f.Balanced = matchBrackets(f.Tokens) && !l.isBroken; f.Balanced {
		f.Functions = findFunctions()
	}
	if f.Language == Rust {
		f.testSpans = rustTests(f.Tokens)
	}
	return f
}

// functions finds those of a file that is not Go, from its tokens.
func (f *File) functions() []Function {
	switch {
	case f.Language == Python:
		return pythonFunctions(f)
	case f.Language.IsScript():
		return scriptFunctions(f.Tokens)
	}
	return declaredFunctions(f)
}

func (f *File) fillLines(code string) {
	for i := range f.Lines {
		f.Lines[i].Code, code, _ = strings.Cut(code, "\n")
	}
	parts := make([][]string, len(f.Lines))
	for _, comment := range f.Comments {
		at := comment.Line - 1
		for part := range strings.Lines(comment.Text) {
			parts[at] = append(parts[at], strings.TrimSuffix(part, "\n"))
			at++
		}
	}
	for i := range parts {
		f.Lines[i].Comment = strings.Join(parts[i], " ")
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
