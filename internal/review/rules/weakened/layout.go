package weakened

import (
	"strings"

	"github.com/argate/argate/internal/review/source"
)

// A span is a range of a file's tokens.
type span struct{ start, end int }

func (s span) holds(i int) bool { return s.start <= i && i < s.end }

// A layout reads a file's statements and blocks from its lines and their
// indentation, which means the same in every language.
type layout struct {
	*source.File
	// first is the first token of each token's line. outer is, for such a token,
	// that of the line that it is indented under, or -1.
	first, outer []int
}

func layoutOf(f *source.File) layout {
	l := layout{f, make([]int, len(f.Tokens)), make([]int, len(f.Tokens))}
	var open []int
	for i, t := range f.Tokens {
		if i > 0 && t.Line == f.Tokens[i-1].LastLine() {
			l.first[i] = l.first[i-1]
			continue
		}
		l.first[i], l.outer[i] = i, -1
		// A line of ") {" or "{" ends the header above it.
		if len(open) > 0 && l.Is(i, ")", "{") && l.Indent(i) == l.Indent(open[len(open)-1]) && !l.Is(i-1, ",", "}") {
			l.outer[i] = l.outer[open[len(open)-1]]
			continue
		}
		for len(open) > 0 && l.Indent(open[len(open)-1]) >= l.Indent(i) {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			l.outer[i] = open[len(open)-1]
		}
		open = append(open, i)
	}
	return l
}

func (l layout) of(s span) source.Tokens { return l.Tokens[s.start:max(s.start, s.end)] }

func (l layout) startsStatement(i int) bool {
	return l.first[i] == i || l.Is(i-1, ";", "{", ":", ")", "do")
}

// statementEnd returns the end of the line that token i is on, with the brackets and chained calls that continue it.
func (l layout) statementEnd(i int) int {
	for i = l.Next(i); i < len(l.Tokens) && !l.Is(i, ";", ")", "]", "}"); i = l.Next(i) {
		if l.first[i] == i && !l.Is(i, ".", "&&", "||") && !l.Is(i-1, ".", "&&", "||", "==", "!=", "+") {
			break
		}
	}
	return min(i, len(l.Tokens))
}

// headers returns the first token of each line that token i stands under, from its own line outwards.
func (l layout) headers(i int) (starts []int) {
	for at := l.first[i]; at >= 0; at = l.outer[at] {
		if at != i {
			starts = append(starts, at)
		}
	}
	return starts
}

// condition returns what the if statement at token i tests.
func (l layout) condition(i int) (c source.Tokens, isIf bool) {
	for l.Is(i, "}", "else") {
		i++
	}
	if !l.Is(i, "if", "elif", "elsif", "unless") {
		return nil, false
	}
	s := span{i + 1, l.statementEnd(i)}
	if l.Language == source.Go {
		s.end = len(l.Tokens)
	}
	for at := s.start; at < s.end; at = l.Next(at) {
		switch {
		case l.Is(at, ";"):
			s.start = at + 1
		case l.Is(at, ":", "return", "then"), l.Is(at, "{") && !l.Is(l.Next(at), ";", ")", "!=", "==", "{"):
			s.end = at
		case at > s.start && l.Is(s.start, "(") && at == l.Next(s.start) && l.Tokens[at].Kind == source.Name &&
			!l.Is(at, "and", "or"):
			s.end = at
		}
	}
	if l.Is(i, "unless") {
		return negated(l.of(s)), true
	}
	return l.of(s), true
}

// annotationsAbove returns where the annotations, attributes or decorators of the declaration on token i's line start.
func (l layout) annotationsAbove(i int) int {
	for i = l.first[i]; i > 0 && !l.Is(i-1, "{", "}", ";"); {
		above := i - 1
		for ; above > 0 && (l.first[above] != above || l.Is(above, ")", "]")); above-- {
			if match := l.Tokens[above].Match; match >= 0 && match < above {
				above = match + 1
			}
		}
		if !l.Is(above, "@", "#", "[") || l.Indent(above) != l.Indent(i) {
			break
		}
		i = above
	}
	return i
}

// chainAt returns the names in "a.b(…).c" if it starts at token i, and the index after the last.
func chainAt(t source.Tokens, i int) (names []string, end int) {
	if t[i].Kind != source.Name || t.IsMember(i) {
		return nil, i
	}
	for {
		names, i = append(names, t.Text(i)), i+1
		if t.Text(i) == "(" && t[i].Match > i && t.Text(t[i].Match+1) == "." {
			i = t[i].Match + 1
		}
		if t.Text(i) != "." {
			return names, i
		}
		i++
	}
}

// split cuts an expression at the separators outside its brackets.
func split(t source.Tokens, separators ...string) (parts []source.Tokens) {
	depth, start := 0, 0
	for i := range t {
		depth += nesting[t[i].Text]
		if depth == 0 && t.Is(i, separators...) {
			parts, start = append(parts, t[start:i]), i+1
		}
	}
	if start < len(t) {
		parts = append(parts, t[start:])
	}
	return parts
}

var nesting = map[string]int{"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}

// keyOf spells tokens so that formatting and the kind of quotes make no difference.
func keyOf(t source.Tokens) string {
	var key strings.Builder
	for i := range t {
		switch {
		case t.IsString(i):
			key.WriteString(`"` + t[i].Contents() + `"`)
		case !t.Is(i, ";") && (!t.Is(i, ",") || nesting[t.Text(i+1)] >= 0):
			key.WriteString(t[i].Text)
		}
	}
	return key.String()
}

// text returns the lines of a span as one line.
func (l layout) text(s span) string {
	return oneLine(l.File, l.At(s.start).Line, l.At(max(s.start, s.end-1)).LastLine()+1)
}

// oneLine joins the lines from first up to end.
func oneLine(f *source.File, first, end int) string {
	var words []string
	for n := first; n < end; n++ {
		words = append(words, strings.Fields(f.Line(n).Raw)...)
	}
	return strings.Join(words, " ")
}
