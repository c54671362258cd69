package hazard

import (
	"slices"

	"github.com/argate/argate/internal/review/source"
)

// A loop gives each of its names one column of a collection's elements.
type loop struct {
	names []int
	over  expr
}

// loopAt reads "for a, b in c", "for (const [a, b] of c)" and "for _, a := range c".
func (c code) loopAt(i int) (l loop, ok bool) {
	if !c.Is(i, "for") {
		return l, false
	}
	for i++; !c.Is(i, "in", "of", "range"); i++ {
		switch {
		case c.Is(i, "(", ")", "[", "]", ",", ":=", "const", "let", "var"):
		case c.At(i).Kind == source.Name && len(l.names) < maxDepth:
			l.names = append(l.names, i)
		default:
			return l, false
		}
	}
	l.over = c.exprAt(i + 1)
	if end := l.over.find(":", "if", "for"); end >= 0 {
		l.over.to = end
	}
	if c.Language == source.Go { // The last braces are the loop's own.
		for at := l.over.from; at < l.over.to; at = c.Next(at) {
			if c.Is(at, "{") && !c.Is(c.Next(at), "{") && !c.Is(at-1, "struct") {
				l.over.to = at
			}
		}
	}
	return l, len(l.names) > 0
}

// bodyEnd returns the token after a loop statement.
func (l loop) bodyEnd() int {
	c, at := l.over.code, l.over.to
	if c.Language != source.Python {
		if c.Is(at, ")") {
			at++
		}
		return max(c.Next(at), c.exprAt(at).to)
	}
	indent := func(i int) int { return c.Lines[c.At(i).Line-1].Indent() }
	for at < len(c.Tokens) && (c.At(at).Line == c.At(at-1).LastLine() || indent(at) > indent(l.names[0])) {
		at = c.Next(at)
	}
	return at
}

// column sketches every value that a loop's nth name takes.
func (t *tracer) column(l loop, n int) sketch {
	over := l.over
	isKey := n == 0 && (over.Language == source.Python || len(l.names) > 1)
	if name := over.callee(); over.Is(name, "items", "keys", "entries") && over.IsMember(name) {
		isKey, over.to = n == 0, name-1
		if over.owner(name) == "Object" {
			over = over.argument(name, 0)
		}
	}
	whole := t.sketch(over)
	if whole.unknowns() == 0 {
		return trusted
	}
	// Some of it is unknown, but the names in a literal's first column may not be.
	if a := t.lastAssignment(over.Text(over.from), t.use); over.to == over.from+1 && a != nil &&
		t.Is(a.operator, "=", ":=") {
		over = t.exprAt(a.operator + 1)
	}
	rows, isLiteral := over.elements()
	if !isLiteral || !isKey {
		return unknown
	}
	for _, row := range rows {
		if cells, isTuple := row.elements(); isTuple && len(cells) > 0 && len(l.names) > 1 {
			row = cells[0]
		} else if colon := row.find(":"); colon >= 0 {
			row.to = colon
		}
		if t.key(row).unknowns() > 0 {
			return unknown
		}
	}
	return trusted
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

// key sketches a map's key. Outside Python, a bare word there names a field.
func (t *tracer) key(e expr) sketch {
	if e.to == e.from+1 && e.Is(e.to, ":") && e.Language.IsScript() {
		return trusted
	}
	return t.sketch(e)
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

// within sketches an expression in which a loop's names stand for its elements.
func (t *tracer) within(l loop, e expr) sketch {
	outer := t.bound
	bound := slices.Clone(outer)
	for n, name := range l.names {
		bound = append(bound, binding{e.Text(name), t.column(l, n)})
	}
	t.bound = bound
	defer func() { t.bound = outer }()
	return t.sketch(e)
}

// A binding is the value of a name in a comprehension, or in the arrow given to map.
type binding struct {
	name  string
	value sketch
}

// arrowLoop reads "c.map(a => …)" and "c.forEach(([a, b]) => …)", whose method is at i, and returns the arrow's body.
func (c code) arrowLoop(i int) (l loop, body expr, ok bool) {
	if !c.Is(i, "map", "forEach") || !c.IsMember(i) || !c.Is(i+1, "(") {
		return l, body, false
	}
	callback := c.argument(i, 0)
	arrow := callback.find("=>")
	for at := callback.from; at < arrow; at++ {
		if c.At(at).Kind == source.Name && !c.Is(at, "async") && !c.Is(at-1, ":") {
			l.names = append(l.names, at)
		}
	}
	from := i
	for c.IsMember(from) && from > max(1, i-maxSteps) {
		from -= 2
		if c.Is(from, ")", "]") && c.At(from).Match >= 0 {
			from = c.At(from).Match
			if before := c.At(from - 1); before.Kind == source.Name && before.Line == c.At(from).Line &&
				!c.Is(from-1, "return", "await") {
				from--
			}
		}
	}
	l.over = expr{c, from, i - 1}
	return l, expr{c, arrow + 1, callback.to}, arrow >= 0
}
