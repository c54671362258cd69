package rules

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// maxClause bounds a search through one clause or statement, in tokens.
const maxClause = 200

var (
	broadErrors = strings.Fields("Exception BaseException Throwable RuntimeException StandardError SystemException")
	// idleWords are all that a handler needs to move on, or to give back a constant.
	idleWords = strings.Fields(`return continue break next pass ... None null nil undefined default void del _ = ` +
		`Unit noop True true False false [ ] { } ( ) ; , : .`)
	// saysFailure matches a name or constant that tells the caller of the error, as a message or a status does.
	saysFailure = lazyregexp.New(`(?i)err|fail|invalid|unknown|unavailable|unable|cannot|\bnot\b|^(1|2|[45]\d\d)$`)
	isFilledIn  = lazyregexp.New(`\{|\$\w`)
	asksWhether = lazyregexp.New(`(^|\.)_*([iI]s|[hH]as|[cC]an|[tT]ry|[sS]upports)[A-Z_]|\?$`)
)

// A span is the tokens from start up to end.
type span struct{ start, end int }

// A handler takes any error at all from the code that it guards. at is its keyword.
type handler struct {
	at            int
	guarded, body span
}

// idleHandlers returns the handlers that keep no trace of an error. One that
// calls anything may be reporting.
func (c code) idleHandlers() (handlers []handler) {
	if !c.Balanced || c.Language == source.Go {
		return nil
	}
	for i, t := range c.Tokens {
		if find := handlerFinders[t.Text]; find != nil && t.Kind == source.Name {
			if h, ok := find(c, i); ok && c.isIdle(h.body) && !c.answersNo(h) {
				handlers = append(handlers, h)
			}
		}
	}
	return handlers
}

var handlerFinders = map[string]func(code, int) (handler, bool){
	"except": code.exceptClause, "suppress": code.suppression, "catch": code.catch,
	"rescue": code.rescue, "Err": code.errArm, "runCatching": code.runCatching,
}

func (c code) isIdle(body span) bool {
	for i := body.start; i < body.end; i++ {
		switch {
		// The error is named, and dropped.
		case c.At(i).Kind == source.Name && !c.Is(i+1, "(") && (c.Reads(i-2, "_", "=") || c.Is(i-1, "void", "del")):
		case c.Language == source.Python && c.IsString(i) && c.startsLine(i): // A string can stand for a comment.
		case saysFailure.MatchString(c.Text(i)):
			return false
		case c.At(i).Kind == source.Number, c.IsString(i) && !isFilledIn.MatchString(c.Text(i)):
		case c.At(i).Kind == source.Name && c.Is(i+1, "=", ".", ":"): // What is assigned to, or a key.
		case !c.Is(i, idleWords...) || c.Is(i, "next") && c.Language != source.Ruby:
			return false
		}
	}
	return true
}

// answersNo reports whether a handler's false is an answer: success gives true, or the function's name asks a question.
func (c code) answersNo(h handler) bool {
	const beside = 6 // Enough tokens for "ok = True" before, or "else: return True" after.
	around := span{max(0, h.guarded.start-beside), min(len(c.Tokens), h.body.end+beside)}
	return c.holds(h.body, "False", "false") &&
		(c.holds(around, "True", "true") || slices.ContainsFunc(c.Functions, func(fn source.Function) bool {
			return fn.BodyStart <= h.at && h.at < fn.BodyEnd && asksWhether.MatchString(fn.Name)
		}))
}

func (c code) holds(s span, words ...string) bool {
	return slices.ContainsFunc(c.Tokens[s.start:s.end], func(t source.Token) bool {
		return slices.Contains(words, t.Text)
	})
}

func (c code) namesBroadError(s span) bool { return c.holds(s, broadErrors...) }

// inside returns what the bracket at i and its partner enclose.
func (c code) inside(i int) span {
	partner := c.At(i).Match
	if partner < 0 {
		return span{}
	}
	return span{min(i, partner) + 1, max(i, partner)}
}

func (c code) indent(i int) int { return c.line(c.At(i).Line).Indent() }

// suite returns the block of the Python clause that token i is in.
func (c code) suite(i int) span {
	colon := i
	for !c.Is(colon, ":", "") && colon < i+maxClause {
		colon = c.Next(colon)
	}
	start := min(colon+1, len(c.Tokens))
	end := start
	for end < len(c.Tokens) && (!c.startsLine(end) || c.indent(end) > c.indent(i)) {
		end = c.Next(end)
	}
	return span{start, end}
}

func (c code) exceptClause(i int) (handler, bool) {
	if c.Language != source.Python {
		return handler{}, false
	}
	h := handler{at: i, body: c.suite(i)}
	for try := i; try >= max(0, i-maxClause); try-- {
		if c.Is(try, "try") && c.indent(try) == c.indent(i) {
			h.guarded = c.suite(try)
			break
		}
	}
	return h, h.body.start < h.body.end && (c.Is(i+1, ":") || c.namesBroadError(span{i, h.body.start}))
}

// suppression reads Python's "with suppress(Exception):" and Ruby's "suppress(Exception) do".
func (c code) suppression(i int) (handler, bool) {
	h := handler{at: i, guarded: c.inside(c.Next(i + 1))}
	if c.Language == source.Python {
		h.guarded = c.suite(i)
	}
	return h, c.Is(i+1, "(") && c.namesBroadError(c.inside(i+1)) && h.guarded.start < h.guarded.end
}

