package weakened

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/review/source"
)

// A guard is something that must hold for a statement to run, or for its failure to count.
type guard struct {
	// at is the token that brings it in.
	at    int
	text  source.Tokens
	truth truth
}

type guards []guard

// truth says whether all the guards hold.
func (all guards) truth() truth {
	when := always
	for _, g := range all {
		when = min(when, g.truth)
	}
	return when
}

func (all guards) String() string {
	var text strings.Builder
	for _, g := range all {
		for _, t := range g.text {
			text.WriteString(t.Text + " ")
		}
	}
	return text.String()
}

// count returns how many conditions the guards join that are not sure to hold.
func (all guards) count() (n int) {
	for _, g := range all {
		if g.truth == depends {
			n += max(1, len(split(bare(g.text), "&&", "and")))
		}
	}
	return n
}

// guardsOf returns the branches that token i stands in, and the conditions before and after it in its statement.
func (s *suite) guardsOf(i int) (all guards) {
	for at, end := i, s.statementEnd(i); at < end; at = s.Next(at) { // Ruby's "skip if a".
		if c, isIf := s.condition(at); isIf {
			all = append(all, guard{at, c, truthOf(c)})
		}
	}
	before := s.of(span{s.first[max(0, i-1)], i})
	if s.Is(i-1, "&&", "||", "??", "?", "and", "or") || s.Is(i-1, ":") && before.Has("?") {
		all = append(all, guard{i, before[:len(before)-1], depends})
	}
	for _, header := range s.headers(i) {
		if g, isBranch := s.branchAt(header); isBranch {
			all = append(all, g)
		}
	}
	return all
}

func (s *suite) branchAt(header int) (g guard, isBranch bool) {
	if c, isIf := s.condition(header); isIf {
		return guard{header, c, truthOf(c)}, true
	}
	isBranch = s.Is(header, "else", "switch", "match", "case", "default", "when", "while", "except", "rescue",
		"catch") ||
		s.Is(header+1, "else", "catch")
	end := header + 1
	for end < len(s.Tokens) && s.first[end] == header && !s.Is(end-1, ":", "{") {
		end++
	}
	return guard{header, s.of(span{header, end - 1}), depends}, isBranch
}

// guardAssertions notes all that stands between each of a test's assertions and a failure: its guards, the
// ways out before it, and handlers round it. What is itself asserted is no condition.
func (s *suite) guardAssertions(t *test) {
	asserts := func(from, to int) bool {
		return slices.ContainsFunc(t.assertions, func(a assertion) bool { return from <= a.start && a.start < to })
	}
	var exits []int
	for i := t.body.start; i < t.body.end && t.isCollected; i++ {
		if s.Is(i, "return", "continue") && !s.IsMember(i) {
			exits = append(exits, i)
		}
	}
	for n := range t.assertions {
		a := &t.assertions[n]
		all := slices.DeleteFunc(s.guardsOf(a.call), func(g guard) bool {
			return g.at < a.call && (g.at == a.start || asserts(g.at, min(a.start, g.at+len(g.text))))
		})
		for _, exit := range exits {
			if own := s.guardsOf(exit); s.passesOver(exit, a.start) && (own == nil || !asserts(own[0].at, exit)) {
				all = append(all, guard{at: exit, truth: -own.truth()})
			}
		}
		if slices.ContainsFunc(s.headers(a.call), func(header int) bool { return s.forgives(header, a.call) }) {
			all = append(all, guard{truth: depends})
		}
		if a.conditions = all.count(); all.truth() == never {
			a.strength = vacuous
		}
	}
}

// passesOver reports whether a return or continue leaves a function or loop in which token i is still to come.
func (s *suite) passesOver(exit, i int) bool {
	if s.statementEnd(exit) > i {
		return false
	}
	for _, header := range s.headers(exit) {
		if _, isBranch := s.branchAt(header); !isBranch {
			return slices.Contains(s.headers(i), header)
		}
	}
	return false
}

