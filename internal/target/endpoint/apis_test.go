package endpoint

import (
	"strings"
	"testing"

	"github.com/argate/argate/spec"
)

func TestWhatIsSentBackIsWhatAProviderAccepts(t *testing.T) {
	const (
		reasoned = `{"choices":[{"message":{"content":"Hi.","reasoning_content":"hm"}}]}`
		done     = `{"content":[{"type":"text","text":"Done."}]}`
	)
	find := []spec.Tool{findTool}
	for name, test := range map[string]struct {
		e           spec.Endpoint
		first, want string
	}{
		"reasoning, with tools": {spec.Endpoint{Tools: find}, reasoned, `"content":"Hi.","reasoning_content":"hm"}`},
		"no reasoning without":  {spec.Endpoint{}, reasoned, `"content":"Hi."}`},
		"empty arguments":       {spec.Endpoint{Tools: find}, chatCall("find", ""), `"arguments":"{}"`},
		"broken arguments":      {spec.Endpoint{Tools: find}, chatCall("find", `{"id`), `"arguments":"{}"`},
		"empty arguments in Responses": {
			spec.Endpoint{Tools: find, URL: "/responses"},
			`{"output":[{"type":"function_call","call_id":"c","name":"find","arguments":""}]}`, `"arguments":"{}"`,
		},
		"a blank block": {
			spec.Endpoint{Type: spec.AnthropicEndpoint, Tools: find},
			`{"content":[{"type":"text","text":"\n"},{"type":"tool_use","id":"c","name":"find","input":{}}]}`,
			`"content":[{"id":"c"`,
		},
		"a thinking budget": {
			spec.Endpoint{Type: spec.AnthropicEndpoint, Parameters: []byte(`{"thinking":{"budget_tokens":8000}}`)},
			done, `"max_tokens":12096`,
		},
	} {
		if test.e.MaxSteps = 3; test.e.Type == "" {
			test.e.Type = spec.OpenAIEndpoint
		}
		client, sent := script(t, test.e, test.first, done)
		mustCall(t, client, twoTurns)
		if got := lastOf(sent); !strings.Contains(got, test.want) {
			t.Errorf("%s: sent %s", name, got)
		}
	}
}

func TestAPausedTurnGoesOnAndEveryIterationIsCounted(t *testing.T) {
	const paused = `{"stop_reason":"pause_turn","usage":{"input_tokens":5,"output_tokens":1},` +
		`"content":[{"type":"text","text":"Looking."},{"type":"server_tool_use","name":"web_search","input":{}}]}`
	e := spec.Endpoint{Type: spec.AnthropicEndpoint, MaxSteps: 3}
	client, sent := script(t, e, paused, `{"content":[{"type":"text","text":"30 days"}],"usage":{"input_tokens":20,`+
		`"output_tokens":1,"iterations":[{"input_tokens":100,"output_tokens":7},{"input_tokens":20,`+
		`"output_tokens":1}]}}`)
	r := mustCall(t, client, Request{})
	if describe(r, nil) != "answer: Looking.\n30 days" || *r.InputTokens != 125 || *r.OutputTokens != 9 {
		t.Errorf("got %+v", r)
	}
	if got := lastOf(sent); !strings.Contains(got, "server_tool_use") {
		t.Errorf("sent %s", got)
	}
	client, sent = script(t, e, paused)
	if got := ask(t, client); !strings.Contains(got, "raise max_steps") || len(sent) != 3 {
		t.Errorf("got %s after %d requests", got, len(sent))
	}
}

func TestCommentaryIsNoAnswer(t *testing.T) {
	says := func(phase, text string) string {
		return `{"type":"message","role":"assistant","phase":"` + phase +
			`","content":[{"type":"output_text","text":"` + text + `"}]}`
	}
	e := chatModel(findTool)
	e.URL = "/responses"
	client, _ := script(t, e,
		`{"output":[`+says("commentary", "Looking.")+`,{"type":"function_call","call_id":"c","name":"find"}]}`,
		`{"output":[`+says("commentary", "Is it 30?")+","+says("final_answer", "14 days.")+`]}`)
	r := mustCall(t, client, Request{})
	if describe(r, nil) != "answer: 14 days." || !strings.Contains(outline(r), "assistant: Looking.find{}") {
		t.Errorf("got %s in %s", describe(r, nil), outline(r))
	}
}

func TestEachRunHasItsOwnSessions(t *testing.T) {
	sessions := map[string]int{}
	for range 2 {
		client, sent := script(t, spec.Endpoint{Type: spec.HTTPEndpoint, Body: []byte(`"{{run}}-{{id}}"`)}, "hi")
		mustCall(t, client, twoTurns)
		sessions[<-sent]++
		sessions[<-sent]++
	}
	for session, turns := range sessions {
		if turns != 2 {
			t.Errorf("%s has %d turns", session, turns)
		}
	}
}
