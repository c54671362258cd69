// Package wording puts the gate's findings into words. Start with [Conclude].
package wording

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

const notMeasured = "not measured"

// Conclude returns a decision's run, with all its findings, its warnings and its verdict.
func Conclude(d gate.Decision) *scoring.Evaluation {
	findings := slices.Clone(d.Run.Findings)
	for _, f := range d.Findings {
		findings = append(findings, finding(f))
	}
	d.Run.Warnings = append([]string{}, d.Run.Warnings...)
	for _, fact := range d.Remarks {
		d.Run.Warnings = append(d.Run.Warnings, remark(fact))
	}
	d.Run.Conclude(findings)
	return d.Run
}

func finding(f gate.Finding) (worded scoring.Finding) {
	switch fact := f.Fact.(type) {
	case gate.Drop:
		worded = drop(f, fact)
	case gate.Shift:
		worded = shift(f, fact)
	case gate.BrokenCases:
		worded = brokenCases(fact)
	case gate.LostCases:
		worded = lostCases(fact)
	case gate.Cases:
		words := kinds[fact.Kind]
		worded = about(fact.IDs, words.subject, "any warns", words.format)
	case gate.Acceptance:
		worded = about(fact.IDs, "Accepted cases", "accepted", "Accepted %s (%s): ")
		if worded.Message += strconv.Quote(fact.Reason); fact.IsNeverSpent {
			worded.Message += ". No history takes note of that, " +
				"so delete the acceptance's file once the change is in service"
		}
	case gate.ControlIsWorse:
		worded = about(fact.Shared, "The control against baseline", "any drop warns",
			". Both fail %s, which is not this change's doing: %s")
		if len(fact.Shared) == 0 {
			worded.Message = ""
		}
		worded.Message = "The control " + problem.Quote(fact.Name) +
			" has got worse too, so the provider or the data has changed" + worded.Message
	case gate.Undecided:
		worded = undecided(fact)
	case gate.RepeatedReruns:
		worded = scoring.Finding{
			Subject: "Reruns", Evidence: "only repeats", Limit: "some vary",
			Message: "The pass rate is down, and reruns cannot tell whether that is noise, " +
				"since they only repeat their first trial",
		}
	case gate.ControlFails:
		worded = scoring.Finding{Subject: "The control", Evidence: "passed no case", Limit: "works"}
		worded.Message = "T" + remark(fact)[1:]
	case gate.FirstRun:
		worded = scoring.Finding{
			Subject: "Baseline", Evidence: "first run", Limit: "an earlier run",
			Message: "The history has no run to compare with yet, so nothing was compared",
		}
	}
	worded.Rule, worded.Verdict, worded.Code, worded.Place = f.Rule, f.Verdict, f.Code, f.Place
	if f.Code == scoring.CodeAccepted {
		if worded.Limit = "accepted"; !strings.HasPrefix(worded.Message, "Accepted ") {
			worded.Message = "Accepted: " + worded.Message
		}
	}
	return worded
}

// about words a finding whose format takes a count of cases, and then some of their ids.
func about(ids []string, subject, limit, format string) scoring.Finding {
	return scoring.Finding{
		Subject: subject, Evidence: strconv.Itoa(len(ids)), Limit: limit,
		Message: fmt.Sprintf(format, figure.Count(len(ids), "case"), problem.QuoteSome(ids)),
	}
}

var kinds = [...]struct{ subject, format string }{
	gate.Removed:    {"Removed cases", "The run lacks %s of the baseline: %s"},
	gate.Unanswered: {"Cases with no answer", "The results have no answer for %s: %s"},
	gate.Replaced:   {"Removed or replaced checks", "A check was removed or replaced in %s: %s"},
	gate.ReplacedWithJudge: {"Removed or replaced checks",
		"The judge changed, so rubrics are not compared. A check was removed or replaced in %s: %s"},
	gate.FailingEdits: {"Edited cases that now fail",
		"Only edited checks fail in %s, which is not counted as broken: %s"},
	gate.NewAndFailing: {"New cases that fail", "%s failed, with no earlier run to compare with: %s"},
	gate.FailedByBoth: {"Cases that the control fails too",
		"The target and the control both fail %s, which no history shows to work: %s"},
}

