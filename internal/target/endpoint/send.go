package endpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A credential sends the key in a variable, if one is named, after a prefix in a header.
type credential struct{ variable, header, prefix string }

// A sender makes an endpoint's HTTP requests and words their failures.
type sender struct {
	client     *retryablehttp.Client
	header     http.Header
	env        *environment
	isProvider bool
	// keyFix is the advice for a 401 or a 403.
	keyFix string
	// hasSucceeded shows that the key and the address are good, so that a later 403 or 404 is about one input.
	hasSucceeded atomic.Bool
	endings      endings
}

func newSender(e *spec.Endpoint, env *environment, key credential, defaults map[string]string) (*sender, error) {
	s := &sender{
		env: env, isProvider: isProvider(e),
		header: http.Header{"Content-Type": {"application/json"}, "User-Agent": {"argate"}},
		keyFix: "check `headers`, or set `api_key_env` to the name of the variable that holds the key",
	}
	for name, value := range defaults {
		s.header.Set(name, value)
	}
	if key.variable != "" {
		value, err := env.require(key.variable)
		env.missingKey = err
		s.header.Set(key.header, key.prefix+value)
		s.keyFix = "check the key in " + key.variable + " and what it may access"
	}
	for name, value := range e.Headers {
		value, err := env.expand(value)
		env.missingKey = cmp.Or(env.missingKey, err)
		s.header.Set(name, strings.TrimSpace(value))
	}
	if env.missingKey != nil && e.Replay == nil {
		return nil, env.missingKey
	}
	s.client = retryingClient(e, env.missingKey)
	for name := range s.header {
		if strings.ContainsFunc(s.header.Get(name), unicode.IsControl) {
			return nil, fmt.Errorf("the header %s would hold a line break or a control character; check its value",
				name)
		}
	}
	return s, nil
}

// isProvider reports whether an endpoint that is reached over HTTP is a model's API.
func isProvider(e *spec.Endpoint) bool { return e.Type != spec.HTTPEndpoint }

func parseURL(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%q is not a URL; write it like http://localhost:8000/v1", text)
	}
	return address, nil
}

// A bodyReader reads the body of a reply with a status of 2xx.
type bodyReader func(received) (scoring.Result, error)

// send makes a request, with retries, and hands the body of a successful reply to read.
func (s *sender) send(
	ctx context.Context, method, address string, body []byte, read bodyReader,
) (scoring.Result, error) {
	if s.previews(ctx, method, address, body) {
		return scoring.Result{}, errPreviewed
	}
	last := &attempt{}
	request, err := retryablehttp.NewRequestWithContext(last.recordIn(ctx), method, address, body)
	if err != nil {
		return scoring.Result{}, withoutURL(err)
	}
	request.Header = s.header.Clone()
	request.Host = cmp.Or(s.header.Get("Host"), request.Host)
	note := s.endings.begin()
	response, err := s.client.Do(request)
	note(last.stream)
	if isTimeout(err) {
		return scoring.Result{}, timeout{last.counted(withoutURL(err)), last.elapsed}
	}
	if err != nil {
		return scoring.Result{}, last.counted(withoutURL(err))
	}
	defer response.Body.Close()
	if last.fault != nil {
		spent, _ := results.Completion(last.body) // A reply that broke off may be billed.
		spent.Error, spent.Response, spent.ToolCalls = "", nil, nil
		return spent, last.counted(s.failure(response.StatusCode, last.fault))
	}
	text, contentType := last.body, last.contentType
	if webPage.Match(text[:min(len(text), 1024)]) && (s.isProvider || !strings.HasPrefix(contentType, "text/plain")) {
		return scoring.Result{}, fmt.Errorf("the reply is a web page, such as a sign-in page; "+
			"check `url` and `headers`, or send an answer in HTML inside JSON; its body is: %s",
			s.env.excerpt(string(text)))
	}
	s.hasSucceeded.Store(true)
	if err := s.endings.check(last.stream); err != nil {
		return scoring.Result{}, err
	}
	result, err := read(last.received)
	if err != nil {
		return scoring.Result{}, fmt.Errorf("the reply cannot be read: %s; its body is: %s", s.env.excerpt(err.Error()),
			s.env.excerpt(string(last.body)))
	}
	result.LatencyMS = milliseconds(last.elapsed)
	if last.stream != nil && last.stream.FirstToken != nil {
		result.FirstTokenMS = milliseconds(*last.stream.FirstToken)
	}
	return result, nil
}

// isTimeout also knows the transport's own limits, on connecting and on the handshake.
func isTimeout(err error) bool {
	failure, ok := errors.AsType[*url.Error](err)
	return errors.Is(err, errTimedOut) || ok && failure.Timeout()
}

// withoutURL drops the address from an error, as it may hold a password or a long input.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

// failure words a fault, and rejects one that every other call would meet too.
func (s *sender) failure(status int, f *fault) error {
	text := fmt.Sprintf("HTTP %d: %s", status, s.env.excerpt(f.message))
	isFirst := !s.hasSucceeded.Load()
	switch {
	case f.isOutOfCredit():
		return rejection(text + "; add credit to the account or raise its limit")
	case s.isProvider && (f.says(unknownModelWords) || f.status == http.StatusNotFound && isFirst):
		return rejection(text + "; check `model` and `url`")
	case f.status == http.StatusUnauthorized, f.status == http.StatusForbidden && isFirst,
		s.isProvider && f.says(wrongKeyWords):
		return rejection(text + "; " + s.keyFix)
	case status/100 == 3:
		return fmt.Errorf("HTTP %d: the redirect to %s was not followed; set `url` to the final address", status,
			s.env.excerpt(f.header.Get("Location")))
	}
	return errors.New(text)
}
