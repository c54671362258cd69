package scoring

import (
	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/check/series"
	"github.com/argate/argate/spec"
)

// A ToolCall is a call that a model asked for: its Name, and its Arguments as JSON.
type ToolCall = check.ToolCall

// A Message is one entry of a transcript: its Role (system, user, assistant or
// tool), Content, ToolCalls, the Tool whose result it is, and [Extras].
type Message = check.Message

// Extras are the Context, State and Metadata that a target gave beside its answer, each as JSON.
type Extras = check.Extras

// A Result is one trial: one recorded response to one case. A nil field was
// not recorded.
type Result struct {
	// ID names the case. Results that share an ID are trials of that case.
	ID    string
	Trial *int
	// PlannedTrials, if set, is how many results the case was meant to have.
	PlannedTrials int
	// Variant names the system that answered, where several answer the same cases.
	Variant string
	// Round is set by argate test. It is 1 for the trials that every case gets, and
	// higher for reruns, which are evidence only and count in no figure.
	Round int
	// Retried says that argate test made the call twice, since the first failed.
	Retried bool
	// Control names the variant that argate test held the others to, if any.
	Control string

	// Response is the answer. A structured answer is held as its JSON text,
	// with Structured set.
	Response   *string
	Structured bool
	// Thinking is reasoning that came in blocks of its own, beside the answer.
	Thinking string
	// Error says why the call failed. It is empty when the call succeeded.
	Error string
	// NotRun marks a trial that a stopped run never made. It has an Error too.
	NotRun bool
	// Passed is the verdict of whatever recorded the result.
	Passed *bool
	// Reasons are that tool's words on why the result did not pass.
	Reasons []string

	// ToolCalls is in the order of the calls. It is nil when none were recorded,
	// and empty when the record says that none were made.
	ToolCalls []ToolCall
	Scores    map[string]float64
	Grades    []Grade
	// Messages is the whole transcript, if there is more to it than an input and a response.
	Messages []Message
	// HasNoExamples says that Messages came as the response, so that no earlier turn is only a prompt.
	HasNoExamples bool
	// Extras are the latest that the target gave.
	Extras

	LatencyMS *float64
	// FirstTokenMS is how long a stream took to bring its first text, reasoning or tool call.
	FirstTokenMS *float64
	CostUSD      *float64
	// EarlierCostUSD was spent on failed calls that this result replaced. It
	// counts towards a run's budget, and is not scored.
	EarlierCostUSD float64
	// InputTokens includes cached tokens, and OutputTokens reasoning.
	InputTokens, OutputTokens *float64
	// These are the parts of InputTokens that were read from a prompt cache, and written to one.
	CacheReadTokens, CacheWriteTokens float64
	// Model finds the price of a result that has tokens and no cost.
	Model string

	// Reuse is nil unless the target replays its model calls.
	Reuse *Reuse

	// Input and Tags describe the case when the spec lists none.
	Input string
	Tags  []string

	// Warnings go into the report, each once however many results bring it.
	Warnings []string
	// RunStopped holds the run. It says why the tool that recorded it stopped
	// early, and then the fix.
	RunStopped string

	// Fields names the row's fields when none of them is a response, a verdict
	// or an error, so that the gate can say what it found instead.
	Fields []string

	// Fingerprint identifies the input and the target that argate run recorded
	// the result for. When it is set, File and Line say where the result was read.
	Fingerprint string
	File        string
	Line        int
}

// A Grade is one of a result's Scores that stands in for a verdict, since the
// tool that recorded it sets no pass mark.
type Grade struct {
	Name string `json:"name"`
	// IsWord says that the tool gave the score as a verdict in words, such as "incorrect".
	IsWord bool `json:"is_word,omitzero"`
	// Reason, if set, is the note for a grade that fails.
	Reason string `json:"reason,omitzero"`
}

// IsOfControl reports whether the result is an answer of the control itself.
func (r *Result) IsOfControl() bool { return r.Control != "" && r.Control == r.Variant }

func (r *Result) isFurther() bool { return r.Round > 1 || r.IsOfControl() }

// Tokens returns what a result is billed for, and false if a count is missing.
func (r *Result) Tokens() (spec.Tokens, bool) {
	if r.InputTokens == nil || r.OutputTokens == nil {
		return spec.Tokens{}, false
	}
	return spec.Tokens{
		Input: *r.InputTokens, Output: *r.OutputTokens, CacheRead: r.CacheReadTokens, CacheWrite: r.CacheWriteTokens,
	}, true
}

func (r *Result) measures() series.Values {
	var total *float64
	if tokens, isCounted := r.Tokens(); isCounted {
		total = new(tokens.Input + tokens.Output)
	}
	return series.Values{r.LatencyMS, r.CostUSD, r.InputTokens, r.OutputTokens, total, r.FirstTokenMS}
}
