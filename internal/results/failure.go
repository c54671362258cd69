package results

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/problem"
)

// This file is the one place that finds out why a reply holds no whole answer.

// Failure says why the body of a reply is an error or is not whole, or returns "".
func Failure(body []byte) string { return cmp.Or(errorText(ErrorIn(body)), BrokeOff(body)) }

// ErrorIn returns the error of a body or of its first choice, or nil.
func ErrorIn(body []byte) jsontext.Value {
	reply := membersOf(body)
	if jsontext.Value(body).Kind() == '[' && reply["error"].Kind() != '{' {
		return nil // Only Gemini puts a reply in a list, and its error is an object.
	}
	places := []jsontext.Value{reply["error"], membersOf(firstItem(reply["choices"]))["error"]}
	if holdsOnlyErrors(reply) {
		places = append(places, firstItem(reply["errors"]), reply["errors"])
	}
	for _, value := range places {
		if errorText(value) != "" {
			return value
		}
	}
	return nil
}

// envelopeKeys are those that GraphQL, JSON:API and the like put beside a list of errors.
var envelopeKeys = []string{"errors", "extensions", "meta", "jsonapi", "success", "ok", "status", "code", "message",
	"messages", "request_id"}

// holdsOnlyErrors tells a failure from an answer that has "errors" among its data, as a proofreader's may.
func holdsOnlyErrors(reply map[string]jsontext.Value) bool {
	for key, value := range reply {
		if value.Kind() != 'n' && !slices.Contains(envelopeKeys, key) {
			return false
		}
	}
	kind := reply["errors"].Kind()
	return kind == '[' || kind == '{' || kind == '"'
}

// BrokeOff is like [Failure], for a value that may be an answer with an "error" of
// its own. That counts only in a reply from one of the APIs of [Completion].
func BrokeOff(value []byte) (cause string) {
	var c completion
	if decode(value, &c) == nil {
		isChat := len(c.Choices) > 0 && (c.Choices[0].Message.Kind() == '{' || c.Choices[0].FinishReason != "")
		if _, stop := c.content(); isChat || c.Object == "response" || c.Role == "assistant" {
			cause = cmp.Or(errorText(ErrorIn(value)), explainStop(stop))
		}
	}
	reply := membersOf(value)
	if reason := membersOf(reply["promptFeedback"])["blockReason"]; reason.Kind() == '"' { // Gemini
		cause = cmp.Or(cause, "the provider blocked the prompt for "+problem.Quote(rows.Text(reason)))
	}
	for _, members := range []map[string]jsontext.Value{reply, membersOf(firstItem(reply["candidates"]))} {
		for _, key := range stopKeys {
			cause = cmp.Or(cause, explainStopValue(key, members[key]))
		}
	}
	// LangChain joins the reasons of a stream's chunks, as in "stopstop", so only the known cuts count.
	metadata := membersOf(reply["response_metadata"])
	for _, key := range stopKeys {
		cause = cmp.Or(cause, knownCuts[strings.ToLower(onlyText(metadata[key]))])
	}
	return cause
}

// HasStopReason reports whether a piece of a streamed reply says why the reply ended.
func HasStopReason(value []byte) bool {
	reply := membersOf(value)
	places := []map[string]jsontext.Value{
		reply, membersOf(firstItem(reply["candidates"])), membersOf(firstItem(reply["choices"])),
	}
	return slices.ContainsFunc(places, func(members map[string]jsontext.Value) bool {
		return slices.ContainsFunc(stopKeys, func(key string) bool { return members[key].Kind() == '"' })
	})
}

// membersOf returns those of an object, or of the last one in a list.
func membersOf(value jsontext.Value) map[string]jsontext.Value {
	var list []jsontext.Value
	if value.Kind() == '[' && decode(value, &list) == nil && len(list) > 0 {
		value = list[len(list)-1]
	}
	return rows.Members(value)
}

func firstItem(value jsontext.Value) jsontext.Value {
	var list []jsontext.Value
	if value.Kind() != '[' || decode(value, &list) != nil || len(list) == 0 {
		return nil
	}
	return list[0]
}

// stopKeys are where OpenAI, Gemini, Ollama, Anthropic and Bedrock say why a reply ended.
var stopKeys = []string{"finish_reason", "finishReason", "done_reason", "stop_reason", "stopReason"}

// isStopKey matches in any case and spacing, as for the other keys of a row.
func isStopKey(name string) bool {
	name = problem.Squash(name)
	return name == "finishreason" || name == "donereason" || name == "stopreason"
}

// explainStopFields is [explainStop] for a row that has the reason beside its response.
func explainStopFields(fields rows.Fields) (cause string) {
	for _, field := range fields {
		if strings.HasSuffix(strings.ToLower(field.Name), "reason") && isStopKey(field.Name) {
			cause = cmp.Or(cause, explainStopValue(problem.Squash(field.Name), field.Value))
		}
	}
	return cause
}

// explainStopValue is [explainStop] for the value of one of stopKeys. Ordinary data
// has stop reasons too, and vLLM's is the stop string, so there only the known cuts count.
func explainStopValue(key string, value jsontext.Value) string {
	if value.Kind() != '"' || isBlank(value) {
		return ""
	}
	stop := strings.ToLower(rows.Text(value))
	if strings.HasPrefix(key, "stop") || stop == "nan" {
		return knownCuts[stop]
	}
	return explainStop(stop)
}

// wholeStops are the reasons for stopping that mean a whole answer. Providers add
// new ways to break off, so it is these that are listed.
var wholeStops = []string{
	"",                                    // Some compatible servers give none.
	"stop", "tool_calls", "function_call", // OpenAI chat
	"completed",                             // OpenAI Responses
	"end_turn", "stop_sequence", "tool_use", // Anthropic
	"eos", "eos_token", // Together, and Hugging Face's TGI
	"complete", "tool_call", "tool-calls", // Cohere, and Vercel's AI SDK
}

const (
	cutByTokens = "the reply was cut off by the token limit; raise the limit"
	cutByWindow = "the reply was cut off by the model's context window; shorten the input"
)

var knownCuts = map[string]string{
	"length": cutByTokens, "max_tokens": cutByTokens, "max_output_tokens": cutByTokens,
	"model_context_window_exceeded": cutByWindow, "model_length": cutByWindow,
	"content_filter": "the reply was stopped by the provider's content filter",
	"refusal":        "the provider refused to go on with the reply",
	"pause_turn":     PausedError, "compaction": PausedError,
}

// explainStop explains a reason for stopping, or returns "" if the reply is whole.
func explainStop(stop string) string {
	if stop = strings.ToLower(stop); slices.Contains(wholeStops, stop) {
		return ""
	}
	return cmp.Or(knownCuts[stop], "the reply is not complete: it stopped with "+problem.Quote(stop))
}
