package scoring

import "github.com/argate/argate/spec"

// An Examiner runs the checks that have effects: a command, the judge and
// embeddings. Once a trial has failed, it is asked only for named scores. It is
// asked from several goroutines at once. An error makes a passing trial an error.
type Examiner interface {
	Examine(Question) (Opinion, error)
	// JudgeUsage returns nil when the judge was never needed.
	JudgeUsage() *JudgeUsage
}

// A Question asks whether a result meets one check of its case.
type Question struct {
	Case   *spec.Case
	Check  *spec.Check
	Result *Result
	// Answer is the response without its reasoning.
	Answer string
}

// An Opinion answers a Question.
type Opinion struct {
	Passed bool
	Reason string
	// Scores are the named scores that the check gives. NaN says that one could not be measured.
	Scores map[string]float64
}

// JudgeUsage is what judging a run took, embeddings included.
type JudgeUsage struct {
	Calls  int `json:"calls"`
	Cached int `json:"cached"`
	// OverBudget counts the questions that were not asked, because of max_calls.
	OverBudget   int     `json:"over_budget"`
	InputTokens  float64 `json:"input_tokens"`
	OutputTokens float64 `json:"output_tokens"`
	// CostUSD is nil when calls were made and the judge's model has no price.
	CostUSD *float64 `json:"cost_usd"`
}
