package endpoint

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/scoring"
)

// readOutput reads what a command printed: a result row after any log, or else the response.
func readOutput(stdout []byte) (scoring.Result, error) {
	row, isLast := findRow(stdout)
	switch {
	case row == nil:
		return textResult(stdout), nil
	case !isLast:
		return scoring.Result{}, errors.New("the command printed text after a result row, so its answer is unclear; " +
			`log to stderr, or print the answer as {"response": ANSWER}`)
	}
	result, err := results.Row(row)
	if err != nil {
		err = fmt.Errorf("the command's result row cannot be read: %w", err)
	}
	return result, err
}

// findRow returns the last result row that starts a line, and whether only a logger's
// records follow it. JSON in a code fence is part of an answer.
func findRow(output []byte) (row []byte, isLast bool) {
	if jsontext.Value(output).IsValid(rows.Lenient) && !isRow(output) {
		return nil, false
	}
	isFenced := false
	for rest := bytes.TrimSpace(output); len(rest) > 0; rest = bytes.TrimSpace(rest) {
		if bytes.HasPrefix(rest, []byte("```")) {
			isFenced = !isFenced
		}
		object := leadingObject(rest)
		switch {
		case object == nil || isFenced:
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
			isLast = false
			continue
		case isLogRecord(object):
		case isRow(object):
			row, isLast = object, true
		default:
			isLast = false
		}
		rest = rest[len(object):]
	}
	return row, isLast
}

// leadingObject returns the JSON object that text starts with, or nil.
func leadingObject(text []byte) []byte {
	if text[0] != '{' {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), rows.Lenient)
	if decoder.SkipValue() != nil {
		return nil
	}
	return text[:decoder.InputOffset()]
}

// isLogRecord knows a line of a JSON logger, which may have an error of its own.
func isLogRecord(object []byte) bool {
	record := rows.Members(object)
	has := func(key string) bool { return record[key] != nil }
	return (has("level") || has("levelname") || has("severity")) && (has("msg") || has("message") || has("event"))
}

func isRow(output []byte) bool {
	var row struct {
		Response  jsontext.Value `json:"response"`
		ToolCalls jsontext.Value `json:"tool_calls"`
		Error     jsontext.Value `json:"error"`
		Messages  jsontext.Value `json:"messages"`
	}
	switch {
	case decode(output, &row) != nil:
		return false
	case len(row.Response)+len(row.ToolCalls) > 0, len(row.Error) > 0 && row.Error.Kind() != 'n':
		return true
	case len(row.Messages) > 0: // An answer may have other things under that key.
		result, _ := results.Row(rows.Encode(object{"messages": row.Messages}))
		return result.Response != nil
	}
	return false
}
