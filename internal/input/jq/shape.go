package jq

import (
	"reflect"
	"slices"

	"github.com/itchyny/gojq"

	"github.com/argate/argate/internal/input/rows"
)

// This file looks at how an expression is written, so that a caller can spare
// itself the decoding of a whole input. Nothing here changes what it means.

// Path returns the keys of an expression that is a plain path, such as .a.b, or else nil.
func (q *Query) Path() []string {
	keys, _ := plainPath(q.parse())
	return keys
}

// Split parts an expression such as .a.b[] | select(.c) into its descent and the
// rest, which is nil if there is none. Any other has an empty descent.
func (q *Query) Split(variables ...string) (rows.Descent, *Query) {
	first := q.parse()
	var then *gojq.Query
	if first.Op == gojq.OpPipe && len(first.FuncDefs)+len(first.Patterns) == 0 {
		first, then = first.Left, first.Right
	}
	if !isPath(first) {
		return rows.Descent{}, q
	}
	keys, suffixes := leadingKeys(first.Term)
	descent := rows.Descent{Keys: keys}
	switch {
	case len(suffixes) == 0 && then == nil:
		return descent, nil
	case len(suffixes) == 0 || !suffixes[0].Iter:
		return rows.Descent{}, q
	}
	descent.Iterates, suffixes = true, suffixes[1:]
	if len(suffixes) > 0 && suffixes[0].Optional {
		descent.IsOptional, suffixes = true, suffixes[1:]
	}
	if len(suffixes) == 0 && then == nil {
		return descent, nil
	}
	rest := &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeIdentity, SuffixList: suffixes}}
	if then != nil {
		rest = &gojq.Query{Left: rest, Op: gojq.OpPipe, Right: then}
	}
	return descent, q.rewritten(rest, gojq.WithVariables(variables))
}

// Keys returns every key that the expression names in a path, at any depth.
func (q *Query) Keys() (keys []string) {
	visit(reflect.ValueOf(q.parse()), func(index *gojq.Index) {
		if key, ok := keyOf(index); ok && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	})
	return keys
}

// Needs returns the keys that the expression reads from its input, or nil if it may read any.
func (q *Query) Needs() []string {
	if readsByKey(q.parse()) {
		return q.Keys()
	}
	return nil
}

// readsByKey reports whether an expression is sure to reach its input only as .key does.
func readsByKey(e *gojq.Query) bool {
	switch {
	case e == nil:
		return true
	case len(e.FuncDefs)+len(e.Patterns) > 0, e.Op >= gojq.OpAssign && e.Op <= gojq.OpUpdateAlt:
		return false
	case e.Op == gojq.OpPipe:
		return readsByKey(e.Left)
	case e.Term == nil:
		return readsByKey(e.Left) && readsByKey(e.Right)
	}
	for _, suffix := range e.Term.SuffixList {
		index := suffix.Index
		if index != nil && (index.Str != nil && len(index.Str.Queries) > 0 || !readsByKey(index.Start) ||
			!readsByKey(index.End)) {
			return false
		}
	}
	switch term := e.Term; term.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
		return true
	case gojq.TermTypeUnary:
		return readsByKey(&gojq.Query{Term: term.Unary.Term})
	case gojq.TermTypeQuery:
		return readsByKey(term.Query)
	case gojq.TermTypeArray:
		return readsByKey(term.Array.Query)
	case gojq.TermTypeString:
		return !slices.ContainsFunc(term.Str.Queries, func(part *gojq.Query) bool { return !readsByKey(part) })
	default:
		_, isKey := keyOf(term.Index)
		return isKey
	}
}

// cannotLoop reports whether an expression has no call, and no part with several outputs.
func cannotLoop(parsed *gojq.Query) bool {
	mayLoop, tree := false, reflect.ValueOf(parsed)
	visit(tree, func(e *gojq.Query) { mayLoop = mayLoop || e.Op == gojq.OpComma })
	visit(tree, func(s *gojq.Suffix) { mayLoop = mayLoop || s.Iter })
	visit(tree, func(t *gojq.Term) { mayLoop = mayLoop || t.Func != nil || t.Type == gojq.TermTypeRecurse })
	return !mayLoop
}
