package yamldoc

import (
	"iter"

	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/text/problem"
)

const (
	nullTag  = "!!null"
	textTag  = "!!str"
	mergeTag = "!!merge"
)

// A Value is one value in a file, under the name of its key. A method that
// finds the wrong kind of value records the mistake and returns a zero, so
// callers read on and check [Decoder.Err] once. The zero Value is null.
type Value struct {
	decoder *Decoder
	node    *yaml.Node
	file    string
	name    string
	line    int
}

// child returns a value inside v, looking through an alias.
func (v Value) child(node *yaml.Node) Value {
	v.node, v.line = node, node.Line
	if node.Kind == yaml.AliasNode {
		v.node = node.Alias
	}
	return v
}

// Place returns the file and line where the value, or its key, is written.
func (v Value) Place() (file string, line int) { return v.file, v.line }

// Name returns the value's key.
func (v Value) Name() string { return v.name }

// Fail records a mistake at the value.
func (v Value) Fail(format string, args ...any) {
	v.decoder.Report(problem.At(v.file, v.line, format, args...))
}

// Warn records a doubt about the value.
func (v Value) Warn(format string, args ...any) {
	v.decoder.Warn(problem.At(v.file, v.line, format, args...))
}

// IsNull reports whether the value is null or absent.
func (v Value) IsNull() bool { return v.node == nil || v.node.Tag == nullTag }

// IsScalar reports whether the value is text, a number or the like.
func (v Value) IsScalar() bool { return v.node != nil && v.node.Kind == yaml.ScalarNode }

// IsList reports whether the value is a list.
func (v Value) IsList() bool { return v.node != nil && v.node.Kind == yaml.SequenceNode }

// IsMapping reports whether the value is a set of keys.
func (v Value) IsMapping() bool { return v.node != nil && v.node.Kind == yaml.MappingNode }

// Describe names the value for a message: `"red"`, "a list".
func (v Value) Describe() string {
	switch {
	case v.IsList():
		return "a list"
	case v.IsMapping():
		return "a mapping"
	case v.IsNull():
		return "empty"
	}
	return problem.Quote(v.node.Value)
}

// Items returns a list's values. Any other value stands for a list of one, and
// null for none.
func (v Value) Items() []Value {
	if v.IsNull() {
		return nil
	}
	items := make([]Value, v.Len())
	for i := range items {
		items[i] = v.Item(i)
	}
	return items
}

// Len and [Value.Item] read the same values as [Value.Items], with no slice.
func (v Value) Len() int {
	switch {
	case v.IsNull():
		return 0
	case v.IsList():
		return len(v.node.Content)
	}
	return 1
}

// Item returns the value at i, which is below [Value.Len].
func (v Value) Item(i int) Value {
	if !v.IsList() {
		return v
	}
	return v.child(v.node.Content[i])
}

// Entries yields a mapping's keys and values, its own first and then those
// that it merges. A key written twice is a mistake.
func (v Value) Entries() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.IsNull() && v.RequireMapping() {
			v.entries(map[string]origin{}, yield)
		}
	}
}

// RequireMapping reports whether the value is a mapping, and records a mistake if it is not.
func (v Value) RequireMapping() bool {
	if !v.IsMapping() {
		v.Fail("%s must be a mapping, not %s; write it as key: value lines", v.name, v.Describe())
	}
	return v.IsMapping()
}

// An origin is the entry of a mapping that gave a key its value.
type origin struct {
	mapping *yaml.Node
	index   int
}

func (v Value) entries(taken map[string]origin, yield func(string, Value) bool) bool {
	var merged []Value
	for i := 0; i < len(v.node.Content); i += 2 {
		key, value := v.child(v.node.Content[i]), v.child(v.node.Content[i+1])
		value.name, value.line = key.node.Value, key.line
		first, isTaken := taken[value.name]
		switch {
		case key.node.Tag == mergeTag:
			merged = append(merged, value.Items()...)
		case !key.IsScalar():
			key.Fail("a key must be text, not %s; quote text that starts with { or [", key.Describe())
		case isTaken && first.mapping == v.node && first.index != i:
			key.Fail("the key %s is written twice; keep one, or join their values", problem.Quote(value.name))
		case !isTaken:
			taken[value.name] = origin{v.node, i}
			if !yield(value.name, value) {
				return false
			}
		}
	}
	for _, source := range merged {
		if !source.IsMapping() {
			source.Fail("<< merges a mapping, not %s; point it at an anchor on a mapping", source.Describe())
		} else if !source.entries(taken, yield) {
			return false
		}
	}
	return true
}

// Get returns the value of one key of a mapping, or null.
func (v Value) Get(key string) Value {
	if v.IsMapping() {
		for name, value := range v.Entries() {
			if name == key {
				return value
			}
		}
	}
	v.node, v.name = nil, key
	return v
}
