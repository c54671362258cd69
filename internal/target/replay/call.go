package replay

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/target/stream"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

// A Call is what became of one request of a trial.
type Call struct {
	// Exchange has no Request here, and no API for an endpoint that is only passed through.
	Exchange
	IsReused bool
	// Reply is nil unless a model's whole reply came. For a stream, it is the reply that the events stand for.
	Reply []byte
	// Failure is empty unless the call failed.
	Failure string

	request request
	// answered is when the reply began, or else when the call ended. An app may retry on a status alone.
	began, answered, ended time.Time
	// isAbandoned says that the caller hung up, and waited how long it had then heard nothing.
	isAbandoned bool
	waited      time.Duration
}

// leastPatience tells an app that gives up on a reply from one that has no use for it.
const leastPatience = 250 * time.Millisecond

// Began is when the request came.
func (c *Call) Began() time.Time { return c.began }

// read takes a call as it stands, and ends it. A client may hang up on a stream's last event,
// so it is the body that says whether a reply is whole, and not how the connection ended.
func (e *entry) read() Call {
	if e.ended.IsZero() {
		e.ended, e.isAbandoned = time.Now(), true
	}
	c := Call{request: e.request, began: e.reply.Start, answered: cmp.Or(e.answered, e.ended), ended: e.ended}
	if e.reused != nil {
		c.Exchange, c.IsReused, c.Reply = e.reused.Exchange, true, e.reused.reply
		return c
	}
	var reply reading
	if e.status/100 == 2 && e.api != "" && !e.isTooLarge {
		reply = readReply(&e.reply)
	}
	c.Exchange = Exchange{
		Digest: e.digest, API: e.api, Status: e.status, ContentType: e.reply.ContentType, Body: string(e.reply.Body),
		DurationMS: milliseconds(c.ended.Sub(c.began)), FirstTokenMS: reply.firstTokenMS,
	}
	switch c.Reply = reply.whole; {
	case c.Reply != nil:
	case e.status >= http.StatusBadRequest:
		if e.api != "" || !blamesRequest(e.status) { // A file that is not found may be just what the app asked.
			cause := cmp.Or(errorIn(e.reply.Body), strings.TrimSpace(c.Body), http.StatusText(e.status))
			c.Failure = fmt.Sprintf("HTTP %d: %s", e.status, cause)
		}
	case reply.failure != "" && !reply.isUnfinished:
		c.Failure = reply.failure
	case e.isAbandoned:
		c.isAbandoned, c.waited = true, e.ended.Sub(cmp.Or(e.heard, c.began))
		if reply.firstTokenMS == 0 || c.waited >= leastPatience { // Or else it had read enough of a stream.
			c.Failure = "the app stopped waiting for the reply"
		}
	case e.err != nil:
		c.Failure = e.err.Error()
	default:
		c.Failure = reply.failure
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

// A reading is what a body with status 2xx holds. One in a format that argate does not know has nothing.
type reading struct {
	// whole is the reply as JSON, if it is complete and tells of no failure.
	whole   []byte
	failure string
	// isUnfinished says that the failure is only that the body ends early.
	isUnfinished bool
	firstTokenMS float64
}

func readReply(recording *stream.Recording) (r reading) {
	body := recording.Body
	if s := stream.Read(recording); s != nil {
		if body, r.isUnfinished = s.Reply, s.IsUnfinished; s.FirstToken != nil {
			r.firstTokenMS = milliseconds(*s.FirstToken)
		}
	}
	var state struct {
		Status jsontext.Value `json:"status"`
	}
	switch {
	case jsontext.Value(body).Kind() != '{':
	case json.Unmarshal(body, &state, rows.Lenient) != nil:
		r.failure, r.isUnfinished = "the reply's JSON is cut short or broken", true
	default:
		// The app fetches a pending answer later.
		isPending := string(state.Status) == `"queued"` || string(state.Status) == `"in_progress"`
		if r.failure = errorIn(body); r.failure == "" && !isPending {
			r.whole = body
		}
	}
	return r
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

// isRecordable looks for secrets in a stream both as it came and joined, since its events may split one.
func (c *Call) isRecordable(keys safetext.Values) bool {
	if c.Reply == nil || c.Digest == "" || !utf8.ValidString(c.Body) {
		return false
	}
	_, holdsSecret := safetext.MaskAnswer(c.Reply)
	text := c.Body + string(c.Reply)
	isHeld := func(key string) bool { return strings.Contains(text, key) }
	return !holdsSecret && len(safetext.LearnedIn(text)) == 0 && !slices.ContainsFunc(keys, isHeld)
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// Read returns what the reply says of itself, which is nothing if it did not come whole.
func (c *Call) Read() scoring.Result {
	if c.API == Embeddings {
		return EmbeddingUsage(c.Reply)
	}
	reply, _ := results.Completion(c.Reply) // It is for the app to say what it cannot read.
	return reply
}

// EmbeddingUsage reads the tokens of a reply, and the model that it names.
func EmbeddingUsage(body []byte) scoring.Result {
	var reply struct {
		Model string `json:"model"`
		Usage struct {
			PromptTokens *float64 `json:"prompt_tokens"`
			TotalTokens  *float64 `json:"total_tokens"`
		} `json:"usage"`
	}
	_ = json.Unmarshal(body, &reply, rows.Lenient) // What it lacks stays unknown.
	tokens := cmp.Or(reply.Usage.PromptTokens, reply.Usage.TotalTokens)
	return scoring.Result{Model: reply.Model, InputTokens: tokens, OutputTokens: new(0.0)}
}
