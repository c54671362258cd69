package report

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
)

func rendered(t testing.TB, e *scoring.Evaluation, f Format, o Options) string {
	t.Helper()
	var out strings.Builder
	if err := FromEvaluation(e).Write(&out, f, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func passingEvaluation() *scoring.Evaluation {
	figures := scoring.Figures{PassRate: 1}
	return &scoring.Evaluation{
		SchemaVersion: scoring.SchemaVersion,
		Verdict:       scoring.Pass,
		Summary: scoring.Summary{
			TotalCases: 2, PassedCases: 2, TotalTrials: 2, Figures: figures, Unrounded: figures,
			GatePassed: true, GateReasons: []string{"Gate passed"},
		},
		Findings: []scoring.Finding{
			{Rule: "global.max_avg_cost_regression_pct", Subject: "Cost rise", Verdict: scoring.Skipped,
				Evidence: "no baseline", Limit: "at most 15%", Message: "Cost rise needs a baseline"},
			{Rule: "global.minimum_pass_rate", Subject: "Pass rate", Verdict: scoring.Pass, Evidence: "100%",
				Limit: "at least 80%", Message: "Pass rate 100% meets the minimum of 80%"},
		},
		Warnings: []string{`Results name 1 case that the spec lacks: "old-greeting"`},
		Cases: []scoring.Outcome{
			{ID: "greeting", Score: 1, Passed: true, Status: scoring.StatusPassed, Trials: 1, Passes: 1},
			{ID: "refund", Score: 0.7, Passed: true, Status: scoring.StatusPassed, Trials: 1, Passes: 1,
				Notes: []string{`Missing expected phrase "receipt"`}},
		},
	}
}

// regressedEvaluation has 12 prime cases that fail and 4 composite ones that pass.
func regressedEvaluation() *scoring.Evaluation {
	figures := scoring.Figures{PassRate: 0.25, AvgLatencyMS: new(840.0), P95LatencyMS: new(1300.0),
		AvgCostUSD: new(0.0021)}
	e := &scoring.Evaluation{
		SchemaVersion: scoring.SchemaVersion,
		Verdict:       scoring.Fail,
		Summary: scoring.Summary{
			TotalCases: 16, PassedCases: 4, FailedCases: 10, ErrorCases: 1, MissingCases: 1, TotalTrials: 15,
			Figures: figures, Unrounded: figures,
			TagSummaries: []scoring.TagSummary{{Tag: "composite", TotalCases: 4, PassedCases: 4, PassRate: 1},
				{Tag: "prime", TotalCases: 12}},
		},
		Findings: []scoring.Finding{
			{Rule: "global.max_avg_cost_usd", Subject: "Average cost", Verdict: scoring.Pass, Evidence: "$0.0021",
				Limit: "at most $0.01", Message: "Average cost $0.0021 is within $0.01"},
			{Rule: "global.minimum_pass_rate", Subject: "Pass rate", Verdict: scoring.Fail, Evidence: "25%",
				Limit: "at least 80%", Message: "Pass rate 25% is below the minimum of 80%",
				Place: scoring.Place{File: "argate.yaml", Line: 2}},
		},
		Comparison: &scoring.Comparison{
			PassRate:     scoring.Change{Before: 0.9375, After: 0.25},
			AvgLatencyMS: &scoring.Change{Before: 700, After: 840},
			Tags: []scoring.TagChange{
				{Tag: "prime", Change: scoring.Change{Before: 1, After: 0}},
				{Tag: "composite", Change: scoring.Change{Before: 0.75, After: 1}},
			},
		},
	}
	for i, n := range []int{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 4, 6, 8, 9} {
		c := scoring.Outcome{ID: fmt.Sprint("n-", n), Score: 1, Passed: true, Status: scoring.StatusPassed, Trials: 1,
			Passes: 1, Tags: []string{"composite"}}
		if i < 12 {
			c = scoring.Outcome{
				ID: c.ID, Status: scoring.StatusFailed, Trials: 1, Tags: []string{"prime"},
				Notes: []string{`Missing expected phrase "[Yes]"`},
				Input: fmt.Sprintf("Is %d prime?", n), Excerpt: "[No]",
				Place: scoring.Place{File: "argate.yaml", Line: 10 + i},
			}
		}
		e.Cases = append(e.Cases, c)
	}
	e.Cases[0].Status, e.Cases[0].Notes, e.Cases[0].Excerpt = scoring.StatusError,
		[]string{`The call failed: "timeout"`}, ""
	e.Cases[1].Status, e.Cases[1].Notes, e.Cases[1].Excerpt = scoring.StatusMissing, []string{"No result"}, ""
	e.Cases[11].Critical, e.Cases[11].Description, e.Cases[11].AvgLatencyMS = true, "The largest prime", new(1300.0)
	return e
}

const hostileText = "::error::a|b\\|`c`` </details><img src=x> ![i](http://example.com) @octocat #1 " +
	"$x$\n##[error]\x1b[2J\x00\u202e\xff]]> **&amp;**"

// evaluationSaying has text wherever a user's or a model's text can stand.
func evaluationSaying(text string) *scoring.Evaluation {
	quoted, place := strconv.Quote(text), scoring.Place{File: "f" + text, Line: 1}
	failed := scoring.Outcome{
		ID: text, Status: scoring.StatusFailed, Trials: 2, Passes: 1, Tags: []string{text},
		Notes:       []string{"Found forbidden phrase " + quoted},
		Description: "d" + text, Input: "i" + text, Excerpt: "e" + text, Place: place,
	}
	return &scoring.Evaluation{
		SchemaVersion: scoring.SchemaVersion,
		Verdict:       scoring.Fail,
		Summary: scoring.Summary{
			TotalCases: 2, PassedCases: 1, FailedCases: 1, TotalTrials: 3, Unrounded: scoring.Figures{PassRate: 0.75},
			TagSummaries: []scoring.TagSummary{{Tag: "t" + text, TotalCases: 1, PassRate: 0.5}},
		},
		Findings: []scoring.Finding{{Rule: "tags." + text, Subject: "Tag " + quoted, Verdict: scoring.Fail,
			Evidence: "50%", Limit: text, Message: "Tag " + quoted + " failed", Place: place}},
		Warnings: []string{text},
		Cases: []scoring.Outcome{failed,
			{ID: text, Passed: true, Status: scoring.StatusPassed, Trials: 1, Passes: 1}},
	}
}

// largeEvaluation has failing cases, each with a tag and a rule of its own up
// to the given count. Every id, tag and note ends in padding.
func largeEvaluation(cases, tags int, padding string) *scoring.Evaluation {
	e := &scoring.Evaluation{Verdict: scoring.Fail, Summary: scoring.Summary{TotalCases: cases, FailedCases: cases}}
	excerpt := strings.Repeat("The answer is no. ", 11)
	for i := range cases {
		name := fmt.Sprint("case-", i, padding)
		e.Cases = append(e.Cases, scoring.Outcome{
			ID: name, Status: scoring.StatusFailed, Trials: 1,
			Notes: []string{`Missing expected phrase "yes` + padding + `"`},
			Input: excerpt, Excerpt: excerpt, Place: scoring.Place{File: "argate.yaml", Line: i + 1},
		})
		if i < tags {
			e.Summary.TagSummaries = append(e.Summary.TagSummaries, scoring.TagSummary{Tag: name, TotalCases: 1})
			e.Findings = append(e.Findings,
				scoring.Finding{Rule: name, Subject: name, Verdict: scoring.Fail, Message: name})
		}
	}
	return e
}
