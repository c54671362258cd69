package results

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

// The values of failureReason.
const (
	promptfooAssertFailed = 1
	promptfooCallFailed   = 2
)

type promptfooRow struct {
	Test     promptfooTest `json:"testCase"`
	Provider struct {
		ID    string `json:"id"`
		Label string `json:"label"`
	} `json:"provider"`
	Prompt struct {
		Raw   string `json:"raw"`
		Label string `json:"label"`
	} `json:"prompt"`
	PromptIndex int     `json:"promptIdx"`
	TestIndex   *int    `json:"testIdx"`
	RepeatIndex *uint16 `json:"repeatIndex"`

	Response struct {
		Output    jsontext.Value `json:"output"`
		Error     jsontext.Value `json:"error"`
		Metadata  jsontext.Value `json:"metadata"`
		Cached    bool           `json:"cached"`
		LatencyMS *float64       `json:"latencyMs"`
		Tokens    struct {
			Prompt     float64 `json:"prompt"`
			Completion float64 `json:"completion"`
		} `json:"tokenUsage"`
	} `json:"response"`
	Metadata  jsontext.Value `json:"metadata"`
	LatencyMS *float64       `json:"latencyMs"`
	Cost      float64        `json:"cost"`

	Success       bool                `json:"success"`
	Score         *float64            `json:"score"`
	NamedScores   map[string]*float64 `json:"namedScores"`
	Error         jsontext.Value      `json:"error"`
	FailureReason int                 `json:"failureReason"`
	Grading       *promptfooGrade     `json:"gradingResult"`
}

// A promptfooGrade is the result of an assertion, or of a set of them.
type promptfooGrade struct {
	Pass       bool             `json:"pass"`
	Score      jsontext.Value   `json:"score"`
	Reason     string           `json:"reason"`
	Components []promptfooGrade `json:"componentResults"`
	// Weights names the metrics that are means. Any other is a sum.
	Weights   map[string]jsontext.Value `json:"namedScoreWeights"`
	Assertion struct {
		Type   string `json:"type"`
		Metric string `json:"metric"`
	} `json:"assertion"`
	Metadata jsontext.Value `json:"metadata"`
}

// promptfooMetadata holds the keys that promptfoo itself puts among a user's.
type promptfooMetadata struct {
	HTTP struct {
		Status int `json:"status"`
	} `json:"http"`
	ToolCalls      jsontext.Value `json:"toolCalls"`
	GraderError    jsontext.Value `json:"graderError"`
	RenderedMetric string         `json:"renderedMetric"`
}

func metadataOf(value jsontext.Value) (metadata promptfooMetadata) {
	_ = decode(value, &metadata) // A user's own keys may have any shape.
	return metadata
}

// graderFailure matches the reasons of graders that break and set no graderError.
var graderFailure = lazyregexp.New(`^(API (call )?error|Could not (perform remote grading|extract JSON from)|` +
	`Error parsing output|No (output|embedding)$|Unknown error fetching|Moderation API error)`)

func (g promptfooGrade) isBroken() bool {
	return !g.Pass && (string(metadataOf(g.Metadata).GraderError) == "true" || graderFailure.MatchString(g.Reason))
}

// assertions returns the grades of single assertions. promptfoo lists the members
// of a set both in it and beside it.
func (g promptfooGrade) assertions() []promptfooGrade {
	if len(g.Components) == 0 {
		return []promptfooGrade{g}
	}
	return slices.DeleteFunc(slices.Clone(g.Components), func(c promptfooGrade) bool {
		return len(c.Components) > 0 && (c.Assertion.Type == "" || c.Assertion.Type == "assert-set")
	})
}

func (row *promptfooRow) column() promptfooColumn {
	name, label := cmp.Or(row.Provider.Label, row.Provider.ID), row.Prompt.Label
	// Unless it was given one, a prompt's label is its template or ends with it.
	isTemplate := strings.ContainsAny(label, "{\n") ||
		strings.HasSuffix(strings.TrimSpace(label), strings.TrimSpace(row.Prompt.Raw))
	if label != "" && !isTemplate && label == clip(label) {
		name += ", " + label
	}
	return promptfooColumn{safetext.Mask(name), row.PromptIndex, sha256.Sum256([]byte(label))}
}

