package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/argate/argate/internal/text/figure"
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

// describeScores gives each score of a case, and its earlier value if that differs.
func describeScores(now map[string]float64, before *scoring.Before) []string {
	return each(slices.Sorted(maps.Keys(now)), func(name string) string {
		if before != nil {
			if earlier, has := before.Scores[name]; has && earlier != now[name] {
				was, is := figure.Plain.Apart(earlier, now[name])
				return name + " " + is + " (was " + was + ")"
			}
		}
		return name + " " + figure.Plain.Format(now[name])
	})
}
