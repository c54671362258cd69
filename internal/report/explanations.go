package report

import (
	"strings"

	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

// explanationQuotes returns the rubrics and reasons that a case's notes cut short or lack. whole may be nil.
func explanationQuotes(whole *scoring.Whole, judgeReason string, passed bool) (quotes []quote) {
	isOwed := addsToNotes(judgeReason, passed)
	if whole != nil {
		for _, e := range whole.Explanations {
			where, who := "", "Reason"
			if e.Turn > 0 {
				where = ", " + strings.ToLower(turnMark{number: e.Turn}.String())
			}
			if e.Rubric != "" {
				who = "Judge"
				quotes = append(quotes, quote{label: "Rubric" + where, text: e.Rubric, isWholeOnly: true})
			}
			isMain := isOwed && e.Reason == judgeReason
			isOwed = isOwed && !isMain
			if e.Reason != "" {
				quotes = append(quotes, quote{label: who + where, text: e.Reason, isWholeOnly: !isMain})
			}
		}
	}
	if isOwed {
		quotes = append(quotes, quote{label: "Judge", text: judgeReason})
	}
	return quotes
}

// addsToNotes reports whether a judge's reason needs a place of its own. A failure's notes hold an excerpt of it.
func addsToNotes(reason string, passed bool) bool {
	return reason != "" && (passed || safetext.Head(reason) != oneLine(reason))
}
