package metrics

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
)

// Report returns the result in a form that every format can write.
func (r *Result) Report() *report.Report {
	outline := report.Outline{
		Gate: gateName, Verdict: r.Verdict, Findings: r.Findings, Warnings: r.Warnings,
		Headline: fmt.Sprintf("stability %s, bands %s, regression %s", r.Tiers.Stability, r.Tiers.Bands,
			r.Tiers.Regression),
	}
	bands := report.Grid{Title: "Bands", Columns: []string{"Band", "Result", "Values", "Limits"}}
	for _, b := range r.Bands {
		result := "in range"
		if !b.InRange {
			result = "out of range"
		}
		if !b.InRange && !b.Veto {
			outline.Remarks = append(outline.Remarks,
				fmt.Sprintf("The band %s is out of range: %s", problem.Quote(b.Name), strings.Join(b.Misses, "; ")))
		}
		bands.Rows = append(bands.Rows,
			[]string{b.Name, result, strings.Join(b.values, ", "), strings.Join(b.limits, ", ")})
	}
	values := report.Grid{Title: "Values", Columns: []string{"Name", "Value"}}
	for _, name := range slices.Sorted(maps.Keys(r.Values)) {
		text := notMeasured
		if value := readingOf(r.Values[name]); value.number != nil {
			text = figure.Plain.Format(*value.number)
		} else if value.truth != nil {
			text = fmt.Sprint(*value.truth)
		}
		values.Rows = append(values.Rows, []string{name, text})
	}
	if r.Accepted {
		outline.Remarks = append(outline.Remarks, "Accepted as the new starting point")
	}
	outline.Grids = []report.Grid{bands, values}
	return report.FromOutline(r, outline)
}
