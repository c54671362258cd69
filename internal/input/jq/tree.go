package jq

import (
	"reflect"

	"github.com/itchyny/gojq"
)

// This file reads and rebuilds the syntax tree of an expression.

func (q *Query) parse() *gojq.Query {
	parsed, _ := gojq.Parse(q.source) // It has been parsed before.
	return parsed
}

// rewritten compiles a rearrangement of q, which needs the variables that q had.
func (q *Query) rewritten(parsed *gojq.Query, options ...gojq.CompilerOption) *Query {
	code, err := gojq.Compile(parsed, options...)
	if err != nil {
		panic(err)
	}
	return &Query{source: q.source, code: code, isQuick: q.isQuick}
}

func isPath(e *gojq.Query) bool {
	if e.Term == nil || len(e.FuncDefs) > 0 {
		return false
	}
	_, isKey := keyOf(e.Term.Index)
	return isKey || e.Term.Type == gojq.TermTypeIdentity
}

// plainPath returns the keys of an expression that is nothing but keys.
func plainPath(e *gojq.Query) (keys []string, ok bool) {
	if isPath(e) {
		if keys, rest := leadingKeys(e.Term); len(rest) == 0 {
			return keys, true
		}
	}
	return nil, false
}

// leadingKeys returns the keys that a path starts with, and what follows them.
func leadingKeys(path *gojq.Term) (keys []string, rest []*gojq.Suffix) {
	if key, ok := keyOf(path.Index); ok {
		keys = append(keys, key)
	}
	for rest = path.SuffixList; len(rest) > 0; rest = rest[1:] {
		key, ok := keyOf(rest[0].Index)
		if !ok {
			break
		}
		keys = append(keys, key)
	}
	return keys, rest
}

// keyOf returns the key of .a, ."a" or .["a"].
func keyOf(index *gojq.Index) (key string, ok bool) {
	if index == nil || index.IsSlice {
		return "", false
	}
	text := index.Str
	if start := index.Start; start != nil && start.Term != nil && start.Term.Type == gojq.TermTypeString &&
		len(start.Term.SuffixList) == 0 {
		text = start.Term.Str
	}
	if text != nil {
		return text.Str, len(text.Queries) == 0
	}
	return index.Name, index.Name != ""
}

// visit calls f on each *T in a syntax tree, children first.
func visit[T any](node reflect.Value, f func(*T)) {
	switch node.Kind() {
	case reflect.Pointer:
		visit(node.Elem(), f)
		if found, ok := node.Interface().(*T); ok && found != nil {
			f(found)
		}
	case reflect.Struct:
		for i := range node.NumField() {
			visit(node.Field(i), f)
		}
	case reflect.Slice:
		for i := range node.Len() {
			visit(node.Index(i), f)
		}
	}
}
