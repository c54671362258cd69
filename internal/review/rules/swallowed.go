package rules

import (
	"go/ast"
	"slices"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	// tidying names the calls whose failure is commonly of no use to anyone.
	tidying = lazyregexp.New(`(?i)^_*a?(close|cancel|abort|dispose|destroy|kill|terminate|shutdown|stop$|clean_?up|tear_?down|unlink|` +
		`rm|remove_?(file|dir)|release|disconnect|rollback|finally|del__|exit__|drop$|log$|debug$|warn|print)`)
	// probing names the calls that fail as a way to say no.
	probing = lazyregexp.New(`(?i)^(try_?)?(parse|(text)?(de|en)code|loads$|stringify|ur[li]$|regexp$|atob|int$|float$|import|require|resolve$|` +
		`forName|get(Declared)?(Method|Field|Constructor)|getattr|l?stat(Sync)?$|access|exists|is_?a?tty|fileno|json$|[gs]etItem$)`)
)

// SwallowedError finds code that drops every error of real work, whatever a comment says.
func SwallowedError(f *source.File, _ int) []change.Hit {
	c := code{f}
	var lines []int
	for _, h := range c.idleHandlers() {
		if !c.isBestEffort(h) {
			lines = append(lines, c.At(h.at).Line)
		}
	}
	c.inspect(func(node ast.Node, around []ast.Node) {
		check, isCheck := errorCheck(node)
		if dropsError(node) || isCheck && claimsSuccess(check.Body) && returnsError(around) {
			lines = append(lines, c.lineOf(node))
		}
	})
	return hitsAt(lines, "Every error here is dropped; handle it or pass it on, or have a person decide")
}

// isBestEffort reports whether a handler guards nothing but tidying up and probes.
func (c code) isBestEffort(h handler) bool {
	// A promise that is kept in a name can still be awaited.
	if c.Is(h.at, "catch") && c.IsMember(h.at) && !c.Is(h.at-2, ")") {
		return !c.Is(h.at-3, "await")
	}
	// A script cannot catch one type of error, so "a value or nothing" has no narrower form.
	// An empty list or a zero is not that: it passes for a result.
	if c.Language.IsScript() && c.holds(h.guarded, "return", "=") && c.holds(h.body, "return", "=") && c.holds(h.body, "null", "undefined") {
		return true
	}
	isHarmless := c.Language.IsScript() // Without a call, it only reads what may not be there.
	for i := h.guarded.start; i < h.guarded.end; i++ {
		isCall := c.At(i).Kind == source.Name && (c.Is(i+1, "(") || c.Language == source.Ruby && c.IsMember(i))
		if c.Is(i, "import", "require") && !isCall {
			isHarmless = true
		}
		if !isCall || c.Is(i, "if", "for", "while", "return", "await", "in", "not", "and", "or") {
			continue
		}
		name := c.Text(i)
		isRemoval := c.Reads(i-2, "os", ".", "remove") || c.Is(i-2, "File", "Files", "Directory")
		if c.Is(i+1, "(") {
			i = c.Next(i+1) - 1
		}
		if isHarmless = isRemoval || tidying.MatchString(name) || probing.MatchString(name); !isHarmless {
			return false
		}
	}
	return isHarmless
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
		recovers := test != nil && test.Op.String() == "!=" && (isRecover(test.X) || set != nil && isRecover(set.Rhs[0]))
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
	return ok && len(exit.Results) > 0 && !slices.ContainsFunc(exit.Results, func(e ast.Expr) bool { return !isFixed(e) })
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
