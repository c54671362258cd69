package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
)

// brokenBy has cases that broke, spread evenly over some causes.
func brokenBy(cases, causes int) *scoring.Evaluation {
	e := largeEvaluation(cases, 0, "")
	e.Comparison = &scoring.Comparison{Evidence: &scoring.Evidence{ComparedCases: cases}}
	for i := range e.Cases {
		c := &e.Cases[i]
		c.Excerpt = fmt.Sprintf("No %c%c in order %d. %s", 'a'+i%causes%26, 'a'+i%causes/26, i, c.Excerpt)
		c.Before = &scoring.Before{Trials: 1, Passes: 1, Excerpt: strings.Repeat("It is yes. ", 20)}
		e.Comparison.Broken = append(e.Comparison.Broken, c.ID)
	}
	return e
}

func TestCausesAreInEveryFormat(t *testing.T) {
	for _, f := range Formats() {
		if out := rendered(t, brokenBy(93, 3), f, Options{}); !strings.Contains(out,
			"31 cases give nearly the same answer") {
			t.Errorf("%s names no cause", f)
		}
	}
}

func TestCommentStaysShort(t *testing.T) {
	for _, e := range []*scoring.Evaluation{brokenBy(93, 3), brokenBy(1000, 200)} {
		if out := rendered(t, e, Markdown, Options{}); len(out) > 12_000 || strings.Count(out, "Before: ") < 3 {
			t.Errorf("%d cases take %d bytes:\n%.2000s", len(e.Cases), len(out), out)
		}
	}
}

func TestANewBreakLeadsTheSummary(t *testing.T) {
	e := brokenBy(4, 1)
	for i := range 3 {
		e.Cases[i].Before.Broken = true
	}
	lines := strings.Split(rendered(t, e, Summary, Options{}), "\n")
	for i, want := range []string{
		"FAIL: 1 case broke, and 3 cases were already broken", `  - "case-3" broke, before "It is yes.`,
	} {
		if !strings.HasPrefix(lines[i], want) {
			t.Errorf("got %s\nwant %s", lines[i], want)
		}
	}
}

func TestHeadlineSaysWhatTheChangeDid(t *testing.T) {
	for want, edit := range map[string]func(*scoring.Evaluation){
		`FAIL: with the new model "b" (was "a") and a new prompt, 3 cases broke and cost fell 60%; 0 ` +
			`of 3`: func(e *scoring.Evaluation) {
			e.Comparison.Edits = scoring.Edits{Models: []string{"b"}, ModelsBefore: []string{"a"}, Prompt: true}
			e.Comparison.AvgCostUSD = &scoring.Change{Before: 1, After: 0.4}
			e.Comparison.AvgLatencyMS = &scoring.Change{Before: 9, After: 2}
		},
		"FAIL: this change broke nothing, but 3 cases were already broken; 0 of 3": func(e *scoring.Evaluation) {
			e.Comparison.AvgLatencyMS = &scoring.Change{Before: 2, After: 9}
			for i := range e.Cases {
				e.Cases[i].Before.Broken = true
			}
		},
	} {
		e := brokenBy(3, 1)
		edit(e)
		if got := rendered(t, e, Summary, Options{}); !strings.HasPrefix(got, want) ||
			strings.Contains(got, "latency") {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}
