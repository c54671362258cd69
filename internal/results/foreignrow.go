package results

import (
	stdjson "encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A foreignRow is a record before it is mapped.
type foreignRow struct {
	rows.Record
	// decoded is the record as jq takes it. Plain paths never need it.
	decoded any
}

var null = jsontext.Value("null")

// names returns the outputs of a query, which may be nil, as text.
func (row *foreignRow) names(query *jq.Query) (names []string) {
	if query == nil {
		return nil
	}
	outputs, _ := row.run(query, nil) // A row of another shape was refused for its scores.
	for _, output := range outputs {
		names = append(names, fmt.Sprint(output))
	}
	return names
}

// get returns the one value of a field, which is null if there is none.
func (row *foreignRow) get(field mappedField) (jsontext.Value, error) {
	if field.path != nil {
		switch value, ok := row.Fields.At(field.path); {
		case ok && field.tracker == nil:
			return value, nil
		case ok && firstSet(value) != nil:
			field.tracker.FoundAll()
			return value, nil
		}
	}
	outputs, err := row.run(field.query, field.needs)
	switch {
	case err != nil || len(outputs) == 0:
		return null, err
	case len(outputs) > 1:
		return nil, fmt.Errorf("it gives %d values where one is needed", len(outputs))
	}
	return jsontext.Value(jq.Show(outputs[0])), nil
}

// run applies a query that reads only the fields it needs, or any if that is nil.
func (row *foreignRow) run(query *jq.Query, needs []string) (outputs []any, err error) {
	input := row.decoded
	if input == nil {
		if input, err = row.decode(needs); err != nil {
			return nil, err
		}
	}
	if needs == nil {
		row.decoded = input
	}
	return query.Run(input, filepath.Base(row.File))
}

func (row *foreignRow) decode(needs []string) (any, error) {
	if row.Value != nil {
		return decodeForJQ(row.Value)
	}
	object := map[string]any{}
	for _, field := range row.Fields {
		if needs != nil && !slices.Contains(needs, field.Name) {
			continue
		}
		value := field.Value
		if row.CSV {
			value = typedCell(value)
		}
		var err error
		if object[field.Name], err = decodeForJQ(value); err != nil {
			return nil, err
		}
	}
	return object, nil
}

// decodeForJQ turns NaN and Infinity into null.
func decodeForJQ(value jsontext.Value) (any, error) {
	switch kind := value.Kind(); {
	case kind == '"':
		return rows.Text(value), nil
	case strings.Contains(string(value), rows.NaN):
		finite, err := jsonText(value)
		if err != nil {
			return nil, err
		}
		value = jsontext.Value(finite)
	case kind == '0':
		return stdjson.Number(value), nil
	}
	return jq.Decode(value)
}

var paddedDigits = lazyregexp.New(`^0\d+$`)

// typedCell returns the JSON that a CSV cell stands for, so that .reward == 1
// means what it does in JSON. Digits such as 007 stay text.
func typedCell(cell jsontext.Value) jsontext.Value {
	const longestScalar = 40
	if len(cell) > longestScalar {
		return embedded(cell)
	}
	text := rows.Text(cell)
	switch word := strings.ToLower(text); {
	case word == "true", word == "false":
		return jsontext.Value(word)
	case word == "nan":
		return null
	case !strings.ContainsAny(text, "0123456789"), paddedDigits.MatchString(text):
		return embedded(cell)
	}
	number, err := rows.ParseNumber(text)
	switch typed := jsontext.Value(text); {
	case err != nil:
		return embedded(cell)
	case typed.IsValid():
		return typed
	}
	return jsontext.Value(jq.Show(number))
}
