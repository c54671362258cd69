package experiment

import (
	"context"
	"path"
	"slices"
	"sync"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/weakened"
	"github.com/argate/argate/internal/review/source"
)

// StillPassing runs the base's tests on the new code, once and only when first asked. It vouches for a test only
// if the whole run passes and the runner names that test: an exit code does not show that it ran.
func StillPassing(ctx context.Context, d *change.Delivery) weakened.Witness {
	passed := sync.OnceValue(func() []string {
		l := &lab{Delivery: d}
		if l.tests, l.code = sides(d); len(l.tests) == 0 {
			return nil
		}
		t, err := l.try(ctx, true, false)
		if l.scratch != nil {
			l.scratch.remove()
		}
		if err != nil || !t.isGreen {
			return nil
		}
		return t.passed
	})
	return func(base *source.File, name string) bool {
		t := test{weakened.Test{Name: name}, base}
		// The id of a Go test at the root has its module's name, and no folder.
		isAtRoot := base.Language == source.Go && path.Dir(base.Path) == "."
		// Tests inside a file of the product are not put back.
		return base.Role == source.Test &&
			slices.ContainsFunc(passed(), func(id string) bool {
				return t.isNamedIn(id) && (isAtRoot || t.isPlacedIn(id))
			})
	}
}
