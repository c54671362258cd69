// Package worker calls functions, and other programs that stay alive and speak a protocol
// of JSON lines. Start with [Pool]. docs/reference/functions.md has the protocol.
package worker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/program"
)

// exitGrace lets a worker flush its traces and run its exit handlers.
const exitGrace = 2 * time.Second

// A Config describes the workers of a pool.
type Config struct {
	// Worker's Function is of no use here, as a pool serves all the Functions of its file.
	program.Worker
	Functions []string
	Dir       string
	// LoadTimeout counts only if it is over two minutes.
	LoadTimeout time.Duration
	// Environ, if set, is called with the name of each new worker. It returns NAME=value entries for its environment.
	Environ func(worker string) []string
}

// A Call is one use of a worker. Input and Context are sent as JSON.
type Call struct {
	Function       string
	Input, Context any
	// Timeout is 0 for no limit. It leaves out the wait for a worker.
	Timeout time.Duration
	// Begin, if set, is told which worker serves the call. What it returns is called before that one serves another.
	Begin func(worker string) (end func())
}

// A Reply is what a worker returned.
type Reply struct {
	Value jsontext.Value
	// Assertion is the message of the failed assertion that the error is, if it is one.
	Assertion string
	// Elapsed leaves out the wait for a worker. It is set with an error too.
	Elapsed time.Duration
}

// A Pool has a worker for each call under way, and replaces those that die or time out.
// It is safe for concurrent use.
type Pool struct {
	config Config
	// life ends when the pool is closed.
	life    context.Context
	end     context.CancelFunc
	loaders sync.WaitGroup

	mu      sync.Mutex
	changed *sync.Cond
	idle    []*worker
	// workers counts those that load, idle or serve, and calls those that wait or are served.
	workers, calls int
	// loadErr stops the pool from growing, as an app that locks a file can be loaded only once.
	loadErr        error
	ignoresContext bool
}

// NewPool returns a pool that has started nothing.
func NewPool(c Config) *Pool {
	p := &Pool{config: c}
	p.life, p.end = context.WithCancel(context.Background())
	p.changed = sync.NewCond(&p.mu)
	return p
}

// Load shows that a worker can load, and keeps it for the first call.
func (p *Pool) Load(ctx context.Context) error {
	w, err := p.take(ctx)
	if err == nil {
		p.release(w)
	}
	return err
}

// Call returns what the function or the program gives. An exception is an error with its trace.
func (p *Pool) Call(ctx context.Context, c Call) (Reply, error) {
	w, err := p.take(ctx)
	if err != nil {
		return Reply{}, err
	}
	defer p.release(w)
	if c.Begin != nil {
		defer c.Begin(w.name)()
	}
	return w.call(ctx, c)
}

// IgnoresContext reports whether a worker has loaded, and said that no call's context reaches its code.
func (p *Pool) IgnoresContext() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ignoresContext
}

// Close ends every worker, and with it any call under way.
func (p *Pool) Close() {
	p.mu.Lock()
	idle := p.idle
	p.idle, p.workers = nil, p.workers-len(idle)
	p.mu.Unlock()
	var exits sync.WaitGroup
	for _, w := range idle {
		exits.Go(func() { w.process.Stop(exitGrace) })
	}
	exits.Wait()
	p.update(p.end)
	p.loaders.Wait()
}

// take returns the first worker that is free, which need not be the one that was started for this call.
func (p *Pool) take(ctx context.Context) (*worker, error) {
	defer context.AfterFunc(ctx, func() { p.update(func() {}) })()
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.calls++; ; p.changed.Wait() {
		p.dropEnded()
		err := cmp.Or(ctx.Err(), p.life.Err())
		if err == nil && p.workers == 0 {
			err, p.loadErr = p.loadErr, nil // The next call tries again.
			p.changed.Broadcast()
		}
		switch last := len(p.idle) - 1; {
		case err != nil:
			p.calls--
			return nil, err
		case last >= 0:
			w := p.idle[last]
			p.idle = p.idle[:last]
			return w, nil
		case p.workers < p.calls && p.loadErr == nil:
			p.workers++
			p.loaders.Go(p.add)
		}
	}
}

func (p *Pool) add() {
	w, err := start(p.life, p.config)
	p.update(func() {
		if err == nil {
			p.idle, p.ignoresContext = append(p.idle, w), w.ignoresContext
			return
		}
		p.workers--
		p.loadErr = fmt.Errorf("%s cannot be loaded: %w", cmp.Or(p.config.File, p.config.Line), err)
	})
}

func (p *Pool) release(w *worker) {
	p.update(func() {
		p.calls--
		p.idle = append(p.idle, w)
	})
}

// dropEnded makes room for new workers. What kept one from loading may have ended too.
func (p *Pool) dropEnded() {
	before := len(p.idle)
	if p.idle = slices.DeleteFunc(p.idle, (*worker).hasEnded); len(p.idle) < before {
		p.workers, p.loadErr = p.workers-(before-len(p.idle)), nil
	}
}

// update makes a change, and wakes the calls that wait.
func (p *Pool) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.changed.Broadcast()
}
