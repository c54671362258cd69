// Package hazard finds secrets, and code that is open to injection or that uses weak
// cryptography or slow patterns. Its rules would rather miss than accuse.
package hazard

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/source"
)

// maxSteps bounds how far one expression is read, which keeps rules linear.
const maxSteps = 400

// code is a file, read as calls and expressions.
type code struct{ *source.File }

// An expr is a range of tokens.
type expr struct {
	code
	from, to int
}

// owner returns the token before the dot that leads to i, or "".
func (c code) owner(i int) string {
	if !c.IsMember(i) {
		return ""
	}
	return c.Text(i - 2)
}

// isCall reports whether the name at i is called, as opposed to declared.
func (c code) isCall(i int) bool {
	end := c.At(i + 1).Match
	if !c.Is(i+1, "(") || end < 0 || c.Is(i-1, "def", "function", "func", "class") {
		return false
	}
	if !c.Language.IsScript() || c.IsMember(i) {
		return true
	}
	isMethod := c.Is(end+1, "{") || c.Is(end+1, ":") && !c.Is(i-1, "?", "case")
	return !isMethod
}

// arguments returns the arguments of the call whose name is at i.
func (c code) arguments(i int) []expr {
	return expr{c, i + 2, c.At(i + 1).Match}.split(",")
}

// argument returns the nth argument, without its keyword. It is empty if absent.
func (c code) argument(i, n int) expr {
	args := c.arguments(i)
	if n >= len(args) {
		return expr{code: c}
	}
	arg := args[n]
	if c.Is(arg.from+1, "=") {
		arg.from += 2
	}
	return arg
}

// exprAt returns the expression that starts at a token.
func (c code) exprAt(from int) expr {
	i := from
	for steps := 0; i < len(c.Tokens) && steps < maxSteps; steps++ {
		if c.Is(i, ",", ";", "\n", "=", ")", "]", "}") || i > from && c.startsStatement(i) {
			break
		}
		i = c.Next(i)
	}
	return expr{c, from, i}
}

// startsStatement reports whether a line break, with no operator across it, comes before i.
func (c code) startsStatement(i int) bool {
	before, now := c.At(i-1), c.At(i)
	if now.Line == before.Line || now.Kind == source.Punct && !c.Is(i, "(", "[", "@", "*") {
		return false
	}
	if c.Language == source.Python && before.Kind == source.String && now.Kind == source.String {
		return false
	}
	return before.Kind != source.Punct || c.Is(i-1, ")", "]", "}")
}

// find returns the first of the tokens that stands outside brackets, or -1.
func (e expr) find(texts ...string) int {
	for i := e.from; i < e.to; i = e.Next(i) {
		if e.Is(i, texts...) {
			return i
		}
	}
	return -1
}

// split cuts e at the separators outside brackets, and drops empty parts.
func (e expr) split(separators ...string) []expr {
	var parts []expr
	for e.from < e.to {
		end := e.find(separators...)
		if end < 0 {
			end = e.to
		}
		if end > e.from {
			parts = append(parts, expr{e.code, e.from, end})
		}
		e.from = end + 1
	}
	return parts
}

// callee returns the name of the call that ends e, or -1.
func (e expr) callee() int {
	if name := e.At(e.to-1).Match - 1; e.Is(e.to-1, ")") && name >= e.from {
		return name
	}
	return -1
}

// elements returns the parts of a literal list, tuple, set or map, unless it is a comprehension.
func (e expr) elements() (parts []expr, isLiteral bool) {
	if e.Reads(e.to-2, "as", "const") {
		e.to -= 2
	}
	open := e.At(e.to - 1).Match
	isTyped := e.Language == source.Go && e.Is(e.from, "[", "map") && e.Is(open, "{")
	if e.from >= e.to || open >= e.to-1 || open != e.from && !isTyped {
		return nil, false
	}
	inside := expr{e.code, open + 1, e.to - 1}
	return inside.split(","), inside.find("for") < 0
}

// importedFrom returns the names on the import and require statements of a
// JavaScript module, or after Python's "from module import".
func (c code) importedFrom(module string) map[string]bool {
	names := map[string]bool{}
	for i, token := range c.Tokens {
		from, to := i, i
		switch {
		case c.Reads(i, "from", module, "import"):
			from, to = i+3, max(i+3, c.BlockEnd(i))
		case strings.TrimPrefix(token.Contents(), "node:") == module &&
			(c.Is(i-1, "from") || c.Is(i-2, "require", "import")):
			for from > 0 && (!c.StartsLine(from) || c.Is(from, "}")) {
				from = max(0, c.Previous(from))
			}
		}
		for _, name := range c.Tokens[from:to] {
			names[name.Text] = name.Kind == source.Name
		}
	}
	return names
}

// declares reports whether the file gives a name a meaning of its own.
func (c code) declares(name string) bool {
	for i := range c.Tokens {
		if c.Is(i, name) && c.Is(i-1, "function", "class", "import", "as", "const", "let", "var") {
			return true
		}
	}
	return slices.ContainsFunc(c.Functions, func(fn source.Function) bool { return fn.Name == name })
}
