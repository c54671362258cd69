package replay

import (
	"slices"
	"sync"
	"time"

	"github.com/argate/argate/internal/target/stream"
)

// A Tape gives one trial its recorded replies, and notes the calls that it makes. It is safe for
// concurrent use. Read it once the trial is over: the first reading ends it, and later calls are not noted.
type Tape struct {
	recorded []Exchange

	mu sync.Mutex
	// unused holds the recorded replies to each digest, in order.
	unused  map[string][]*Exchange
	entries []*entry
	isOver  bool
	calls   []Call
}

// An entry is a call as it happens. Its tape's lock guards it.
type entry struct {
	request
	// reused is nil for a call that went to the provider.
	reused *Exchange
	// status is 0 until a reply begins, and ended is zero until it ends.
	status int
	reply  stream.Recording
	ended  time.Time
	// err broke the call off. isAbandoned says that the caller did.
	err                     error
	isAbandoned, isTooLarge bool
}

// NewTape returns a tape that reuses each of the recorded exchanges once. With none, every call is live.
func NewTape(recorded []Exchange) *Tape {
	t := &Tape{recorded: recorded, unused: map[string][]*Exchange{}}
	for i := range recorded {
		if x := &recorded[i]; x.Digest != "" && x.isIntact() {
			t.unused[x.Digest] = append(t.unused[x.Digest], x)
		}
	}
	return t
}

// begin notes a call, and gives it the next recorded reply to its request, if one is left.
func (t *Tape) begin(r request) *entry {
	e := &entry{request: r, reply: stream.Recording{Start: time.Now()}}
	t.update(func() {
		if replies := t.unused[r.digest]; len(replies) > 0 {
			e.reused, t.unused[r.digest], e.ended = replies[0], replies[1:], e.reply.Start
		}
		t.entries = append(t.entries, e)
	})
	return e
}

// update makes a change, unless the tape has ended.
func (t *Tape) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.isOver {
		change()
	}
}

// Calls returns the trial's calls, failed ones too, in the order in which they began.
func (t *Tape) Calls() []Call {
	t.update(func() {
		for _, e := range t.entries {
			t.calls = append(t.calls, e.read())
		}
		t.entries, t.isOver = nil, true
	})
	return t.calls
}

// Counts returns the number of calls, and of those that were answered from the recording.
func (t *Tape) Counts() (calls, reused int) {
	for _, c := range t.Calls() {
		if c.IsReused {
			reused++
		}
	}
	return len(t.Calls()), reused
}

// IsReplay reports whether the trial made calls, and every reply was reused.
func (t *Tape) IsReplay() bool {
	calls, reused := t.Counts()
	return calls > 0 && reused == calls
}

// Exchanges returns what to record of the trial: its whole, successful model calls, reused or not.
// A reply that holds a secret is left out, since a masked one would not be the model's.
func (t *Tape) Exchanges() (made []Exchange) {
	for _, c := range t.Calls() {
		if c.Reply != nil && c.Digest != "" && !c.holdsSecret() {
			made = append(made, c.exchange())
		}
	}
	return made
}

// Misses returns the model calls that had no recorded reply, each once, with only Digest, API and Request.
func (t *Tape) Misses() (misses []Exchange) {
	for _, c := range t.Calls() {
		isSame := func(x Exchange) bool { return x.Digest == c.Digest }
		if !c.IsReused && c.Digest != "" && !slices.ContainsFunc(misses, isSame) {
			misses = append(misses, Exchange{Digest: c.Digest, API: c.API, Request: c.request.masked()})
		}
	}
	return misses
}
