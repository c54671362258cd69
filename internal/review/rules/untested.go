package rules

import (
	"context"
	"fmt"
	"slices"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

// Untested finds new exported functions and classes that no test file names. A coverage report says more.
func Untested(ctx context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	if d.Config.Coverage.Report != "" {
		return change.Outcome{Skipped: true}, nil
	}
	diff, err := compare(ctx, d)
	outcome := change.Outcome{Skipped: !diff.isMeasured}
	added := slices.DeleteFunc(diff.added, func(e export) bool { return e.kind != function && e.kind != class })
	if len(added) == 0 {
		return outcome, err
	}
	names := make([]string, len(added))
	for i, e := range added {
		names[i] = e.name
	}
	mentions, err := d.Change.Grep(ctx, names)
	if err != nil {
		return outcome, fmt.Errorf("looking for tests of new exports: %w", err)
	}
	isTest := func(path string) bool { return source.RoleOf(path, nil) == source.Test }
	for _, e := range added {
		if !slices.ContainsFunc(mentions[e.name], isTest) {
			outcome.Hits = append(outcome.Hits,
				e.hit(fmt.Sprintf("No test names the new %s %q; add one that uses it", e.kind, e.name)))
		}
	}
	return outcome, nil
}
