package scoring_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

func TestChecksAndTokenCaps(t *testing.T) {
	type result = scoring.Result
	call := []scoring.ToolCall{{Name: "refund", Arguments: []byte("{}")}}
	for _, test := range []struct {
		keys   string
		result result
		want   string
	}{
		{"checks: [number: 18]", says("", "<think>7</think> 18"), "passed 1"},
		{"checks: [number: 18]", says("", "180"), "failed 0"},
		{"checks: [number: 18], expected_all: ok, min_score: 0", says("", "ok"), "failed 1"},
		{"checks: [not_regex: x]", result{Passed: new(true)}, "error 0"},
		{`checks: [jq: '.a == "x\ny"']`, result{Response: new(`{"a": "x\ny"}`), Structured: true}, "passed 1"},
		{"checks: [tool_called: refund], forbidden: sorry", result{ToolCalls: call}, "passed 1"},
		{"forbidden: sorry", result{ToolCalls: call}, "error 0"},
		{"checks: [tool_not_called: refund]", result{}, "error 0"},
		{"checks: [{score: f1, min: 0.5}]", result{Scores: map[string]float64{"f1": 0.5}}, "passed 1"},
		{"max_total_tokens: 10", result{Response: new("x"), InputTokens: new(6.0), OutputTokens: new(5.0)}, "failed 1"},
		{"max_output_tokens: 10", says("", "x"), "failed 1"},
	} {
		test.result.ID = "a"
		c := evaluate(t, "cases: [{id: a, "+test.keys+"}]", test.result).Cases[0]
		if got := fmt.Sprint(c.Status, " ", c.Score); got != test.want {
			t.Errorf("%s: got %s %q, want %s", test.keys, got, c.Notes, test.want)
		}
	}
}

func TestPricesFillInCost(t *testing.T) {
	const specText = "prices: {m: {input_per_million: 2, output_per_million: 10}}\ncases: [{id: a, forbidden: x}]"
	for model, want := range map[string]string{"m": "0.003", "m-2026-01-15": "0.003", "": "0.003",
		"m-mini": "prices lacks 1 model"} {
		e := evaluate(t, specText, scoring.Result{ID: "a", Response: new("ok"), Model: model, InputTokens: new(1000.0),
			OutputTokens: new(100.0)})
		got := said(e)
		if cost := e.Summary.AvgCostUSD; cost != nil {
			got = fmt.Sprint(*cost)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", model, got, want)
		}
	}
}

// A scriptedExaminer answers by the kind of check, and notes what it was asked.
type scriptedExaminer struct {
	answers map[string]error
	asked   []string
}

var errNo = errors.New("no")

func (e *scriptedExaminer) Examine(q scoring.Question) (scoring.Opinion, error) {
	e.asked = append(e.asked, q.Check.Kind)
	err := e.answers[q.Check.Kind]
	if errors.Is(err, errNo) {
		return scoring.Opinion{Reason: "no"}, nil
	}
	return scoring.Opinion{Passed: true}, err
}

func (*scriptedExaminer) JudgeUsage() *scoring.JudgeUsage { return nil }

func TestTheJudgeComesLast(t *testing.T) {
	s, err := spec.Parse("s.yaml", []byte("judge: {command: x}\ncases: [{id: a, forbidden: sorry, checks: [judge: "+
		"kind, command: x, max_words: 2]}]"))
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		response string
		answers  map[string]error
		want     string
	}{
		{"fine", nil, "passed [command judge]"},
		{"sorry", nil, "failed []"},
		{"far too many words", nil, "failed []"},
		{"fine", map[string]error{"command": errNo}, "failed [command]"},
		{"fine", map[string]error{"judge": errors.New("garbled")}, "error [command judge]"},
	} {
		examiner := &scriptedExaminer{answers: test.answers}
		scorer := scoring.NewScorer(s, scoring.Options{Examiner: examiner})
		scorer.Add(says("a", test.response))
		e, err := scorer.Evaluate(nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(e.Cases[0].Status, " ", examiner.asked); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestEvidenceThatIsNotThereBlocksTheLaxestGate(t *testing.T) {
	const lax = "global: {minimum_pass_rate: 0}\njudge: {command: x}\n"
	for keys, want := range map[string]string{
		"checks: [tool_not_called: delete]": `No result has "tool_calls"`,
		"checks: [judge: polite]":           "The judge gave no verdict on 1 of 1 trial",
	} {
		if e := evaluate(t, lax+"cases: [{id: a, "+keys+"}]", says("a", "ok")); e.Verdict.Ships() ||
			!strings.Contains(said(e), want) {
			t.Errorf("%s: %s\n%s", keys, e.Verdict, said(e))
		}
	}
	killed := scoring.Result{ID: "a", Passed: new(true), PlannedTrials: 2}
	if e := evaluate(t, lax, killed); e.Verdict != scoring.Hold ||
		evaluate(t, lax, killed, killed).Verdict != scoring.Pass {
		t.Errorf("an unfinished run: %s", said(e))
	}
}

func TestAnOutageIsNotBlamedOnMissingToolCalls(t *testing.T) {
	const cases = "cases: [{id: a, checks: [tool_called: refund]}, {id: b, expected_all: ok}]"
	failed := func(id string) scoring.Result { return scoring.Result{ID: id, Error: "HTTP 503"} }
	for _, other := range []scoring.Result{failed("b"), says("b", "ok")} {
		if e := evaluate(t, cases, failed("a"), other); e.Verdict != scoring.Hold ||
			strings.Contains(said(e), "tool_calls") {
			t.Errorf("%s\n%s", e.Verdict, said(e))
		}
	}
}

// A spentExaminer had one question more than its budget allowed.
type spentExaminer struct{ scriptedExaminer }

func (*spentExaminer) JudgeUsage() *scoring.JudgeUsage {
	return &scoring.JudgeUsage{Calls: 9, OverBudget: 1}
}

func TestOneQuestionOverTheJudgesBudgetHoldsTheRun(t *testing.T) {
	scorer := scoring.NewScorer(spec.Default(), scoring.Options{Examiner: &spentExaminer{}})
	scorer.Add(scoring.Result{ID: "a", Passed: new(true)})
	e, err := scorer.Evaluate(nil)
	if err != nil {
		t.Fatal(err)
	}
	if e.Verdict != scoring.Hold {
		t.Errorf("got %s", e.Verdict)
	}
}
