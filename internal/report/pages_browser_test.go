package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argate/argate/internal/evaluate/calibrate"
	"github.com/argate/argate/internal/evaluate/variants"
	"github.com/argate/argate/internal/report/browsertest"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

func TestPagesTellTheTruth(t *testing.T) {
	tab := browsertest.Start(t)
	tab.Run(t, "marks the words that changed", marksChangedWords)
	tab.Run(t, "cuts no reason, rubric or command", cutsNothing)
	tab.Run(t, "numbers turns", numbersTurns)
	tab.Run(t, "sets the same turn side by side", comparesTurns)
	tab.Run(t, "tells variants apart", tellsVariantsApart)
}

func pageOf(t *testing.T, r *Report) string {
	t.Helper()
	return renderedPage(t, r.document())
}

// scored returns the run of one case, which gets one result.
func scored(t *testing.T, c spec.Case, r scoring.Result, examiner scoring.Examiner) *scoring.Evaluation {
	t.Helper()
	s := spec.Default()
	c.ID, r.ID, c.MinScore = "a", "a", 1
	s.Cases = []spec.Case{c}
	scorer := scoring.NewScorer(s, scoring.Options{Examiner: examiner})
	scorer.Add(r)
	run, err := scorer.Score()
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func marksChangedWords(t *testing.T, tab *browsertest.Tab) {
	var before, now string
	for i := range 1000 {
		before += fmt.Sprintf("w%d ", i)
		now += fmt.Sprintf("%c%d ", "xwwww"[i%5], i)
	}
	tab.Show(rendered(t, &scoring.Evaluation{Verdict: scoring.Fail, Cases: []scoring.Outcome{{
		ID: "a", Status: scoring.StatusFailed, Trials: 1, Whole: talk(now),
		Before: &scoring.Before{Trials: 1, Passes: 1, Whole: talk(before)},
	}}}, HTML, Options{}))
	for _, tag := range []string{"del", "ins"} {
		tab.Expect(visible(tag)+`.join(" ").split(" ").length`, "200")
	}
}

// A sternJudge fails every answer, for this reason.
type sternJudge string

func (j sternJudge) Examine(scoring.Question) (scoring.Opinion, error) {
	return scoring.Opinion{Reason: string(j)}, nil
}

func (sternJudge) JudgeUsage() *scoring.JudgeUsage { return nil }

func cutsNothing(t *testing.T, tab *browsertest.Tab) {
	long := func(word string) string { return strings.Repeat(word+" ", 900) + "end" }
	shows := func(texts ...string) {
		t.Helper()
		for _, text := range texts {
			tab.Expect(fmt.Sprintf("%s.includes(%q)", visible(".text, .command"), text), "true")
		}
	}
	run := scored(t, spec.Case{Checks: []spec.Check{{Kind: "judge", Rubric: long("rubric")}}},
		scoring.Result{Input: long("input"), Response: new(long("answer"))}, sternJudge(long("reason")))
	run.Verdict, run.Accept = scoring.Fail, "argate accept "+long("case")
	tab.Show(rendered(t, run, HTML, Options{}))
	shows(long("rubric"), long("reason"), run.Accept)
	const isFolded = `(e => e.scrollHeight > e.clientHeight)(document.querySelector(".folds"))`
	tab.Expect(isFolded, "true")
	tab.Click(".unfold input")
	tab.Expect(isFolded, "false")

	o := run.Cases[0]
	tab.Show(pageOf(t, FromCalibration(&calibrate.Calibration{Disagreements: []calibrate.Disagreement{
		{ID: o.ID, Notes: o.Notes, JudgeReason: o.JudgeReason, Input: o.Input, Excerpt: o.Excerpt, Whole: o.Whole},
	}})))
	shows(long("input"), long("answer"), long("rubric"), long("reason"))
}

func TestNoFormatCutsACommand(t *testing.T) {
	line := "argate run" + strings.Repeat(" --id case", 300)
	for _, run := range []*scoring.Evaluation{
		{Verdict: scoring.Fail, Accept: line},
		{Verdict: scoring.Hold, Retry: line,
			Errors: []scoring.ErrorGroup{{Cause: "The call failed: timeout", Trials: 1}}},
	} {
		for _, f := range []Format{Table, Summary, Markdown, HTML, JSON} {
			if !strings.Contains(rendered(t, run, f, Options{}), line) {
				t.Errorf("%s of a %s lacks the whole command", f, run.Verdict)
			}
		}
	}
}

// conversation is a case of three turns, after an example in the prompt. The second must say "torn".
func conversation(t *testing.T, second, arguments string) *scoring.Evaluation {
	t.Helper()
	says := func(role, text string) scoring.Message { return scoring.Message{Role: role, Content: text} }
	turns := []spec.Case{{MinScore: 1}, {MinScore: 1, ExpectedAll: []string{"torn"}}, {MinScore: 1}}
	return scored(t, spec.Case{Turns: turns}, scoring.Result{
		Response: new("Bye"), Scores: map[string]float64{"tone": 0.25},
		Messages: []scoring.Message{
			says("user", "Example"), says("assistant", "Sample"), says("user", "Hi"), says("assistant", "Hello"),
			says("user", "Look"),
			{Role: "assistant", ToolCalls: []scoring.ToolCall{{Name: "find", Arguments: []byte(arguments)}}},
			says("assistant", second), says("user", "Thanks"), says("assistant", "Bye"),
		},
	}, nil)
}

func numbersTurns(t *testing.T, tab *browsertest.Tab) {
	run := conversation(t, "Fine", "{}")
	run.Verdict = scoring.Fail
	tab.Show(rendered(t, run, HTML, Options{}))
	tab.Expect(visible(".note")+`[0].slice(0, 7)`, "turn 2:")
	tab.Expect(visible(".turn h3"), "Turn 1,Turn 2 failed,Turn 3")
	tab.Expect(visible(".turn.failed .text"), "Look,{},Fine")
	tab.Expect(visible(".score"), "tone 0.25")
}

func comparisonPage(t *testing.T, runs ...variants.Run) string {
	t.Helper()
	c, err := variants.Compare(runs)
	if err != nil {
		t.Fatal(err)
	}
	return pageOf(t, FromVariants(c))
}

func comparesTurns(t *testing.T, tab *browsertest.Tab) {
	tab.Show(comparisonPage(t,
		variants.Run{Name: "good", Evaluation: conversation(t, "It is torn", `{"id":1}`)},
		variants.Run{Name: "poor", Evaluation: conversation(t, "Fine", `{"id":2}`)}))
	tab.Expect(visible(".detail > dl > .paired > .text"), "It is torn,Fine")
	tab.Expect(visible(".turn.failed .text"), `Look,{"id":1},It is torn,{"id":2},Fine`)
	tab.Expect(visible(".turn.failed .paired > dt"), `"good","poor" failed here`)
	tab.Expect(`new Set([...document.querySelectorAll(".turn.failed .paired")].map(e => e.offsetTop)).size`, "1")
}

func TestTooFewCasesMarkNoChoice(t *testing.T) {
	run := conversation(t, "It is torn", "{}")
	page := comparisonPage(t, variants.Run{Name: "a", Evaluation: run}, variants.Run{Name: "b", Evaluation: run})
	if !strings.Contains(page, "too few cases to choose") || strings.Contains(page, "badge chosen") {
		t.Error("the page makes or marks a choice on one case")
	}
}

func tellsVariantsApart(t *testing.T, tab *browsertest.Tab) {
	name := func(v int) string { return fmt.Sprintf("provider/a-long-model-name-%d-with-the-same-long-ending", v) }
	var runs []variants.Run
	for v := range 8 {
		run, cost := &scoring.Evaluation{}, 1+float64(min(v, 1))/100
		for i := range 100 {
			run.Cases = append(run.Cases, scoring.Outcome{
				ID: fmt.Sprint(i), Status: scoring.StatusPassed, Passed: true, Trials: 1, Passes: 1, AvgCostUSD: &cost,
			})
		}
		runs = append(runs, variants.Run{Name: name(v), Evaluation: run})
	}
	tab.Show(comparisonPage(t, runs...))
	tab.Expect(visible("tr:has(.chosen) code"), name(0))
	for _, width := range []int64{1280, 360} {
		tab.Emulate(width, "light")
		tab.Expect("new Set("+visible(".key code")+").size", "8")
		tab.Expect(`[...document.querySelectorAll(".spot text")].map(e => e.getBoundingClientRect())
			.filter((a, i, all) => all.every((b, j) =>
				i == j || a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top)
			).length`, "8")
		tab.Expect("document.documentElement.scrollWidth <= innerWidth", "true")
	}
}
