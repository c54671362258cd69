package gate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// trials turns "11 10" into two cases, c0 and c1, of two trials each.
func trials(outcomes string) []scoring.Result {
	var results []scoring.Result
	for i, digits := range strings.Fields(outcomes) {
		for _, digit := range digits {
			results = append(results, scoring.Result{ID: fmt.Sprint("c", i), Passed: new(digit == '1')})
		}
	}
	return results
}

func evaluate(t testing.TB, specText string, reference *gate.Reference, results ...scoring.Result) *scoring.Evaluation {
	t.Helper()
	s, err := spec.Parse("s.yaml", []byte(specText))
	if err != nil {
		t.Fatal(err)
	}
	scorer := scoring.NewScorer(s, scoring.Options{})
	for _, r := range results {
		scorer.Add(r)
	}
	run, err := scorer.Score()
	if err != nil {
		t.Fatal(err)
	}
	return decide(run, reference)
}

func decide(run *scoring.Evaluation, reference *gate.Reference) *scoring.Evaluation {
	return wording.Conclude(gate.Decide(run, reference))
}

func said(e *scoring.Evaluation) string {
	return strings.Join(slices.Concat(e.Summary.GateReasons, e.Warnings), "\n")
}

func TestEachCaseHasOneFate(t *testing.T) {
	before := evaluate(t, "cases: [{id: c0}, {id: c1}, {id: c2}, {id: c3}, {id: c4}, {id: c5}]", nil,
		trials("11 00 10 11 11 11")...)
	e := evaluate(t, "global: {confidence: off}\ncases: [{id: c0}, {id: c1}, {id: c2}, {id: c3, max_cost_usd: 1}, "+
		"{id: c5}, {id: c6}]", gate.OfRun(before), trials("00 11 00 11 11")...)
	if !strings.Contains(said(e), `not counted as broken: "c3"`) ||
		!strings.Contains(said(e), `no answer for 2 cases: "c5"`) {
		t.Error(said(e))
	}
	c := e.Comparison
	got := fmt.Sprint(c.Broken, c.Fixed, c.Flaky, c.Changed, c.Removed, c.New, c.Evidence.ComparedCases)
	if want := "[c0] [c1] [c2] [c3] [c4] [c6] 4"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnEditDoesNotExcuseAFailureThatItDidNotCause(t *testing.T) {
	before := evaluate(t, "", nil, trials("1 1")...)
	c := evaluate(t, "defaults: {keep_thinking: true}", gate.OfRun(before), trials("0 1")...).Comparison
	if got := fmt.Sprint(c.Broken, c.Changed); got != "[c0] []" {
		t.Error(got)
	}
}

func TestRegressionRules(t *testing.T) {
	steady := strings.Repeat("111111 ", 10)
	for _, test := range []struct {
		global, before, now string
		want                scoring.Verdict
		says                string
	}{
		{"", "1 0", "0 1", scoring.Warn, `1 case broke: "c0"`},
		{"max_broken_cases: 0", "1 0", "0 1", scoring.Fail, "1 case broke"},
		{"max_broken_cases: 1", "1 0", "0 1", scoring.Warn, "1 case broke"},
		{"", "1 1", "1", scoring.Hold, `lack 1 of 2 cases of the baseline: "c1"`},
		{"", steady + "1", steady, scoring.Warn, `lacks 1 case of the baseline: "c10"`},
		{"", steady, "0 1 1 1 1 1 1 1 1 1", scoring.Fail, "over the 2 points allowed"},
		{"", steady + "10", "1 1 1 1 1 1 1 1 1 1 0", scoring.Pass, "Gate passed"},
		{"confidence: off", steady + "10", "1 1 1 1 1 1 1 1 1 1 0", scoring.Fail, "over the 2 points allowed"},
		{"confidence: 0.95", steady + "10", "1 1 1 1 1 1 1 1 1 1 0", scoring.Pass, "Gate passed"},
		{"confidence: 0.95", steady, "0 1 1 1 1 1 1 1 1 1", scoring.Warn, "would settle it"},
		{"confidence: 0.95", steady, "0 0 1 1 1 1 1 1 1 1", scoring.Fail, "not likely to be noise"},
		{"confidence: 0.95", strings.Repeat("1", 60), "0", scoring.Fail, "not likely to be noise"},
		{"confidence: 0.95, allowed_regression: 0.2", steady, "0 0 1 1 1 1 1 1 1 1", scoring.Warn, "2 cases broke"},
		{"confidence: 0.95", "1 1 1", "0 0 0", scoring.Warn, "More runs would settle it"},
		{"confidence: 0.95", "1", "1 0 0", scoring.Warn,
			`2 cases failed, with no earlier run to compare with: "c1", "c2"`},
		{"confidence: 0.95", steady, "1 1 1 1 1 1 1 1 1 1 1 1", scoring.Pass, "Gate passed"},
	} {
		specText := "global: {minimum_pass_rate: 0, " + test.global + "}"
		e := evaluate(t, specText, gate.OfRun(evaluate(t, specText, nil, trials(test.before)...)), trials(test.now)...)
		if e.Verdict != test.want || !strings.Contains(said(e), test.says) {
			t.Errorf("%+v: got %s\n%s", test, e.Verdict, said(e))
		}
	}
}

func TestALimitThatCannotBeMeasuredFails(t *testing.T) {
	const lax = "global: {minimum_pass_rate: 0, allowed_regression: 1"
	totals := &gate.Reference{Totals: &gate.Totals{Figures: scoring.Figures{PassRate: 1}}}
	tagged := scoring.Result{ID: "a", Passed: new(true), Tags: []string{"t"}}
	for specText, want := range map[string]string{
		lax + ", max_broken_cases: 0}":                    "the baseline lists no cases",
		lax + "}\ntags: {other: {allowed_regression: 0}}": "no case has that tag",
		lax + "}\ntags: {t: {allowed_regression: 0}}":     "the baseline has no figure for that tag",
		lax + ", max_avg_cost_regression_pct: 0.1}":       "no result has cost_usd",
	} {
		if e := evaluate(t, specText, totals, tagged); e.Verdict != scoring.Fail || !strings.Contains(said(e), want) {
			t.Errorf("%s: got %s\n%s", specText, e.Verdict, said(e))
		}
	}
}

func TestErrorsHoldAndWrongAnswersFail(t *testing.T) {
	steady := strings.Repeat("111 ", 10)
	for _, rules := range []string{
		"global: {minimum_pass_rate: 0.9, allowed_regression: 1}",
		"global: {minimum_pass_rate: 0}",
		"global: {minimum_pass_rate: 0, confidence: 0.95}",
		"global: {minimum_pass_rate: 0, allowed_regression: 1, max_broken_cases: 2}",
		"global: {minimum_pass_rate: 0, allowed_regression: 1}\ndefaults: {critical: true}",
		"global: {minimum_pass_rate: 0, allowed_regression: 1}\ndefaults: {tags: t}\ntags: {t: {minimum_pass_rate: " +
			"0.9}}",
		"global: {minimum_pass_rate: 0, allowed_regression: 1}\ndefaults: {tags: t}\ntags: {t: {allowed_regression: " +
			"0}}",
	} {
		baseline := gate.OfRun(evaluate(t, rules, nil, trials(steady)...))
		now := trials("0 0 0 1 1 1 1 1 1 1")
		if e := evaluate(t, rules, baseline, now...); e.Verdict != scoring.Fail {
			t.Errorf("%s, with wrong answers: got %s\n%s", rules, e.Verdict, said(e))
		}
		for i, cause := range []string{"HTTP 503: request req_1a", "HTTP 503: request req_2b", "HTTP 429: slow down"} {
			now[i] = scoring.Result{ID: now[i].ID, Error: cause}
		}
		e := evaluate(t, rules, baseline, now...)
		if e.Verdict != scoring.Hold || len(e.Comparison.Broken) > 0 || len(e.Errors) != 2 ||
			!strings.Contains(said(e), `req_1a" (2 cases)`) {
			t.Errorf("%s, with errors: got %s\n%s", rules, e.Verdict, said(e))
		}
	}
}

func TestATagHasItsOwnAllowance(t *testing.T) {
	const specText = "global: {minimum_pass_rate: 0, confidence: off}\ntags: {t: {allowed_regression: 0}}\ncases: " +
		"[{id: c0, tags: t}, {id: c1}]"
	baseline := gate.OfRun(evaluate(t, specText, nil, trials("110 100")...))
	for now, want := range map[string]scoring.Verdict{"110 100": scoring.Pass, "100 110": scoring.Fail} {
		if e := evaluate(t, specText, baseline, trials(now)...); e.Verdict != want {
			t.Errorf("%s: got %s\n%s", now, e.Verdict, said(e))
		}
	}
}

func TestLatencyDriftNeedsMoreThanOneSlowCall(t *testing.T) {
	const specText = "global: {confidence: 0.95, max_avg_latency_regression_pct: 0.1}"
	timed := func(first, rest float64) []scoring.Result {
		results := trials(strings.Repeat("1 ", 20))
		for i := range results {
			results[i].LatencyMS = new(rest + float64(i*int(rest)%7))
		}
		results[0].LatencyMS = &first
		return results
	}
	baseline := gate.OfRun(evaluate(t, specText, nil, timed(100, 101)...))
	if e := evaluate(t, specText, baseline, timed(9000, 100)...); e.Verdict != scoring.Warn {
		t.Errorf("one slow call: %s\n%s", e.Verdict, said(e))
	}
	if e := evaluate(t, specText, baseline, timed(130, 130)...); e.Verdict != scoring.Warn {
		t.Errorf("a slow day: %s\n%s", e.Verdict, said(e))
	}
	if e := evaluate(t, specText, baseline, timed(170, 170)...); e.Verdict != scoring.Fail {
		t.Errorf("every call slower: %s\n%s", e.Verdict, said(e))
	}
}

// The Python tool applies the plain limit whatever the trials of one run show.
func TestOnlyARerunThatDiffersTurnsOnTheAllowanceForNoise(t *testing.T) {
	const specText = "global: {minimum_pass_rate: 0}"
	baseline := gate.OfRun(evaluate(t, specText, nil, trials("1 1 1 1")...))
	rerun := append(inRound(1, "0 1 1 1"), inRound(2, "1")...)
	for want, results := range map[scoring.Verdict][]scoring.Result{
		scoring.Fail: trials("01 11 11 11"), scoring.Pass: rerun,
	} {
		if e := evaluate(t, specText, baseline, results...); e.Verdict != want {
			t.Errorf("got %s, want %s\n%s", e.Verdict, want, said(e))
		}
	}
}

// accepting has a file set some cases of a run aside.
func accepting(run *scoring.Evaluation, ids ...string) *scoring.Evaluation {
	run.Acceptances = []spec.Acceptance{{ID: "a", Reason: "Intended", Cases: ids}}
	return run
}

func TestAnAcceptedCaseDoesNotCountAgainstAReport(t *testing.T) {
	const specText = "global: {minimum_pass_rate: 0}"
	baseline := gate.OfRun(evaluate(t, specText, nil, trials("1 0 1")...))
	if e := decide(accepting(evaluate(t, specText, nil, trials("0 0 1")...), "c0"), baseline); !e.Verdict.Ships() {
		t.Errorf("got %s\n%s", e.Verdict, said(e))
	}
}

func TestARunIsNotHeldForTheErrorsThatItsBaselineHas(t *testing.T) {
	const specText = "global: {minimum_pass_rate: 0, confidence: 0.95}"
	run := evaluate(t, specText, nil, append(trials("1 1 1"), scoring.Result{ID: "c0", Error: "HTTP 503"})...)
	if e := decide(run, gate.OfRun(run)); !e.Verdict.Ships() {
		t.Errorf("got %s\n%s", e.Verdict, said(e))
	}
}

func TestCasesRemovedFromTheSpecAreNotLost(t *testing.T) {
	baseline := gate.OfRun(evaluate(t, "cases: [{id: c0}, {id: c1}]", nil, trials("1 1")...))
	if e := evaluate(t, "cases: [{id: c0}]", baseline, trials("1")...); e.Verdict != scoring.Warn {
		t.Errorf("got %s\n%s", e.Verdict, said(e))
	}
}

// BenchmarkCompare times scoring 100,000 replies of 1 KB, and deciding with and without a baseline.
func BenchmarkCompare(b *testing.B) {
	const cases = 100_000
	s := spec.Default()
	s.Global.Confidence = new(0.95)
	for i := range cases {
		s.Cases = append(s.Cases,
			spec.Case{ID: fmt.Sprint("c", i), Tags: []string{"t"}, ExpectedAll: []string{"the", "done"}, MinScore: 1})
	}
	replies := []string{strings.Repeat("the order is on its way. ", 40),
		strings.Repeat("the order is on its way. ", 40) + "done"}
	score := func(oneFailureIn int) *scoring.Scorer {
		scorer := scoring.NewScorer(s, scoring.Options{})
		for i := range cases {
			scorer.Add(scoring.Result{ID: s.Cases[i].ID, Response: &replies[min(i%oneFailureIn, 1)]})
		}
		return scorer
	}
	earlier, err := score(11).Evaluate(nil)
	if err != nil {
		b.Fatal(err)
	}
	scorer := score(10)
	b.Run("score", func(b *testing.B) {
		for b.Loop() {
			score(10)
		}
	})
	for name, baseline := range map[string]*gate.Reference{"decide": nil, "decide and compare": gate.OfRun(earlier)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run, err := scorer.Score()
				if err != nil {
					b.Fatal(err)
				}
				decide(run, baseline)
			}
		})
	}
}

func TestFixesDoNotPayForErrors(t *testing.T) {
	const specText = "global: {minimum_pass_rate: 0, confidence: off}"
	memory := &gate.Memory{}
	memory.Learn(evaluate(t, specText, nil, trials("1 0 0 0 1 1 1 1 1 1")...))
	now := trials("1 1 1 1 1 1 1 1 1 1")
	now[0] = scoring.Result{ID: "c0", Error: "HTTP 503"}
	if e := evaluate(t, specText, gate.OfHistory(memory), now...); e.Verdict != scoring.Hold {
		t.Errorf("got %s\n%s", e.Verdict, said(e))
	}
}
