package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

const (
	driftCause = " sent the same requests as recorded: the model has changed behind its name, " +
		"unless the code that reads its replies has"
	textNotKept  = "; showing where needs their text, which history.keep_answers shares"
	ignoreAdvice = "If some text differs in every run, as a date does, leave it out with replay.ignore"
)

// describeSavings is the part of a headline that says what a change touched, and what replay saved.
// It is empty unless the target replays.
func describeSavings(e *scoring.Evaluation) string {
	r := e.Replay
	if r == nil {
		return ""
	}
	resent := countCases(e, (*scoring.Outcome).IsResent)
	if r.Reused == 0 && countCases(e, func(c *scoring.Outcome) bool { return c.Requests != nil }) == 0 {
		return "nothing replayed"
	}
	text := "no case touched"
	if r.Touched > resent {
		text = figure.Count(r.Touched-resent, "case") + " touched"
	}
	if resent > 0 {
		text += fmt.Sprintf(", %d asked afresh", resent)
	}
	switch {
	case r.Reused == 0:
		return text + ", nothing replayed"
	case r.SavedUSD == nil:
		return text + ", " + figure.Count(r.Reused, "call") + " saved"
	}
	return text + ", " + figure.Count(r.Reused, "call") + " and " + figure.Dollars.Format(*r.SavedUSD) + " saved"
}

// replayRemarks say what a run could not measure, or why it reused nothing.
func replayRemarks(e *scoring.Evaluation) []string {
	switch r := e.Replay; {
	case r == nil:
		return nil
	case r.Touched == 0:
		return []string{"Latency was not measured, since every reply was replayed" + recordedTimes(e)}
	case hasReplays(e) && e.Summary.AvgLatencyMS != nil:
		live := figure.Count(r.Touched, "case")
		return []string{"Latency was measured only on the " + live + " that went to the model" + recordedTimes(e)}
	case r.Calls == 0 && !hasReplays(e) && e.Summary.ErrorTrials < e.Summary.TotalTrials:
		return []string{"No model call came through argate, so nothing can be replayed. The app does not seem to use " +
			"OPENAI_BASE_URL or ANTHROPIC_BASE_URL; name the variable that it reads in replay.variables, " +
			"or use replay.depends_on"}
	case r.Reused == 0 && !r.Fresh && countCases(e, (*scoring.Outcome).ChangedRequests) > 0:
		return commonestChange(e)
	}
	return nil
}

// recordedTimes explains the figures of any rule on latency.
func recordedTimes(e *scoring.Evaluation) string {
	if !slices.ContainsFunc(e.Findings, func(f scoring.Finding) bool { return strings.Contains(f.Rule, "_latency_") }) {
		return ""
	}
	return "; its rules take a replay's time as recorded"
}

func hasReplays(e *scoring.Evaluation) bool {
	return slices.ContainsFunc(e.Cases, func(c scoring.Outcome) bool { return c.Replays.Trials > 0 })
}

// latencyChange is nil for a run that replays, as the latency of some cases is not the suite's.
func latencyChange(e *scoring.Evaluation) *scoring.Change {
	if hasReplays(e) {
		return nil
	}
	return e.Comparison.AvgLatencyMS
}

// commonestChange quotes the place at which most cases' requests differ from the recorded ones.
func commonestChange(e *scoring.Evaluation) []string {
	counts, shown := map[string]int{}, scoring.RequestChange{}
	for i := range e.Cases {
		seen := map[string]bool{}
		for _, change := range requestChanges(&e.Cases[i]) {
			if !seen[change.Where] {
				seen[change.Where] = true
				counts[change.Where]++
			}
			if counts[change.Where] > counts[shown.Where] {
				shown = change
			}
		}
	}
	if len(counts) == 0 {
		return []string{"No reply could be reused, as the requests differ" + textNotKept, ignoreAdvice}
	}
	sides := sideBySide(quote{text: shown.Recorded}.inBrief(), quote{text: shown.Now}.inBrief())
	return []string{
		fmt.Sprintf("No reply could be reused. The requests of %s differ at %s: recorded %s, now %s",
			figure.Count(counts[shown.Where], "case"), problem.Quote(shown.Where),
			strconv.Quote(sides[0].line()), strconv.Quote(sides[1].line())),
		ignoreAdvice,
	}
}

// describeDrift clears the commit of what broke on the very requests that were recorded.
func describeDrift(e *scoring.Evaluation) []string {
	if e.Replay == nil || e.Comparison == nil {
		return nil
	}
	fates := fatesOf(e.Comparison)
	drifted := countCases(e, func(c *scoring.Outcome) bool {
		return c.IsResent() && groupOf(e, c, fates[c.ID], false) == brokenGroup
	})
	switch {
	case drifted > 0:
		return []string{figure.Count(drifted, "broken case") + driftCause}
	case len(e.Comparison.Broken) == 0 && failsOn(e, "allowed_regression") &&
		countCases(e, (*scoring.Outcome).IsResent) == len(e.Cases):
		return []string{"Every case" + driftCause}
	}
	return nil
}

func driftOfCase(c *scoring.Outcome, fate string) []string {
	if fate != "broken" || !c.IsResent() {
		return nil
	}
	return []string{"It" + driftCause}
}

// replayNotes say what a case's recording shows about the cause of its failure.
func replayNotes(c *scoring.Outcome, fate string) []string {
	switch {
	case c.Status != scoring.StatusFailed:
		return nil
	case c.Replays.Passes < c.Replays.PassedBefore:
		return []string{"It passed on the very same replies when they were recorded, " +
			"so the cause is in the app's own code or in the checks"}
	case c.IsResent() && fate == "broken":
		return []string{"Its requests are the same as recorded"}
	case c.ChangedRequests() && len(c.Requests.Changes) == 0 && fate == "broken":
		return []string{"Its requests differ from the recorded ones" + textNotKept}
	}
	return nil
}

func requestChanges(c *scoring.Outcome) []scoring.RequestChange {
	if c.Requests == nil {
		return nil
	}
	return c.Requests.Changes
}

// requestQuotes sets the changed lines of a case's request beside the recorded ones.
func requestQuotes(c *scoring.Outcome) (quotes []quote) {
	for _, change := range requestChanges(c) {
		side := func(when, text string) quote {
			return quote{label: "Request " + change.Where + " (" + when + ")", text: text, isRequest: true}.inBrief()
		}
		switch {
		case change.Recorded == "":
			quotes = append(quotes, side("added", change.Now).markedAs(addedWords))
		case change.Now == "":
			quotes = append(quotes, side("removed", change.Recorded).markedAs(removedWords))
		default:
			quotes = append(quotes, sideBySide(side("recorded", change.Recorded), side("now", change.Now))...)
		}
	}
	return quotes
}
