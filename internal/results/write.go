package results

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

// NotRunError is the error of a trial that a stopped run never made. Files hold
// this text, so it must not change.
const NotRunError = "not run: argate run stopped first; finish it with --resume"

// lineStart is how every line that [Line] writes begins.
const lineStart = `{"id":`

// A line is a result as it is written. Each key is one of [columns], which reads it back.
type line struct {
	ID             string                 `json:"id"`
	Trial          *int                   `json:"trial,omitzero"`
	PlannedTrials  int                    `json:"planned_trials,omitzero"`
	Variant        string                 `json:"variant,omitzero"`
	Round          int                    `json:"round,omitzero"`
	Retried        bool                   `json:"retried,omitzero"`
	Control        string                 `json:"control,omitzero"`
	Response       jsontext.Value         `json:"response,omitzero"`
	Thinking       string                 `json:"thinking,omitzero"`
	ToolCalls      []check.EncodedCall    `json:"tool_calls,omitzero"`
	Error          string                 `json:"error,omitzero"`
	Passed         *bool                  `json:"passed,omitzero"`
	Reasons        []string               `json:"reasons,omitempty"`
	Scores         map[string]float64     `json:"scores,omitzero"`
	LatencyMS      *float64               `json:"latency_ms,omitzero"`
	FirstTokenMS   *float64               `json:"first_token_ms,omitzero"`
	CostUSD        *float64               `json:"cost_usd,omitzero"`
	EarlierCostUSD float64                `json:"earlier_cost_usd,omitzero"`
	InputTokens    *float64               `json:"input_tokens,omitzero"`
	OutputTokens   *float64               `json:"output_tokens,omitzero"`
	CacheRead      float64                `json:"cache_read_tokens,omitzero"`
	CacheWrite     float64                `json:"cache_write_tokens,omitzero"`
	Model          string                 `json:"model,omitzero"`
	Input          string                 `json:"input,omitzero"`
	Tags           []string               `json:"tags,omitempty"`
	Grades         []scoring.Grade        `json:"argate_grades,omitempty"`
	Reuse          *scoring.Reuse         `json:"argate_reuse,omitzero"`
	Fingerprint    string                 `json:"fingerprint,omitzero"`
	Messages       []check.EncodedMessage `json:"messages,omitzero"`
	check.EncodedExtras
}

// Line encodes a result as one line of JSON, which [Read] and [Row] read back.
// It holds no secret.
func Line(r *scoring.Result) ([]byte, error) {
	l := line{
		ID: r.ID, Trial: r.Trial, PlannedTrials: r.PlannedTrials,
		Variant: r.Variant, Round: r.Round, Retried: r.Retried, Control: r.Control,
		Thinking: r.Thinking, ToolCalls: check.EncodeCalls(r.ToolCalls),
		Error: safetext.Mask(r.Error), Passed: r.Passed, Scores: safetext.MaskNames(r.Scores),
		LatencyMS: r.LatencyMS, FirstTokenMS: r.FirstTokenMS, CostUSD: r.CostUSD, EarlierCostUSD: r.EarlierCostUSD,
		InputTokens: r.InputTokens, OutputTokens: r.OutputTokens,
		CacheRead: r.CacheReadTokens, CacheWrite: r.CacheWriteTokens,
		Model: safetext.Mask(r.Model), Fingerprint: r.Fingerprint, Reuse: r.Reuse,
		Input: safetext.Mask(r.Input), Tags: r.Tags,
		Messages: check.EncodeMessages(r.Messages), EncodedExtras: check.EncodeExtras(r.Extras),
	}
	for _, reason := range r.Reasons {
		l.Reasons = append(l.Reasons, safetext.Mask(reason))
	}
	for _, grade := range r.Grades {
		grade.Name, grade.Reason = safetext.Mask(grade.Name), safetext.Mask(grade.Reason)
		l.Grades = append(l.Grades, grade)
	}
	if r.Response != nil {
		l.Response = check.EncodeText([]byte(*r.Response), r.Structured)
	}
	text, err := json.Marshal(l, rows.Lenient, json.Deterministic(true))
	if err == nil {
		text, err = withoutSecrets(text)
	}
	return append(text, '\n'), err
}

// IsTorn reports whether text is what a kill left of a [Line].
func IsTorn(text []byte) bool {
	startsLikeLine := bytes.HasPrefix(text, []byte(lineStart)) || bytes.HasPrefix([]byte(lineStart), text)
	return startsLikeLine && !bytes.HasSuffix(text, []byte("\n")) && !jsontext.Value(text).IsValid(rows.Lenient)
}
