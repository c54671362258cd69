package report

import (
	"slices"

	"github.com/argate/argate/scoring"
)

// An Outline is the result of any gate that decides by findings. Its text is
// raw, and users' text stands in its sentences as quoted Go strings.
type Outline struct {
	// Gate is the command that decided, such as "metrics".
	Gate    string
	Verdict scoring.Verdict
	// Headline stands beside the verdict.
	Headline string
	// Findings has an entry for each rule. Those that are not met are the
	// verdict's reasons, and Remarks follow them.
	Findings []scoring.Finding
	Remarks  []string
	// Details are findings at places in files, which the rules above have
	// weighed, weightiest first. Those that fail are blocking, and those that pass are only listed. Their files are
	// named from the root of the repository.
	// DetailKey, put before the rule of one, gives the spec key that tunes it.
	Details   []scoring.Finding
	DetailKey string
	// Asides are details too slight to show to people. SARIF and other annotations still have them.
	Asides   []scoring.Finding
	Grids    []Grid
	Warnings []string
}

// A Grid is a table whose first column names its rows.
type Grid struct {
	Title   string
	Columns []string
	Rows    [][]string
}

// FromOutline returns a report that is data in JSON, and o in every other format.
func FromOutline(data any, o Outline) *Report {
	return newReport(data, func() document {
		doc := document{
			gate: o.Gate, verdict: o.Verdict, headline: o.Headline,
			reasons: append(objections(o.Findings), o.Remarks...), findings: o.Findings, warnings: o.Warnings,
		}
		doc.leads, doc.asides = detailGroups(o.Details, o.DetailKey), detailGroups(o.Asides, o.DetailKey)
		for _, grid := range o.Grids {
			doc.tables = append(doc.tables, grid.table())
		}
		return doc
	})
}

// detailGroups puts the findings that block before the rest.
func detailGroups(details []scoring.Finding, key string) []group {
	detailGroup := func(title string, verdict scoring.Verdict, status scoring.Status) group {
		findings := slices.DeleteFunc(slices.Clone(details), func(f scoring.Finding) bool {
			return f.Verdict != verdict
		})
		return group{title: title, size: len(findings), item: func(i int) item {
			return detailItem(findings[i], status, key)
		}}
	}
	return []group{
		detailGroup("Blocking findings", scoring.Fail, scoring.StatusFailed),
		detailGroup("Findings for a person to decide", scoring.Hold, scoring.StatusFailed),
		detailGroup("Findings", scoring.Warn, statusWarn),
		detailGroup("For the reviewer to read", scoring.Pass, scoring.StatusPassed),
	}
}

func detailItem(f scoring.Finding, status scoring.Status, key string) item {
	it := item{name: f.Rule, status: status, notes: []string{f.Message}, place: f.Place, isDetail: true}
	if f.Severity != "" {
		it.labels = []string{string(f.Severity)}
	}
	if f.ID != "" && f.Verdict != scoring.Pass {
		it.labels = append(it.labels, "id "+f.ID)
	}
	if f.Evidence != "" {
		it.quotes = []quote{{label: "Evidence", text: f.Evidence}}
	}
	if key != "" {
		it.quotes = append(it.quotes, quote{label: "Spec key", text: key + f.Rule})
	}
	return it
}

func (g Grid) table() table {
	t := table{title: g.Title, rows: g.Rows}
	for i, title := range g.Columns {
		kind := wordsColumn
		if i == 0 {
			kind = nameColumn
		}
		t.columns = append(t.columns, column{title, kind})
	}
	return t
}
