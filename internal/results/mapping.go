package results

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// fileVariable holds the name of the file, without its folder.
const fileVariable = "$file"

// A mapper rewrites another tool's rows as ours, for a [rowReader] to read.
// A field that it does not map is read under its own name.
type mapper struct {
	// tool is empty for the mapping of a spec.
	tool string
	// descent is the part of rows that the file's reader follows, and selection the rest.
	descent   *rows.Descent
	selection *jq.Query
	fields    []mappedField
	// identity, grades and nonScores are as in [tool].
	identity, grades, nonScores *jq.Query
}

type mappedField struct {
	name  string
	query *jq.Query
	// path is set for a plain path, whose value is taken as it was typed.
	path []string
	// needs is nil if the query may read any field.
	needs []string
	// tracker is set where query is strict, and lenient is then the query as it was written.
	tracker *jq.KeyTracker
	lenient *jq.Query
}

func newMapper(mapping *spec.Mapping) *mapper {
	m := &mapper{}
	if mapping.Rows != nil {
		descent, rest := mapping.Rows.Split(fileVariable)
		descent.Flattens = rest == nil
		m.descent, m.selection = &descent, rest
	}
	for _, name := range slices.Sorted(maps.Keys(mapping.Fields)) {
		field := mappedField{name: name, query: mapping.Fields[name], path: mapping.Fields[name].Path()}
		field.needs = field.query.Needs()
		if name == "id" {
			field.query = field.query.WithStrictInterpolation(fileVariable)
		}
		if name == "error" { // It comes first, as a failed call needs no judgement.
			m.fields = slices.Insert(m.fields, 0, field)
		} else {
			m.fields = append(m.fields, field)
		}
	}
	return m
}

// newStrictMapper is for the mapping of a spec, whose mistakes must pass no row.
func newStrictMapper(mapping *spec.Mapping) *mapper {
	m := newMapper(mapping)
	for i := range m.fields {
		field, use := &m.fields[i], jq.Measure
		switch {
		case field.name == "passed":
			use = jq.Condition
		case field.name == "response":
			use = jq.Text
		case !isJudgement(field.name):
			continue
		}
		field.tracker, field.lenient = &jq.KeyTracker{}, field.query
		field.query = field.query.Strict(use, field.tracker, fileVariable)
	}
	return m
}

func isJudgement(field string) bool { return field == "passed" || field == "scores" || isScore(field) }

// layout knows a CSV header by any column that the id is made from.
func (m *mapper) layout() rows.Layout {
	var keys, ofID []string
	for _, field := range m.fields {
		keys = append(keys, field.query.Keys()...)
		if field.name == "id" {
			ofID = field.query.Keys()
		}
	}
	if m.selection != nil {
		keys = append(keys, m.selection.Keys()...)
	}
	if len(ofID) == 0 {
		ofID = []string{"id"}
	}
	layout := rows.Layout{Descent: m.descent, Advice: ", or correct results.id in the spec"}
	for _, first := range slices.Concat(ofID, keys) {
		others := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key == first })
		layout.OtherColumns = append(layout.OtherColumns, append([]string{first}, others...))
	}
	layout.Columns, layout.OtherColumns = layout.OtherColumns[0], layout.OtherColumns[1:]
	return layout
}

// read returns the results in a record.
func (m *mapper) read(record rows.Record, reader *rowReader) ([]scoring.Result, error) {
	selected, err := m.selectRows(record)
	if err != nil {
		return nil, problem.At(record.File, record.Line, "%v", m.blame("rows", record, err))
	}
	results := make([]scoring.Result, len(selected))
	for i := range selected {
		row := selected[i].Record
		if row.Fields, err = m.rewrite(&selected[i]); err != nil {
			return nil, problem.At(record.File, record.Line, "%v", err)
		}
		if results[i], err = reader.read(row); err != nil {
			return nil, err
		}
		if m.hasField("reasons") {
			results[i].Reasons = readTags(row.Fields.Get("reasons"))
		}
		if results[i].Error == "" {
			m.noteKeys(&selected[i])
		}
		m.annotate(&results[i], &selected[i])
	}
	return results, nil
}

// annotate adds a result's grades, and names each of its row's metrics that is no score.
func (m *mapper) annotate(result *scoring.Result, row *foreignRow) {
	for _, name := range row.names(m.grades) {
		if _, isMeasured := result.Scores[scoreName(name)]; isMeasured && result.Passed == nil && result.Error == "" {
			result.Grades = append(result.Grades, scoring.Grade{Name: scoreName(name)})
		}
	}
	for _, name := range row.names(m.nonScores) {
		result.Warnings = append(result.Warnings, fmt.Sprintf(
			"%s from %s has values that are not numbers, so they are left out; to gate them, %s", problem.Quote(name),
			m.tool, mapIt))
	}
}

func (m *mapper) selectRows(record rows.Record) ([]foreignRow, error) {
	whole := foreignRow{Record: record}
	switch {
	case m.selection == nil && record.Value != nil:
		return nil, fmt.Errorf("it gives %s, which is not an object", problem.Quote(string(record.Value)))
	case m.selection == nil:
		return []foreignRow{whole}, nil
	}
	outputs, err := whole.run(m.selection, nil)
	if len(outputs) == 1 {
		if list, ok := outputs[0].([]any); ok {
			outputs = list
		}
	}
	var selected []foreignRow
	for _, output := range outputs {
		object, ok := output.(map[string]any)
		switch {
		case !ok:
			return nil, fmt.Errorf("it gives %s, which is not an object", problem.Quote(jq.Show(output)))
		case record.Value == nil &&
			reflect.ValueOf(object).UnsafePointer() == reflect.ValueOf(whole.decoded).UnsafePointer():
			selected = append(selected, whole) // It was only let through, so its fields stay as they were typed.
			continue
		}
		row := foreignRow{Record: rows.Record{File: record.File, Line: record.Line}, decoded: object}
		for _, name := range slices.Sorted(maps.Keys(object)) {
			row.Fields = append(row.Fields, rows.Field{Name: name, Value: jsontext.Value(jq.Show(object[name]))})
		}
		selected = append(selected, row)
	}
	return selected, err
}

