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
	} {
		got, err := Row([]byte(`{"messages":[` + messages + `]}`))
		if err != nil || !reflect.DeepEqual(got.Messages, want) || !reflect.DeepEqual(got.ToolCalls, calls) ||
			got.Response == nil || *got.Response != "Here." {
			t.Errorf("%s: got %+v, %v", form, got, err)
		}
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
