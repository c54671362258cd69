package endpoint

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/argate/argate/internal/input/program"
	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

const billedReply = `{"model":"m","usage":{"prompt_tokens":100,"completion_tokens":10},"choices":[{"message":` +
	`{"content":"fine","tool_calls":[{"function":{"name":"search","arguments":"{}"}}]}}]}`

func dollarAToken(model string) (spec.Price, bool) {
	return spec.Price{Input: 1e6, Output: 1e6}, model == "m"
}

func replayed(t *testing.T, client *Client, input string, recorded []replay.Exchange) (scoring.Result, *replay.Tape) {
	tape := replay.NewTape(recorded)
	result, err := client.Call(t.Context(), Request{Input: spec.Input{Text: input}, Tape: tape, PriceOf: dollarAToken})
	if err != nil {
		t.Error(err)
	}
	return result, tape
}

// TestReplayedApp is the app of the test below. It makes a call for each word
// of its input, and one as it loads if it is a worker. It hides any failure.
func TestReplayedApp(t *testing.T) {
	ask := func(input string) {
		for word := range strings.FieldsSeq(input) {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost,
				os.Getenv("OPENAI_BASE_URL")+"/chat/completions", strings.NewReader(fmt.Sprintf(`{"input":%q}`, word)))
			if response, err := http.DefaultClient.Do(request); err == nil {
				_, _ = io.Copy(io.Discard, response.Body)
				_ = response.Body.Close()
			}
		}
	}
	switch os.Getenv("REPLAYED_APP") {
	case spec.CommandEndpoint:
		input, _ := io.ReadAll(os.Stdin)
		ask(string(input))
	case spec.WorkerEndpoint:
		ask("loading")
		fmt.Println(`{"ready":true}`)
		for in := json.NewDecoder(os.Stdin); in.More(); {
			var call struct {
				Call  int
				Input string
			}
			_ = in.Decode(&call)
			ask(call.Input)
			fmt.Printf(`{"call":%d,"value":"done"}`+"\n", call.Call)
		}
	default:
		t.Skip("other tests run this as their app")
	}
}

func TestGatewaySeesAnApp(t *testing.T) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "busy") {
			reply(http.StatusTooManyRequests, `{"error":{"message":"Slow down"}}`)(w, r)
		} else {
			reply(http.StatusOK, billedReply)(w, r)
		}
	}))
	defer provider.Close()
	line := `"` + os.Args[0] + `" -test.run=TestReplayedApp`
	for _, kind := range []string{spec.CommandEndpoint, spec.WorkerEndpoint} {
		t.Setenv("REPLAYED_APP", kind)
		e := &spec.Endpoint{Type: kind, Command: line, Worker: program.Worker{Line: line}, Replay: &spec.Replay{}}
		env := map[string]string{"OPENAI_BASE_URL": provider.URL, "ANTHROPIC_BASE_URL": provider.URL}
		client, err := New(e, func(name string) string { return env[name] })
		if err != nil {
			t.Fatal(err)
		}
		var cases sync.WaitGroup
		for _, word := range []string{"a", "b", "c"} {
			cases.Go(func() { checkPartlyReused(t, client, word) })
		}
		cases.Wait()
		failed, _ := replayed(t, client, "a busy", nil)
		if failed.Error != "a model call failed: HTTP 429: Slow down" ||
			failed.Response != nil || *failed.CostUSD != 110 {
			t.Errorf("%s: a hidden failure gave %+v", kind, failed)
		}
		client.Close()
	}
}

func checkPartlyReused(t *testing.T, client *Client, word string) {
	const anHour = 3.6e6
	_, first := replayed(t, client, word, nil)
	recorded := first.Exchanges()
	if len(recorded) != 1 {
		t.Errorf("%s recorded %v", word, recorded)
		return
	}
	recorded[0].DurationMS = anHour
	r, _ := replayed(t, client, word+" more", recorded)
	got := fmt.Sprintf("%d of %d, saved %v of %v, %v+%v tokens of %s, %d tools, %v", r.Reuse.Reused, r.Reuse.Calls,
		*r.Reuse.SavedUSD, *r.CostUSD, *r.InputTokens, *r.OutputTokens, r.Model, len(r.ToolCalls),
		*r.LatencyMS > anHour)
	if want := "1 of 2, saved 110 of 220, 200+20 tokens of m, 2 tools, true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestModelReplays(t *testing.T) {
	e := spec.Endpoint{Type: spec.OpenAIEndpoint, Model: "m", Retries: 1, Replay: &spec.Replay{}}
	client, requests := serve(t, e, reply(http.StatusServiceUnavailable, ""), reply(http.StatusOK, billedReply))
	_, first := replayed(t, client, "q", nil)
	r, second := replayed(t, client, "q", first.Exchanges())
	if !second.IsReplay() || requests.Load() != 2 || *r.Response != "fine" || *r.Reuse.SavedUSD != 110 {
		t.Errorf("after %d requests, got %+v", requests.Load(), r)
	}
}

func TestWhatAnAppReportsStands(t *testing.T) {
	seen := bill{total: scoring.Result{Model: "m", InputTokens: new(9.0), OutputTokens: new(9.0), CostUSD: new(9.0)}}
	r := scoring.Result{Model: "own", InputTokens: new(1.0), OutputTokens: new(2.0)}
	if seen.fill(&r); r.Model != "own" || *r.InputTokens != 1 || *r.OutputTokens != 2 || r.CostUSD != nil {
		t.Errorf("got %+v", r)
	}
}
