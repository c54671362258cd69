package spec

import (
	"bytes"
	"slices"

	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
)

// readParameters returns a JSON object, or nil for no value.
func (l *loader) readParameters(v yamldoc.Value) []byte {
	if v.IsNull() {
		return nil
	}
	failures := l.decoder.Mistakes()
	parameters := l.withFiles(v)
	if parameters[0] != '{' && l.decoder.Mistakes() == failures {
		v.Fail("parameters must be a mapping, such as {temperature: 0}")
	}
	return parameters
}

// withFiles returns a value as JSON, with each {file: PATH} replaced by the file's value or its text.
func (l *loader) withFiles(v yamldoc.Value) []byte {
	var members [][]byte
	switch {
	case namesFile(v):
		s := l.resolve(v)
		if s.value.IsNull() {
			return template.Value{Text: s.text}.JSON()
		}
		return s.value.JSON()
	case v.IsList():
		for _, item := range v.Items() {
			members = append(members, l.withFiles(item))
		}
		return slices.Concat([]byte("["), bytes.Join(members, []byte(",")), []byte("]"))
	case v.IsMapping():
		for name, value := range v.Entries() {
			members = append(members, slices.Concat(template.Value{Text: name}.JSON(), []byte(":"), l.withFiles(value)))
		}
		return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
	}
	return v.JSON()
}
