package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// A Result is a review's verdict with its evidence. It marshals to the JSON report.
type Result struct {
	SchemaVersion int             `json:"schema_version"`
	Gate          string          `json:"gate"`
	Verdict       scoring.Verdict `json:"verdict"`
	Policy        string          `json:"policy"`
	Phase         string          `json:"phase"`
	Change        Change          `json:"change"`
	Decision

	// Findings is what the change introduces, most severe first.
	Findings []scoring.Finding `json:"findings"`
	// Blockers has the message of each check that fails. Warnings has those that
	// warn or hold, then doubts about the input.
	Blockers []string `json:"blockers"`
	Warnings []string `json:"warnings"`
	// Advice says how to have more measured, when the spec has no command.
	Advice string `json:"advice,omitzero"`
	// SkippedRules had nothing to measure.
	SkippedRules []string `json:"skipped_rules"`

	Criteria []change.Criterion `json:"criteria"`
	Judge    scoring.JudgeUsage `json:"judge"`
	RecordID string             `json:"record_id,omitzero"`
	// Output is what failed commands printed, for the agent that must mend them.
	Output string `json:"-"`

	doubts []string
	// unmeasured has the doubts that also stand among the verdict's reasons.
	unmeasured []string
	// readsComments says that a comment on the pull request can waive a finding.
	readsComments bool
}

// A Change says what was reviewed.
type Change struct {
	Base        string `json:"base"`
	Head        string `json:"head"`
	Branch      string `json:"branch"`
	Fingerprint string `json:"fingerprint"`
	Files       int    `json:"files"`
}

// Doubts returns the warnings that are about the input, not the change.
func (r *Result) Doubts() []string { return r.doubts }

// settle derives the verdict and its lists from the checks.
func (r *Result) settle() {
	r.Verdict, r.Blockers, r.Warnings = scoring.Worst(r.Checks), nil, nil
	for _, check := range r.Checks {
		switch check.Verdict {
		case scoring.Fail:
			r.Blockers = append(r.Blockers, check.Message)
		case scoring.Warn, scoring.Hold:
			r.Warnings = append(r.Warnings, check.Message)
		default:
		}
	}
	r.Warnings = append(r.Warnings, r.doubts...)
}

// Headline sums the review up in a few words.
func (r *Result) Headline() string {
	headline := fmt.Sprintf("%s in %s", figure.Count(len(r.Findings), "finding"),
		figure.Count(r.Change.Files, "changed file"))
	if r.Score != nil {
		headline = fmt.Sprintf("%s score %s, %s", r.Policy, figure.Plain.Format(*r.Score), headline)
	} else if r.RiskScore != nil {
		headline = fmt.Sprintf("risk score %s, %s", figure.Plain.Format(*r.RiskScore), headline)
	}
	return headline
}

// Report returns the result in a form that every format can write.
func (r *Result) Report() *report.Report { return report.FromOutline(r, r.Outline()) }

// Outline returns what people read of the result.
func (r *Result) Outline() report.Outline {
	outline := report.Outline{Gate: Gate, Verdict: r.Verdict, Headline: r.Headline(), Findings: r.Checks,
		DetailKey: "review.rules.", Warnings: r.doubts}
	for _, f := range r.Findings {
		if rules.IsStyleNote(f) {
			outline.Asides = append(outline.Asides, f)
		} else {
			outline.Details = append(outline.Details, f)
		}
	}
	if r.Verdict == scoring.Hold && r.RecordID != "" {
		outline.Remarks = []string{"A person can decide with argate ledger approve " + r.RecordID +
			" --reason TEXT, or reject"}
	}
	if !r.Verdict.Ships() && r.readsComments {
		outline.Remarks = append(outline.Remarks,
			"A person with write access, other than the author, can waive a finding: comment argate waive ID REASON, "+
				"and run this job again")
	}
	if len(outline.Asides) > 0 {
		outline.Remarks = append(outline.Remarks, r.StyleLine())
	}
	outline.Remarks = append(outline.Remarks, r.unmeasured...)
	if r.Advice != "" {
		outline.Remarks = append(outline.Remarks, r.Advice)
	}
	scorecard := report.Grid{Title: "Scorecard", Columns: []string{"Dimension", "Score", "Findings"}}
	for _, d := range r.Dimensions {
		row := []string{d.Name, "not measured", ""}
		if d.Score != nil {
			row[1], row[2] = figure.Plain.Format(*d.Score), fmt.Sprint(d.Findings)
		}
		scorecard.Rows = append(scorecard.Rows, row)
	}
	criteria := report.Grid{Title: "Acceptance criteria", Columns: []string{"Criterion", "Status", "Evidence"}}
	for _, c := range r.Criteria {
		criteria.Rows = append(criteria.Rows, []string{c.Text, c.Status, strconv.Quote(c.Evidence)})
	}
	outline.Grids = []report.Grid{scorecard, criteria}
	return outline
}

func commonestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
}

// StyleLine counts the style notes by rule, commonest first. It is empty if there are none.
func (r *Result) StyleLine() string {
	counts, total := map[string]int{}, 0
	for _, f := range r.Findings {
		if rules.IsStyleNote(f) {
			counts[f.Rule]++
			total++
		}
	}
	var parts []string
	for _, rule := range commonestFirst(counts) {
		parts = append(parts, fmt.Sprintf("%s (%d)", rule, counts[rule]))
	}
	if total == 0 {
		return ""
	}
	return fmt.Sprintf("%s, listed by --format json: %s", figure.Count(total, "style note"), strings.Join(parts, ", "))
}
