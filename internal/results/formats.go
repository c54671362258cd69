package results

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// An importer reads another tool's records, from all the files of one run.
type importer interface {
	// claims reports whether a record is this tool's.
	claims(rows.Record) bool
	// read returns the results that a record completes. Its error is the cause,
	// then the fix.
	read(rows.Record) ([]scoring.Result, error)
}

// A wrapper is an importer whose tool writes its rows inside one JSON object.
type wrapper interface {
	// listPath is as ListPaths in [rows.Layout], for one list.
	listPath(before rows.Fields, key string) []string
}

// A holder is an importer that cannot name its cases until it has seen them all.
type holder interface {
	release() []scoring.Result
}

func newImporters() []importer {
	return []importer{
		&promptfoo{},
		&inspect{},
		&goTest{},
		openAIBatch{},
		anthropicBatch{},
	}
}

// decodeAs decodes a record that tool wrote.
func decodeAs(tool string, fields rows.Fields, into any) error {
	err := decode(fields.JSON(), into)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s is not as %s writes it; use the file as it was written, or convert it to result rows",
			problem.Quote(string(wrong.JSONPointer)), tool)
	}
	return err
}

// positive returns a figure for which 0 means unknown.
func positive(figure float64) *float64 {
	if figure == 0 {
		return nil
	}
	return total(&figure)
}
