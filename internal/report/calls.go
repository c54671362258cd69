package report

import (
	"fmt"
	"slices"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

func describeCalls(e *scoring.Evaluation) string {
	c, text := e.Calls, describeCallsMade(e)
	if c.Rounds > 1 && c.Reruns+c.Control > 0 {
		text += fmt.Sprintf(" in %d rounds: %s", c.Rounds, figure.Count(c.Reruns, "rerun"))
	}
	if c.Control > 0 {
		text += fmt.Sprintf(" and %d to the control", c.Control)
	}
	if c.CostUSD != nil && (c.Total > 0 || *c.CostUSD > 0) {
		text += ", for " + figure.Dollars.Format(*c.CostUSD)
	}
	if c.Resumed > 0 {
		text += fmt.Sprintf(", and kept %d from before", c.Resumed)
	}
	return text + describeJudgeCalls(e)
}

// describeCallsMade counts a replaying run's calls as trials, since its headline counts those of the model.
func describeCallsMade(e *scoring.Evaluation) string {
	switch total := e.Calls.Total; {
	case e.Replay != nil && total == 0:
		return "Ran no live trial"
	case e.Replay != nil:
		return "Ran " + figure.Count(total, "live trial")
	case total > 0:
		return "Made " + figure.Count(total, "call")
	case describeJudgeCalls(e) != "":
		return "Made no call to the target"
	}
	return "Made no call"
}

// describeJudgeCalls ends the line on calls, where a run would otherwise seem to have paid for less than it did.
func describeJudgeCalls(e *scoring.Evaluation) string {
	if e.Judge == nil || e.Judge.Calls == 0 || e.Replay == nil && e.Calls.Total > 0 {
		return ""
	}
	return "; the judge got " + figure.Count(e.Judge.Calls, "call")
}

func retryAdvice(e *scoring.Evaluation) string {
	if !slices.ContainsFunc(e.Errors, scoring.ErrorGroup.NeedsCalls) {
		return "Calling the system again will not help; remove the cause, then repeat this command"
	}
	if e.Calls != nil {
		return "Repeat argate test once the cause is gone; with --resume it makes only the failed calls"
	}
	return "Make those trials again, then repeat this command"
}

// canRetry reports whether the run is held for calls that a known command makes again.
func canRetry(e *scoring.Evaluation) bool {
	return e.Verdict == scoring.Hold && e.Retry != "" && e.Calls == nil &&
		slices.ContainsFunc(e.Errors, scoring.ErrorGroup.NeedsCalls)
}

func nextCommand(e *scoring.Evaluation) command {
	if canRetry(e) {
		return command{"To make the failed calls again, run this, then repeat the evaluation:", e.Retry}
	}
	return command{decisionLead, e.Accept}
}
