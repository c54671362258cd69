package jq

import (
	"maps"
	"reflect"
	"slices"
)

// A KeyTracker follows the keys that a strict expression looks up, over many inputs.
// One that is never found is likely to be a typo.
type KeyTracker struct {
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

func (t *KeyTracker) add() *lookup {
	if t == nil {
		return nil
	}
	t.lookups = append(t.lookups, &lookup{})
	return t.lookups[len(t.lookups)-1]
}

func (t *KeyTracker) note(l *lookup, object map[string]any, key string, lacks bool) {
	switch {
	case t == nil:
	case !lacks:
		l.isFound = true
	case !l.isFound && l.key == "":
		input, _ := t.input.(map[string]any)
		l.key, l.among = key, slices.Sorted(maps.Keys(object))
		l.isOfInput = reflect.ValueOf(input).UnsafePointer() == reflect.ValueOf(object).UnsafePointer()
	}
}

// Reset forgets every input so far.
func (t *KeyTracker) Reset() {
	for _, l := range t.lookups {
		*l = lookup{}
	}
}

// FoundAll records that an input had every key, where the expression did not have to be run on it.
func (t *KeyTracker) FoundAll() {
	for _, l := range t.lookups {
		l.isFound = true
	}
}

// NoteKeys records all the keys of the latest input, which the expression may have been given only part of.
func (t *KeyTracker) NoteKeys(keys func() []string) {
	for _, l := range t.lookups {
		if !l.isFound && l.isOfInput {
			l.among = keys()
			l.isFound = slices.Contains(l.among, l.key)
		}
	}
}

// NeverFound returns a key that was looked up and never found, if any, and the keys that were there in its place.
func (t *KeyTracker) NeverFound() (key string, among []string) {
	for _, l := range t.lookups {
		if !l.isFound && l.key != "" {
			return l.key, l.among
		}
	}
	return "", nil
}
