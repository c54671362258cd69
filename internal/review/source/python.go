package source

import (
	"slices"
	"strings"
)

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

// AfterLogicalLine returns the index after the line of Python that starts at token i.
func (f *File) AfterLogicalLine(i int) int {
	for i = f.Next(i); i < len(f.Tokens); i = f.Next(i) {
		if line := f.Tokens[i-1].LastLine(); f.Tokens[i].Line > line && !strings.HasSuffix(f.Lines[line-1].Code, `\`) {
			break
		}
	}
	return i
}

func pythonFunctions(f *File) (functions []Function) {
	type block struct {
		indent int
		// A class has a name, and a def an index in functions.
		class    string
		function int
	}
	var open []block
	closeBlocks := func(indent, next int) {
		for ; len(open) > 0 && open[len(open)-1].indent >= indent; open = open[:len(open)-1] {
			if b := open[len(open)-1]; b.class == "" {
				fn := &functions[b.function]
				fn.BodyStart, fn.BodyEnd, fn.End = min(fn.BodyStart, next), next, f.Tokens[next-1].LastLine()
			}
		}
	}
	tokens := f.Tokens
	for first, end := 0, 0; first < len(tokens); first = end {
		indent := f.Lines[tokens[first].Line-1].Indent()
		closeBlocks(indent, first)
		end = f.AfterLogicalLine(first)
		if tokens.Text(first) == "async" {
			first++
		}
		if first+1 >= end || tokens[first+1].Kind != Name {
			continue
		}
		switch name := tokens[first+1]; tokens[first].Text {
		case "class":
			open = append(open, block{indent: indent, class: name.Text})
		case "def":
			if len(open) > 0 && open[len(open)-1].class != "" {
				name.Text = open[len(open)-1].class + "." + name.Text
			}
			open = append(open, block{indent: indent, function: len(functions)})
			functions = append(functions,
				Function{Name: name.Text, Start: name.Line, BodyStart: tokens.afterColon(first, end)})
		}
	}
	closeBlocks(0, len(tokens))
	return functions
}

// afterColon returns the index after the first colon outside brackets, or end.
func (l Tokens) afterColon(from, end int) int {
	for i := from; i < end; i = l.Next(i) {
		if l[i].Text == ":" {
			return i + 1
		}
	}
	return end
}
