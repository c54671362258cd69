package scoring_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// An echoExaminer passes every answer, and takes one that is a number for the score "s". It has no verdict on "down".
type echoExaminer struct{}

func (echoExaminer) JudgeUsage() *scoring.JudgeUsage { return nil }

func (echoExaminer) Examine(q scoring.Question) (scoring.Opinion, error) {
	score := math.NaN()
	if _, _ = fmt.Sscan(q.Answer, &score); q.Answer == "down" {
		return scoring.Opinion{}, errors.New("down")
	}
	return scoring.Opinion{Passed: true, Scores: map[string]float64{"s": score}}, nil
}

// A ruleCase is a spec and its results, with the verdict and a part of its reasons, or else a part of the error.
type ruleCase struct {
	name, spec string
	tag        string
	results    []scoring.Result
	want       scoring.Verdict
	says       string
}

// rows reads results from JSON objects, with ' for ". One with no id gets a letter by its place.
func rows(t *testing.T, objects ...string) (all []scoring.Result) {
	t.Helper()
	for i, fields := range objects {
		if !strings.Contains(fields, "'id'") {
			fields = fmt.Sprintf("'id': '%c', %s", 'a'+i, fields)
		}
		r, err := results.Row([]byte("{" + strings.ReplaceAll(fields, "'", `"`) + "}"))
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

func checkRules(t *testing.T, cases []ruleCase) {
	t.Helper()
	for _, c := range cases {
		s, err := spec.Parse("s.yaml", []byte(c.spec))
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		filter := spec.Filter{Tags: strings.Fields(c.tag)}
		scorer := scoring.NewScorer(s, scoring.Options{Examiner: echoExaminer{}, Filter: filter})
		for _, r := range c.results {
			scorer.Add(r)
		}
		var verdict scoring.Verdict
		e, err := scorer.Score()
		said := fmt.Sprint(err)
		if err == nil {
			verdict, said = e.Verdict, fmt.Sprint(e.Summary.GateReasons, e.Warnings, e.Cases[0].Notes)
		}
		if verdict != c.want || !strings.Contains(said, c.says) {
			t.Errorf("%s: got %q, want %q with %q: %s", c.name, verdict, c.want, c.says, said)
		}
	}
}

const (
	pass, warn, hold, fail = scoring.Pass, scoring.Warn, scoring.Hold, scoring.Fail

	passed, failed, down = "'passed': true", "'passed': false", "'error': 'HTTP 503'"
	lax                  = "global: {minimum_pass_rate: 0}\n"
	quarantined          = "quarantine: {until: 2999-01-01, reason: x}"
)

func TestRulesOnWhichCasesPassed(t *testing.T) {
	rerun := func(first, second bool) []scoring.Result {
		return []scoring.Result{{ID: "a", Passed: &first, Round: 1}, {ID: "a", Passed: &second, Round: 2}}
	}
	const twoTags = "tags: {t: {minimum_pass_rate: 1}}\ncases: [{id: a, tags: t}, {id: b, tags: u}]\n" + lax
	checkRules(t, []ruleCase{
		{"all in quarantine", "cases: [{id: a, " + quarantined + "}]", "", rows(t, failed), warn, "checks nothing"},
		{"a tag that is filtered out", twoTags, "u", rows(t, failed, passed), pass, ""},
		{"a tag that is kept", twoTags, "t", rows(t, failed, passed), fail, `tag "t"`},
		{"a misspelt tag", "tags: {refund: {minimum_pass_rate: 1}}", "",
			rows(t, passed+", 'tags': ['refunds']"), fail, `did you mean "refunds"`},
		{"a critical case passes its rerun", "defaults: {critical: true}", "", rerun(true, true), pass, ""},
		{"a critical case may flake", "defaults: {critical: true, min_pass_share: 0.5}", "", rerun(true, false), pass, ""},
		{"a wrong critical case beside an outage", lax + "defaults: {critical: true}", "", rows(t, failed, down), fail, ""},
		{"no share of no answer", lax + "cases: [{id: a, critical: true, min_pass_share: 0}, {id: b}]", "",
			rows(t, down, passed), hold, "critical"},
		{"a cap in an outage", "global: {max_avg_cost_usd: 1}\ncases: [{id: a}]", "", rows(t, down), hold, ""},
		{"no rows", "cases: [{id: a}]", "", nil, fail, "hold no rows"},
		{"no rows and no cases", "defaults: {checks: [regex: x]}", "", nil, "", "check nothing"},
		{"a filter that selects no result", "", "t", rows(t, passed), "", "selects none"},
		{"a judge that is down", lax + "judge: {command: x}\ncases: [{id: a, checks: [judge: x]}, {id: b}]", "",
			rows(t, "'response': 'down'", passed), hold, "no verdict on 1 of 1"},
		{"a judge that is down in a turn",
			lax + "judge: {command: x}\ncases: [{id: a, turns: [{input: q, checks: [judge: x]}]}, {id: b}]", "",
			rows(t, "'response': 'down'", passed), hold, "no verdict on 1 of 1"},
		{"a trial that was never made", lax, "",
			[]scoring.Result{{ID: "a", NotRun: true, Error: "x"}, {ID: "a", Passed: new(true)}}, hold, "unfinished"},
		{"the same in quarantine", "cases: [{id: a, " + quarantined + "}, {id: b}]", "",
			[]scoring.Result{{ID: "a", NotRun: true, Error: "x"}, {ID: "b", Passed: new(true)}}, pass, ""},
		{"a file that was edited", lax + "cases: [{id: a}, {id: b}]", "", rows(t, passed), pass, ""},
	})
}

func TestRulesOnWhatIsAnAnswer(t *testing.T) {
	checked := func(checks string) string { return "cases: [{id: a, checks: [" + checks + "]}]" }
	const call, talk = "'tool_calls': [{'name': 'f', 'arguments': {}}]", "cases: [{id: a, forbidden: secret}]"
	inTurn := func(keys string) string { return "cases: [{id: a, turns: [{input: q, " + keys + "}]}]" }
	checkRules(t, []ruleCase{
		{"only state", checked("{jq: .n == 1, of: state}"), "", rows(t, "'state': {'n': 1}"), pass, ""},
		{"only context", checked("{regex: x, of: context}"), "", rows(t, "'context': 'x'"), pass, ""},
		{"only metadata", checked("{jq: .n == 1, of: metadata}"), "", rows(t, "'metadata': {'n': 1}"), pass, ""},
		{"state that nothing checks", "cases: [{id: a}]", "", rows(t, "'state': {'n': 1}"), fail, "no response"},
		{"an answer under another key", checked("command: x"), "", rows(t, "'said': 'no', 'state': 1"), fail, "said"},
		{"the same beside a case that needs none",
			lax + "cases: [{id: a, checks: [{jq: . == 1, of: state}]}, {id: b, forbidden: x}]", "",
			rows(t, "'state': 1", "'said': 'x'"), fail, "said"},
		{"only a list of no calls", checked("tool_not_called: f"), "", rows(t, "'tool_calls': []"), pass, ""},
		{"only a call, for a turn", "cases: [{id: a, forbidden: x, turns: [{input: q, checks: [tool_called: f]}]}]",
			"", rows(t, call), pass, ""},
		{"only reasoning", talk, "", rows(t, "'thinking': 'hm', 'response': null"), hold, "reasoning and no answer"},
		{"reasoning beside a call", "cases: [{id: a, forbidden: hm, checks: [tool_called: f]}]", "",
			rows(t, "'thinking': 'hm', "+call), pass, ""},
		{"the same with an empty response", "cases: [{id: a, forbidden: hm, checks: [tool_called: f]}]", "",
			rows(t, "'thinking': 'hm', 'response': '', "+call), pass, ""},
		{"reasoning that counts", "cases: [{id: a, expected_all: hm, keep_thinking: true}]", "",
			rows(t, "'thinking': 'hm', "+call), pass, ""},
		{"the same with an empty response", "cases: [{id: a, expected_all: hm, keep_thinking: true}]", "",
			rows(t, "'thinking': 'hm', 'response': ''"), pass, ""},
		{"no reasoning to count", "cases: [{id: a, forbidden: x, keep_thinking: true}]", "", rows(t, passed), hold, ""},
		{"only the user says it", talk, "", rows(t, "'messages': [{'role': 'user', 'content': 'secret'}, "+
			"{'role': 'assistant', 'content': 'no'}]"), pass, ""},
		{"the user speaks twice in a turn", "cases: [{id: a, turns: [{input: q, expected_all: one}, r]}]", "",
			rows(t, "'messages': [{'role': 'user', 'content': 'q'}, {'role': 'user', 'content': 'and'}, "+
				"{'role': 'assistant', 'content': 'one'}, {'role': 'user', 'content': 'r'}, "+
				"{'role': 'assistant', 'content': 'two'}]"), pass, ""},
		{"the last turn has the scores", inTurn("checks: [{score: s, min: 1}]"), "", rows(t, "'scores': {'s': 1}, "+
			"'messages': [{'role': 'user', 'content': 'q'}, {'role': 'assistant', 'content': 'a'}]"), pass, ""},
		{"the only turn has the calls", inTurn("checks: [tool_called: f]"), "", rows(t, call+", "+
			"'messages': [{'role': 'user', 'content': 'q'}, {'role': 'assistant', 'content': 'a'}]"), pass, ""},
		{"a failure outweighs a turn's error", "cases: [{id: a, expected_all: y, turns: [{input: q, forbidden: x}, r]}]",
			"", rows(t, "'response': 'no'"), fail, ""},
	})
}

func TestRulesOnWhenAScoreIsAVerdict(t *testing.T) {
	graded := func(isWord bool) []scoring.Result {
		return []scoring.Result{{ID: "a", Scores: map[string]float64{"s": 0.5, "other": 1},
			Grades: []scoring.Grade{{Name: "s", IsWord: isWord}}}}
	}
	checkRules(t, []ruleCase{
		{"no limit", "", "", graded(false), fail, "has no pass mark"},
		{"another score's limit", "scores: {other: {min_mean: 0}}", "", graded(false), fail, ""},
		{"a score that is only listed", "scores: {s: }", "", graded(false), fail, ""},
		{"a floor", "scores: {s: {min_mean: 0.4}}", "", graded(false), pass, ""},
		{"a limit on its drop", "scores: {s: {allowed_drop: 0.1}}", "", graded(false), pass, ""},
		{"a floor on a verdict in words", "scores: {s: {min_mean: 0.4}}", "", graded(true), fail, ""},
		{"a ceiling on one", "scores: {s: {max_mean: 0.6}}", "", graded(true), pass, ""},
		{"a limit on its rise", "scores: {s: {allowed_rise: 0.1}}", "", graded(true), pass, ""},
		{"scores that nothing gates", "cases: [{id: a}]", "", rows(t, "'scores': {'s': 1}"), hold, ""},
		{"a row with nothing", "scores: {s: }\ncases: [{id: a}, {id: b}]", "",
			[]scoring.Result{{ID: "a"}, {ID: "b", Scores: map[string]float64{"s": 1}}}, hold, ""},
	})
}

func TestRulesOnScoresThatAreMissing(t *testing.T) {
	const gated, giver = lax + "scores: {s: {min_mean: 0.5}}\n", "checks: [command: x]"
	cases := func(keys ...string) (text string) {
		for i, own := range keys {
			text += fmt.Sprintf("\n- {id: %c, %s}", 'a'+i, own)
		}
		return gated + "cases:" + text
	}
	answer := func(text string) string { return "'response': '" + text + "'" }
	checkRules(t, []ruleCase{
		{"only some cases give it", cases(giver, ""), "", rows(t, answer("1"), passed), pass, ""},
		{"a check could not measure it", cases(giver, giver), "", rows(t, answer("1"), answer("x")), fail, "missing"},
		{"that is in quarantine", cases(giver, giver+", "+quarantined), "", rows(t, answer("1"), answer("x")), pass, ""},
		{"a low one is in quarantine", cases(giver, giver, giver+", "+quarantined), "",
			rows(t, answer("1"), down, answer("-9")), pass, ""},
		{"a missing one may be as low as any", cases(giver, giver, giver), "",
			rows(t, answer("3"), answer("-1"), down), hold, "were -1"},
		{"an outage of a case that gives none", cases(giver, ""), "", rows(t, answer("0.6"), down), pass, ""},
		{"an outage of one that does", cases(giver, giver), "", rows(t, answer("0.6"), down), hold, "gave no answer"},
		{"an outage of every giver", cases(giver, ""), "", rows(t, down, passed), hold, "only because"},
		{"the same in a turn", cases("turns: [{input: q, "+giver+"}]", ""), "", rows(t, down, passed), hold, ""},
		{"no giver at all", cases("", ""), "", rows(t, down, passed), fail, "no result has it"},
		{"a giver that gives nothing", cases(giver), "", rows(t, answer("x")), fail, "no result has it"},
		{"the givers are filtered out", cases(giver, "tags: t"), "t", rows(t, answer("1"), passed), pass, ""},
		{"a giver is kept", cases(giver + ", tags: t"), "t", rows(t, answer("x")), fail, ""},
		{"a filter with no giver", cases("tags: t"), "t", rows(t, passed), fail, ""},
		{"the only giver is in quarantine", cases(giver+", "+quarantined, ""), "", rows(t, down, passed), fail, ""},
		{"every case is in quarantine", cases(giver + ", " + quarantined), "", rows(t, answer("1")), warn, ""},
	})
}

func TestACaseHasTheTagsOfAllItsRows(t *testing.T) {
	const limits = lax + "tags: {t: {minimum_pass_rate: 1}}"
	tagged, bare := "'id': 'a', 'tags': ['t'], "+failed, "'id': 'a', "+passed
	other := "'id': 'b', 'tags': ['t'], " + passed
	checkRules(t, []ruleCase{
		{"on the first row", limits, "", rows(t, tagged, bare, other), fail, `tag "t" is 75%`},
		{"on a later row", limits, "", rows(t, bare, tagged, other), fail, `tag "t" is 75%`},
		{"with a filter that saw them", limits, "t", rows(t, tagged, bare, other), fail, `tag "t" is 75%`},
		{"with a filter that missed them", limits, "t", rows(t, bare, tagged, other), "", `"a" differ in their tags`},
	})
}

func TestNoRuleOnTheResultsSeesACaseInQuarantine(t *testing.T) {
	aside := func(checks string) string {
		return "judge: {command: x}\ncases: [{id: a}, {id: b, checks: [" + checks + "], " + quarantined + "}]"
	}
	checkRules(t, []ruleCase{
		{"tool calls", aside("tool_called: refund"), "", rows(t, passed, "'response': 'x'"), pass, ""},
		{"a judge that is down", aside("judge: x"), "", rows(t, passed, "'response': 'down'"), pass, ""},
	})
}

func TestOnlyACaseThatGivesAScoreCouldHaveSavedItsMean(t *testing.T) {
	const limits = lax + "scores: {s: {min_mean: 0.7}}\ncases: [{id: a, checks: [command: x]}, " +
		"{id: b, checks: [command: x]}, "
	results := rows(t, "'response': '0.3'", "'response': '1'", down)
	checkRules(t, []ruleCase{
		{"it has the check", limits + "{id: c, checks: [command: x]}]", "", results, hold, "only because"},
		{"it has none", limits + "{id: c}]", "", results, fail, `Worst first: "a"`},
	})
}
