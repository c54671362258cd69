package gate_test

import (
	"reflect"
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
