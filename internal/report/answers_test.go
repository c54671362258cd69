package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// talk returns a trial from lines such as "user: hello".
func talk(response string, lines ...string) *scoring.Whole {
	whole := &scoring.Whole{Response: &response}
	for _, line := range lines {
		who, text, _ := strings.Cut(line, ": ")
		role, tool, _ := strings.Cut(who, " ")
		whole.Transcript = append(whole.Transcript, scoring.Utterance{Role: role, Tool: tool, Text: text})
	}
	return whole
}

func TestBeforeAnswersTheSameTurn(t *testing.T) {
	earlier := talk("B", "user: 1", "assistant: <think>hm</think>A", "user: 2", "assistant: B")
	for name, c := range map[string]struct {
		note        string
		before, now *scoring.Whole
		want        string
	}{
		"first turn": {"turn 1: x", earlier, talk("X", "user: 1", "assistant: X", "user: 2", "assistant: B"),
			"A"},
		"last turn": {"turn 2: x", earlier, talk("X", "user: 1", "assistant: A", "user: 2", "assistant: X"),
			"B"},
		"same twice, first": {"turn 1: x", earlier, talk("X", "user: 1", "assistant: X", "user: 2", "assistant: X"),
			"A"},
		"same twice, last": {"turn 2: x", earlier, talk("X", "user: 1", "assistant: X", "user: 2", "assistant: X"),
			"B"},
		"ended early": {"turn 1: x", earlier, talk("X", "user: 1", "assistant: X"), "A"},
		"example added": {"turn 1: x", earlier,
			talk("X", "user: 0", "assistant: E", "user: 1", "assistant: X", "user: 2", "assistant: B"), "A"},
		"reworded": {"turn 1: x", earlier, talk("X", "user: one", "assistant: X", "user: 2", "assistant: B"),
			"A"},
		"new turn": {"turn 1: x", earlier,
			talk("X", "user: 0", "assistant: X", "user: 1", "assistant: A", "user: 2", "assistant: B"), ""},
		"before not kept":     {"turn 1: x", nil, talk("X", "user: 1", "assistant: X", "user: 2", "assistant: B"), ""},
		"nothing kept, first": {"turn 1: x", nil, nil, ""},
		"nothing kept, last":  {"turn 2: x", nil, nil, "B"},
		"no conversation":     {"x", earlier, talk("A", "user: 1", "assistant: A", "user: 2"), "B"},
	} {
		run := &scoring.Evaluation{Cases: []scoring.Outcome{{
			Notes: []string{c.note}, Whole: c.now, Before: &scoring.Before{Excerpt: "B", Whole: c.before},
			Spec: &spec.Case{Turns: make([]spec.Case, 2)},
		}}}
		if got := withTurnsMatched(run).Cases[0].Before.Excerpt; got != c.want {
			t.Errorf("%s: Before is %q, want %q", name, got, c.want)
		}
		if run.Cases[0].Before.Excerpt != "B" || *earlier.Response != "B" {
			t.Errorf("%s: the run was changed", name)
		}
	}
}

func TestQuotesMarkWhatChanged(t *testing.T) {
	for name, c := range map[string]struct {
		before, now *scoring.Whole
		excerpt     string
		want        []string
	}{
		"part of a phrase": {talk("within 30 days"), talk("within 14 days"), "",
			[]string{"Before: within [-30-] days", "Now: within {+14+} days"}},
		"around a phrase": {talk("so it is, all 30 days now"), talk("so it is"), "",
			[]string{"Before: so it is[-, all 30 days now-]", "Now: so it is"}},
		"a removal between changes": {
			talk("x a b gone c d x"), talk("y a b c d y"), "",
			[]string{"Before: [-x-] a b [-gone-] c d [-x-]", "Now: {+y+} a b c d {+y+}"},
		},
		"white space": {talk("a\nb"), talk("a b"), "",
			[]string{"Before: a\nb", "Now (only white space differs): a b"}},
		"cut excerpts": {nil, nil, "a … z", []string{"Before: a … z", "Now: a … z"}},
		"calls": {
			talk("ok", "call a: x 1", "call b: y", "call c: z"), talk("ok", "call a: x 2", "call c: z", "call d: w"),
			"",
			[]string{"Response (unchanged): ok", "call a (before): x [-1-]", "call a (now): x {+2+}",
				"call b (only before): [-y-]", "call c: z", "call d (only now): {+w+}"},
		},
		"stopped calling": {talk("ok", "call a: x"), nil, "ok",
			[]string{"Response (unchanged): ok", "call a (only before): [-x-]"}},
		"calls not kept": {talk("a b z", "call a: x"), nil, "a … z",
			[]string{"Before: a [-b-] z", "Now: a {+…+} z"}},
		"transcript not kept": {talk("ok", "user: hi", "call a: x"), nil, "ok", []string{"Response (unchanged): ok"}},
	} {
		got := each(caseQuotes(&scoring.Outcome{
			Status: scoring.StatusFailed, Excerpt: c.excerpt, Whole: c.now,
			Spec:   &spec.Case{ExpectedAll: []string{"30 days"}},
			Before: &scoring.Before{Excerpt: c.excerpt, Whole: c.before},
		}), func(q quote) string { return q.label + ": " + wordDiff(q) })
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestBriefQuotesKeepAChangedCallBesideItsPair(t *testing.T) {
	before, now := talk("", "call a: 1", "call b: 1", "call c: 1"), talk("", "user: hi", "call b: 2", "call c: 2")
	got := each(item{quotes: transcriptQuotes(before.Transcript, now.Transcript)}.briefQuotes(), func(q quote) string {
		return q.label
	})
	if want := []string{"call a (only before)", "call b (before)", "call b (now)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
