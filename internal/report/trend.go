package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/report/web"
	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/trend"
)

// FromTrend returns the report of an analysis, which must not change afterwards.
func FromTrend(a *trend.Analysis) *Report {
	return newReport(a, func() document {
		reasons := objections(a.Findings)
		measured := slices.DeleteFunc(slices.Clone(a.Fits), func(f trend.Fit) bool { return len(f.Measured()) == 0 })
		metric, runs := column{"Metric", wordsColumn}, runsTable
		if a.OfLedger {
			metric, runs = column{"Value", nameColumn}, recordsTable
		}
		return document{
			gate:     "trend",
			verdict:  a.Verdict,
			headline: trendHeadline(a, len(reasons)),
			reasons:  append(reasons, allowanceForNoise(a)...),
			findings: a.Findings,
			tables: []table{
				trendsTable(metric, measured), stepsTable(metric, measured),
				flakiestTable(a.FlakiestCases), runs(a.Runs, measured),
			},
			charts:   each(measured, web.TrendChart),
			warnings: a.Warnings,
		}
	})
}

func trendHeadline(a *trend.Analysis, regressions int) string {
	runs := strings.TrimSpace(figure.Count(len(a.Runs), "run") + " " + a.Line.String())
	atConfidence := ""
	if a.Confidence > 0 {
		atConfidence = ", at " + figure.Percent.Format(a.Confidence) + " confidence"
	}
	switch {
	case len(a.Fits) == 0 && len(a.Runs) > 0:
		return runs + ", with no numbers to fit"
	case !hasSlope(a):
		if a.Confidence > 0 && slices.ContainsFunc(a.Runs, func(run trend.Run) bool { return run.Accepted }) {
			return strings.TrimSpace("too few runs "+a.Line.String()) + " for a trend since the accepted one"
		}
		return runs + ", too few for a trend"
	case regressions == 0:
		return "no regression in the last " + runs + atConfidence
	}
	return figure.Count(regressions, "regression") + " in the last " + runs + atConfidence
}

func hasSlope(a *trend.Analysis) bool {
	return slices.ContainsFunc(a.Fits, func(fit trend.Fit) bool { return fit.Slope != nil })
}

// allowanceForNoise says which limits applied and why, unless the reader gave the
// confidence that the headline shows.
func allowanceForNoise(a *trend.Analysis) []string {
	const allow = "; --confidence 0.95 allows for noise"
	why, ok := map[trend.Reason]string{
		trend.Flake:     "Noise is allowed for, as the history shows a flaky case; --confidence off turns that off",
		trend.NoFlake:   "The plain limits apply, as no case has flaked" + allow,
		trend.NoCases:   "The plain limits apply, as the history records no cases" + allow,
		trend.TurnedOff: "The plain limits apply, as --confidence is off",
	}[a.ConfidenceReason]
	if !ok || !hasSlope(a) {
		return nil
	}
	return []string{why}
}

// trendsTable leaves the slopes to the table of rules, which stands above it.
func trendsTable(metric column, fits []trend.Fit) table {
	trends := table{title: "Trends", columns: []column{
		metric, {"History", wordsColumn}, {"First", numberColumn}, {"Latest", numberColumn},
		{"Direction", wordsColumn}, {"Slope, 95% interval", wordsColumn},
	}}
	for _, fit := range fits {
		if fit.Slope == nil {
			continue
		}
		values := fit.Measured()
		trends.rows = append(trends.rows, []string{
			fit.Label, sparkline(fit.Values),
			fit.Format(values[0]), fit.Format(values[len(values)-1]), string(fit.Direction),
			fit.FormatChange(fit.SlopeInterval.Low) + " to " + fit.FormatChange(fit.SlopeInterval.High),
		})
	}
	return trends
}

// stepsTable lists each metric's newest step first.
func stepsTable(metric column, fits []trend.Fit) table {
	steps := table{title: "Step changes", columns: []column{
		metric, numberOfRun, {"Run", nameColumn}, {"Commit", nameColumn},
		{"Before", numberColumn}, {"After", numberColumn}, {"p-value", numberColumn},
	}}
	for _, fit := range fits {
		for _, step := range slices.Backward(fit.Steps) {
			label, p := fit.Label, "under 0.001"
			if step.Accepted {
				label += " (accepted)"
			}
			if step.PValue >= 0.001 {
				p = fmt.Sprintf("%.3f", step.PValue)
			}
			run := fit.Runs[step.Index]
			steps.rows = append(steps.rows, []string{
				label, runNumber(run), web.RunLabel(run), wording.ShortHash(step.Commit),
				fit.Format(step.Before), fit.Format(step.After), p,
			})
			steps.runIDs = append(steps.runIDs, run.ID)
		}
	}
	return steps
}

func flakiestTable(cases []trend.FlakyCase) table {
	flakiest := table{title: "Flakiest cases", columns: []column{
		{"Case", nameColumn}, {"Trials passed", numberColumn}, {"Flips", numberColumn},
	}}
	for _, c := range cases {
		passed := fmt.Sprintf("%d of %d", c.Passes, c.Trials)
		flakiest.rows = append(flakiest.rows, []string{c.ID, passed, strconv.Itoa(c.Flips)})
		flakiest.caseIDs = append(flakiest.caseIDs, c.ID)
	}
	return flakiest
}

// runsTable lists the newest run first.
func runsTable(runs []trend.Run, fits []trend.Fit) table {
	hasCommits := slices.ContainsFunc(runs, func(run trend.Run) bool { return run.Commit != "" })
	list := table{title: "Runs", columns: []column{numberOfRun, {"Run", nameColumn}}}
	if hasCommits {
		list.columns = append(list.columns, column{"Commit", nameColumn})
	}
	list.columns = append(list.columns, column{"Gate", verdictColumn})
	for _, fit := range fits {
		list.columns = append(list.columns, column{fit.Label, numberColumn})
	}

	for i, run := range slices.Backward(runs) {
		row := []string{runNumber(run), web.RunLabel(run)}
		if hasCommits {
			row = append(row, wording.ShortHash(run.Commit))
		}
		row = append(row, string(run.Verdict))
		for _, fit := range fits {
			cell := sparkGap
			if value := fit.Values[i]; value != nil {
				cell = fit.Format(*value)
			}
			row = append(row, cell)
		}
		list.rows = append(list.rows, row)
		list.runIDs = append(list.runIDs, run.ID)
	}
	return list
}

// recordsTable lists a ledger's newest run first. Gates differ in their values,
// which therefore share a column.
func recordsTable(runs []trend.Run, _ []trend.Fit) table {
	list := table{title: "Runs", columns: []column{
		numberOfRun, {"Run", nameColumn}, {"Record", nameColumn}, {"Commit", nameColumn}, {"Subject", nameColumn},
		{"Gate", verdictColumn}, {"Values", nameColumn},
	}}
	for _, run := range slices.Backward(runs) {
		var values []string
		for _, name := range slices.Sorted(maps.Keys(run.Values)) {
			if value := run.Values[name]; value != nil {
				values = append(values, name+"="+figure.Plain.Format(*value))
			}
		}
		list.rows = append(list.rows, []string{
			runNumber(run), web.RunLabel(run), run.ID, wording.ShortHash(run.Commit), run.Subject,
			string(run.Verdict), strings.Join(values, ", "),
		})
		list.runIDs = append(list.runIDs, run.ID)
	}
	return list
}

var numberOfRun = column{"No.", numberColumn}

func runNumber(run trend.Run) string {
	if run.Number == 0 {
		return sparkGap
	}
	return strconv.Itoa(run.Number)
}
