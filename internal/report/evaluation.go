package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// FromEvaluation returns the report of an evaluation, which must not change
// afterwards.
func FromEvaluation(e *scoring.Evaluation) *Report {
	e = new(*withTurnsMatched(e))
	cases := sortCases(e)
	e.Causes = cases.allCauses()
	return newReport(e, func() document {
		leads, groups := caseGroups(e, cases)
		return document{
			gate:     "evaluate",
			verdict:  e.Verdict,
			headline: evaluationHeadline(e, cases),
			isBrief:  true,
			reasons:  evaluationReasons(e, cases),
			basis:    describeBasis(e),
			savings:  describeSavings(e),
			suite:    e.Suite,
			next:     nextCommand(e),
			findings: e.Findings,
			tables:   evaluationTables(e),
			leads:    leads,
			groups:   groups,
			warnings: e.Warnings,
			only:     onlyCase(e),
			hint:     showHint(e, slices.Concat(leads, groups)),
		}
	})
}

// onlyCase returns the case of a run that selected just one, or nil.
func onlyCase(e *scoring.Evaluation) *item {
	if e.Filter.IsZero() || len(e.Cases) != 1 {
		return nil
	}
	return &item{quotes: caseQuotes(&e.Cases[0])}
}

func showHint(e *scoring.Evaluation, groups []group) string {
	if !slices.ContainsFunc(groups, group.isListed) {
		return ""
	}
	if e.Calls != nil {
		return "To see a case in full, run: argate show CASE"
	}
	return "To see a case in full, write a report with --output FILE and run: argate show CASE --from FILE"
}

func countCases(e *scoring.Evaluation, keep func(*scoring.Outcome) bool) (count int) {
	for i := range e.Cases {
		if keep(&e.Cases[i]) {
			count++
		}
	}
	return count
}

// findingsToTell leaves out what the headline and the causes say better.
func findingsToTell(e *scoring.Evaluation, cases *sortedCases) []scoring.Finding {
	findings := slices.Clone(e.Findings)
	isOfBreaks := func(f scoring.Finding) bool {
		return f.Rule == "global.max_broken_cases" && f.Verdict == scoring.Warn
	}
	if at := slices.IndexFunc(findings, isOfBreaks); at >= 0 {
		broken := findings[at]
		broken.Verdict, findings = scoring.Fail, slices.Delete(findings, at, at+1)
		if !cases.hasCause(brokenGroup) { // What the change did to the cases says more than any rate, so it leads.
			findings = slices.Insert(findings, 0, broken)
		}
	}
	if isOutage(e) { // A rate of nothing is no reason, and the calls that were left only follow from the cause.
		findings = slices.DeleteFunc(findings, func(f scoring.Finding) bool {
			return f.Code == scoring.CodeErrors || isUnfinished(f) && len(e.Errors) > 0 && e.Errors[0].WasCalled()
		})
	}
	for i := range findings {
		if f := &findings[i]; f.Code == scoring.CodeErrorCauses && isEveryErrorListed(e) {
			f.Message, _, _ = strings.Cut(f.Message, ". ") // The causes follow.
			if isOutage(e) && len(e.Errors) > 1 {
				f.Message += ". " + e.Errors[0].Cause
			}
		}
	}
	return findings
}

func isUnfinished(f scoring.Finding) bool { return f.Evidence == scoring.Unfinished }

func evaluationReasons(e *scoring.Evaluation, cases *sortedCases) []string {
	findings := findingsToTell(e, cases)
	reasons := append(describeDrift(e), objections(findings)...)
	if e.Accepted {
		return append(reasons, "Accepted: what changed is the new level")
	}
	for _, f := range e.Findings {
		if f.Code == scoring.CodeAccepted && f.Verdict == scoring.Skipped {
			reasons = append(reasons, f.Message)
		}
	}
	if e.Verdict == scoring.Hold && len(e.Errors) > 0 && !canRetry(e) && !slices.ContainsFunc(findings, isUnfinished) {
		reasons = append(reasons, retryAdvice(e))
	}
	reasons = append(reasons, ungatedRises(e)...)
	reasons = append(reasons, ungatedScores(e)...)
	if e.Calls != nil {
		reasons = append(reasons, describeCalls(e))
	}
	return append(reasons, replayRemarks(e)...)
}

// isEveryErrorListed reports whether the cases with no answer are grouped by the very errors that the run had.
func isEveryErrorListed(e *scoring.Evaluation) bool {
	return !slices.ContainsFunc(e.Errors, func(g scoring.ErrorGroup) bool {
		return !slices.ContainsFunc(e.Causes, func(c scoring.Cause) bool {
			return strings.HasSuffix(c.Message, g.Cause)
		})
	})
}

// ungatedRises names a large rise in cost or latency that no rule limits.
func ungatedRises(e *scoring.Evaluation) []string {
	const large = 1.5
	if e.Comparison == nil {
		return nil
	}
	var rises []string
	note := func(subject, rule string, unit figure.Unit, c *scoring.Change, least float64) {
		hasLimit := slices.ContainsFunc(e.Findings, func(f scoring.Finding) bool { return f.Rule == "global."+rule })
		if c != nil && c.Before > 0 && c.After >= max(large*c.Before, c.Before+least) && !hasLimit {
			rises = append(rises, fmt.Sprintf("%s rose from %s to %s (%s), and has no limit", subject,
				unit.Format(c.Before), unit.Format(c.After), relativeChange(*c)))
		}
	}
	note("Average cost", "max_avg_cost_regression_pct", figure.Dollars, e.Comparison.AvgCostUSD, 0)
	note("Average latency", "max_avg_latency_regression_pct", figure.Milliseconds, e.Comparison.AvgLatencyMS,
		noticeableMS)
	return rises
}

// describeBasis says what a run was compared with, if that is known.
func describeBasis(e *scoring.Evaluation) string {
	b := e.ComparedWith
	if b == nil {
		return ""
	}
	var with []string
	switch b.Kind {
	case scoring.HistoryBaseline:
		with = append(with, figure.Count(b.Runs, "run")+" of the history "+strconv.Quote(b.Path))
	case scoring.ReportBaseline:
		with = append(with, "the report "+strconv.Quote(b.Path))
	case scoring.NoBaseline:
	}
	if e.Control != "" {
		with = append(with, "the control "+strconv.Quote(e.Control))
	}
	switch {
	case len(with) > 0:
		return "Compared with " + strings.Join(with, " and ")
	case b.Path != "": // The finding of a first run says so.
		return ""
	}
	return "Compared with nothing"
}
