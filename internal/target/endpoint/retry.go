package endpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/internal/target/stream"
	"github.com/argate/argate/spec"
)

const (
	maxReply = 64 << 20
	// readSize is what net/http reads at a time. The buffer of io.Copy would be a call's largest allocation.
	readSize       = 4 << 10
	maxConnections = 1024
	maxRedirects   = 5
	firstRetryWait = time.Second
)

var (
	errTooLarge = errors.New("the reply is over 64 MiB")
	errTimedOut = errors.New("the call timed out")
)

// An attempt records the latest try of a request. It travels in the context.
type attempt struct {
	number  int
	start   time.Time
	elapsed time.Duration
	received
	// fault is nil unless a reply came and told of one.
	fault *fault
}

type attemptKey struct{}

func (a *attempt) recordIn(ctx context.Context) context.Context {
	return context.WithValue(ctx, attemptKey{}, a)
}

func attemptIn(ctx context.Context) *attempt { return ctx.Value(attemptKey{}).(*attempt) }

// counted adds the number of attempts to an error, if there were several.
func (a *attempt) counted(err error) error {
	if a.number > 1 {
		return fmt.Errorf("after %d attempts: %w", a.number, err)
	}
	return err
}

func retryingClient(e *spec.Endpoint, missingKey error) *retryablehttp.Client {
	pool := http.DefaultTransport.(*http.Transport).Clone()
	pool.MaxIdleConns, pool.MaxIdleConnsPerHost = maxConnections, maxConnections
	var next http.RoundTripper = pool
	if missingKey != nil {
		next = rejection(missingKey.Error())
	}
	if e.ReplaysCalls() {
		next = &replay.Transport{Next: next, Ignore: e.Replay.Ignore}
	}
	return &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport: wholeReply{next, e.Timeout, isProvider(e)}, CheckRedirect: followOnSameServer,
		},
		RetryMax:     e.Retries,
		RetryWaitMin: firstRetryWait,
		RetryWaitMax: e.MaxRetryWait,
		CheckRetry:   shouldRetry,
		Backoff:      retryWait,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		RequestLogHook: func(_ retryablehttp.Logger, request *http.Request, retries int) {
			*attemptIn(request.Context()) = attempt{number: retries + 1, start: time.Now()}
		},
	}
}

// RoundTrip lets a rejection stand in for the network.
func (r rejection) RoundTrip(*http.Request) (*http.Response, error) { return nil, r }

// wholeReply reads a reply's body into the attempt as part of the round trip,
// so that a body that stalls or breaks is timed out and retried too.
type wholeReply struct {
	next       http.RoundTripper
	timeout    time.Duration
	isProvider bool
}

func (w wholeReply) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, latest := request.Context(), attemptIn(request.Context())
	if w.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, latest.start.Add(w.timeout),
			fmt.Errorf("%w after %v", errTimedOut, w.timeout))
		defer cancel()
	}
	response, err := w.next.RoundTrip(request.WithContext(ctx))
	if err == nil {
		latest.received, err = receive(response, latest.start)
	}
	latest.elapsed = time.Since(latest.start)
	switch {
	case err == nil:
		latest.fault = faultIn(response, latest.body, w.isProvider)
		return response, nil
	case ctx.Err() != nil:
		if errors.Is(context.Cause(ctx), errTimedOut) {
			noteTimeout(ctx)
		}
		return nil, context.Cause(ctx)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the server closed the connection before the end of its reply")
	}
	return nil, err
}

// received is the body of a reply.
type received struct {
	// body is UTF-8. For a provider's stream, it is the reply that the events stand for.
	body        []byte
	contentType string
	// stream is nil for a reply that came in one piece.
	stream *stream.Stream
}

func receive(response *http.Response, start time.Time) (received, error) {
	defer response.Body.Close()
	recording := &stream.Recording{
		Start: start, ContentType: strings.ToLower(response.Header.Get("Content-Type")),
		IsFramed: response.ContentLength >= 0 || len(response.TransferEncoding) > 0 || response.ProtoMajor > 1 ||
			response.Uncompressed,
	}
	size, err := io.CopyBuffer(recording, io.LimitReader(response.Body, maxReply+1), make([]byte, readSize))
	response.Body = http.NoBody
	switch {
	case size > maxReply:
		return received{}, errTooLarge
	case err != nil:
		return received{}, err
	}
	r := received{body: files.Decode(recording.Body), contentType: recording.ContentType}
	if response.StatusCode/100 == 2 {
		r.stream = stream.Read(recording)
	}
	if r.stream != nil && r.stream.Reply != nil {
		r.body = r.stream.Reply
	}
	return r, nil
}

// followOnSameServer refuses a redirect that would hand a key to another
// server, or turn a POST into a GET.
func followOnSameServer(next *http.Request, via []*http.Request) error {
	first := via[0]
	if next.URL.Host != first.URL.Host || next.URL.Scheme != first.URL.Scheme || next.Method != first.Method ||
		len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	switch {
	case errors.Is(err, errTooLarge), errors.Is(err, errRejected):
		return false, nil
	case err == nil:
		failed := attemptIn(ctx).fault
		return failed != nil && failed.isTransient(), nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

// retryWait is what the server asks for, or else doubles with jitter, so that
// calls which failed together do not return together.
func retryWait(first, longest time.Duration, retries int, response *http.Response) time.Duration {
	if response != nil {
		if seconds, isAsked := attemptIn(response.Request.Context()).fault.askedWait(); isAsked {
			return time.Duration(min(seconds, longest.Seconds()) * float64(time.Second))
		}
	}
	wait := retryablehttp.DefaultBackoff(first, longest, retries, nil)
	return wait - rand.N(wait/2+1)
}
