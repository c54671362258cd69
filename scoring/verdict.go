package scoring

import (
	"fmt"
	"slices"
)

// A Verdict answers "may this ship?".
type Verdict string

// The verdicts, from best to worst.
const (
	Pass Verdict = "pass" // Ship.
	Warn Verdict = "warn" // Ship, and look at this.
	Hold Verdict = "hold" // Not yet: the evidence is incomplete, or a person must decide.
	Fail Verdict = "fail" // Do not ship.
)

// Skipped marks a finding whose rule had nothing to measure. It is never the
// verdict of a gate.
const Skipped Verdict = "skipped"

var bestToWorst = []Verdict{Pass, Warn, Hold, Fail}

// Ships reports whether the verdict lets a change through, with exit code 0.
func (v Verdict) Ships() bool { return v == Pass || v == Warn }

// A Severity says how much a finding of a review matters.
type Severity string

// The severities, from most to least severe.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// Compare is negative when s is more severe than other.
func (s Severity) Compare(other Severity) int {
	order := []Severity{Critical, High, Medium, Low}
	return slices.Index(order, s) - slices.Index(order, other)
}

// A Finding is the result of one rule.
type Finding struct {
	// ID is set by a review. It names the finding in that exact change, for a waiver.
	ID string `json:"id,omitzero"`
	// Rule is the spec key or flag that tunes the rule. For a place in a reviewed
	// change, it is the key under review.rules.
	Rule string `json:"rule"`
	// Subject is what the rule looks at, as a label: "Pass rate".
	Subject string  `json:"subject"`
	Verdict Verdict `json:"verdict"`
	// Severity is set by a review, whose policy weighs its findings.
	Severity Severity `json:"severity,omitzero"`
	// Evidence and Limit are short texts for a table: "50.2%", "at least 80%".
	Evidence string `json:"evidence"`
	Limit    string `json:"limit"`
	// Chance, if a test weighed the evidence, is its p-value as text: "p = 0.03".
	Chance string `json:"chance,omitzero"`
	// Message is a sentence that explains the verdict with no table beside it.
	Message string `json:"message"`
	Place   Place  `json:"place,omitzero"`
	// Code, if set, tells a program why the finding has its verdict: "errors",
	// "error_causes", "lost_cases", "accepted" or "waived". Messages may be reworded, and codes are not.
	Code string `json:"code,omitzero"`
}

// The codes of an evaluation's findings.
const (
	CodeErrors      = "errors"       // Only trials with no answer keep the rule from passing.
	CodeErrorCauses = "error_causes" // The finding lists why they have none.
	CodeLostCases   = "lost_cases"   // The results lack much of the baseline.
	CodeAccepted    = "accepted"     // The rule was waived.
)

// A Place is a line of a file. The zero Place is nowhere.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line,omitzero"`
}

// String returns "file:line".
func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Worst returns the worst verdict among findings, and Pass when there are none.
func Worst(findings []Finding) Verdict {
	worst := 0
	for _, finding := range findings {
		worst = max(worst, slices.Index(bestToWorst, finding.Verdict))
	}
	return bestToWorst[worst]
}

// Conclude gives the run its findings, and the verdict and reasons that follow from
// them. If errors hold the run, it adds a finding that names their causes.
func (e *Evaluation) Conclude(findings []Finding) {
	e.Findings = slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Code == CodeErrorCauses })
	e.Findings = append(e.Findings, explainErrors(e)...)
	e.Verdict = Worst(e.Findings)
	e.Summary.GatePassed, e.Summary.GateReasons = e.Verdict.Ships(), nil
	if e.Verdict.Ships() {
		e.Summary.GateReasons = []string{"Gate passed"}
	}
	for _, verdict := range []Verdict{Fail, Hold, Warn} {
		for _, f := range e.Findings {
			if f.Verdict == verdict {
				e.Summary.GateReasons = append(e.Summary.GateReasons, f.Message)
			}
		}
	}
}
