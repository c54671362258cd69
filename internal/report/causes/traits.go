package causes

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/parallel"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/scoring"
)

// A keyer returns the keys of one trait for the case at an index. Cases that have a key in common share the trait.
type keyer func(index int) []string

func errorKeys(e *scoring.Evaluation, cases []*scoring.Outcome) keyer {
	causes := map[string]string{}
	for _, group := range slices.Backward(e.Errors) { // The largest group has the last word.
		for _, id := range group.CaseIDs {
			causes[id] = group.Cause
		}
	}
	return func(i int) []string {
		if cause, ok := causes[cases[i].ID]; ok && cases[i].Status != scoring.StatusFailed {
			return []string{cause}
		}
		return nil
	}
}

// answerKeys gives near-identical answers one key. A shape that several have in full stays
// apart from those that resemble it, as the one word in which they differ may be the cause.
func answerKeys(cases []*scoring.Outcome) keyer {
	answers, counts := wrongAnswers(cases), map[string]int{}
	for _, a := range answers {
		if a != nil {
			counts[a.now.key]++
		}
	}
	keys, known := make([][]string, len(cases)), catalogue{}
	for i, a := range answers {
		if a == nil {
			continue
		}
		// A form that the answer had when it passed does not explain why it fails.
		switch now, before := a.now, a.before; {
		case now.key == before.key && now.key != "":
		case counts[now.key] >= fewestAlike:
			keys[i] = []string{now.key}
		case !now.resembles(before):
			keys[i] = []string{known.match(now).key}
		}
	}
	return func(i int) []string { return keys[i] }
}

// A wrongAnswer is the shape of a case's answer, and of its last one that passed.
type wrongAnswer struct{ now, before shape }

// wrongAnswers works on every core, and has nil for a case with no wrong answer.
func wrongAnswers(cases []*scoring.Outcome) []*wrongAnswer {
	answers := make([]*wrongAnswer, len(cases))
	parallel.Each(len(cases), func(i int) {
		if c := cases[i]; hasWrongAnswer(c) {
			answers[i] = &wrongAnswer{shapeOf(c.Excerpt), shapeOf(lastPassing(c))}
		}
	})
	return answers
}

// hasWrongAnswer is false for a case that has no text, or that failed only on caps.
func hasWrongAnswer(c *scoring.Outcome) bool {
	hasText := c.Excerpt != "" || c.Whole != nil && c.Whole.Response != nil
	return c.Status == scoring.StatusFailed && hasText && slices.ContainsFunc(c.Notes, func(note string) bool {
		return !strings.Contains(note, aboveCap) && !strings.Contains(note, " is capped at ")
	})
}

func lastPassing(c *scoring.Outcome) string {
	if b := c.Before; b != nil && (b.ExcerptPassed || b.Passes == b.Trials) {
		return b.Excerpt
	}
	return ""
}

const aboveCap = " is above the cap of "

var (
	// expectation matches a note up to what was found instead, or up to a judge's reason.
	expectation = lazyregexp.New(`^((?:[^"]|"(?:[^"\\]|\\.)*")*?)(?:, got |; the first is |( failed "(?:[^"\\]|` +
		`\\.)*"): )`)
	measurement = lazyregexp.New(` \$?\d[\d.,]*( ms| s)?` + aboveCap)
)

// checkKeys names each check that a case failed: its note, without what is particular to the answer.
func checkKeys(c *scoring.Outcome) (keys []string) {
	if c.Status != scoring.StatusFailed {
		return nil
	}
	for _, note := range c.Notes {
		if strings.Contains(note, aboveCap) {
			note = measurement.ReplaceAllString(note, aboveCap)
		} else if strings.Contains(note, ", got ") || strings.Contains(note, `": `) || strings.Contains(note, "; ") {
			if parts := expectation.FindStringSubmatch(note); parts != nil {
				note = parts[1] + parts[2]
			}
		}
		keys = append(keys, note)
	}
	return keys
}

// requestKeys are the place of each change, a line break, and the shapes of its two sides.
func requestKeys(c *scoring.Outcome) (keys []string) {
	if c.Requests == nil {
		return nil
	}
	for _, change := range c.Requests.Changes {
		keys = append(keys, change.Where+"\n"+shapeOf(change.Recorded).key+"\n"+shapeOf(change.Now).key)
	}
	return keys
}

// tagKeys keeps the tags whose cases are in the list at least twice as often as other cases are.
func tagKeys(e *scoring.Evaluation, cases []*scoring.Outcome) keyer {
	listed, isTelling := map[string]int{}, map[string]bool{}
	for _, c := range cases {
		for _, tag := range c.Tags {
			listed[tag]++
		}
	}
	for _, tag := range e.Summary.TagSummaries {
		with, others := listed[tag.Tag], len(e.Cases)-tag.TotalCases
		isTelling[tag.Tag] = others > 0 && with*others >= 2*(len(cases)-with)*tag.TotalCases
	}
	return func(i int) []string {
		return slices.DeleteFunc(slices.Clone(cases[i].Tags), func(tag string) bool { return !isTelling[tag] })
	}
}
