package endpoint

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

var (
	twoTurns = Request{ID: "a", Trial: 1, Input: spec.Input{Text: "Where?"}, FollowUps: []spec.Input{{Text: "Refund."}}}
	findTool = spec.Tool{Name: "find", Parameters: []byte(`{"type":"object"}`), Returns: []byte(`"shipped"`)}
)

// script serves replies in order, and passes on the body of each request.
func script(t *testing.T, e spec.Endpoint, replies ...string) (*Client, <-chan string) {
	sent := make(chan string, 100)
	var handlers []http.HandlerFunc
	for _, text := range replies {
		handlers = append(handlers, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			sent <- r.URL.RequestURI() + " " + string(body)
			_, _ = io.WriteString(w, text)
		})
	}
	client, _ := serve(t, e, handlers...)
	return client, sent
}

func lastOf(sent <-chan string) (last string) {
	for len(sent) > 0 {
		last = <-sent
	}
	return last
}

func chatModel(tools ...spec.Tool) spec.Endpoint {
	return spec.Endpoint{Type: spec.OpenAIEndpoint, Model: "m", MaxSteps: 3, Tools: tools}
}

const chatUsage = `"usage":{"prompt_tokens":10,"completion_tokens":1}`

func chatAnswer(text string) string {
	return fmt.Sprintf(`{"choices":[{"message":{"role":"assistant","content":%q}}],%s}`, text, chatUsage)
}

func chatCall(name, arguments string) string {
	return fmt.Sprintf(`{"choices":[{"message":{"role":"assistant","content":null,"refusal":null,"annotations":[],`+
		`"tool_calls":[{"id":"c1","type":"function","function":{"name":%q,"arguments":%q}}]}}],%s}`, name, arguments,
		chatUsage)
}

