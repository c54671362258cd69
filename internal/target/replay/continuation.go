package replay

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
)

// firstChange returns the place of the first call whose request the app changed, or -1. Once a model
// has answered otherwise than recorded, an agent's next steps differ too, and that is no change.
func firstChange(calls []Call, recorded []Exchange) int {
	var diverged []request
	for i := range calls {
		c := &calls[i]
		at := slices.IndexFunc(recorded, func(x Exchange) bool { return x.Digest == c.Digest })
		if at < 0 && !slices.ContainsFunc(diverged, c.request.continues) {
			return i
		}
		if !c.IsReused && (at < 0 || c.Body != recorded[at].Body) {
			diverged = append(diverged, c.request)
		}
	}
	return -1
}

// continues reports whether a request is an earlier one with only more of its conversation.
func (r request) continues(earlier request) bool {
	var was, is map[string]jsontext.Value
	if r.api != earlier.api || r.api == Embeddings ||
		json.Unmarshal(earlier.body, &was, rows.Lenient) != nil || json.Unmarshal(r.body, &is, rows.Lenient) != nil {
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
