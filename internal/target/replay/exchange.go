// Package replay answers a system's model calls from a recording, and sends the others to the provider.
// A [Tape] holds the calls of one trial. They reach it through a [Transport], and an app's through a [Gateway].
package replay

import (
	"github.com/go-json-experiment/json/jsontext"
)

// An API is a kind of call that can be replayed, named by how its path ends.
type API string

// The calls that can be replayed.
const (
	Chat       API = "chat/completions"
	Responses  API = "responses"
	Messages   API = "messages"
	Embeddings API = "embeddings"
)

// isLike reports whether a call to one API can do the job of a call to another.
func (a API) isLike(b API) bool {
	return (a == Embeddings) == (b == Embeddings) && (a == "") == (b == "")
}

// An Exchange is a request and its whole, successful reply. It holds no header, address or secret.
// Histories store these keys: add, but never rename.
type Exchange struct {
	// Digest is all that a request is matched by.
	Digest string `json:"digest"`
	API    API    `json:"api"`
	// Request serves only to show how a later one differs, and may be left out. Secrets, the
	// bytes of files and what the spec ignores are masked in it.
	Request     jsontext.Value `json:"request,omitzero"`
	Status      int            `json:"status"`
	ContentType string         `json:"content_type"`
	// Body is the reply as it came, with all its events if it was a stream, and not compressed.
	Body       string  `json:"body"`
	DurationMS float64 `json:"duration_ms"`
	// FirstTokenMS is zero unless the reply was a stream.
	FirstTokenMS float64 `json:"first_token_ms,omitzero"`
}
