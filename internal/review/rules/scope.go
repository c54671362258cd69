package rules

import (
	"context"
	"fmt"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/problem"
)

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
				outcome.Hits = append(outcome.Hits, change.Hit{
					File: path, Line: 1, Evidence: problem.QuoteSome(patterns), Message: problem.Quote(path) + " " +
						why + "; undo the change to it",
				})
				break
			}
		}
	}
	return outcome
}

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
