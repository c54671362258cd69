package hazard

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/argate/argate/internal/review/source"
)

// maxLookBack is how many assignments to a name are tried for one in scope.
const maxLookBack = 32

// An assignment gives a name its value, for the tokens from one up to another.
type assignment struct {
	name, from, to int
	// right is what is assigned or added, or what a loop goes over.
	right expr
	// adds is set when the name keeps what it had, and escapes when its address is taken.
	adds, escapes bool
	// loop has the names of the loop, if any, each of which takes one column of the elements.
	loop  []int
	value *sketch
}

// adders are the methods that put their arguments into a collection.
var adders = strings.Fields("append extend insert add update setdefault push unshift splice set")

// valueOf sketches what was last assigned to a name before the token use.
func (t *tracer) valueOf(name string, use int) sketch {
	a := t.lastAssignment(name, use)
	switch {
	case a == nil && t.outer != nil:
		return t.outer(name)
	case a == nil, a.escapes:
		return unknown
	case a.value != nil:
	case a.loop != nil:
		a.value = new(t.column(a))
	case a.adds:
		a.value = new(join(t.sketch(expr{t.code, a.name, a.name + 1}), join(t.each(a.right.split(",", "="))...)))
	default:
		a.value = new(t.sketch(a.right))
	}
	return *a.value
}

func (t *tracer) lastAssignment(name string, use int) *assignment {
	all := t.assignments()[name]
	n := sort.Search(len(all), func(i int) bool { return all[i].from > use })
	for _, a := range slices.Backward(all[max(0, n-maxLookBack):n]) {
		if use < a.to {
			return a
		}
	}
	return nil
}

func (c code) findAssignments() map[string][]*assignment {
	found := map[string][]*assignment{}
	add := func(a assignment) { found[c.Text(a.name)] = append(found[c.Text(a.name)], &a) }
	for i := range c.Tokens {
		if c.Language == source.Go && c.Is(i, "const") && c.FunctionAt(i).Name == "" { // It may stand below its use.
			for _, name := range c.Declared(i) {
				add(assignment{name: name, to: len(c.Tokens), value: new(trusted)})
			}
		} else if a, ok := c.assignmentAt(i); ok {
			a.from, a.to = max(i+1, a.right.to), cmp.Or(c.FunctionAt(i).BodyEnd, len(c.Tokens))
			add(a)
		}
		l := c.loopAt(i)
		for _, l.name = range l.loop {
			add(l)
		}
	}
	for _, all := range found {
		slices.SortStableFunc(all, func(a, b *assignment) int { return a.from - b.from })
	}
	return found
}

// assignmentAt reads what gives the name at i a value, or adds to it.
func (c code) assignmentAt(i int) (a assignment, ok bool) {
	operator := i + 1
	if c.Is(i+1, ":") && c.Is(i+2, "str", "string", "list", "List", "Array") {
		for operator = i + 3; c.Is(operator, "[", "<", "string", ">"); {
			operator = c.Next(operator)
		}
	}
	switch a.name = i; {
	case c.At(i).Kind != source.Name || c.IsMember(i):
		return a, false
	case c.Language == source.Go && c.Is(i-1, "&"):
		a.escapes = true
	case c.Reads(i-1, "var", c.Text(i), "[", "]", "string") && !c.Is(i+4, "="):
	case c.Is(i+1, ".") && c.Is(i+2, adders...) && c.Is(i+3, "("):
		a.right, a.adds = expr{c, i + 4, c.At(i + 3).Match}, true
	case c.Is(i+1, "[") && c.Is(c.Next(i+1), "=", "+="), c.Is(i+1, ".") && c.Is(i+3, "="):
		a.right, a.adds = expr{c, i + 1, c.exprAt(max(c.Next(i+1), i+3) + 1).to}, true
	// After a comma or bracket, a name is a parameter, a keyword or one of several.
	case c.Is(operator, "=", ":=", "+=") && !c.Is(i-1, ",", "(") && !c.Is(operator+1, "range"):
		a.right, a.adds = c.exprAt(operator+1), c.Is(operator, "+=")
	default:
		return a, false
	}
	return a, true
}

