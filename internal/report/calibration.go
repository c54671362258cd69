package report

import (
	"fmt"
	"strconv"

	"github.com/argate/argate/internal/evaluate/calibrate"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// FromCalibration returns the report of argate calibrate.
func FromCalibration(c *calibrate.Calibration) *Report {
	return newReport(c, func() document {
		return document{
			gate: c.Gate, verdict: c.Verdict, headline: c.Headline, reasons: c.Reasons, warnings: c.Warnings,
			tables: []table{calibratedRateTable(c), confusionTable(c)},
			groups: []group{disagreementGroup("False passes", c, true), disagreementGroup("False failures", c, false)},
		}
	})
}

func calibratedRateTable(c *calibrate.Calibration) table {
	percent := figure.Percent.Format
	row := func(source string, cases int, r calibrate.Rate) []string {
		return []string{source, strconv.Itoa(cases), percent(r.Estimate), percent(r.Low) + " to " + percent(r.High)}
	}
	return table{
		title: "Pass rate",
		columns: []column{{"By", wordsColumn}, {"Cases", numberColumn}, {"Pass rate", numberColumn},
			{"95% interval", numberColumn}},
		rows: [][]string{
			row("Verdicts, corrected", c.Cases, c.CorrectedPassRate),
			row("Labels alone", c.LabelledCases, c.LabelledPassRate),
			{"Verdicts alone", strconv.Itoa(c.Cases), percent(c.PassRate), ""},
		},
	}
}

func confusionTable(c *calibrate.Calibration) table {
	return table{
		title:   "Verdicts against labels",
		columns: []column{{"Verdict", wordsColumn}, {"Labelled pass", numberColumn}, {"Labelled fail", numberColumn}},
		rows: [][]string{
			{"Passed", strconv.Itoa(c.TruePasses), strconv.Itoa(c.FalsePasses)},
			{"Failed", strconv.Itoa(c.FalseFailures), strconv.Itoa(c.TrueFailures)},
		},
	}
}

func disagreementGroup(title string, c *calibrate.Calibration, passed bool) group {
	var found []*calibrate.Disagreement
	for i := range c.Disagreements {
		if c.Disagreements[i].Passed == passed {
			found = append(found, &c.Disagreements[i])
		}
	}
	return group{title: title, size: len(found), item: func(i int) item { return disagreementItem(found[i]) }}
}

func disagreementItem(d *calibrate.Disagreement) item {
	it := item{name: d.ID, status: statusWarn, hidesStatus: true, place: d.Place,
		notes: []string{"Passed, but is labelled as a failure"}}
	if !d.Passed {
		it.notes = append([]string{"Failed, but is labelled as a pass"}, d.Notes...)
	}
	if d.Trial != nil {
		it.labels = []string{fmt.Sprintf("trial %d", *d.Trial)}
	}
	it.quotes = caseQuotes(&scoring.Outcome{
		Passed: d.Passed, Input: d.Input, Excerpt: d.Excerpt, Whole: d.Whole, JudgeReason: d.JudgeReason,
	})
	return it
}
