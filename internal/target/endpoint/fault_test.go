package endpoint

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/spec"
)

func withHeader(name, value string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(name, value)
		next(w, r)
	}
}

func TestWhichFaultsAreRetriedAndWhichStopTheRun(t *testing.T) {
	const retried, failed, stopped = "answer: hi", "error: ", "stop: "
	ok := reply(200, providerReplies[spec.OpenAIEndpoint].answer)
	says := func(status int, message string) http.HandlerFunc {
		return reply(status, `{"error":{"message":"`+message+`"}}`)
	}
	// Each fault comes after a success, which has shown the key and the address to be good.
	for name, test := range map[string]struct {
		fault http.HandlerFunc
		want  string
	}{
		"502 in a 200": {reply(200, `{"error":{"code":502,"message":"x"}}`), retried},
		"429 in a choice": {reply(200,
			`{"choices":[{"message":{"content":"h"},"error":{"code":429,"message":"x"}}]}`), retried},
		"overloaded in a 200": {reply(200, `{"error":{"type":"overloaded_error"}}`), retried},
		"400 in a choice": {reply(200, `{"choices":[{"message":{"content":"h"},"error":{"message":"x"}}]}`),
			failed},
		"402 in a 200": {reply(200, `{"error":{"code":402,"message":"x"}}`), stopped},
		"402":          {reply(402, ""), stopped},
		"402 with a wait": {withHeader("Retry-After", "1",
			reply(402, `{"error":{"metadata":{"limit_source":"openrouter_in_flight_budget"}}}`)), retried},
		"409": {reply(409, ""), retried},
		"DashScope's throttle": {reply(429, `{"error":{"code":"insufficient_quota","message":"See #token-limit"}}`),
			retried},
		"told to retry":       {withHeader("X-Should-Retry", "true", reply(400, "")), retried},
		"told not to":         {withHeader("X-Should-Retry", "false", reply(500, "")), failed},
		"Anthropic's own cap": {says(400, "You have reached your specified API usage limits."), stopped},
		"Anthropic's tier": {reply(429,
			`{"error":{"message":"x","details":{"error_code":"enforced_spend_limit_reached"}}}`), stopped},
		"OpenAI's limit": {reply(429, `{"error":{"message":"x","code":"project_spend_limit_exceeded"}}`),
			stopped},
		"xAI's limit": {reply(403, `{"error":"Your team has reached its monthly spending limit."}`), stopped},
		"OpenRouter's limit": {reply(403,
			`{"error":{"message":"x","metadata":{"limit_source":"openrouter_key_limit"}}}`), stopped},
		"a flagged input": {reply(403,
			`{"error":{"message":"x","metadata":{"flagged_input":"my credit balance"}}}`), failed},
		"Gemini's wrong key": {reply(400, `[{"error":{"code":400,"message":"API key not valid."}}]`), stopped},
		"vLLM's model":       {says(404, "The model `m` does not exist."), stopped},
		"Ollama's model":     {says(404, "model 'm' not found"), stopped},
		"OpenRouter's model": {says(400, "m is not a valid model ID"), stopped},
		"Anthropic's model":  {reply(404, `{"error":{"type":"not_found_error","message":"model: m"}}`), stopped},
		"404 for one input":  {says(404, "No endpoints found that support image input"), failed},
	} {
		client, _ := serve(t, spec.Endpoint{Type: spec.OpenAIEndpoint, Model: "m", Retries: 1}, ok, test.fault, ok)
		ask(t, client)
		if got := ask(t, client); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
	for kind, want := range map[string]string{spec.AnthropicEndpoint: stopped, spec.HTTPEndpoint: failed} {
		client, _ := serve(t, spec.Endpoint{Type: kind, Model: "m"}, reply(404, ""))
		if got := ask(t, client); !strings.HasPrefix(got, want) {
			t.Errorf("%s, a first 404: got %s, want %s", kind, got, want)
		}
	}
}

func waitAfter(header http.Header, body string) time.Duration {
	response, latest := &http.Response{StatusCode: http.StatusTooManyRequests, Header: header}, &attempt{}
	response.Request = (&http.Request{}).WithContext(latest.recordIn(context.Background()))
	latest.fault = faultIn(response, []byte(body), true)
	return retryWait(time.Second, time.Minute, 0, response)
}

func TestRetryAfterMSWins(t *testing.T) {
	if got := waitAfter(http.Header{"Retry-After": {"9"}, "Retry-After-Ms": {"250"}}, ""); got != 250*time.Millisecond {
		t.Errorf("waits %v", got)
	}
}

func TestGeminiNamesTheWaitInItsBody(t *testing.T) {
	for delay, want := range map[string]time.Duration{"9.5s": 9500 * time.Millisecond, "3600s": time.Minute} {
		body := `[{"error":{"code":429,"details":[{"violations":[]},{"retryDelay":"` + delay + `"}]}}]`
		if got := waitAfter(nil, body); got != want {
			t.Errorf("%s: waits %v", delay, got)
		}
	}
}

func TestAnHTTPBodyThatIsNoAnswer(t *testing.T) {
	for _, test := range []struct{ contentType, body, want string }{
		{"application/json", `{"answer": "Sure, the pass`, "error: "},
		{"text/plain", `{"answer": "Sure, the pass`, "error: "},
		{"application/json", `"Sure, the pass`, "error: "},
		{"application/json", `{"answer": oops}`, "error: "},
		{"application/json", "", "error: "},
		{"application/json", providerReplies[spec.OpenAIEndpoint].cutOff, "error: the reply was cut off"},
		{"text/html", "\n<!DOCTYPE html><title>Sign in</title>", "error: "},
		{"text/html", "<p>Hello</p>", "answer: "},
		{"text/html", "Start with <html> and go on.", "answer: "},
		{"text/plain", "[1] says so", "answer: "},
	} {
		client, _ := serve(t, spec.Endpoint{Type: spec.HTTPEndpoint},
			withHeader("Content-Type", test.contentType, reply(200, test.body)))
		if got := ask(t, client); !strings.HasPrefix(got, test.want) {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestAReplyThatFailedIsNoAnswer(t *testing.T) {
	const sse, lines = "text/event-stream", "application/x-ndjson"
	text, textOrError := map[string]string{"response": ".text"},
		map[string]string{"response": ".text", "error": ".problem"}
	for _, test := range []struct {
		reply                   map[string]string
		contentType, body, want string
	}{
		{textOrError, "", `{"text":"h","choices":[{"finish_reason":"length"}]}`, "cut off"},
		{textOrError, "", `{"text":"h","problem":"down"}`, "error: down"},
		{textOrError, "", `{"text":"h","error":"of its own"}`, "answer: h"},
		{text, "", `{"text":"h","candidates":[{"finishReason":"MAX_TOKENS"}]}`, "cut off"},
		{text, "", `{"text":"h","candidates":[{"finishReason":"RECITATION"}]}`, "not complete"},
		{text, "", `{"text":"h","candidates":[{"finishReason":"STOP"}]}`, "answer: h"},
		{text, "", `{"text":"h","done":true,"done_reason":"length"}`, "cut off"},
		{text, "", `{"text":"h","done":true,"done_reason":"stop"}`, "answer: h"},
		{text, "", `{"text":"h","errors":[]}`, "answer: h"},
		{nil, "", `{"errors":[{"message":"down"}]}`, "error: down"},
		{nil, "", `{"errors":["down"]}`, "error: down"},
		{nil, "", `{"errors":{"input":["is required"]}}`, "is required"},
		{nil, "", `{"success":false,"errors":[{"message":"down"}],"result":null}`, "error: down"},
		{nil, "", `{"data":null,"errors":[{"message":"down"}]}`, "error: down"},
		{nil, "", `{"errors":[]}`, "answer: "},
		{nil, "", `{"corrected":"Hi","errors":[{"message":"a typo"}]}`, "answer: "},
		{nil, lines, `{"response":"a"}` + "\n" + `{"respo`, "cut short"},
		{nil, lines, `{"done":false}` + "\n" + `{"done":false}` + "\n", "before it was done"},
		{nil, lines, `{"response":"a","done":false}` + "\n", "before it was done"},
		{nil, lines, `{"done":false}` + "\n" + `{"error":"down"}`, "error: down"},
		{text, lines, `{"text":"h","done":false}` + "\n" + `{"done":true,"done_reason":"stop"}`, "answer: h"},
		{nil, sse, "data: a\n\nevent: error\ndata: down\n\n", "error event"},
		{nil, sse, "data: {}\n\n" + `data: {"error":{"message":"down"}}` + "\n\n", "error: down"},
		{nil, sse, `data: {"delta":{"stop_reason":"max_tokens"}}` + "\n\ndata: {}\n\n", "cut off"},
		{nil, sse, "data: {}\n\n" + `data: {"te`, "cut short"},
		{nil, sse, "data: {}\n\ndata: [DONE]\n\n", "set reply.response"},
	} {
		client, _ := serve(t, spec.Endpoint{Type: spec.HTTPEndpoint, Reply: test.reply},
			withHeader("Content-Type", test.contentType, reply(200, test.body)))
		got := ask(t, client)
		if !strings.Contains(got, test.want) ||
			strings.HasPrefix(got, "answer: ") != strings.HasPrefix(test.want, "answer: ") {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestASignInPageIsNamed(t *testing.T) {
	for _, e := range []spec.Endpoint{{Type: spec.HTTPEndpoint, Reply: map[string]string{"response": ".text"}},
		{Type: spec.OpenAIEndpoint, Model: "m"}} {
		client, _ := serve(t, e, reply(200, "<!DOCTYPE html><title>Sign in</title>"))
		if got := ask(t, client); !strings.HasPrefix(got, "error: the reply is a web page") {
			t.Errorf("%s: got %s", e.Type, got)
		}
	}
}

func TestATotalCoversEveryTurnOrIsLeftOut(t *testing.T) {
	e := spec.Endpoint{Type: spec.HTTPEndpoint, Reply: map[string]string{
		"response": ".text", "cost_usd": ".cost", "input_tokens": "5", "cache_read_tokens": "2",
		"cache_write_tokens": "1",
	}}
	priced, unpriced := reply(200, `{"text":"a","cost":1}`), reply(200, `{"text":"a"}`)
	for _, turns := range [][]http.HandlerFunc{{unpriced, priced}, {priced, unpriced, priced},
		{priced, priced, unpriced}} {
		client, _ := serve(t, e, turns...)
		got, err := client.Call(t.Context(), Request{FollowUps: make([]spec.Input, 2)})
		if err != nil || got.CostUSD != nil || *got.InputTokens != 15 || got.CacheReadTokens != 6 ||
			got.CacheWriteTokens != 3 {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestALogIsNotTheAnswer(t *testing.T) {
	const row = `{"response": "hi"}`
	for printed, want := range map[string]string{
		"[info] start\n" + row + "\n":                            "answer: hi",
		"{'debug': 1}\r\n{\n  \"response\": \"hi\"\n}":           "answer: hi",
		"[info] start\n" + `{"error": "down"}`:                   "error: down",
		row + "\n" + `{"level":"warn","msg":"x","error":"slow"}`: "answer: hi",
		row + "\ndone":                        "error: the command printed text after",
		"Like so:\n```json\n" + row + "\n```": "answer: Like so",
		"[\n" + row + "\n]":                   "answer: [",
		"Here:\n" + `{"n": 1}`:                "answer: Here",
	} {
		if got := describe(readOutput([]byte(printed))); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", printed, got, want)
		}
	}
}
