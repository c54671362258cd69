package results

import (
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/scoring"
)

// calls takes names and arguments in turn.
func calls(pairs ...string) []scoring.ToolCall {
	list := []scoring.ToolCall{}
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, scoring.ToolCall{Name: pairs[i], Arguments: []byte(pairs[i+1])})
	}
	return list
}

func checkRefused(t *testing.T, text, want string) {
	t.Helper()
	if _, err := readAll(text, "-"); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.300q\ngot %v, want %s", text, err, want)
	}
}

var newFields = map[string]scoring.Result{
	`{"id":"a","tool_calls":[]}`: {ID: "a", ToolCalls: calls()},
	`{"id":"a","tool_calls":[{"name":"a"},{"type":"function","function":{"name":"b","arguments":"{\"x\":1}"}},
		{"type":"function_call","name":"c","arguments":"{\"x\":"},{"type":"tool_use","name":"d","input":{"y":2}},
		{"type":"web_search_call"}]}`: {
		ID: "a", ToolCalls: calls("a", `{}`, "b", `{"x":1}`, "c", `"{\"x\":"`, "d", `{"y":2}`, "web_search", `{}`),
	},
	`{"id":"a","response":{"role":"assistant","content":"x","tool_calls":[{"function":{"name":"b"}}]}}`: {ID: "a",
		Response: new("x"), ToolCalls: calls("b", `{}`)},
	`{"id":"a","tool_calls":[],"thinking":"t","response":[{"type":"text","text":"x"},{"type":"tool_use",` +
		`"name":"b"}]}`: {
		ID: "a", Response: new("x"), Thinking: "t", ToolCalls: calls(),
	},
	`{"id":"a","scores":{"f1":-0.5,"safe":true,"unset":null}}`: {ID: "a",
		Scores: map[string]float64{"f1": -0.5, "safe": 1}},
	`{"id":"a","response":null,"output_tokens":9,"usage":{"input_tokens":1,"cache_read_input_tokens":2,` +
		`"cache_creation_input_tokens":4,"output_tokens":5}}`: {
		ID: "a", InputTokens: new(7.0), OutputTokens: new(9.0), CacheReadTokens: 2, CacheWriteTokens: 4,
	},
	`{"id":"a","response":null,"model":"m","tags":"t","input":[{"role":"system","content":"s"},{"role":"user",` +
		`"content":"q"}]}`: {
		ID: "a", Model: "m", Tags: []string{"t"}, Input: "q",
	},
	`{"id":"a","response":null,"usage":{"prompt_tokens":-1},"model":{},"model":3,"tags":[{}],"input":{},` +
		`"thinking":true}`: {ID: "a"},
	`{"id":"a","custom_id":"b","result":{},"response":null,` +
		`"error":"x"}`: {ID: "a", Error: "x"},
	`{"samples":[{"id":"b"}],"results":{"results":[{"id":"c"}]},"cases":[{"id":"a",` +
		`"response":"x"}]}`: {ID: "a", Response: new("x")},
	"id;Tool calls;Scores.F1;scores.safe;tags\n" + `a;"[{""name"":""b""}]";0,5;FALSE;x, y`: {
		ID: "a", ToolCalls: calls("b", `{}`), Scores: map[string]float64{"F1": 0.5, "safe": 0},
		Tags: []string{"x", "y"},
	},
}

func TestEvidenceFields(t *testing.T) {
	for text, want := range newFields {
		checkRow(t, text, want)
	}
	for fields, want := range map[string]string{
		`"tool_calls":3`:                            "is not a list of calls",
		`"tool_calls":["search"]`:                   "names no tool",
		`"tool_calls":[{"name":"a","arguments":3}]`: "write an object",
		`"scores":0.5`:                              "does not name its scores",
		`"scores":{"a":"good"}`:                     `scores: "a": "good" is not a finite number`,
		`"scores":{"a":1},"scores.a":0`:             "written twice",
		`"input_tokens":-1`:                         "negative",
	} {
		checkRefused(t, `{"id":"a",`+fields+`}`, want)
	}
}

func TestRow(t *testing.T) {
	got, err := Row([]byte(` {"response":"x","cases":[],"fingerprint":"f","error":NaN}` + "\n"))
	if err != nil || !reflect.DeepEqual(got, scoring.Result{Response: new("x")}) {
		t.Errorf("got %+v, %v", got, err)
	}
	for text, want := range map[string]string{
		``: `"" is not a JSON object`, `[{}]`: `"[{}]" is not a JSON object`, `{} {}`: "there is more than one",
		`{"a":`: "invalid JSON", `{"passed":"maybe"}`: "passed: ",
	} {
		if _, err := Row([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

var completions = []struct {
	body string
	want scoring.Result // Its Error is a part of the message.
}{
	{
		`{"model":"m","choices":[{"message":{"content":"x","reasoning_content":"t"},"finish_reason":"stop"}],` +
			`"usage":{"prompt_tokens":2,"completion_tokens":3}}`,
		scoring.Result{Model: "m", Response: new("x"), Thinking: "t", InputTokens: new(2.0), OutputTokens: new(3.0)},
	},
	{`{"choices":[{"message":{"content":null,"tool_calls":[{"function":{"name":"f","arguments":""}}]}}]}`,
		scoring.Result{Response: new(""), ToolCalls: calls("f", `{}`)}},
	{`{"choices":[{"message":{"content":null,"refusal":"No"}}]}`, scoring.Result{Response: new("No")}},
	{`{"choices":[{"message":{"content":"x"},"finish_reason":"length"}]}`,
		scoring.Result{Response: new("x"), Error: "token limit"}},
	{`{"choices":[{"message":{},"finish_reason":"content_filter"}]}`, scoring.Result{Error: "content filter"}},
	{
		`{"status":"completed","error":null,"output":[{"type":"reasoning","summary":[]},{"type":"function_call",` +
			`"name":"f","arguments":"{}"},{"type":"message","role":"assistant","content":[{"type":"output_text",` +
			`"text":"x"}]}]}`,
		scoring.Result{Response: new("x"), ToolCalls: calls("f", `{}`)},
	},
	{`{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"},"output":[]}`,
		scoring.Result{Error: "token limit"}},
	{
		`{"content":[{"type":"thinking","thinking":"t"},{"type":"text","text":"x"},{"type":"tool_use","name":"f",` +
			`"input":{}}],"stop_reason":"tool_use"}`,
		scoring.Result{Response: new("x"), Thinking: "t", ToolCalls: calls("f", `{}`)},
	},
	{`{"content":[],"stop_reason":"refusal"}`, scoring.Result{Error: "refused"}},
	{`{"content":[],"stop_reason":"end_turn"}`, scoring.Result{Error: "no text"}},
	{`{"type":"error","error":{"type":"overloaded_error","message":"Busy"}}`, scoring.Result{Error: "Busy"}},
}

func TestCompletion(t *testing.T) {
	for _, test := range completions {
		got, err := Completion([]byte(test.body))
		want := test.want
		want.ToolCalls = append(calls(), want.ToolCalls...)
		if want.Error != "" && strings.Contains(got.Error, want.Error) {
			want.Error = got.Error
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			shown, _ := json.Marshal(got)
			t.Errorf("%s\ngot %s, %v", test.body, shown, err)
		}
	}
	for _, body := range []string{``, `null`, `<html>`, `{}`, `{"choices":[]}`, `{"output":"x"}`} {
		if _, err := Completion([]byte(body)); err == nil {
			t.Errorf("accepted %q", body)
		}
	}
}
