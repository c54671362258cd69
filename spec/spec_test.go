package spec_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/argate/argate/spec"
)

func parse(t *testing.T, text string) *spec.Spec {
	t.Helper()
	s, err := spec.Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestCases(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		want spec.Case
	}{
		"text as typed": {
			"cases: [{id: 007, expected_all: [no, 010, 2.50, null]}]",
			spec.Case{ID: "007", ExpectedAll: []string{"no", "010", "2.50", "null"}, MinScore: 0.7},
		},
		"one value, nulls and quoted numbers": {
			`cases: [{id: a, forbidden: x, expected_any: ~, min_score: "80%", max_cost_usd: $0, critical: Yes, ` +
				`match: WORD}]`,
			spec.Case{ID: "a", Forbidden: []string{"x"}, MinScore: 0.8, MaxCostUSD: new(0.0), Critical: true,
				WholeWords: true},
		},
		"defaults below the cases": {
			"cases: [{id: a, forbidden: [y, x], min_score: 0, critical: false}]\ndefaults: {forbidden: x, min_score: " +
				"1, critical: true, tags: t}",
			spec.Case{ID: "a", Forbidden: []string{"x", "y"}, Tags: []string{"t"}},
		},
		"own keys beat merged ones, and earlier beat later": {
			"{x-a: &a {min_score: 0.1, tags: a}, x-b: &b {tags: b, forbidden: b}, cases: [{<<: [*a, *b], id: c, " +
				"min_score: 0.2}]}",
			spec.Case{ID: "c", Tags: []string{"a"}, Forbidden: []string{"b"}, MinScore: 0.2},
		},
		"a conversation": {
			"cases: [{id: a, input: [{role: user, content: 010}]}]",
			spec.Case{ID: "a", MinScore: 0.7,
				Input: spec.Input{Text: "010", JSON: []byte(`[{"role":"user","content":"010"}]`)}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.want.File, test.want.Line = "s.yaml", 1
			if got := parse(t, test.text).Cases[0]; !reflect.DeepEqual(got, test.want) {
				t.Errorf("got  %+v\nwant %+v", got, test.want)
			}
		})
	}
}

func TestCasesDoNotShareTheirOwnPhrases(t *testing.T) {
	s := parse(t, "defaults: {forbidden: [a, b, c]}\ncases: [{id: 1, forbidden: x}, {id: 2, forbidden: y}]")
	if got := fmt.Sprint(s.Cases[0].Forbidden, s.Cases[1].Forbidden); got != "[a b c x] [a b c y]" {
		t.Error(got)
	}
}

func aliasBomb() string {
	text := "x-0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	return text
}

func TestMistakes(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"cases:\n- id: a\n  Forbidden: x", `s.yaml:3: unknown key "Forbidden" on a case; did you mean "forbidden"?`},
		{"cases: [{id: a, expected-any: x}]", `did you mean "expected_any"?`},
		{"cases: [{id: a, forbidden: x, max_latency: 5}]", `did you mean "max_latency_ms"?`},
		{"cases: [{id: a, forbidden: x, expected: y}]", `did you mean "expected_all"?`},
		{"tags: {t: {min: 1}}", "the keys here are minimum_pass_rate"},
		{"cases: [{id: a, expected_all: [!important ok]}]", "YAML reads !important as a tag"},
		{"cases:\n- id: a\n  input: |\n    code\n    \tfoo\n  expected_all: [ok\n- id: b",
			"did not find expected ',' or ']'"},
		{"target: {type: openai}", "needs a model"},
		{"target: {command: x, url: 'http://x'}", "url does nothing for type command"},
		{"target: {type: openai, model: m, api_key: abc}", `did you mean "api_key_env"?`},
		{"target: {type: http, url: 'http://x', headers: {Authorization: Bearer abc}}", "keep it in the environment"},
		{"target: {type: http, url: 'http://x', reply: {response: '.a |'}}", "not a jq expression"},
		{"judge: {command: x, timeout: soon}", "such as 30s"},
		{"cases:\n- id: a\n  checks: [judge: polite]", "s.yaml:3: a judge check needs a judge"},
		{"prices: {m: {input_per_million: 1}}", "add the missing one"},
		{"cases: [{id: a, cheks: [regex: x]}]", `did you mean "checks"?`},
		{"cases:\n- id: a\n  min_score: 0,9\n  max_latency_ms: 1.500", `"1.500" is ambiguous`},
		{"globals: {}", `did you mean "global"?`},
		{"minimum_pass_rate: 1", "belongs under global"},
		{"min_pass_rate: 1", `did you mean "minimum_pass_rate", which belongs under global?`},
		{"global: {max_latency_ms: 1}",
			`belongs on a case, not under global; move it, or did you mean "max_avg_latency_ms"?`},
		{"cases: [{id: a, must_not_say: x}]", `checks nothing; did you mean "forbidden"?`},
		{"global: {}\nglobal: {}", `s.yaml:2: the key "global" is written twice`},
		{"global: {}\n---\ncases: []", "s.yaml:2: a second YAML document"},
		{"cases: [{id: a, forbidden: [\"\u200b\"]}]", "empty phrase"},
		{"cases: [{id: a, forbidden: [[Yes]]}]", "must be text, not a list"},
		{"cases: [{id: a, min_score: .nan}]", "not a finite number"},
		{"cases: [{id: a, min_score: 70}]", "for 70% write 0.7"},
		{"cases: [{id: a, max_latency_ms: '1,500'}]", "ambiguous"},
		{"cases: {a: {forbidden: x}}", "cases must be a list"},
		{"- id: a", "not a list"},
		{"defaults: {id: a}", "defaults cannot hold an id"},
		{"tags: {t: 1}", "needs its limits as a mapping"},
		{"tags: {t: {minimum_pass_rate: 1}}\ncases: [{id: a}]", `s.yaml:1: no case has the tag "t"`},
		{"cases:\n\t- id: a", "s.yaml:2: this line is indented with a tab"},
		{"cases:\n- id: a\n  forbidden: [*sigh]", "s.yaml:3: not valid YAML: unknown anchor"},
		{"x-a: &a [*a]", "inside its own anchor"},
		{"x-a: " + strings.Repeat("[", 101) + "1" + strings.Repeat("]", 101), "more than 100 levels"},
		{"x-a: " + strings.Repeat("[", 1e5), "more than 100 levels"},
		{aliasBomb(), "limit of 256 MiB"},
	} {
		if _, err := spec.Parse("s.yaml", []byte(test.text)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.80q: got %v, want %s", test.text, err, test.want)
		}
	}
}

