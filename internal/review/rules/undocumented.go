package rules

import (
	"context"
	"fmt"

	"github.com/argate/argate/internal/review/change"
)

// Undocumented finds new exports with no doc comment or docstring.
func Undocumented(ctx context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	diff, err := compare(ctx, d)
	outcome := change.Outcome{Skipped: !diff.isMeasured}
	for _, e := range diff.added {
		if !e.isDocumented {
			outcome.Hits = append(outcome.Hits,
				e.hit(fmt.Sprintf("The new %s %q has no documentation; say what it is for", e.kind, e.name)))
		}
	}
	return outcome, err
}
