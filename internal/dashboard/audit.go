package dashboard

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/argate/argate/internal/history"
)

// Pages wait until an audit has read auditHeadStart bytes, or for auditPatience, and then say that it is not done.
const (
	auditHeadStart = 4 << 20
	auditPatience  = 500 * time.Millisecond
)

// An audit reads a history's files whole, newest first and in the background.
// A listing reads only their ends, and so misses damage in the middle.
type audit struct {
	stop  context.CancelFunc
	ready <-chan struct{}

	mu       sync.Mutex
	left     int
	problems []string
	// sound has the stamps of the files that need not be read again.
	sound map[string]stamp
}

// start replaces any pass that is under way.
func (a *audit) start(ctx context.Context, runs []history.Head) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stop == nil {
		a.sound = map[string]stamp{}
	} else {
		a.stop()
	}
	ctx, a.stop = context.WithCancel(ctx)
	waiting, done := context.WithTimeout(ctx, auditPatience)
	a.ready, a.left, a.problems = waiting.Done(), len(runs), nil
	go func() {
		defer done()
		var read int64
		for _, run := range slices.Backward(runs) {
			if read += a.check(ctx, run.File); read > auditHeadStart {
				done()
			}
			if ctx.Err() != nil {
				return
			}
		}
	}()
}

// check returns how many bytes it had to read.
func (a *audit) check(ctx context.Context, file string) (read int64) {
	now := stampOf(file)
	a.mu.Lock()
	before, isKnown := a.sound[file]
	a.mu.Unlock()
	var err error
	if !isKnown || before != now {
		read, err = now.size, cmp.Or(history.Check(file), history.CheckAnswers(file))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if ctx.Err() != nil {
		return read
	}
	a.left--
	if err != nil {
		a.problems = append(a.problems, err.Error())
	} else if now.isSettled() {
		a.sound[file] = now
	}
	return read
}

// result returns the damage that is found so far, and how many files are left.
func (a *audit) result() (problems []string, left int) {
	a.mu.Lock()
	ready := a.ready
	a.mu.Unlock()
	if ready != nil {
		<-ready
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.problems), a.left
}