// loopAt reads "for a, b in c", "for (const [a, b] of c)", "for _, a := range c" and "c.map(a => …)".
func (c code) loopAt(i int) (l assignment) {
	if c.Is(i, "map", "forEach") && c.IsMember(i) && c.Is(i+1, "(") {
		callback, start := c.argument(i, 0), i-1
		// The chain of members and calls that leads here.
		for start > max(0, i-maxSteps) && (c.IsMember(start) || c.Is(start, ".", "?.") ||
			c.Is(start, "(", "[") && !c.startsStatement(start) && c.At(start-1).Kind == source.Name &&
				!c.Is(start-1, "return", "await")) {
			start = c.Previous(start-1) + 1
		}
		l.from, l.to = callback.find("=>"), callback.to
		l.loop, l.right = c.namesIn(callback.from, l.from), expr{c, start, i - 1}
		return l
	}
	if !c.Is(i, "for") {
		return l
	}
	keyword := i + 1
	for ; !c.Is(keyword, "in", "of", "range"); keyword++ {
		if keyword > i+maxDepth || c.At(keyword).Kind != source.Name && !c.Is(keyword, "(", ")", "[", "]", ",", ":=") {
			return l
		}
	}
	l.loop, l.right = c.namesIn(i+1, keyword), c.exprAt(keyword+1)
	if end := l.right.find(":", "if", "for"); end >= 0 {
		l.right.to = end
	}
	for at := l.right.from; at < l.right.to && c.Language == source.Go; at = c.Next(at) {
		if c.Is(at, "{") && !c.Is(c.Next(at), "{") && !c.Is(at-1, "struct") { // The last braces are the loop's own.
			l.right.to = at
		}
	}
	if l.from, l.to = l.right.to, c.BlockEnd(i); c.Language == source.Python && !c.Is(l.from, ":") {
		// A comprehension's element comes before its loop.
		for l.from, l.to = i-1, i; l.from > max(0, i-maxSteps) && c.At(l.from).Match < i; {
			l.from = c.Previous(l.from)
		}
	}
	return l
}

// namesIn returns the names that some tokens declare, less their types.
func (c code) namesIn(from, to int) (names []int) {
	for i := from; i < to; i++ {
		if c.At(i).Kind == source.Name && !c.Is(i, "async", "const", "let", "var") && !c.Is(i-1, ":") {
			names = append(names, i)
		}
	}
	return names
}

// column sketches every value that one of a loop's names takes.
func (t *tracer) column(l *assignment) sketch {
	over, isFirst := l.right, l.name == l.loop[0]
	isKey := isFirst && (over.Language == source.Python || len(l.loop) > 1)
	if name := over.callee(); over.Is(name, "items", "keys", "entries") && over.IsMember(name) {
		if isKey, over.to = isFirst, name-1; over.owner(name) == "Object" {
			over = over.argument(name, 0)
		}
	}
	if t.sketch(over).unknowns() == 0 {
		return trusted
	}
	// Some of it is unknown, but the names in a literal's first column may not be.
	if a := t.lastAssignment(over.Text(over.from), over.from); over.to == over.from+1 && a != nil && !a.adds &&
		a.loop == nil && a.right.File != nil {
		over = a.right
	}
	rows, isLiteral := over.elements()
	isUnknown := func(row expr) bool {
		if cells, isTuple := row.elements(); isTuple && len(cells) > 0 && len(l.loop) > 1 {
			row = cells[0]
		} else if colon := row.find(":"); colon >= 0 {
			row.to = colon
		}
		return t.key(row).unknowns() > 0
	}
	if !isLiteral || !isKey || slices.ContainsFunc(rows, isUnknown) {
		return unknown
	}
	return trusted
}
