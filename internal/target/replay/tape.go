package replay

import (
	"slices"
	"sync"
	"time"

	"github.com/argate/argate/internal/target/stream"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

// A Tape gives one trial its recorded replies, and notes the calls that it makes. It is safe for
// concurrent use. Read it once the trial is over: the first reading ends it, and later calls are not noted.
type Tape struct {
	mu sync.Mutex
	// unused holds the recorded replies to each digest, in order.
	unused  map[string][]*reusable
	entries []*entry
	// keys are the credentials that the calls carried.
	keys   safetext.Values
	isOver bool
	calls  []Call
}

// An entry is a call as it happens. Its tape's lock guards it.
type entry struct {
	request
	// reused is nil for a call that went to the provider.
	reused *reusable
	// status and answered are zero until a reply begins, and ended until it ends.
	status          int
	reply           stream.Recording
	answered, ended time.Time
	// heard is when the latest piece of the reply came.
	heard time.Time
	// err broke the call off. isAbandoned says that the caller did.
	err                     error
	isAbandoned, isTooLarge bool
}

// A reusable exchange comes with its [Call.Reply].
type reusable struct {
	Exchange
	reply []byte
}

// NewTape returns a tape that reuses each of the recorded exchanges once. With none, every call is live.
// A damaged one is never served.
func NewTape(exchanges []Exchange) *Tape {
	t := &Tape{unused: map[string][]*reusable{}}
	for _, x := range exchanges {
		if reply := readReply(x.recording()).whole; x.Digest != "" && x.Status/100 == 2 && reply != nil {
			t.unused[x.Digest] = append(t.unused[x.Digest], &reusable{x, reply})
		}
	}
	return t
}

// begin notes a call, and gives it the next recorded reply to its request, if one is left.
func (t *Tape) begin(r request, keys safetext.Values) *entry {
	e := &entry{request: r, reply: stream.Recording{Start: time.Now()}}
	t.update(func() {
		if replies := t.unused[r.digest]; len(replies) > 0 {
			e.reused, t.unused[r.digest], e.ended = replies[0], replies[1:], e.reply.Start
		}
		t.entries = append(t.entries, e)
		t.keys = slices.Compact(slices.Sorted(slices.Values(append(t.keys, keys...))))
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

// EndTurn returns the calls since the last turn, and takes any that is still under way as abandoned.
func (t *Tape) EndTurn() (calls []Call) {
	t.update(func() {
		for _, e := range t.entries {
			c := e.read()
			c.Failure = t.keys.Mask(c.Failure)
			calls = append(calls, c)
		}
		t.entries, t.calls = nil, append(t.calls, calls...)
	})
	return calls
}

// Calls returns the trial's calls, failed ones too, in the order in which they began.
func (t *Tape) Calls() []Call {
	t.EndTurn()
	t.update(func() { t.isOver = true })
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
		if c.isRecordable(t.keys) {
			c.Request = c.request.masked(t.keys)
			made = append(made, c.Exchange)
		}
	}
	return made
}

// Compare sets the trial's requests beside the recorded ones of its case. It shows how the first that
// is new differs from the one whose place it took. It is nil for a replay, or with nothing to compare.
func (t *Tape) Compare(recorded []Exchange) *scoring.Requests {
	calls := slices.DeleteFunc(slices.Clone(t.Calls()), func(c Call) bool { return c.Digest == "" })
	if len(recorded) == 0 || len(calls) == 0 || t.IsReplay() {
		return nil
	}
	at := firstChange(calls, recorded)
	if at < 0 {
		return &scoring.Requests{Same: true}
	}
	before := counterpart(&calls[at], calls, recorded)
	if before.Request == nil {
		return &scoring.Requests{}
	}
	return &scoring.Requests{Changes: diffRequests(before.Request, calls[at].request.masked(t.keys))}
}

// counterpart prefers an exchange of the same kind, and then the first that was not asked for again.
// If all were, the call is a further step, which builds on the last.
func counterpart(c *Call, calls []Call, recorded []Exchange) Exchange {
	alike := slices.DeleteFunc(slices.Clone(recorded), func(x Exchange) bool { return !x.API.isLike(c.API) })
	if len(alike) == 0 {
		alike = recorded
	}
	for _, x := range alike {
		if !slices.ContainsFunc(calls, func(made Call) bool { return made.Digest == x.Digest }) {
			return x
		}
	}
	return alike[len(alike)-1]
}
