package weakened

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/review/source"
)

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
		mentions(left, "len", "length", "size", "Count", "Length") && !mentions(left, "-"):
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
