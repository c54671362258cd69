// Package stream reads a reply that came as server-sent events or as lines of JSON. From the
// events of a provider's API it rebuilds the ordinary reply, so that one reader serves both.
package stream

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A Stream is a streamed reply.
type Stream struct {
	// Events leaves out those that only keep the connection open, or sign off.
	Events []Event
	// Reply is the body that would have come without streaming. It is nil for a
	// whole stream in a format of the server's own.
	Reply []byte
	// HasFailed says that the stream broke off or told of an error. Reply then has that error.
	HasFailed bool
	// IsUnfinished says that it failed only by ending early, which the reader may have caused.
	IsUnfinished bool
	// IsMarked says that a stream in a server's own format ends with an event that says so.
	IsMarked bool
	// FirstToken is when the first text, reasoning or tool call of Reply came, if any did.
	FirstToken *time.Duration
}

// A joiner rebuilds the reply of one API.
type joiner interface {
	// add takes the next event, and reports whether it holds some of the model's output.
	add(event rawObject) (isOutput bool)
	// reply returns the reply so far, and whether the API's last event has come.
	reply() (body object, isWhole bool)
}

// These have the type of a server's fault, so that a provider is asked again.
var (
	brokeOff = rows.Encode(object{"type": "server_error", "message": "the stream ended before it was done"})
	cutShort = rows.Encode(object{"type": "server_error", "message": "the stream was cut short inside an event"})
	unmarked = rows.Encode(object{"type": "server_error", "message": "the connection closed, and nothing says that " +
		"the stream was done; end it with `data: [DONE]`, or send it in HTTP's chunked encoding"})
)

// Read returns nil for a body that is not a stream.
func Read(r *Recording) *Stream {
	events, isCut, isStream := r.split()
	if !isStream {
		return nil
	}
	s := &Stream{}
	var api joiner
	var failure jsontext.Value
	isSignedOff := false
	for _, event := range events {
		fields := members(event.Data)
		if failure = event.failure(fields); failure != nil {
			break
		}
		if isSignedOff = isSignedOff || event.isSignOff(); event.isSignOff() || event.isKeepAlive() {
			continue
		}
		s.Events = append(s.Events, event)
		if api == nil {
			api = joinerFor(fields)
		}
		if api != nil && api.add(fields) && s.FirstToken == nil {
			s.FirstToken = &event.At
		}
		// A broken piece of the answer must not just go missing.
		isCut = isCut || api != nil && fields == nil && jsontext.Value(event.Data).Kind() == '{'
	}

	body, ending := s.join(api, isSignedOff, r.IsFramed)
	if isCut {
		ending = cutShort
	}
	if failure == nil {
		failure, s.IsUnfinished = ending, ending != nil
	}
	if failure != nil {
		body["error"], s.HasFailed = failure, true
	}
	if len(body) > 0 {
		s.Reply = rows.Encode(body)
	}
	return s
}

// join returns the reply that the events add up to, and an error if they end too soon.
func (s *Stream) join(api joiner, isSignedOff, isFramed bool) (body object, ending jsontext.Value) {
	if api == nil {
		s.IsMarked = isSignedOff || len(s.Events) > 0 && s.Events[len(s.Events)-1].marksEnd()
		return object{}, s.ownEnding(isSignedOff, isFramed)
	}
	body, isWhole := api.reply()
	_, isChat := api.(*chatJoiner) // Some of its servers give no finish_reason.
	if isWhole || isChat && isSignedOff {
		return body, nil
	}
	return body, brokeOff
}

// joinerFor knows an API by one of its events, or returns nil.
func joinerFor(event rawObject) joiner {
	switch kind := event.text("type"); {
	case kind == "message_start" && event["message"] != nil, strings.HasPrefix(kind, "content_block_"):
		return &messagesJoiner{message: object{}, usage: object{}, blocks: map[int]object{}}
	case strings.HasPrefix(kind, "response."):
		return &responsesJoiner{items: map[int][]jsontext.Value{}}
	case firstChoice(event)["delta"].Kind() == '{':
		return &chatJoiner{body: object{}, message: object{}}
	}
	return nil
}

var (
	signOffData   = lazyregexp.New(`(?i)^\s*\[(done|end)\]\s*$`)
	endName       = lazyregexp.New(`(?i)(^|[._-])(done|end|stop|close|final|finish(ed)?|completed?)$`)
	endFlag       = lazyregexp.New(`(?i)^(is_?)?(done|final|finished)$`)
	keepAliveName = lazyregexp.New(`(?i)^(ping|heartbeat|keep.?alive)$`)
)

// isSignOff reports an event that ends a stream and says nothing more.
func (e Event) isSignOff() bool {
	return signOffData.Match(e.Data) || endName.MatchString(e.Name) && jsontext.Value(e.Data).Kind() != '{'
}

func (e Event) isKeepAlive() bool { return len(e.Data) == 0 || keepAliveName.MatchString(e.Name) }

// failure returns the error that an event tells of, as an object, or nil.
func (e Event) failure(fields rawObject) jsontext.Value {
	failure := results.ErrorIn(e.Data)
	switch {
	case failure.Kind() == '{':
		return failure
	case failure != nil:
		return rows.Encode(object{"message": cmp.Or(fields.text("message"), rows.Text(failure))})
	case !slices.Contains([]string{e.Name, fields.text("type"), fields.text("event")}, "error"):
		return nil
	case fields.text("message") != "":
		return e.Data
	}
	return rows.Encode(object{"message": "the stream has an error event: " + string(e.Data)})
}

// marksEnd reports an event that says that it is the last, by its name, a flag or a stop reason.
func (e Event) marksEnd() bool {
	fields := members(e.Data)
	return e.hasEndFlag('t') || results.HasStopReason(e.Data) ||
		slices.ContainsFunc([]string{e.Name, fields.text("type"), fields.text("event")}, endName.MatchString)
}

// hasEndFlag reports a key such as "done" or "is_final" with a value that is true, or false.
func (e Event) hasEndFlag(kind jsontext.Kind) bool {
	for key, value := range members(e.Data) {
		if value.Kind() == kind && endFlag.MatchString(key) {
			return true
		}
	}
	return false
}

// ownEnding returns why a stream in a server's own format is not whole, or nil.
func (s *Stream) ownEnding(isSignedOff, isFramed bool) jsontext.Value {
	var last Event
	for _, last = range s.Events {
		if cause := cmp.Or(results.BrokeOff(last.Data), results.BrokeOff(members(last.Data)["delta"])); cause != "" {
			return rows.Encode(object{"message": cause})
		}
	}
	switch {
	case isSignedOff, last.hasEndFlag('t'):
		return nil
	case len(s.Events) == 0, last.hasEndFlag('f'):
		return brokeOff
	case s.IsMarked, isFramed:
		return nil
	}
	return unmarked
}
