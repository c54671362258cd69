package report

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/text/worddiff"
	"github.com/argate/argate/scoring"
)

// transcriptQuotes sets a transcript against an earlier one, which may be empty.
// What both have stands once.
func transcriptQuotes(before, now []scoring.Utterance) (quotes []quote) {
	done := 0
	if len(before) > 0 {
		key := func(u scoring.Utterance) string { return speaker(u) + "\n" + u.Text }
		for _, d := range worddiff.Lists(each(before, key), each(now, key)) {
			quotes = append(quotes, each(now[done:d.New.Start], utteranceQuote)...)
			quotes = append(quotes, changedQuotes(before[d.Old.Start:d.Old.End], now[d.New.Start:d.New.End])...)
			done = d.New.End
		}
	}
	return append(quotes, each(now[done:], utteranceQuote)...)
}

// stoppedCalling is for a case with no transcript. It tells one that made none of its
// earlier calls from one whose transcript was not recorded, or not kept.
func stoppedCalling(c *scoring.Outcome, earlier []scoring.Utterance) bool {
	isKept := c.Whole != nil || !mayBeCut(c.Excerpt)
	return c.Status == scoring.StatusFailed && isKept && !slices.ContainsFunc(earlier, func(u scoring.Utterance) bool { return u.Role != "call" })
}

func speaker(u scoring.Utterance) string { return strings.TrimSpace(u.Role + " " + u.Tool) }

func utteranceQuote(u scoring.Utterance) quote {
	return quote{label: speaker(u), text: u.Text, isTranscript: true}.inBrief()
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
		quotes = append(quotes, sideBySide(labelled(gone[at], "before"), labelled(u, "now"))...)
		gone = gone[at+1:]
	}
	addAlone("only before", removedWords, gone...)
	return quotes
}
