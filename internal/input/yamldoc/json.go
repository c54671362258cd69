package yamldoc

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/input/rows"
)

// JSON returns the value as compact JSON. A scalar that JSON would spell
// differently, such as 010 or a date, stays the text as typed.
func (v Value) JSON() []byte { return v.appendJSON(nil) }

func (v Value) appendJSON(out []byte) []byte {
	switch {
	case v.IsNull():
		return append(out, "null"...)
	case v.IsList():
		out = append(out, '[')
		for _, item := range v.Items() {
			out = append(item.appendJSON(out), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case v.IsMapping():
		out = append(out, '{')
		for name, value := range v.Entries() {
			out = append(value.appendJSON(append(appendQuoted(out, name), ':')), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	}
	if v.IsLiteral() {
		return append(out, strings.ToLower(v.node.Value)...)
	}
	return appendQuoted(out, v.node.Value)
}

// IsLiteral reports whether a scalar is a number or a truth value, spelt as JSON spells one.
func (v Value) IsLiteral() bool {
	isTyped := v.node.Tag == "!!bool" || v.node.Tag == "!!int" || v.node.Tag == "!!float"
	return isTyped && jsontext.Value(strings.ToLower(v.node.Value)).IsValid()
}

func appendQuoted(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // Invalid UTF-8 is replaced, which is all that can be done.
	return out
}

// FromRecord returns a JSONL or CSV record as a mapping, so that the same
// sections read it. It reports false after recording why it cannot.
func (d *Decoder) FromRecord(record rows.Record) (Value, bool) {
	if record.Separator == ';' {
		d.notationOf(record.File).NoteSemicolons()
	}
	mapping := &yaml.Node{Kind: yaml.MappingNode, Line: record.Line}
	tokens := &d.tokens
	for _, field := range record.Fields {
		tokens.Reset(bytes.NewBuffer(field.Value), rows.Lenient)
		value, err := nodeFromJSON(tokens, record.Line)
		if err != nil {
			d.Report(err)
			return Value{}, false
		}
		key := &yaml.Node{Kind: yaml.ScalarNode, Tag: textTag, Value: field.Name, Line: record.Line}
		mapping.Content = append(mapping.Content, key, value)
	}
	if _, err := (&measurer{file: record.File}).measure(mapping, 0); err != nil {
		d.Report(err)
		return Value{}, false
	}
	return Value{decoder: d, file: record.File}.child(mapping), true
}

// FromJSON returns the value in a file of valid JSON, some of whose escapes YAML would refuse.
func (d *Decoder) FromJSON(file string, text []byte) Value {
	mapping, _ := d.FromRecord(rows.Record{File: file, Line: 1, Fields: rows.Fields{{Name: "the file", Value: text}}})
	return mapping.Get("the file")
}

var tagOfToken = map[jsontext.Kind]string{'n': nullTag, 't': "!!bool", 'f': "!!bool", '0': "!!float", '"': textTag}

func nodeFromJSON(tokens *jsontext.Decoder, line int) (*yaml.Node, error) {
	token, err := tokens.ReadToken()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.SequenceNode, Line: line}
	if tag, isScalar := tagOfToken[token.Kind()]; isScalar {
		node.Kind, node.Tag, node.Value = yaml.ScalarNode, tag, token.String()
		if tag == textTag {
			node.Style = yaml.DoubleQuotedStyle
		}
		return node, nil
	}
	if token.Kind() == '{' {
		node.Kind = yaml.MappingNode
	}
	for tokens.PeekKind() != ']' && tokens.PeekKind() != '}' {
		child, err := nodeFromJSON(tokens, line)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = tokens.ReadToken()
	return node, err
}
