package replay

import (
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/argate/argate/internal/text/safetext"
)

type tapeKey struct{}

// WithTape returns a context whose requests through a [Transport] belong to a tape, which may be nil.
func WithTape(ctx context.Context, t *Tape) context.Context {
	return context.WithValue(ctx, tapeKey{}, t)
}

// A Transport answers a request from the tape in its context, or else sends it on and notes the reply.
type Transport struct {
	Next http.RoundTripper
	// Ignore matches what is left out of a request's values when it is compared.
	Ignore []*regexp.Regexp

	// spellings maps each key that was seen to its safetext.Values.
	spellings sync.Map
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	keys := t.learnKeys(r)
	tape, _ := r.Context().Value(tapeKey{}).(*Tape)
	if tape == nil || isInert(r) {
		return t.Next.RoundTrip(r)
	}
	r = r.Clone(r.Context())
	asked, err := readRequest(r, t.Ignore)
	if err != nil {
		return nil, errors.Join(err, r.Body.Close())
	}
	e := tape.begin(asked, keys)
	if e.reused != nil {
		return e.reused.response(r), r.Body.Close()
	}
	r.Header.Del("Accept-Encoding") // Next then asks for gzip, and undoes it.
	response, err := t.Next.RoundTrip(r)
	body := &tappedBody{tape: tape, entry: e, caller: r.Context()}
	if err != nil {
		body.note(nil, err)
		return nil, err
	}
	tape.update(func() {
		e.status, e.answered, e.reply.IsFramed = response.StatusCode, time.Now(), true
		e.reply.ContentType = strings.ToLower(response.Header.Get("Content-Type"))
	})
	if asked.api == "" && response.StatusCode < http.StatusBadRequest {
		body.note(nil, io.EOF) // It may be a large file, or a WebSocket.
	} else {
		body.ReadCloser, response.Body = response.Body, body
	}
	return response, nil
}

// learnKeys returns a request's keys in each spelling. One that is no mere stand-in is hidden from every output too.
func (t *Transport) learnKeys(r *http.Request) (all safetext.Values) {
	for _, key := range keysIn(r) {
		spellings, isKnown := t.spellings.Load(key)
		if !isKnown {
			safetext.LearnSent("", key)
			spellings = safetext.Values{}.With(key)
			t.spellings.Store(key, spellings)
		}
		all = append(all, spellings.(safetext.Values)...)
	}
	return all
}

func (x *Exchange) response(to *http.Request) *http.Response {
	return &http.Response{
		StatusCode: x.Status, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Request: to,
		Header: http.Header{"Content-Type": {x.ContentType}, "Content-Length": {strconv.Itoa(len(x.Body))}},
		Body:   io.NopCloser(strings.NewReader(x.Body)), ContentLength: int64(len(x.Body)),
	}
}

// A tappedBody notes each piece of a reply before the caller gets it, so a
// tape is never behind an app that has answered.
type tappedBody struct {
	io.ReadCloser
	tape   *Tape
	entry  *entry
	caller context.Context
}

func (b *tappedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.note(p[:n], err)
	return n, err
}

func (b *tappedBody) Close() error {
	b.note(nil, context.Canceled)
	return b.ReadCloser.Close()
}

// note adds a piece of the reply. Any error ends it.
func (b *tappedBody) note(piece []byte, err error) {
	b.tape.update(func() {
		e := b.entry
		if !e.ended.IsZero() {
			return
		}
		if e.isTooLarge = e.isTooLarge || len(e.reply.Body)+len(piece) > maxBody; !e.isTooLarge && len(piece) > 0 {
			_, _ = e.reply.Write(piece) // It only appends.
			e.heard = time.Now()
		}
		if err != nil {
			e.ended = time.Now()
		}
		if err != nil && !errors.Is(err, io.EOF) {
			e.err, e.isAbandoned = err, b.caller.Err() != nil || errors.Is(err, context.Canceled)
		}
	})
}
