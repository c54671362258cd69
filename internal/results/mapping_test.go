package results

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A sample is a file, and either its results as outline gives them or a part of the error.
type sample struct{ name, mapping, text, want, refusal string }

// outline gives a result's id, then its verdict, scores and warnings.
func outline(r scoring.Result) string {
	text := r.ID
	switch {
	case r.Error != "":
		text += " error"
	case r.Passed != nil:
		text += fmt.Sprint(" ", *r.Passed)
	case r.Grades != nil:
		text += " by"
		for _, grade := range r.Grades {
			text += " " + grade.Name
		}
	}
	if r.RunStopped != "" {
		text += " held"
	}
	if len(r.Scores) > 0 {
		text += strings.Replace(fmt.Sprint(r.Scores), "map", " ", 1)
	}
	for _, warning := range r.Warnings {
		cause, _, _ := strings.Cut(warning, ", so")
		text += " (" + cause + ")"
	}
	return text
}

func (s sample) read(t *testing.T) (outlines []string, err error) {
	t.Helper()
	var mapping *spec.Mapping
	if s.mapping != "" {
		parsed, err := spec.Parse("argate.yaml", []byte("results: "+s.mapping))
		if err != nil {
			t.Fatal(err)
		}
		mapping = parsed.Results
	}
	path := "-"
	if s.name != "" {
		path = t.TempDir() + "/" + s.name
		if err := os.WriteFile(path, []byte(s.text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for result, err := range Read([]string{path}, strings.NewReader(s.text), mapping) {
		if err != nil {
			return nil, err
		}
		outlines = append(outlines, outline(result))
	}
	return outlines, nil
}

func checkSamples(t *testing.T, samples []sample) {
	t.Helper()
	for _, s := range samples {
		outlines, err := s.read(t)
		got := strings.Join(outlines, "; ")
		if got != s.want || (err == nil) != (s.refusal == "") ||
			err != nil && !strings.Contains(err.Error(), s.refusal) {
			t.Errorf("%s\n%s\n got: %s, %v\nwant: %s%s", s.mapping, s.text, got, err, s.want, s.refusal)
		}
	}
}

func TestMapping(t *testing.T) {
	const plain = "{id: .n, passed: .r == 1}"
	checkSamples(t, []sample{
		{mapping: plain, text: `[{"n":2.50,"r":1.0},{"n":0,"r":0},{"n":"x"}]`, want: "2.50 true; 0 false; x false"},
		{mapping: plain, text: "Run 7\nn;r\n007;1,0\nb;0,5", want: "007 true; b false"},
		{mapping: plain, text: `{"id":"own","n":"a","r":1,"passed":false}`, want: "a true"},
		{mapping: plain, text: `{"n":"a","r":1,"error":"down"}`, want: "a error"},
		{mapping: "{id: .n, passed: .ok, error: empty}", text: `{"n":"a","ok":true,"error":"x"}`, want: "a true"},
		{mapping: "{id: .n, passed: .ok, error: .why}", text: `{"n":"a","why":"down"}`, want: "a error"},
		{mapping: "{id: .n, passed: .why != null}", text: `{"n":"a"}{"n":"b","why":1}`, want: "a false; b true"},
		{mapping: `{id: '."Task ID"', passed: .OK}`, text: "Task ID,OK\na,TRUE", want: "a true"},
		{mapping: `{id: '"\($file)/\(.n)"', passed: .ok}`, name: "f.json", text: `{"n":1,"ok":true}`,
			want: "f.json/1 true"},
		{mapping: "{rows: '.a.b[]', id: .n}", text: `{"x":[1],"a":{"b":[{"n":1},{"n":2}],"c":3}}`, want: "1; 2"},
		{mapping: "{rows: .a, id: .n}", text: `{"a":[{"n":1},{"n":2}]}`, want: "1; 2"},
		{mapping: "{rows: '.a[].b[] | select(.n > 1)', id: .n}",
			text: `{"a":[{"b":[{"n":1},{"n":2}]},{"b":[{"n":3}]}]}`, want: "2; 3"},
		{mapping: "{rows: to_entries, id: .key, passed: .value}", text: `{"a":true,"b":false}`,
			want: "a true; b false"},
		{mapping: "{id: .n, scores: .m}", text: `{"n":1,"m":{"a":0.5,"b":NaN,"c":"","d":true}}`, want: "1 [a:0.5 d:1]"},
		{mapping: "{id: .n, scores: {a: .x * 2, b: .y}}", text: "n,x,y\n1,0.25,nan", want: "1 [a:0.5]"},
		{text: `{"id":"a","scores":{"x\u00a0y":1}}`, want: "a [x y:1]"},
		{text: `{"id":"a","scores":{"x":NaN,"y":1}}`, want: "a [y:1]"},
	})
}

func TestMappingPassesNothingByAccident(t *testing.T) {
	const row = `{"n":"a","s":"0.9","list":[1,2]}`
	checkSamples(t, []sample{
		{mapping: "{id: .typo}", text: row, refusal: "stdin:1: results.id: it gives null"},
		{mapping: `{id: '""'}`, text: row, refusal: "id is empty"},
		{mapping: `{id: '"x/\(.typo)"'}`, text: row, refusal: "results.id: it puts null in a text"},
		{mapping: "{id: .n, passed: .typo}", text: row, refusal: "results.passed: it gives null"},
		{mapping: "{id: .n, passed: empty}", text: row, refusal: "results.passed: it gives null"},
		{mapping: "{id: .n, passed: .typo < 1}", text: row,
			refusal: `"typo", which is not there: a value is missing from a row whose fields are "n", "s", "list";`},
		{mapping: "{id: .n, passed: .s > 1}", text: row, refusal: `compares "0.9" with 1`},
		{mapping: `{id: .n, passed: .typo != "failed"}`, text: row, refusal: `reads "typo"`},
		{mapping: "{id: .n, passed: .x < 1}", text: `{"n":1,"x":NaN}`, refusal: "compares null"},
		{mapping: "{id: .n, passed: .s}", text: row, refusal: "not a verdict"},
		{mapping: "{id: '.list[]'}", text: row, refusal: "2 values"},
		{mapping: "{id: .n, passed: .ok}", text: "n,ok\na,", refusal: "results.passed"},
		{mapping: "{id: .n, response: .typo}", text: "n,ok\na,1", refusal: `no column "typo"`},
		{mapping: "{rows: '.typo[]'}", text: row, refusal: `no rows at ".typo"`},
		{mapping: "{rows: '.list[]'}", text: row, refusal: "not an object"},
		{mapping: "{rows: select(.typo)}", text: row, refusal: "finds no rows"},
		{mapping: "{rows: '.a[]', id: .n}", text: `{"a":[{"n":1},`, refusal: "stdin:1"},
		{mapping: "{rows: '.a[]', id: .n}", text: `{"a":[{"n":1}]`, refusal: "stdin:1"},
	})
}

func TestMappingRefusesKeysThatNoRowHas(t *testing.T) {
	const row = `{"n":"a","ok":true,"m":{"x":1}}`
	checkSamples(t, []sample{
		{mapping: "{id: .n, passed: .prediction == .target}", text: row,
			refusal: "stdin:1: results.passed: it compares null with null"},
		{mapping: "{id: .n, passed: .prediction == .target}", text: `{"n":1,"target":2}`,
			refusal: `no row has ".prediction"`},
		{mapping: "{id: .n, passed: .a == .b}", text: "n,a,b\n1,x,x\n2,,",
			refusal: "stdin:3: results.passed: it compares null with null"},
		{mapping: "{id: .n, passed: .eror == null}", text: "n,err\na,down", refusal: `no row has ".eror"`},
		{mapping: "{id: .n, passed: .err == null}", text: "n,err\na,", want: "a true"},
		{mapping: "{id: .n, passed: .faild | not}", text: "n,failed\na,true", refusal: `reads "faild"`},
		{mapping: "{id: .n, passed: (.flags | length) == 0}", text: row, refusal: `reads "flags"`},
		{mapping: "{id: .n, passed: .m.y == null}", text: row, refusal: `no row has ".y" (the keys there are "x")`},
		{mapping: "{id: .n, passed: .failed | not}", text: `{"n":1,"failed":false}{"n":2}`, refusal: `reads "failed"`},
		{mapping: "{id: .n, passed: 'all(.s[]; .eror == null)'}", text: `{"n":1,"s":[{"error":1}]}`,
			refusal: `no row has ".eror"`},
		{mapping: "{id: .n, passed: 'all(.s[]; .e == null)'}", text: `{"n":1,"s":[{}]}{"n":2,"s":[{"e":1}]}`,
			want: "1 true; 2 false"},
		{mapping: "{id: .n, passed: .a and .b == null}", text: `{"n":1,"a":true}{"n":2,"a":false,"b":1}`,
			want: "1 true; 2 false"},
		{mapping: "{id: .n, scores: '{a: .x, b: .y}'}", text: `{"n":1,"x":1}{"n":2,"x":1,"y":0}`,
			want: "1 [a:1]; 2 [a:1 b:0]"},
		{mapping: "{id: .n, scores: {bad: .x == 1}}", text: `{"n":1}{"n":2,"x":1}`, want: "1; 2 [bad:1]"},
		{mapping: "{id: .n, passed: '.failed? | not'}", text: row, want: "a true"},
		{mapping: "{id: .n, passed: .failed // true}", text: row, want: "a true"},
		{mapping: "{id: .n, scores: {safe: .tox < 0.1}}", text: row, refusal: `results.scores.safe: no row has ".tox"`},
		{mapping: "{id: .n, scores: {safe: .tox < 0.1}}", text: row + `{"n":"b","tox":0}`, want: "a; b [safe:1]"},
		{mapping: `{id: .n, passed: .ok != "False"}`, text: "n,ok\na,False", refusal: `it compares false with "False"`},
		{mapping: `{id: .n, passed: .r != "0"}`, text: "n,r\na,0", refusal: "never equal"},
		{mapping: "{id: .n, passed: .ok, response: .anser}", text: row,
			refusal: `results.response: no row has ".anser"`},
		{mapping: "{id: .n, passed: .typo, response: .typo}", text: `{"n":"a","error":"down"}`, want: "a error"},
	})
}

func TestUnknownFilesPointToTheMapping(t *testing.T) {
	for text, tool := range map[string]string{
		`[{"task_id":0,"reward":1,"traj":[]}]`:                     "tau-bench",
		`{"spec":{"eval_name":"a"}}`:                               "OpenAI Evals",
		`{"results":{"version":2,"results":[]},"config":{}}`:       "promptfoo",
		`{"version":1,"results":[{"success":true}],"stats":{}}`:    "old promptfoo",
		`{"results":{"gsm8k":{}},"configs":{},"versions":{"a":1}}`: "lm-evaluation-harness",
		`{"name":"a"}`: "no id",
		"name,ok\na,1": `column "id"`,
	} {
		_, err := readAll(text, "-")
		if err == nil || !strings.Contains(err.Error(), tool) || !strings.Contains(err.Error(), "under results:") {
			t.Errorf("%s\ngot %v, want %s", text, err, tool)
		}
	}
}

func TestDeepEval(t *testing.T) {
	run := func(fields string) string {
		return `{"testCases":[{"name":"t","input":"q",` + fields + `}],"testPassed":1}`
	}
	const broke = `{"name":"G","success":false,"error":"429"}`
	checkSamples(t, []sample{
		{text: run(`"success":true,"metricsData":[{"name":"F","score":0.5},{"name":"F","score":"1"}]`),
			want: "t #4g3hz6hu true [F:0.75]"},
		{text: `{"testRunData":` + run(`"success":false`) + `}`, want: "t #4g3hz6hu false"},
		{text: run(`"success":false,"metricsData":[` + broke + `]`), want: "t #4g3hz6hu error"},
		{text: run(`"success":false,"metricsData":[` + broke + `,{"name":"F","success":false,"score":0}]`),
			want: "t #4g3hz6hu false [F:0]"},
		{text: run(`"actualOutput":"a"`), want: "t #4g3hz6hu error"},
		{text: `{"testCases":[],"conversationalTestCases":[{"name":"t","turns":[{"content":"q"}],"success":true}]}`,
			want: "t #4g3hz6hu true"},
		{text: `{"testCases":[]}`, refusal: "no test cases"},
	})
}

func TestDeepEvalIDsHaveNoPlace(t *testing.T) {
	for name, want := range map[string]string{
		"t[test_case28]": "t", "t[golden0]": "t", "t[3-test_case3]": "t", "t[gpt4-test_case2]": "t[gpt4]",
		"t[7-query2]": "t[7]", "t[en]": "t[en]",
	} {
		text := fmt.Sprintf(`{"testCases":[{"name":%q,"input":"q","success":true}]}`, name)
		checkSamples(t, []sample{{text: text, want: want + " #4g3hz6hu true"}})
	}
}

func TestLMEval(t *testing.T) {
	const name = "samples_gsm8k_cot_2026-01-21T03-44-18.458309.jsonl"
	row := func(fields string) string { return `{"doc_id":0,"filtered_resps":["4"],` + fields + "}\n" }
	checkSamples(t, []sample{
		{
			name: name, text: row(`"filter":"strict","metrics":["exact_match"],"exact_match":0.0`) +
				row(`"filter":"none","acc":"1.0","acc_norm":0`),
			want: "gsm8k_cot/0 [strict] by exact_match [exact_match:0]; gsm8k_cot/0 by acc [acc:1 acc_norm:0]",
		},
		{
			name: name, text: row(`"resps":["a"],"acc":0`) + row(`"resps":["a"],"acc":1`) +
				row(`"resps":["b"],"acc":1`),
			want: "gsm8k_cot/0 by acc [acc:0]; gsm8k_cot/0 [filter 2] by acc [acc:1]; gsm8k_cot/0 by acc [acc:1]",
		},
		{name: name, text: row(`"metrics":["acc"],"acc":NaN`), want: "gsm8k_cot/0 error"},
		{
			name: name, text: row(`"metrics":["f1","bleu"],"f1":0.5,"bleu":["a","b"]`),
			want: `gsm8k_cot/0 [f1:0.5] ("bleu" from lm-evaluation-harness has values that are not numbers)`,
		},
	})
}

func TestRagas(t *testing.T) {
	checkSamples(t, []sample{
		{text: ",user_input,response,faithfulness,recall\n0,q,a,0.5,\n1,q,a,nan,1",
			want: "q #4g3hz6hu [faithfulness:0.5]; q #4g3hz6hu [recall:1]"},
		{text: `[{"user_input":"q","response":"a","f":NaN,"g":1,"tone":"rude"}]`,
			want: `q #4g3hz6hu [g:1] ("tone" from Ragas has values that are not numbers)`},
		{text: "question;answer;contexts;faithfulness\nq;a;[];0,5", want: "q #4g3hz6hu [faithfulness:0.5]"},
		{text: "id,user_input,response,faithfulness\n7,q,a,1", want: "7 [faithfulness:1]"},
	})
	checkRow(t, `{"id":"a","question":"q","response":"x","faithfulness":1}`,
		scoring.Result{ID: "a", Response: new("x")})
}

func TestPydanticEvals(t *testing.T) {
	report := func(fields string) string {
		return `{"name":"d","cases":[{"name":"a [1/2]","source_case_name":"a","task_duration":1,` + fields +
			`}],"failures":[]}`
	}
	const broke = `,"evaluator_failures":[{"name":"G","error_message":"429"}]`
	checkSamples(t, []sample{
		{text: report(`"assertions":{"E":{"value":true}},"scores":{"s":{"value":0.5}}`), want: "a true [E:1 s:0.5]"},
		{text: report(`"assertions":{},"scores":{"s":{"value":0}}`), want: "a by s [s:0]"},
		{text: report(`"assertions":{"E":{"value":true}}` + broke), want: "a error [E:1]"},
		{text: report(`"assertions":{"E":{"value":false}}` + broke), want: "a false [E:0]"},
		{text: report(`"assertions":{},"labels":{"tone":{"value":"rude"}}`),
			want: `a ("tone" from pydantic-evals has values that are not numbers)`},
		{text: `{"cases":[],"failures":[{"name":"Case 4","inputs":"q","error_message":"x","error_stacktrace":""}]}`,
			want: "q #4g3hz6hu error"},
	})
}

func TestIDsDoNotDependOnOtherRows(t *testing.T) {
	for _, file := range []struct{ around, row string }{
		{`{"testCases":[%s]}`, `{"name":"test_case_%d","input":%q,"success":true}`},
		{`{"testCases":[%s]}`, `{"name":"test_bot[test_case%d]","input":%q,"success":true}`},
		{`{"cases":[%s]}`, `{"name":"Case %d","inputs":%q,"assertions":{},"task_duration":1}`},
		{`[%s]`, `{"index":%d,"user_input":%q,"response":"a","faithfulness":1}`},
	} {
		read := func(inputs ...string) []string {
			for i, input := range inputs {
				inputs[i] = fmt.Sprintf(file.row, i, input)
			}
			outlines, err := sample{text: fmt.Sprintf(file.around, strings.Join(inputs, ","))}.read(t)
			if err != nil {
				t.Fatal(err)
			}
			return outlines
		}
		before, after := read("a", "b"), read("new", "b", "a")
		if before[0] == before[1] || !slices.Equal(before, []string{after[2], after[1]}) {
			t.Errorf("%q became %q", before, after)
		}
	}
}
