package endpoint

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/argate/argate/spec"
)

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

func chatDelta(delta string) string { return `{"choices":[{"index":0,"delta":` + delta + `}]}` }

var (
	chatStream = events(chatDelta(`{"role":"assistant","content":""}`), chatDelta(`{"content":"full re"}`),
		chatDelta(`{"role":"assistant","content":"fund \ud83d"}`), chatDelta(`{"content":"\ude00"}`),
		`{"choices":[{"delta":{},"finish_reason":"stop"}]}`, `{"choices":[],`+chatUsage+`}`, "[DONE]")
	messagesStream = events(`{"type":"message_start","message":{"content":[],"usage":{"input_tokens":10,`+
		`"output_tokens":0}}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`, `{"type":"ping"}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"full re"}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"fund 😀"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":0,"output_tokens":1}}`,
		`{"type":"message_stop"}`)
	responsesStream = events(`{"type":"response.created","response":{"error":null}}`,
		`{"type":"response.output_text.delta","delta":"full re"}`,
		`{"type":"response.output_text.delta","delta":"fund 😀"}`,
		`{"type":"response.completed","response":{"output":[],"usage":{"input_tokens":10,"output_tokens":1}}}`)
)

func TestAProvidersStreamIsJoinedAndAnyCutIsAnError(t *testing.T) {
	for _, test := range []struct{ kind, url, body, lastNeeded string }{
		{spec.OpenAIEndpoint, "", chatStream, `"stop"}]}`},
		{spec.OpenAIEndpoint, "/v1/responses", responsesStream, `1}}}`},
		{spec.AnthropicEndpoint, "", messagesStream, `"message_stop"}`},
	} {
		for _, kind := range []string{test.kind, spec.HTTPEndpoint} {
			bodies := []string{test.body, strings.ReplaceAll(test.body, "\n", "\r\n"), ": hi\n\n" +
				strings.TrimSpace(test.body)}
			wholes := len(bodies)
			for end := range strings.LastIndex(test.body, test.lastNeeded) + len(test.lastNeeded) {
				bodies = append(bodies, test.body[:end])
			}
			var handlers []http.HandlerFunc
			for _, body := range bodies {
				handlers = append(handlers, withHeader("Content-Type", "text/event-stream", reply(200, body)))
			}
			client, _ := serve(t, spec.Endpoint{Type: kind, URL: test.url, Model: "m"}, handlers...)
			for i, body := range bodies {
				r := mustCall(t, client, Request{})
				isJoined := describe(r, nil) == "answer: full refund 😀" && r.FirstTokenMS != nil &&
					*r.InputTokens == 10 && *r.OutputTokens == 1
				if i < wholes && !isJoined || i >= wholes && r.Error == "" {
					t.Errorf("%s: got %s for %q", kind, describe(r, nil), body)
				}
			}
		}
	}
}

func TestAStreamsErrorIsRetriedAsItsCodeSays(t *testing.T) {
	overloaded := events(chatDelta(`{"content":"h"}`)) + "event: error\n" +
		events(`{"error":{"type":"overloaded_error"}}`)
	client, requests := serve(t, spec.Endpoint{Type: spec.OpenAIEndpoint, Retries: 1}, reply(200, overloaded),
		reply(200, chatStream))
	if got := ask(t, client); got != "answer: full refund 😀" || requests.Load() != 2 {
		t.Errorf("got %s after %d requests", got, requests.Load())
	}
}

func TestStreamedToolCallsAreJoined(t *testing.T) {
	calls := func(call string) string { return chatDelta(`{"tool_calls":[` + call + `]}`) }
	for name, test := range map[string]struct{ kind, call, answer, wantSent string }{
		"interleaved": {spec.OpenAIEndpoint, events(
			calls(`{"index":0,"id":"a","function":{"name":"find","arguments":"{\"id\""}}`),
			calls(`{"index":1,"id":"b","function":{"name":"find","arguments":""}}`),
			calls(`{"index":0,"function":{"arguments":":17}"}}`), "[DONE]"), chatStream, `"tool_call_id":"b"`},
		"with no index": {spec.OpenAIEndpoint, events(
			calls(`{"id":"a","function":{"name":"find","arguments":"{\"id\""}}`),
			calls(`{"function":{"arguments":":17}"}}`),
			calls(`{"id":"b","function":{"name":"find"}}`), "[DONE]"), chatStream, `"include_usage":true`},
		"anthropic": {spec.AnthropicEndpoint, events(
			`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"s"}}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"find",`+
				`"input":{}}}`,
			`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"id\""}}`,
			`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":":17}"}}`,
			`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"b","name":"find",`+
				`"input":{}}}`,
			`{"type":"message_stop"}`), messagesStream, `"signature":"s"`},
	} {
		e := chatModel(findTool)
		e.Type, e.Parameters = test.kind, []byte(`{"stream":true}`)
		client, sent := script(t, e, test.call, test.answer)
		got, request := outline(mustCall(t, client, Request{})), lastOf(sent)
		if !strings.Contains(got, `assistant: find{"id":17}find{} |`) || !strings.Contains(request, test.wantSent) {
			t.Errorf("%s: got %s, and sent %s", name, got, request)
		}
	}
}

