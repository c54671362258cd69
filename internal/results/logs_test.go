package results

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
)

func mustRead(t *testing.T, text string) []scoring.Result {
	t.Helper()
	results, err := readAll(text, "-")
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func TestCallsInResponses(t *testing.T) {
	const typed = `{"type":"function_call","name":"f","arguments":"{\"x\":1}"}`
	const part = `{"functionCall":{"name":"f","args":{"x":1}}}`
	for _, response := range []string{
		typed, "[" + part + "]", `{"name":"f","arguments":{"x":1}}`,
		`{"tool_calls":[{"type":"function","function":{"name":"f","arguments":{"x":1}}}]}`,
		`{"candidates":[{"content":{"role":"model","parts":[{"text":"Sure."},` + part + `]}}]}`,
		`[{"function_call":{"name":"f","args":{"x":1}}}]`, `[{"toolUse":{"name":"f","input":{"x":1}}}]`,
	} {
		for _, field := range []string{response, fmt.Sprintf("%q", response),
			fmt.Sprintf("%q", "Sure.\n\n"+response+"\n")} {
			if got := mustRead(t, `{"id":"a","response":`+field+`}`)[0].ToolCalls; !reflect.DeepEqual(got,
				calls("f", `{"x":1}`)) {
				t.Errorf("%s: got %s", field, got)
			}
		}
	}
	for _, fields := range []string{
		`"tool_calls":[` + part + `]`, fmt.Sprintf(`"tool_calls":[%q]`, typed),
		`"messages":[{"role":"model","parts":[` + part +
			`]},{"role":"user","parts":[{"functionResponse":{"name":"f"}}]}]`,
	} {
		if got := mustRead(t, `{"id":"a",`+fields+`}`)[0].ToolCalls; !reflect.DeepEqual(got, calls("f", `{"x":1}`)) {
			t.Errorf("%s: got %s", fields, got)
		}
	}
	for _, data := range []string{`{"type":"phone_call","name":"Ann"}`, `{"name":"Ann","input":{}}`, "Call " + typed} {
		checkRow(t, fmt.Sprintf(`{"id":"a","response":%q}`, data), scoring.Result{ID: "a", Response: &data})
	}
}

func TestInspectCompletionAndTranscript(t *testing.T) {
	got := mustRead(t, inspectJSON("success", `{"id":1,"scores":{"s":{"value":"C"}},
		"store":{"n":1},"metadata":{"context":"doc"},
		"messages":[{"role":"user","content":"q"},
		{"role":"assistant","content":"","tool_calls":[{"id":"1","function":"submit","arguments":{}}]},
			{"role":"tool","tool_call_id":"1","function":"submit","content":"42"}],
		"output":{"choices":[{"message":{"content":""}}],"completion":"42"}}`))[0]
	if *got.Response != "42" || len(got.Messages) != 4 || got.Messages[2].Tool != "submit" ||
		string(got.State) != `{"n":1}` || string(got.Context) != `"doc"` {
		t.Errorf("got %+v", got)
	}
}

func TestInspectNamesScorers(t *testing.T) {
	const one, other = `{"id":1,"scores":{"a":{"value":"C"},"b":{"value":%s}}}`, `{"id":2,"scores":{"a":{"value":"C"}}}`
	for want, log := range map[string]string{
		`"b" of "t" gave values`:       inspectJSON("success", fmt.Sprintf(one, `["x"]`)),
		`"b" of "t" gave values that`:  inspectJSON("success", fmt.Sprintf(one, `"odd"`), fmt.Sprintf(one, `"C"`)),
		`"b" of "t" left out 1 sample`: inspectJSON("success", fmt.Sprintf(one, `"C"`), other),
		`"pkg/b" of "t" scored no`: strings.Replace(inspectJSON("success", other), `[{}]`,
			`[{"name":"pkg/a"},{"name":"pkg/b"}]`, 1),
	} {
		var warnings []string
		for _, result := range mustRead(t, log) {
			warnings = append(warnings, result.Warnings...)
		}
		if len(warnings) != 1 || !strings.Contains(warnings[0], want) {
			t.Errorf("got %q, want %s", warnings, want)
		}
	}
}

func TestBrokenGraders(t *testing.T) {
	const broken = `{"pass":false,"score":0,"reason":"busy","metadata":{"graderError":true},` +
		`"assertion":{"type":"llm-rubric"}}`
	const wrong = `{"pass":false,"score":0,"reason":"rude","assertion":{"type":"contains"}}`
	row := func(components string) string {
		return `{"promptIdx":0,"testCase":{},"success":false,"failureReason":1,"score":0,` +
			`"gradingResult":{"componentResults":[` + components + `]}}`
	}
	for _, text := range []string{
		row(broken), row(`{"pass":false,"reason":"API error: 500"}`),
		row(`{"pass":false,"componentResults":[` + broken + `]},` + broken),
		inspectJSON("success",
			`{"id":1,"scores":{"s":{"value":"I","explanation":"Grade not found in model output: hm"}}}`),
		inspectJSON("success", `{"id":1,"scores":{"s":{"value":0,"reason":"grader_failed"}}}`),
	} {
		if got := mustRead(t, text)[0]; got.Error == "" || got.Passed != nil {
			t.Errorf("%s: got %+v", text, got)
		}
	}
	got := mustRead(t, row(broken+","+wrong))[0]
	if got.Error != "" || *got.Passed || !reflect.DeepEqual(got.Scores, map[string]float64{"contains": 0}) {
		t.Errorf("a wrong answer beside a broken grader: got %+v", got)
	}
}

func TestInspectArguments(t *testing.T) {
	log := func(arguments, id string) string {
		return strings.Replace(inspectJSON("success", `{"id":`+id+`}`), `"task":"t"`,
			`"task":"t","task_args":`+arguments, 1)
	}
	easy, hard := log(`{"level":"easy"}`, "1"), log(`{"level":"hard"}`, "1")
	for want, logs := range map[string][]string{
		"t/1; t/1":                  {easy, easy},
		"t/1; t/2":                  {easy, log(`{"level":"hard"}`, "2")},
		"t/1; t/1 [hard #nb2wl5wt]": {hard, log(`{}`, "1")},
		"t/1 [easy #tiodycwo]; t/1 [hard #nb2wl5wt]": {hard, easy},
	} {
		if got := strings.Join(sortedIDs(t, logs...), "; "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for result, err := range ReadVariants([]string{tempFile(t, easy), tempFile(t, hard)}, nil, nil) {
		if err != nil || result.ID != "t/1" {
			t.Errorf("as variants: got %q, %v", result.ID, err)
		}
	}
}

func promptfooTestRow(index int, test, rest string) string {
	return fmt.Sprintf(`{"promptIdx":0,"testIdx":%d,"provider":{"id":"p"},"testCase":%s,"success":false%s}`, index,
		test, rest)
}

func withConfig(config string, rows ...string) string {
	return strings.Replace(promptfooJSON(rows...), `"config":{}`, `"config":`+config, 1)
}

func TestPromptfooNamesakes(t *testing.T) {
	ids := func(assertions ...string) []string {
		var shards []string
		for i, list := range assertions {
			shards = append(shards, promptfooTestRow(i, `{"description":"a","assert":[`+list+`]}`, ""))
		}
		return sortedIDs(t, shards...)
	}
	const x, y, z = `{"value":"x"}`, `{"value":"y"}`, `{"value":"z"}`
	if got := ids(x, x); !slices.Equal(got, []string{"a [p]", "a [p]"}) {
		t.Errorf("repeats: got %q", got)
	}
	if got, reordered := ids(x, y), ids(z+","+y, z+","+x); got[0] == got[1] || !slices.Equal(got, reordered) {
		t.Errorf("got %q, and with a default assertion %q", got, reordered)
	}
}

func TestPromptfooMetricsAreMeans(t *testing.T) {
	row := func(score, weights string) string {
		return `{"promptIdx":0,"success":true,"testCase":{"vars":{"v":"m"}},"namedScores":{"m":` + score + `},` +
			`"gradingResult":{` + weights + `"componentResults":[{"pass":true,"assertion":{"metric":"m"}},` +
			`{"pass":true,"assertion":{"metric":"{{ v }}"}},{"pass":true,"assertion":{"metric":"other"}}]}}`
	}
	for _, file := range []string{row("1", ""), row("0.5", `"namedScoreWeights":{"m":2},`)} {
		if got, err := readAll(file, "-"); err != nil || got[0].Scores["m"] != 0.5 {
			t.Errorf("%s: got %+v, %v", file, got, err)
		}
	}
}

func TestPromptfooTransformVars(t *testing.T) {
	row := func(q, script string) string {
		return promptfooTestRow(0,
			fmt.Sprintf(`{"description":"a","vars":{"q":%q,"at":"noon"},"options":{"transformVars":%q}}`, q, script),
			"")
	}
	want := sortedIDs(t, promptfooTestRow(0, `{"description":"a","vars":{"q":"hi"}}`, ""))
	for _, file := range []string{
		row("hi", "{ ...vars, at: Date.now() }"), row("hi", "const at = now(); return {q: vars.q, n, at}"),
		row("hi", "vars.at = now(); return vars"),
		withConfig(`{"tests":[{"vars":{"q":"hi"}}]}`, row("hi", "file://t.js")),
		withConfig(`{"defaultTest":{"options":{"transformVars":"file://t.js"}},"tests":[{"description":"a",`+
			`"vars":{"q":"hi"}},`+
			`{"description":"a","vars":{"q":"bye","at":"one"}},{"vars":{"at":"two"}}]}`, row("hi", "file://t.js")),
	} {
		if got := sortedIDs(t, file); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
	if got := sortedIDs(t, row("hi", "file://t.js")); got[0] != "a [p]" {
		t.Errorf("with no config: got %q", got)
	}
	if got := sortedIDs(t, row("hi", "file://t.js"), row("bye", "file://t.js")); got[0] == got[1] {
		t.Errorf("two tests became one: %q", got)
	}
	if got := mustRead(t,
		strings.Replace(row("hi", "file://t.js"), `"description":"a",`, "", 1)); len(got[0].Warnings) != 1 {
		t.Errorf("with no description: got %+v", got)
	}
}

func TestPromptfooRunsThatAreNotWhole(t *testing.T) {
	const test, two = `{"description":"a"}`, `{"tests":[{},{}]}`
	failed := func(message string) string {
		return promptfooTestRow(0, test, `,"failureReason":2,"error":"`+message+`"`)
	}
	refused := promptfooTestRow(0, test, `,"failureReason":2,"response":{"metadata":{"http":{"status":401}}}`)
	answered := promptfooTestRow(0, test, "")
	for _, c := range [][2]string{
		{refused, "held"},
		{failed("Evaluation exceeded max duration of 5ms"), "held"},
		{withConfig(two, failed("API error: 403 Forbidden")), "held"},
		{withConfig(two, failed("API error: 500")), "warned"},
		{withConfig(two, failed("API error: 403"), promptfooTestRow(1, test, "")), "error answer"},
		{refused + failed("busy") + answered, "answer"},
		{failed("busy") + promptfooTestRow(1, test, ""), "error answer"},
		{answered + answered, "answer answer"},
		{promptfooJSON(failed("busy")) + promptfooJSON(answered), "error answer"},
	} {
		var got []string
		for _, result := range mustRead(t, c[0]) {
			switch {
			case result.RunStopped != "":
				got = append(got, "held")
			case result.Warnings != nil:
				got = append(got, "warned")
			case result.Error != "":
				got = append(got, "error")
			default:
				got = append(got, "answer")
			}
		}
		if strings.Join(got, " ") != c[1] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
}

func TestPromptfooConversation(t *testing.T) {
	const prompt = `[{"role":"user","content":"a"},{"role":"assistant","content":"b"},{"role":"user","content":"c"}]`
	rest := fmt.Sprintf(`,"prompt":{"raw":%q},"response":{"output":"d","metadata":{"toolCalls":[{"name":"f"}]}}`,
		prompt)
	got := mustRead(t, promptfooTestRow(0, `{"vars":{"context":"doc"}}`, rest))[0]
	if len(got.Messages) != 4 || string(got.Context) != `"doc"` || got.Metadata == nil ||
		!reflect.DeepEqual(got.ToolCalls, calls("f", "{}")) {
		t.Errorf("got %+v", got)
	}
}
