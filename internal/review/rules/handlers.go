package rules

import (
	"strings"

	"github.com/argate/argate/internal/review/change"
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

func (c code) isIdle(body span) bool {
	for i := body.start; i < body.end; i++ {
		switch {
		// The error is named, and dropped.
		case c.At(i).Kind == source.Name && !c.Is(i+1, "(") && (c.Reads(i-2, "_", "=") || c.Is(i-1, "void", "del")):
		case c.Language == source.Python && c.IsString(i) && c.StartsLine(i): // A string can stand for a comment.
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
		(c.holds(around, "True", "true") || asksWhether.MatchString(c.FunctionAt(h.at).Name))
}

func (c code) holds(s span, words ...string) bool { return c.Tokens[s.start:s.end].Has(words...) }

// inside returns what the bracket at i and its partner enclose.
func (c code) inside(i int) span {
	partner := c.At(i).Match
	if partner < 0 {
		return span{}
	}
	return span{min(i, partner) + 1, max(i, partner)}
}

// suppression reads Python's "with suppress(Exception):" and Ruby's "suppress(Exception) do".
func (c code) suppression(i int) (handler, bool) {
	h := handler{at: i, guarded: c.inside(c.Next(i + 1))}
	if c.Language == source.Python {
		h.guarded = c.block(i)
	}
	return h, c.Is(i+1, "(") && c.holds(c.inside(i+1), broadErrors...) && h.guarded.start < h.guarded.end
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
	return h, c.Is(i+1, "(") && h.body.start < h.body.end
}

func (c code) rescue(i int) (handler, bool) {
	h := handler{at: i, guarded: span{i, i}, body: span{i + 1, i + 1}}
	isModifier := !c.StartsLine(i) && !c.Is(i-1, ";")
	for ; h.guarded.start > max(0, i-maxClause); h.guarded.start-- {
		if at := h.guarded.start; isModifier && c.StartsLine(at) || !isModifier && c.At(at-1).Match > i {
			break
		}
	}
	for !c.Is(h.body.end, "", ";", "then", ")", "}") && !c.StartsLine(h.body.end) {
		h.body.end = c.Next(h.body.end)
	}
	if isModifier {
		return h, h.body.start < h.body.end
	}
	isBroad := h.body.start == h.body.end || c.Is(i+1, "=>") || c.holds(h.body, broadErrors...)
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
	if !c.Is(i+1, "(") || c.Next(i+1) != i+4 || !strings.HasPrefix(c.Text(i+2), "_") && !c.Is(i+2, "..", "e", "err") {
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
	isStatement := c.StartsLine(i) && !c.Is(i-1, "=", "(", ",", "->", "?:") && !c.Is(after, ".", "?.")
	// The last expression of a lambda is its value.
	isValue := c.Is(after, "}") && c.FunctionAt(i).BodyEnd != after
	return handler{at: i, guarded: c.inside(i + 1)}, c.Is(i+1, "{") && isStatement && !isValue
}

// SwallowedError finds code that drops every error of real work, whatever a comment says.
func SwallowedError(f *source.File, _ int) []change.Hit {
	const message = "Every error here is dropped; handle it or pass it on, or have a person decide"
	return change.TokensWhere(f, message, func(i int) bool {
		h, ok := code{f}.idleHandlerAt(i)
		return ok && !code{f}.isBestEffort(h)
	})
}

// SilentFailure finds the handlers that SwallowedError leaves, round clean-ups and probes.
func SilentFailure(f *source.File, _ int) []change.Hit {
	return change.TokensWhere(f, "This failure leaves no trace; log the error, or pass it on", func(i int) bool {
		h, ok := code{f}.idleHandlerAt(i)
		return ok && code{f}.isBestEffort(h)
	})
}

// idleHandlerAt reads the handler whose keyword is token i, if it keeps no trace
// of an error. One that calls anything may be reporting.
func (c code) idleHandlerAt(i int) (h handler, ok bool) {
	switch word := c.Text(i); {
	case !c.Balanced:
	case c.Language == source.Go:
		return c.errorCheck(i)
	case word == "catch" && c.IsMember(i) && c.Language.IsScript():
		h, ok = c.promiseCatch(i)
	case word == "catch" && c.Is(i-1, "}"), word == "except" && c.Language == source.Python:
		h, ok = c.catchClause(i)
	case word == "suppress":
		h, ok = c.suppression(i)
	case word == "rescue" && c.Language == source.Ruby && !c.IsMember(i) && !c.Is(i+1, ":"):
		h, ok = c.rescue(i)
	case word == "Err" && c.Language == source.Rust:
		h, ok = c.errArm(i)
	case word == "runCatching" && c.Language == source.Kotlin:
		h, ok = c.runCatching(i)
	}
	return h, ok && c.isIdle(h.body) && !c.answersNo(h)
}

func (c code) block(i int) span {
	start, end := c.Block(i)
	return span{start, end}
}

// catchClause reads the catch or except of a try statement.
func (c code) catchClause(i int) (handler, bool) {
	try := i
	for steps := 0; steps < maxClause && try > 0; steps++ {
		if try = c.Previous(try); c.Is(try, "try") && (c.Language != source.Python || c.Indent(try) == c.Indent(i)) {
			break
		}
	}
	h := handler{at: i, body: c.block(i)}
	if c.Is(try, "try") {
		h.guarded = c.block(try)
	} else if c.Language != source.Python {
		return h, false
	}
	clause := span{i + 1, max(i+1, h.body.start-1)}
	isBroad := clause.start == clause.end || c.Language.IsScript() || c.holds(clause, broadErrors...)
	return h, h.body.start > i && isBroad && !c.holds(clause, "when")
}

// errorCheck reads Go's "_ = err", a recover whose value is lost, and a check of an error that does
// nothing or claims success. Each guards its own call, or else the line before.
func (c code) errorCheck(i int) (h handler, ok bool) {
	h = handler{at: i, guarded: span{i, i + 1}}
	switch {
	case c.Reads(i, "recover", "(", ")"):
		return h, c.Reads(i-2, "_", "=") || c.StartsLine(i) || c.Is(i-1, "{", ";")
	case c.Reads(i, "_", "=") && !c.Is(i-1, ","):
		ok = c.isError(i+2) && (c.StartsLine(i+3) || c.Is(i+3, "}", ";"))
	case c.Is(i, "if"):
		body := c.block(i)
		if h.guarded.end = max(i, body.start); !c.Reads(body.start-3, "!=", "nil") || c.Is(body.end+1, "else") {
			return h, false
		} else if c.holds(h.guarded, "recover") {
			return h, body.end <= body.start+1 || c.Reads(body.start, "_", "=") && c.isIdle(body)
		}
		ok = c.isError(body.start-4) && c.Is(body.start-5, "if", ";") &&
			(body.start == body.end || c.claimsSuccess(body))
	}
	if ok && !c.holds(h.guarded, ";") {
		h.guarded = span{c.firstOnLine(i - 1), i}
	}
	return h, ok
}

func (c code) isError(i int) bool { return c.Is(i, "err") || strings.HasSuffix(c.Text(i), "Err") }

// claimsSuccess reports whether a block of Go only returns constants and a nil error.
func (c code) claimsSuccess(body span) bool {
	for i := body.start + 1; i < body.end; i++ {
		isType := c.Is(i+1, "{", "]", ".") || c.Is(i-1, "]")
		isFixed := c.At(i).Kind != source.Name || c.Is(i, "nil", "true", "map") || isType
		if !isFixed || c.Is(i, "&", "-", "(", ":") ||
			c.At(i).Kind != source.Name && saysFailure.MatchString(c.Text(i)) {
			return false
		}
	}
	// The innermost function's results end just before the brace that encloses the block.
	for i := body.start - 2; i > 0; i = c.Previous(i) {
		if c.Is(i, "{") && c.Tokens[c.firstOnLine(c.Previous(i-1)+1):i].Has("func") {
			returnsError := c.Is(i-1, "error") || c.Reads(i-2, "error", ")") && !c.Is(c.Previous(i-1), "func")
			return returnsError && c.Is(body.start, "return") && c.Is(body.end-1, "nil")
		}
	}
	return false
}
