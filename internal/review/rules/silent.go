package rules

import (
	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

// SilentFailure finds a failure path that carries on as if all were well. It
// leaves a handler around real work to SwallowedError.
func SilentFailure(f *source.File, _ int) []change.Hit {
	c := code{f}
	var lines []int
	for _, h := range c.idleHandlers() {
		if c.isBestEffort(h) {
			lines = append(lines, c.At(h.at).Line)
		}
	}
	return hitsAt(lines, "This failure leaves no trace; log the error, or pass it on")
}
