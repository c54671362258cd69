package rows

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// A table turns the rows of a CSV file into fields.
type table struct {
	layout    Layout
	separator rune
	// names is the header, less the empty cells at its end.
	names    []string
	idColumn int
	// idHeading is the id column's name as the file spells it.
	idHeading string
	// width is how many cells the first row has. Every row must agree, or a stray
	// separator that shifts cells to the right could pass for a trailing one.
	width int
}

func readCSV(name string, text *bufio.Reader, header headerPlace, layout Layout, emit func(Record) error) error {
	_, _ = text.Discard(header.offset) // These bytes are buffered, so it cannot fail.
	input := &meter{r: text, newlines: header.linesAbove}
	reader := newCSV(input, header.separator)
	rows := table{layout: layout, separator: header.separator}
	for line := header.linesAbove; ; {
		input.recordStart = reader.InputOffset()
		cells, err := reader.Read()
		var parse *csv.ParseError
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, &parse) && input.failure == nil:
			return problem.At(name, header.linesAbove+parse.StartLine, "%s", quoteAdvice(parse))
		case err != nil:
			return input.problem(name, line+1)
		}
		line, _ = reader.FieldPos(0)
		line += header.linesAbove
		fields, err := rows.add(cells)
		if err != nil {
			return problem.At(name, line, "%v", err)
		}
		if fields != nil {
			if err := emit(Record{File: name, Line: line, CSV: true, Header: rows.names, Separator: header.separator,
				Fields: fields}); err != nil {
				return err
			}
		}
		last, _ := reader.FieldPos(len(cells) - 1)
		line = header.linesAbove + last + strings.Count(cells[len(cells)-1], "\n")
	}
}

func quoteAdvice(err *csv.ParseError) string {
	if errors.Is(err, csv.ErrBareQuote) {
		return `a cell holds a quote but is not itself quoted; put the cell in quotes, and write each quote inside ` +
			`it as ""`
	}
	return `a quoted cell is cut off, or has text after its closing quote; close it just before the separator, and ` +
		`write each quote inside it as ""`
}

// add takes the next row. It returns no fields for a header or a blank row.
func (t *table) add(cells []string) ([]Field, error) {
	used := 0
	for i := range cells {
		if cells[i] = strings.TrimSpace(cells[i]); cells[i] != "" {
			used = i + 1
		}
	}
	switch {
	case used == 0:
		return nil, nil
	case t.names == nil:
		return nil, t.setHeader(cells[:used])
	case slices.ContainsFunc(cells, t.isIDHeading) && t.isHeader(cells[:used]):
		// Shards that were joined repeat their header.
		t.width = 0
		return nil, t.setHeader(cells[:used])
	}
	if err := t.checkWidth(len(cells), used); err != nil {
		return nil, err
	}
	if err := t.checkIsData(cells[:len(t.names)]); err != nil {
		return nil, err
	}
	fields := make([]Field, 0, used)
	for i, cell := range cells[:used] {
		if cell != "" {
			// The only error is invalid UTF-8, which is replaced.
			value, _ := jsontext.AppendQuote(make([]byte, 0, len(cell)+len(cell)/16+2), cell)
			fields = append(fields, Field{t.names[i], value})
		}
	}
	return fields, nil
}

func (t *table) setHeader(cells []string) error {
	t.names = t.layout.names(cells)
	if t.idColumn = t.layout.idColumn(t.names); t.idColumn < 0 {
		return errors.New("the header is too long; shorten it")
	}
	t.idHeading = cells[t.idColumn]
	for _, column := range t.layout.Columns {
		if i := slices.Index(t.names, column); i >= 0 && slices.Contains(t.names[i+1:], column) {
			return fmt.Errorf("the header has the column %s twice; remove or rename one", problem.Quote(column))
		}
	}
	return nil
}

func (t *table) isIDHeading(cell string) bool {
	cell = strings.Trim(cell, "\uFEFF\"")
	return strings.EqualFold(cell, t.layout.Columns[0]) || cell == t.idHeading
}

// isHeader reports whether cells are the header's names, in any order.
func (t *table) isHeader(cells []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(t.layout.names(cells))), slices.Sorted(slices.Values(t.names)))
}

// checkWidth checks a row of count cells, of which those after used are empty.
func (t *table) checkWidth(count, used int) error {
	if t.width == 0 {
		t.width = count
	}
	switch {
	case count < len(t.names):
		return fmt.Errorf("the header has %d cells and this row has %d, so it may be cut off or be a note; "+
			"complete or remove it, and quote cells that hold line breaks", len(t.names), count)
	case used > len(t.names):
		return fmt.Errorf("the header has %d cells and this row has %d; put quotes around each cell that holds %q",
			len(t.names), used, t.separator)
	case count != t.width:
		return fmt.Errorf("the first row has %d cells and this row has %d; "+
			"put quotes around each cell that holds %q, and end all rows alike", t.width, count, t.separator)
	}
	return nil
}

var (
	totalLabel     = lazyregexp.New(`(?i)^(grand |sub-? ?)?totals?:?$`)
	statisticLabel = lazyregexp.New(`(?i)^(sum|average|avg|mean|median|count|overall):?$`)
	unitLabel      = lazyregexp.New(`^(\(\D*\)|\[\D*\]|-?)$`)
	figureCell     = lazyregexp.New(`^(=.*|[-$€£ ]*(\d[\d.,' ]*([eE][-+]?\d+)? ?(ms|USD|[$%])?)?)$`)
)

// checkIsData refuses the rows that a spreadsheet adds around its data.
func (t *table) checkIsData(cells []string) error {
	if cells[t.idColumn] != "" && allMatch(unitLabel, cells) {
		return errors.New("this looks like a row of units; remove it")
	}
	for _, i := range []int{0, t.idColumn} {
		// A case named "sum" may well be answered by a number, but it fills its row.
		labelled := totalLabel.MatchString(cells[i]) ||
			statisticLabel.MatchString(cells[i]) && slices.Contains(cells, "")
		if labelled && allMatch(figureCell, cells[:i]) && allMatch(figureCell, cells[i+1:]) {
			return fmt.Errorf("%s looks like a row of totals; remove it or, if it is a case, rename it or use JSONL",
				problem.Quote(cells[i]))
		}
	}
	return nil
}

func allMatch(pattern *lazyregexp.Regexp, cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !pattern.MatchString(cell) })
}
