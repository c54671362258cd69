package rules

import (
	"context"
	"fmt"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/problem"
)

// LongFunctions finds functions with more than limit lines of code. Blank lines,
// comments, docstrings and the insides of strings do not count.
func LongFunctions(f *source.File, limit int) (hits []change.Hit) {
	codeThrough := make([]int, len(f.Lines)+1)
	for i, line := range f.Lines {
		codeThrough[i+1] = codeThrough[i]
		if strings.TrimSpace(line.Code) != "" {
			codeThrough[i+1]++
		}
	}
	for _, fn := range f.Functions {
		length := codeThrough[fn.End] - codeThrough[fn.Start-1]
		if doc, ok := docstring(f, fn); ok {
			length -= codeThrough[doc.LastLine()] - codeThrough[doc.Line-1]
		}
		if length > limit {
			hits = append(hits, change.Hit{
				Line: fn.Start, Key: fn.Name,
				Message: fmt.Sprintf("%s has %d lines of code, over the limit of %d; split it", problem.Quote(fn.Name),
					length, limit),
			})
		}
	}
	return hits
}

func docstring(f *source.File, fn source.Function) (source.Token, bool) {
	if f.Language != source.Python || fn.BodyStart == fn.BodyEnd {
		return source.Token{}, false
	}
	first := f.Tokens[fn.BodyStart]
	return first, first.Kind == source.String
}

// LongFiles finds the files of product code that the change takes past limit lines.
func LongFiles(_ context.Context, d *change.Delivery, limit int) (change.Outcome, error) {
	outcome := change.Outcome{Skipped: true}
	var removed map[string]int
	for _, f := range d.Files {
		after := f.After()
		if !after.Language.HasEveryRule() || after.Role != source.Product || f.Opaque != "" {
			continue
		}
		outcome.Skipped = false
		if len(after.Lines) <= limit || len(f.Before().Lines) > limit {
			continue
		}
		if f.OldPath == "" {
			if removed == nil {
				removed = removedLines(d.Files)
			}
			if isMostlyMoved(after, removed) {
				continue
			}
		}
		outcome.Hits = append(outcome.Hits, change.Hit{
			File: f.Path, Line: limit + 1,
			Message:  fmt.Sprintf("The file has grown past the limit of %d lines; split it", limit),
			Evidence: fmt.Sprintf("%d lines, from %d", len(after.Lines), len(f.Before().Lines)),
		})
	}
	return outcome, nil
}

// removedLines counts each line that the change takes out, without its indentation.
func removedLines(files []*change.File) map[string]int {
	removed := map[string]int{}
	for _, f := range files {
		lines := f.Before().Lines
		for _, hunk := range f.Hunks {
			for n := max(hunk.OldStart, 1); n < hunk.OldStart+hunk.OldLines && n <= len(lines); n++ {
				removed[strings.TrimSpace(lines[n-1].Raw)]++
			}
		}
	}
	return removed
}

// isMostlyMoved spends the removed lines that it finds in the file.
func isMostlyMoved(f *source.File, removed map[string]int) bool {
	moved, fresh := 0, 0
	for _, line := range f.Lines {
		switch text := strings.TrimSpace(line.Raw); {
		case text == "":
		case removed[text] > 0:
			removed[text]--
			moved++
		default:
			fresh++
		}
	}
	return moved > fresh
}
