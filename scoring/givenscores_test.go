package scoring_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A givingExaminer gives the score s: 0.25 from a command and 0.75 from a model.
type givingExaminer struct{ scriptedExaminer }

func (e *givingExaminer) Examine(q scoring.Question) (scoring.Opinion, error) {
	e.asked = append(e.asked, q.Check.Kind)
	switch {
	case q.Check.Rubric == "garbled":
		return scoring.Opinion{}, errors.New("garbled")
	case q.Check.Command != "":
		return scoring.Opinion{Passed: true, Scores: map[string]float64{"s": 0.25}}, nil
	case q.Check.ScoreName != "":
		return scoring.Opinion{Passed: true, Scores: map[string]float64{q.Check.ScoreName: 0.75}}, nil
	}
	return scoring.Opinion{Passed: true}, nil
}

func TestScoresFromChecks(t *testing.T) {
	for _, test := range []struct{ top, response, checks, want string }{
		{"", "fine", "{score: s, min: 0.7}, {judge: x, score_name: s}", "passed 0 [judge]"},
		{"", "fine", "judge: x, {score: s, min: 0.7}, command: x", "failed 1 [command]"},
		{"", "fine", "{score: s, min: 0.5}, command: x, {rubric: refusal, score_name: s}", "passed 0 [command rubric]"},
		{"", "fine", "{score: s, min: 0.6}, command: x, {rubric: refusal, score_name: s}", "failed 1 [command rubric]"},
		{"", "fine", "judge: x, similar: x", "passed 0 [similar judge]"},
		{"", "sorry", "judge: x, similar: x, command: x, rubric: refusal", "failed 1 [rubric]"},
		{"", "sorry", "command: x, {score: s, min: 0}", "failed 1 [command]"},
		{"scores: {s: {min_mean: 0}}", "sorry", "command: x", "failed 1 [command]"},
		{"", "sorry", "{judge: garbled, score_name: s}, {score: s, min: 0}", "failed 3 [judge]"},
		{"", "fine", "{judge: garbled, score_name: s}, {score: s, min: 0}, rubric: refusal", "error 1 [judge]"},
	} {
		s, err := spec.Parse("s.yaml", []byte(test.top+"\njudge: {command: x}\nembeddings: {model: m}\n"+
			"cases: [{id: a, forbidden: sorry, checks: ["+test.checks+"]}]"))
		if err != nil {
			t.Fatal(err)
		}
		examiner, result := &givingExaminer{}, says("a", test.response)
		result.Scores = map[string]float64{"s": 1}
		scorer := scoring.NewScorer(s, scoring.Options{Examiner: examiner})
		scorer.Add(result)
		e, err := scorer.Evaluate(nil)
		if err != nil {
			t.Fatal(err)
		}
		c := e.Cases[0]
		got := fmt.Sprint(c.Status, " ", len(c.Notes), " ", examiner.asked)
		if got != test.want || fmt.Sprint(result.Scores) != "map[s:1]" {
			t.Errorf("%+v: got %s %q, and the result has %v", test, got, c.Notes, result.Scores)
		}
	}
}
