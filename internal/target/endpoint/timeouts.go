package endpoint

import (
	"context"
	"sync/atomic"
)

type timeoutsKey struct{}

// CountTimeouts returns a context, and the number of attempts under it that have run out of
// time. Each may be billed though no reply says so, also when a later attempt is answered.
func CountTimeouts(ctx context.Context) (context.Context, *atomic.Int64) {
	count := new(atomic.Int64)
	return context.WithValue(ctx, timeoutsKey{}, count), count
}

func noteTimeout(ctx context.Context) {
	if count, ok := ctx.Value(timeoutsKey{}).(*atomic.Int64); ok {
		count.Add(1)
	}
}
