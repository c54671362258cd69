package rules

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// ConflictMarkers finds what an unresolved merge left in added lines, once for each conflict.
func ConflictMarkers(_ context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	var outcome change.Outcome
	for _, f := range d.Files {
		if bytes.Contains(f.New, []byte("<<<<<<<")) || bytes.Contains(f.New, []byte(">>>>>>>")) {
			outcome.Hits = append(outcome.Hits, conflictsIn(f)...)
		}
	}
	return outcome, nil
}

func conflictsIn(f *change.File) (hits []change.Hit) {
	after := f.After()
	isMarkdown := slices.Contains([]string{".md", ".mdx", ".markdown"}, strings.ToLower(path.Ext(f.Path)))
	fence, inConflict := "", false
	for i, line := range after.Lines {
		if isMarkdown {
			fence = fenceAfter(fence, line.Raw)
		}
		// A test may hold a conflict in a string, as its input.
		isFixture := after.Role == source.Test && after.Language != source.Other && !line.HasCode()
		opens, closes := isMarker(line.Raw, "<<<<<<<"), isMarker(line.Raw, ">>>>>>>")
		if !opens && !closes || fence != "" || isFixture || f.HunkAt(i+1) == nil {
			continue
		}
		if opens || !inConflict {
			hits = append(hits, change.Hit{
				File: f.Path, Line: i + 1, Evidence: line.Raw,
				Message: "A merge conflict is not resolved; keep the right side, and remove the markers",
			})
		}
		inConflict = opens
	}
	return hits
}

// isMarker wants the label that git writes, since a bare row of signs may be a heading's rule.
func isMarker(line, signs string) bool {
	label, ok := strings.CutPrefix(line, signs+" ")
	return ok && strings.Trim(label, " <>") != "" && !strings.HasSuffix(label, "<<<") &&
		!strings.HasSuffix(label, ">>>")
}

// fenceAfter returns the Markdown code fence that is open after a line, or "".
func fenceAfter(open, line string) string {
	line = strings.TrimSpace(line)
	switch {
	case !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~"):
		return open
	case open == "":
		return line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
	case strings.HasPrefix(line, open) && strings.Trim(line, open[:1]) == "":
		return ""
	}
	return open
}

var lineEnds = lazyregexp.New(`\s*\n`)

// EmptyChange finds a change of no files, or of nothing but blank lines and spaces at the ends of lines.
// Indentation and the spaces in a string can be the whole of a fix, so they count.
func EmptyChange(_ context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	visible := func(text []byte) string { return lineEnds.ReplaceAllString("\n"+string(text)+"\n", "\n") }
	message := "Nothing is changed"
	for _, f := range d.Files {
		// A listed file whose text is the same has changed its mode.
		if f.Path != f.OldPath || f.Opaque != "" || bytes.Equal(f.Old, f.New) || visible(f.Old) != visible(f.New) {
			return change.Outcome{}, nil
		}
		message = "Only blank lines and trailing spaces are changed"
	}
	return change.Outcome{Hits: []change.Hit{{Message: message + "; make the change, or check the base"}}}, nil
}

var (
	// A marker opens its comment, or is followed by a colon. In lower case it needs both, or an @.
	todoMarker = lazyregexp.New(`(?:^|\s#|//)[\s/*#!@-]*(TODO|FIXME|XXX|HACK)(?:$|[\s:(!,]|\.(?:\s|$))|` +
		`\s(TODO|FIXME|XXX|HACK)(?:\([^()]*\))?:|^[\s/*#]*(?i:(todo|fixme):|@(todo)\b)`)
	issueCitation = lazyregexp.New(`#\d+|https?://|\b(?i:issue|gh-)\s?\d+|[(\[][A-Z][A-Z0-9]+-\d+[)\]]|` +
		`\b[A-Z]{2,}-\d+\b`)
	// standardName looks like the key of a ticket, and is none.
	standardName = lazyregexp.New(`\b(?:UTF|SHA|ISO|AES|RFC|CRC|PEP|IEEE)-\d+`)
)

// Todo finds TODO, FIXME, XXX and HACK markers in comments, unless they cite an issue or a URL.
func Todo(f *source.File, _ int) (hits []change.Hit) {
	for i, line := range f.Lines {
		if !slices.ContainsFunc([]string{"todo", "fixme", "xxx", "hack"}, func(marker string) bool {
			return strings.Contains(strings.ToLower(line.Comment), marker) // This is far quicker than the pattern.
		}) {
			continue
		}
		match := todoMarker.FindStringSubmatch(line.Comment)
		if match == nil || isTracked(f, i+1) {
			continue
		}
		marker := strings.ToUpper(strings.Join(match[1:], ""))
		hits = append(hits, change.Hit{
			Line: i + 1, Key: strings.Join(strings.Fields(line.Comment), ""),
			Message: "A new " + marker + " comment leaves work undone; do the work",
		})
	}
	return hits
}

// isTracked reports whether the comment that starts on a line cites an issue, before any other marker.
func isTracked(f *source.File, number int) bool {
	comment := f.Line(number).Comment
	for _, line := range f.Lines[number:] {
		if line.Comment == "" || line.HasCode() || todoMarker.MatchString(line.Comment) {
			break
		}
		comment += "\n" + line.Comment
	}
	return issueCitation.MatchString(standardName.ReplaceAllString(comment, ""))
}
