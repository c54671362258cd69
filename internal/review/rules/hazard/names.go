package hazard

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/source"
)

// maxLookBack is how many assignments to a name are tried for one in scope.
const maxLookBack = 32

// An assignment holds the tokens of its name, its operator and its scope's end.
// The operator can be a method that adds to a collection, or the "for" of a loop.
type assignment struct {
	name, operator, scopeEnd int
	// right is what is assigned or added.
	right expr
	adds  bool
	loop  loop
	value *sketch
}

// adders are the methods that put their arguments into a collection.
var adders = strings.Fields("append extend insert add update setdefault push unshift splice set")

// valueOf sketches what was last assigned to a name before the token use.
func (t *tracer) valueOf(name string, use int) sketch {
	for _, b := range slices.Backward(t.bound) {
		if b.name == name {
			return b.value
		}
	}
	a := t.lastAssignment(name, use)
	switch {
	case a == nil && t.goConstants[name]:
		return trusted
	case a == nil:
		return unknown
	case a.value == nil:
		a.value = new(t.assigned(name, a))
	}
	return *a.value
}

func (t *tracer) assigned(name string, a *assignment) sketch {
	if t.depth >= maxDepth {
		return ""
	}
	use, bound := t.use, t.bound
	t.use, t.bound, t.depth = a.name, nil, t.depth+1
	defer func() { t.use, t.bound, t.depth = use, bound, t.depth-1 }()
	switch {
	case a.loop.names != nil:
		return t.column(a.loop, slices.Index(a.loop.names, a.name))
	case t.Is(a.operator, "&"): // Whoever has its address can fill it.
		return unknown
	case a.adds:
		return join(t.valueOf(name, a.name), t.joined(a.right.split(",", "=")))
	}
	return t.sketch(a.right)
}

func (t *tracer) lastAssignment(name string, use int) *assignment {
	if t.assignments == nil {
		t.assignments, t.goConstants = t.findAssignments(), t.findGoConstants()
	}
	all := t.assignments[name]
	n, _ := slices.BinarySearchFunc(all, use, func(a *assignment, use int) int { return a.name - use })
	for _, a := range slices.Backward(all[max(0, n-maxLookBack):n]) {
		if a.right.to <= use && use < a.scopeEnd {
			return a
		}
	}
	return nil
}

// assignmentAt reads what gives the name at i a value, or adds to it.
func (c code) assignmentAt(i int) *assignment {
	a := &assignment{name: i, operator: i + 1}
	if c.Is(i+1, ":") && c.Is(i+2, "str", "string", "list", "List", "Array") {
		for a.operator = i + 3; c.Is(a.operator, "[", "<", "string", ">"); {
			a.operator = c.Next(a.operator)
		}
	}
	switch {
	case c.At(i).Kind != source.Name || c.IsMember(i):
		return nil
	case c.Language == source.Go && c.Is(i-1, "&"):
		a.operator = i - 1
	case c.Reads(i-1, "var", c.Text(i), "[", "]", "string") && !c.Is(i+4, "="):
	case c.Is(i+1, ".") && c.Is(i+2, adders...) && c.Is(i+3, "("):
		a.right, a.adds = expr{c, i + 4, c.At(i + 3).Match}, true
	case c.Is(i+1, "[") && c.Is(c.Next(i+1), "=", "+="), c.Is(i+1, ".") && c.Is(i+3, "="):
		a.right, a.adds = expr{c, i + 1, c.exprAt(max(c.Next(i+1), i+3) + 1).to}, true
	// After a comma or bracket, a name is a parameter, a keyword or one of several.
	case c.Is(a.operator, "=", ":=", "+=") && !c.Is(i-1, ",", "(") && !c.Is(a.operator+1, "range"):
		a.right, a.adds = c.exprAt(a.operator+1), c.Is(a.operator, "+=")
	default:
		return nil
	}
	return a
}

func (c code) findAssignments() map[string][]*assignment {
	bodyEnds := map[int]int{}
	for _, fn := range c.Functions {
		bodyEnds[fn.BodyStart] = fn.BodyEnd
	}
	found := map[string][]*assignment{}
	scopes := []int{len(c.Tokens)}
	for i, name := range c.Tokens {
		if end, ok := bodyEnds[i]; ok {
			scopes = append(scopes, end)
		}
		for scopes[len(scopes)-1] <= i {
			scopes = scopes[:len(scopes)-1]
		}
		if a := c.assignmentAt(i); a != nil {
			a.scopeEnd = scopes[len(scopes)-1]
			found[name.Text] = append(found[name.Text], a)
		}
		l, isLoop := c.loopAt(i)
		end := 0
		if isLoop && (c.Language != source.Python || c.Is(l.over.to, ":")) {
			end = l.bodyEnd()
		} else if each, body, ok := c.arrowLoop(i); ok {
			l, end = each, body.to
		}
		for _, at := range l.names {
			found[c.Text(at)] = append(found[c.Text(at)],
				&assignment{name: at, operator: i, scopeEnd: end, right: l.over, loop: l})
		}
	}
	return found
}

// findGoConstants returns the top-level constants, which may stand below their use.
func (c code) findGoConstants() map[string]bool {
	if c.Syntax == nil {
		return nil
	}
	names := map[string]bool{}
	for _, decl := range c.Syntax.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.CONST {
			for _, spec := range decl.Specs {
				for _, name := range spec.(*ast.ValueSpec).Names {
					names[name.Name] = true
				}
			}
		}
	}
	return names
}
