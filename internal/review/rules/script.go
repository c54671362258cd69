package rules

import (
	"strings"

	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	declarationKinds = map[string]string{"function": function, "class": class, "interface": typeName, "type": typeName,
		"enum": typeName}
	toolComment = lazyregexp.New(`^\W*(eslint|ts-|prettier-|biome-|istanbul |c8 |TODO|FIXME)`)
)

// A script is a JavaScript or TypeScript file.
type script struct {
	source.Tokens
	file *source.File
	// commentEnds holds the last lines of comments that explain what is below them.
	commentEnds map[int]bool
}

func scriptExports(f *source.File) []export {
	s := script{f.Tokens, f, map[int]bool{}}
	for _, comment := range f.Comments {
		end := comment.Line + strings.Count(strings.TrimRight(comment.Text, "\r\n"), "\n")
		if end <= len(f.Lines) && strings.TrimSpace(f.Lines[end-1].Code) == "" &&
			!toolComment.MatchString(comment.Text) {
			s.commentEnds[end] = true
		}
	}
	listed := s.listedNames()
	var exports []export
	for i := 0; i < len(s.Tokens); i = s.Next(i) {
		kind := s.kindAt(i)
		name := i + 1
		if s.Is(name, "*") {
			name++
		}
		if kind == "" || s.At(name).Kind != source.Name || s.Is(name, "extends") {
			continue
		}
		start := s.startOf(i, "export", "default", "declare", "abstract", "async", "const")
		if !s.Is(start, "export") && !listed[s.Text(name)] {
			continue
		}
		exports = append(exports, export{s.Text(name), kind, f, s.At(name).Line, s.isDocumented(start)})
		if kind == class {
			exports = append(exports, s.methods(name)...)
		}
	}
	return exports
}

// kindAt returns the kind of thing that the keyword at i declares, or "".
func (s script) kindAt(i int) string {
	if !s.Is(i, "const", "let", "var") {
		return declarationKinds[s.Text(i)]
	}
	value := i + 2
	for value < len(s.Tokens) && !s.Is(value, "=", ";", "const", "let", "var") {
		value = s.Next(value)
	}
	value++
	if s.Is(value, "async", "function", "<") || s.Is(s.Next(value), "=>") ||
		s.Is(value, "(") && s.Is(s.Next(value), ":") {
		return function
	}
	return ""
}

// listedNames returns the names in "export {…}", "export default name" and "module.exports = …".
func (s script) listedNames() map[string]bool {
	names := map[string]bool{}
	for i := 0; i < len(s.Tokens); i = s.Next(i) {
		list := i + 1
		switch {
		case s.Is(i, "export") && s.Is(i+1, "default"), s.Is(i, "exports") && s.Is(i+1, "="):
			list++
		case !s.Is(i, "export") || !s.Is(list, "{") || s.Is(s.Next(list), "from"):
			continue
		}
		names[s.Text(list)] = true
		for j := list + 1; j < s.At(list).Match; j = s.Next(j) {
			names[s.Text(j)] = true
		}
	}
	return names
}

// startOf returns the first of the modifiers that stand before i, or i.
func (s script) startOf(i int, modifiers ...string) int {
	for range modifiers {
		if s.Is(i-1, modifiers...) {
			i--
		}
	}
	return i
}

// isDocumented reports whether a comment stands between a declaration, with
// its decorators, and the code before it, no more than two lines above.
func (s script) isDocumented(start int) bool {
	for {
		name := start - 1
		if s.Is(name, ")") {
			name = s.At(name).Match - 1
		}
		if !s.Is(name-1, "@") {
			break
		}
		start = name - 1
	}
	line := s.At(start).Line
	return s.commentEnds[line-1] || s.commentEnds[line-2] && s.At(start-1).Line < line-1
}

// methods returns the public methods of the class whose name is at i.
func (s script) methods(name int) []export {
	body, mayOverride := name, false
	for ; body < len(s.Tokens) && !s.Is(body, "{", "class"); body = s.Next(body) {
		mayOverride = mayOverride || s.Is(body, "extends", "implements")
	}
	var methods []export
	for i := body + 1; i < s.At(body).Match; i = s.Next(i) {
		start, member := s.startOf(i, "public", "static", "abstract", "async", "get", "set", "*"), s.At(i)
		startsMember := s.Is(start-1, "{", "}", ";") ||
			startsLine(s.Tokens, start) && !s.Is(start-1, "=", "=>", ":", "|")
		if member.Kind != source.Name || !s.Is(i+1, "(", "<") || !startsMember || s.Is(i, "constructor") ||
			strings.ContainsAny(member.Text[:1], "_#") {
			continue
		}
		isDocumented := s.isDocumented(start) || mayOverride || s.Is(i, "toString", "toJSON", "valueOf")
		methods = append(methods, export{s.Text(name) + "." + member.Text, method, s.file, member.Line, isDocumented})
	}
	return methods
}
