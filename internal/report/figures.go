package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// evaluationTables has none for an outage, which measured nothing.
func evaluationTables(e *scoring.Evaluation) []table {
	if isOutage(e) {
		return nil
	}
	return []table{movedTable(e), tagsTable(e), scoresTable(e), figuresTable(e), trialsTable(e)}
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

// A gap is what some cases lack of their answers.
type gap struct {
	cases, unanswered int
	// lacking is in cases' worth of trials.
	lacking float64
}

func (g gap) with(c *scoring.Outcome) gap {
	if g.cases++; c.Errors > 0 || isUnanswered(c) {
		g.unanswered++
		g.lacking += float64(max(c.Errors, 1)) / float64(max(c.Trials, 1))
	}
	return g
}

// gapsOf returns the gap of the run, and that of each tag. As in a pass rate, cases in quarantine do not count.
func gapsOf(e *scoring.Evaluation) (all gap, ofTag map[string]gap) {
	ofTag = map[string]gap{}
	for i := range e.Cases {
		if c := &e.Cases[i]; c.Quarantine == nil {
			all = all.with(c)
			for at, tag := range c.Tags {
				if slices.Index(c.Tags, tag) == at { // A case may repeat a tag.
					ofTag[tag] = ofTag[tag].with(c)
				}
			}
		}
	}
	return all, ofTag
}

// atBest is the change in the cases' pass rate, had every unanswered trial passed.
func (g gap) atBest(rate scoring.Change) scoring.Change {
	rate.After += g.lacking / float64(max(g.cases, 1))
	return rate
}

// describe shows no fall that the lack of answers could explain.
func (g gap) describe(rate scoring.Change) string {
	switch best := g.atBest(rate); {
	case g.unanswered == 0 || drop(rate) <= 0:
		return pointsChange(rate)
	case figure.Round(drop(best), 3) > 0:
		return pointsChange(best) + " or worse"
	}
	return fmt.Sprint(g.unanswered, " with no answer")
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
	_, gaps := gapsOf(e)
	fall := func(tag scoring.TagSummary) float64 { return max(drop(gaps[tag.Tag].atBest(changes[tag.Tag])), 0) }
	for _, tag := range slices.SortedStableFunc(slices.Values(e.Summary.TagSummaries),
		func(a, b scoring.TagSummary) int {
			return cmp.Or(cmp.Compare(fall(b), fall(a)), cmp.Compare(a.PassRate, b.PassRate))
		}) {
		row := []string{tag.Tag, fmt.Sprintf("%d of %d", tag.PassedCases, tag.TotalCases),
			figure.Percent.Format(tag.PassRate), "", ""}
		if change, ok := changes[tag.Tag]; ok {
			row[3], row[4] = figure.Percent.Format(change.Before), gaps[tag.Tag].describe(change)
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
	all, _ := gapsOf(e)
	rows := [][]string{append(whole, percent(own.Before), all.describe(own))}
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
