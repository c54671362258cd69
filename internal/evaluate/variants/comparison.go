// Package variants says which of several systems to use, from their scored
// answers to the same cases. Start with [Compare], which does no I/O. Package
// evaluate makes its runs, and package report writes its [Comparison].
package variants

import (
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A Run is one variant's scored results.
type Run struct {
	Name string
	*scoring.Evaluation
}

// A Comparison marshals to the JSON report of argate compare. A nil figure was
// not measured. In its sentences, users' text stands as quoted Go strings.
type Comparison struct {
	SchemaVersion int `json:"schema_version"`
	// Gate is "compare".
	Gate string `json:"gate"`
	// Verdict is Warn when the cases are too few, a trial has no answer, or the choice is
	// blocked, fails a critical case or is clearly worse on a score. It is otherwise Pass.
	Verdict scoring.Verdict `json:"verdict"`
	// IsUndecided says that Choice only leads, since there are too few cases to choose.
	IsUndecided bool `json:"-"`
	// Choice names the variant to use. Headline and Reasons say why.
	Choice   string   `json:"choice"`
	Headline string   `json:"headline"`
	Reasons  []string `json:"reasons"`
	// TooFewCases says that the cases cannot rule a variant out, so the choice is only the best so far.
	TooFewCases bool `json:"too_few_cases,omitzero"`
	// CouldMiss is the most that another variant's true pass rate may be above the choice's.
	CouldMiss float64 `json:"could_miss"`
	Method    string  `json:"method"`
	// SharedCases counts the cases that every variant answered, of TotalCases.
	SharedCases int `json:"shared_cases"`
	TotalCases  int `json:"total_cases"`
	// Variants is best first.
	Variants []Variant           `json:"variants"`
	Tags     []Tag               `json:"tags"`
	Judge    *scoring.JudgeUsage `json:"judge,omitzero"`
	Filter   spec.Filter         `json:"filter,omitzero"`
	Warnings []string            `json:"warnings"`
	Cases    []Case              `json:"cases"`
}

// A Variant is one system's figures. They cover the answered trials of the shared
// cases, unless their comments say otherwise.
type Variant struct {
	Name             string           `json:"name"`
	PassRate         float64          `json:"pass_rate"`
	PassRateInterval scoring.Interval `json:"pass_rate_interval"`
	AvgCostUSD       *float64         `json:"avg_cost_usd"`
	// P95LatencyMS covers all of the variant's rows.
	P95LatencyMS *float64 `json:"p95_latency_ms"`
	// Scores maps each named score to its mean over the shared cases that have it.
	Scores map[string]float64 `json:"scores,omitempty"`
	// WorseScores names the gated scores on which it is clearly worse than another.
	WorseScores []string `json:"worse_scores,omitempty"`
	// Blocked says why the gate would not ship it, with no baseline. It is empty if the gate would.
	Blocked string `json:"blocked,omitzero"`

	// Wins and Losses count the cases where its pass share is above and below the best's.
	Wins   int `json:"wins"`
	Losses int `json:"losses"`
	// Gap is nil for the best.
	Gap           *Gap `json:"gap"`
	WorseThanBest bool `json:"worse_than_best"`

	// These cover every case. StrictPassRate counts errors and missing cases as failures.
	ErrorTrials    int     `json:"error_trials"`
	MissingCases   int     `json:"missing_cases"`
	StrictPassRate float64 `json:"strict_pass_rate"`
}

// A Gap is how far a variant's pass rate is below the best's. Its interval and
// its p-value are corrected for every pair of variants.
type Gap struct {
	Mean float64 `json:"mean"`
	scoring.Interval
	PValue float64 `json:"p_value"`
}

// A Tag has the pass rates on the shared cases that carry it, in the order of the variants.
type Tag struct {
	Tag       string    `json:"tag"`
	Cases     int       `json:"cases"`
	PassRates []float64 `json:"pass_rates"`
}

// A Case holds the variants' answers side by side, in their order.
type Case struct {
	ID          string   `json:"id"`
	Description string   `json:"description,omitzero"`
	Input       string   `json:"input,omitzero"`
	Tags        []string `json:"tags"`
	Critical    bool     `json:"critical,omitzero"`
	// Shared says that every variant answered, and Disagree that their pass shares then differ.
	Shared   bool     `json:"shared"`
	Disagree bool     `json:"disagree"`
	Answers  []Answer `json:"answers"`
	// Spec is nil in a Case read from JSON.
	Spec *spec.Case `json:"-"`
}

// An Answer is how one variant fared on a case. Its fields are as in [scoring.Outcome].
type Answer struct {
	Variant string             `json:"variant"`
	Status  scoring.Status     `json:"status"`
	Trials  int                `json:"trials"`
	Passes  int                `json:"passes"`
	Errors  int                `json:"errors"`
	Notes   []string           `json:"notes"`
	Excerpt string             `json:"excerpt,omitzero"`
	Whole   *scoring.Whole     `json:"whole,omitzero"`
	Scores  map[string]float64 `json:"scores,omitempty"`

	costUSD *float64
}
