package review

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/scoring"
)

// ReportOfRecord is the record itself in JSON. For a hold, it says what later records have made of it.
func ReportOfRecord(r ledger.Record, newestFirst iter.Seq[ledger.Record]) *report.Report {
	outline := OutlineOfRecord(r)
	if r.Gate != Gate || r.Verdict != scoring.Hold || r.IsEdited {
		return report.FromOutline(r, outline)
	}
	if decision, ok := DecisionOn(r, ledger.Intact(newestFirst)); ok {
		ruling, _ := RulingOf(decision)
		outline.Remarks = []string{fmt.Sprintf("This change was %s in record %s: %q", DescribeDecision(decision),
			decision.ID(), ruling.Reason)}
	} else if later, ok := OvertakenBy(r, newestFirst); ok {
		outline.Remarks = []string{"This review was overtaken by record " + later.ID() + ", a later one of its branch"}
	}
	return report.FromOutline(r, outline)
}

// OutlineOfRecord is the record as people read it.
func OutlineOfRecord(r ledger.Record) report.Outline {
	outline := report.Outline{Gate: r.Gate, Verdict: r.Verdict, Findings: r.Findings, Headline: r.Subject}
	if detail, ok := DetailOf(r); ok {
		outline = detail.Result(r).Outline()
	} else {
		outline.Grids = append(outline.Grids, values(r))
	}
	outline.Headline = fmt.Sprintf("record %d (%s), %s", r.Sequence, r.ID(), outline.Headline)
	if ruling, ok := RulingOf(r); ok && ruling.Finding != "" {
		outline.Remarks = []string{fmt.Sprintf("The finding %s of record %s was %s: %q", ruling.Finding, ruling.Record,
			DescribeDecision(r), ruling.Reason)}
	} else if ok {
		outline.Remarks = []string{fmt.Sprintf("The hold of record %s was %s: %q", ruling.Record, DescribeDecision(r),
			ruling.Reason)}
		if ruling.Overrules != "" {
			outline.Remarks = append(outline.Remarks, "This reverses the decision in record "+ruling.Overrules)
		}
	}
	if r.Accepted {
		outline.Remarks = []string{"Accepted as the new starting point"}
	}
	if r.IsEdited {
		outline.Remarks = append(outline.Remarks,
			"This record was edited: it does not match its hash. See argate ledger verify")
	}
	outline.Grids = append(outline.Grids, facts(r))
	return outline
}

func values(r ledger.Record) report.Grid {
	grid := report.Grid{Title: "Values", Columns: []string{"Name", "Value"}}
	for _, name := range slices.Sorted(maps.Keys(r.Values)) {
		grid.Rows = append(grid.Rows, []string{name, r.Values[name].String()})
	}
	return grid
}

func facts(r ledger.Record) report.Grid {
	return report.Grid{Title: "Record", Columns: []string{"Key", "Value"}, Rows: slices.DeleteFunc([][]string{
		{"time", r.Time.Format(time.RFC3339)}, {"gate", r.Gate}, {"subject", r.Subject}, {"commit", r.Commit},
		{"branch", r.Branch},
		{"spec_hash", r.SpecHash}, {"evidence_hash", r.EvidenceHash}, {"previous", r.Previous}, {"hash", r.Hash},
	}, func(row []string) bool { return row[1] == "" })}
}
