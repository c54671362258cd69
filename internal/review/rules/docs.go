package rules

import (
	"context"
	"fmt"
	"slices"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var docPath = lazyregexp.New(`(?i)(^|/)(docs?|documentation|\.changeset|changelog\.d|newsfragments)/|` +
	`(^|/)(readme|changelog|changes|history|news)(\.txt)?$|\.(mdx?|rst|adoc)$`)

// DocsNotUpdated reports, once, a change to the public API that leaves the
// repository's docs as they were.
func DocsNotUpdated(ctx context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	diff, err := compare(ctx, d)
	outcome := change.Outcome{Skipped: !diff.isMeasured}
	added, removed := diff.added, diff.removed
	isDoc := func(f *change.File) bool { return docPath.MatchString(f.Name()) }
	if len(added)+len(removed) == 0 || slices.ContainsFunc(d.Files, isDoc) {
		return outcome, err
	}
	paths, err := d.Change.Paths(ctx)
	if err != nil {
		return outcome, fmt.Errorf("looking for docs: %w", err)
	}
	if !slices.ContainsFunc(paths, docPath.MatchString) {
		return outcome, nil
	}
	const message = "The public API %s %q, and no doc, README or changelog changed; tell its users"
	if len(added) > 0 {
		outcome.Hits = append(outcome.Hits, added[0].hit(fmt.Sprintf(message, "gains", added[0].name)))
		return outcome, nil
	}
	hit := removed[0].hit(fmt.Sprintf(message, "loses", removed[0].name))
	hit.Line = 0 // the line is gone
	outcome.Hits = append(outcome.Hits, hit)
	return outcome, nil
}
