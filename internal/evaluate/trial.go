package evaluate

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// lenient lets through whatever a model wrote.
var lenient = json.JoinOptions(rows.Lenient, json.Deterministic(true))

// Users' commands read these keys, which docs/reference/judge.md lists: add, but never rename.
type (
	trialJSON struct {
		Case   caseJSON   `json:"case"`
		Result resultJSON `json:"result"`
	}
	caseJSON struct {
		ID          string         `json:"id"`
		Description string         `json:"description"`
		Input       any            `json:"input"`
		Tags        []string       `json:"tags"`
		ExpectedAll []string       `json:"expected_all"`
		ExpectedAny []string       `json:"expected_any"`
		Forbidden   []string       `json:"forbidden"`
		Vars        jsontext.Value `json:"vars"`
		Reference   string         `json:"reference"`
		Files       []string       `json:"files,omitzero"`
	}
	resultJSON struct {
		Trial        *int                   `json:"trial"`
		Response     string                 `json:"response"`
		ToolCalls    []check.EncodedCall    `json:"tool_calls"`
		Scores       map[string]float64     `json:"scores"`
		LatencyMS    *float64               `json:"latency_ms"`
		CostUSD      *float64               `json:"cost_usd"`
		InputTokens  *float64               `json:"input_tokens"`
		OutputTokens *float64               `json:"output_tokens"`
		Model        string                 `json:"model"`
		Messages     []check.EncodedMessage `json:"messages"`
		Context      jsontext.Value         `json:"context"`
		State        jsontext.Value         `json:"state"`
		Metadata     jsontext.Value         `json:"metadata"`
	}
)

// encodeTrial returns the one line that a command reads.
func encodeTrial(q scoring.Question, input spec.Input) ([]byte, error) {
	line, err := json.Marshal(trialOf(q, input), lenient)
	return append(line, '\n'), err
}

func trialOf(q scoring.Question, input spec.Input) trialJSON {
	c, r := q.Case, q.Result
	trial := trialJSON{
		caseJSON{
			ID: c.ID, Description: c.Description, Tags: c.Tags, Vars: c.Vars.JSON(), Reference: c.Reference,
			ExpectedAll: c.ExpectedAll, ExpectedAny: c.ExpectedAny, Forbidden: c.Forbidden, Files: c.AllFiles().Paths(),
		},
		resultJSON{
			Trial: r.Trial, Response: q.Answer, ToolCalls: check.EncodeCalls(r.ToolCalls), Scores: r.Scores,
			LatencyMS: r.LatencyMS, CostUSD: r.CostUSD, InputTokens: r.InputTokens, OutputTokens: r.OutputTokens,
			Model:    r.Model,
			Messages: check.EncodeMessages(r.Messages), Context: r.Context, State: r.State, Metadata: r.Metadata,
		},
	}
	if input.JSON != nil {
		trial.Case.Input = jsontext.Value(input.JSON)
	} else {
		trial.Case.Input = input.Text
	}
	return trial
}

// inputOf returns the case's own input, or else its prompt, or else the input that the result recorded.
func (e *examiner) inputOf(q scoring.Question) spec.Input {
	isSet := func(input spec.Input) bool { return input.JSON != nil || input.Text != "" }
	if input := q.Case.FilledInput(); isSet(input) {
		return input
	}
	if prompt := e.spec.Request(q.Case, e.spec.TargetOf(q.Result.Variant)).Input; isSet(prompt) {
		return prompt
	}
	return spec.Input{Text: q.Result.Input}
}

// systemOf returns the system prompt that the result recorded, or else the one that its target is given.
func (e *examiner) systemOf(q scoring.Question) string {
	recorded, target := contentOf(q.Result.Messages, "system"), e.spec.TargetOf(q.Result.Variant)
	if recorded != "" || target == nil {
		return recorded
	}
	return cmp.Or(e.spec.Request(q.Case, target).System, target.System)
}
