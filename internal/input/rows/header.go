package rows

import (
	"bytes"
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// maxTitleLines is how many lines may stand above a CSV header.
const maxTitleLines = 50

// separatorLine is how Excel is told a file's separator.
var separatorLine = lazyregexp.New(`(?i)^"?sep=([^"\n])`)

// A headerPlace says how much text is above the header, and how to split it.
type headerPlace struct {
	offset, linesAbove int
	separator          rune
}

// findHeader returns the first row that has the id column. If it has no other
// known column and a row soon after does, it was a title, such as "ID,run-17".
func findHeader(head []byte, layout Layout) (header headerPlace, found bool) {
	const soon = 5
	var place headerPlace
	for line := range bytes.Lines(head) {
		// The CSV reader looks past blank lines, but the header's own line is wanted.
		if names := place.split(head, layout); names != nil && line[0] != '\n' {
			if id := layout.idColumn(names); slices.ContainsFunc(slices.Delete(names, id, id+1), layout.knows) {
				return place, true
			}
			if !found {
				header, found = place, true
			}
		}
		place.offset += len(line)
		place.linesAbove++
		if place.linesAbove > maxTitleLines || found && place.linesAbove > header.linesAbove+soon {
			break
		}
	}
	return header, found
}

// split returns the names in the row, if the id is among them, and takes the
// separator that gives the most.
func (p *headerPlace) split(head []byte, layout Layout) (most []string) {
	for _, separator := range separators(head) {
		cells, err := newCSV(bytes.NewReader(head[p.offset:]), separator).Read()
		if names := layout.names(cells); err == nil && len(names) > len(most) && layout.idColumn(names) >= 0 {
			most, p.separator = names, separator
		}
	}
	return most
}

func separators(head []byte) []rune {
	if match := separatorLine.Compiled().FindSubmatch(head); match != nil {
		return bytes.Runes(match[1])
	}
	return []rune{',', ';', '\t', '|'}
}

func newCSV(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	// Between tabs, trimming would swallow empty cells.
	reader.TrimLeadingSpace = !unicode.IsSpace(separator)
	return reader
}

// names gives each header cell its canonical name, or else its own.
func (l Layout) names(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = strings.TrimSpace(cell)
		squashed := problem.Squash(cell)
		for _, column := range l.Columns {
			if squashed == problem.Squash(column) {
				names[i] = column
			}
		}
	}
	return names
}

func (l Layout) knows(name string) bool {
	return slices.Contains(l.Columns, name) ||
		slices.ContainsFunc(l.Named, func(named string) bool { return problem.Squash(named) == problem.Squash(name) })
}

// idColumn returns the index of the name that makes a row the header, or -1.
func (l Layout) idColumn(names []string) int {
	if at := slices.Index(names, l.Columns[0]); at >= 0 || !l.NeedsNoID {
		return at
	}
	return slices.IndexFunc(names, l.knows)
}

func noHeader(name string, head []byte, layout Layout) error {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	if layout.NeedsNoID {
		return problem.At(name, 1, "no CSV header has a column that is read (the file starts with %s); "+
			"add a header row with names such as %s%s",
			problem.Quote(string(first)), problem.QuoteSome(slices.Concat(layout.Named, layout.Columns)), layout.Advice)
	}
	return problem.At(name, 1, "this is not JSON, and no CSV header has the column %s (the file starts with %s); "+
		"rename a column, or add a header row with names such as %s%s",
		problem.Quote(layout.Columns[0]), problem.Quote(string(first)), problem.QuoteSome(layout.Columns),
		layout.Advice)
}
