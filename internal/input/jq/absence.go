package jq

import (
	"reflect"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// This file finds the places where an expression allows for a key that is absent.

// An absence is what it means that a term's key is not there.
type absence int

const (
	// misleading could decide the output, as in .failed | not.
	misleading absence = iota
	// harmless is right for some inputs, as in .error == null. For all of them, it suggests a typo.
	harmless
	// expected is what the expression says with ?, // or try.
	expected
)

type absences struct {
	ofTerm map[*gojq.Term]absence
	// isAlternative holds the operands of or.
	isAlternative map[*gojq.Query]bool
}

var (
	// typeFilters drop a null, or are there to find one.
	typeFilters = []string{"values", "nulls", "strings", "numbers", "booleans", "arrays", "objects", "iterables"}
	// pathFunctions take a place, and not the value in it.
	pathFunctions = []string{"del", "path", "pick"}
)

func absencesIn(parsed *gojq.Query, use Use) absences {
	a := absences{map[*gojq.Term]absence{}, map[*gojq.Query]bool{}}
	a.markOutput(parsed, use)
	visit(reflect.ValueOf(parsed), func(e *gojq.Query) {
		switch {
		case e.Op == gojq.OpAlt, e.Op >= gojq.OpAssign && e.Op <= gojq.OpUpdateAlt:
			a.markExpected(e.Left)
		case e.Op == gojq.OpOr:
			a.isAlternative[unwrapped(e.Left)], a.isAlternative[unwrapped(e.Right)] = true, true
		case asksForNull(e):
			a.markOutput(e.Left, Measure)
			a.markOutput(e.Right, Measure)
		case e.Op == gojq.OpPipe && len(e.Patterns) == 0 && startsWithCall(e.Right, typeFilters):
			a.markOutput(e.Left, Measure)
		}
	})
	visit(reflect.ValueOf(parsed), func(t *gojq.Term) {
		switch {
		case t.Try != nil:
			a.markExpected(t.Try.Body)
		case t.Query != nil && optionalSuffixes(t) != 0:
			a.markExpected(t.Query)
		case t.Func != nil && len(t.Func.Args) == 1 && slices.Contains(pathFunctions, t.Func.Name):
			a.markExpected(t.Func.Args[0])
		}
	})
	return a
}

func (a absences) markExpected(e *gojq.Query) {
	visit(reflect.ValueOf(e), func(t *gojq.Term) { a.ofTerm[t] = expected })
}

// markOutput marks the paths whose null can only come out as null or, in a condition, as false.
func (a absences) markOutput(e *gojq.Query, use Use) {
	var parts []*gojq.Query
	switch {
	case e == nil:
	case e.Op == gojq.OpPipe && len(e.Patterns) == 0 && isPath(e.Right):
		a.markOutput(e.Left, Measure)
		parts = append(parts, e.Right)
	case e.Op == gojq.OpPipe, e.Op == gojq.OpAlt:
		parts = append(parts, e.Right)
	case e.Op == gojq.OpComma, use == Condition && (e.Op == gojq.OpAnd || e.Op == gojq.OpOr):
		parts = append(parts, e.Left, e.Right)
	case use == Condition && e.Op == gojq.OpEq:
		for _, side := range []*gojq.Query{e.Left, e.Right} {
			if side = unwrapped(side); isPath(side) {
				a.markOutput(side, Measure)
			}
		}
	case e.Term != nil:
		a.ofTerm[e.Term] = max(a.ofTerm[e.Term], harmless)
		parts = outputParts(e.Term, use)
	}
	for _, part := range parts {
		a.markOutput(part, use)
	}
}

// outputParts returns the expressions in a term whose outputs become its own.
func outputParts(t *gojq.Term, use Use) (parts []*gojq.Query) {
	switch {
	case t.If != nil:
		for _, branch := range t.If.Elif {
			parts = append(parts, branch.Then)
		}
		return append(parts, t.If.Then, t.If.Else)
	case t.Object != nil && use == Measure:
		for _, member := range t.Object.KeyVals {
			parts = append(parts, member.Val)
		}
	case t.Func != nil && use == Condition && len(t.Func.Args) > 0 && (t.Func.Name == "any" || t.Func.Name == "all"):
		return t.Func.Args[len(t.Func.Args)-1:]
	}
	return append(parts, t.Query)
}

// optionalSuffixes counts a term's suffixes up to its last []?. It is -1 if a ? follows a key, which covers the term.
func optionalSuffixes(t *gojq.Term) int {
	for i, suffix := range slices.Backward(t.SuffixList) {
		switch {
		case !suffix.Optional:
		case i > 0 && t.SuffixList[i-1].Iter:
			return i + 1
		default:
			return -1
		}
	}
	return 0
}

// fixedKey returns an expression for an index that does not depend on the input, or else nil.
func fixedKey(index *gojq.Index) *gojq.Query {
	if key, ok := keyOf(index); ok {
		return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeString, Str: &gojq.String{Str: key}}}
	}
	if index == nil || index.IsSlice || index.Start == nil || index.Start.Term == nil {
		return nil
	}
	term := index.Start.Term
	if term.Unary != nil {
		term = term.Unary.Term
	}
	if term.Type == gojq.TermTypeNumber || isVariable(index.Start) {
		return index.Start
	}
	return nil
}

func asksForNull(e *gojq.Query) bool {
	return (e.Op == gojq.OpEq || e.Op == gojq.OpNe) && isLiteral(e, gojq.TermTypeNull)
}

// isLiteral reports whether either side of a comparison is a literal of one of kinds.
func isLiteral(comparison *gojq.Query, kinds ...gojq.TermType) bool {
	return slices.ContainsFunc([]*gojq.Query{comparison.Left, comparison.Right}, func(side *gojq.Query) bool {
		return side.Term != nil && slices.Contains(kinds, side.Term.Type)
	})
}

// isVariable reports whether an expression is $name, or an item of it such as $name[0].
func isVariable(e *gojq.Query) bool {
	if e.Term == nil || e.Term.Func == nil || !strings.HasPrefix(e.Term.Func.Name, "$") {
		return false
	}
	return !slices.ContainsFunc(e.Term.SuffixList, func(s *gojq.Suffix) bool {
		key := fixedKey(s.Index)
		return key == nil || key.Term.Type != gojq.TermTypeNumber
	})
}

func startsWithCall(e *gojq.Query, names []string) bool {
	for e.Op == gojq.OpPipe {
		e = e.Left
	}
	return e.Term != nil && e.Term.Func != nil && slices.Contains(names, e.Term.Func.Name)
}

// unwrapped returns an expression without the parentheses around it.
func unwrapped(e *gojq.Query) *gojq.Query {
	for e.Term != nil && e.Term.Query != nil && len(e.Term.SuffixList) == 0 {
		e = e.Term.Query
	}
	return e
}
