package rows

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/transform"

	"github.com/argate/argate/internal/text/problem"
)

// Lenient holds the options under which field values are valid JSON. Models
// write half an emoji, and only callers know which repeated keys matter.
var Lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

type jsonReader struct {
	file    string
	input   *meter
	decoder *jsontext.Decoder
	layout  Layout
	emit    func(Record) error
	// inRows is set once top-level objects are known to be rows, not envelopes.
	inRows bool
	// line is where the open record starts, or 0 between records.
	line int

	// names spares an allocation for each key of each row.
	names map[string]string
	// fields and values hold the open record, and are reused.
	fields []Field
	values []byte
	// outer is the Outer of the records in the open list.
	outer Fields
}

// readJSON takes text that has been through a [wordRewriter], or needs none.
func readJSON(name string, text io.Reader, inRows bool, layout Layout, emit func(Record) error) error {
	input := &meter{r: text}
	r := &jsonReader{
		file: name, input: input, decoder: jsontext.NewDecoder(input, Lenient),
		layout: layout, emit: emit, inRows: inRows, names: map[string]string{},
	}
	if layout.Descent != nil {
		return r.descendAll()
	}
	for count := 0; ; count++ {
		token, err := r.decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF) && count == 0:
			return problem.At(name, 0, "the file is empty; check that the step that writes it has finished")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return r.explain(err)
		case token.Kind() == '[':
			err = r.list()
		default:
			err = r.object(token, !r.inRows)
		}
		if err != nil {
			return err
		}
	}
}

// Object reads a text that is one JSON object. The error's text is the cause,
// then the fix, with no place.
func Object(text []byte) (Record, error) {
	const fix = `write one object, such as {"response": "Hello"}`
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return Record{}, fmt.Errorf("%s is not a JSON object; %s", problem.Quote(string(text)), fix)
	}
	var source io.Reader = bytes.NewReader(text)
	if !jsontext.Value(text).IsValid(Lenient) { // The rewriter's buffers are far larger than most rows.
		source = transform.NewReader(source, &wordRewriter{})
	}
	var only *Record
	err := readJSON("", source, true, Layout{}, func(record Record) error {
		if only != nil {
			return errors.New("there is more than one JSON object; " + fix)
		}
		only = &record
		return nil
	})
	if located, ok := errors.AsType[*problem.Problem](err); ok {
		err = errors.New(located.Message)
	}
	if err != nil {
		return Record{}, err
	}
	return *only, nil
}

// holdsRecords reports whether the key just read from a top-level object makes
// that object an envelope around a list of records.
func (r *jsonReader) holdsRecords(key string) bool {
	return key == "cases" && r.decoder.PeekKind() == '['
}

// startsWithRow reports whether the first line is a JSONL row, whatever keys it
// has: a whole object with an id, in a file of several lines or named as JSONL.
func startsWithRow(head []byte, id string, namedLines bool) bool {
	first, _, several := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	var keys map[string]jsontext.Value
	return (several || namedLines) && json.Unmarshal(first, &keys, Lenient) == nil && keys[id] != nil
}

// list emits the elements of an array whose bracket has been read.
func (r *jsonReader) list() error {
	for {
		r.endRecord()
		token, err := r.decoder.ReadToken()
		if err != nil {
			return r.explain(err)
		}
		if token.Kind() == ']' {
			return nil
		}
		if err := r.object(token, false); err != nil {
			return err
		}
	}
}

// object emits the object that first opens or, if it is an envelope, the
// records inside it.
func (r *jsonReader) object(first jsontext.Token, mayWrap bool) error {
	r.line = r.currentLine()
	if first.Kind() != '{' {
		return problem.At(r.file, r.line,
			`found %s where a record should start; write each record as an object, such as {"id": "a"}`,
			problem.Quote(first.String()))
	}
	r.fields, r.values = r.fields[:0], r.values[:0]
	record := Record{File: r.file, Line: r.line, Outer: r.outer}
	hasCases := false
	for r.decoder.PeekKind() != '}' {
		key, err := r.key()
		if err != nil {
			return err
		}
		var paths [][]string
		if mayWrap && !hasCases && r.layout.ListPaths != nil {
			paths = r.layout.ListPaths(r.fields, key)
		}
		switch {
		case paths != nil:
			record.Envelope, err = true, r.innerLists(below(paths, key), r.fields)
			r.line = record.Line
		case !mayWrap || !r.holdsRecords(key):
			err = r.field(key)
		case hasCases:
			err = problem.At(r.file, r.currentLine(), "the key %s is written twice; join the two lists",
				problem.Quote(key))
		default:
			hasCases, err = true, r.innerLists([][]string{{}}, nil)
		}
		if err != nil {
			return err
		}
	}
	if err := r.skipToken(); err != nil || hasCases && !r.layout.KeepsAroundCases {
		return err
	}
	r.inRows = r.inRows || mayWrap && !record.Envelope && !hasCases
	record.Fields, record.AroundCases = r.fields, hasCases
	r.endRecord()
	return r.emit(record)
}

// innerLists emits the lists at paths, and keeps the open object's fields safe
// from the records in them.
func (r *jsonReader) innerLists(paths [][]string, outer Fields) error {
	fields, values := r.fields, r.values
	r.outer, r.fields, r.values = outer, nil, nil
	err := r.listsAt(paths)
	r.outer, r.fields, r.values = nil, fields, values
	return err
}

// listsAt reads the next value, and emits the lists that paths lead to in it.
func (r *jsonReader) listsAt(paths [][]string) error {
	isHere := slices.ContainsFunc(paths, func(path []string) bool { return len(path) == 0 })
	switch kind := r.decoder.PeekKind(); {
	case isHere && kind == '[':
		_ = r.skipToken() // It has been peeked.
		return r.list()
	case isHere || len(paths) == 0 || kind != '{':
		return r.skipValue()
	}
	err := r.skipToken()
	for err == nil && r.decoder.PeekKind() != '}' {
		var key string
		if key, err = r.key(); err == nil {
			err = r.listsAt(below(paths, key))
		}
	}
	if err != nil {
		return err
	}
	return r.skipToken()
}

// below returns the rest of each path that starts with key.
func below(paths [][]string, key string) (rests [][]string) {
	for _, path := range paths {
		if path[0] == key {
			rests = append(rests, path[1:])
		}
	}
	return rests
}

func (r *jsonReader) key() (string, error) {
	quoted, err := r.decoder.ReadValue()
	if err != nil {
		return "", r.explain(err)
	}
	name, seen := r.names[string(quoted)]
	if !seen {
		name = Text(quoted)
		if len(r.names) < 256 && len(quoted) < 256 {
			r.names[string(quoted)] = name
		}
	}
	return name, nil
}

func (r *jsonReader) field(name string) error {
	value, err := r.decoder.ReadValue()
	if err != nil {
		return r.explain(err)
	}
	r.values = append(r.values, value...)
	r.fields = append(r.fields, Field{name, r.values[len(r.values)-len(value):]})
	return nil
}

func (r *jsonReader) endRecord() {
	r.line, r.input.recordStart = 0, r.decoder.InputOffset()
}

func (r *jsonReader) skipToken() error {
	if _, err := r.decoder.ReadToken(); err != nil {
		return r.explain(err)
	}
	return nil
}

func (r *jsonReader) skipValue() error {
	if err := r.decoder.SkipValue(); err != nil {
		return r.explain(err)
	}
	return nil
}

func (r *jsonReader) currentLine() int {
	return r.input.lineBefore(r.decoder.UnreadBuffer())
}
