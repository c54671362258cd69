package forge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/text/problem"
)

// longestAnswer has room for a page of 100 comments of the largest size.
const longestAnswer = 64 << 20

// lenient keeps half an emoji in someone's comment from spoiling a listing.
var lenient = jsontext.AllowInvalidUTF8(true)

// A platform holds what differs between the APIs.
type platform struct {
	name, apiVariable        string
	accept                   string
	tokenHeader, tokenPrefix string
	editMethod               string
	// order is added to a listing's query, to get the oldest comment first.
	order string
	// editsQuery asks GraphQL for the last edit of the comment $id, under the name note.
	editsQuery string
	// hasQuickActions means that a line such as "/merge" in a comment is a command.
	hasQuickActions bool
	// ifForbidden is the advice after a 403, and ifRefused after a refusal with no plain cause.
	ifForbidden, ifRefused string
}

// A client calls the REST API. It never retries: a repeated POST could comment
// twice, and the next run makes up for a missed one.
type client struct {
	platform
	address *url.URL
	token   string
}

// call sends body and decodes the reply into answer. Either may be nil.
func (c client) call(ctx context.Context, method, path string, body, answer any) (http.Header, error) {
	var payload bytes.Buffer
	if body != nil {
		if err := json.MarshalWrite(&payload, body, lenient); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.address.String(), "/")+"/"+path,
		&payload)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{
		"Accept":       {c.accept},
		"Content-Type": {"application/json"},
		"User-Agent":   {"argate"},
	}
	request.Header.Set(c.tokenHeader, c.tokenPrefix+c.token)
	response, err := (&http.Client{CheckRedirect: c.checkRedirect}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; check %s and the runner's network", err, c.apiVariable)
	}
	defer response.Body.Close()

	reply := io.LimitReader(response.Body, longestAnswer)
	if response.StatusCode >= http.StatusMultipleChoices {
		var reason struct {
			Message string `json:"message"`
		}
		_ = json.UnmarshalRead(reply, &reason, lenient) // A proxy's error page has no message.
		return nil, &refusal{c.platform, response.StatusCode, c.redact(reason.Message)}
	}
	if answer != nil {
		if err := json.UnmarshalRead(reply, answer, lenient); err != nil {
			return nil, fmt.Errorf("cannot read %s's answer: %w; check %s", c.name, err, c.apiVariable)
		}
	}
	return response.Header, nil
}

// checkRedirect follows a renamed repository, but never away from the API, and
// never so that a write turns into a read that seems to succeed.
func (c client) checkRedirect(next *http.Request, via []*http.Request) error {
	const most = 5
	switch {
	case next.URL.Scheme != c.address.Scheme || next.URL.Host != c.address.Host:
		return errors.New("refused a redirect to another host")
	case next.Method != via[0].Method || len(via) > most:
		return http.ErrUseLastResponse
	}
	return nil
}

func (c client) redact(text string) string { return strings.ReplaceAll(text, c.token, "[redacted]") }

// A refusal is an answer that is not a success.
type refusal struct {
	by      platform
	status  int
	message string
}

func (r *refusal) Error() string {
	said := fmt.Sprint(r.by.name, " answered ", r.status)
	if r.message != "" {
		said += " " + problem.Quote(r.message)
	}
	return said + "; " + r.advice()
}

func (r *refusal) advice() string {
	switch {
	case r.status >= http.StatusInternalServerError, r.status == http.StatusTooManyRequests,
		strings.Contains(r.message, "rate limit"):
		return "run the job again later"
	case r.status == http.StatusUnauthorized:
		return "check that the token is valid and has not expired"
	case r.status == http.StatusForbidden:
		return r.by.ifForbidden
	}
	return r.by.ifRefused
}
