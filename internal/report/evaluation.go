package report

import (
	"cmp"
	"fmt"
	"slices"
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

// evaluationTables has none for an outage, which measured nothing.
func evaluationTables(e *scoring.Evaluation) []table {
	if isOutage(e) {
		return nil
	}
	return []table{movedTable(e), tagsTable(e), scoresTable(e), figuresTable(e), trialsTable(e)}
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
	reasons = append(reasons, unguardedRises(e)...)
	reasons = append(reasons, unguardedScores(e)...)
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

// unguardedRises names a large rise in cost or latency that no rule watches.
func unguardedRises(e *scoring.Evaluation) []string {
	const large = 1.5
	if e.Comparison == nil {
		return nil
	}
	var rises []string
	note := func(subject, rule string, unit figure.Unit, c *scoring.Change, least float64) {
		isWatched := slices.ContainsFunc(e.Findings, func(f scoring.Finding) bool { return f.Rule == "global."+rule })
		if c != nil && c.Before > 0 && c.After >= max(large*c.Before, c.Before+least) && !isWatched {
			rises = append(rises, fmt.Sprintf("%s rose from %s to %s (%s), and has no limit", subject,
				unit.Format(c.Before), unit.Format(c.After), relativeChange(*c)))
		}
	}
	note("Average cost", "max_avg_cost_regression_pct", figure.Dollars, e.Comparison.AvgCostUSD, 0)
	note("Average latency", "max_avg_latency_regression_pct", figure.Milliseconds, e.Comparison.AvgLatencyMS,
		noticeableMS)
	return rises
}

func drop(c scoring.Change) float64 { return c.Before - c.After }

// ownPart is a change in a pass rate without what earlier breaks had cost.
func ownPart(rate scoring.Change, alreadyLost float64) scoring.Change {
	if alreadyLost > 0 {
		rate.Before = max(0, figure.Round(rate.Before-alreadyLost, 4))
	}
	return rate
}

func baselineColumn(e *scoring.Evaluation) column {
	if e.Comparison.AlreadyLost > 0 {
		return column{"Before this change", numberColumn}
	}
	return column{"Baseline", numberColumn}
}

// isOnlyUnanswered reports whether a tag's rate is down for lack of answers alone.
func isOnlyUnanswered(tag scoring.TagSummary, unanswered map[string]bool) bool {
	return len(tag.FailingCaseIDs) > 0 &&
		!slices.ContainsFunc(tag.FailingCaseIDs, func(id string) bool { return !unanswered[id] })
}

// tagsTable lists the tags that fell most first, then the lowest pass rates.
func tagsTable(e *scoring.Evaluation) table {
	tags := table{title: "Tags",
		columns: []column{{"Tag", nameColumn}, {"Passed", numberColumn}, {"Pass rate", numberColumn}}}
	changes := map[string]scoring.Change{}
	if e.Comparison != nil {
		for _, tag := range e.Comparison.Tags {
			changes[tag.Tag] = ownPart(tag.Change, tag.AlreadyLost)
		}
	}
	if len(changes) > 0 {
		tags.columns = append(tags.columns, baselineColumn(e), column{"Change", numberColumn})
	}
	unanswered := map[string]bool{}
	for i := range e.Cases {
		if c := &e.Cases[i]; c.Status == scoring.StatusError || c.Status == scoring.StatusMissing {
			unanswered[c.ID] = true
		}
	}
	fall := func(tag scoring.TagSummary) float64 { return max(drop(changes[tag.Tag]), 0) }
	for _, tag := range slices.SortedStableFunc(slices.Values(e.Summary.TagSummaries),
		func(a, b scoring.TagSummary) int {
			return cmp.Or(cmp.Compare(fall(b), fall(a)), cmp.Compare(a.PassRate, b.PassRate))
		}) {
		row := []string{tag.Tag, fmt.Sprintf("%d of %d", tag.PassedCases, tag.TotalCases),
			figure.Percent.Format(tag.PassRate), "", ""}
		if change, ok := changes[tag.Tag]; ok {
			row[3], row[4] = figure.Percent.Format(change.Before), pointsChange(change)
			if isOnlyUnanswered(tag, unanswered) {
				row[4] = "no answer"
			}
		}
		tags.rows = append(tags.rows, row[:len(tags.columns)])
	}
	return tags
}

// figuresTable leaves out what was not measured.
func figuresTable(e *scoring.Evaluation) table {
	figures := table{title: "Figures", columns: []column{{"Figure", wordsColumn}, {"Value", numberColumn}}}
	now := e.Summary.Unrounded
	var compared scoring.Comparison
	if hasBaselineFigures(e) {
		compared = *e.Comparison
		figures.columns = append(figures.columns, baselineColumn(e), column{"Change", numberColumn})
	}
	figures.rows = passRateRows(e)
	add := func(name string, unit figure.Unit, value *float64, change *scoring.Change) {
		if value == nil {
			return
		}
		row := []string{name, unit.Format(*value), "", ""}
		if change != nil {
			row[2], row[3] = unit.Format(change.Before), relativeChange(*change)
		}
		figures.rows = append(figures.rows, row[:len(figures.columns)])
	}
	add("Average latency", figure.Milliseconds, now.AvgLatencyMS, compared.AvgLatencyMS)
	add("p95 latency", figure.Milliseconds, now.P95LatencyMS, nil)
	add("Average time to the first token", figure.Milliseconds, e.Summary.AvgFirstTokenMS, nil)
	add("Average cost", figure.Dollars, now.AvgCostUSD, compared.AvgCostUSD)
	add("Average input tokens", figure.Plain, e.Summary.AvgInputTokens, nil)
	add("Average output tokens", figure.Plain, e.Summary.AvgOutputTokens, nil)
	if judge := e.Judge; judge != nil {
		add("Judge calls", figure.Plain, new(float64(judge.Calls)), nil)
		add("Judge verdicts from the cache", figure.Plain, new(float64(judge.Cached)), nil)
		add("Judge cost", figure.Dollars, judge.CostUSD, nil)
	}
	return figures
}

// hasBaselineFigures is false for a control too, which is asked too little to have any.
func hasBaselineFigures(e *scoring.Evaluation) bool {
	return e.Comparison != nil && (e.Comparison.BaselineRuns > 0 || e.Control == "")
}

// passRateRows adds a row for the compared cases only when they are not the whole run.
func passRateRows(e *scoring.Evaluation) [][]string {
	percent, s := figure.Percent.Format, e.Summary
	whole := []string{"Pass rate (95% interval)", fmt.Sprintf("%s (%s to %s)", percent(s.Unrounded.PassRate),
		percent(s.PassRateInterval.Low), percent(s.PassRateInterval.High))}
	c := e.Comparison
	if s.TotalCases == 0 {
		return nil
	}
	if !hasBaselineFigures(e) {
		return [][]string{whole}
	}
	own := ownPart(c.PassRate, c.AlreadyLost)
	rows := [][]string{append(whole, percent(own.Before), pointsChange(own))}
	if c.Evidence == nil {
		return rows
	}
	rate, name := ownPart(c.Evidence.PassRate, c.Evidence.AlreadyLost), ""
	switch differs := percent(rate.After) != percent(s.Unrounded.PassRate); {
	case c.Evidence.ComparedCases < s.TotalCases || len(c.Removed) > 0:
		name = "Pass rate of " + figure.Count(c.Evidence.ComparedCases, "compared case")
	case differs && s.ErrorTrials > 0:
		name = "Pass rate of answered trials"
	case differs && len(c.Changed) > 0:
		name = "Pass rate on unedited checks"
	}
	if name != "" {
		rows = append(rows, []string{name, percent(rate.After), percent(rate.Before), pointsChange(rate)})
	}
	return rows
}

// trialsTable is empty with one trial a case, when it would only repeat the pass rate.
func trialsTable(e *scoring.Evaluation) table {
	const mostRows = 8
	trials := table{title: "Trials", isTechnical: true, columns: []column{{"k", numberColumn},
		{"One of k passes (pass@k)", numberColumn}, {"All k pass (pass^k)", numberColumn}}}
	s := e.Summary
	for i := range s.PassAtK {
		if len(s.PassAtK) > 1 && (i < mostRows-1 || i == len(s.PassAtK)-1) {
			trials.rows = append(trials.rows,
				[]string{fmt.Sprint(i + 1), figure.Percent.Format(s.PassAtK[i]), figure.Percent.Format(s.PassHatK[i])})
		}
	}
	return trials
}

// pointsChange, like relativeChange, rounds away the error of a baseline that
// holds only four decimals.
func pointsChange(c scoring.Change) string {
	return figure.Points.Signed(figure.Round(c.After-c.Before, 4))
}

func relativeChange(c scoring.Change) string {
	if c.Before == 0 {
		return ""
	}
	return figure.Percent.Signed(figure.Round(c.After/c.Before-1, 4))
}
