package source

import (
	"slices"
	"strings"
)

// maxHeader bounds a search through one signature, in tokens outside its brackets.
const maxHeader = 100

var (
	// notMethods are the keywords that a bracket and then a block can follow.
	notMethods = strings.Fields("if for while switch catch with function await return async extends")
	// statementWords start a statement, and so end a type or an expression before them.
	statementWords = strings.Fields("const let var export function class return if for while throw interface")
	// typeJoiners are the tokens after which a type must go on.
	typeJoiners = strings.Fields(": | & < , => ? . extends keyof typeof readonly is asserts infer new unique")
	// beforeMethod are the tokens that a method's name can follow on its line.
	beforeMethod = strings.Fields("{ } ; , * ) function async static get set public private protected override")
)

// declaredBody finds the body of the function or method that is declared with this name.
func (l Tokens) declaredBody(name int) int {
	if next := l.Text(name + 1); next != "(" && next != "<" || slices.Contains(notMethods, l[name].Text) {
		return -1
	}
	before := l.At(name - 1)
	if before.Text == "." || before.Line == l[name].Line && !slices.Contains(beforeMethod, before.Text) {
		return -1
	}
	return l.afterSignature(name+1, "{")
}

// assignedBody finds the body in "name = value", "name: Type = value" or "name: value".
// After a bracket or a comma, "name = value" is only a default.
func (l Tokens) assignedBody(name int) int {
	switch {
	case l.Is(name+1, "=") && !l.Is(name-1, "type", ":", "(", ","):
		return l.valueBody(name+2, true)
	case l.Text(name+1) != ":":
		return -1
	}
	if assign := l.afterType(name+2, "="); assign >= 0 && !l.Is(name-1, "(", ",") {
		return l.valueBody(assign+1, true)
	}
	if before := l.Text(name - 1); before != "{" && before != "," {
		return -1
	}
	// Without a block, "name: () => T" may as well be a member of a type.
	return l.valueBody(name+2, false)
}

// valueBody finds the body of the arrow or unnamed function that starts at i.
func (l Tokens) valueBody(i int, allowExpression bool) int {
	if l.Is(i, "async") {
		i++
	}
	if l.Reads(i, "function", "*") {
		return l.afterSignature(i+2, "{")
	} else if l.Is(i, "function") {
		return l.afterSignature(i+1, "{")
	}
	arrow := i + 1
	if l.At(i).Kind != Name || !l.Is(arrow, "=>") {
		arrow = l.afterSignature(i, "=>")
	}
	switch {
	case arrow >= 0 && l.Is(arrow+1, "{"):
		return arrow + 1
	case allowExpression:
		return arrow
	}
	return -1
}

// afterSignature finds want straight after "<T>(parameters): Type".
func (l Tokens) afterSignature(i int, want string) int {
	if i = l.afterTypeParameters(i); l.Text(i) != "(" {
		return -1
	}
	switch i = l[i].Match + 1; l.Text(i) {
	case want:
		return i
	case ":":
		return l.afterType(i+1, want)
	}
	return -1
}

// afterTypeParameters returns i itself when no "<…>" starts there.
func (l Tokens) afterTypeParameters(i int) int {
	if l.Text(i) != "<" {
		return i
	}
	for at, depth, steps := i, 0, 0; at < len(l) && steps < maxHeader; at, steps = max(at, l[at].Match)+1, steps+1 {
		switch l[at].Text {
		case "<":
			depth++
		case ">":
			depth--
			if depth == 0 {
				return at + 1
			}
		case ";", ")", "]", "}":
			return i
		}
	}
	return i
}

// afterType finds want straight after the type that starts at i.
func (l Tokens) afterType(i int, want string) int {
	for range maxHeader {
		i = l.afterTypeParameters(i)
		t, isUnfinished := l.At(i), slices.Contains(typeJoiners, l.Text(i-1))
		switch {
		case t.Text == want && !isUnfinished:
			return i
		case t.Text == "", t.Text == ",", t.Text == ";", t.Match >= 0 && t.Match < i:
			return -1
		case !isUnfinished && t.Text != "[" && t.Text != "(" && !slices.Contains(typeJoiners, t.Text):
			return -1
		}
		i = l.Next(i)
	}
	return -1
}

// expressionEnds returns, for each token, the index after the expression that starts there.
func (l Tokens) expressionEnds() []int {
	ends := make([]int, len(l))
	for i := len(l) - 1; i >= 0; i-- {
		after := l.Next(i)
		last, next := l[after-1], l.At(after)
		isCloser := next.Match >= 0 && next.Match < after
		// A line that starts with a name, after one that ends in a value, is a new statement.
		isStatement := next.Kind == Name && next.Line > last.Line &&
			(last.Kind != Punct || last.Match >= 0 || slices.Contains(statementWords, next.Text))
		if next.Text == "" || next.Text == "," || next.Text == ";" || isCloser || isStatement {
			ends[i] = after
		} else {
			ends[i] = ends[after]
		}
	}
	return ends
}
