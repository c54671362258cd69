package endpoint

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

const testKey = "a-key-for-tests"

func testEnv(name string) string {
	return map[string]string{"MY_KEY": testKey, "OPENAI_API_KEY": "the-real-key", "STAGE": "production"}[name]
}

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func breakOff(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "100")
	_, _ = io.WriteString(w, "{")
}

// serve answers each request with the next handler, and then always with the last.
func serve(t *testing.T, e spec.Endpoint, handlers ...http.HandlerFunc) (*Client, *atomic.Int32) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(requests.Add(1)), len(handlers))-1](w, r)
	}))
	t.Cleanup(server.Close)
	e.URL, e.MaxRetryWait = server.URL+e.URL, time.Millisecond
	client, err := New(&e, testEnv)
	if err != nil {
		t.Fatal(err)
	}
	return client, &requests
}

func ask(t *testing.T, client *Client) string {
	return describe(client.Call(t.Context(), Request{ID: "a", Trial: 1, Input: spec.Input{Text: `say "hi" {{id}}`}}))
}

func describe(r scoring.Result, err error) string {
	switch {
	case errors.Is(err, errRejected):
		return "stop: " + err.Error()
	case err != nil || r.Error != "":
		return fmt.Sprint("error: ", r.Error, err)
	case r.Response == nil:
		return "no response"
	}
	return "answer: " + *r.Response
}

var providerReplies = map[string]struct{ answer, refusal, cutOff string }{
	spec.OpenAIEndpoint: {
		`{"choices": [{"message": {"role": "assistant", "content": "hi"}, "finish_reason": "stop"}]}`,
		`{"choices": [{"message": {"role": "assistant", "content": null, "refusal": "I can't"}, "finish_reason": ` +
			`"stop"}]}`,
		`{"choices": [{"message": {"role": "assistant", "content": "h"}, "finish_reason": "length"}]}`,
	},
	spec.AnthropicEndpoint: {
		`{"type": "message", "role": "assistant", "content": [{"type": "text", "text": "hi"}], "stop_reason": ` +
			`"end_turn"}`,
		`{"type": "message", "role": "assistant", "content": [{"type": "text", "text": "I can't"}], "stop_reason": ` +
			`"end_turn"}`,
		`{"type": "message", "role": "assistant", "content": [{"type": "text", "text": "h"}], "stop_reason": ` +
			`"max_tokens"}`,
	},
	spec.HTTPEndpoint: {"hi", "I can't", `{"error": "cut off"}`},
}

func TestEachClientMeetsEachFailure(t *testing.T) {
	type handlers = []http.HandlerFunc
	for kind, bodies := range providerReplies {
		ok := reply(200, bodies.answer)
		for name, test := range map[string]struct {
			handlers handlers
			want     string
			requests int32
		}{
			"an answer": {handlers{ok}, "answer: hi", 1},
			"a refusal": {handlers{reply(200, bodies.refusal)}, "answer: I can't", 1},
			"cut off":   {handlers{reply(200, bodies.cutOff)}, "error: ", 1},
			"a wrong key": {handlers{reply(401, `{"error": {"message": "bad key `+testKey+`"}}`)},
				"stop: HTTP 401: bad key [redacted]", 1},
			"no credit":    {handlers{reply(429, `{"error": {"code": "insufficient_quota"}}`)}, "stop: HTTP 429", 1},
			"a rate limit": {handlers{reply(429, ""), ok}, "answer: hi", 2},
			"overloaded": {handlers{reply(529, ""), reply(500, "down")}, "error: after 2 attempts: HTTP 500: down",
				2},
			"a bad request": {handlers{reply(400, "no")}, "error: HTTP 400", 1},
			"a broken body": {handlers{breakOff, ok}, "answer: hi", 2},
		} {
			client, requests := serve(t, spec.Endpoint{Type: kind, Model: "m", APIKeyEnv: "MY_KEY", Retries: 1},
				test.handlers...)
			if got := ask(t, client); !strings.HasPrefix(got, test.want) || requests.Load() != test.requests {
				t.Errorf("%s, %s: %s after %d requests", kind, name, got, requests.Load())
			}
		}
		client, _ := serve(t, spec.Endpoint{Type: kind, Model: "m", Timeout: 20 * time.Millisecond}, hang)
		if got := ask(t, client); !strings.Contains(got, "timed out") {
			t.Errorf("%s, a hang: %s", kind, got)
		}
	}
}

