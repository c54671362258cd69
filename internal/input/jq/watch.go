package jq

import (
	"maps"
	"reflect"
	"slices"
)

// A Watch follows the keys that a strict expression looks up, over many inputs.
// One that is never found is likely to be a typo.
type Watch struct {
	lookups []*lookup
	// input is that of the latest run.
	input any
}

// A lookup is one place where an expression reads a key.
type lookup struct {
	isFound bool
	// key is set once an object has lacked it, and among then names the keys of that object.
	key       string
	among     []string
	isOfInput bool
}

func (w *Watch) add() *lookup {
	if w == nil {
		return nil
	}
	w.lookups = append(w.lookups, &lookup{})
	return w.lookups[len(w.lookups)-1]
}

func (w *Watch) note(l *lookup, object map[string]any, key string, lacks bool) {
	switch {
	case w == nil:
	case !lacks:
		l.isFound = true
	case !l.isFound && l.key == "":
		input, _ := w.input.(map[string]any)
		l.key, l.among = key, slices.Sorted(maps.Keys(object))
		l.isOfInput = reflect.ValueOf(input).UnsafePointer() == reflect.ValueOf(object).UnsafePointer()
	}
}

// Reset forgets every input so far.
func (w *Watch) Reset() {
	for _, l := range w.lookups {
		*l = lookup{}
	}
}

// FoundAll records that an input had every key, where the expression did not have to be run on it.
func (w *Watch) FoundAll() {
	for _, l := range w.lookups {
		l.isFound = true
	}
}

// NoteKeys records all the keys of the latest input, which the expression may have been given only part of.
func (w *Watch) NoteKeys(keys func() []string) {
	for _, l := range w.lookups {
		if !l.isFound && l.isOfInput {
			l.among = keys()
			l.isFound = slices.Contains(l.among, l.key)
		}
	}
}

// NeverFound returns a key that was looked up and never found, if any, and the keys that were there in its place.
func (w *Watch) NeverFound() (key string, among []string) {
	for _, l := range w.lookups {
		if !l.isFound && l.key != "" {
			return l.key, l.among
		}
	}
	return "", nil
}
