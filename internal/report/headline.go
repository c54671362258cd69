package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// noticeableMS is the least change in latency that is worth a word.
const noticeableMS = 100

// evaluationHeadline says what the change did, and then where the suite stands.
func evaluationHeadline(e *scoring.Evaluation, cases *sortedCases) string {
	if isOutage(e) {
		return "no case got an answer, so nothing was judged (" + strings.Join(remarksOnCases(e), ", ") + ")"
	}
	parts := []string{describeChange(e, cases), describeStanding(e), describeSavings(e)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

func isOutage(e *scoring.Evaluation) bool {
	return e.Summary.ErrorCases > 0 && e.Summary.ErrorTrials == e.Summary.TotalTrials
}

// describeChange is empty without a baseline.
func describeChange(e *scoring.Evaluation, cases *sortedCases) string {
	if e.Comparison == nil {
		return ""
	}
	effects := listed(slices.Concat(effectsOnCases(e, cases), largeSavings(e)))
	edits := listed(describeEdits(e.Comparison.Edits))
	switch {
	case edits != "" && effects != "":
		effects = "with " + edits + ", " + effects
	case edits != "":
		effects = "with " + edits
	}
	if old := describeOldFailures(e, cases); effects != "" && old != "" {
		if len(cases.members[brokenGroup]) > 0 {
			return effects + ", and " + old
		}
		return effects + ", but " + old
	} else if old != "" {
		return old
	}
	return effects
}

func effectsOnCases(e *scoring.Evaluation, cases *sortedCases) (effects []string) {
	count := func(at int) int { return len(cases.members[at]) }
	isClear := e.Comparison.Evidence != nil && count(acceptedGroup)+count(failingGroup)+count(unansweredGroup) == 0
	switch {
	case count(brokenGroup) > 0:
		effects = append(effects, figure.Count(count(brokenGroup), "case")+" broke")
	case isClear && count(stillBrokenGroup) > 0:
		effects = append(effects, "this change broke nothing")
	case isClear && (e.Verdict.Ships() || count(alreadyFailingGroup) > 0 && !failsOn(e, "allowed_regression")):
		effects = append(effects, "no case broke")
	}
	if count(fixedGroup) > 0 {
		effects = append(effects, casesWere(count(fixedGroup))+" fixed")
	}
	return effects
}

// describeOldFailures keeps the blame off a change to a suite that was broken before it.
func describeOldFailures(e *scoring.Evaluation, cases *sortedCases) string {
	where := ""
	if e.ComparedWith != nil {
		where = wording.OnBranch(e.ComparedWith.Branch)
	}
	if count := len(cases.members[stillBrokenGroup]); count > 0 {
		return casesWere(count) + " already broken" + where
	}
	if count := len(cases.members[alreadyFailingGroup]); count > 0 && failsOn(e, "minimum_pass_rate") {
		return casesWere(count) + " already failing" + where
	}
	return ""
}

func casesWere(count int) string {
	if count == 1 {
		return "1 case was"
	}
	return figure.Count(count, "case") + " were"
}

func describeEdits(edits scoring.Edits) (names []string) {
	if len(edits.Models) > 0 {
		names = append(names,
			"the new model "+problem.QuoteSome(edits.Models)+" (was "+problem.QuoteSome(edits.ModelsBefore)+")")
	}
	if edits.Prompt {
		names = append(names, "a new prompt")
	}
	if edits.Inputs > 0 {
		names = append(names, "new input in "+figure.Count(edits.Inputs, "case"))
	}
	return names
}

// largeSavings trusts only a run that was answered in full, since a failed call is quick and free.
// A saving is one on the latest run, so that it is told once, and on the level, so that a slow run makes none.
func largeSavings(e *scoring.Evaluation) (savings []string) {
	const large = 0.25
	if e.Summary.ErrorTrials+e.Summary.MissingCases > 0 || !hasBaselineFigures(e) {
		return nil
	}
	note := func(subject string, level *scoring.Change, latest *float64, least float64) {
		if level == nil {
			return
		}
		isLarge := func(c scoring.Change) bool { return drop(c) > least && drop(c) >= large*c.Before }
		c := scoring.Change{Before: *cmp.Or(latest, &level.Before), After: level.After}
		if isLarge(c) && isLarge(*level) {
			savings = append(savings, subject+" fell "+figure.Percent.Format(figure.Round(drop(c)/c.Before, 2)))
		}
	}
	note("cost", e.Comparison.AvgCostUSD, e.Comparison.Latest.AvgCostUSD, 0)
	note("latency", e.Comparison.AvgLatencyMS, e.Comparison.Latest.AvgLatencyMS, noticeableMS)
	return savings
}

// listed joins phrases as "a, b and c".
func listed(phrases []string) string {
	last := len(phrases) - 1
	if last < 1 {
		return strings.Join(phrases, "")
	}
	return strings.Join(phrases[:last], ", ") + " and " + phrases[last]
}

func describeStanding(e *scoring.Evaluation) string {
	s := e.Summary
	rate := figure.Percent.Format(s.Unrounded.PassRate)
	if s.TotalCases == 0 { // A run of the Python tool, recalled from its history.
		return "pass rate " + rate
	}
	text := fmt.Sprintf("%d of %s passed", s.PassedCases, figure.Count(s.TotalCases, "case"))
	if countCases(e, func(c *scoring.Outcome) bool { return c.Passed && c.Passes < c.Trials }) > 0 {
		text += " often enough"
	}
	if countCases(e, func(c *scoring.Outcome) bool { return c.Trials > 1 || c.Passed && c.Passes == 0 }) > 0 {
		text = fmt.Sprintf("pass rate %s over %s, %s", rate, figure.Count(s.TotalTrials, "trial"), text)
	} else {
		text += " (" + rate + ")"
	}
	return strings.Join(append([]string{text}, remarksOnCases(e)...), ", ") + scoresInHeadline(e)
}

func remarksOnCases(e *scoring.Evaluation) (remarks []string) {
	s := e.Summary
	add := func(count int, what string) {
		if count > 0 {
			remarks = append(remarks, fmt.Sprint(count, " ", what))
		}
	}
	add(countCases(e, (*scoring.Outcome).PassedInPart), "with an expected phrase missing")
	if s.ErrorCases > 0 {
		remarks = append(remarks, figure.Count(s.ErrorCases, "error"))
	}
	add(s.MissingCases, "missing")
	add(countCases(e, func(c *scoring.Outcome) bool { return c.Quarantine != nil }), "in quarantine")
	if !e.Filter.IsZero() {
		remarks = append(remarks, "filtered")
	}
	if e.Variant != "" {
		remarks = append(remarks, "target "+problem.Quote(e.Variant))
	}
	add(len(s.FlakyCaseIDs), "flaky")
	return remarks
}
