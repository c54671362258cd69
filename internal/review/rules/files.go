package rules

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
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
		isFixture := after.Role == source.Test && after.Language != source.Other && strings.TrimSpace(line.Code) == ""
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

// EmptyChange finds a change of no files, or of nothing but blank lines and spaces at the ends of lines.
// Indentation and the spaces in a string can be the whole of a fix, so they count.
func EmptyChange(_ context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	message := "Nothing is changed; make the change, or check the base"
	if slices.ContainsFunc(d.Files, isSubstantial) {
		return change.Outcome{}, nil
	}
	if len(d.Files) > 0 {
		message = "Only blank lines and trailing spaces are changed; make the change, or check the base"
	}
	return change.Outcome{Hits: []change.Hit{{Message: message}}}, nil
}

func isSubstantial(f *change.File) bool {
	// A listed file whose text is the same has changed its mode.
	if f.Path != f.OldPath || f.Opaque != "" || bytes.Equal(f.Old, f.New) {
		return true
	}
	return !slices.Equal(visibleLines(f.Old), visibleLines(f.New))
}

func visibleLines(text []byte) (lines []string) {
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
