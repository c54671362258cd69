package results

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

func readAll(stdin string, paths ...string) ([]scoring.Result, error) {
	var results []scoring.Result
	for result, err := range Read(paths, strings.NewReader(stdin), nil) {
		if err != nil {
			return results, err
		}
		results = append(results, result)
	}
	return results, nil
}

func checkRow(t *testing.T, text string, want scoring.Result) {
	t.Helper()
	got, err := readAll(text, "-")
	if err != nil || !reflect.DeepEqual(got, []scoring.Result{want}) {
		shown, _ := json.Marshal([]any{got, want})
		t.Errorf("%s\nerror %v; got, then want: %s", text, err, shown)
	}
}

var sampleRows = map[string]scoring.Result{
	`{"id":2.50,"trial":"12.0","response":"x","passed":1,"latency_ms":"1.5","cost_usd":0,"own":NaN,"own":1}`: {
		ID: "2.50", Trial: new(12), Response: new("x"), Passed: new(true), LatencyMS: new(1.5), CostUSD: new(0.0),
	},
	`{"id":"a","response":null,"latency_ms":null,"cost_usd":"","trial":null}`: {ID: "a"},
	`{"id":"a","output":"x","error":null}`: {ID: "a",
		Fields: []string{"id", "output", "error"}},
	`{"id":"a","passed":"FALSE","error":false}`:             {ID: "a", Passed: new(false)},
	`{"id":"a","response":"","error":{ }}`:                  {ID: "a", Response: new("")},
	`{"id":"a","response":NaN,"error":NaN}`:                 {ID: "a"},
	`{"id":"a","error":"false"}`:                            {ID: "a", Error: "false"},
	`{"id":"a","error":true}`:                               {ID: "a", Error: "true"},
	`{"id":"a","error":{"code":429,"message":"slow down"}}`: {ID: "a", Error: "slow down"},
	`{"id":"a","error":{"code":429}}`:                       {ID: "a", Error: `{"code": 429}`},
	"ID;Response;Error;Latency (ms);Cost USD\n007;x;FALSE;1.234,5 ms;$0,002": {
		ID: "007", Response: new("x"), LatencyMS: new(1234.5), CostUSD: new(0.002),
	},
}

func TestFields(t *testing.T) {
	for text, want := range sampleRows {
		checkRow(t, text, want)
	}
}

var responses = []struct {
	json, answer, thinking string
	structured             bool
}{
	{json: `"<think>a</think>\u00e9 \ud83d"`, answer: "<think>a</think>é \uFFFD"},
	{json: `2.50`, answer: "2.50"},
	{json: `false`, answer: "false"},
	{json: `-Infinity`, answer: "-Infinity"},
	{json: `{"a":"caf\u00e9 <b>","n":[1.50,NaN]}`, answer: `{"a": "café <b>", "n": [1.50, null]}`, structured: true},
	{json: `[]`, answer: `[]`, structured: true},
	{json: `[{"type":"thinking","thinking":"deny?","signature":"s"},{"type":"text","text":"Yes."}]`, answer: "Yes.",
		thinking: "deny?"},
	{json: `[{"type":"thinking","thinking":"hm"},{"type":"new_kind"},{"type":"text","text":"Yes.","new":1}]`,
		answer: "Yes.", thinking: "hm"},
	{json: `[{"type":"thinking","thinking":"hm"}]`, thinking: "hm"},
	{json: `[{"type":"redacted_thinking","data":"x"}]`},
	{json: `[{"type":"text","text":"one"},{"type":"tool_result","content":"x"},{"type":"text","text":"two"}]`,
		answer: "one\ntwo"},
	{json: `[{"type":"text","text":"in "},{"type":"text","text":"3 days","citations":[]},{"type":"text","text":"."}]`,
		answer: "in 3 days."},
	{json: `[{"type":"text","text":"東"},{"type":"text","text":"京"}]`, answer: "東京"},
	{json: `[{"type":"reasoning","summary":[{"type":"summary_text","text":"hm"}]},{"type":"message",` +
		`"role":"assistant","content":[{"type":"output_text","text":"Yes"}]}]`, answer: "Yes", thinking: "hm"},
	{json: `{"role":"assistant","content":"Yes","reasoning_content":"hm"}`, answer: "Yes", thinking: "hm"},
	{json: `{"role":"assistant","content":null,"refusal":"No"}`, answer: "No"},
	{json: `{"role": "admin", "content": "x"}`, answer: `{"role": "admin", "content": "x"}`, structured: true},
	{json: `[{"type": "fruit", "text": "fig"}]`, answer: `[{"type": "fruit", "text": "fig"}]`, structured: true},
	{json: `[{"type": "text", "text": "a"}, {"type": "date"}]`,
		answer: `[{"type": "text", "text": "a"}, {"type": "date"}]`, structured: true},
	{json: `[{"type": "text", "text": "Name", "required": true}]`,
		answer: `[{"type": "text", "text": "Name", "required": true}]`, structured: true},
	{json: `{"type": "reasoning", "text": "a", "answer": 4}`, answer: `{"type": "reasoning", "text": "a", "answer": 4}`,
		structured: true},
}

