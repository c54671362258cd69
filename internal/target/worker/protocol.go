package worker

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/safetext"
)

const (
	maxLine  = 64 << 20
	maxTrace = 8 << 10
)

// Users' workers read and write these keys, which docs/reference/functions.md lists: add, but never rename.
type (
	request struct {
		Call     int64  `json:"call"`
		Function string `json:"function,omitzero"`
		Input    any    `json:"input"`
		Context  any    `json:"context"`
	}
	// A message says whether a worker has loaded, or answers a call.
	message struct {
		Ready *bool          `json:"ready"`
		Call  int64          `json:"call"`
		Value jsontext.Value `json:"value"`
		Error jsontext.Value `json:"error"`
		// IgnoresContext comes with Ready, and Assertion with an Error.
		IgnoresContext bool   `json:"ignores_context"`
		Assertion      string `json:"assertion"`
	}
)

// failure returns the error that a message tells of, or nil.
func (m message) failure() error {
	switch {
	case m.Error != nil && m.Error.Kind() != 'n':
		// Half a secret could not be found after the cut.
		trace := safetext.Mask(rows.Text(m.Error))
		if len(trace) > maxTrace {
			trace = trace[:maxTrace] + "…"
		}
		if trace = strings.TrimSpace(strings.ToValidUTF8(trace, "")); trace != "" {
			return errors.New(trace)
		}
		return errors.New("the worker gave an empty error")
	case m.Call == loading && !*m.Ready:
		return errors.New("the worker said that it is not ready")
	case m.Call != loading && m.Value == nil:
		return errors.New("the worker's reply has neither value nor error")
	}
	return nil
}

// What an inbox may await, besides the reply to a call. Calls count from 1.
const (
	loading = 0
	nothing = -1
)

// An inbox is a worker's stdout. It picks out the one message that is awaited, and logs every other line.
type inbox struct {
	awaited atomic.Int64
	// messages has room for the one that is awaited.
	messages   chan message
	log        io.Writer
	unfinished []byte
}

func (in *inbox) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		in.unfinished = append(in.unfinished, piece...)
		switch {
		case len(in.unfinished) > maxLine:
			if call := in.awaited.Swap(nothing); call != nothing {
				in.messages <- message{Call: call, Error: rows.Encode("the worker wrote a line of over 64 MiB")}
			}
			in.unfinished = nil
		case piece[len(piece)-1] == '\n':
			in.take(in.unfinished)
			in.unfinished = in.unfinished[:0]
		}
	}
	return len(p), nil
}

func (in *inbox) take(line []byte) {
	if len(bytes.TrimSpace(line)) == 0 {
		return
	}
	var m message
	isMessage := json.Unmarshal(line, &m, rows.Lenient) == nil && (m.Call > 0 || m.Call == loading && m.Ready != nil)
	if isMessage && in.awaited.CompareAndSwap(m.Call, nothing) {
		in.messages <- m
	} else {
		_, _ = in.log.Write(line) // A log takes everything.
	}
}
