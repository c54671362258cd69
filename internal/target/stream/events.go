package stream

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tmaxmax/go-sse"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A Recording is the body of a reply, with the time at which each part of it was written.
type Recording struct {
	Start       time.Time
	ContentType string
	// IsFramed says that HTTP marks the end of the body, so that a broken connection cannot pass for it.
	IsFramed bool

	Body     []byte
	arrivals []arrival
}

// An arrival says when the body had reached a length.
type arrival struct {
	length int
	at     time.Duration
}

func (r *Recording) Write(part []byte) (int, error) {
	r.Body = append(r.Body, part...)
	r.arrivals = append(r.arrivals, arrival{len(r.Body), time.Since(r.Start)})
	return len(part), nil
}

// A replay reads a recording in the parts in which it came, and keeps the time of the latest.
type replay struct {
	Recording
	offset int
	now    time.Duration
}

func (r *replay) Read(into []byte) (int, error) {
	if len(r.arrivals) == 0 {
		return 0, io.EOF
	}
	next := r.arrivals[0]
	n := copy(into, r.Body[r.offset:next.length])
	if r.offset, r.now = r.offset+n, next.at; r.offset == next.length {
		r.arrivals = r.arrivals[1:]
	}
	return n, nil
}

// An Event is a server-sent event, or a line of JSON.
type Event struct {
	Name string
	Data []byte
	// At is the time from the request to the event.
	At time.Duration
}

// eventsStart matches the start of server-sent events that come under another content type.
// Its one ^ stands first, so that a body is not searched from every byte.
var eventsStart = lazyregexp.New(
	`^(\x{FEFF}?\s*((:|id:|retry:|event:).*\s+)*data:( ?\{|.*\r?\n\r?\n(data|event|id)?:)|\s*event: ?\S+\r?\ndata:)`)

// split finds the events of a body, if it is a stream. isCut says that it ends inside one.
func (r *Recording) split() (events []Event, isCut, isStream bool) {
	saysEvents := strings.Contains(r.ContentType, "event-stream")
	if eventsStart.Match(r.Body) || saysEvents && jsontext.Value(r.Body).Kind() != '{' {
		events, isCut = r.serverEvents()
		return events, isCut, true
	}
	events, isCut = r.jsonLines()
	if len(events) == 1 && !isCut { // One object is an ordinary reply, unless it says that more was to come.
		return events, false, strings.Contains(r.ContentType, "ndjson") && members(r.Body)["done"].Kind() == 'f'
	}
	return events, isCut, len(events) > 0
}

func (r *Recording) serverEvents() (events []Event, isCut bool) {
	// Some servers leave out the blank line after their last event.
	const end = "\n\n"
	source := &replay{Recording: *r}
	limits := &sse.ReadConfig{MaxEventSize: len(r.Body) + 2*len(end)}
	for event, err := range sse.Read(io.MultiReader(source, strings.NewReader(end)), limits) {
		if err != nil {
			return events, true
		}
		events = append(events, Event{event.Type, []byte(event.Data), source.now})
	}
	if len(events) == 0 || bytes.HasSuffix(r.Body, []byte("\n")) || bytes.HasSuffix(r.Body, []byte("\r")) {
		return events, false
	}
	if last := events[len(events)-1]; !last.isSignOff() && members(last.Data) == nil {
		return events[:len(events)-1], true
	}
	return events, false
}

// jsonLines returns none for a body that has anything but objects.
func (r *Recording) jsonLines() (events []Event, isCut bool) {
	source := &replay{Recording: *r}
	decoder := jsontext.NewDecoder(source, rows.Lenient)
	for {
		value, err := decoder.ReadValue()
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return events, !errors.Is(err, io.EOF)
		case value.Kind() != '{' || err != nil:
			return nil, false
		}
		events = append(events, Event{Data: slices.Clone(value), At: source.now})
	}
}
