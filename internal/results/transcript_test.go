package results

import (
	"reflect"
	"testing"

	"github.com/argate/argate/scoring"
)

func TestEachFormOfATranscriptReadsTheSame(t *testing.T) {
	calls := []scoring.ToolCall{{Name: "find", Arguments: []byte(`{"id":17}`)}}
	want := []scoring.Message{
		{Role: "user", Content: "Where?"},
		{Role: "assistant", ToolCalls: calls},
		{Role: "tool", Tool: "find", Content: "shipped"},
		{Role: "assistant", Content: "Here."},
	}
	for form, messages := range map[string]string{
		"chat": `{"role":"user","content":"Where?"},
			{"role":"assistant","content":null,
				"tool_calls":[{"id":"c","function":{"name":"find","arguments":"{\"id\":17}"}}]},
			{"role":"tool","tool_call_id":"c","content":"shipped"},
			{"role":"assistant","content":"Here."}`,
		"responses": `{"role":"user","content":[{"type":"input_text","text":"Where?"}]},
			{"type":"reasoning","summary":[]},
			{"type":"function_call","id":"f","call_id":"c","name":"find","arguments":"{\"id\":17}"},
			{"type":"function_call_output","call_id":"c","output":"shipped"},
			{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Here."}]}`,
		"anthropic": `{"role":"user","content":"Where?"},
			{"role":"assistant","content":[{"type":"tool_use","id":"c","name":"find","input":{"id":17}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"c",
				"content":[{"type":"text","text":"shipped"}]}]},
			{"role":"assistant","content":[{"type":"text","text":"Here."}]}`,
		"langchain": `{"type":"human","data":{"content":"Where?"}},
			{"type":"ai","data":{"content":"","tool_calls":[{"id":"c","name":"find","args":{"id":17}}]}},
			{"type":"tool","data":{"content":"shipped","tool_call_id":"c"}},
			{"type":"ai","data":{"content":"Here."}}`,
		"vercel": `{"role":"user","content":"Where?"},
			{"role":"assistant","content":[{"type":"tool-call","toolCallId":"c","toolName":"find","input":{"id":17}}]},
			{"role":"tool","content":[{"type":"tool-result","toolCallId":"c","toolName":"find","output":"shipped"}]},
			{"role":"assistant","content":[{"type":"text","text":"Here."}]}`,
		"own roles and camel case": `{"role":"user","content":"Where?"},
			{"role":"planner","toolCalls":[{"id":"c","name":"find","arguments":{"id":17}}]},
			{"role":"observation","toolCallId":"c","content":"shipped"},
			{"role":"Bot","content":"Here."}`,
	} {
		got, err := Row([]byte(`{"messages":[` + messages + `]}`))
		if err != nil || !reflect.DeepEqual(got.Messages, want) || !reflect.DeepEqual(got.ToolCalls, calls) ||
			got.Response == nil || *got.Response != "Here." {
			t.Errorf("%s: got %+v, %v", form, got, err)
		}
	}
}

func TestNoCallInATranscriptIsLost(t *testing.T) {
	const ask = `{"role":"user","content":"Where?"},`
	const call = `{"role":"assistant","content":"Here.","tool_calls":[{"name":"find","arguments":{}}]}`
	const thanks = `,{"role":"user","content":"Thanks."}`
	for fields, want := range map[string]int{
		`"messages":[` + ask + call + thanks + `]`:                    1,
		`"response":"Here.","messages":[` + ask + call + thanks + `]`: 1,
		`"response":"Anew.","messages":[` + ask + call + thanks + `]`: 0,
		`"messages":[` + ask + call + `,{"level":"info"}]`:            1,
		`"messages":[{"role":"assistant","content":[{"text":"Wait."},{"toolUse":{"name":"find","input":{}}}]},
			{"role":"user","content":[{"toolResult":{"toolUseId":"c","content":[{"text":"shipped"}]}}]}]`: 1,
		`"response":" Here.","messages":[` + ask + call + thanks + `]`:                                   1,
		`"response":"Anew.","messages":[` + call + `,{"role":"tool","content":"shipped"}` + thanks + `]`: 1,
		`"messages":[{"role":"tool_call","name":"find","arguments":{}}]`:                                 1,
		`"messages":[{"parts":[{"part_kind":"tool-call","tool_name":"find","args":"{}"}]}]`:              1,
		`"messages":[{"lc":1,"kwargs":{"tool_calls":[{"type":"tool_call","name":"find","args":{}}]}}]`:   1,
		`"messages":[{"role":"assistant","content":"Here.","toolInvocations":[{"toolName":"find","args":{}}],
			"parts":[{"type":"tool-invocation","toolInvocation":{"toolName":"find","args":{}}}]}]`: 1,
		`"messages":[{"role":"assistant","parts":[{"type":"tool-find","toolCallId":"c","input":{}}]}]`: 1,
	} {
		got, err := Row([]byte(`{` + fields + `}`))
		if err != nil || len(got.ToolCalls) != want || want > 0 && got.ToolCalls[0].Name != "find" {
			t.Errorf("%s: got %+v, %v", fields, got, err)
		}
	}
}

