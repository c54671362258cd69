// Package results is the one encoding of a [scoring.Result]. [Read] reads files,
// ours and other tools', [Line] writes ours, and [StaleCheck] holds them to a spec.
package results

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

const (
	stdinPath = "-"
	stdinName = "stdin"
)

// Paths expands patterns into the files to read, in order. A file that is named
// twice appears once, so that its rows do not count as further trials.
func Paths(patterns []string) ([]string, error) {
	var paths []string
	seen := map[string]bool{}
	for _, pattern := range patterns {
		matches, err := files.Glob(".", pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range matches {
			identity := path
			if path != stdinPath {
				identity = files.Identity(path)
			}
			if !seen[identity] {
				seen[identity] = true
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

// Read streams the results of each file in turn; the path "-" is stdin. Those of
// promptfoo come last. The first error ends the sequence. A mapping, if there is
// one, applies to every JSON and CSV file but those that argate recorded.
func Read(paths []string, stdin io.Reader, mapping *spec.Mapping) iter.Seq2[scoring.Result, error] {
	return newReading(mapping).all(paths, stdin)
}

func (r *reading) all(paths []string, stdin io.Reader) iter.Seq2[scoring.Result, error] {
	return func(yield func(scoring.Result, error) bool) {
		r.yield = yield
		for _, path := range paths {
			if !r.file(path, stdin) {
				return
			}
		}
		if !r.endTests() {
			return
		}
		for _, format := range r.importers {
			if held, ok := format.(holder); ok && !r.emit(held.release()...) {
				return
			}
		}
	}
}

// headSize is how much of a file is looked at to tell who wrote it.
const headSize = 1 << 20

// A reading is one pass over the files. Its methods report whether to go on.
type reading struct {
	importers []importer
	// mapper is nil if the spec has no mapping.
	mapper *mapper
	tests  testRun
	yield  func(scoring.Result, error) bool
}

func newReading(mapping *spec.Mapping) *reading {
	r := &reading{importers: newImporters()}
	if mapping != nil {
		r.mapper = newStrictMapper(mapping)
	}
	return r
}

func (r *reading) file(path string, stdin io.Reader) bool {
	name, input := stdinName, stdin
	if path != stdinPath {
		file, err := os.Open(path)
		if err != nil {
			return r.fail(files.Problem(path, 0, err))
		}
		defer file.Close()
		name, input = path, file
	}
	whole := bufio.NewReader(input)
	head, _ := whole.Peek(whole.Size()) // The next read meets any error.
	f := openFile{reading: r, seen: map[string]int{}}
	switch {
	case bytes.HasPrefix(head, []byte(zipSignature)):
		return f.readAll(evalRecords(name, input, whole))
	case opensXML.Match(files.Decode(head)):
		return r.junit(name, whole)
	case r.mapper != nil:
		if whole = bufio.NewReaderSize(whole, headSize); !isRecorded(whole) {
			return r.mapped(name, whole)
		}
	}
	return f.readAll(rows.Read(name, whole, f.layout()))
}

// IsRecorded reports whether the file at a path holds results that argate wrote.
func IsRecorded(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return isRecorded(bufio.NewReaderSize(file, headSize))
}

// isRecorded reports whether a file starts with a row that argate wrote.
func isRecorded(file *bufio.Reader) bool {
	head, _ := file.Peek(headSize)
	first, _, _ := bytes.Cut(head, []byte("\n"))
	result, err := Row(first)
	return err == nil && result.Fingerprint != ""
}

func (r *reading) mapped(name string, input io.Reader) bool {
	var reader rowReader
	count := 0
	r.mapper.forgetKeys()
	for record, err := range rows.Read(name, input, r.mapper.layout()) {
		var results []scoring.Result
		if err == nil {
			results, err = r.mapper.read(record, &reader)
		}
		count += len(results)
		if !r.emitOrFail(results, err) {
			return false
		}
	}
	if count == 0 {
		return r.fail(problem.At(name, 0,
			"the spec's mapping finds no rows in this file; check results.rows, and that the eval ran"))
	}
	return r.emitOrFail(nil, r.mapper.checkKeys(name))
}

// An openFile is one whose records are ours, or those of a tool that is known.
type openFile struct {
	*reading
	reader rowReader
	// listed maps the records in the open object's lists, of which there were listedRows.
	listed     *mapper
	listedRows int
	// seen is for the separate function of a [tool].
	seen map[string]int
}

func (f *openFile) layout() rows.Layout {
	layout := rows.Layout{Columns: columnNames(), ListPaths: f.listPaths, KeepsAroundCases: true, Advice: ", or " +
		mapIt}
	for _, t := range tools {
		if t.columns != nil {
			layout.OtherColumns = append(layout.OtherColumns, slices.Concat(t.columns, layout.Columns))
		}
	}
	return layout
}

func (f *openFile) listPaths(before rows.Fields, key string) [][]string {
	for _, format := range f.importers {
		if wraps, ok := format.(wrapper); ok {
			if path := wraps.listPath(before, key); path != nil {
				return [][]string{path}
			}
		}
	}
	for i, t := range tools {
		if slices.ContainsFunc(t.lists, func(path []string) bool { return path[0] == key }) && !before.Has("id") {
			f.listed = toolMappers[i]()
			return t.lists
		}
	}
	return nil
}

func (f *openFile) readAll(records iter.Seq2[rows.Record, error]) bool {
	for record, err := range records {
		if err != nil {
			return f.fail(err)
		}
		if !f.record(record) {
			return false
		}
	}
	return true
}

func (f *openFile) record(record rows.Record) bool {
	switch {
	case f.listed != nil && record.Envelope && f.listedRows == 0:
		return f.fail(problem.At(record.File, record.Line, "this run of %s has no test cases; check that the eval ran",
			f.listed.tool))
	case f.listed != nil && record.Envelope:
		f.listed, f.listedRows = nil, 0
		return true
	case f.listed != nil:
		f.listedRows++
		return f.emitOrFail(f.listed.read(record, &f.reader))
	}
	for _, format := range f.importers {
		if !record.CSV && !record.AroundCases && format.claims(record) {
			results, err := format.read(record)
			if err != nil {
				return f.fail(problem.At(record.File, record.Line, "%v", err))
			}
			return f.emit(results...)
		}
	}
	for i := range tools {
		if claims := tools[i].claims; claims != nil && claims(record) {
			results, err := toolMappers[i]().read(record, &f.reader)
			if separate := tools[i].separate; separate != nil && err == nil {
				separate(f.seen, record, &results[0])
			}
			return f.emitOrFail(results, err)
		}
	}
	if record.AroundCases {
		return true
	}
	result, err := f.reader.read(record)
	if err != nil {
		return f.fail(err)
	}
	return f.emit(result)
}

func (r *reading) emitOrFail(results []scoring.Result, err error) bool {
	if err != nil {
		return r.fail(err)
	}
	return r.emit(results...)
}

func (r *reading) emit(results ...scoring.Result) bool {
	for _, result := range results {
		if !r.yield(result, nil) {
			return false
		}
	}
	return true
}

func (r *reading) fail(err error) bool {
	r.yield(scoring.Result{}, err)
	return false
}
