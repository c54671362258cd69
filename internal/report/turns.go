package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/text/reasoning"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

// A conversation that passed is known by its last answer, and one that failed by
// the first answer that failed. This file finds the earlier answer to that same turn.

// withTurnsMatched copies the run only if one of its cases needs another Before.
func withTurnsMatched(e *scoring.Evaluation) *scoring.Evaluation {
	matched := e
	for i := range e.Cases {
		before := sameTurnBefore(&e.Cases[i])
		if before == e.Cases[i].Before {
			continue
		}
		if matched == e {
			matched = new(*e)
			matched.Cases = slices.Clone(e.Cases)
		}
		matched.Cases[i].Before = before
	}
	return matched
}

// sameTurnBefore returns c.Before, or a copy with the answer to the turn that c
// quotes. The copy has no answer if that one was not kept.
func sameTurnBefore(c *scoring.Outcome) *scoring.Before {
	if c.Before == nil || !slices.ContainsFunc(c.Notes, namesTurn) {
		return c.Before
	}
	now, earlier := turnsOf(c.Whole), turnsOf(c.Before.Whole)
	quoted := quotedTurn(c, now)
	at := counterpart(now, quoted, earlier)
	isLast := c.Spec != nil && isFirstNoteOf(c, len(c.Spec.Turns))
	switch {
	case at >= 0:
		isLast = at == len(earlier)-1
	case quoted >= 0:
		isLast = quoted == len(now)-1 && len(earlier) == 0
	}
	if isLast {
		return c.Before
	}
	before := *c.Before
	before.Excerpt = ""
	if before.Whole != nil {
		before.Whole = &scoring.Whole{Input: before.Whole.Input, Transcript: before.Whole.Transcript}
	}
	if at >= 0 && len(earlier[at].answers) > 0 {
		before.Whole.Response = new(earlier[at].answer())
		before.Excerpt = safetext.Head(*before.Whole.Response)
	}
	return &before
}

// namesTurn reports whether a note is about one turn of a conversation.
func namesTurn(note string) bool {
	return strings.HasPrefix(note, "turn ") || strings.HasPrefix(note, "another turn: ")
}

func isFirstNoteOf(c *scoring.Outcome, turn int) bool {
	return strings.HasPrefix(c.Notes[0], fmt.Sprintf("turn %d:", turn))
}

// A turn is what the user said, and each thing that the assistant said to it.
type turn struct {
	question string
	answers  []string
}

func (t turn) answer() string {
	if len(t.answers) == 0 {
		return ""
	}
	return t.answers[len(t.answers)-1]
}

func turnsOf(whole *scoring.Whole) (turns []turn) {
	if whole == nil {
		return nil
	}
	for i, u := range whole.Transcript {
		switch {
		case u.Role == "user" && (i == 0 || whole.Transcript[i-1].Role != "user"):
			turns = append(turns, turn{question: u.Text})
		case u.Role == "omitted": // What follows may belong to another turn.
			turns = append(turns, turn{})
		case u.Role == "assistant" && len(turns) > 0:
			last := &turns[len(turns)-1]
			last.answers = append(last.answers, withoutReasoning(u.Text))
		}
	}
	return turns
}

func withoutReasoning(text string) string {
	answer, _ := reasoning.Answer(text)
	return strings.TrimSpace(answer)
}

// quotedTurn returns the turn that gave the case's response, or -1. Of several
// that gave the same one, it prefers the turn that the first note names.
func quotedTurn(c *scoring.Outcome, turns []turn) int {
	if c.Whole == nil || c.Whole.Response == nil {
		return -1
	}
	response, found := withoutReasoning(*c.Whole.Response), -1
	for i, t := range turns {
		if slices.Contains(t.answers, response) && (found < 0 || !isFirstNoteOf(c, found+1)) {
			found = i
		}
	}
	return found
}

// counterpart returns the earlier turn that asked what now[at] asks, or -1. If
// the question was reworded, it is the turn in the same place.
func counterpart(now []turn, at int, earlier []turn) int {
	if at < 0 || now[at].question == "" {
		return -1
	}
	asksSame := func(t turn) bool { return t.question == now[at].question }
	if at < len(earlier) && asksSame(earlier[at]) {
		return at
	}
	if same := slices.IndexFunc(earlier, asksSame); same >= 0 || len(earlier) != len(now) {
		return same
	}
	return at
}