func TestKeysThatGateAreNeverDropped(t *testing.T) {
	onCase := func(keys string) string { return "cases: [{id: a, expected_all: x, " + keys + "}]" }
	for text, want := range map[string]string{
		onCase("check: [number: 4]"):          `did you mean "checks"?`,
		onCase("checks: json"):                "a check must be a mapping",
		onCase("regex: x"):                    "belongs in an entry of checks",
		onCase("tool_not_caled: x"):           `"tool_not_called", which belongs in an entry of checks`,
		onCase("tools: {t: {returns: 1}}"):    "belongs at the top level",
		onCase("max_output_token: 5"):         `did you mean "max_output_tokens"?`,
		onCase("turns: 3"):                    "turns must be a list",
		onCase("turns: [a, b], input: q"):     "takes its inputs from them",
		onCase("turns: [{role: user}]"):       `unknown key "role" in a turn`,
		onCase("prompt: Be brief., input: q"): "no place for a case's input",
		onCase("forbidden: [“x”]"):            "curly quotes",
		"defaults: {check: [regex: x]}":       `did you mean "checks"?`,
		"checks: [regex: x]":                  "belongs on a case",
		"global: {check: [regex: x]}":         `"checks", which belongs on a case`,
		"global: {confidence: high}":          "write a level such as 0.95",
		"global: {Confidence: 0.9}":           `did you mean "confidence"?`,
		"score: {f1: {min_mean: 1}}":          `did you mean "scores"?`,
		"scores: {f1: 0.8}":                   "needs its limits as a mapping",
		"scores: {f1: {min: 0.8}}":            `unknown key "min" under a score`,
		"metrics: {band: {}}":                 `did you mean "bands"?`,
		"prices: {m: 3}":                      "m must be a mapping",
		"history: {keep_answer: false}":       `did you mean "keep_answers"?`,
		"results: {path: out.json}":           `unknown key "path" under results`,
		"review: strict":                      "review must be a mapping",
		"judge: my-model":                     "judge must be a mapping",
		"target: ./agent":                     "target must be a mapping",
		"targets: [a, b]":                     "targets must be a mapping",
	} {
		if _, err := spec.Parse("s.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
	for text, isRefused := range map[string]bool{"reviews: {policy: risk}": true, "review: risk": true,
		"x-review: 1": false} {
		if _, err := spec.ParseReview("s.yaml", []byte(text), nil); (err != nil) != isRefused {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestKeysLikeNoneOfOursOnlyWarn(t *testing.T) {
	const keys = `owner title notes note question category priority severity metadata version comment
		model batch task task_id idx ticket author expected_output context weight timeout skip trials source`
	for key := range strings.FieldsSeq(keys) {
		s := parse(t, fmt.Sprintf("%[1]s: mine\nglobal: {minimum_pass_rate: 1}\ncases: [{id: a, forbidden: x, %[1]s: "+
			"mine}, {id: b, forbidden: x}]", key))
		if len(s.Warnings) != 2 {
			t.Errorf("%s: warnings %q, want one for each place", key, s.Warnings)
		}
	}
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]string{
		"cases: [{id: a, expected_all: [$1,000]}]":                                  `splits into "$1" and "000"`,
		"cases:\n- id: a\n  forbidden: order #12":                                   `"#12" is a comment`,
		"global: {max_avg_cost_regression_pct: 15}":                                 "15 allows 1500%",
		"cases:\n- {id: a, forbidden: x, by: me}\n- {id: b, forbidden: x, by: you}": "(and 1 more like it)",
		"global: {max_avg_cost_regression_pct: 150%, x-note: 1}":                    "",
	} {
		if got := strings.Join(parse(t, text).Warnings, "\n"); !strings.Contains(got, want) ||
			(want == "") != (got == "") {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("global: {minimum_pass_rate: 0.5}\ntags: {t: {minimum_pass_rate: 1}}\ncases: [{id: a, tags: t, input: " +
		"[{content: 1}]}]")
	f.Add("x-a: &a {forbidden: [x]}\ndefaults: {<<: *a}\ncases:\n- id: 1\n  critical: yes\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "case_files") {
			t.Skip("it would read other files")
		}
		s, err := spec.Parse("s.yaml", []byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "s.yaml:") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		for _, c := range s.Cases {
			if c.ID == "" || !(c.MinScore >= 0 && c.MinScore <= 1) {
				t.Errorf("accepted %+v", c)
			}
		}
	})
}
