package replay

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/safetext"
)

// maxBody bounds a request or a reply that is held in memory. A larger one is only passed on.
const maxBody = 64 << 20

const ignored = "[ignored]"

// featureHeaders change what a provider does with the same body.
var featureHeaders = []string{"Anthropic-Version", "Anthropic-Beta", "Openai-Beta"}

// A request is a model call in the form in which it is matched.
type request struct {
	api    API
	digest string
	// body is JSON with its keys in order, less what is ignored.
	body jsontext.Value
}

// apiOf returns "" for a call that cannot be replayed.
func apiOf(r *http.Request) API {
	path := strings.TrimRight(r.URL.Path, "/")
	if r.Method != http.MethodPost || strings.Contains(path, "/threads/") { // A thread's messages are no model call.
		return ""
	}
	for _, api := range []API{Chat, Responses, Messages, Embeddings} {
		if strings.HasSuffix(path, "/"+string(api)) {
			return api
		}
	}
	return ""
}

var inertPath = lazyregexp.New(`/(models(/[^:]*)?|count_tokens|input_tokens)/?$`)

// isInert reports a call that only looks something up about a model, and so is no part of an answer.
func isInert(r *http.Request) bool {
	isLookup := r.Method == http.MethodGet || strings.HasSuffix(r.URL.Path, "_tokens")
	return isLookup && inertPath.MatchString(r.URL.Path) || r.Method == http.MethodOptions
}

// readRequest leaves r's body to be read again. The request has no digest if it cannot be replayed.
func readRequest(r *http.Request, ignore []*regexp.Regexp) (request, error) {
	api := apiOf(r)
	if api == "" || r.Body == nil {
		return request{}, nil
	}
	sent, err := holdBody(r)
	if err != nil {
		return request{}, err
	}
	body, isJSON := canonical(decompressed(sent, r.Header), ignore)
	if !isJSON {
		return request{api: api}, nil
	}
	return request{api: api, digest: digest(r, body, ignore), body: body}, nil
}

// holdBody reads a body into memory, so that it goes out in one write, and again
// if a kept connection turns out to be closed. It returns nil for one that is too large.
func holdBody(r *http.Request) ([]byte, error) {
	held := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), maxBody)+bytes.MinRead))
	if size, err := held.ReadFrom(io.LimitReader(r.Body, maxBody)); err != nil || size == maxBody {
		r.Body = readCloser{io.MultiReader(held, r.Body), r.Body}
		return nil, err
	}
	_ = r.Body.Close() // It has been read to its end.
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(held.Bytes())), nil }
	r.Body, _ = r.GetBody()
	return held.Bytes(), nil
}

type readCloser struct {
	io.Reader
	io.Closer
}

// decompressed returns nil for a body that is damaged.
func decompressed(body []byte, header http.Header) []byte {
	if !strings.EqualFold(header.Get("Content-Encoding"), "gzip") {
		return body
	}
	reader, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil
	}
	if body, err = io.ReadAll(io.LimitReader(reader, maxBody)); err != nil {
		return nil
	}
	return body
}

// canonical keeps integers as they are written, since a long seed does not fit a float.
func canonical(body []byte, ignore []*regexp.Regexp) (_ jsontext.Value, isJSON bool) {
	value := jsontext.Value(slices.Clone(body))
	if value.Kind() != '{' || value.Canonicalize(jsontext.CanonicalizeRawInts(false)) != nil {
		return nil, false
	}
	if len(ignore) == 0 {
		return value, true
	}
	return rewriteValues(value, func(name, text string) string { return withoutIgnored(name, text, ignore) }), true
}

// withoutIgnored leaves the name of a model or of an API's version whole, since a date in it is not today's.
func withoutIgnored(name, text string, ignore []*regexp.Regexp) string {
	if name == "model" || name == "api-version" {
		return text
	}
	for _, pattern := range ignore {
		text = pattern.ReplaceAllLiteralString(text, ignored)
	}
	return text
}

// rewriteValues changes the text of each string and number in valid JSON. A member's comes
// with its name. A number that changes becomes a string.
func rewriteValues(value jsontext.Value, change func(name, text string) string) jsontext.Value {
	var out bytes.Buffer
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), rows.Lenient)
	encoder := jsontext.NewEncoder(&out, rows.Lenient)
	for name := ""; ; {
		token, err := decoder.ReadToken()
		if err != nil {
			return bytes.TrimSpace(out.Bytes())
		}
		switch container, count := decoder.StackIndex(decoder.StackDepth()); {
		case token.Kind() != '"' && token.Kind() != '0':
			name = ""
		case container == '{' && count%2 == 1:
			name = token.String()
		default:
			text := token.String()
			if changed := change(name, text); changed != text {
				token = jsontext.String(changed)
			}
		}
		_ = encoder.WriteToken(token) // The tokens are those of valid JSON.
	}
}

// digest leaves out the port, which a local server may pick anew each time, and any key in the query.
func digest(r *http.Request, body []byte, ignore []*regexp.Regexp) string {
	query := r.URL.Query()
	for name, values := range query {
		for i := range values {
			values[i] = withoutIgnored(name, values[i], ignore)
		}
		if namesKey(name) {
			delete(query, name)
		}
	}
	parts := []string{r.Method, r.URL.Hostname(), r.URL.Path, query.Encode()}
	for _, name := range featureHeaders {
		parts = append(parts, strings.Join(r.Header.Values(name), ","))
	}
	sum := sha256.Sum256(append(fmt.Appendf(nil, "%q", parts), body...))
	return hex.EncodeToString(sum[:16])
}

// keyNames remembers what namesKey found, since every call has the same headers.
var keyNames sync.Map

func namesKey(name string) bool {
	isKey, isKnown := keyNames.Load(name)
	if !isKnown {
		lower := strings.ToLower(name)
		isKey = lower != "idempotency-key" && (lower == "sig" || safetext.NamesSecret(lower))
		keyNames.Store(name, isKey)
	}
	return isKey.(bool)
}

// keysIn returns the credentials of a request. An app may have them from a file that argate never read.
func keysIn(r *http.Request) (keys []string) {
	for _, fields := range []map[string][]string{r.Header, r.URL.Query()} {
		for name, values := range fields {
			if !namesKey(name) {
				continue
			}
			for _, value := range values {
				keys = append(keys, value[strings.LastIndex(value, " ")+1:]) // It may follow "Bearer".
			}
		}
	}
	return keys
}

var encodedFile = lazyregexp.New(`^(data:[^,]*;base64,)?[A-Za-z0-9+/]+={0,2}$`)

// masked returns the body as it may be stored, or nil. A file becomes a digest, which still shows that it changed.
func (r request) masked(keys safetext.Values) jsontext.Value {
	const shortestFile = 1024
	if r.body == nil {
		return nil
	}
	body, _ := safetext.MaskAnswer(rewriteValues(r.body, func(name, text string) string {
		if safetext.NamesSecret(name) {
			return "[redacted]"
		}
		if len(text) >= shortestFile && encodedFile.MatchString(text) {
			sum := sha256.Sum256([]byte(text))
			return fmt.Sprintf("[file %x]", sum[:4])
		}
		return keys.Mask(text)
	}))
	return body
}
