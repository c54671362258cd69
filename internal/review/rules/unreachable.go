package rules

import (
	"go/ast"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

// UnreachableCode finds a statement that follows a jump in the same block.
func UnreachableCode(f *source.File, _ int) []change.Hit {
	c := code{f}
	var lines []int
	switch {
	case f.Language == source.Go:
		lines = c.unreachableGo()
	case f.Language == source.Python:
		lines = c.unreachablePython()
	case f.Language.IsScript() && f.Balanced:
		lines = c.unreachableScript()
	}
	return hitsAt(lines, "This statement can never run; remove it, or the jump before it")
}

func (c code) unreachableGo() (lines []int) {
	c.inspect(func(node ast.Node, _ []ast.Node) {
		var block []ast.Stmt
		switch node := node.(type) {
		case *ast.BlockStmt:
			block = node.List
		case *ast.CaseClause:
			block = node.Body
		case *ast.CommClause:
			block = node.Body
		}
		for i := 1; i < len(block); i++ {
			switch block[i].(type) {
			case *ast.LabeledStmt, *ast.EmptyStmt:
			default:
				if jumps(block[i-1]) {
					line := c.lineOf(block[i])
					lines = append(lines, line)
					return
				}
			}
		}
	})
	return lines
}

func jumps(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	case *ast.ExprStmt:
		call, isCall := s.X.(*ast.CallExpr)
		return isCall && nameOf(call.Fun) == "panic"
	}
	return false
}

// nameOf returns an identifier's name, and "" for any other expression.
func nameOf(e ast.Expr) string {
	if ident, ok := e.(*ast.Ident); ok {
		return ident.Name
	}
	return ""
}

func (c code) unreachablePython() (lines []int) {
	for jump, next := 0, 0; c.Balanced && jump < len(c.Tokens); jump = next {
		next = c.AfterLogicalLine(jump)
		// A yield that never runs still makes its function a generator.
		if c.Is(jump, "return", "raise", "break", "continue") && !c.Is(next, "yield", "") &&
			c.indent(next) == c.indent(jump) {
			lines = append(lines, c.At(next).Line)
		}
	}
	return lines
}

func (c code) unreachableScript() (lines []int) {
	for i := range c.Tokens {
		if !c.isScriptJump(i) {
			continue
		}
		next := c.afterJump(i)
		isHoisted := c.Is(next, "function", "var", "type", "interface", "declare") || c.Reads(next, "async", "function")
		// A break after a return is a habit in switches, and does no harm.
		if c.At(next).Kind == source.Name && !isHoisted && !c.Is(next, "case", "default", "else", "yield", "break") {
			lines = append(lines, c.At(next).Line)
		}
	}
	return lines
}

// isScriptJump reports whether token i starts a jump that nothing makes conditional.
func (c code) isScriptJump(i int) bool {
	if !c.Is(i, "return", "throw", "break", "continue") || c.Is(i+1, ":", "?", ",", "=") {
		return false
	}
	if c.Is(i+1, "(") && c.Is(c.Next(i+1), "{", ":") { // An iterator's method.
		return false
	}
	if c.Is(i-1, ")") {
		return c.startsLine(i) && !c.Is(c.At(i-1).Match-1, "if", "for", "while", "with", "await")
	}
	return c.Is(i-1, "{", "}", ";", ":", "]") && (c.startsLine(i) || !c.Is(i-1, "}")) ||
		c.startsLine(i) && c.At(i-1).Kind != source.Punct && !c.Is(i-1, "else", "do")
}

// afterJump returns the token after the jump at i, or -1 if the block ends first
// or the jump's end is in doubt.
func (c code) afterJump(jump int) int {
	for i := jump + 1; i < len(c.Tokens); i = c.Next(i) {
		switch {
		case c.Is(i, ";"):
			return i + 1
		case c.Is(i, "}", ")", "]", "return", "throw", "break", "continue") && !c.startsLine(i), c.Is(i, "}"):
			return -1
		case c.Is(i, "<"): // The text in JSX reads like statements.
			return -1
		case c.startsLine(i) && c.At(i).Kind == source.Name && c.endsValue(i-1) && !c.Is(i, wordOperators...):
			return i
		case c.Is(i, "return", "throw", "break", "continue"):
			return -1
		}
	}
	return -1
}

var wordOperators = []string{"in", "instanceof", "as", "satisfies", "new", "await", "typeof", "void", "delete",
	"extends"}

func (c code) endsValue(i int) bool {
	return c.Is(i, ")", "]", "}") || c.At(i).Kind != source.Punct && !c.Is(i, wordOperators...)
}