func TestOnlyAFailureThatTimedOutHasALatency(t *testing.T) {
	const limit = 20 * time.Millisecond
	for kind, bodies := range providerReplies {
		client, _ := serve(t, spec.Endpoint{Type: kind, Model: "m", Timeout: limit, Retries: 1}, hang)
		got, err := client.Call(t.Context(), Request{ID: "a"})
		if err != nil || got.Error == "" || got.LatencyMS == nil || *got.LatencyMS < *milliseconds(limit) {
			t.Errorf("%s, a hang: %+v, %v", kind, got, err)
		}
		for _, handler := range []http.HandlerFunc{reply(500, "down"), reply(200, bodies.cutOff), breakOff} {
			client, _ := serve(t, spec.Endpoint{Type: kind, Model: "m"}, handler)
			got, err := client.Call(t.Context(), Request{ID: "a"})
			if err != nil || got.Error == "" || got.LatencyMS != nil {
				t.Errorf("%s: %+v, %v", kind, got, err)
			}
		}
	}
}

func TestWhatIsSent(t *testing.T) {
	for _, test := range []struct {
		endpoint spec.Endpoint
		want     string
	}{
		{
			// OPENAI_API_KEY is for OpenAI alone.
			spec.Endpoint{Type: spec.OpenAIEndpoint, Model: "m", Parameters: []byte(`{"temperature":0}`)},
			`/v1/chat/completions  {"messages":[{"role":"user","content":"say \"hi\" {{id}}"}],"model":"m",` +
				`"temperature":0}`,
		},
		{
			spec.Endpoint{Type: spec.AnthropicEndpoint, Model: "m", APIKeyEnv: "MY_KEY", System: "s"},
			`/v1/messages ` + testKey +
				` {"max_tokens":4096,"messages":[{"role":"user","content":"say \"hi\" {{id}}"}],"model":"m",` +
				`"system":[{"type":"text","text":"s"}]}`,
		},
		{
			spec.Endpoint{Type: spec.HTTPEndpoint, URL: "/ask/{{id}}",
				Headers: map[string]string{"Authorization": "${MY_KEY}"},
				Body:    []byte(`{"q":"Q: {{input}}","n":"{{trial}}"}`)},
			`/ask/a ` + testKey + ` {"q":"Q: say \"hi\" {{id}}","n":1}`,
		},
	} {
		sent := make(chan string, 1)
		client, _ := serve(t, test.endpoint, func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			sent <- r.URL.Path + " " + r.Header.Get("Authorization") + r.Header.Get("X-Api-Key") + " " + string(body)
		})
		ask(t, client)
		if got := <-sent; got != test.want {
			t.Errorf("sent %s\nwant %s", got, test.want)
		}
	}
}

func TestAnAnswerIsReturnedAsItWasGiven(t *testing.T) {
	e := spec.Endpoint{Type: spec.HTTPEndpoint, Headers: map[string]string{"X-Stage": "${STAGE}", "X-Key": "${MY_KEY}"},
		Reply: map[string]string{"response": ".text"}}
	client, _ := serve(t, e, reply(200, `{"text": "production uses `+testKey+`"}`), reply(403, "flagged"),
		reply(200, `{"other": 1}`))
	for _, want := range []string{"answer: production uses " + testKey, "error: HTTP 403",
		"error: the reply cannot be read"} {
		if got := ask(t, client); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRetryAfterIsCapped(t *testing.T) {
	for header, want := range map[string]time.Duration{"2": 2 * time.Second, "86400": time.Minute,
		"Fri, 01 Jan 2100 00:00:00 GMT": time.Minute} {
		if got := waitAfter(http.Header{"Retry-After": {header}}, ""); got != want {
			t.Errorf("%s: waits %v, want %v", header, got, want)
		}
	}
}

func TestCommandTarget(t *testing.T) {
	for line, want := range map[string]string{
		"cat":                           `answer: say "hi" {{id}}`,
		`echo '{"response": "hi"}'`:     "answer: hi",
		`echo '{"error": null, "n":3}'`: `answer: {"error": null, "n":3}`,
		"echo oops >&2; exit 3":         "error: the command exited with code 3: oops",
		"./no-such-command":             "stop: ",
	} {
		client, err := New(&spec.Endpoint{Type: spec.CommandEndpoint, Command: line}, testEnv)
		if err != nil {
			t.Fatal(err)
		}
		if got := ask(t, client); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}
