package review

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// DecisionGate names the ledger records in which a person decides a hold or
// waives a finding. Such a record has the review's hashes, and the verdict pass or
// fail, or warn for a waiver.
const DecisionGate = "decision"

// A Ruling is the Detail of a decision's record.
type Ruling struct {
	// Record is the id of the review that was held.
	Record string `json:"record"`
	Reason string `json:"reason"`
	By     string `json:"by,omitzero"`
	// Finding is the id of the one finding that is waived. It is empty for a hold.
	Finding string `json:"finding,omitzero"`
	// Overrules is the id of the decision that this one reverses, if there is one.
	Overrules string `json:"overrules,omitzero"`
}

// A Detail is what a review's record holds beside its findings and scores.
type Detail struct {
	Policy  string `json:"policy"`
	Phase   string `json:"phase"`
	Base    string `json:"base"`
	Files   int    `json:"files"`
	Agent   string `json:"agent,omitzero"`
	Receipt string `json:"receipt,omitzero"`
	Decision
	Criteria []change.Criterion `json:"criteria,omitempty"`
}

// Result returns what a record keeps of its review.
func (d Detail) Result(r ledger.Record) *Result {
	return &Result{
		Gate: Gate, Verdict: r.Verdict, Policy: d.Policy, Phase: d.Phase, Decision: d.Decision, Findings: r.Findings,
		Criteria: d.Criteria,
		Change:   Change{Base: d.Base, Head: r.Commit, Branch: r.Branch, Fingerprint: r.EvidenceHash, Files: d.Files},
		RecordID: r.ID(),
	}
}

// ErrRecorded says that the ledger already has a review of the job's receipt.
var ErrRecorded = errors.New("the receipt is already recorded")

func (job Job) record(result *Result, config *spec.Review) error {
	record := ledger.Record{
		Time: time.Now(), Gate: Gate, Subject: cmp.Or(job.Receipt, result.Change.Branch, result.Change.Head),
		Commit: result.Change.Head, Branch: result.Change.Branch, Findings: result.Findings,
		SpecHash: ledger.Digest([]byte(config.Policy + config.Source)), EvidenceHash: result.Change.Fingerprint,
		Values: map[string]jsontext.Value{}, Worse: map[string]string{},
	}
	if result.Score != nil {
		record.Values["score"], record.Worse["score"] = jsontext.Value(jq.Show(*result.Score)), "lower"
	}
	if result.RiskScore != nil {
		record.Values["risk_score"], record.Worse["risk_score"] = jsontext.Value(jq.Show(*result.RiskScore)), "higher"
	}
	written, warnings, err := ledger.Update(job.Ledger,
		func(newestFirst iter.Seq[ledger.Record]) (_ ledger.Record, err error) {
			if err := job.consult(newestFirst, record, result); err != nil {
				return record, err
			}
			record.Verdict = result.Verdict
			record.Detail, err = json.Marshal(Detail{
				Policy: result.Policy, Phase: result.Phase, Base: result.Change.Base, Files: result.Change.Files,
				Agent: job.Agent, Receipt: job.Receipt, Decision: result.Decision, Criteria: result.Criteria,
			}, jsontext.AllowInvalidUTF8(true))
			return record, err
		})
	result.RecordID, result.doubts = written.ID(), append(result.doubts, warnings...)
	result.settle()
	return err
}

// consult looks for what earlier records say of this one: that its receipt is
// done, or that a person has decided on its change.
func (job Job) consult(newestFirst iter.Seq[ledger.Record], this ledger.Record, result *Result) error {
	if job.Receipt != "" {
		for earlier := range newestFirst {
			if detail, _ := DetailOf(earlier); detail.Receipt == safetext.Mask(job.Receipt) {
				return ErrRecorded
			}
		}
	}
	this.Verdict = result.Verdict
	if decision, ok := DecisionOn(this, ledger.Intact(newestFirst)); ok {
		result.follow(decision)
	}
	return nil
}

// follow turns each hold into a warning if a person approved it, and else a failure.
// A rejected change also fails under rules that do not hold it.
func (r *Result) follow(decision ledger.Record) {
	ruling, _ := RulingOf(decision)
	becomes, said := scoring.Fail, ". A person rejected this change: "
	if decision.Verdict.Ships() {
		becomes, said = scoring.Warn, ". A person approved this change: "
	}
	if r.Verdict != scoring.Hold {
		r.Checks = append(r.Checks, scoring.Finding{
			Rule: "decisions", Subject: "A person's decision", Verdict: scoring.Fail,
			Evidence: "rejected in record " + decision.ID(), Limit: "not rejected",
			Message: "A person rejected this change: " + strconv.Quote(ruling.Reason) +
				". To reverse that, run argate ledger approve " + ruling.Record + " with --overrule " + decision.ID(),
		})
	}
	for i := range r.Checks {
		if check := &r.Checks[i]; check.Verdict == scoring.Hold {
			check.Verdict, check.Message = becomes, check.Message+said+strconv.Quote(ruling.Reason)
		}
	}
	r.settle()
}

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
