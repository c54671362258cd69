package results

import (
	"slices"

	"github.com/argate/argate/internal/text/problem"
)

// This file refuses a mapping that reads a key which no answered row of a file has. It may well be a typo.

func (m *mapper) forgetKeys() {
	for _, field := range m.fields {
		if field.tracker != nil {
			field.tracker.Reset()
		}
	}
}

func (m *mapper) noteKeys(row *foreignRow) {
	keys := func() []string {
		return slices.Compact(slices.Sorted(slices.Values(append(row.Fields.Names(), row.Header...))))
	}
	for _, field := range m.fields {
		if field.tracker != nil {
			field.tracker.NoteKeys(keys)
		}
	}
}

func (m *mapper) checkKeys(file string) error {
	for _, field := range m.fields {
		if field.tracker == nil {
			continue
		}
		if key, among := field.tracker.NeverFound(); key != "" {
			return problem.At(file, 0,
				"results.%s: no row has %s (the keys there are %s); correct it in the spec, "+
					"or add ? to it if it may be absent",
				field.name, problem.Quote("."+key), problem.QuoteSome(among))
		}
	}
	return nil
}
