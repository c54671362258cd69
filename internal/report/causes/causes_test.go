package causes

import (
	"fmt"
	"slices"
	"testing"

	"github.com/argate/argate/scoring"
)

func failed(answer, note string) scoring.Outcome {
	return scoring.Outcome{Status: scoring.StatusFailed, Excerpt: answer, Notes: []string{note}}
}

func find(e *scoring.Evaluation) []Group {
	var cases []*scoring.Outcome
	for i := range e.Cases {
		if e.Cases[i].ID = fmt.Sprint("c", i); !e.Cases[i].Passed {
			cases = append(cases, &e.Cases[i])
		}
	}
	return Find(e, cases)
}

func TestWhatCasesShare(t *testing.T) {
	words := []string{"Ada", "Bo", "Cy", "Di"}
	own := func(i int) string { return `Missing expected phrase "` + words[i] + `"` }
	saying := func(format string) func(int) scoring.Outcome {
		return func(i int) scoring.Outcome { return failed(fmt.Sprintf(format, 7919*i, words[i]), own(i)) }
	}
	const alike, apart = `4 cases give nearly the same answer and fail checks such as: Missing expected phrase "Ada"`,
		"4 cases with nothing in common with another"
	for name, c := range map[string]struct {
		outcome func(int) scoring.Outcome
		want    string
	}{
		"ids":      {saying("Désolé, la commande ab%[1]x0-f est introuvable"), alike},
		"names":    {saying("Sorry %[2]s, I cannot reach the billing service today"), alike},
		"Japanese": {saying("注文%[1]dが見つかりません"), alike},
		"numbers":  {saying("%[1]d"), apart},
		"nothing":  {saying("%[2]s"), apart},
		"the form that passed": {func(i int) scoring.Outcome {
			o := saying("The answer is %[1]d")(i)
			o.Before = &scoring.Before{Excerpt: "The answer is 5", ExcerptPassed: true}
			return o
		}, apart},
		"check": {func(i int) scoring.Outcome { return failed(words[i], `expected "a, got b", got "`+words[i]+`"`) },
			`4 cases fail the same check: expected "a, got b"`},
		"judge": {func(i int) scoring.Outcome { return failed(words[i], `The judge failed "Is kind": "`+words[i]+`"`) },
			`4 cases fail the same check: The judge failed "Is kind"`},
		"cap": {func(i int) scoring.Outcome {
			return failed("ok", fmt.Sprintf("Latency 9%d ms is above the cap of 50 ms", i))
		},
			"4 cases fail the same check: Latency is above the cap of 50 ms"},
		"tag": {func(i int) scoring.Outcome {
			o := failed(words[i], own(i))
			o.Tags = []string{"all", "refunds"}
			return o
		}, `4 cases are all those with the tag "refunds"`},
		"request": {func(i int) scoring.Outcome {
			o := failed(words[i], own(i))
			o.Requests = &scoring.Requests{Changes: []scoring.RequestChange{{Where: "system", Now: "Be brief"}}}
			return o
		}, `4 cases send the model the same change at "system"`},
	} {
		e := &scoring.Evaluation{Cases: []scoring.Outcome{c.outcome(0), c.outcome(1), c.outcome(2), c.outcome(3),
			{Passed: true}}}
		e.Summary.TagSummaries = []scoring.TagSummary{{Tag: "all", TotalCases: 5}, {Tag: "refunds", TotalCases: 4}}
		if groups := find(e); len(groups) != 1 || groups[0].Message != c.want {
			t.Errorf("%s: got %+v", name, groups)
		}
	}
}

func manyCauses(cases, causes int) *scoring.Evaluation {
	e := &scoring.Evaluation{}
	for i := range cases {
		service := string([]rune{'a' + rune(i%causes%26), 'a' + rune(i%causes/26%26), 'a' + rune(i%causes/676)})
		e.Cases = append(e.Cases,
			failed(fmt.Sprintf("I cannot reach the %s service (request %d)", service, i), "Wrong"))
	}
	return e
}

func TestCausesThatDifferInOneWordStayApart(t *testing.T) {
	groups := find(manyCauses(5000, 200))
	if len(groups) != 200 || slices.ContainsFunc(groups, func(g Group) bool { return g.Count != 25 }) {
		t.Errorf("got %d groups", len(groups))
	}
}

func BenchmarkFind(b *testing.B) {
	for _, cases := range []int{1000, 10_000} {
		e := manyCauses(cases, cases)
		b.Run(fmt.Sprint(cases), func(b *testing.B) {
			for b.Loop() {
				find(e)
			}
		})
	}
}
