package endpoint

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/argate/argate/internal/target/stream"
)

var errNoLastEvent = errors.New("the stream was cut off, as it lacks the last event that the server's others have")

// endings holds a server's streams to their own format. One that stops early can have a whole
// HTTP body, and only the others show that a last event should have come.
type endings struct {
	areMarked atomic.Bool
	// underWay is read-locked by each request.
	underWay sync.RWMutex
	waited   sync.Once
}

// begin is called before a request, and note after it, with its stream or nil.
func (e *endings) begin() (note func(*stream.Stream)) {
	e.underWay.RLock()
	return func(s *stream.Stream) {
		defer e.underWay.RUnlock()
		if s != nil && s.IsMarked && !s.HasFailed {
			e.areMarked.Store(true)
		}
	}
}

// check refuses a stream with no last event, from a server that sends one. A stream that is
// cut off tends to end first, so the first in doubt waits for the requests that are under way.
func (e *endings) check(s *stream.Stream) error {
	if s == nil || s.Reply != nil || s.IsMarked {
		return nil
	}
	if !e.areMarked.Load() {
		e.waited.Do(func() {
			e.underWay.Lock()
			defer e.underWay.Unlock()
		})
	}
	if e.areMarked.Load() {
		return errNoLastEvent
	}
	return nil
}
