package scoring

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/argate/argate/internal/text/problem"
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
	// Explanations are those that the trial's notes cut short, or lack.
	Explanations []Explanation `json:"explanations,omitempty"`
}

// An Explanation is why a judge, a check or the result itself gave its verdict.
type Explanation struct {
	// Turn counts from 1, and is 0 for the whole trial.
	Turn int `json:"turn,omitzero"`
	// Rubric is what a judge was asked, if it was a judge.
	Rubric string `json:"rubric,omitzero"`
	Reason string `json:"reason"`
}

// explain keeps a rubric and a reason, unless a note has room for both.
func (t *trial) explain(rubric, reason string) {
	e := Explanation{Rubric: safetext.Whole(rubric), Reason: safetext.Whole(reason)}
	if problem.Quote(rubric) != strconv.Quote(e.Rubric) || safetext.Head(reason) != strings.TrimSpace(e.Reason) {
		t.explanations = append(t.explanations, e)
	}
}

// An Utterance is one message or tool call of a transcript.
type Utterance struct {
	// Role is a [Message]'s, "call" for a tool call, or "omitted" where some are left out.
	Role string `json:"role"`
	// Tool names the tool that is called, or whose result this is.
	Tool string `json:"tool,omitzero"`
	Text string `json:"text"`
	// Turn is the turn of the case that this belongs to, from 1. It is 0 outside them, and in a case without turns.
	Turn int `json:"turn,omitzero"`
	// Failed says that this is part of an exchange that failed.
	Failed bool `json:"failed,omitzero"`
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
	for _, e := range w.Explanations {
		room -= len(e.Rubric) + len(e.Reason)
	}
	if room < 0 {
		return nil
	}
	return w
}

// wholeOf returns nil when the excerpts of the answer and the input say it all.
func wholeOf(r *Result, t *trial, excerpt, input string) *Whole {
	a, w := t.answer, Whole{Transcript: transcriptOf(r, t.exchanges), Trace: t.trace, Explanations: t.explanations}
	if whole := safetext.Whole(input); whole != "" && strings.TrimSpace(whole) != safetext.Head(input) {
		w.Input = whole
	}
	isCut := false
	if a.text != "" || a.exists && r.Error == "" {
		w.Response = new(safetext.Whole(a.text))
		isCut = excerpt == "" || strings.TrimSpace(*w.Response) != excerpt
	}
	if !isCut && w.Input == "" && w.Transcript == nil && w.Trace == "" && w.Explanations == nil {
		return nil
	}
	return &w
}

func transcriptOf(r *Result, exchanges map[int]exchangeVerdict) (transcript []Utterance) {
	var in exchangeVerdict
	add := func(role, tool, text string) {
		transcript = append(transcript, Utterance{
			Role: safetext.Head(role), Tool: safetext.Head(tool), Text: safetext.Whole(text),
			Turn: in.turn, Failed: in.failed,
		})
	}
	addCalls := func(calls []ToolCall) {
		for _, call := range calls {
			add("call", call.Name, string(call.Arguments))
		}
	}
	for i, m := range r.Messages {
		if next, starts := exchanges[i]; starts {
			in = next
		}
		if m.Content != "" || len(m.ToolCalls) == 0 {
			add(m.Role, m.Tool, m.Content)
		}
		addCalls(m.ToolCalls)
	}
	if r.listsCallsApart() {
		if len(exchanges) > 1 { // They belong to no known turn.
			in = exchangeVerdict{}
		}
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
