package replay

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/target/stream"
	"github.com/argate/argate/internal/text/safetext"
)

// A Call is what became of one request of a trial.
type Call struct {
	// Exchange has no Request here, and no API for an endpoint that is only passed through.
	Exchange
	IsReused bool
	// Reply is nil unless a model's whole reply came. For a stream, it is the reply that the events stand for.
	Reply []byte
	// Failure is empty unless the call failed. It is not masked.
	Failure string

	request request
	// answered is when the reply began, or else when the call ended. An app may retry on a status alone.
	began, answered, ended time.Time
	// isUnanswered says that the caller stopped waiting before any reply.
	isUnanswered bool
}

// read takes a call as it stands. A client may hang up on a stream's last event, so it
// is the body that says whether a reply is whole, and not how the connection ended.
func (e *entry) read() Call {
	c := Call{request: e.request, began: e.reply.Start, ended: e.ended}
	if e.reused != nil {
		c.Exchange, c.IsReused = *e.reused, true
		c.Reply, _, _ = readReply(e.reused.recording())
		return c
	}
	if c.ended.IsZero() {
		e.ended, e.isAbandoned = time.Now(), true
		c.ended = e.ended
	}
	c.answered = cmp.Or(e.answered, e.ended)
	c.Exchange = Exchange{
		Digest: e.digest, API: e.api, Status: e.status, ContentType: e.reply.ContentType,
		Body: string(e.reply.Body), DurationMS: milliseconds(c.ended.Sub(c.began)),
	}
	var failure string
	if e.status/100 == 2 && e.api != "" && !e.isTooLarge {
		c.Reply, c.FirstTokenMS, failure = readReply(&e.reply)
	}
	switch {
	case c.Reply != nil:
	case e.status >= http.StatusBadRequest:
		if e.api != "" || !blamesRequest(e.status) { // A file that is not found may be just what the app asked.
			c.Failure = fmt.Sprintf("HTTP %d: %s", e.status, cmp.Or(errorIn(e.reply.Body), c.Body, http.StatusText(e.status)))
		}
	case e.isAbandoned && e.status == 0:
		c.Failure, c.isUnanswered = "the app stopped waiting for the reply", true
	case e.isAbandoned: // An app may stop a stream once it has read enough.
	case e.err != nil:
		c.Failure = e.err.Error()
	default:
		c.Failure = failure
	}
	return c
}

// blamesRequest tells a refusal of one request from trouble with the provider or the account.
func blamesRequest(status int) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusRequestTimeout, http.StatusTooManyRequests:
		return false
	}
	return status/100 == 4
}

// readReply returns a body with status 2xx as JSON if it is whole, or else the failure that it tells of, if any.
func readReply(r *stream.Recording) (reply []byte, firstTokenMS float64, failure string) {
	reply = r.Body
	if !utf8.Valid(reply) {
		return nil, 0, ""
	}
	if s := stream.Read(r); s != nil {
		if reply = s.Reply; s.FirstToken != nil {
			firstTokenMS = milliseconds(*s.FirstToken)
		}
		if reply == nil {
			return nil, 0, ""
		}
	}
	var state struct {
		Status jsontext.Value `json:"status"`
	}
	if jsontext.Value(reply).Kind() != '{' || json.Unmarshal(reply, &state, rows.Lenient) != nil {
		return nil, 0, "the reply is not a whole JSON object"
	}
	status := string(state.Status) // With these, the app will fetch the answer later.
	if failure = errorIn(reply); failure != "" || status == `"queued"` || status == `"in_progress"` {
		return nil, 0, failure
	}
	return reply, firstTokenMS, ""
}

// errorIn returns the message of a body's error, or "" if it has none.
func errorIn(body []byte) string {
	if results.ErrorIn(body) == nil {
		return ""
	}
	return results.Failure(body)
}

func (x *Exchange) recording() *stream.Recording {
	r := &stream.Recording{Start: time.Now(), ContentType: strings.ToLower(x.ContentType), IsFramed: true}
	_, _ = r.Write([]byte(x.Body)) // It only appends.
	return r
}

// isIntact keeps a damaged recording from being served.
func (x *Exchange) isIntact() bool {
	reply, _, _ := readReply(x.recording())
	return x.Status/100 == 2 && reply != nil
}

// holdsSecret looks at a stream both as it came and joined, since its events may split a secret.
func (c *Call) holdsSecret() bool {
	_, isHeld := safetext.MaskAnswer(c.Reply)
	return isHeld || len(safetext.LearnedIn(c.Body)) > 0
}

func (c *Call) exchange() Exchange {
	x := c.Exchange
	x.Request = c.request.masked()
	return x
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
