//go:build unix

package evaluate

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

func TestPrintedVerdicts(t *testing.T) {
	for output, want := range map[string]string{
		`{"pass": false}`:                                          "false map[] ",
		`{"Passed": "no", "comment": "Short."}`:                    "false map[] Short.",
		`{"verdict": "PASS", "score": 0.5}`:                        "true map[score:0.5] ",
		`{"pass": true, "verdict": "fail"}`:                        "false map[] ",
		`{"namedScores": {"a": true, "b": "0.5", "c": null}}`:      "true map[a:1 b:0.5 c:NaN] ",
		"loading\r\n{\r\n  \"pass\": false\r\n}\r\ndone\r\n":       "false map[] ",
		"{\"level\":\"info\"}\n{oops}\n{\"pass\":false}":           "false map[] ",
		"saw {'score': 3}\n{\"pass\":true}":                        "true map[] ",
		"all 3 checks passed: {fine}":                              "true map[] ",
		`{"pass":false,"reason":"A."} {"pass":true,"reason":"B."}`: "false map[] A.",

		"checking\nFalse\n": "false map[] ", "true\nfalse": "false map[] ", "FAIL: 2 links": "false map[] ",
		"0": "true map[] ", "Failed: none": "true map[] ", "False\n{\"pass\": true}": "true map[] ",

		`{"pass": "maybe"}`: "error", `{"pass": null}`: "error", `{'pass': False}`: "error", `{ pass: false }`: "error",
		`{"reason": "x", "pass": fal`: "error", `result: {"pass": false}`: "error", `[{"pass": false}]`: "error",
		`{"pass": false, "pass": true}`: "error", `{"score": NaN}`: "error", `{"score": "high"}`: "error",
		`{"scores": [1]}`: "error", `{"scores": {"a": {}}}`: "error", "{'pass': False}\n{\"score\": 1}": "error",
	} {
		opinion, _, err := readPrinted(output)
		got := fmt.Sprint(opinion.Passed, " ", scoresOf(opinion), " ", opinion.Reason)
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%q gave %q (%v), want %q", output, got, err, want)
		}
	}
}

func TestExitCodeAndPrintedVerdictMustBothPass(t *testing.T) {
	for line, want := range map[string]string{
		`echo '{"pass": true}'; exit 1`:              "fail: ",
		`echo '{"pass": false, "reason": "Wrong."}'`: "fail: Wrong.",
		`printf '\357\273\277{"pass": false}'`:       "fail: ",
		`echo '{"verdict": "guilty"}'; exit 1`:       `fail: {"verdict": "guilty"}`,
		`echo '{"pass": 2}'`: `error: pass must be true or false, or pass or fail; it ` +
			`printed: {"pass": 2}`,
		`echo '{"pass": true}'; exit 3`: "error: the command exited with code 3",
	} {
		if got := outcome(examinerWith(t, "").Examine(question(spec.Check{Command: line}))); got != want {
			t.Errorf("%s gave %q, want %q", line, got, want)
		}
	}
}

func TestJudgeScores(t *testing.T) {
	for score, want := range map[string]string{
		`"score":0.25,`: "map[kind:0.25]", `"score":0,`: "map[kind:0]",
		``: "map[]", `"score":4,`: "map[]", `"score":-0.1,`: "map[]", `"score":"1",`: "map[]",
	} {
		e := examinerWith(t, `echo '{"reason":"Kind.",`+score+`"verdict":"pass"}'`)
		opinion, err := e.Examine(question(spec.Check{Rubric: "Polite.", ScoreName: "kind"}))
		if got := fmt.Sprint(scoresOf(opinion)); got != want || (err != nil) != (want == "map[]") {
			t.Errorf("%s gave %s and %v", score, got, err)
		}
	}
}

func TestWhatTheJudgeSees(t *testing.T) {
	const passes = `cat >stdin; echo '{"reason":"Fine.","verdict":"pass"}'`
	q := question(spec.Check{Rubric: "True.", SeesContext: true, SeesReference: true})
	for _, absent := range [][2]string{{"", "30 days"}, {"null", "30 days"}, {`" "`, "30 days"}, {`["policy"]`, ""}} {
		q.Result.Context, q.Case.Reference = []byte(absent[0]), absent[1]
		if got := outcome(examinerWith(t, passes).Examine(q)); !strings.HasPrefix(got, "error: the rubric needs") {
			t.Errorf("%q gave %s", absent, got)
		}
	}
	q.Result.Context, q.Case.Reference = nil, "30 days"
	q.Case.Vars = spec.Vars{{Name: "context", Value: template.Value{Text: `["policy"]`}}}
	q.Result.Messages = []scoring.Message{
		{Role: "user", Content: "My coat"},
		{Role: "assistant", Extras: scoring.Extras{Metadata: []byte(`"request-17"`)}}, {Role: "user"},
	}
	e := examinerWith(t, passes)
	got, seen := outcome(e.Examine(q)), stdinSeen(t, e)
	for _, want := range []string{`"context","text":"[\"policy\"]"`, `"reference","text":"30 days"`, "My coat"} {
		if got != "pass: Fine." || !strings.Contains(seen, want) || strings.Contains(seen, "request-17") {
			t.Errorf("%s; want %s in:\n%s", got, want, seen)
		}
	}
}