// rewrite returns the fields of a row under our names: those that the mapping leaves alone, then its own.
func (m *mapper) rewrite(row *foreignRow) (rows.Fields, error) {
	fields := make(rows.Fields, 0, len(m.fields)+len(row.Fields))
	for _, field := range row.Fields {
		if !m.hasField(field.Name) && !m.renames(field.Name) {
			fields = append(fields, field)
		}
	}
	for _, field := range m.fields {
		if (m.needsAnswer(field.name) || field.tracker != nil) && hasFailed(fields, row.CSV) {
			if m.needsAnswer(field.name) {
				continue
			}
			field.query, field.tracker = field.lenient, nil // A failed call may lack any key.
		}
		value, err := m.valueOf(row, field)
		if err != nil {
			return nil, m.blame(field.name, row.Record, err)
		}
		if value != nil {
			fields = append(fields, rows.Field{Name: field.name, Value: value})
		}
	}
	return fields, nil
}

// needsAnswer reports whether a field is left out for a failed call. A known tool's scores allow for one.
func (m *mapper) needsAnswer(field string) bool {
	return field == "passed" || m.tool == "" && isJudgement(field)
}

func (m *mapper) valueOf(row *foreignRow, field mappedField) (jsontext.Value, error) {
	if m.tool == "" {
		return row.specValue(field)
	}
	return m.toolValue(row, field)
}

// toolValue leaves out a field that is null, as these tools may give scores alone.
func (m *mapper) toolValue(row *foreignRow, field mappedField) (jsontext.Value, error) {
	value, err := row.get(field)
	if err == nil && field.name == "id" {
		value, err = m.identify(row, value)
	}
	return firstSet(value), err
}

// specValue refuses what shows a mistake in a user's mapping.
func (row *foreignRow) specValue(field mappedField) (jsontext.Value, error) {
	if row.CSV && field.path != nil && !row.Names(field.path[0]) {
		return nil, fmt.Errorf("there is no column %s, only %s", problem.Quote(field.path[0]),
			problem.QuoteSome(row.Header))
	}
	value, err := row.get(field)
	switch {
	case errors.Is(err, jq.ErrNull) && isScore(field.name):
		return null, nil // It was not measured.
	case err == nil && (field.name == "passed" && isBlank(value) || field.name == "id" && value.Kind() == 'n'):
		return nil, fmt.Errorf("it gives %s: %w", value, jq.ErrNull)
	}
	return value, err
}

func hasFailed(fields rows.Fields, isCSV bool) bool {
	value := fields.Get("error")
	if value == nil {
		return false
	}
	reader := rowReader{record: rows.Record{CSV: isCSV}}
	_ = reader.failure(value) // It refuses nothing.
	return reader.result.Error != ""
}

// hasField reports whether the mapping gives a field.
func (m *mapper) hasField(name string) bool {
	return slices.ContainsFunc(m.fields, func(field mappedField) bool {
		return field.name == name || name == "scores" && strings.HasPrefix(field.name, scorePrefix)
	})
}

// renames reports whether the mapping gives a field another meaning, as "response: .input" does.
func (m *mapper) renames(name string) bool {
	return name != "error" && name != "passed" && name != "id" &&
		slices.ContainsFunc(m.fields, func(field mappedField) bool {
			return len(field.path) == 1 && field.path[0] == name
		})
}

// identify adds a digest of the row's identity to its name.
func (m *mapper) identify(row *foreignRow, name jsontext.Value) (jsontext.Value, error) {
	outputs, err := row.run(m.identity, nil)
	if err != nil || len(outputs) == 0 {
		return name, err
	}
	texts := make([]any, len(outputs))
	for i, output := range outputs {
		text, ok := output.(string)
		if !ok && output != nil {
			text = jq.Show(output)
		}
		texts[i] = strings.Join(strings.Fields(text), " ")
	}
	label := rows.Text(name)
	if name.Kind() == 'n' {
		label = strings.TrimSpace(clip(safetext.Mask(texts[0].(string))))
	}
	if label == "" {
		return nil, errors.New("the row has no input")
	}
	return rows.Quote(label + " #" + digest(jsontext.Value(jq.Show(texts)))), nil
}

func (m *mapper) blame(field string, row rows.Record, err error) error {
	cause := problem.Plain(strings.TrimPrefix(err.Error(), "error: "))
	if m.tool != "" {
		return fmt.Errorf("this row's %s is not as %s writes it: %s; use the file as it was written, "+
			"or map it under results: in the spec",
			field, m.tool, cause)
	}
	if errors.Is(err, jq.ErrNull) {
		cause += " from a row whose fields are " + problem.QuoteSome(row.Fields.Names())
	}
	fix := "correct it in the spec"
	if errors.Is(err, jq.ErrNull) && isJudgement(field) {
		fix += ", give the value a default with //"
	}
	if field == "passed" {
		fix += ", or map error for the rows that have no verdict"
	}
	return fmt.Errorf("results.%s: %s; %s", field, cause, fix)
}
