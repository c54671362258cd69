package replay

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
)

// firstChange returns the place of the first call whose request the app changed, or -1. Once a model has
// answered a recorded request otherwise, what the app sends next may hold that answer, and is no change.
func firstChange(calls []Call, recorded []Exchange) int {
	var reworded []*Call
	var renewed []request // Even a reply with the same words has new ids, which an agent's next step repeats.
	for i := range calls {
		c := &calls[i]
		at := slices.IndexFunc(recorded, func(x Exchange) bool { return x.Digest == c.Digest })
		if at < 0 && !slices.ContainsFunc(reworded, c.follows) && !slices.ContainsFunc(renewed, c.request.continues) {
			return i
		}
		if c.IsReused || at >= 0 && c.Body == recorded[at].Body {
			continue
		}
		renewed = append(renewed, c.request)
		if at >= 0 && c.Reply != nil && wordsOf(c.Reply) != wordsOf(readReply(recorded[at].recording()).whole) {
			reworded = append(reworded, c)
		}
	}
	return -1
}

// follows reports whether a call began once an earlier one's reply had.
func (c *Call) follows(earlier *Call) bool { return !c.began.Before(earlier.answered) }

// wordsOf returns a reply's text and tool calls, without the ids and times that differ in every reply.
func wordsOf(reply []byte) string {
	read, _ := results.Completion(reply) // What cannot be read, such as an embedding, has no words.
	words := []any{read.Response}
	for _, call := range read.ToolCalls {
		words = append(words, call.Name, call.Arguments)
	}
	return string(rows.Encode(words))
}

// continues reports whether a request is an earlier one with only more of its conversation.
func (r request) continues(earlier request) bool {
	was, is := rows.Members(earlier.body), rows.Members(r.body)
	if r.api != earlier.api || r.api == Embeddings || was == nil || is == nil {
		return false
	}
	conversation := "messages"
	if r.api == Responses {
		conversation = "input"
	}
	opening, isList := bytes.CutSuffix(was[conversation], []byte("]"))
	isLonger := isList && bytes.HasPrefix(is[conversation], append(slices.Clip(opening), ','))
	if !isLonger && is["previous_response_id"] == nil {
		return false
	}
	for _, key := range []string{conversation, "previous_response_id"} {
		delete(was, key)
		delete(is, key)
	}
	return maps.EqualFunc(was, is, func(a, b jsontext.Value) bool { return bytes.Equal(a, b) })
}
