package evaluate

import (
	"context"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/argate/argate/scoring"
)

// Results travel in batches, which are bounded in rows and in text.
const (
	batchRows    = 128
	batchBytes   = 192 << 10
	messageBytes = 144 // what a message weighs beside its text
	// fewBatches are enough to keep the scoring cores busy.
	fewBatches = 4
)

// A stream carries results from the goroutine that reads them to those that score them.
type stream struct {
	batches chan []scoring.Result
	// err is set before batches is closed.
	err error
}

// startReading reads results until they end, one is bad or ctx is done.
func startReading(ctx context.Context, results iter.Seq2[scoring.Result, error]) *stream {
	s := &stream{batches: make(chan []scoring.Result, fewBatches)}
	go func() {
		defer close(s.batches)
		s.err = s.fill(ctx, results)
	}()
	return s
}

func (s *stream) fill(ctx context.Context, results iter.Seq2[scoring.Result, error]) error {
	var batch []scoring.Result
	bytes := 0
	for result, err := range results {
		if err != nil {
			return err
		}
		batch = append(batch, result)
		bytes += weight(&result)
		if bytes < batchBytes && len(batch) < batchRows {
			continue
		}
		if err := s.send(ctx, batch); err != nil {
			return err
		}
		batch, bytes = make([]scoring.Result, 0, batchRows), 0
	}
	return s.send(ctx, batch)
}

func (s *stream) send(ctx context.Context, batch []scoring.Result) error {
	select {
	case s.batches <- batch:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// drain hands every result to add, on several goroutines, and returns the
// error that ended the reading.
func (s *stream) drain(ctx context.Context, workers int, add func(scoring.Result)) error {
	var group errgroup.Group
	for range workers {
		group.Go(func() error {
			for {
				select {
				case <-ctx.Done(): // The reader may be stuck on stdin.
					return ctx.Err()
				case batch, isOpen := <-s.batches:
					if !isOpen {
						return s.err
					}
					for _, result := range batch {
						add(result)
					}
				}
			}
		})
	}
	return group.Wait()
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