func mustCall(t *testing.T, client *Client, r Request) scoring.Result {
	t.Helper()
	result, err := client.Call(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// outline writes a transcript on one line.
func outline(r scoring.Result) string {
	var lines []string
	for _, m := range r.Messages {
		line := strings.TrimSpace(m.Role+" "+m.Tool) + ": " + m.Content
		for _, call := range m.ToolCalls {
			line += call.Name + string(call.Arguments)
		}
		lines = append(lines, strings.TrimSpace(line+" "+string(m.State)))
	}
	return strings.Join(lines, " | ")
}

func TestEachAPIHoldsAConversationWithTools(t *testing.T) {
	const usage = `"usage":{"input_tokens":10,"output_tokens":1}`
	for name, test := range map[string]struct {
		kind, url    string
		call, answer string
		path, want   string
	}{
		"chat": {
			spec.OpenAIEndpoint, "", chatCall("find", `{"id":17}`), chatAnswer("Done."), "/v1/chat/completions",
			`{"model":"m","tools":[{"type":"function","function":{"name":"find","parameters":{"type":"object"}}}],
				"messages":[
				{"role":"user","content":"Where?"},
				{"role":"assistant","content":null,"tool_calls":[
					{"id":"c1","type":"function","function":{"name":"find","arguments":"{\"id\":17}"}}]},
				{"role":"tool","tool_call_id":"c1","content":"shipped"},
				{"role":"assistant","content":"Done."},
				{"role":"user","content":"Refund."}]}`,
		},
		"responses": {
			spec.OpenAIEndpoint, "/v1/responses",
			`{"output":[{"type":"reasoning","id":"r1","summary":[]},
				{"type":"function_call","id":"f1","call_id":"c1","name":"find",
					"arguments":"{\"id\":17}"}],` + usage + `}`,
			`{"output":[{"type":"message","id":"m1","role":"assistant","content":[{"type":"output_text",` +
				`"text":"Done."}]}],` + usage + `}`,
			"/v1/responses",
			`{"model":"m","tools":[{"type":"function","name":"find","parameters":{"type":"object"},"strict":false}],
				"input":[
				{"type":"message","role":"user","content":"Where?"},
				{"type":"reasoning","id":"r1","summary":[]},
				{"type":"function_call","id":"f1","call_id":"c1","name":"find","arguments":"{\"id\":17}"},
				{"type":"function_call_output","call_id":"c1","output":"shipped"},
				{"type":"message","id":"m1","role":"assistant","content":[{"type":"output_text","text":"Done."}]},
				{"type":"message","role":"user","content":"Refund."}]}`,
		},
		"anthropic": {
			spec.AnthropicEndpoint, "",
			`{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"s"},
				{"type":"tool_use","id":"c1","name":"find","input":{"id":17}}],` + usage + `}`,
			`{"role":"assistant","content":[{"type":"text","text":"Done."}],` + usage + `}`,
			"/v1/messages",
			`{"model":"m","max_tokens":4096,"tools":[{"name":"find","input_schema":{"type":"object"}}],"messages":[
				{"role":"user","content":"Where?"},
				{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"s"},
					{"type":"tool_use","id":"c1","name":"find","input":{"id":17}}]},
				{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","content":"shipped"}]},
				{"role":"assistant","content":[{"type":"text","text":"Done."}]},
				{"role":"user","content":"Refund."}]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := chatModel(findTool)
			e.Type, e.URL = test.kind, test.url
			client, sent := script(t, e, test.call, test.answer)
			result := mustCall(t, client, twoTurns)

			path, body, _ := strings.Cut(lastOf(sent), " ")
			got, want := jsontext.Value(body), jsontext.Value(test.want)
			if got.Canonicalize() != nil || want.Canonicalize() != nil || string(got) != string(want) ||
				path != test.path {
				t.Errorf("sent %s %s\nwant %s %s", path, got, test.path, want)
			}
			const transcript = `user: Where? | assistant: find{"id":17} | tool find: shipped | assistant: Done. | ` +
				`user: Refund. | assistant: Done.`
			if outline(result) != transcript || len(result.ToolCalls) != 1 {
				t.Errorf("got %s, and the calls %s", outline(result), result.ToolCalls)
			}
			if *result.InputTokens != 30 || *result.OutputTokens != 3 {
				t.Errorf("got %v and %v tokens for three replies", *result.InputTokens, *result.OutputTokens)
			}
		})
	}
}

func TestAModelThatNeverStopsFailsItsTrial(t *testing.T) {
	client, sent := script(t, chatModel(findTool), chatCall("find", "{}"))
	got := mustCall(t, client, twoTurns)
	want := "[turn 1: the model was still calling tools at step 3, the limit of max_steps]"
	if len(sent) != 3 || got.Error != "" || got.Passed == nil || *got.Passed || fmt.Sprint(got.Reasons) != want {
		t.Errorf("after %d requests: %+v", len(sent), got)
	}
}

func TestTheModelIsToldOfItsMistakes(t *testing.T) {
	for call, want := range map[string]string{
		chatCall("lose", "{}"):     "there is no tool named",
		chatCall("find", `{"id":`): "not a valid JSON object",
	} {
		client, sent := script(t, chatModel(findTool), call, chatAnswer("Sorry."))
		if got, told := ask(t, client), lastOf(sent); got != "answer: Sorry." || !strings.Contains(told, want) {
			t.Errorf("got %s after %s", got, told)
		}
	}
}

func TestCallsAreTheAnswerWhenTheSpecHasNoTools(t *testing.T) {
	client, sent := script(t, chatModel(), chatCall("find", "{}"))
	if got := mustCall(t, client, Request{}); len(sent) != 1 || len(got.ToolCalls) != 1 || got.Messages != nil {
		t.Errorf("after %d requests: %+v", len(sent), got)
	}
}

func TestToolsKeepStateForOneTrial(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	tool := findTool
	tool.Returns, tool.Command = nil, `cat "$ARGATE_STATE_FILE"; cat > "$ARGATE_STATE_FILE"`
	replies := []string{chatCall("find", `{"n":1}`), chatAnswer("One."), chatCall("find", `{"n":2}`),
		chatAnswer("Two.")}
	client, _ := script(t, chatModel(tool), append(replies, replies...)...)
	const want = `user: Where? | assistant: find{"n":1} | tool find: {} | assistant: One. {"n":1} | ` +
		`user: Refund. | assistant: find{"n":2} | tool find: {"n":1} | assistant: Two. {"n":2}`
	for range 2 {
		if got := mustCall(t, client, twoTurns); outline(got) != want || string(got.State) != `{"n":2}` {
			t.Errorf("got %s, and the state %s", outline(got), got.State)
		}
	}
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestLatencyIncludesTools(t *testing.T) {
	tool := findTool
	tool.Returns, tool.Command = nil, "sleep 0.05"
	client, _ := script(t, chatModel(tool), chatCall("find", "{}"), chatAnswer("Done."))
	if got := mustCall(t, client, Request{}); *got.LatencyMS < 50 {
		t.Errorf("got %v ms", *got.LatencyMS)
	}
}

func TestAFailureNamesItsTurnAndKeepsWhatWasSpent(t *testing.T) {
	tool := findTool
	tool.Returns, tool.Command = nil, "echo oops >&2; exit 3"
	client, _ := script(t, chatModel(tool), chatAnswer("Here."), chatCall("find", "{}"))
	got := mustCall(t, client, twoTurns)
	if got.Error != "turn 2: the tool find failed: the command exited with code 3: oops" || got.Response != nil ||
		*got.InputTokens != 20 ||
		outline(got) != "user: Where? | assistant: Here. {} | user: Refund. | assistant: find{}" {
		t.Errorf("got %+v", got)
	}
}

func TestACommandGetsTheMessagesSoFar(t *testing.T) {
	line := `if [ $ARGATE_TURN = 1 ]; then echo '{"response": "Here.", "latency_ms": 1e6, "state": 1}'; else cat; fi`
	client, err := New(&spec.Endpoint{Type: spec.CommandEndpoint, Command: line}, testEnv)
	if err != nil {
		t.Fatal(err)
	}
	got := mustCall(t, client, twoTurns)
	want := `answer: [{"role":"user","content":"Where?"},{"role":"assistant","content":"Here."},{"role":"user",` +
		`"content":"Refund."}]`
	if describe(got, nil) != want || *got.LatencyMS <= 1e6 || string(got.State) != "1" {
		t.Errorf("got %s: %+v", describe(got, nil), got)
	}
}

func TestAnAgentMayGiveOneTurnOrAll(t *testing.T) {
	const (
		first = `{"role":"assistant","tool_calls":[{"name":"find","arguments":{}}]},` +
			`{"role":"tool","name":"find","content":"shipped"},{"role":"assistant","content":"Here."}`
		second = `{"role":"assistant","content":"Done."}`
		asked  = `{"role":"user","content":"Where?"},` + first
	)
	for _, turns := range [][2]string{{first, second},
		{asked, asked + `,{"role":"user","content":"Refund."},` + second}} {
		e := spec.Endpoint{Type: spec.HTTPEndpoint, Reply: map[string]string{"messages": ".log", "cost_usd": ".cost"}}
		client, sent := script(t, e, `{"cost":1,"log":[`+turns[0]+`]}`, `{"cost":2,"log":[`+turns[1]+`]}`)
		got := mustCall(t, client, twoTurns)
		want := "user: Where? | assistant: find{} | tool find: shipped | assistant: Here. | user: Refund. " +
			"| assistant: Done."
		if outline(got) != want || len(got.ToolCalls) != 1 || *got.CostUSD != 3 {
			t.Errorf("got %s: %+v", outline(got), got)
		}
		if body := lastOf(sent); !strings.HasPrefix(body, `/ {"input":"Refund.","messages":[`) ||
			strings.Count(body, `"call_1_0"`) != 2 {
			t.Errorf("sent %s", body)
		}
	}
}

func TestVarsStayTextInARequest(t *testing.T) {
	e := spec.Endpoint{Type: spec.HTTPEndpoint, URL: "/?q={{q}}", Body: []byte(`{"a":"Q: {{q}}","b":"{{order.id}}"}`)}
	client, sent := script(t, e, "ok")
	mustCall(t, client, Request{Vars: template.Vars{
		{Name: "q", Value: template.Value{Text: "\"&\n{{id}}"}},
		{Name: "order", Value: template.ValueOf([]byte(`{"id":17}`))},
	}})
	if got, want := <-sent, `/?q=%22%26%0A%7B%7Bid%7D%7D {"a":"Q: \"&\n{{id}}","b":17}`; got != want {
		t.Errorf("sent %s\nwant %s", got, want)
	}
}

func TestKeysAreHiddenInTranscriptsAndExtras(t *testing.T) {
	t.Setenv("ARGATE_SEAL_KEY", "made-up-seal")
	safetext.Learn(testKey)
	e := spec.Endpoint{
		Type: spec.HTTPEndpoint, Headers: map[string]string{"X-Key": "${MY_KEY}"},
		Reply: map[string]string{"messages": ".log", "context": ".key", "state": "{key}", "metadata": "[.key]"},
	}
	client, _ := script(t, e, strings.ReplaceAll(`{"key":"KEY","log":[
		{"role":"assistant","tool_calls":[{"name":"find","arguments":{"key":"KEY"}}]},
		{"role":"tool","content":"KEY"},{"role":"assistant","content":"KEY"}]}`, "KEY", testKey))
	got := mustCall(t, client, twoTurns)
	line, err := results.Line(&got)
	const extras = `"context":"[redacted]","state":{"key":"[redacted]"},"metadata":["[redacted]"]`
	if err != nil || strings.Contains(string(line), testKey) || strings.Count(string(line), extras) != 3 {
		t.Errorf("wrote %s, %v", line, err)
	}
}