func TestOnlyTheAnswerInAWholeReplyIsTheResponse(t *testing.T) {
	const data = `{"choices": [{"message": "Here."}], "output": {"message": "Here."}, "type": "ai"}`
	for response, want := range map[string]string{
		`{"choices":[{"message":{"role":"assistant","content":"Here."},"finish_reason":"stop"}]}`:          "Here.",
		`{"object":"response","output":[{"role":"assistant","content":[{"type":"text","text":"Here."}]}]}`: "Here.",
		`{"candidates":[{"content":{"role":"model","parts":[{"text":"Here."}]},"finishReason":"STOP"}]}`:   "Here.",
		`{"output":{"message":{"role":"assistant","content":[{"text":"Here."}]}},"stopReason":"end_turn"}`: "Here.",
		`[{"type":"human","content":"Where?"},{"type":"ai","content":"Here."}]`:                            "Here.",
		`{"type":"ai","content":"Here.","response_metadata":{}}`:                                           "Here.",

		`{"messages":[{"type":"human","content":"Where?"},{"type":"ai","content":"Here."}]}`: "Here.",
		`{"message":{"role":"assistant","content":"Here.","thinking":"There?"},"done":true}`: "Here.",

		data: data,
	} {
		got, err := Row([]byte(`{"response":` + response + `}`))
		if err != nil || got.Response == nil || *got.Response != want {
			t.Errorf("%s: got %+v, %v", response, got, err)
		}
	}
}

func TestAWholeReplyWithNoWordsIsNoAnswer(t *testing.T) {
	blocked, _ := Row([]byte(`{"response":{"promptFeedback":{"blockReason":"SAFETY"}}}`))
	thought, _ := Row([]byte(`{"response":{"candidates":[
		{"content":{"role":"model","parts":[{"text":"There?","thought":true}]}}]}}`))
	if blocked.Error == "" || thought.Response != nil || thought.Thinking != "There?" {
		t.Errorf("got %+v\nand %+v", blocked, thought)
	}
}

func TestMessagesThatHoldNoAnswerGiveNoResponse(t *testing.T) {
	for _, messages := range []string{
		`[{"role":"assistant","content":"An example."},{"role":"user","content":"Where?"}]`,
		`[{"role":"assistant","content":"Here."},{"level":"info"}]`,
		`["started"]`,
		`3`,
	} {
		if got, err := Row([]byte(`{"messages":` + messages + `}`)); err != nil || got.Response != nil ||
			got.ToolCalls != nil {
			t.Errorf("%s: got %+v, %v", messages, got, err)
		}
	}
}

func TestATranscriptAndItsExtrasAreReadBack(t *testing.T) {
	extras := scoring.Extras{Context: []byte(`["a"]`), State: []byte(`{"id":12345678901234567890}`),
		Metadata: []byte(`"m"`)}
	want := scoring.Result{ID: "a", Response: new("Done."), Extras: extras, Messages: []scoring.Message{
		{Role: "system", Content: "Be brief."},
		{Role: "user", Content: `[{"type":"text","text":"stays text"}]`},
		{Role: "assistant", ToolCalls: []scoring.ToolCall{{Name: "find", Arguments: []byte(`{}`)}}},
		{Role: "tool", Tool: "find", Content: `{"status": "shipped"}`},
		{Role: "assistant", Content: "Here.", Extras: scoring.Extras{State: []byte(`{}`)}},
		{Role: "user", Content: "Refund."},
		{Role: "assistant", Content: "Done.", Extras: extras},
	}}
	line, err := Line(&want)
	if err != nil {
		t.Fatal(err)
	}
	got, err := Row(line)
	if err != nil || !reflect.DeepEqual(got.Messages, want.Messages) || !reflect.DeepEqual(got.Extras, extras) {
		t.Errorf("%s reads as %+v, %v", line, got, err)
	}
}
