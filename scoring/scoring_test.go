package scoring_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

func evaluate(t testing.TB, specText string, results ...scoring.Result) *scoring.Evaluation {
	t.Helper()
	s, err := spec.Parse("s.yaml", []byte(specText))
	if err != nil {
		t.Fatal(err)
	}
	scorer := scoring.NewScorer(s, scoring.Options{})
	for _, r := range results {
		scorer.Add(r)
	}
	e, err := scorer.Evaluate(nil)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func says(id, response string) scoring.Result { return scoring.Result{ID: id, Response: &response} }

func TestOneTrial(t *testing.T) {
	type result = scoring.Result
	for _, test := range []struct {
		keys   string
		result result
		want   string
	}{
		{"expected_all: [a, b, c, d]", says("", "a b c"), `passed 0.7 [Missing expected phrase "d"]`},
		{"expected_any: [a, b]", says("", "c"), `failed 0.6 [Found none of "a", "b"]`},
		{"forbidden: x, min_score: 0", says("", "x"), `failed 0.65 [Found forbidden phrase "x"]`},
		{"forbidden: x", says("", ""), "passed 1 []"},
		{"forbidden: x", result{Response: new("ok"), Error: "503"}, `error 0 [The call failed: "503"]`},
		{"forbidden: x, min_score: 0", result{}, "error 0 [The result has no response]"},
		{"forbidden: x", says("", "<think>cut off"), "error 0 [The response holds reasoning and no answer]"},
		{"forbidden: x", says("", " <THINK>x</think> ok"), "passed 1 []"},
		{"expected_all: x, keep_thinking: true", says("", "<think>x</think> ok"), "passed 1 []"},
		{"expected_all: x, keep_thinking: true", result{Response: new("ok"), Thinking: "x"}, "passed 1 []"},
		{"expected_all: a b", result{Response: new(`{"text": "a\nb"}`), Structured: true}, "passed 1 []"},
		{"tags: t", result{Passed: new(true)}, "passed 1 []"},
		{"tags: t", result{Passed: new(false)}, "failed 0 [The result is marked as not passed]"},
		{"forbidden: x", result{Passed: new(true)}, "error 0 [The result has no response]"},
		{"max_latency_ms: 100", result{Response: new(""), LatencyMS: new(100.04)},
			"failed 1 [Latency 100.04 ms is above the cap of 100 ms]"},
		{"max_cost_usd: 0.3", result{Response: new(""), CostUSD: new(0.30000000000000004)}, "passed 1 []"},
		{"max_cost_usd: 1", says("", ""), "failed 1 [Cost is capped at $1, but the result has no cost_usd]"},
	} {
		test.result.ID = "a"
		c := evaluate(t, "cases: [{id: a, "+test.keys+"}]", test.result).Cases[0]
		if got := fmt.Sprint(c.Status, " ", c.Score, " ", c.Notes); got != test.want {
			t.Errorf("%s: got %s, want %s", test.keys, got, test.want)
		}
	}
}

func TestExcerptShowsTheForbiddenPhrase(t *testing.T) {
	filler := strings.Repeat("word ", 500)
	e := evaluate(t, "cases: [{id: a, forbidden: sorry}]", says("a", "fine"), says("a", filler+"SORRY "+filler))
	if got := e.Cases[0].Excerpt; !strings.Contains(got, "SORRY") || len(got) > 400 {
		t.Errorf("excerpt %q", got)
	}
}

func TestGateRules(t *testing.T) {
	const cases = "\ncases: [{id: a, expected_all: ok, tags: [t, t]}, {id: b, expected_all: ok, tags: t}, {id: c, " +
		"expected_all: ok}]"
	for rules, want := range map[string]string{
		"global: {minimum_pass_rate: 0.6}": "Gate passed",
		"global: {minimum_pass_rate: 0.6667}": "Pass rate is 66.667%, " +
			"below the minimum of 66.67%",
		"global: {minimum_pass_rate: 0}\ndefaults: {critical: true}": `1 critical case did not pass: "b"`,
		"global: {minimum_pass_rate: 0}\ntags: {t: {minimum_pass_rate: " +
			".6}}": `Pass rate of tag "t" is 50%, below the minimum of 60%`,
		"global: {minimum_pass_rate: 0, max_p95_latency_ms: 5}": "p95 latency is capped at 5 ms, " +
			"but no result has latency_ms",
	} {
		e := evaluate(t, rules+cases, says("a", "ok"), says("b", "no"), says("c", "ok"))
		if got := strings.Join(e.Summary.GateReasons, "\n"); got != want ||
			e.Summary.GatePassed != (want == "Gate passed") {
			t.Errorf("%s: got %q, want %q", rules, got, want)
		}
	}
}

func TestDoubtsLeaveTheVerdictAlone(t *testing.T) {
	first := scoring.Result{ID: "a", Trial: new(1), Response: new("x"), CostUSD: new(0.1)}
	e := evaluate(t, "cases: [{id: a}, {id: b, forbidden: x}]", first, first, says("b", " "), says("stray", "x"))
	for _, want := range []string{`does not list 1 result id: "stray"`, "trial number is repeated", "nothing to check",
		"an empty response", "cost_usd is in only 2 of 4"} {
		if !strings.Contains(strings.Join(e.Warnings, "\n"), want) {
			t.Errorf("warnings %q lack %q", e.Warnings, want)
		}
	}
	if e.Verdict != scoring.Pass {
		t.Errorf("verdict %s", e.Verdict)
	}
}

const strictSpec = `
global: {minimum_pass_rate: 0, allowed_regression: 0, max_avg_latency_regression_pct: 0, max_avg_cost_regression_pct: 0}
defaults: {expected_all: [red, green, blue], forbidden: black, max_latency_ms: 900}
cases: [{id: 0, tags: x}, {id: 1, tags: x}, {id: 2, tags: y}, {id: 3}, {id: 4}, {id: 5}, {id: 6}]`

func randomResults(random *rand.Rand) []scoring.Result {
	answers := []string{"red green blue", "blue, green, red", "red green", "green blue", "red black", ""}
	results := []scoring.Result{says("0", "red")}
	for range 1 + random.IntN(40) {
		r := says(fmt.Sprint(random.IntN(8)), answers[random.IntN(len(answers))])
		r.LatencyMS, r.CostUSD = new(random.Float64()*1000), new(random.Float64()/1e5)
		if random.IntN(10) == 0 {
			r.Error = fmt.Sprint("status ", 500+random.IntN(4))
		}
		results = append(results, r)
	}
	return results
}

func TestOrderOfResultsChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		results := randomResults(random)
		want := evaluate(t, strictSpec, results...)
		random.Shuffle(len(results), func(i, j int) { results[i], results[j] = results[j], results[i] })
		if got := evaluate(t, strictSpec, results...); !reflect.DeepEqual(got, want) {
			t.Fatalf("got  %+v\nwant %+v", got, want)
		}
	}
}

func TestARunPassesAgainstItself(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		results := randomResults(random)
		own := evaluate(t, strictSpec, results...).Summary
		for _, baseline := range []*gate.Totals{{Figures: own.Unrounded}, {Figures: own.Figures, MayBeRounded: true}} {
			run := evaluate(t, strictSpec, results...)
			if e := wording.Conclude(gate.Decide(run, &gate.Reference{Totals: baseline})); e.Verdict != scoring.Pass {
				t.Fatalf("against %+v: %q", baseline, e.Summary.GateReasons)
			}
		}
	}
}

func said(e *scoring.Evaluation) string {
	return strings.Join(slices.Concat(e.Summary.GateReasons, e.Warnings), "\n")
}
