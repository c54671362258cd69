package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

const (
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
	if r.Reused == 0 && countCases(e, func(c *scoring.Outcome) bool { return c.Requests != nil }) == 0 {
		return "nothing replayed"
	}
	text := "no case touched"
	if r.Touched > 0 {
		text = figure.Count(r.Touched, "case") + " touched"
	}
	if r.AskedAfresh > 0 {
		text += fmt.Sprintf(", %d asked afresh", r.AskedAfresh)
	}
	saved := figure.Count(r.Reused, "model call")
	if r.WholeAnswers {
		saved = figure.Count(r.Reused, "trial")
	}
	switch {
	case r.Reused == 0:
		return text + ", nothing replayed"
	case r.SavedUSD == nil:
		return text + ", " + saved + " saved"
	}
	return text + ", " + saved + " and " + figure.Dollars.Format(*r.SavedUSD) + " saved"
}

// replayRemarks say what a run could not measure or why it replayed nothing, and how old its failures are.
func replayRemarks(e *scoring.Evaluation) []string {
	switch r := e.Replay; {
	case r == nil:
	case e.HasReplays():
		return append(staleFailures(e), latencyRemarks(e)...)
	case r.Calls == 0 && e.Summary.ErrorTrials < e.Summary.TotalTrials:
		return []string{"No model call came through argate, so nothing can be replayed. The app does not seem to use " +
			"OPENAI_BASE_URL or ANTHROPIC_BASE_URL; name the variable that it reads in replay.variables, " +
			"or use replay.depends_on"}
	case countCases(e, changedFiles) > 0:
		return []string{"A file under replay.depends_on has changed, so no answer was reused"}
	case !r.Fresh && !r.WholeAnswers && countCases(e, (*scoring.Outcome).ChangedRequests) > 0:
		return commonestChange(e)
	}
	return nil
}

func changedFiles(c *scoring.Outcome) bool { return c.Requests != nil && c.Requests.FilesChanged }

// staleFailures is for a run that fails with no case touched and no replay worse than recorded, as on a floor.
func staleFailures(e *scoring.Evaluation) []string {
	r := e.Replay
	if e.Verdict != scoring.Fail || r.OldestFailure.IsZero() || r.Touched > 0 || countCases(e, isFlipped) > 0 {
		return nil
	}
	return []string{"Some failures are replays, recorded as early as " + r.OldestFailure.UTC().Format(time.DateOnly) +
		"; if the model has recovered since, --fresh will show it"}
}

func isFlipped(c *scoring.Outcome) bool { return c.Replays.Passes < c.Replays.PassedBefore }

func latencyRemarks(e *scoring.Evaluation) []string {
	switch live := e.Replay.Touched + e.Replay.AskedAfresh; {
	case live == 0:
		return []string{"Latency was not measured, since every reply was replayed" + recordedTimes(e)}
	case e.Summary.AvgLatencyMS != nil:
		cases := figure.Count(live, "case")
		return []string{"Latency was measured only on the " + cases + " that went to the model" + recordedTimes(e)}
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
	opening := "No reply could be reused"
	if e.Replay.Reused > 0 {
		opening = "No case was replayed whole"
	}
	if len(counts) == 0 {
		return []string{opening + ", as the requests differ" + textNotKept, ignoreAdvice}
	}
	sides := sideBySide(quote{text: shown.Recorded}.inBrief(), quote{text: shown.Now}.inBrief())
	return []string{
		fmt.Sprintf("%s. The requests of %s differ at %s: recorded %s, now %s", opening,
			figure.Count(counts[shown.Where], "case"), problem.Quote(shown.Where),
			strconv.Quote(sides[0].line()), strconv.Quote(sides[1].line())),
		ignoreAdvice,
	}
}

// driftCause claims no more than argate saw, which with depends_on is no request to a model.
func driftCause(isUnseen bool) string {
	if isUnseen {
		return " had the same input, and the same files under replay.depends_on, as recorded: the cause is outside them"
	}
	return " sent the same requests as recorded: the model has changed behind its name, " +
		"unless the code that reads its replies has"
}

// describeDrift clears the commit of what broke on the very requests that were recorded.
func describeDrift(e *scoring.Evaluation) []string {
	if e.Replay == nil || e.Comparison == nil {
		return nil
	}
	classes := classesOf(e.Comparison)
	drifted := countCases(e, func(c *scoring.Outcome) bool {
		return c.IsResent() && groupOf(e, c, classes[c.ID]) == brokenGroup
	})
	switch {
	case drifted > 0:
		return []string{figure.Count(drifted, "broken case") + driftCause(e.Replay.WholeAnswers)}
	case len(e.Comparison.Broken) == 0 && failsOn(e, "allowed_regression") &&
		countCases(e, (*scoring.Outcome).IsResent) == len(e.Cases):
		return []string{"Every case" + driftCause(e.Replay.WholeAnswers)}
	}
	return nil
}

// driftOfCase says nothing of an earlier break, whose recording was made after its cause.
func driftOfCase(c *scoring.Outcome, class caseClass) []string {
	if class != brokenCase || !c.IsResent() || c.Before != nil && c.Before.Broken {
		return nil
	}
	return []string{"It" + driftCause(c.Requests.Unseen)}
}

// replayNotes say what a case's recording shows about the cause of its failure.
func replayNotes(c *scoring.Outcome, class caseClass) []string {
	switch {
	case c.Status != scoring.StatusFailed:
		return nil
	case isFlipped(c):
		return []string{"It passed on the very same replies when they were recorded, " +
			"so the cause is in the app's own code or in the checks"}
	case class != brokenCase || c.Requests == nil:
		return nil
	case c.Requests.FilesChanged:
		return []string{"A file under replay.depends_on has changed since it was recorded"}
	case c.Requests.Unseen && c.Requests.Same:
		return []string{"Its input and the files under replay.depends_on are the same as recorded"}
	case c.Requests.Unseen:
		return []string{"Its input or the target's settings have changed since it was recorded"}
	case c.Requests.Same:
		return []string{"Its requests are the same as recorded"}
	case len(c.Requests.Changes) == 0:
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
