package results

import (
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

func TestARowsOwnStopReason(t *testing.T) {
	checkSamples(t, []sample{
		{text: `{"id":"a","response":"x"}{"id":"b","finish_reason":"length","response":"x"}{"id":"c",` +
			`"finish_reason":"stop"}`, want: "a; b error; c"},
		{text: "id,response,Finish Reason\na,x,length\nb,x,\nc,x,nan", want: "a error; b; c"},
		{text: `{"id":"a","finishReason":"SAFETY"}{"id":"b","done_reason":"length"}{"id":"c",` +
			`"stop_reason":"max_tokens"}`, want: "a error; b error; c error"},
		{text: `{"id":"a","response":"x","stop_reason":"user_left","finish_reason":null}`, want: "a"},
		{text: `{"id":"a","response":{"candidates":[{"finishReason":"MAX_TOKENS"}]}}`, want: "a error"},
		{text: `{"id":"a","response":{"error":"none found","errors":[{"line":1}]}}`, want: "a"},
		{mapping: "{id: .n, response: .r}", text: `{"n":"a","r":"x","finish_reason":"length"}`, want: "a error"},
	})
}

func TestUsageOfZeroIsNotMeasured(t *testing.T) {
	const usage = `"usage":{"prompt_tokens":0,"completion_tokens":0,"total_tokens":0}`
	completed, err := Completion([]byte(`{"choices":[{"message":{"content":"x"}}],` + usage + `}`))
	if err != nil || completed.InputTokens != nil || completed.OutputTokens != nil {
		t.Errorf("a reply: got %+v, %v", completed, err)
	}
	if got := mustRead(t, `{"id":"a","response":"x",`+usage+`}`)[0]; got.InputTokens != nil || got.OutputTokens != nil {
		t.Errorf("a row: got %+v", got)
	}
	if got := mustRead(t,
		`{"id":"a","response":"x",`+strings.Replace(usage, "0", "1", 1)+`}`)[0]; got.OutputTokens == nil {
		t.Errorf("with one count: got %+v", got)
	}
}

func TestACompletionWithOnlyReasoningIsNoAnswer(t *testing.T) {
	parsed, err := spec.Parse("argate.yaml", []byte("cases: [{id: a, forbidden: [Bern]}]"))
	if err != nil {
		t.Fatal(err)
	}
	result, err := Completion([]byte(`{"choices":[{"message":{"content":"","reasoning_content":"Oslo?"},` +
		`"finish_reason":"stop"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	result.ID = "a"
	scorer := scoring.NewScorer(parsed, scoring.Options{})
	scorer.Add(result)
	if run, err := scorer.Score(); err != nil || run.Cases[0].Errors != 1 {
		t.Errorf("got %+v, %v", run, err)
	}
}
