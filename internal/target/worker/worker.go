package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/system/process"
)

// leastLoadTimeout keeps a short limit on calls from applying to a slow import.
const leastLoadTimeout = 2 * time.Minute

// ErrTimeout is wrapped by the error of a call that ran out of time.
var ErrTimeout = errors.New("timed out")

// A worker is one process. It serves one call at a time.
type worker struct {
	name    string
	process *process.Resident
	inbox   inbox
	// log holds what it has printed since its latest call began.
	log            process.Tail
	calls          int64
	ignoresContext bool
}

// start returns a worker that has loaded. It is killed when ctx ends.
func start(ctx context.Context, c Config) (*worker, error) {
	w := &worker{name: rand.Text()}
	command, tidy, err := c.command(w.name)
	if err != nil {
		return nil, err
	}
	defer tidy()
	w.inbox.messages, w.inbox.log = make(chan message, 1), &w.log
	command.Stdout, command.Stderr = &w.inbox, &w.log
	if w.process, err = process.Start(ctx, command); err != nil {
		return nil, err
	}
	ready, err := w.await(ctx, max(c.LoadTimeout, leastLoadTimeout))
	switch {
	case errors.Is(err, process.ErrNotFound) && c.Language != "":
		return nil, fmt.Errorf("%w; install it, or name another under interpreter", err)
	case err != nil && c.Language == "":
		return nil, fmt.Errorf(`it did not print {"ready": true}: %w`, err)
	case err == nil:
		err = ready.failure()
	}
	if err != nil {
		w.process.Stop(0)
		return nil, err
	}
	w.ignoresContext = ready.IgnoresContext
	return w, nil
}

func (w *worker) call(ctx context.Context, c Call) (Reply, error) {
	w.calls++
	line, err := json.Marshal(request{w.calls, c.Function, c.Input, c.Context}, rows.Lenient, json.Deterministic(true))
	if err != nil {
		return Reply{}, err
	}
	w.log.Reset()
	w.inbox.awaited.Store(w.calls)
	began := time.Now()
	// A worker that does not read blocks the write, and await tells of one that has died.
	go func() { _, _ = w.process.Write(append(line, '\n')) }()
	m, err := w.await(ctx, c.Timeout)
	if err == nil {
		err = m.failure()
	}
	return Reply{Value: m.Value, Assertion: m.Assertion, Elapsed: time.Since(began)}, err
}

// await returns the message that the inbox awaits. With an error, the worker has ended.
func (w *worker) await(ctx context.Context, limit time.Duration) (m message, err error) {
	var timeout <-chan time.Time
	if limit > 0 {
		timeout = time.After(limit)
	}
	select {
	case m = <-w.inbox.messages:
		return m, nil
	case <-w.process.Ended():
		if len(w.inbox.messages) > 0 {
			return <-w.inbox.messages, nil
		}
		err = fmt.Errorf("the worker died: %w", w.process.Wait())
	case <-timeout:
		err = fmt.Errorf("the worker %w after %v", ErrTimeout, limit)
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	w.process.Stop(0)
	if log := w.log.String(); log != "" {
		err = fmt.Errorf("%w: %s", err, log)
	}
	return m, err
}

func (w *worker) hasEnded() bool {
	select {
	case <-w.process.Ended():
		return true
	default:
		return false
	}
}