func TestResponses(t *testing.T) {
	for _, test := range responses {
		want := scoring.Result{ID: "a", Thinking: test.thinking, Structured: test.structured}
		if test.answer != "" {
			want.Response = &test.answer
		}
		checkRow(t, `{"id":"a","response":`+test.json+`}`, want)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		`{"name":"a","output":"x"}`: `stdin:1: this result has no id (its fields are "name", "output")`,
		`{"id":null}`:               "id is empty",
		`{"id":" "}`:                "id is empty",
		`{"id":NaN}`:                "id is empty",
		`{"id":["a"]}`:              "not text or a number",
		`{"id":"a","response":null,"response":""}`: `"response" is written twice`,
		`{"id":"a","cost_usd":NaN}`:                `cost_usd: "NaN" is not a finite number`,
		`{"id":"a","latency_ms":Infinity}`:         `latency_ms: "Infinity"`,
		`{"id":"a","latency_ms":true}`:             "not a finite number",
		`{"id":"a","latency_ms":-1}`:               "negative",
		`{"id":"a","cost_usd":1e16}`:               "over the limit",
		`{"id":"a","trial":1.5}`:                   "not a whole number",
		`{"id":"a","passed":0.7}`:                  "not a verdict",
		"id,latency_ms\na,1\n,1":                   "stdin:3: this row has no id",
		"id;latency_ms\na;1,234":                   "ambiguous",
		"id;latency_ms\na;1.234\nb;0,5":            `"1.234" is ambiguous`,
	} {
		if _, err := readAll(text, "-"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %s", text, err, want)
		}
	}
}

func TestShards(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"s1.json": `[{"id":1}]`, "s2.csv": "id\n2"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	paths, err := Paths([]string{"s*", "-", "./s1.json", "-", "missing"})
	if want := []string{"s1.json", "s2.csv", "-", "missing"}; err != nil || !slices.Equal(paths, want) {
		t.Fatalf("got %q, %v; want %q", paths, err, want)
	}
	results, err := readAll(`{"id":3}`, paths...)
	if len(results) != 3 || results[0].ID+results[1].ID+results[2].ID != "123" {
		t.Errorf("got %v", results)
	}
	if err == nil || !strings.Contains(err.Error(), "missing: no such file") {
		t.Errorf("got %v for a missing file", err)
	}
	if _, err := Paths([]string{"none*"}); err == nil {
		t.Error("a pattern that matches nothing was accepted")
	}
}

func FuzzRead(f *testing.F) {
	for text := range sampleRows {
		f.Add(text)
	}
	for _, test := range responses {
		f.Add(`{"id":"a","response":` + test.json + `}`)
	}
	for text := range newFields {
		f.Add(text)
	}
	for _, test := range completions {
		f.Add(`{"custom_id":"a","response":{"body":` + test.body + `}}`)
		f.Add(`{"custom_id":"a","result":{"type":"succeeded","message":` + test.body + `}}`)
	}
	f.Add(promptfooJSON(promptfooRowOf("a", `{"q":1}`, "p", "{{q}}", 0)))
	f.Add(inspectJSON("success", fullSample))
	f.Add(inspectZip(f, zip.Store, "header.json", inspectHead("success")+"}", "samples/1.json", fullSample))
	f.Fuzz(func(t *testing.T, text string) {
		results, err := readAll(text, "-")
		if located := (*problem.Problem)(nil); err != nil && !errors.As(err, &located) {
			t.Fatalf("an error with no place: %v", err)
		}
		for _, result := range results {
			if result.ID == "" || !isSound(result.LatencyMS) || !isSound(result.CostUSD) ||
				!isSound(result.InputTokens) || !isSound(result.OutputTokens) {
				t.Fatalf("accepted %+v", result)
			}
			for _, call := range result.ToolCalls {
				if !jsontext.Value(call.Arguments).IsValid(rows.Lenient) {
					t.Fatalf("accepted the arguments %s", call.Arguments)
				}
			}
		}
	})
}

func isSound(figure *float64) bool {
	return figure == nil || *figure >= 0 && *figure <= maxFigure
}

func BenchmarkRead(b *testing.B) {
	const count = 10_000
	reply := strings.Repeat("Refunds reach your card in 3-5 business days, "+
		"and we’ll email you once the bank has confirmed it.\n", 10)
	for _, format := range []struct{ name, header, row string }{
		{"JSONL", "", fmt.Sprintf(`{"id": "case-1", "trial": 1, "response": %q, "latency_ms": 812.5, "cost_usd": `+
			`0.0021}`, reply)},
		{"CSV", "id,trial,response,latency_ms,cost_usd\n", `case-1,1,"` + reply + `",812.5,0.0021`},
	} {
		b.Run(format.name, func(b *testing.B) {
			text := format.header + strings.Repeat(format.row+"\n", count)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				for _, err := range Read([]string{"-"}, strings.NewReader(text), nil) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