// A new name here means that users pay for every cached verdict again.
func TestPlainJudgeKeepsItsCacheKey(t *testing.T) {
	e, q := examinerWith(t, `echo '{"reason":"Fine.","verdict":"pass"}'`), question(spec.Check{Rubric: "Polite."})
	q.Result.Context, q.Case.Reference = []byte(`"policy"`), "30 days"
	q.Result.Messages = []scoring.Message{{Role: "user"}, {Role: "assistant"}}
	got := outcome(e.Examine(q))
	entries, _ := os.ReadDir(e.spec.Judge.Cache)
	if len(entries) != 1 ||
		entries[0].Name() != "15395b5b69cbe6f701695ca3cdada6f68c4a0f22032c0e61e0d87a03b9de074c.json" {
		t.Errorf("%s, cached as %v", got, entries)
	}
}

func TestSimilar(t *testing.T) {
	replies := map[string]string{
		"near": `{"data":[{"index":1,"embedding":[4,3]},{"index":0,"embedding":[2,0]}],` +
			`"usage":{"prompt_tokens":500000}}`,
		"far":    `{"data":[{"embedding":[1,0]},{"embedding":[3,4]}],"usage":{"prompt_tokens":500000}}`,
		"zero":   `{"data":[{"embedding":[1,0]},{"embedding":[0,0]}]}`,
		"ragged": `{"data":[{"embedding":[1,0]},{"embedding":[1]}]}`,
		"lone":   `{"data":[{"embedding":[1,0]}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		for answer, reply := range replies {
			if string(body) == `{"dimensions":2,"input":["goal","`+answer+`"],"model":"m"}` &&
				r.URL.Path == "/v1/embeddings" && r.Header.Get("Authorization") == "Bearer the-long-key" {
				_, _ = io.WriteString(w, reply)
				return
			}
		}
		http.Error(w, "bad key the-long-key", http.StatusUnauthorized)
	}))
	defer server.Close()
	s, err := spec.Parse(filepath.Join(t.TempDir(), "argate.yaml"), []byte(
		"embeddings: {model: m, url: '"+server.URL+"', api_key_env: KEY, parameters: {dimensions: 2}, max_calls: 2}\n"+
			"prices: {m: {input_per_million: 3, output_per_million: 0}}\n"+
			"cases: [{id: a, checks: [{similar: goal, min: 80%, score_name: s}]}]"))
	if err != nil {
		t.Fatal(err)
	}
	var e *examiner
	newRun := func() { e = newExaminer(t.Context(), s, func(string) string { return "the-long-key" }) }
	expect := func(answer, want string) {
		t.Helper()
		c := &s.Cases[0]
		q := scoring.Question{Case: c, Check: &c.Checks[0], Result: &scoring.Result{}, Answer: answer}
		opinion, err := e.Examine(q)
		if got := fmt.Sprint(opinion.Passed, scoresOf(opinion), err); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", answer, got, want)
		}
	}
	newRun()
	expect("near", "true map[s:0.8]")
	expect("far", "false map[s:0.6]")
	expect(" ", "false map[s:0]")
	expect("zero", "max_calls is used up")
	if usage := e.JudgeUsage(); usage.Calls != 2 || usage.OverBudget != 1 || *usage.CostUSD != 3 {
		t.Errorf("usage %+v", usage)
	}
	newRun()
	expect("near", "true map[s:0.8]") // from the cache, which leaves the budget for these
	expect("zero", "no direction")
	expect("ragged", "differ in size")
	newRun()
	expect("lone", "must hold 2 embeddings")
	expect("other", "argate.yaml:1: the embeddings model cannot be called: HTTP 401: bad key [redacted]")
}

func scoresOf(opinion scoring.Opinion) map[string]float64 {
	if opinion.Scores == nil {
		return nil
	}
	return opinion.Scores
}
