package scoring

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/argate/argate/internal/text/safetext"
)

const (
	// mostTranscriptBytes is how much of a transcript is kept. A longer one loses its middle.
	mostTranscriptBytes = 256 << 10
	// wholesBudget bounds a run's memory and its report. See [wholeShares].
	wholesBudget = 32 << 20
	// In a larger suite, answers that passed would be most of the report and of the memory.
	mostCasesKeptWhole = 5000
)

// A Whole is a trial's text with its line breaks, uncut up to 64 KiB a text, and
// with secrets masked.
type Whole struct {
	// Input is empty when the case's excerpt of it is all there is.
	Input string `json:"input,omitzero"`
	// Response is nil when the trial gave none, and may be empty.
	Response   *string     `json:"response,omitzero"`
	Transcript []Utterance `json:"transcript,omitempty"`
	// Trace is that of the exception which the target or a check raised.
	Trace string `json:"trace,omitzero"`
}

// An Utterance is one message or tool call of a transcript.
type Utterance struct {
	// Role is a [Message]'s, "call" for a tool call, or "omitted" where some are left out.
	Role string `json:"role"`
	// Tool names the tool that is called, or whose result this is.
	Tool string `json:"tool,omitzero"`
	Text string `json:"text"`
}

// wholeShares decides which Wholes a run keeps. Those that failed share one
// budget equally among the failing cases, so that a few failures in a large
// suite stay whole. Those that passed share another among all cases.
//
// The counts only grow, so what does not fit on arrival would not fit at the
// end, and the order of arrival does not show.
type wholeShares struct{ cases, failing atomic.Int64 }

// room returns how many bytes the Whole of a trial may have.
func (s *wholeShares) room(status Status) int {
	if status != StatusPassed {
		return wholesBudget / int(max(s.failing.Load(), 1))
	}
	if cases := s.cases.Load(); cases <= mostCasesKeptWhole {
		return wholesBudget / int(cases)
	}
	return 0
}

// within returns w, or nil if it has more than room bytes.
func (w *Whole) within(room int) *Whole {
	if w == nil || room == 0 {
		return nil
	}
	room -= len(w.Input) + len(w.Trace)
	if w.Response != nil {
		room -= len(*w.Response)
	}
	for _, u := range w.Transcript {
		room -= len(u.Text)
	}
	if room < 0 {
		return nil
	}
	return w
}

// wholeOf returns nil when the excerpts of the answer and the input say it all.
func wholeOf(r *Result, t *trial, excerpt, input string) *Whole {
	a, w := t.answer, Whole{Transcript: transcriptOf(r), Trace: t.trace}
	if whole := safetext.Whole(input); whole != "" && strings.TrimSpace(whole) != safetext.Head(input) {
		w.Input = whole
	}
	isCut := false
	if a.text != "" || a.exists && r.Error == "" {
		w.Response = new(safetext.Whole(a.text))
		isCut = excerpt == "" || strings.TrimSpace(*w.Response) != excerpt
	}
	if !isCut && w.Input == "" && w.Transcript == nil && w.Trace == "" {
		return nil
	}
	return &w
}

func transcriptOf(r *Result) (transcript []Utterance) {
	add := func(role, tool, text string) {
		transcript = append(transcript, Utterance{safetext.Head(role), safetext.Head(tool), safetext.Whole(text)})
	}
	addCalls := func(calls []ToolCall) {
		for _, call := range calls {
			add("call", call.Name, string(call.Arguments))
		}
	}
	for _, m := range r.Messages {
		if m.Content != "" || len(m.ToolCalls) == 0 {
			add(m.Role, m.Tool, m.Content)
		}
		addCalls(m.ToolCalls)
	}
	if r.listsCallsApart() {
		addCalls(r.ToolCalls)
	}
	return withoutMiddle(transcript)
}

// withoutMiddle keeps utterances from both ends in turn, while they fit.
func withoutMiddle(transcript []Utterance) []Utterance {
	const bytesBesideText = 64
	front, back := 0, len(transcript)
	for room := mostTranscriptBytes; front < back && room > 0; {
		next := front
		if front < len(transcript)-back {
			front++
		} else {
			back--
			next = back
		}
		room -= bytesBesideText + len(transcript[next].Text)
	}
	if front == back {
		return transcript
	}
	gap := Utterance{Role: "omitted", Text: fmt.Sprintf("%d messages and calls", back-front)}
	return slices.Concat(transcript[:front], []Utterance{gap}, transcript[back:])
}