func TestAnHTTPTargetsOwnStream(t *testing.T) {
	const joined = "answer: full refund"
	tokens := events(`{"status":"busy"}`, `{"token":"full re"}`, `{"token":"fund"}`)
	for _, test := range []struct{ query, body, want string }{
		{"", events("full", " re", "fund", "[DONE]"), joined},
		{"", events(`"full re"`, `"fund"`) + "event: done\ndata: bye\n\n", joined},
		{".token", tokens + events(`{"type":"done"}`), joined},
		{".token", `{"token":"full re"}` + "\n" + `{"token":"fund","done":true}`, joined},
		{".choices[0].delta.content",
			events(chatDelta(`{"content":"full re"}`), chatDelta(`{"content":"fund"}`), "[DONE]"), joined},
		{".choices[0].message.content", chatStream, joined},
		{"", tokens + events("[DONE]"), `such as ".status", ".token"`},
		{"", events(`{"out":[{"a b":"x"}]}`, "[DONE]"), `such as ".out[0][`},
		{".text", tokens + events("[DONE]"), "set reply.response"},
		{".token", tokens, "nothing says that the stream was done"},
		{".token", tokens + events(`{"type":"error","message":"down"}`, "[DONE]"), "error: down"},
	} {
		e := spec.Endpoint{Type: spec.HTTPEndpoint}
		if test.query != "" {
			e.Reply = map[string]string{"response": test.query}
		}
		client, _ := serve(t, e, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Transfer-Encoding", "identity") // The body ends where the connection does.
			_, _ = io.WriteString(w, test.body)
		})
		r := mustCall(t, client, Request{})
		if got := describe(r, nil); !strings.Contains(got, test.want) ||
			(r.FirstTokenMS != nil) != (test.want == joined) {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestAStreamIsHeldToTheLastEventOfTheServersOthers(t *testing.T) {
	cut, e := events(`{"token":"full re"}`), spec.Endpoint{Type: spec.HTTPEndpoint}
	e.Reply = map[string]string{"response": ".token"}
	for _, last := range []string{"[DONE]", `{"type":"end"}`, `{"isFinal":true}`, `{"finish_reason":"stop"}`} {
		client, _ := serve(t, e, reply(200, cut+events(last)), reply(200, cut))
		if first, second := ask(t, client), ask(t, client); first != "answer: full re" ||
			!strings.Contains(second, "cut off") {
			t.Errorf("%s: got %s, and then %s", last, first, second)
		}
	}
	client, _ := serve(t, e, reply(200, cut), reply(200, cut), reply(200, events(`{"token":"a","is_final":false}`)))
	for _, want := range []string{"answer: full re", "answer: full re", "ended before it was done"} {
		if got := ask(t, client); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAStreamThatIsCutOffFirstWaitsForTheOthers(t *testing.T) {
	began, wasCut := make(chan struct{}), make(chan struct{})
	client, _ := serve(t, spec.Endpoint{Type: spec.HTTPEndpoint}, func(w http.ResponseWriter, r *http.Request) {
		close(began)
		<-wasCut
		reply(200, events("full", " refund", "[DONE]"))(w, r)
	}, func(w http.ResponseWriter, r *http.Request) {
		defer close(wasCut)
		reply(200, events("full", " re"))(w, r)
	})
	whole := make(chan string)
	go func() { whole <- ask(t, client) }()
	<-began
	if cut, whole := ask(t, client), <-whole; !strings.Contains(cut, "cut off") || whole != "answer: full refund" {
		t.Errorf("got %s, and %s", cut, whole)
	}
}
