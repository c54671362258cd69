package results

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/scoring"
)

// A usage holds token counts in the spellings of several providers.
type usage struct {
	Prompt     *float64 `json:"prompt_tokens"`
	Completion *float64 `json:"completion_tokens"`
	Input      *float64 `json:"input_tokens"`
	Output     *float64 `json:"output_tokens"`
	Total      *float64 `json:"total_tokens"`

	// Anthropic leaves these out of input_tokens. The other counts of cached tokens are part of the input.
	CacheWrite *float64 `json:"cache_creation_input_tokens"`
	CacheRead  *float64 `json:"cache_read_input_tokens"`

	PromptDetails cacheDetails `json:"prompt_tokens_details"`
	InputDetails  cacheDetails `json:"input_tokens_details"`
	// CacheHits is DeepSeek's.
	CacheHits *float64 `json:"prompt_cache_hit_tokens"`

	// Iterations are the steps that Anthropic bills. The counts above leave out those of compaction.
	Iterations []usage `json:"iterations"`
}

// billed returns the sum of the iterations, if there are any.
func (u usage) billed() usage {
	var sum usage
	for _, step := range u.Iterations {
		sum.Input, sum.Output = total(sum.Input, step.Input), total(sum.Output, step.Output)
		sum.CacheRead, sum.CacheWrite = total(sum.CacheRead, step.CacheRead), total(sum.CacheWrite, step.CacheWrite)
	}
	if sum.Input == nil {
		return u
	}
	return sum
}

type cacheDetails struct {
	Read  *float64 `json:"cached_tokens"`
	Write *float64 `json:"cache_write_tokens"`
}

// readUsage sets the token counts that a result does not have yet. A shape that
// is not known gives none.
func readUsage(value jsontext.Value, result *scoring.Result) {
	var u usage
	if decode(value, &u) != nil {
		return
	}
	u = u.billed()
	input := cmp.Or(total(u.Prompt), total(u.Input, u.CacheWrite, u.CacheRead))
	output := total(cmp.Or(u.Completion, u.Output))
	// Gemini and xAI bill reasoning as output, and count it only in the total.
	if all := total(u.Total); all != nil && input != nil && *all-*input > largest(output) {
		output = new(*all - *input)
	}
	result.InputTokens = cmp.Or(result.InputTokens, input)
	result.OutputTokens = cmp.Or(result.OutputTokens, output)
	result.CacheReadTokens = cmp.Or(result.CacheReadTokens,
		largest(u.CacheRead, u.PromptDetails.Read, u.InputDetails.Read, u.CacheHits))
	result.CacheWriteTokens = cmp.Or(result.CacheWriteTokens,
		largest(u.CacheWrite, u.PromptDetails.Write, u.InputDetails.Write))
}

// dropZeroUsage takes counts of zero beside an answer as not measured: servers that count nothing write them.
func dropZeroUsage(result *scoring.Result) {
	if result.InputTokens == nil || *result.InputTokens != 0 || largest(result.OutputTokens) != 0 {
		return
	}
	if result.Response != nil && *result.Response != "" || len(result.ToolCalls) > 0 {
		result.InputTokens, result.OutputTokens = nil, nil
	}
}

// largest picks among the spellings of one count, of which a gateway may give several.
func largest(counts ...*float64) (most float64) {
	for _, count := range counts {
		if total(count) != nil {
			most = max(most, *count)
		}
	}
	return most
}

// total adds up the figures that were recorded. It is nil if none was, or if one
// cannot be a measurement.
func total(figures ...*float64) *float64 {
	var sum *float64
	for _, figure := range figures {
		if figure == nil {
			continue
		}
		sum = cmp.Or(sum, new(0.0))
		if *sum += *figure; *figure < 0 || *sum > maxFigure {
			return nil
		}
	}
	return sum
}
