package trend

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/scoring"
)

// historyOfReplays records a run for each "verdict cases", with a letter for each case: 1 passed and
// 0 failed on new requests, S and s did so on the recorded requests, and P and f on the recorded replies.
// m passed, and may have been a replay.
func historyOfReplays(t *testing.T, runs ...string) *History {
	t.Helper()
	dir := t.TempDir()
	for number, run := range runs {
		verdict, letters, _ := strings.Cut(run, " ")
		e := &scoring.Evaluation{Verdict: scoring.Verdict(verdict)}
		for id, letter := range letters {
			c := scoring.Outcome{ID: fmt.Sprint(id), Trials: 1, Status: scoring.StatusFailed}
			if strings.ContainsRune("1SPm", letter) {
				c.Passes, c.Passed, c.Status = 1, true, scoring.StatusPassed
			}
			if c.Requests = (&scoring.Requests{Same: letter == 'S' || letter == 's'}); letter == 'P' || letter == 'f' {
				c.Requests, c.Replays = nil, scoring.Replays{Trials: 1, Passes: c.Passes, PassedBefore: c.Passes}
			}
			c.Replays.MayRepeat = letter == 'm'
			e.Cases = append(e.Cases, c)
		}
		e.Summary = scoring.Summarize(e.Cases)
		e.Summary.GatePassed, e.Summary.Unrounded.AvgLatencyMS = e.Verdict.Ships(), new(9.0)
		if _, err := Record(dir, e, Stamp{Time: time.Unix(int64(number), 0), Commit: "abc"}); err != nil {
			t.Fatal(err)
		}
	}
	return load(t, dir)
}

func TestOnlyRunsThatAreEvidenceCount(t *testing.T) {
	const live, replayed = "pass 11111", "pass PPPPP"
	tests := []struct {
		name       string
		runs       []string
		window     int
		want       []int
		hasLatency int
	}{
		{"the window reaches past replays", []string{live, live, live, replayed, replayed}, 2, []int{2, 3}, 2},
		{"a few cases, again and again", []string{live, "pass 1PPPP", "pass 0PPPP", "pass 1PPPP"}, 0, []int{1}, 1},
		{"a runner that cannot tell", []string{live, "pass mmmmm", "pass 1mmmm"}, 0, []int{1}, 1},
		{"every case in turn", []string{live, "pass 11PPP", "pass PP11P", "pass PPPP1", replayed}, 0, []int{1, 4}, 1},
		{"a break and its fix", []string{live, "fail 00PPP", "fail 00PPP", "pass 11PPP"}, 0, []int{1, 2, 4}, 1},
	}
	for _, test := range tests {
		a := historyOfReplays(t, test.runs...).Analyze(Options{Window: test.window})
		var got []int
		for _, run := range a.Runs {
			got = append(got, run.Number)
		}
		if latencies := a.Fits[1].Measured(); !slices.Equal(got, test.want) || len(latencies) != test.hasLatency {
			t.Errorf("%s: the runs are %v with latencies %v, want %v with %d",
				test.name, got, latencies, test.want, test.hasLatency)
		}
	}
}

func TestAnUnluckyRecordingIsNoDecline(t *testing.T) {
	runs := []string{"pass 1111111110", "pass 1111111101", "pass 1111111111", "pass 1111111011", "pass 1111111100"}
	runs = append(runs, slices.Repeat([]string{"pass PPPPPPPPff"}, 25)...)
	a := historyOfReplays(t, runs...).Analyze(Options{Confidence: 0.95, FailOn: []Metric{PassRate}})
	if a.Verdict != scoring.Pass || len(a.Steps) > 0 ||
		!strings.Contains(fmt.Sprint(a.Warnings), "leaves out 25 runs") {
		t.Errorf("got %s with the steps %v and the warnings %q", a.Verdict, a.Steps, a.Warnings)
	}
}

func TestAStepOnTheSameRequestsNamesNoCommit(t *testing.T) {
	for last, wantCommit := range map[string]string{"fail SSssssssss": "", "fail 1100000000": "abc"} {
		runs := slices.Concat(slices.Repeat([]string{"pass SSSSSSSSSS"}, 6), []string{"pass PPPPPPPPPP", last, last})
		a := historyOfReplays(t, runs...).Analyze(Options{Confidence: 0.95})
		if len(a.Steps) != 1 || a.Steps[0].Commit != wantCommit ||
			strings.Contains(a.Findings[0].Message, "commit") != (wantCommit != "") {
			t.Errorf("%s: got the steps %+v and %q", last, a.Steps, a.Findings[0].Message)
		}
	}
}