// forgives reports whether the block that a header opens carries on after a failure at token i.
func (s *suite) forgives(header, i int) bool {
	if !s.Is(header, "try", "begin") {
		return s.Is(header, "with") && s.of(span{header, s.statementEnd(header)}).Has("suppress")
	}
	at := s.BlockEnd(header)
	if s.Is(header+1, "{") {
		at = s.Next(header + 1)
	}
	return i < at && s.Is(at, "catch", "except", "rescue") &&
		!s.of(span{at, s.BlockEnd(at)}).Has("raise", "throw", "done", "reject", "fail")
}

// A truth is what a condition is known to be without running it.
type truth int

const (
	never truth = iota - 1
	depends
	always
)

func truthIf(isTrue bool) truth {
	if isTrue {
		return always
	}
	return never
}

// comparisons holds, for each operator, the orders of its sides that make it true.
var comparisons = map[string][]int{
	"==": {0}, "===": {0}, "is": {0}, "!=": {-1, 1}, "!==": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1},
}

// longestCondition bounds the recursion, in tokens.
const longestCondition = 200

func truthOf(t source.Tokens) truth {
	if t = bare(t); len(t) == 0 || len(t) > longestCondition {
		return depends
	}
	for n, operators := range [][]string{{"or", "||"}, {"and", "&&"}} {
		if parts := split(t, operators...); len(parts) > 1 {
			truths := make([]truth, len(parts))
			for i, part := range parts {
				truths[i] = truthOf(part)
			}
			if n == 0 {
				return slices.Max(truths)
			}
			return slices.Min(truths)
		}
	}
	left, operator, right := comparison(t)
	switch {
	case t.Is(0, "not"), t.Is(0, "!") && operator == "":
		return -truthOf(t[1:])
	case operator != "":
		return compared(left, operator, right)
	case isLiteral(t):
		return truthIf(!isNothing(t))
	}
	return depends
}

func compared(left source.Tokens, operator string, right source.Tokens) truth {
	a, b := keyOf(left), keyOf(right)
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	order := 0
	switch {
	case comparisons[operator] == nil:
		return depends
	case errX == nil && errY == nil:
		order = cmp.Compare(x, y)
	case a == b, isLiteral(left) && isLiteral(right):
		order = strings.Compare(a, b)
	case b == "0" && (operator == ">=" || operator == "<") &&
		left.Has("len", "length", "size", "Count", "Length") && !left.Has("-"):
		order = 1
	default:
		return depends
	}
	return truthIf(slices.Contains(comparisons[operator], order))
}

// comparison splits "a == b". The operator is empty for any other expression.
func comparison(t source.Tokens) (left source.Tokens, operator string, right source.Tokens) {
	for _, operators := range [][]string{{"==", "===", "!=", "!==", "is", "in"}, {"<=", ">=", "<", ">"}} {
		if parts := split(t, operators...); len(parts) > 1 {
			at := len(parts[0])
			if t.Reads(at, "is", "not") {
				return t[:at], "!=", t[at+2:]
			}
			return t[:at], t[at].Text, t[at+1:]
		}
	}
	return t, "", nil
}

// bare drops the brackets round a whole expression.
func bare(t source.Tokens) source.Tokens {
	for t.Is(0, "(") && t[0].Match >= 0 && t.Is(len(t)-1, ")") && t[0].Match-t[len(t)-1].Match == len(t)-1 {
		t = t[1 : len(t)-1]
	}
	return t
}

func negated(t source.Tokens) source.Tokens {
	open, closing := source.Token{Kind: source.Punct, Text: "(", Match: len(t) + 1},
		source.Token{Kind: source.Punct, Text: ")"}
	return slices.Concat(source.Tokens{{Kind: source.Name, Text: "not", Match: -1}, open}, t, source.Tokens{closing})
}

func isLiteral(t source.Tokens) bool {
	isText := t.IsString(0) && !strings.Contains(t[0].Text, "{")
	return len(t) == 1 && (isText || t[0].Kind == source.Number || t.Is(0, "true", "True") || isNothing(t))
}

func isNothing(t source.Tokens) bool {
	return slices.Contains([]string{"false", "False", "0", `""`}, keyOf(t)) || isNil(t)
}

func isNil(t source.Tokens) bool { return len(t) == 1 && t.Is(0, "nil", "None", "null", "undefined") }
