package hazard

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A sketch is the text that an expression gives, as far as its file shows.
type sketch string

const (
	unknown sketch = "\x00" // stands for a value that could be anything
	trusted sketch = "0"    // stands for a constant, a number or an escaped value

	maxDepth  = 120
	maxSketch = 4096
)

func (s sketch) unknowns() int { return strings.Count(string(s), string(unknown)) }

// isBuilt reports whether s joins text with a value that could be anything.
func (s sketch) isBuilt() bool { return s != unknown && s.unknowns() > 0 }

// A tracer sketches expressions, following names to their last assignment.
type tracer struct {
	code
	// safe matches the names of functions and values that are fit for the rule's sink.
	safe        *lazyregexp.Regexp
	assignments map[string][]*assignment
	goConstants map[string]bool
	bound       []binding
	// use is the token at which names are looked up.
	use, depth int
}

var (
	constantName = lazyregexp.New(`^_*[A-Z][A-Z0-9_]+$`)
	numericName  = lazyregexp.New(`^(int|float|len|length|Number|parseInt|parseFloat|toFixed|push|Itoa|FormatInt|` +
		`__dirname)$`)
)

// isConstantName leaves out the capitals of request.GET and its kin.
func isConstantName(name string) bool {
	return constantName.MatchString(name) && !slices.Contains([]string{"GET", "POST", "COOKIES", "META", "FILES"}, name)
}

func newTracer(f *source.File, safe *lazyregexp.Regexp) *tracer {
	return &tracer{code: code{f}, safe: safe}
}

// trace sketches an expression of the tracer's own file.
func (t *tracer) trace(e expr) sketch {
	outer := t.use
	t.use = e.from
	defer func() { t.use = outer }()
	return t.sketch(e)
}

func (t *tracer) sketch(e expr) sketch {
	if e.from >= e.to || t.depth == maxDepth {
		return ""
	}
	t.depth++
	defer func() { t.depth-- }()

	if branches := e.branches(); len(branches) > 1 {
		return t.worstOf(branches)
	}
	if terms := e.split("+"); len(terms) > 1 {
		return t.joined(terms)
	}
	if at := e.find("%"); at >= 0 && e.Language == source.Python {
		return fill(t.sketch(expr{e.code, e.from, at}), percentField, t.each(expr{e.code, at + 1, e.to}.items()))
	}
	parts, isLiteral := e.elements()
	switch last := e.At(e.to - 1); {
	case isLiteral:
		return t.collection(parts)
	case e.find("*", "-", "/") > e.from, e.find("++") >= 0:
		return trusted
	case e.Is(e.from, "(", "[") && e.Next(e.from) == e.to:
		return t.comprehension(expr{e.code, e.from + 1, e.to - 1})
	case e.IsString(e.from) && last.Kind == source.String:
		return t.literals(e)
	case e.callee() >= 0:
		return t.call(e)
	case last.Kind == source.Number, e.Is(e.to-1, "null", "undefined", "None"), t.isSafe(last),
		isConstantName(last.Text):
		return trusted
	case last.Kind == source.String && t.isSafe(e.At(e.to-2)): // a tagged template
		return trusted
	case e.to == e.from+1:
		return t.valueOf(last.Text, t.use)
	}
	return unknown
}

func (t *tracer) isSafe(name source.Token) bool {
	return name.Kind == source.Name &&
		(numericName.MatchString(name.Text) || t.safe != nil && t.safe.MatchString(name.Text))
}

// branches returns the values that a conditional expression chooses between.
func (e expr) branches() []expr {
	if question := e.find("?"); question >= 0 {
		return expr{e.code, question + 1, e.to}.split(":")
	}
	if cond, other := e.find("if"), e.find("else"); cond >= 0 && other > cond {
		return []expr{{e.code, e.from, cond}, {e.code, other + 1, e.to}}
	}
	return e.split("||", "??", "or")
}

// items returns the parts of a tuple or list, or else e alone.
func (e expr) items() []expr {
	if e.Is(e.from, "(", "[") && e.Next(e.from) == e.to {
		e.from, e.to = e.from+1, e.to-1
	}
	return e.split(",")
}

// comprehension sketches the element of "a for b in c".
func (t *tracer) comprehension(e expr) sketch {
	at := e.find("for")
	l, _ := e.loopAt(at)
	return t.within(l, expr{e.code, e.from, at})
}

func (t *tracer) each(exprs []expr) []sketch {
	sketches := make([]sketch, len(exprs))
	for i, e := range exprs {
		if e.Is(e.from+1, "=") {
			e.from += 2
		}
		sketches[i] = t.sketch(e)
	}
	return sketches
}

func (t *tracer) joined(exprs []expr) sketch { return join(t.each(exprs)...) }

func (t *tracer) worstOf(exprs []expr) sketch {
	return slices.MaxFunc(t.each(exprs), func(a, b sketch) int { return a.unknowns() - b.unknowns() })
}

// join puts sketches end to end. What passes maxSketch is cut, but for its doubt.
func join(parts ...sketch) sketch {
	var all strings.Builder
	for _, part := range parts {
		all.WriteString(string(part))
	}
	s := sketch(all.String())
	switch {
	case len(s) <= maxSketch:
		return s
	case s[maxSketch:].unknowns() > 0:
		return s[:maxSketch] + unknown
	}
	return s[:maxSketch]
}

func (t *tracer) call(e expr) sketch {
	name := e.callee()
	receiver, args := expr{e.code, e.from, name - 1}, e.arguments(name)
	switch {
	case t.isSafe(e.At(name)):
		return trusted
	case e.Is(name, "Sprintf") && len(args) > 0:
		return fill(t.sketch(args[0]), percentField, t.each(args[1:]))
	case e.Is(name, "dedent", "str", "String", "string") && len(args) == 1:
		return t.sketch(args[0])
	case e.Is(name, "Join", "Repeat", "TrimSuffix", "TrimRight") && e.owner(name) == "strings":
		return t.joined(args)
	case e.Is(name, "append", "sorted", "list", "tuple", "reversed", "enumerate", "zip") && !e.IsMember(name):
		return t.joined(args)
	case e.Is(name, "make") && e.Language == source.Go:
		return ""
	case !e.IsMember(name):
		return unknown
	case e.Is(name, "format") && e.Language == source.Python:
		return fill(t.sketch(receiver), braceField, t.each(args))
	case e.Is(name, "join") && e.Language == source.Python:
		return t.sketch(expr{e.code, name + 1, e.to})
	case e.Is(name, "map") && len(args) == 1 && args[0].find("=>") >= 0:
		l, body, _ := e.arrowLoop(name)
		return t.within(l, body)
	case e.Is(name, "fill"):
		return t.joined(args)
	case e.Is(name, "join", "trim", "strip", "repeat"):
		return t.sketch(receiver)
	}
	return unknown
}