func (c code) catch(i int) (handler, bool) {
	if c.IsMember(i) {
		return c.promiseCatch(i)
	}
	brace, isBroad := i+1, true
	if c.Is(brace, "(") {
		brace, isBroad = c.Next(brace), c.Language.IsScript() || c.namesBroadError(c.inside(brace))
	}
	// The blocks of earlier catch clauses stand between this one and its try.
	block := c.At(i - 1).Match
	for range maxClause {
		if !c.Is(block-1, ")") || !c.Is(c.At(block-1).Match-1, "catch") {
			break
		}
		block = c.At(c.At(block-1).Match - 2).Match
	}
	followsTry := c.Is(i-1, "}") && (c.Is(block-1, "try") || !c.Language.IsScript())
	return handler{i, c.inside(block), c.inside(brace)}, isBroad && followsTry && c.Is(brace, "{")
}

func (c code) promiseCatch(i int) (handler, bool) {
	h := handler{at: i, guarded: span{max(0, c.At(i-2).Match-1), i - 1}, body: c.inside(i + 1)}
	if !c.Is(i-2, ")") {
		h.guarded = span{max(0, i-2), i - 1}
	}
	at := h.body.start
	for c.Is(at, "async", "function") {
		at++
	}
	switch after := c.Next(at); {
	case c.Is(after, "=>"):
		h.body.start = after + 1
	case c.Is(after, "{"):
		h.body.start = after
	case !c.Is(h.body.end-1, "noop"):
		return h, false // A value is no handler: zod's catch takes a default.
	}
	return h, c.Language.IsScript() && c.Is(i+1, "(") && h.body.start < h.body.end
}

func (c code) rescue(i int) (handler, bool) {
	if c.Language != source.Ruby || c.IsMember(i) || c.Is(i+1, ":") {
		return handler{}, false
	}
	h := handler{at: i, guarded: span{i, i}, body: span{i + 1, i + 1}}
	isModifier := !c.startsLine(i) && !c.Is(i-1, ";")
	for ; h.guarded.start > max(0, i-maxClause); h.guarded.start-- {
		if at := h.guarded.start; isModifier && c.startsLine(at) || !isModifier && c.At(at-1).Match > i {
			break
		}
	}
	for !c.Is(h.body.end, "", ";", "then", ")", "}") && !c.startsLine(h.body.end) {
		h.body.end = c.Next(h.body.end)
	}
	if isModifier {
		return h, h.body.start < h.body.end
	}
	isBroad := h.body.start == h.body.end || c.Is(i+1, "=>") || c.namesBroadError(h.body)
	if c.Is(h.body.end, "then") {
		h.body.end++
	}
	for h.body.start = h.body.end; !c.Is(h.body.end, "", "end", "rescue", "else", "ensure"); {
		h.body.end = c.Next(h.body.end)
	}
	return h, isBroad
}

// errArm reads Rust's "Err(_) => {}" and "if let Err(_) = f() {}". An arm that
// gives None or leaves a loop is how Rust turns a Result into something else.
func (c code) errArm(i int) (handler, bool) {
	if c.Language != source.Rust || !c.Is(i+1, "(") || c.Next(i+1) != i+4 ||
		!strings.HasPrefix(c.Text(i+2), "_") && !c.Is(i+2, "..", "e", "err") {
		return handler{}, false
	}
	h := handler{at: i, guarded: span{i, i}}
	block := i + 5
	if c.Is(i+4, "=") {
		for !c.Is(block, "{", ";", "") {
			block = c.Next(block)
		}
		h.guarded = span{i + 5, block}
	} else {
		for h.guarded.start > max(0, i-maxClause) && !c.Is(h.guarded.start, "match") {
			h.guarded.start--
			if c.At(h.guarded.start).Match > i {
				h.guarded.end = h.guarded.start
			}
		}
	}
	return h, c.Is(i+4, "=", "=>") && (c.Reads(block, "{", "}") || c.Reads(block, "(", ")")) && !c.Is(block+2, "else")
}

// runCatching reads Kotlin's call of that name, as a statement whose result is not used.
func (c code) runCatching(i int) (handler, bool) {
	after := c.Next(i + 1)
	isStatement := c.startsLine(i) && !c.Is(i-1, "=", "(", ",", "->", "?:") && !c.Is(after, ".", "?.")
	// The last expression of a lambda is its value.
	endsFunction := slices.ContainsFunc(c.Functions, func(fn source.Function) bool { return fn.BodyEnd == after })
	return handler{at: i, guarded: c.inside(i + 1)},
		c.Language == source.Kotlin && c.Is(i+1, "{") && isStatement && (endsFunction || !c.Is(after, "}"))
}

// errorCheck returns node if it is Go's "if err != nil" with no else.
func errorCheck(node ast.Node) (*ast.IfStmt, bool) {
	check, isIf := node.(*ast.IfStmt)
	if !isIf || check.Else != nil {
		return nil, false
	}
	test, isTest := check.Cond.(*ast.BinaryExpr)
	return check, isTest && test.Op == token.NEQ && isError(test.X) && nameOf(test.Y) == "nil"
}

func isError(e ast.Expr) bool { return nameOf(e) == "err" || strings.HasSuffix(nameOf(e), "Err") }
