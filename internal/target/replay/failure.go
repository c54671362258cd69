package replay

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
)

// FinalFailure returns why the last of the calls failed that no other made up for, or "".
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
	case failed.isAbandoned && failed.waited < leastPatience: // It was in the background, or lost a race.
		return true
	case !c.API.isLike(failed.API):
		return false
	case failed.isAbandoned && c.ended.Before(failed.began), !failed.isAbandoned && c.began.Before(failed.answered):
		return false
	case c.Digest == failed.Digest:
		return true
	}
	was, is := questionOf(failed.request), questionOf(c.request)
	isSameJob := was.instructions == is.instructions
	if was.last == is.last && isSameJob { // It is a retry, or a fallback to another model.
		return true
	}
	// A request that was refused is tried in another form, such as a shorter one.
	return blamesRequest(failed.Status) &&
		(isSameJob && is.instructions != "" || was.last == is.last && was.model == is.model)
}

// A question is what a request asks, whatever its API and its parameters.
type question struct {
	model, instructions string
	// last is the latest text of the user's.
	last string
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
	q := question{model: body.Model}
	q.instructions = results.ContentText(body.System) + results.ContentText(body.Instructions)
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
		switch text := results.ContentText(m.Content); m.Role {
		case "system", "developer":
			q.instructions += text
		case "user":
			q.last = cmp.Or(text, q.last)
		}
	}
	return q
}
