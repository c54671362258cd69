package stream

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
)

// A rawObject is a part of an event. Keys that we do not know pass through, as a provider may want them back.
type rawObject map[string]jsontext.Value

func members(value []byte) rawObject { return rows.Members(value) }

// items returns nil for anything but a list.
func items(value []byte) (list []jsontext.Value) {
	if json.Unmarshal(value, &list, rows.Lenient) != nil {
		return nil
	}
	return list
}

func (o rawObject) text(key string) string {
	if o[key].Kind() != '"' {
		return ""
	}
	return rows.Text(o[key])
}

// hasOutput reports whether a piece holds more than labels and empty values.
func (o rawObject) hasOutput() bool {
	for key, value := range o {
		if !isEmpty(value) && (key == "name" || !slices.Contains(labels, key)) {
			return true
		}
	}
	return false
}

func isEmpty(value jsontext.Value) bool {
	return slices.Contains([]string{"", "null", `""`, "[]", "{}"}, string(value))
}

// An object is a part of a reply that is being rebuilt. It holds objects, lists and raw values.
type object map[string]any

func (o object) raw(key string) jsontext.Value {
	value, _ := o[key].(jsontext.Value)
	return value
}

// overlay takes the latest of each value. A stream writes null or 0 for what it does not restate.
func (o object) overlay(fields rawObject) {
	for key, value := range fields {
		if o[key] == nil || !isEmpty(value) && string(value) != "0" {
			o[key] = value
		}
	}
}

// labels are the keys that a server may repeat in every piece.
var labels = []string{"role", "type", "id", "name", "format", "channel"}

// extend adds a piece: text to text, and item to item.
func (o object) extend(piece rawObject) {
	for key, value := range piece {
		if !slices.Contains(labels, key) || !bytes.Equal(o.raw(key), value) {
			o[key] = extended(o[key], value)
		}
	}
}

func extended(sofar any, piece jsontext.Value) any {
	text, _ := sofar.(jsontext.Value)
	list, isList := sofar.([]any)
	switch kind := piece.Kind(); {
	case sofar != nil && isEmpty(piece):
		return sofar
	case kind == '"' && text.Kind() == '"':
		// They are joined as JSON, since a piece may end between the halves of an emoji.
		return append(text[:len(text)-1], piece[1:]...)
	case kind == '"' && isList: // Mistral's content changes between text and blocks.
		return withItem(list, textBlock(piece))
	case kind == '[':
		if text.Kind() == '"' && !isEmpty(text) {
			list = withItem(list, textBlock(text))
		}
		for _, item := range items(piece) {
			list = withItem(list, item)
		}
		return list
	case kind == '{':
		inner, isObject := sofar.(object)
		if !isObject {
			inner = object{}
		}
		inner.extend(members(piece))
		return inner
	}
	return piece.Clone()
}

func textBlock(text jsontext.Value) jsontext.Value {
	return rows.Encode(object{"type": "text", "text": text})
}

// withItem extends the item of a list that a piece continues, or else adds one.
func withItem(list []any, piece jsontext.Value) []any {
	fields := members(piece)
	for i, item := range slices.Backward(list) {
		if item, ok := item.(object); ok && item.isContinuedBy(fields, i == len(list)-1) {
			item.extend(fields)
			return list
		}
	}
	return append(list, extended(nil, piece))
}

// isContinuedBy allows for servers that give tool calls no index, or all the same one.
func (o object) isContinuedBy(piece rawObject, isLast bool) bool {
	agrees := func(key string) bool {
		return isEmpty(piece[key]) || isEmpty(o.raw(key)) || bytes.Equal(o.raw(key), piece[key])
	}
	switch kind := piece.text("type"); {
	case !agrees("id") || !agrees("type") || !agrees("index"):
		return false
	case !isEmpty(piece["index"]) || !isEmpty(piece["id"]):
		return true
	case piece["function"] != nil:
		return isLast && members(piece["function"]).text("name") == ""
	default:
		return isLast && (kind == "text" || kind == "thinking")
	}
}
