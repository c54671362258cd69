package jq

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/argate/argate/internal/input/rows"
)

// This file keeps a missing value, which is null in jq, from meeting a condition.

// ErrNull is wrapped by the error of a strict comparison that met a null.
var ErrNull = errors.New("a value is missing")

var comparisons = []gojq.Operator{gojq.OpLt, gojq.OpLe, gojq.OpGt, gojq.OpGe, gojq.OpEq, gojq.OpNe}

// WithStrictComparisons returns the expression with an error in place of each
// comparison that could hold by accident. One with the literal null is left alone.
func (q *Query) WithStrictComparisons(variables ...string) *Query {
	parsed := q.parse()
	options := []gojq.CompilerOption{gojq.WithVariables(variables)}
	visit(reflect.ValueOf(parsed), func(e *gojq.Query) {
		if !slices.Contains(comparisons, e.Op) || isLiteral(e, gojq.TermTypeNull) {
			return
		}
		op, name := e.Op, fmt.Sprint("_compare", len(options))
		hasLiteral := isLiteral(e, gojq.TermTypeString, gojq.TermTypeNumber, gojq.TermTypeTrue, gojq.TermTypeFalse)
		options = append(options, gojq.WithFunction(name, 2, 2, func(_ any, args []any) any {
			if err := checkComparison(op, args[0], args[1], hasLiteral); err != nil {
				return fmt.Errorf("it compares %s with %s: %w", gojq.Preview(args[0]), gojq.Preview(args[1]), err)
			}
			return gojq.Compare(args[0], args[1])
		}))
		e.Left = &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: []*gojq.Query{e.Left, e.Right}}}}
		e.Right = &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeNumber, Number: "0"}}
	})
	return q.rewritten(parsed, options...)
}

// isLiteral reports whether either side of a comparison is a literal of one of kinds.
func isLiteral(comparison *gojq.Query, kinds ...gojq.TermType) bool {
	return slices.ContainsFunc([]*gojq.Query{comparison.Left, comparison.Right}, func(side *gojq.Query) bool {
		return side.Term != nil && slices.Contains(kinds, side.Term.Type)
	})
}

func checkComparison(op gojq.Operator, left, right any, hasLiteral bool) error {
	switch {
	case left == nil && right == nil, op != gojq.OpEq && (left == nil || right == nil):
		return ErrNull
	case gojq.TypeOf(left) == gojq.TypeOf(right):
		return nil
	case op != gojq.OpEq && op != gojq.OpNe:
		return errors.New("their types differ")
	case hasLiteral && (spellsTypeOf(left, right) || spellsTypeOf(right, left)):
		return errors.New("only one is text, so they are never equal")
	}
	return nil
}

// spellsTypeOf reports whether a value is text such as "False" or "1", where the other is a boolean or a number.
func spellsTypeOf(value, other any) bool {
	text, _ := value.(string)
	if _, isBoolean := other.(bool); isBoolean {
		return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
	}
	_, err := rows.ParseNumber(text)
	return err == nil && gojq.TypeOf(other) == "number"
}

// WithStrictInterpolation returns the expression with "\(x)" failing where x is null, which jq writes as a word.
func (q *Query) WithStrictInterpolation(variables ...string) *Query {
	check, _ := gojq.Parse(`if . == null then error("it puts null in a text") end`) // It is constant.
	parsed := q.parse()
	visit(reflect.ValueOf(parsed), func(text *gojq.String) {
		for _, part := range text.Queries {
			if part.Term.Type == gojq.TermTypeQuery {
				part.Term.Query = &gojq.Query{Left: part.Term.Query, Op: gojq.OpPipe, Right: check}
			}
		}
	})
	return q.rewritten(parsed, gojq.WithVariables(variables))
}

// RequiredPaths returns the paths that the expression reads from its input, less
// those that it expects to be absent: with //, ?, try or has().
func (q *Query) RequiredPaths() [][]string {
	parsed := q.parse()
	paths := requiredPaths(parsed)
	visit(reflect.ValueOf(parsed), func(call *gojq.Func) {
		if call.Name == "has" && len(call.Args) == 1 {
			key, _ := keyOf(&gojq.Index{Start: call.Args[0]})
			paths = slices.DeleteFunc(paths, func(path []string) bool { return slices.Contains(path, key) })
		}
	})
	return paths
}

func requiredPaths(e *gojq.Query) (paths [][]string) {
	switch {
	case e == nil, e.Op == gojq.OpAlt:
		return nil
	case e.Op == gojq.OpPipe && len(e.Patterns) == 0:
		paths = requiredPaths(e.Left)
		if keys, ok := plainPath(e.Left); ok {
			for _, path := range requiredPaths(e.Right) {
				paths = append(paths, slices.Concat(keys, path))
			}
		}
		return paths
	case e.Term == nil:
		return append(requiredPaths(e.Left), requiredPaths(e.Right)...)
	case slices.ContainsFunc(e.Term.SuffixList, func(s *gojq.Suffix) bool { return s.Optional }):
		return nil
	case isPath(e):
		if keys, _ := leadingKeys(e.Term); keys != nil {
			return [][]string{keys}
		}
	}
	for _, part := range partsWithSameInput(e.Term) {
		paths = append(paths, requiredPaths(part)...)
	}
	return paths
}

// partsWithSameInput returns the expressions inside a term that are sure to get its input.
func partsWithSameInput(term *gojq.Term) (parts []*gojq.Query) {
	switch {
	case term.Unary != nil:
		return []*gojq.Query{{Term: term.Unary.Term}}
	case term.Array != nil:
		return []*gojq.Query{term.Array.Query}
	case term.Str != nil:
		return term.Str.Queries
	case term.Object != nil:
		for _, member := range term.Object.KeyVals {
			parts = append(parts, member.Val)
		}
	case term.If != nil:
		for _, branch := range term.If.Elif {
			parts = append(parts, branch.Cond, branch.Then)
		}
		parts = append(parts, term.If.Cond, term.If.Then, term.If.Else)
	case term.Func != nil:
		signature := fmt.Sprint(term.Func.Name, "/", len(term.Func.Args))
		if slices.Contains([]string{"select/1", "isempty/1", "first/1", "last/1", "add/1", "any/2", "all/2", "IN/2"}, signature) {
			return term.Func.Args[:1]
		}
	}
	return append(parts, term.Query)
}
