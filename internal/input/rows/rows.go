// Package rows streams the rows of JSON, JSONL and CSV files.
package rows

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/transform"

	"github.com/argate/argate/internal/system/files"
)

// headSize is how much of a file is looked at to tell its format.
const headSize = 64 << 10

// A Field is one key of a JSON object, or one cell of a CSV row. A cell is a
// JSON string without its outer spaces; an empty cell is left out.
type Field struct {
	Name  string
	Value jsontext.Value
}

// Fields are those of one record.
type Fields []Field

// Get returns the value of the first field with a name, or nil.
func (f Fields) Get(name string) jsontext.Value {
	for i := range f {
		if f[i].Name == name {
			return f[i].Value
		}
	}
	return nil
}

// Has reports whether there is a field for each of names.
func (f Fields) Has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return f.Get(name) == nil })
}

// Names returns the name of each field.
func (f Fields) Names() []string {
	names := make([]string, len(f))
	for i, field := range f {
		names[i] = field.Name
	}
	return names
}

// At returns the value that keys lead to, which is null if one is absent. As in
// jq, the last of a repeated key counts. It fails where a key meets no object.
func (f Fields) At(keys []string) (value jsontext.Value, ok bool) {
	for _, field := range f {
		if field.Name == keys[0] {
			value = field.Value
		}
	}
	for _, key := range keys[1:] {
		var object map[string]jsontext.Value
		if value != nil && json.Unmarshal(value, &object, Lenient) != nil {
			return nil, false
		}
		value = object[key]
	}
	if value == nil {
		return jsontext.Value("null"), true
	}
	return value, true
}

// JSON returns the fields as an object.
func (f Fields) JSON() jsontext.Value {
	object := []byte{'{'}
	for i, field := range f {
		if i > 0 {
			object = append(object, ',')
		}
		object, _ = jsontext.AppendQuote(object, field.Name) // Invalid UTF-8 is replaced.
		object = append(append(object, ':'), field.Value...)
	}
	return append(object, '}')
}

// A Record is one row, which starts at Line. Its fields are in the file's
// order, and a JSON key that is repeated appears twice. The fields are valid
// only until the next record is read.
type Record struct {
	File   string
	Line   int
	CSV    bool
	Fields Fields
	// Header names the columns of a CSV row, also those whose cell is empty.
	Header []string
	// Separator parts the cells of a CSV row.
	Separator rune

	// Outer is set in a list that [Layout.ListPaths] found. It holds the fields that
	// came before the list, in the object around it.
	Outer Fields
	// Envelope marks that object itself, which follows its list and lacks it.
	Envelope bool
	// AroundCases marks the object around "cases", if [Layout.KeepsAroundCases].
	AroundCases bool
	// Value is set in place of Fields where a [Descent] finds anything but an object.
	Value jsontext.Value
}

// Names reports whether the record has a field, or a column that may be empty.
func (r Record) Names(name string) bool {
	return r.Fields.Get(name) != nil || slices.Contains(r.Header, name)
}

// A Layout says what the caller expects of a record.
type Layout struct {
	// Columns holds the canonical names, to which CSV headers are matched with
	// [problem.Squash]. The first is required: it identifies the header row.
	Columns []string
	// NeedsNoID lets any of Columns or of Named identify the header row.
	NeedsNoID bool
	// Named are more columns that a header may have. They keep their own spelling.
	Named []string
	// OtherColumns are tried in turn for Columns, if no header has its first.
	OtherColumns [][]string
	// Advice ends the message about a file with no such header.
	Advice string
	// ListPaths, if set, finds lists of records other than "cases". It is asked about
	// each key of a top-level object, and given the fields before that key. It
	// returns the keys that lead to each list, starting with that one, or nil.
	ListPaths func(before Fields, key string) [][]string
	// KeepsAroundCases asks for the object around "cases" too, after its list.
	KeepsAroundCases bool
	// Descent, if set, alone says where the records of a JSON file are.
	Descent *Descent
}

// Read returns the records in r, which errors call name. The content decides
// the format, and the extension breaks ties. The first error ends the sequence.
func Read(name string, r io.Reader, layout Layout) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		err := read(name, r, layout, func(record Record) error {
			if !yield(record, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Record{}, err)
		}
	}
}

// errStopped unwinds a reader whose caller wants no more records.
var errStopped = errors.New("stopped")

func read(name string, r io.Reader, layout Layout, emit func(Record) error) error {
	text := bufio.NewReaderSize(&unixLines{r: files.Text(bufio.NewReaderSize(r, headSize))}, headSize)
	head, err := text.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return files.Problem(name, files.LineAt(head, len(head)), err)
	}

	extension := strings.ToLower(filepath.Ext(name))
	namedLines := extension == ".jsonl" || extension == ".ndjson"
	namedJSON := namedLines || extension == ".json"
	namedCSV := extension == ".csv" || extension == ".tsv"
	if namedCSV || !opensJSON(head) {
		for _, columns := range append([][]string{layout.Columns}, layout.OtherColumns...) {
			tried := Layout{Columns: columns, NeedsNoID: layout.NeedsNoID, Named: layout.Named}
			if header, ok := findHeader(head, tried); ok {
				return readCSV(name, text, header, tried, emit)
			}
		}
		// JSON below a comment or a code fence is best explained as JSON.
		holdsJSON := slices.ContainsFunc(bytes.Split(head, []byte("\n")), opensJSON)
		if !namedJSON && !holdsJSON && len(bytes.TrimSpace(head)) > 0 {
			return noHeader(name, head, layout)
		}
	}
	rewritten := transform.NewReader(text, &wordRewriter{})
	return readJSON(name, rewritten, startsWithRow(head, layout.Columns[0], namedLines), layout, emit)
}

func opensJSON(text []byte) bool {
	text = bytes.TrimSpace(text)
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}
