package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/argate/argate/internal/evaluate/variants"
	"github.com/argate/argate/internal/report/web"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
)

// FromVariants returns the report of argate compare.
func FromVariants(c *variants.Comparison) *Report {
	return newReport(c, func() document {
		return document{
			gate: c.Gate, verdict: c.Verdict, headline: c.Headline, reasons: c.Reasons, warnings: c.Warnings,
			tables:   []table{variantTable(c), variantScoreTable(c), unansweredTable(c), variantTagTable(c)},
			scatters: variantScatters(c), groups: answerGroups(c.Cases),
		}
	})
}

func variantTable(c *variants.Comparison) table {
	t := table{title: "Variants, on " + figure.Count(c.SharedCases, "shared case"), columns: []column{
		{"Variant", nameColumn}, {"Pass rate", numberColumn}, {"95% interval", numberColumn}, {"Cost", numberColumn},
		{"p95 latency", numberColumn}, {"Wins", numberColumn}, {"Losses", numberColumn}, {"Standing", wordsColumn},
	}}
	measured := func(unit figure.Unit, value *float64) string {
		if value == nil {
			return "not measured"
		}
		return unit.Format(*value)
	}
	for i, v := range c.Variants {
		wins, losses, standing := strconv.Itoa(v.Wins), strconv.Itoa(v.Losses), "not clearly worse"
		if i == 0 {
			wins, losses, standing = "", "", "best"
		} else if v.WorseThanBest {
			standing = "clearly worse"
		}
		if len(v.WorseScores) > 0 && !v.WorseThanBest {
			standing = "clearly worse on a score"
		}
		if v.Blocked != "" && !v.WorseThanBest {
			standing += ", blocked"
		}
		if isChosen(v, c) {
			t.chosen, standing = v.Name, standing+", chosen"
		}
		t.rows = append(t.rows, []string{
			v.Name, figure.Percent.Format(v.PassRate),
			figure.Percent.Format(v.PassRateInterval.Low) + " to " + figure.Percent.Format(v.PassRateInterval.High),
			measured(figure.Dollars, v.AvgCostUSD), measured(figure.Milliseconds, v.P95LatencyMS), wins, losses,
			standing,
		})
	}
	return t
}

// unansweredTable has no rows when every trial has an answer.
func unansweredTable(c *variants.Comparison) table {
	t := table{title: "With errors and missing cases as failures", columns: []column{
		{"Variant", nameColumn}, {"Errors", numberColumn}, {"Missing", numberColumn}, {"Pass rate", numberColumn},
	}}
	if slices.ContainsFunc(c.Variants, func(v variants.Variant) bool { return v.ErrorTrials+v.MissingCases > 0 }) {
		t.rows = each(c.Variants, func(v variants.Variant) []string {
			return []string{v.Name, strconv.Itoa(v.ErrorTrials), strconv.Itoa(v.MissingCases),
				figure.Percent.Format(v.StrictPassRate)}
		})
	}
	return t
}

// variantTagTable puts first the tags on which the variants differ most.
func variantTagTable(c *variants.Comparison) table {
	t := table{title: "Pass rate by tag", columns: []column{{"Tag", nameColumn}, {"Cases", numberColumn}}}
	for _, v := range c.Variants {
		t.columns = append(t.columns, column{problem.Quote(v.Name), numberColumn})
	}
	spread := func(tag variants.Tag) float64 { return slices.Max(tag.PassRates) - slices.Min(tag.PassRates) }
	for _, tag := range slices.SortedStableFunc(slices.Values(c.Tags),
		func(a, b variants.Tag) int { return cmp.Compare(spread(b), spread(a)) }) {
		t.rows = append(t.rows,
			append([]string{tag.Tag, strconv.Itoa(tag.Cases)}, each(tag.PassRates, figure.Percent.Format)...))
	}
	return t
}

// variantScatters sets quality against cost, or against latency if no variant has a cost.
func variantScatters(c *variants.Comparison) []web.Scatter {
	for _, axis := range []struct {
		name, title string
		unit        figure.Unit
		of          func(variants.Variant) *float64
	}{
		{"cost", "Average cost of a trial", figure.Dollars, func(v variants.Variant) *float64 { return v.AvgCostUSD }},
		{"latency", "p95 latency", figure.Milliseconds, func(v variants.Variant) *float64 { return v.P95LatencyMS }},
	} {
		s := web.Scatter{Title: "Pass rate against " + axis.name, XTitle: axis.title, FormatX: axis.unit.Format,
			FormatY: figure.Percent.Format}
		for _, v := range c.Variants {
			if x := axis.of(v); x != nil {
				s.Spots = append(s.Spots, web.Spot{
					Label: v.Name, X: *x, Y: v.PassRate, Low: v.PassRateInterval.Low, High: v.PassRateInterval.High,
					Standing: standingOf(v, c),
				})
			}
		}
		if absent := len(c.Variants) - len(s.Spots); absent > 0 {
			s.Title += ", without " + figure.Count(absent, "variant") + " where it is not measured"
		}
		if len(s.Spots) > 0 {
			return []web.Scatter{s}
		}
	}
	return nil
}

// isChosen is false for all when the headline says that there are too few cases to choose.
func isChosen(v variants.Variant, c *variants.Comparison) bool {
	return v.Name == c.Choice && !c.IsUndecided
}

func standingOf(v variants.Variant, c *variants.Comparison) web.Standing {
	switch {
	case isChosen(v, c):
		return web.Chosen
	case v.WorseThanBest, len(v.WorseScores) > 0, v.Blocked != "":
		return web.Worse
	}
	return web.Close
}

func answerGroups(cases []variants.Case) []group {
	var disagreements, leftOut, agreements []*variants.Case
	for i := range cases {
		switch c := &cases[i]; {
		case c.Disagree:
			disagreements = append(disagreements, c)
		case !c.Shared:
			leftOut = append(leftOut, c)
		default:
			agreements = append(agreements, c)
		}
	}
	answerGroup := func(title string, folded bool, cases []*variants.Case) group {
		return group{title: title, folded: folded, size: len(cases), item: func(i int) item {
			return answersItem(cases[i])
		}}
	}
	return []group{answerGroup("Disagreements", false, disagreements), answerGroup("Cases left out", true, leftOut),
		answerGroup("Agreements", true, agreements)}
}

func variantScoreTable(c *variants.Comparison) table {
	t := table{title: "Mean scores", columns: []column{{"Score", nameColumn}}}
	names := map[string]float64{}
	for _, v := range c.Variants {
		t.columns = append(t.columns, column{problem.Quote(v.Name), numberColumn})
		maps.Copy(names, v.Scores)
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		t.rows = append(t.rows, append([]string{name}, each(c.Variants, func(v variants.Variant) string {
			if mean, has := v.Scores[name]; has {
				return figure.Plain.Format(mean)
			}
			return "not measured"
		})...))
	}
	return t
}
