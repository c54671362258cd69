package calibrate

import "github.com/argate/argate/scoring"

// A Calibration marshals to the JSON report of argate calibrate. In its
// sentences, users' text stands as quoted Go strings.
type Calibration struct {
	SchemaVersion int `json:"schema_version"`
	// Gate is "calibrate".
	Gate string `json:"gate"`
	// Verdict is Warn when the labels are few or plainly not random, or show that
	// the verdicts are off or say little. Otherwise it is Pass.
	Verdict  scoring.Verdict `json:"verdict"`
	Headline string          `json:"headline"`
	Reasons  []string        `json:"reasons"`
	Method   string          `json:"method"`
	Variant  string          `json:"variant,omitzero"`

	// Cases counts those with a verdict, of which LabelledCases have a label too.
	Cases         int `json:"cases"`
	LabelledCases int `json:"labelled_cases"`
	// Labels counts the answers with a label and a verdict. It is the sum of the next four.
	Labels        int `json:"labels"`
	TruePasses    int `json:"true_passes"`
	TrueFailures  int `json:"true_failures"`
	FalsePasses   int `json:"false_passes"`
	FalseFailures int `json:"false_failures"`

	Agreement float64 `json:"agreement"`
	// Kappa is Cohen's. It is nil when every label and verdict is the same.
	Kappa *float64 `json:"kappa"`

	// PassRate is by the verdicts alone: the mean of each case's share of passing trials.
	PassRate          float64 `json:"pass_rate"`
	LabelledPassRate  Rate    `json:"labelled_pass_rate"`
	CorrectedPassRate Rate    `json:"corrected_pass_rate"`

	Judge         *scoring.JudgeUsage `json:"judge,omitzero"`
	Warnings      []string            `json:"warnings"`
	Disagreements []Disagreement      `json:"disagreements"`
}

// A Rate is an estimate within its 95% interval.
type Rate struct {
	Estimate float64 `json:"estimate"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
}

// A Disagreement is an answer whose verdict is not its label.
type Disagreement struct {
	ID string `json:"id"`
	// Trial is set when the case has several.
	Trial *int `json:"trial,omitzero"`
	// Passed is the verdict, and Label the person's.
	Passed bool `json:"passed"`
	Label  bool `json:"label"`
	// Notes say why the answer failed, and JudgeReason is what the judge said of it.
	Notes       []string `json:"notes"`
	JudgeReason string   `json:"judge_reason,omitzero"`
	Input       string   `json:"input,omitzero"`
	Excerpt     string   `json:"excerpt,omitzero"`
	// Whole is as in [scoring.Outcome].
	Whole *scoring.Whole `json:"whole,omitzero"`
	// Place is where the label is.
	Place scoring.Place `json:"place"`
}
