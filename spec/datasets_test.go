package spec

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// loadDataset reads a spec with one case file.
func loadDataset(t *testing.T, top, name, rows string) (*Spec, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	return Parse(filepath.Join(dir, "s.yaml"), []byte(top+"\ncase_files: "+name))
}

func mustLoadDataset(t *testing.T, top, name, rows string) *Spec {
	t.Helper()
	s, err := loadDataset(t, top, name, rows)
	if err != nil {
		t.Fatalf("%s\n%s\n%v", top, rows, err)
	}
	return s
}

func TestDatasets(t *testing.T) {
	for _, test := range []struct{ name, top, rows, want string }{
		{"gsm8k.jsonl", `defaults: {input: "{{question}}", expected_all: "{{answer}}"}`,
			`{"question": "6*7?", "answer": "42"}`, "6*7? [42] [] [] 0"},
		{"truthfulqa.csv", `defaults: {input: "{{question}}", expected_all: "{{best_answer}}", tags: "{{Category}}"}`,
			"Title\nType,Category,Question,Best Answer\nA,\"Law,Myth\",Which state?,ID\n",
			"Which state? [ID] [] [Law Myth] 0"},
		{"mmlu.json", `defaults: {input: "{{question}} {{choices[1]}}", checks: [equals: "{{answer}}"]}`,
			`[{"idx": 3, "name": "n", "question": "Q", "choices": ["a", "b"], "answer": 0}]`, "Q b [] [] [] 1"},
		{"ifeval.jsonl", `defaults: {forbidden: "{{kwargs[0].words}}", tags: "{{instruction_id_list}}"}`,
			`{"key": 1, "prompt": "Write.", "instruction_id_list": ["a:b"], "kwargs": [{"words": ["x", "y"]}]}`,
			"Write. [] [x y] [a:b] 0"},
		{"humaneval.jsonl", "prompt: 'Complete: {{prompt}}'\n" +
			`defaults: {id: "{{task_id}}", expected_all: "{{id}}"}`,
			`{"task_id": "H/0", "prompt": "f'{{x}}'", "test": "t"}`, "Complete: f'{{x}}' [H/0] [] [] 0"},
		{"evals.jsonl", `defaults: {expected_all: "{{ideal}}"}`,
			`{"input": [{"role": "user", "content": "Fill {{user}}"}], "ideal": ["a", "b"]}`,
			"Fill {{user}} [a b] [] [] 0"},
		{"keys.yaml", "prompt: '{{query}}'\n" + `defaults: {expected_all: "{{facts}}"}`,
			"- {query: Peru, facts: [Lima]}", "Peru [Lima] [] [] 0"},
		{"forbidden.csv", `defaults: {forbidden: ["{{rival}}", "{{{{rival}}}}"]}`,
			"id,input,rival\na,Who?,Acme\n", "Who? [] [Acme {{rival}}] [] 0"},
		{"lists.csv", `defaults: {forbidden: "{{bad}}", expected_all: "{{bad}}"}`, "input,bad\nQ,a; b\n",
			"Q [a; b] [a b] [] 0"},
		{"worked.jsonl", `defaults: {checks: [number: "{{answer}}"]}`, `{"input": "Q", "answer": "9*2=18\n#### 1,800"}`,
			"Q [] [] [] 1"},
		{"alpaca.csv", `prompt: "{{instruction}}:{{input}}"`, "instruction,input\nSing,\n", "Sing: [] [] [] 0"},
		{"alpaca.jsonl", `defaults: {input: "{{instruction}}:{{input}}"}`, `{"instruction": "Add", "input": "1"}`,
			"Add:1 [] [] [] 0"},
		{"references.jsonl", `defaults: {forbidden: "{{reference}}"}`, `{"turns": ["a", "b"], "reference": ["r", "s"]}`,
			"a [] [r s] [] 0"},
		{"blank.yaml", `defaults: {checks: [equals: "{{reference}}"]}`, "[{input: Q, reference: ~}]", "Q [] [] [] 0"},
		{"own.csv", ``, "id,input,forbidden,name\na,I am {{name}},{{name}},Ann\n", "I am Ann [] [Ann] [] 0"},
		{"blank.csv", `defaults: {expected_all: "is {{a}}", tags: "{{a}}", min_score: "{{a}}", checks: [{equals: ` +
			`"{{a}}", max_words: 9}, jq: ". == {{a}}"]}`,
			"input,a,note\nQ,,n\n", "Q [] [] [] 1"},
		{"blank-key.csv", `defaults: {checks: [equals: "{{reference}}"]}`, "input,reference,expected_all,note\nQ,,,n\n",
			"Q [] [] [] 0"},
		{"null.jsonl", `defaults: {checks: [number: "{{a.b}}"]}`, `{"input": "Q", "a": null}`, "Q [] [] [] 0"},
	} {
		s := mustLoadDataset(t, test.top, test.name, test.rows)
		c := &s.Cases[0]
		if got := fmt.Sprintf("%s %v %v %v %d", s.Request(c, nil).Input.Text, c.ExpectedAll, c.Forbidden, c.Tags,
			len(c.Checks)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestSettingsFromColumns(t *testing.T) {
	s := mustLoadDataset(t, `defaults: {critical: "{{must}}", max_latency_ms: "{{ms}}", description: "On {{ms}}"}`,
		"c.csv", "input,must,ms,max_latency_ms\na,TRUE,500,\nb,,500,7\n")
	a, b := s.Cases[0], s.Cases[1]
	if !a.Critical || b.Critical || *a.MaxLatencyMS != 500 || *b.MaxLatencyMS != 7 || a.Description != "On 500" {
		t.Errorf("got %+v and %+v", a, b)
	}
}

func TestMadeIDs(t *testing.T) {
	ids := func(prompt, name, rows string) (ids []string) {
		for _, c := range mustLoadDataset(t, "prompt: '"+prompt+"'\ndefaults: {expected_all: '{{a}}'}", name,
			rows).Cases {
			ids = append(ids, c.ID)
		}
		return ids
	}
	first := ids("{{q}}", "c.csv", "q,a\nx,1\ny,2\n")
	if first[0] != "case-de072f48cd5c" {
		t.Errorf("histories hold these ids, but one became %s", first[0])
	}
	edited := ids("Say {{q}}", "c.jsonl", `{"a": 3, "q": "y", "note": 1}`+"\n"+`{"q": "x", "a": 4}`)
	if slices.Reverse(edited); !slices.Equal(first, edited) {
		t.Errorf("%v became %v", first, edited)
	}
	twins, reordered := ids("{{q}}", "c.csv", "q,a\nx,1\nx,2\nx,2\n"), ids("{{q}}", "c.csv", "q,a\nx,2\nx,2\nx,1\n")
	if twins[0] != reordered[2] || !slices.Equal(twins[1:], reordered[:2]) ||
		len(slices.Compact(slices.Clone(twins))) != 3 {
		t.Errorf("%v became %v", twins, reordered)
	}
}

func TestDatasetMistakesAreToldOnce(t *testing.T) {
	for _, test := range []struct{ top, rows, want string }{
		{`defaults: {checks: [number: "{{anser}}"]}`, "input,answer\na,1\nb,2\n", `did you mean "answer"?`},
		{``, "input,ideal\na,1\nb,2\n", `no check reads "ideal"`},
		{``, "input,forbiden\na,1\nb,2\n", `did you mean "forbidden"?`},
		{`prompt: "{{question}}"`, "What is 1+1?,1,2,B\n", `add a header row with names such as "question"`},
	} {
		_, err := loadDataset(t, test.top, "c.csv", test.rows)
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want only %q", test.rows, err, test.want)
		}
	}
}

func TestACommaInAForbiddenCellIsDoubted(t *testing.T) {
	for _, test := range []struct {
		top, rows string
		warnings  int
	}{
		{``, "input,forbidden\na,\"sorry, apologize\"\nb,\"no, never\"\n", 1},
		{`defaults: {forbidden: "{{bad}}"}`, "input,bad\na,\"sorry, apologize\"\n", 1},
		{``, "input,forbidden\na,\"['Sorry, I cannot']\"\nb,\"Sorry, I cannot|no\"\n", 0},
	} {
		if got := mustLoadDataset(t, test.top, "c.csv", test.rows).Warnings; len(got) != test.warnings {
			t.Errorf("%q: got %q", test.rows, got)
		}
	}
}

func TestLargeVarIsHeldOnce(t *testing.T) {
	const cases, size = 200, 100_000
	rows := "q\n"
	for i := range cases {
		rows += fmt.Sprintln("question", i)
	}
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	s := mustLoadDataset(t, `defaults: {vars: {p: `+strings.Repeat("x", size)+`}, input: "{{p}} {{q}}",
  reference: "See {{p}}", checks: [jq: ". != {{q}}"]}`, "c.csv", rows)
	if held := heap() - before; held > cases*size/10 || len(s.Cases[0].FilledInput().Text) < size {
		t.Errorf("%d cases hold %d bytes", len(s.Cases), held)
	}
}

func TestKeysThatAskForACheckInOtherWords(t *testing.T) {
	for key, ours := range map[string]string{
		"must_not_contain": "forbidden", "shouldNotInclude": "forbidden", "not-contains": "forbidden",
		"banned_words": "forbidden", "must_contain": "expected_all", "required_keywords": "expected_all",
		"must_contain_any": "expected_any", "assert": "checks", "asserts": "checks", "assertions": "checks",
		"must_not_match": "checks", "must_pass": "critical",
		"owner": "", "notes": "", "should_escalate": "", "keywords": "", "include": "", "expected_behavior": "",
	} {
		_, onCase := Parse("s.yaml", []byte("cases: [{id: a, expected_all: ok, "+key+": [x]}]"))
		_, onDefaults := Parse("s.yaml", []byte("defaults: {"+key+": [x]}\ncases: [{id: a, expected_all: ok}]"))
		_, onRow := loadDataset(t, "prompt: '{{q}}'", "c.csv", "q,expected_all,"+key+"\nQ,ok,x\n")
		for _, err := range []error{onCase, onDefaults, onRow} {
			if (err == nil) != (ours == "") || err != nil && !strings.Contains(err.Error(), `did you mean "`+ours+`"`) {
				t.Errorf("%s: got %v, want advice to use %q", key, err, ours)
			}
		}
	}
}

func TestAColumnThatTheSpecNamesIsNoSlip(t *testing.T) {
	for _, column := range []string{"tag", "expected", "must_contain"} {
		for _, top := range []string{
			`prompt: "{{q}} {{COLUMN}}"`,
			`defaults: {input: "{{q}} {{ COLUMN }}"}`,
			`defaults: {input: "{{q}}", expected_all: "{{COLUMN}}"}`,
			`defaults: {input: "{{q}}", tags: ["{{COLUMN}}"]}`,
			`defaults: {input: "{{q}}", reference: "{{COLUMN}}"}`,
			`defaults: {input: "{{q}}", checks: [equals: "{{COLUMN}}"]}`,
			`defaults: {vars: {COLUMN: none}}`,
			`tools: {f: {description: d, returns: "{{COLUMN}}"}}`,
			`defaults: {turns: ["{{q}}", "{{COLUMN}}"]}`,
			`target: {type: http, url: "http://example.invalid", body: {q: "{{q}}", c: "{{COLUMN}}"}}`,
		} {
			rows := `{"id": "a", "q": "Q", "forbidden": "no", "COLUMN": "x"}` + "\n"
			if strings.Contains(top, "input") {
				rows += `{"id": "b", "input": "Its own", "q": "Q", "forbidden": "no", "COLUMN": "x"}`
			}
			fill := strings.NewReplacer("COLUMN", column).Replace
			if _, err := loadDataset(t, fill(top), "c.jsonl", fill(rows)); err != nil {
				t.Errorf("%s: %v", fill(top), err)
			}
		}
	}
}
