// Package scope holds the rules on where a change reaches, and how far.
package scope

import (
	"context"
	"fmt"

	"github.com/argate/argate/internal/review/delivery"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/problem"
)

// AllowedPaths finds files outside the spec's allowed_paths.
func AllowedPaths(_ context.Context, d *delivery.Delivery, _ int) (delivery.Outcome, error) {
	return pathsWhere(d, d.Config.AllowedPaths, false, "is outside the allowed paths"), nil
}

// ProtectedPaths finds files among the spec's protected_paths.
func ProtectedPaths(_ context.Context, d *delivery.Delivery, _ int) (delivery.Outcome, error) {
	return pathsWhere(d, d.Config.ProtectedPaths, true, "is protected"), nil
}

// pathsWhere looks at both names of a renamed file.
func pathsWhere(d *delivery.Delivery, patterns []string, matches bool, why string) delivery.Outcome {
	outcome := delivery.Outcome{Skipped: len(patterns) == 0}
	for _, f := range d.Files {
		for _, path := range []string{f.Path, f.OldPath} {
			if !outcome.Skipped && path != "" && delivery.Matches(patterns, path) == matches {
				outcome.Hits = append(outcome.Hits, delivery.Hit{
					File: path, Line: 1, Evidence: problem.QuoteSome(patterns), Message: problem.Quote(path) + " " + why + "; undo the change to it",
				})
				break
			}
		}
	}
	return outcome
}

// LargeChange counts the lines added to files that people write.
func LargeChange(_ context.Context, d *delivery.Delivery, limit int) (delivery.Outcome, error) {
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
		return delivery.Outcome{}, nil
	}
	return delivery.Outcome{Hits: []delivery.Hit{{
		File: largest, Line: 1, Evidence: fmt.Sprintf("%d lines added, %d of them here", total, most),
		Message: fmt.Sprintf("The change adds %d lines, over the limit of %d; split it", total, limit),
	}}}, nil
}
