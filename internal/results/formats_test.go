package results

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/scoring"
)

func tempFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "results")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestBatches(t *testing.T) {
	for text, want := range map[string]scoring.Result{
		`{"id":"batch_req_1","custom_id":"a","response":{"status_code":200,` +
			`"body":{"choices":[{"message":{"content":"x"}}]}},"error":null}`: {Response: new("x"), ToolCalls: calls()},
		`{"id":"batch_req_1","custom_id":"a","response":{"status_code":400,"body":{"error":{"message":"long"}}},` +
			`"error":null}`: {Error: "HTTP 400: long", ToolCalls: calls()},
		`{"id":"batch_req_1","custom_id":"a","response":null,"error":{"code":"batch_expired",` +
			`"message":"late"}}`: {Error: "late"},
		`{"custom_id":"a","result":{"type":"succeeded","message":{"content":[{"type":"text",` +
			`"text":"x"}]}}}`: {Response: new("x"), ToolCalls: calls()},
		`{"custom_id":"a","result":{"type":"errored","error":{"type":"error",` +
			`"error":{"message":"bad"}}}}`: {Error: "bad"},
		`{"custom_id":"a","result":{"type":"expired"}}`: {Error: `the request's result is "expired"`},
	} {
		want.ID = "a"
		checkRow(t, text, want)
	}
	checkRefused(t, `{"custom_id":"a","response":{"status_code":200,"body":{"data":[]}}}`,
		"is not an OpenAI chat completion")
	checkRefused(t, `{"custom_id":"","result":{"type":"expired"}}`, "custom_id is empty")
}

func promptfooRowOf(description, vars, provider, prompt string, index int) string {
	return fmt.Sprintf(`{"id":"random","success":true,"testCase":{"description":%q,"vars":%s},"provider":{"id":%q},`+
		`"prompt":{"raw":"Hi","label":%q},"promptIdx":%d}`,
		description, vars, provider, prompt, index)
}

func promptfooJSON(rows ...string) string {
	return `{"evalId":"e","results":{"prompts":[],"results":[` + strings.Join(rows, ",") + `],"stats":{}},"config":{}}`
}

func sortedIDs(t *testing.T, shards ...string) []string {
	t.Helper()
	var paths, ids []string
	for _, shard := range shards {
		paths = append(paths, tempFile(t, shard))
	}
	results, err := readAll("", paths...)
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range results {
		ids = append(ids, result.ID)
	}
	slices.Sort(ids)
	return ids
}

