package rules

import (
	"go/ast"
	"slices"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

// SwallowedError finds code that drops every error of real work, whatever a comment says.
func SwallowedError(f *source.File, _ int) []change.Hit {
	const message = "Every error here is dropped; handle it or pass it on, or have a person decide"
	return hitsAt(code{f}.idleLines(false), message)
}

// SilentFailure finds the handlers that SwallowedError leaves, round clean-ups and probes.
func SilentFailure(f *source.File, _ int) []change.Hit {
	return hitsAt(code{f}.idleLines(true), "This failure leaves no trace; log the error, or pass it on")
}

func (c code) idleLines(isBestEffort bool) (lines []int) {
	for _, h := range append(c.idleHandlers(), c.idleChecks()...) {
		if c.isBestEffort(h) == isBestEffort {
			lines = append(lines, c.At(h.at).Line)
		}
	}
	return lines
}

// idleChecks returns Go's statements that drop an error. Each guards its own call, or else the line before.
func (c code) idleChecks() (handlers []handler) {
	first := func(line int) int {
		i, _ := slices.BinarySearchFunc(c.Tokens, line, func(t source.Token, line int) int { return t.Line - line })
		return i
	}
	c.inspect(func(node ast.Node, around []ast.Node) {
		check, isCheck := errorCheck(node)
		if !dropsError(node) && (!isCheck || !claimsSuccess(check.Body) || !returnsError(around)) {
			return
		}
		at := first(c.lineOf(node))
		h := handler{at: at, guarded: span{at, first(c.lineOf(node) + 1)}}
		if !c.holds(h.guarded, "recover") && (!isCheck || check.Init == nil) {
			h.guarded = span{first(c.At(at - 1).Line), at}
		}
		handlers = append(handlers, h)
	})
	return handlers
}

// dropsError reports whether node is Go's "_ = err", an empty check of an error, or a recover whose value is lost.
func dropsError(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.ExprStmt:
		return isRecover(node.X)
	case *ast.AssignStmt:
		return len(node.Lhs) == 1 && nameOf(node.Lhs[0]) == "_" && (isError(node.Rhs[0]) || isRecover(node.Rhs[0]))
	case *ast.IfStmt:
		if _, ok := errorCheck(node); ok {
			return len(node.Body.List) == 0
		}
		set, _ := node.Init.(*ast.AssignStmt)
		test, _ := node.Cond.(*ast.BinaryExpr)
		recovers := test != nil && test.Op.String() == "!=" &&
			(isRecover(test.X) || set != nil && isRecover(set.Rhs[0]))
		return recovers && node.Else == nil && !slices.ContainsFunc(node.Body.List, doesWork)
	}
	return false
}

func isRecover(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && nameOf(call.Fun) == "recover"
}

func doesWork(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt:
		return len(s.Results) > 0
	case *ast.AssignStmt:
		return nameOf(s.Lhs[0]) != "_"
	}
	return true
}

// claimsSuccess reports whether a block only returns constants and a nil error.
func claimsSuccess(block *ast.BlockStmt) bool {
	if len(block.List) != 1 {
		return false
	}
	exit, ok := block.List[0].(*ast.ReturnStmt)
	return ok && len(exit.Results) > 0 && !slices.ContainsFunc(exit.Results, func(e ast.Expr) bool {
		return !isFixed(e)
	})
}

func isFixed(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.BasicLit:
		return !saysFailure.MatchString(e.Value)
	case *ast.CompositeLit:
		return len(e.Elts) == 0
	}
	return nameOf(e) == "nil" || nameOf(e) == "true"
}

// returnsError reports whether the innermost function's last result is an error.
func returnsError(around []ast.Node) bool {
	for _, node := range slices.Backward(around) {
		var results *ast.FieldList
		switch function := node.(type) {
		case *ast.FuncDecl:
			results = function.Type.Results
		case *ast.FuncLit:
			results = function.Type.Results
		default:
			continue
		}
		return results.NumFields() > 0 && nameOf(results.List[len(results.List)-1].Type) == "error"
	}
	return false
}
