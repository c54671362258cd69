package replay

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
)

// FinalFailure returns why the last of the calls failed that no other made up for, or "".
// The text is the provider's, and is not masked.
func FinalFailure(calls []Call) string {
	for _, failed := range slices.Backward(calls) {
		if failed.Failure != "" && !slices.ContainsFunc(calls, func(c Call) bool { return c.mends(&failed) }) {
			return failed.Failure
		}
	}
	return ""
}

// mends reports whether a call got the answer that a failed one did not. An app's next
// step is no retry, since it goes on without what the failed call should have given it.
func (c *Call) mends(failed *Call) bool {
	switch {
	case c.Failure != "" || c.Status == 0:
		return false
	case failed.isUnanswered: // An app may race calls, and drop the slower.
		return c.ended.After(failed.began) && c.API.isLike(failed.API)
	case c.began.Before(failed.answered) || !c.API.isLike(failed.API):
		return false
	case c.Digest == failed.Digest, blamesRequest(failed.Status): // A refused request is tried in another form.
		return true
	}
	was, is := questionOf(failed.request), questionOf(c.request)
	isFallback := was.model != is.model || c.API != failed.API
	return was.last == is.last && (isFallback || slices.Equal(was.prompt, is.prompt))
}

// A question is what a request asks, whatever its API and its parameters.
type question struct {
	model string
	// prompt holds every text, and last the latest that is the user's.
	prompt []string
	last   string
}

func questionOf(r request) question {
	var body struct {
		Model        string         `json:"model"`
		System       jsontext.Value `json:"system"`
		Instructions jsontext.Value `json:"instructions"`
		Messages     jsontext.Value `json:"messages"`
		Input        jsontext.Value `json:"input"`
	}
	_ = json.Unmarshal(r.body, &body, rows.Lenient) // What cannot be read asks nothing.
	q := question{model: body.Model, prompt: []string{string(body.System), string(body.Instructions)}}
	list := body.Messages
	if list == nil {
		list = body.Input
	}
	var messages []struct {
		Role    string         `json:"role"`
		Content jsontext.Value `json:"content"`
	}
	if json.Unmarshal(list, &messages, rows.Lenient) != nil {
		q.last = results.ContentText(list)
		return q
	}
	for _, m := range messages {
		text := results.ContentText(m.Content)
		if q.prompt = append(q.prompt, text); m.Role == "user" && text != "" {
			q.last = text
		}
	}
	return q
}
