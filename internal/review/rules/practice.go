package rules

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

// code is a file under review.
type code struct{ *source.File }

// startsLine reports whether a line break stands between token i and the one before.
func (c code) startsLine(i int) bool {
	previous := c.At(i - 1)
	return c.At(i).Line > previous.Line+strings.Count(previous.Text, "\n")
}

func (c code) line(number int) source.Line {
	if number < 1 || number > len(c.Lines) {
		return source.Line{}
	}
	return c.Lines[number-1]
}

// hasComment reports whether a comment starts on one of the lines from first to last.
func (c code) hasComment(first, last int) bool {
	i, _ := slices.BinarySearchFunc(c.Comments, first, func(t source.Token, line int) int { return t.Line - line })
	return i < len(c.Comments) && c.Comments[i].Line <= last
}

// owners names, for each token, the innermost function that holds it, or "".
func (c code) owners() []string {
	functions := slices.SortedFunc(slices.Values(c.Functions), func(a, b source.Function) int {
		return a.BodyStart - b.BodyStart
	})
	names := make([]string, len(c.Tokens))
	var open []source.Function
	for i := range names {
		for len(functions) > 0 && functions[0].BodyStart <= i {
			open, functions = append(open, functions[0]), functions[1:]
		}
		for len(open) > 0 && open[len(open)-1].BodyEnd <= i {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			names[i] = open[len(open)-1].Name
		}
	}
	return names
}

// linesWhere returns the lines on which a token fits, each once.
func (c code) linesWhere(fits func(i int) bool) []int {
	var lines []int
	for i, token := range c.Tokens {
		if fits(i) {
			lines = append(lines, token.Line)
		}
	}
	return slices.Compact(lines)
}

// inspect visits each node of a Go file that parses, with the nodes around it.
func (c code) inspect(visit func(node ast.Node, around []ast.Node)) {
	if c.Syntax != nil {
		ast.PreorderStack(c.Syntax, nil, func(node ast.Node, around []ast.Node) bool {
			visit(node, around)
			return true
		})
	}
}

// lineOf returns a node's first line, whatever //line comments say.
func (c code) lineOf(node ast.Node) int {
	return c.Positions.PositionFor(node.Pos(), false).Line
}

// hitsAt returns one hit for each of lines, in order.
func hitsAt(lines []int, message string) []change.Hit {
	slices.Sort(lines)
	var hits []change.Hit
	for _, line := range slices.Compact(lines) {
		hits = append(hits, change.Hit{Line: line, Message: message})
	}
	return hits
}