// brokenCases leads with what this run did, and then gives what was broken before it.
func brokenCases(b gate.BrokenCases) scoring.Finding {
	f := scoring.Finding{Subject: "Broken cases", Evidence: strconv.Itoa(len(b.Now) + len(b.Earlier)),
		Limit: "any warns"}
	if b.Limit != nil {
		f.Limit = fmt.Sprint("at most ", *b.Limit)
	}
	var parts []string
	say := func(ids []string, format string) {
		if len(ids) > 0 {
			parts = append(parts, about(ids, "", "", format).Message)
		}
	}
	say(b.Now, "%s broke: %s")
	say(b.Earlier, "%s broke before this change: %s")
	say(b.Unanswered, "%s that used to pass gave no answer: %s")
	switch f.Message = strings.Join(parts, ". "); {
	case b.Lack == gate.NotInBaseline:
		f.Evidence, f.Message = notMeasured,
			"Broken cases are limited, but the baseline lists no cases; write it afresh with argate evaluate"
	case b.Lack != 0:
		f.Evidence, f.Message = notMeasured,
			"Broken cases cannot be counted until the history has a run that lists its cases"
	case parts == nil:
		f.Message = "No case broke"
	}
	return f
}

func lostCases(lost gate.LostCases) scoring.Finding {
	f := scoring.Finding{
		Subject: "Cases lost from the results", Evidence: fmt.Sprintf("%d of %d", len(lost.IDs), lost.Total),
		Limit: "not all",
		Message: "The baseline shares no case with this run, so it is another suite's; " +
			"give each suite its own name or baseline, or pass --accept if the cases were replaced on purpose",
	}
	if lost.Limit > 0 {
		f.Limit = "under " + figure.Percent.Format(lost.Limit)
		f.Message = fmt.Sprintf("The results lack %s cases of the baseline: %s; supply the rest, "+
			"or pass --accept if they were removed on purpose",
			f.Evidence, problem.QuoteSome(lost.IDs))
	}
	return f
}

func undecided(u gate.Undecided) scoring.Finding {
	if u.Calls.Failed > 0 {
		f := about(u.IDs, "Cases in doubt", "none", "%s could not be settled (%s)")
		f.Message += fmt.Sprintf(", since %s failed, as with %q; repeat the test once the cause is gone",
			figure.Count(u.Calls.Failed, "further call"), u.Calls.Failure)
		return f
	}
	f := about(u.IDs, "Cases in doubt", "none", "Undecided: the reruns ended with %s in doubt: %s")
	f.Message += fmt.Sprintf(". It takes at least %s more to settle; raise --max-reruns or --max-cost, "+
		"and add --resume", figure.Count(u.Needed, "call"))
	return f
}

func remark(fact gate.Fact) string {
	switch r := fact.(type) {
	case gate.NotApplied:
		if r.HasControl {
			return r.Rule + " is not applied: the control is asked too little to show it; pass --baseline"
		}
		return r.Rule + " is not applied without a baseline; pass --baseline"
	case gate.JudgedOnTotals:
		return r.Rule + " is judged on the totals, without confidence: the baseline has no case to compare with"
	case gate.NotAccepted:
		if r.IsPartly {
			return "a case with no answer keeps its old level; if it changed too, accept again once it has one"
		}
		return "the run was not accepted: --accept waives only the rules that compare with a baseline, " +
			"and no missing answer"
	case gate.ControlFails:
		return fmt.Sprintf("the control %s passed only %d of %s that the target passes, so it excuses no break; "+
			"check that it works",
			problem.Quote(r.Name), r.Passed, figure.Count(r.Asked, "case"))
	case gate.RepeatedReruns:
		return "every rerun repeated its first trial, though these cases differ between runs, " +
			"so the reruns confirm nothing and were not counted; " +
			"turn off the cache in front of the target, or pass --max-reruns 0"
	}
	return fmt.Sprintf("%+v", fact)
}
