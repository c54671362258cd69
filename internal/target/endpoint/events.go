package endpoint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/target/stream"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// readStream reads the stream of an HTTP target. Each query is tried on the reply
// that a provider's events stand for, and then on the events themselves.
func (queries replyQueries) readStream(s *stream.Stream) (scoring.Result, error) {
	var joined scoring.Result
	if s.Reply != nil {
		var err error
		if joined, err = results.Completion(s.Reply); err != nil || s.HasFailed || len(queries) == 0 {
			return joined, err
		}
	}
	whole, _ := jq.Decode(s.Reply) // A server's own format has none.
	row, firstToken := map[string]any{}, s.FirstToken
	for _, field := range slices.Sorted(maps.Keys(queries)) {
		if whole != nil {
			if value, _ := queries.find(field, whole); value != nil && value != "" {
				row[field] = value
				continue
			}
		}
		var at *time.Duration
		if row[field], at = queries.gather(field, s.Events); field == "response" {
			firstToken = cmp.Or(firstToken, at)
		}
	}
	switch {
	case queries["response"] != nil || queries["messages"] != nil:
	case s.Reply != nil:
		row["response"] = *cmp.Or(joined.Response, new(""))
	default:
		row["response"], firstToken = joinPlainEvents(s.Events)
	}
	maps.DeleteFunc(row, func(_ string, value any) bool { return value == nil })
	result, err := results.Row([]byte(jq.Show(row)))
	if err != nil {
		return result, err
	}
	if joined.Error != results.EmptyReplyError {
		result.Error = cmp.Or(result.Error, joined.Error)
	}
	if result.ToolCalls == nil {
		result.ToolCalls = joined.ToolCalls
	}
	if result.InputTokens == nil && result.OutputTokens == nil {
		result.InputTokens, result.OutputTokens = joined.InputTokens, joined.OutputTokens
		result.CacheReadTokens, result.CacheWriteTokens = joined.CacheReadTokens, joined.CacheWriteTokens
	}
	result.Model, result.Thinking = cmp.Or(result.Model, joined.Model), cmp.Or(result.Thinking, joined.Thinking)
	if firstToken != nil {
		result.FirstTokenMS = milliseconds(*firstToken)
	}
	if result.Response == nil && result.Error == "" && len(result.ToolCalls) == 0 {
		return result, noAnswerIn(s.Events)
	}
	return result, nil
}

// textPaths gives the place of each text in an event, as a query would name it.
const textPaths = `paths(strings)
	| map(if type == "string" and test("^[A-Za-z_]\\w*$") then ".\(.)" else "[\(tojson)]" end)
	| add | if startswith("[") then "." + . else . end`

// noAnswerIn names the fields that hold text. An excerpt may not show them, as a "token" is masked there.
func noAnswerIn(events []stream.Event) error {
	const mostEvents = 20
	query, _ := jq.Compile(textPaths) // It is constant.
	var paths []string
	for _, event := range events[:min(len(events), mostEvents)] {
		data, _ := jq.Decode(event.Data) // What is not JSON has no fields.
		found, _ := query.Run(data)
		for _, path := range found {
			if path := fmt.Sprint(path); !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	if len(paths) == 0 {
		paths = []string{".delta"}
	}
	return fmt.Errorf("no answer is found in its events; set reply.response to the text of one, such as %s",
		problem.QuoteSome(paths))
}

// gather finds a field in each event, and says when it first came. The pieces of the
// response are joined, tool calls and messages are listed, and of any other field the last counts.
func (queries replyQueries) gather(field string, events []stream.Event) (value any, first *time.Duration) {
	var text strings.Builder
	var list []any
	for _, event := range events {
		data, err := jq.Decode(event.Data)
		if err != nil {
			data = string(event.Data)
		}
		outputs, _ := queries[field].Run(data) // A query need not fit every kind of event.
		for _, output := range outputs {
			if output == nil || output == "" || output == false {
				continue
			}
			first, value = cmp.Or(first, &event.At), output
			piece, isText := output.(string)
			several, isList := output.([]any)
			switch {
			case field == "response" && isText:
				text.WriteString(piece)
			case isListField(field) && isList:
				list = append(list, several...)
			case isListField(field):
				list = append(list, output)
			}
		}
	}
	switch {
	case text.Len() > 0:
		return text.String(), first
	case list != nil:
		return list, first
	}
	return value, first
}

// joinPlainEvents joins events that are all text, or all JSON strings. It returns nil
// if one is an object, as only the spec can say which part of that is the answer.
func joinPlainEvents(events []stream.Event) (text any, first *time.Duration) {
	var plain, unquoted strings.Builder
	areQuoted := true
	for _, event := range events {
		data := jsontext.Value(event.Data)
		isJSON := data.IsValid(rows.Lenient)
		if isJSON && data.Kind() == '{' {
			return nil, nil
		}
		if areQuoted = areQuoted && isJSON && data.Kind() == '"'; areQuoted {
			unquoted.WriteString(rows.Text(data))
		}
		plain.Write(data)
		first = cmp.Or(first, &event.At)
	}
	if areQuoted {
		return unquoted.String(), first
	}
	return plain.String(), first
}
