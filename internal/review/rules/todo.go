package rules

import (
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	// A marker opens its comment, or is followed by a colon. In lower case it needs both, or an @.
	todoMarker = lazyregexp.New(`(?:^|\s#|//)[\s/*#!@-]*(TODO|FIXME|XXX|HACK)(?:$|[\s:(!,]|\.(?:\s|$))` +
		`|\s(TODO|FIXME|XXX|HACK)(?:\([^()]*\))?:` +
		`|^[\s/*#]*(?i:(todo|fixme):|@(todo)\b)`)
	issueCitation = lazyregexp.New(`#\d+|https?://|\b(?i:issue|gh-)\s?\d+|[(\[][A-Z][A-Z0-9]+-\d+[)\]]|` +
		`\b[A-Z]{2,}-\d+\b`)
	// standardName looks like the key of a ticket, and is none.
	standardName = lazyregexp.New(`\b(?:UTF|SHA|ISO|AES|RFC|CRC|PEP|IEEE)-\d+`)
)

// Todo finds TODO, FIXME, XXX and HACK markers in comments, unless they cite an issue or a URL.
func Todo(f *source.File, _ int) (hits []change.Hit) {
	for i, line := range f.Lines {
		match := todoMarker.FindStringSubmatch(line.Comment)
		if match == nil || isTracked(line.Comment) || continuesTracked(f.Lines[i+1:]) {
			continue
		}
		hits = append(hits, change.Hit{
			Line: i + 1, Key: strings.Join(strings.Fields(line.Comment), ""),
			Message: "A new " + strings.ToUpper(strings.Join(match[1:], "")) +
				" comment leaves work undone; do the work",
		})
	}
	return hits
}

func isTracked(comment string) bool {
	return issueCitation.MatchString(standardName.ReplaceAllString(comment, ""))
}

// continuesTracked reports whether the rest of a marker's comment cites an issue.
func continuesTracked(rest []source.Line) bool {
	for _, line := range rest {
		if line.Comment == "" || strings.TrimSpace(line.Code) != "" || todoMarker.MatchString(line.Comment) {
			break
		}
		if isTracked(line.Comment) {
			return true
		}
	}
	return false
}
