package report

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/text/worddiff"
	"github.com/argate/argate/scoring"
)

// A turnMark places a quote in a conversation. Its number counts from 1, and is 0 outside the turns.
type turnMark struct {
	number int
	failed bool
}

func (m turnMark) String() string {
	if m.number == 0 {
		return "Outside the numbered turns"
	}
	return "Turn " + strconv.Itoa(m.number)
}

// hasTurns reports whether some quotes are of more than one turn, and so need their numbers.
func hasTurns(quotes []quote) bool {
	return slices.ContainsFunc(quotes, func(q quote) bool { return q.turn.number > 1 })
}

// transcriptLabel is for a format that has no heading for a turn.
func transcriptLabel(q quote, isNumbered bool) string {
	where := "Transcript"
	if isNumbered && q.turn.number > 0 {
		where = q.turn.String()
	}
	if isNumbered && q.turn.failed {
		where += " (failed)"
	}
	return where + ": " + q.label
}

func lastTurn(transcript []scoring.Utterance) (last int) {
	for _, u := range transcript {
		last = max(last, u.Turn)
	}
	return last
}

// numbered returns a case's transcript with its turns. Where scoring gave none, one starts wherever the user
// speaks, and the turn that failed is the one whose answer was checked. Past a gap, the count is not known.
func numbered(c *scoring.Outcome) []scoring.Utterance {
	if c.Whole == nil {
		return nil
	}
	if lastTurn(c.Whole.Transcript) > 0 {
		return c.Whole.Transcript
	}
	transcript, turn, failed := slices.Clone(c.Whole.Transcript), 0, 0
	if c.Status == scoring.StatusFailed && len(c.Notes) > 0 {
		failed = quotedTurn(c, turnsOf(c.Whole)) + 1
	}
	for i, u := range transcript {
		if u.Role == "omitted" {
			break
		}
		if u.Role == "user" && (i == 0 || transcript[i-1].Role != "user") {
			turn++
		}
		transcript[i].Turn, transcript[i].Failed = turn, turn > 0 && turn == failed
	}
	return transcript
}

// transcriptQuotes sets a transcript against an earlier one, which may be empty.
// What both have stands once.
func transcriptQuotes(before, now []scoring.Utterance) (quotes []quote) {
	done := 0
	if len(before) > 0 {
		for _, d := range worddiff.Lists(each(before, utteranceKey), each(now, utteranceKey)) {
			quotes = append(quotes, each(now[done:d.New.Start], utteranceQuote)...)
			quotes = append(quotes, changedQuotes(before[d.Old.Start:d.Old.End], now[d.New.Start:d.New.End])...)
			done = d.New.End
		}
	}
	quotes = append(quotes, each(now[done:], utteranceQuote)...)
	failed := map[int]bool{}
	for _, u := range now {
		failed[u.Turn] = u.Failed && u.Turn > 0
	}
	for i := range quotes { // What was said only before stands in the turn as it went now.
		quotes[i].turn.failed = quotes[i].turn.failed || failed[quotes[i].turn.number]
	}
	return quotes
}

// utteranceKey ignores the spacing of a call's arguments, which a results file does not keep.
func utteranceKey(u scoring.Utterance) string {
	var compact bytes.Buffer
	if u.Role == "call" && json.Compact(&compact, []byte(u.Text)) == nil {
		return speaker(u) + "\n" + compact.String()
	}
	return speaker(u) + "\n" + u.Text
}

// stoppedCalling is for a case with no transcript. It tells one that made none of its
// earlier calls from one whose transcript was not recorded, or not kept.
func stoppedCalling(c *scoring.Outcome, earlier []scoring.Utterance) bool {
	isKept := c.Whole != nil || !mayBeCut(c.Excerpt)
	return c.Status == scoring.StatusFailed && isKept && !slices.ContainsFunc(earlier, func(u scoring.Utterance) bool {
		return u.Role != "call"
	})
}

func speaker(u scoring.Utterance) string { return strings.TrimSpace(u.Role + " " + u.Tool) }

func utteranceQuote(u scoring.Utterance) quote {
	return quote{label: speaker(u), text: u.Text, isTranscript: true, turn: turnMark{u.Turn, u.Failed}}.inBrief()
}

// changedQuotes pairs each new utterance with the next old one of the same speaker.
func changedQuotes(gone, come []scoring.Utterance) (quotes []quote) {
	labelled := func(u scoring.Utterance, when string) quote {
		q := utteranceQuote(u)
		q.label += " (" + when + ")"
		q.isChangedCall = u.Role == "call"
		return q
	}
	addAlone := func(when string, kind changeKind, utterances ...scoring.Utterance) {
		for _, u := range utterances {
			quotes = append(quotes, labelled(u, when).markedAs(kind))
		}
	}
	for _, u := range come {
		at := slices.IndexFunc(gone, func(old scoring.Utterance) bool { return speaker(old) == speaker(u) })
		if at < 0 {
			addAlone("only now", addedWords, u)
			continue
		}
		addAlone("only before", removedWords, gone[:at]...)
		old, current := labelled(gone[at], "before"), labelled(u, "now")
		old.turn = current.turn
		quotes = append(quotes, sideBySide(old, current)...)
		gone = gone[at+1:]
	}
	addAlone("only before", removedWords, gone...)
	return quotes
}
