package gate_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/scoring"
)

func TestEditsNameWhatIsNew(t *testing.T) {
	run := func(specText, model string) *scoring.Evaluation {
		return evaluate(t, specText, nil, scoring.Result{ID: "a", Response: new("ok"), Model: model})
	}
	const cases, target = "cases: [{id: a, input: Hi, expected_all: [ok]}]\n", "target: {type: command, command: cat}"
	before := gate.OfRun(run(cases+target, "big"))
	for name, c := range map[string]struct {
		now  *scoring.Evaluation
		want scoring.Edits
	}{
		"nothing":       {run(cases+target, "big"), scoring.Edits{}},
		"unknown model": {run(cases+target, ""), scoring.Edits{}},
		"model": {run(cases+target, "small"),
			scoring.Edits{Models: []string{"small"}, ModelsBefore: []string{"big"}}},
		"prompt": {run(cases+target+"\nprompt: 'Say {{input}}'", "big"), scoring.Edits{Prompt: true}},
		"input": {run("cases: [{id: a, input: Bye, expected_all: [ok]}]\n"+target, "big"),
			scoring.Edits{Inputs: 1}},
	} {
		if got := decide(c.now, before).Comparison.Edits; !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

// An edited check that the last passing answer meets keeps the old record, so to fail it is a break.
func TestOnlyAWholeAnswerVouchesForAnEditedCheck(t *testing.T) {
	long := "good " + strings.Repeat("word ", 60) + "middle " + strings.Repeat("word ", 30)
	for _, test := range []struct {
		name, edited string
		hasWhole     bool
		want         string
	}{
		{"it meets the check", "expected_all: middle", true, "[a]"},
		{"it does not", "forbidden: middle", true, "[]"},
		{"an excerpt cannot tell", "forbidden: middle", false, "[]"},
		{"a check of something else says nothing", "expected_all: middle, checks: [{score: s, min: 1}]", true, "[a]"},
	} {
		before := evaluate(t, "cases: [{id: a, expected_all: good}]", nil, scoring.Result{ID: "a", Response: &long})
		reference, now := gate.OfRun(before), "bad"
		if !test.hasWhole {
			reference.Answers = nil
		}
		if strings.HasPrefix(test.edited, "forbidden") {
			now = "middle"
		}
		e := evaluate(t, "cases: [{id: a, "+test.edited+"}]", reference, scoring.Result{ID: "a", Response: &now})
		if got := fmt.Sprint(e.Comparison.Broken); got != test.want {
			t.Errorf("%s: %s broke, want %s", test.name, got, test.want)
		}
	}
}
