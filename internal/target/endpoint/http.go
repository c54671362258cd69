package endpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// defaultBody is that of a target that gives none.
func defaultBody(c *conversation) string {
	body := `{"input":"{{input}}"`
	if c.hasSeveralTurns() {
		body += `,"messages":"{{messages}}"`
	}
	if len(c.files) > 0 {
		body += `,"files":"{{files}}"`
	}
	return body + "}"
}

func httpCaller(e *spec.Endpoint, env *environment) (caller, error) {
	address, err := env.expand(e.URL)
	if err != nil {
		return nil, err
	}
	if _, err := parseURL(address); err != nil {
		return nil, err
	}
	method := strings.ToUpper(cmp.Or(e.Method, http.MethodPost))
	reply, err := compileReply(e.Reply)
	if err != nil {
		return nil, err
	}
	sender, err := newSender(e, env, credential{e.APIKeyEnv, "Authorization", "Bearer "}, nil)
	if err != nil {
		return nil, err
	}
	return agentCaller(func(ctx context.Context, c *conversation) (scoring.Result, error) {
		pattern := string(e.Body)
		if pattern == "" && method != http.MethodGet {
			pattern = defaultBody(c)
		}
		address, body, err := fillRequest(address, pattern, c)
		if err != nil {
			return scoring.Result{}, err
		}
		return sender.send(ctx, method, address, body, reply.read)
	}), nil
}

// replyQueries finds each field of a result row in the body of a reply.
type replyQueries map[string]*jq.Query

func compileReply(sources map[string]string) (replyQueries, error) {
	queries := replyQueries{}
	for field, source := range sources {
		q, err := jq.Compile(source)
		if err != nil {
			return nil, fmt.Errorf("reply.%s is not a jq expression: %w; try it out with jq", field, err)
		}
		queries[field] = q
	}
	return queries, nil
}

func (queries replyQueries) read(r received) (scoring.Result, error) {
	if r.stream != nil {
		return queries.readStream(r.stream)
	}
	body := r.body
	if len(queries) == 0 && !jsontext.Value(body).IsValid(rows.Lenient) {
		return readText(body, r.contentType)
	}
	reply, err := jq.Decode(body)
	if err != nil {
		return scoring.Result{}, fmt.Errorf("it is not JSON, which `reply` needs: %w", err)
	}
	row := map[string]any{}
	for _, field := range slices.Sorted(maps.Keys(queries)) {
		value, err := queries.find(field, reply)
		if err != nil {
			return scoring.Result{}, err
		}
		if value != nil {
			row[field] = value
		}
	}
	text := jq.Show(row)
	if queries["response"] == nil && queries["messages"] == nil {
		// The body goes in as it came, which keeps its order and its long numbers.
		text = strings.TrimSuffix(`{"response":`+string(body)+","+text[1:len(text)-1], ",") + "}"
	}
	result, err := results.Row([]byte(text))
	result.Error = cmp.Or(result.Error, queries.failureIn(body))
	if err == nil && result.Response == nil && result.Error == "" && len(result.ToolCalls) == 0 {
		err = errors.New("reply.response finds no answer in it")
	}
	return result, err
}

// failureIn finds a failure that came with status 200. A query for the error
// replaces the search for one, but not that for a reply that broke off.
func (queries replyQueries) failureIn(body []byte) string {
	if queries["error"] != nil {
		return results.BrokeOff(body)
	}
	return results.Failure(body)
}

// find returns the value of a field in a reply, or nil.
func (queries replyQueries) find(field string, reply any) (any, error) {
	outputs, err := queries[field].Run(reply)
	switch {
	case err != nil:
		return nil, fmt.Errorf("reply.%s (%s) failed: %w", field, queries[field], err)
	case len(outputs) == 0:
		return nil, nil
	case len(outputs) > 1, isListField(field) && isObject(outputs[0]):
		return outputs, nil
	}
	return outputs[0], nil
}

func isListField(field string) bool { return field == "tool_calls" || field == "messages" }

func isObject(value any) bool {
	_, ok := value.(map[string]any)
	return ok
}
