package rows

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/text/lazyregexp"
)

// The characters that part the entries of a list in a cell. A phrase may well
// hold a comma, and a tag will not.
const (
	PhraseSeparators = "|;\n"
	TagSeparators    = PhraseSeparators + ","
)

var (
	quotedList = lazyregexp.New(`(?s)^\[\s*['"“”‘’].*\]$`)
	// unbracketed is a list that lacks its brackets, and unquoted one of words that lacks its quotes.
	unbracketed = lazyregexp.New(`^"[^"]+"(?:\s*[,;|]\s*"[^"]+")+$|^'[^']+'(?:\s*[,;|]\s*'[^']+')+$`)
	quotedEntry = lazyregexp.New(`"([^"]+)"|'([^']+)'`)
	unquoted    = lazyregexp.New(`^\[\s*\pL[\pL '’-]*(?:[,;|]\s*\pL[\pL '’-]*)+\]$`)
	bullet      = lazyregexp.New(`^[-*•]\s+`)
)

// ParseList reads the list in a CSV cell: as JSON or Python write one, or as
// entries between separators. The error's text is the cause, then the fix.
func ParseList(cell, separators string) ([]string, error) {
	var entries []string
	switch {
	case json.Unmarshal([]byte(cell), &entries) == nil && entries != nil:
		return entries, nil
	case quotedList.MatchString(cell):
		// YAML reads Python's quotes, but not its escapes, and keeps curly quotes as text.
		if yaml.Unmarshal([]byte(cell), &entries) != nil || strings.Contains(cell, `\`) ||
			slices.ContainsFunc(entries, OpensWithCurlyQuote) {
			return nil, errors.New(`it looks like a list, but is not one; write ["a", "b"] with straight quotes, or ` +
				`a|b`)
		}
		return entries, nil
	case unbracketed.MatchString(cell):
		for _, entry := range quotedEntry.FindAllStringSubmatch(cell, -1) {
			entries = append(entries, entry[1]+entry[2])
		}
		return entries, nil
	case unquoted.MatchString(cell):
		return splitCell(cell[1:len(cell)-1], TagSeparators), nil
	case cell == "System.Object[]":
		return nil, errors.New("PowerShell wrote the list's type in place of its entries; join them first, " +
			"with -join '|'")
	case cell == "-":
		return nil, errors.New(`it may mean no entry, or a hyphen; leave the cell empty, or write ["-"]`)
	}
	return splitCell(cell, separators), nil
}

// OpensWithCurlyQuote reports whether text starts with a quote that no data format takes for one.
func OpensWithCurlyQuote(text string) bool { return strings.IndexAny(text, "“”„‘") == 0 }

func splitCell(cell, separators string) []string {
	var entries []string
	for entry := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	if entries == nil {
		return []string{cell}
	}
	if !slices.ContainsFunc(entries, func(entry string) bool { return !bullet.MatchString(entry) }) {
		for i, entry := range entries {
			entries[i] = bullet.ReplaceAllString(entry, "")
		}
	}
	return entries
}