func (row *promptfooRow) result() (scoring.Result, error) {
	result := scoring.Result{
		ID:        row.Test.name(),
		Input:     cmp.Or(lastUserText(jsontext.Value(row.Prompt.Raw)), row.Prompt.Raw),
		Tags:      readTags(row.Test.Metadata.Tags),
		Model:     row.Provider.ID,
		LatencyMS: total(row.LatencyMS),
		CostUSD:   positive(row.Cost),
		Extras:    scoring.Extras{Context: extra(row.Test.Vars["context"]), Metadata: extra(row.Response.Metadata)},
	}
	if row.RepeatIndex != nil {
		result.Trial = new(int(*row.RepeatIndex) + 1)
	}
	if row.Response.Cached {
		// The row may have timed the cache; only the response knows the call's time.
		result.LatencyMS = total(row.Response.LatencyMS)
	}
	if tokens := row.Response.Tokens; tokens.Prompt > 0 || tokens.Completion > 0 {
		result.InputTokens, result.OutputTokens = total(&tokens.Prompt), total(&tokens.Completion)
	}
	row.judge(&result)
	result.RunStopped = row.whyStopped(result.Error)
	if output := firstSet(row.Response.Output); output != nil {
		if err := readResponse(output, &result); err != nil {
			return result, err
		}
	}
	if listed := firstSet(metadataOf(row.Response.Metadata).ToolCalls); listed != nil && result.ToolCalls == nil {
		result.ToolCalls, _ = readCalls(listed) // A provider may use the key for something else.
	}
	if prompt := readMessages(jsontext.Value(row.Prompt.Raw)); isConversation(prompt) && result.Response != nil {
		result.Messages = prompt
		result.Messages = append(result.Messages,
			scoring.Message{Role: "assistant", Content: *result.Response, ToolCalls: result.ToolCalls})
		EndTurn(&result)
	}
	return result, nil
}

// whyStopped tells of a row after which promptfoo makes no more calls.
func (row *promptfooRow) whyStopped(failure string) string {
	switch status := cmp.Or(metadataOf(row.Response.Metadata).HTTP.Status,
		metadataOf(row.Metadata).HTTP.Status); status {
	case 401, 403, 404, 501:
		return fmt.Sprintf("promptfoo stops at HTTP %d; check the provider's key, address and model, and run it again",
			status)
	}
	if strings.HasPrefix(failure, "Evaluation exceeded max duration") {
		return "promptfoo ran out of time; raise its maxEvalTimeMs, and run it again"
	}
	return ""
}

// judge copies promptfoo's verdict. Its error field also holds failed assertions.
func (row *promptfooRow) judge(result *scoring.Result) {
	message := cmp.Or(errorText(row.Error), errorText(row.Response.Error))
	ungraded := message != "" && row.Grading == nil && row.FailureReason != promptfooAssertFailed
	if row.FailureReason == promptfooCallFailed || ungraded {
		result.Error = cmp.Or(message, "promptfoo recorded an error")
		return
	}
	var assertions []promptfooGrade
	if row.Grading != nil {
		assertions, message = row.Grading.assertions(), cmp.Or(row.Grading.Reason, message)
	}
	if !row.Success {
		broken := slices.IndexFunc(assertions, promptfooGrade.isBroken)
		isWrong := slices.ContainsFunc(assertions, func(g promptfooGrade) bool { return !g.Pass && !g.isBroken() })
		if broken >= 0 && !isWrong {
			result.Error = "promptfoo's grader gave no verdict: " + assertions[broken].Reason
			return
		}
		for _, g := range assertions {
			if !g.Pass && g.Reason != "" {
				result.Reasons = append(result.Reasons, g.Reason)
			}
		}
		if result.Reasons == nil && message != "" {
			result.Reasons = []string{message}
		}
	}
	result.Passed, result.Scores = new(row.Success), row.scores(assertions)
}

// summands returns how many assertions' scores were added up in a named score.
func (row *promptfooRow) summands(metric string) float64 {
	if row.Grading == nil || row.Grading.Weights[metric] != nil {
		return 1
	}
	vars := func(placeholder string) string {
		return rows.Text(row.Test.Vars[strings.Trim(placeholder, "{} ")])
	}
	count := 0.0
	for _, g := range row.Grading.Components {
		named := cmp.Or(metadataOf(g.Metadata).RenderedMetric, metricVar.ReplaceAllStringFunc(g.Assertion.Metric, vars))
		if named == metric {
			count++
		}
	}
	return max(count, 1)
}

// metricVar matches a var in the name of a metric.
var metricVar = lazyregexp.New(`\{\{ *\w+ *\}\}`)

// scores names an assertion that has no metric by its type, at the mean of that
// type. It leaves out each score that holds the 0 of a grader that broke.
func (row *promptfooRow) scores(assertions []promptfooGrade) map[string]float64 {
	scores, counts := map[string]float64{}, map[string]float64{}
	for _, g := range assertions {
		var score float64
		if name := g.Assertion.Type; name != "" && g.Assertion.Metric == "" && g.Score.Kind() == '0' &&
			decode(g.Score, &score) == nil {
			counts[name]++
			scores[name] += (score - scores[name]) / counts[name]
		}
	}
	if row.Score != nil {
		scores["score"] = *row.Score
	}
	for name, score := range row.NamedScores {
		if score != nil {
			scores[name] = *score / row.summands(name)
		}
	}
	for _, g := range assertions {
		if g.isBroken() {
			delete(scores, cmp.Or(g.Assertion.Metric, g.Assertion.Type))
			delete(scores, "score")
		}
	}
	return scores
}
