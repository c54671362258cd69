package evaluate

import (
	"cmp"
	"context"
	"iter"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// Results travel in batches, which are bounded in rows and in text.
const (
	batchRows    = 128
	batchBytes   = 192 << 10
	messageBytes = 144 // what a message weighs beside its text
	// fewBatches are enough to keep the scoring cores busy.
	fewBatches = 4
)

// feed hands each result to add, and returns what stopped the examiner or the reading. It keeps every core busy.
// Where checks wait on a command or a judge, each result gets a turn of its own instead, so that the waits overlap.
func (e *examiner) feed(rows iter.Seq2[scoring.Result, error], add func(scoring.Result)) error {
	s, workers := e.spec, runtime.GOMAXPROCS(0)
	if !waits(s.Defaults) && !slices.ContainsFunc(s.Cases, waits) {
		err := drain(e.ctx, rows, workers, add)
		return cmp.Or(e.Err(), err)
	}
	if s.Judge != nil {
		workers = max(workers, s.Judge.Concurrency)
	}
	var group errgroup.Group
	group.SetLimit(workers)
	err := drain(e.ctx, rows, 1, func(r scoring.Result) {
		group.Go(func() error { add(r); return nil })
	})
	return cmp.Or(group.Wait(), e.Err(), err)
}

func waits(c spec.Case) bool {
	return slices.ContainsFunc(c.Checks, func(k spec.Check) bool { return k.Test == nil })
}

// drain reads results on one goroutine, and hands them to add on others, until they end, one is bad or ctx is done.
func drain(ctx context.Context, rows iter.Seq2[scoring.Result, error], workers int, add func(scoring.Result)) error {
	batches := make(chan []scoring.Result, fewBatches)
	var readErr error
	go func() {
		defer close(batches)
		readErr = readBatches(ctx, rows, batches)
	}()
	var group errgroup.Group
	for range workers {
		group.Go(func() error {
			for {
				select {
				case <-ctx.Done(): // The reader may be stuck on stdin.
					return ctx.Err()
				case batch, isOpen := <-batches:
					if !isOpen {
						return readErr
					}
					for _, result := range batch {
						add(result)
					}
					clear(batch)
					spareBatches.Put((*[batchRows]scoring.Result)(batch[:batchRows]))
				}
			}
		})
	}
	return group.Wait()
}

var spareBatches = sync.Pool{New: func() any { return new([batchRows]scoring.Result) }}

func newBatch() []scoring.Result { return spareBatches.Get().(*[batchRows]scoring.Result)[:0] }

func readBatches(ctx context.Context, rows iter.Seq2[scoring.Result, error], to chan<- []scoring.Result) error {
	batch, bytes := newBatch(), 0
	send := func() error {
		select {
		case to <- batch:
			batch, bytes = newBatch(), 0
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for result, err := range rows {
		if err != nil {
			return err
		}
		if batch, bytes = append(batch, result), bytes+weight(&result); bytes >= batchBytes || len(batch) >= batchRows {
			if err := send(); err != nil {
				return err
			}
		}
	}
	return send()
}

func weight(r *scoring.Result) int {
	bytes := len(r.ID) + len(r.Thinking) + len(r.Error) + len(r.Input)
	if r.Response != nil {
		bytes += len(*r.Response)
	}
	for _, m := range r.Messages {
		bytes += messageBytes + len(m.Content) + evidenceWeight(m.ToolCalls, m.Extras)
	}
	return bytes + evidenceWeight(r.ToolCalls, r.Extras)
}

func evidenceWeight(calls []scoring.ToolCall, extras scoring.Extras) int {
	bytes := len(extras.Context) + len(extras.State) + len(extras.Metadata)
	for _, call := range calls {
		bytes += len(call.Arguments)
	}
	return bytes
}
