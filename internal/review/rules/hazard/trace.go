package hazard

import (
	"slices"
	"strings"
	"sync"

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
	safe *lazyregexp.Regexp
	// assignments is by name, and in the order in which they take effect.
	assignments func() map[string][]*assignment
	// outer gives the names of the code round a template's field.
	outer func(name string) sketch
	depth int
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

func (t *tracer) sketch(e expr) sketch {
	if e.from >= e.to || t.depth == maxDepth {
		return ""
	}
	t.depth++
	defer func() { t.depth-- }()

	if branches := e.branches(); len(branches) > 1 {
		return slices.MaxFunc(t.each(branches), func(a, b sketch) int { return a.unknowns() - b.unknowns() })
	}
	if terms := e.split("+"); len(terms) > 1 {
		return join(t.each(terms)...)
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
	case e.Is(e.from, "(", "[") && e.Next(e.from) == e.to: // A comprehension.
		return t.sketch(expr{e.code, e.from + 1, expr{e.code, e.from + 1, e.to}.find("for")})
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
		return t.valueOf(last.Text, e.from)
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
	case e.Is(name, "make") && e.Language == source.Go:
		return ""
	case e.Is(name, "dedent", "str", "String", "string") && len(args) == 1, e.Is(name, "fill") && e.IsMember(name),
		e.Is(name, "Join", "Repeat", "TrimSuffix", "TrimRight") && e.owner(name) == "strings",
		e.Is(name, "append", "sorted", "list", "tuple", "reversed", "enumerate", "zip") && !e.IsMember(name):
		return join(t.each(args)...)
	case !e.IsMember(name):
		return unknown
	case e.Is(name, "format") && e.Language == source.Python:
		return fill(t.sketch(receiver), braceField, t.each(args))
	case e.Is(name, "join") && e.Language == source.Python:
		return t.sketch(expr{e.code, name + 1, e.to})
	case e.Is(name, "map") && len(args) == 1 && args[0].find("=>") >= 0:
		return t.sketch(expr{e.code, args[0].find("=>") + 1, args[0].to})
	case e.Is(name, "join", "trim", "strip", "repeat"):
		return t.sketch(receiver)
	}
	return unknown
}

func newTracer(f *source.File, safe *lazyregexp.Regexp) *tracer {
	return &tracer{code: code{f}, safe: safe, assignments: sync.OnceValue(code{f}.findAssignments)}
}

// collection sketches all that a literal holds.
func (t *tracer) collection(parts []expr) sketch {
	var all []sketch
	for _, part := range parts {
		if colon := part.find(":"); colon >= 0 && part.find("?") < 0 {
			all, part.from = append(all, t.key(expr{part.code, part.from, colon})), colon+1
		}
		all = append(all, t.sketch(part))
	}
	return join(all...)
}

// key sketches a map's key. In a script, a bare word there names a field.
func (t *tracer) key(e expr) sketch {
	if e.to == e.from+1 && e.Is(e.to, ":") && e.Language.IsScript() {
		return trusted
	}
	return t.sketch(e)
}

var (
	percentField = lazyregexp.New(`%(\(\w+\)|\[\d+\])?[-+#0-9.]*[a-zA-Z%]`)
	braceField   = lazyregexp.New(`\{\{|\{[^{}]*\}`)
	numericField = lazyregexp.New(`^(%|\{.*:).*[df]\}?$`)
	namedField   = lazyregexp.New(`^(%[(\[]|\{\w)`)
	spaceEscapes = strings.NewReplacer(`\n`, " ", `\t`, " ", "\\\n", " ")
)

// literals sketches strings that stand side by side.
func (t *tracer) literals(e expr) sketch {
	var parts []sketch
	for _, token := range e.Tokens[e.from:e.to] {
		prefix, _ := token.Unquote()
		body, open := token.Contents(), ""
		if e.Language.IsScript() && token.Text[0] == '`' {
			body, open = strings.ReplaceAll(body, `\$`, " "), "${"
		} else if strings.Contains(prefix, "f") {
			body, open = strings.ReplaceAll(body, "{{", " "), "{"
		}
		for open != "" && strings.Contains(body, open) {
			text, rest, _ := strings.Cut(body, open)
			end := closingBrace(rest)
			parts, body = append(parts, plain(text), t.field(rest[:end], e.from)), rest[min(end+1, len(rest)):]
		}
		parts = append(parts, plain(body))
	}
	return join(parts...)
}

func plain(text string) sketch { return sketch(spaceEscapes.Replace(text)) }

// field sketches the code inside the template or f-string at a token.
func (t *tracer) field(text string, at int) sketch {
	inner := newTracer(source.Parse(t.Path, []byte(text)), t.safe)
	inner.outer, inner.depth = func(name string) sketch { return t.valueOf(name, at) }, t.depth
	e := expr{inner.code, 0, len(inner.Tokens)}
	if format := e.find(":", "!"); format >= 0 && t.Language == source.Python {
		if numericField.MatchString("{" + text) {
			return trusted
		}
		e.to = format
	}
	return inner.sketch(e)
}

// fill puts values into the fields of a format. A field that names its value
// is unknown if any value is.
func fill(format sketch, fields *lazyregexp.Regexp, values []sketch) sketch {
	anyValue := trusted
	if slices.ContainsFunc(values, func(s sketch) bool { return s.unknowns() > 0 }) {
		anyValue = unknown
	}
	n := 0
	return join(sketch(fields.ReplaceAllStringFunc(string(format), func(field string) string {
		if field == "%%" || field == "{{" {
			return field[1:]
		}
		n++
		switch {
		case numericField.MatchString(field):
			return string(trusted)
		case namedField.MatchString(field) || n > len(values):
			return string(anyValue)
		}
		return string(values[n-1])
	})))
}

func closingBrace(text string) int {
	depth := 0
	for i, r := range text {
		switch r {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return len(text)
}