func TestPromptfooIDs(t *testing.T) {
	rows := []string{
		promptfooRowOf("a", `{}`, "p", "{{q}}", 0),
		promptfooRowOf("a", `{}`, "p", "Be brief: {{q}}", 1),
		promptfooRowOf("a", `{}`, "p", "polite", 2),
		promptfooRowOf("a", `{}`, "q", "{{q}}", 3),
		promptfooRowOf("b", `{"q":"é","r":{"x":1,"y":2}}`, "p", "{{q}}", 0),
		promptfooRowOf("b", `{"q":"other"}`, "p", "{{q}}", 0),
		promptfooRowOf("", `{"q":"Where is\nit?"}`, "p", "{{q}}", 0),
	}
	want := sortedIDs(t, promptfooJSON(rows...))
	// Baselines hold these ids, so the digests must never change.
	if got := strings.Join(want, "; "); got != "Where is it? #u7yyic2i [p]; a [p, polite]; a [p, variant 2]; a [p]; "+
		"a [q]; b #szhv2tkr [p]; b #xnovj5yw [p]" {
		t.Errorf("got %s", got)
	}
	slices.Reverse(rows)
	lines := strings.Join(rows, "\n")
	for name, shards := range map[string][]string{
		"as JSONL in another order": {lines},
		"a row to a shard":          rows,
		"with an edited prompt":     {strings.ReplaceAll(lines, "{{q}}", "Answer {{q}}")},
		"with a provider before":    {strings.ReplaceAll(lines, `"promptIdx":`, `"promptIdx":1`)},
		"with vars written anew": {strings.ReplaceAll(lines, `{"q":"é","r":{"x":1,"y":2}}`,
			`{"r": {"y": 2, "x": 1}, "q": "\u00e9"}`)},
	} {
		if got := sortedIDs(t, shards...); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestPromptfooRows(t *testing.T) {
	const start = `{"promptIdx":0,"testCase":{"description":"a","metadata":{"tags":["t"]}},"provider":{"id":"m",` +
		`"label":"p"},"prompt":{"raw":"Hi"},`
	for rest, want := range map[string]scoring.Result{
		`"success":false,"failureReason":1,"error":"no","score":0.5,"namedScores":{"tone":1},
			"repeatIndex":0,"cost":0.1,"latencyMs":7,
			"response":{"output":"x","tokenUsage":{"prompt":2,"completion":3}},
			"gradingResult":{"componentResults":[{"pass":true,"reason":"ok"},{"pass":false,"reason":"rude"}]}}`: {
			Response: new("x"), Passed: new(false), Reasons: []string{"rude"},
			Scores: map[string]float64{"score": 0.5, "tone": 1},
			Trial:  new(1), CostUSD: new(0.1), LatencyMS: new(7.0), InputTokens: new(2.0), OutputTokens: new(3.0),
		},
		`"success":false,"failureReason":2,"error":"503","cost":0,"gradingResult":null}`: {Error: "503"},
		`"success":true,"score":1,"latencyMs":1,"response":{"cached":true,"output":[{"type":"function",` +
			`"function":{"name":"f"}}]}}`: {
			Response: new(`[{"type": "function", "function": {"name": "f"}}]`), Structured: true,
			ToolCalls: calls("f", `{}`),
			Passed:    new(true), Scores: map[string]float64{"score": 1},
		},
	} {
		want.ID, want.Model, want.Input, want.Tags = "a [p]", "m", "Hi", []string{"t"}
		checkRow(t, start+rest, want)
	}
	checkRefused(t, promptfooJSON(start+`"success":true}`)+promptfooJSON(), "has no results")
	checkRefused(t, start+`"success":"yes"}`, `stdin:1: "/success" is not as promptfoo writes it`)
	checkRefused(t, strings.TrimSuffix(promptfooJSON(start+`"success":true}`), `,"stats":{}},"config":{}}`), "cut off")
}

const fullSample = `{"id":7,"epoch":2,"input":"attachment://k","metadata":{"tags":["t"]},"total_time":1.5,
	"messages":[{"role":"assistant",
		"tool_calls":[{"type":"function","function":"f","arguments":{"x":"attachment://k"}}]}],
	"output":{"choices":[{"message":{"content":[{"type":"reasoning","reasoning":"hm"},
		{"type":"text","text":"attachment://k","refusal":false}]}}]},
	"scores":{"a":{"value":"C"},"b":{"value":"P","explanation":"half"},"c":{"value":{"x":0.3}}},
	"attachments":{"k":"long"},
	"model_usage":{"m":{"input_tokens":1,"input_tokens_cache_read":2,"output_tokens":4,"total_tokens":7,
		"total_cost":0.5},
		"grader":{"input_tokens":99}}}`

func inspectHead(status string) string {
	return `{"status":"` + status + `","eval":{"task":"t","model":"m","scorers":[{}]},"results":{"total_samples":1}`
}

func inspectJSON(status string, samples ...string) string {
	return inspectHead(status) + `,"samples":[` + strings.Join(samples, ",") + `],"reductions":[]}`
}

// inspectZip takes names and contents in turn.
func inspectZip(t testing.TB, method uint16, members ...string) string {
	t.Helper()
	var text strings.Builder
	archive := zip.NewWriter(&text)
	archive.RegisterCompressor(zstd.ZipMethodWinZip, zstd.ZipCompressor())
	for i := 0; i < len(members); i += 2 {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: members[i], Method: method})
		if err == nil {
			_, err = io.WriteString(member, members[i+1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestInspectForms(t *testing.T) {
	want := scoring.Result{
		ID: "t/7", Trial: new(2), Input: "long", Tags: []string{"t"}, Response: new("long"), Thinking: "hm",
		ToolCalls: calls("f", `{"x":"long"}`),
		Scores:    map[string]float64{"a": 1, "b": 0.5, "c.x": 0.3},
		Extras:    scoring.Extras{Metadata: []byte(`{"tags":["t"]}`)},
		Grades: []scoring.Grade{
			{Name: "a", IsWord: true, Reason: "a scored C"}, {Name: "b", IsWord: true, Reason: "b scored P: half"},
			{Name: "c.x", Reason: "c.x scored 0.3"},
		},
		Model: "m", LatencyMS: new(1500.0), InputTokens: new(3.0), OutputTokens: new(4.0), CostUSD: new(0.5),
		CacheReadTokens: 2,
	}
	checkRow(t, inspectJSON("success", fullSample), want)
	checkRow(t, `{"eval":{"task":"t","model":"m"},"samples":[`+fullSample+`],"status":"success"}`, want)
	for _, method := range []uint16{zip.Deflate, zstd.ZipMethodWinZip} {
		log := inspectZip(t, method, "samples/7.json", `{"id":"replaced"}`, "samples/7.json", fullSample, "header.json",
			inspectHead("success")+"}")
		checkRow(t, log, want)
		if got, err := readAll("", tempFile(t, log)); err != nil || !reflect.DeepEqual(got, []scoring.Result{want}) {
			t.Errorf("method %d, from a file: got %+v, %v", method, got, err)
		}
	}
}

func TestInspectSamplesWithNoScore(t *testing.T) {
	for sample, want := range map[string]string{`{"id":1}`: "Inspect did not score this sample",
		`{"id":1,"error":{"message":"boom"}}`: "boom"} {
		checkRow(t, inspectJSON("success", sample),
			scoring.Result{ID: "t/1", Model: "m", Error: want, ToolCalls: calls()})
	}
}

func TestInspectRefusals(t *testing.T) {
	whole, header := inspectJSON("success", fullSample), inspectHead("success")+"}"
	for _, test := range [][2]string{
		{inspectJSON("cancelled", fullSample), `stdin:1: the status of this Inspect log is "cancelled"`},
		{inspectJSON("success"), "has no samples"},
		{header, "has no samples"},
		{strings.Replace(whole, `"total_samples":1`, `"total_samples":2`, 1), "has 1 of its 2 samples"},
		{`{"invalidated":true,` + whole[1:], "marked invalid"},
		{whole + strings.Replace(whole, `"model":"m"`, `"model":"n"`, 1), "each model's logs on their own"},
		{inspectZip(t, zip.Deflate, "header.json", inspectHead("error")+"}", "samples/1.json", fullSample),
			`is "error"`},
		{inspectZip(t, zip.Deflate, "_journal/start.json", "{}"), "has not ended"},
		{inspectZip(t, zip.Deflate, "sheet.xml", ""), "not an Inspect log"},
		{inspectZip(t, zip.Deflate, "header.json", header)[:60], "cut off or damaged"},
		{inspectZip(t, zip.Deflate, "header.json", header, "samples/1.json", "{"), `"samples/1.json"): invalid JSON`},
		{inspectZip(t, zstd.ZipMethodWinZip, "header.json", strings.Repeat(" ", rows.MaxSize+1)),
			"over the limit of 64 MiB"},
	} {
		checkRefused(t, test[0], test[1])
	}
}
