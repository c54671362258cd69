package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// scorePrefix starts the name of a column that holds one score.
const scorePrefix = "scores."

func (r *rowReader) toolCalls(value jsontext.Value) (err error) {
	if !isBlank(value) && string(value) != rows.NaN {
		r.result.ToolCalls, err = readCalls(embedded(value))
	}
	return err
}

func (r *rowReader) scores(value jsontext.Value) error {
	if isBlank(value) || string(value) == rows.NaN {
		return nil
	}
	var scores map[string]jsontext.Value
	if decode(embedded(value), &scores) != nil {
		return fmt.Errorf(`%s does not name its scores; write JSON such as {"accuracy": 0.9}`,
			problem.Quote(rows.Text(value)))
	}
	for _, name := range slices.Sorted(maps.Keys(scores)) {
		if err := r.score(name, scores[name]); err != nil {
			return fmt.Errorf("%s: %w", problem.Quote(name), err)
		}
	}
	return nil
}

// score reads a number, or a verdict as 1 or 0. NaN is a score that was not measured.
func (r *rowReader) score(name string, value jsontext.Value) error {
	text := rows.Text(value)
	if isBlank(value) || text == rows.NaN || strings.EqualFold(text, "NaN") {
		return nil
	}
	number, err := rows.ParseNumber(text)
	if yes, ok := rows.ParseBool(text); ok {
		number, err = oneIf(yes), nil
	}
	if err != nil {
		return err
	}
	name = scoreName(name)
	if _, twice := r.result.Scores[name]; twice {
		return fmt.Errorf("the score %s is written twice; keep one", problem.Quote(name))
	}
	if r.result.Scores == nil {
		r.result.Scores = map[string]float64{}
	}
	r.result.Scores[name] = number
	return nil
}

// scoreName reads a no-break space as a space, since no reader could tell the two apart.
func scoreName(name string) string { return strings.ReplaceAll(name, "\u00a0", " ") }

func oneIf(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

func (r *rowReader) inputTokens(value jsontext.Value) error {
	return r.tokens(value, &r.result.InputTokens)
}

func (r *rowReader) outputTokens(value jsontext.Value) error {
	return r.tokens(value, &r.result.OutputTokens)
}

// tokens reads a count, which wins over the one in usage.
func (r *rowReader) tokens(value jsontext.Value, into **float64) error {
	count, err := r.figure(value)
	if count != nil {
		*into = count
	}
	return err
}

func (r *rowReader) cacheReadTokens(value jsontext.Value) error {
	return r.cachedTokens(value, &r.result.CacheReadTokens)
}

func (r *rowReader) cacheWriteTokens(value jsontext.Value) error {
	return r.cachedTokens(value, &r.result.CacheWriteTokens)
}

// cachedTokens ignores what is no count, so that those tokens are priced as other input.
func (r *rowReader) cachedTokens(value jsontext.Value, into *float64) error {
	if count, err := r.figure(value); err == nil && count != nil {
		*into = *count
	}
	return nil
}

func (r *rowReader) usage(value jsontext.Value) error {
	readUsage(embedded(value), &r.result)
	return nil
}

func (r *rowReader) model(value jsontext.Value) error {
	r.result.Model = onlyText(value)
	return nil
}

func (r *rowReader) variant(value jsontext.Value) error {
	if kind := value.Kind(); (kind == '"' || kind == '0') && string(value) != rows.NaN {
		r.result.Variant = strings.TrimSpace(rows.Text(value))
	}
	return nil
}

func (r *rowReader) round(value jsontext.Value) error {
	var round uint16
	if decode(value, &round) == nil {
		r.result.Round = int(round)
	}
	return nil
}

func (r *rowReader) retried(value jsontext.Value) error {
	r.result.Retried = value.Kind() == 't'
	return nil
}

func (r *rowReader) control(value jsontext.Value) error {
	r.result.Control = onlyText(value)
	return nil
}

// thinking wins over the reasoning in a response's blocks.
func (r *rowReader) thinking(value jsontext.Value) error {
	if text := onlyText(value); text != "" {
		r.result.Thinking = text
	}
	return nil
}

func (r *rowReader) input(value jsontext.Value) error {
	r.result.Input = inputText(value)
	return nil
}

func (r *rowReader) messages(value jsontext.Value) error {
	r.result.Messages, r.result.HasNoExamples = readMessages(structured(value)), false
	return nil
}

func (r *rowReader) context(value jsontext.Value) error { return r.extra(value, &r.result.Context) }

func (r *rowReader) state(value jsontext.Value) error { return r.extra(value, &r.result.State) }

func (r *rowReader) metadata(value jsontext.Value) error { return r.extra(value, &r.result.Metadata) }

func (r *rowReader) extra(value jsontext.Value, into *[]byte) error {
	if r.record.CSV {
		value = structured(value)
	}
	*into = extra(value)
	return nil
}

func (r *rowReader) reasons(value jsontext.Value) error {
	r.result.Reasons = readTags(value)
	return nil
}

// grades are those of another tool's result that argate recorded.
func (r *rowReader) grades(value jsontext.Value) error {
	return json.Unmarshal(value, &r.result.Grades)
}

func (r *rowReader) reuse(value jsontext.Value) error {
	var reuse *scoring.Reuse
	err := json.Unmarshal(value, &reuse)
	if err == nil {
		r.result.Reuse = reuse
	}
	return err
}

func (r *rowReader) tags(value jsontext.Value) error {
	value = embedded(value)
	r.result.Tags = readTags(value)
	if r.record.CSV && value.Kind() == '"' {
		if tags, err := rows.ParseList(rows.Text(value), rows.TagSeparators); err == nil {
			r.result.Tags = tidyTags(tags)
		}
	}
	return nil
}

// readTags reads a list of texts, or one. Any other shape gives none.
func readTags(value jsontext.Value) []string {
	tags := []string{onlyText(value)}
	if value.Kind() == '[' && decode(value, &tags) != nil {
		return nil
	}
	return tidyTags(tags)
}

func tidyTags(tags []string) []string {
	var tidy []string
	seen := map[string]bool{"": true}
	for _, tag := range tags {
		if tag = strings.TrimSpace(tag); !seen[tag] {
			seen[tag], tidy = true, append(tidy, tag)
		}
	}
	return tidy
}

// inputText returns a text, or what the user said last in a list of messages.
func inputText(value jsontext.Value) string {
	return cmp.Or(onlyText(value), lastUserText(value))
}

func lastUserText(value jsontext.Value) string {
	var messages []block
	if value.Kind() != '[' || decode(value, &messages) != nil {
		return ""
	}
	for _, message := range slices.Backward(messages) {
		if message.Role == "user" {
			var said reply
			said.addMessage(message, 0)
			return JoinText(said.answer)
		}
	}
	return ""
}

// onlyText returns what a string says, and "" for any other value.
func onlyText(value jsontext.Value) string {
	if value.Kind() != '"' {
		return ""
	}
	return rows.Text(value)
}

// structured is like [embedded], and also takes Python's notation, for the columns that are never refused.
func structured(value jsontext.Value) jsontext.Value {
	if value = embedded(value); value.Kind() == '"' {
		if inner := rows.FromPython(rows.Text(value)); inner != nil {
			return inner
		}
	}
	return value
}
