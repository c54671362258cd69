package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/argate/argate/internal/evaluate/variants"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// answersItem always passes: a case that a variant fails is no fault for CI to show.
func answersItem(c *variants.Case) item {
	it := item{name: c.ID, description: c.Description, tags: c.Tags, status: scoring.StatusPassed, hidesStatus: true}
	if c.Critical {
		it.labels = append(it.labels, "critical")
	}
	passed, input := 0, ""
	for _, a := range c.Answers {
		if a.Status == scoring.StatusPassed {
			passed++
		} else if len(a.Notes) > 0 {
			it.notes = append(it.notes, problem.Quote(a.Variant)+": "+a.Notes[0])
		}
		if a.Whole != nil {
			input = cmp.Or(input, a.Whole.Input)
		}
	}
	it.labels = append(it.labels, fmt.Sprintf("%d of %d variants passed", passed, len(c.Answers)))
	if input = cmp.Or(input, c.Input); input != "" {
		it.quotes = append(it.quotes, quote{label: "Input", text: input}.inBrief())
	}
	transcripts := each(c.Answers, func(a variants.Answer) []scoring.Utterance {
		return numbered(&scoring.Outcome{Status: a.Status, Notes: a.Notes, Whole: a.Whole})
	})
	it.quotes = slices.Concat(it.quotes, answersToOneTurn(c, transcripts), turnsSideBySide(c, transcripts))
	return it
}

// answersToOneTurn quotes every variant at the first turn that any of them failed, or else at its own answer.
func answersToOneTurn(c *variants.Case, transcripts [][]scoring.Utterance) (quotes []quote) {
	all, failed := slices.Concat(transcripts...), 0
	for _, u := range all {
		if u.Failed && u.Turn > 0 && (failed == 0 || u.Turn < failed) {
			failed = u.Turn
		}
	}
	for i, a := range c.Answers {
		label := variantName(a) + " " + string(a.Status)
		if a.Trials > 1 {
			label = fmt.Sprintf("%s passed %d of %d", variantName(a), a.Passes, a.Trials)
		}
		excerpt, whole := a.Excerpt, a.Whole
		if failed > 0 && lastTurn(all) > 1 && len(transcripts[i]) > 0 {
			label += fmt.Sprintf(" · answer to turn %d", failed)
			excerpt, whole = "", &scoring.Whole{Response: answerTo(failed, transcripts[i])}
		}
		answer, exists := answerQuote(label, excerpt, whole, c.Spec)
		if !exists {
			answer = quote{label: label, text: "(no text)"}
		}
		answer.paired, answer.scores = true, describeScores(a.Scores, nil)
		answer.parts = explanationQuotes(a.Whole, "", false)
		quotes = append(quotes, answer)
	}
	return quotes
}

// variantName is whole, since variants' names often differ only in their last part.
func variantName(a variants.Answer) string { return fmt.Sprintf("%q", a.Variant) }

// answerTo returns the last thing that the assistant said in a turn, or nil.
func answerTo(turn int, transcript []scoring.Utterance) *string {
	for _, u := range slices.Backward(transcript) {
		if u.Turn == turn && u.Role == "assistant" {
			return new(withoutReasoning(u.Text))
		}
	}
	return nil
}

// turnsSideBySide gives each turn a column for each variant. It is empty if there is only one answer to each.
func turnsSideBySide(c *variants.Case, transcripts [][]scoring.Utterance) (quotes []quote) {
	all := slices.Concat(transcripts...)
	last := lastTurn(all)
	if last <= 1 && !slices.ContainsFunc(all, func(u scoring.Utterance) bool { return u.Role == "call" }) {
		return nil
	}
	for turn := 1; turn <= last; turn++ {
		quotes = append(quotes,
			turnSideBySide(c, transcripts, turn, func(u scoring.Utterance) bool { return u.Turn == turn })...)
	}
	isLooseCall := func(u scoring.Utterance) bool { return u.Turn == 0 && u.Role == "call" }
	return append(quotes, turnSideBySide(c, transcripts, 0, isLooseCall)...)
}

// turnSideBySide quotes the question once, if every variant that came so far was asked the same.
func turnSideBySide(
	c *variants.Case, transcripts [][]scoring.Utterance, turn int, isOfTurn func(scoring.Utterance) bool,
) (quotes []quote) {
	columns := each(transcripts, func(transcript []scoring.Utterance) []scoring.Utterance {
		return slices.DeleteFunc(slices.Clone(transcript), func(u scoring.Utterance) bool { return !isOfTurn(u) })
	})
	said := slices.Concat(columns...)
	if len(said) == 0 {
		return nil
	}
	mark := turnMark{turn, slices.ContainsFunc(said, func(u scoring.Utterance) bool { return u.Failed })}
	isAskedOnce := said[0].Role == "user" && !slices.ContainsFunc(columns, func(column []scoring.Utterance) bool {
		return len(column) > 0 && (column[0].Role != "user" || column[0].Text != said[0].Text)
	})
	if isAskedOnce {
		quotes = append(quotes, quote{label: "user", text: said[0].Text, isTranscript: true, turn: mark})
	}
	for i, column := range columns {
		q := quote{label: variantName(c.Answers[i]), isTranscript: true, paired: true, turn: mark}
		if len(column) > 0 && column[0].Failed {
			q.label += " failed here"
		}
		if len(column) > 0 && isAskedOnce {
			column = column[1:]
		}
		if q.parts = each(column, utteranceQuote); len(column) == 0 {
			q.text = "(nothing recorded)"
		}
		quotes = append(quotes, q)
	}
	return quotes
}
