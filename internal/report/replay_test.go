package report

import (
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/scoring"
)

// replayedEvaluation has two cases, of which the first is as given and broken unless it passed.
func replayedEvaluation(savings scoring.Savings, first scoring.Outcome) *scoring.Evaluation {
	e := passingEvaluation()
	e.Replay, e.Calls = &savings, &scoring.Calls{Total: savings.Touched, Rounds: 1}
	if savings.Reused > 0 {
		e.Cases[1].Replays = scoring.Replays{Trials: 1, Passes: 1, PassedBefore: 1}
	}
	c := &e.Cases[0]
	if c.Replays, c.Requests = first.Replays, first.Requests; !first.Passed {
		c.Passed, c.Passes, c.Status, c.Notes = false, 0, scoring.StatusFailed, []string{"Wrong"}
		e.Verdict, e.Comparison = scoring.Fail, &scoring.Comparison{Broken: []string{c.ID}}
	}
	return e
}

func TestAReportExplainsReplay(t *testing.T) {
	edited := &scoring.Requests{Changes: []scoring.RequestChange{{Where: "system", Recorded: "Be kind",
		Now: "Be curt"}}}
	tests := []struct {
		savings scoring.Savings
		first   scoring.Outcome
		want    []string
	}{
		{scoring.Savings{Calls: 2, Reused: 2, SavedUSD: new(0.25)},
			scoring.Outcome{Passed: true, Replays: scoring.Replays{Trials: 1, Passes: 1, PassedBefore: 1}},
			[]string{"; no case touched, 2 model calls and $0.25 saved", "Ran no live trial", "Latency was not"}},
		{scoring.Savings{Calls: 2, Reused: 2}, scoring.Outcome{Replays: scoring.Replays{Trials: 1, PassedBefore: 1}},
			[]string{"the very same replies"}},
		{scoring.Savings{Touched: 1, Calls: 2, Reused: 1}, scoring.Outcome{Requests: edited},
			[]string{"; 1 case touched, 1 model call saved", "Request system (recorded): Be kind", "(now): Be curt"}},
		{scoring.Savings{Touched: 2, Calls: 2}, scoring.Outcome{Passed: true, Requests: edited},
			[]string{`differ at "system": recorded "Be kind", now "Be curt"`, "replay.ignore"}},
		{scoring.Savings{AskedAfresh: 1, Calls: 2, Reused: 1}, scoring.Outcome{Requests: &scoring.Requests{Same: true}},
			[]string{"no case touched, 1 asked afresh", "the model has changed behind its name"}},
		{scoring.Savings{AskedAfresh: 1, Calls: 2, Reused: 1, WholeAnswers: true},
			scoring.Outcome{Requests: &scoring.Requests{Same: true, Unseen: true}},
			[]string{"1 trial saved", "had the same input, and the same files under"}},
		{scoring.Savings{Touched: 2, Calls: 2, WholeAnswers: true},
			scoring.Outcome{Requests: &scoring.Requests{Unseen: true, FilesChanged: true}},
			[]string{"depends_on has changed, so no answer was reused"}},
		{scoring.Savings{Calls: 2, Reused: 2, OldestFailure: time.Date(2026, 5, 9, 0, 0, 0, 0, time.UTC)},
			scoring.Outcome{Replays: scoring.Replays{Trials: 1}}, []string{"as early as 2026-05-09", "--fresh"}},
		{scoring.Savings{Touched: 2}, scoring.Outcome{Passed: true}, []string{"does not seem to use OPENAI_BASE_URL"}},
	}
	for _, test := range tests {
		got := oneLine(rendered(t, replayedEvaluation(test.savings, test.first), Table, Options{}))
		for _, want := range test.want {
			if !strings.Contains(got, want) {
				t.Errorf("want %q in: %s", want, got)
			}
		}
	}
}

func TestEveryFormatForPeopleSaysWhatWasSaved(t *testing.T) {
	e := replayedEvaluation(scoring.Savings{Touched: 1, Calls: 9, Reused: 8}, scoring.Outcome{Passed: true})
	for _, writer := range writers {
		format := writer.format
		got := oneLine(rendered(t, e, format, Options{}))
		if format != JSON && !strings.Contains(got, "1 case touched, 8 model calls saved") {
			t.Errorf("%s: got %s", format, got)
		}
	}
}

func TestAReportExplainsARunWithNoWholeReplay(t *testing.T) {
	dated := &scoring.Requests{Changes: []scoring.RequestChange{{Where: "system", Recorded: "9:00", Now: "9:05"}}}
	e := replayedEvaluation(scoring.Savings{Touched: 2, Calls: 4, Reused: 2}, scoring.Outcome{Requests: dated})
	e.Cases[1].Replays, e.Judge = scoring.Replays{}, &scoring.JudgeUsage{Calls: 3}
	got := oneLine(rendered(t, e, Table, Options{}))
	for _, want := range []string{"No case was replayed whole", "replay.ignore", "trials; the judge got 3 calls"} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in: %s", want, got)
		}
	}
}
