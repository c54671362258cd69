package rules

import (
	"context"
	"fmt"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/problem"
)

// LargeChange counts the lines added to files that people write.
func LargeChange(_ context.Context, d *change.Delivery, limit int) (change.Outcome, error) {
	total, most, largest := 0, 0, ""
	for _, f := range d.Files {
		added := 0
		for _, hunk := range f.Hunks {
			added += hunk.NewLines
		}
		if added == 0 || f.After().Role == source.Generated {
			continue
		}
		total += added
		if added > most {
			most, largest = added, f.Path
		}
	}
	if total <= limit {
		return change.Outcome{}, nil
	}
	return change.Outcome{Hits: []change.Hit{{
		File: largest, Line: 1, Evidence: fmt.Sprintf("%d lines added, %d of them here", total, most),
		Message: fmt.Sprintf("The change adds %d lines, over the limit of %d; split it", total, limit),
	}}}, nil
}

// LongFunctions finds functions with more than limit lines of code. Blank lines,
// comments, docstrings and the insides of strings do not count.
func LongFunctions(f *source.File, limit int) (hits []change.Hit) {
	linesOfCode := func(first, last int) (count int) {
		for _, line := range f.Lines[first-1 : last] {
			if line.HasCode() {
				count++
			}
		}
		return count
	}
	for _, fn := range f.Functions {
		length := linesOfCode(fn.Start, fn.End)
		if doc := f.Body(fn).At(0); f.Language == source.Python && doc.Kind == source.String {
			length -= linesOfCode(doc.Line, doc.LastLine())
		}
		if length > limit {
			const message = "%s has %d lines of code, over the limit of %d; split it"
			hits = append(hits, change.Hit{
				Line: fn.Start, Key: fn.Name, Message: fmt.Sprintf(message, problem.Quote(fn.Name), length, limit),
			})
		}
	}
	return hits
}

// LongFiles finds the files of product code that the change takes past limit lines.
func LongFiles(_ context.Context, d *change.Delivery, limit int) (change.Outcome, error) {
	outcome := change.Outcome{Skipped: true}
	for _, f := range d.Files {
		if !isProduct(f.After()) || f.Opaque != "" {
			continue
		}
		before, after := len(f.Before().Lines), len(f.After().Lines)
		outcome.Skipped = false
		if before <= limit && limit < after && (f.OldPath != "" || !isMostlyMoved(d, f.After())) {
			outcome.Hits = append(outcome.Hits, change.Hit{
				File: f.Path, Line: limit + 1, Evidence: fmt.Sprintf("%d lines, from %d", after, before),
				Message: fmt.Sprintf("The file has grown past the limit of %d lines; split it", limit),
			})
		}
	}
	return outcome, nil
}

func isMostlyMoved(d *change.Delivery, f *source.File) bool {
	lead := 0
	for i, line := range f.Lines {
		if line.HasCode() && d.Wrote(f.Path, i+1) {
			lead--
		} else if line.HasCode() {
			lead++
		}
	}
	return lead > 0
}

// AllowedPaths finds files outside the spec's allowed_paths.
func AllowedPaths(_ context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	return pathsWhere(d, d.Config.AllowedPaths, false, "is outside the allowed paths"), nil
}

// ProtectedPaths finds files among the spec's protected_paths.
func ProtectedPaths(_ context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	return pathsWhere(d, d.Config.ProtectedPaths, true, "is protected"), nil
}

// pathsWhere looks at both names of a renamed file.
func pathsWhere(d *change.Delivery, patterns []string, matches bool, why string) change.Outcome {
	outcome := change.Outcome{Skipped: len(patterns) == 0}
	for _, f := range d.Files {
		for _, path := range []string{f.Path, f.OldPath} {
			if !outcome.Skipped && path != "" && change.Matches(patterns, path) == matches {
				message := problem.Quote(path) + " " + why + "; undo the change to it"
				outcome.Hits = append(outcome.Hits,
					change.Hit{File: path, Line: 1, Evidence: problem.QuoteSome(patterns), Message: message})
				break
			}
		}
	}
	return outcome
}
