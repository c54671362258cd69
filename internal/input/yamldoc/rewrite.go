package yamldoc

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/input/rows"
)

// ScalarsWith yields the scalars inside v, keys too, whose text holds mark. Each
// has the name of the nearest key above it.
func (v Value) ScalarsWith(mark string) iter.Seq[Value] {
	return func(yield func(Value) bool) { v.walk(mark, yield) }
}

func (v Value) walk(mark string, yield func(Value) bool) bool {
	if v.node == nil {
		return true
	}
	if v.IsScalar() {
		return !strings.Contains(v.node.Value, mark) || yield(v)
	}
	for i := range v.node.Content {
		if !v.member(i).walk(mark, yield) {
			return false
		}
	}
	return true
}

// member returns the node at an index of a list's or a mapping's content.
func (v Value) member(i int) Value {
	member := v.child(v.node.Content[i])
	if v.IsMapping() && i%2 == 1 {
		member.name = v.node.Content[i-1].Value
	}
	return member
}

// HasOnly reports whether keep accepts every key of a mapping that merges no other.
func (v Value) HasOnly(keep func(name string) bool) bool {
	for i := 0; i < len(v.node.Content); i += 2 {
		if key := v.node.Content[i]; key.Kind != yaml.ScalarNode || key.Tag == mergeTag || !keep(key.Value) {
			return false
		}
	}
	return v.IsMapping()
}

// Only returns a mapping with just those of its keys that keep accepts.
func (v Value) Only(keep func(name string) bool) Value {
	if v.HasOnly(keep) {
		return v
	}
	node := &yaml.Node{Kind: yaml.MappingNode, Line: v.node.Line}
	for name, value := range v.Entries() {
		if keep(name) {
			key := &yaml.Node{Kind: yaml.ScalarNode, Tag: textTag, Value: name, Line: value.line}
			node.Content = append(node.Content, key, value.node)
		}
	}
	v.node = node
	return v
}

// LineOf returns the line that holds the byte at an offset in a scalar's text,
// which differs from the scalar's own only in a | block.
func (v Value) LineOf(offset int) int {
	if v.node.Style&yaml.LiteralStyle == 0 {
		return v.node.Line
	}
	return v.node.Line + 1 + strings.Count(v.node.Value[:offset], "\n")
}

// Rewrite returns a copy of v in which each scalar that holds mark is replaced,
// by text or by the value that some JSON holds. Its mistakes are placed at at.
func (v Value) Rewrite(mark string, at Value, replace func(Value) (text string, isJSON bool)) Value {
	v.node, v.file, v.line = v.rewritten(mark, at.line, replace), at.file, at.line
	return v
}

func (v Value) rewritten(mark string, line int, replace func(Value) (string, bool)) *yaml.Node {
	if v.IsScalar() && strings.Contains(v.node.Value, mark) {
		text, isJSON := replace(v)
		if isJSON {
			if node, err := nodeFromJSON(jsontext.NewDecoder(bytes.NewBufferString(text), rows.Lenient),
				line); err == nil {
				return node
			}
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: textTag, Style: yaml.DoubleQuotedStyle, Value: text, Line: line}
	}
	node := *v.node
	node.Line, node.Content = line, slices.Clone(node.Content)
	for i := range node.Content {
		node.Content[i] = v.member(i).rewritten(mark, line, replace)
	}
	return &node
}
