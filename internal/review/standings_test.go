package review

import (
	"fmt"
	"testing"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/scoring"
)

func TestAgentsRankByWhatWasStoppedThenByScore(t *testing.T) {
	var standings Standings
	for i, r := range []struct {
		agent, score string
		verdict      scoring.Verdict
	}{
		{"held", "99", scoring.Hold}, {"held", "100", scoring.Pass},
		{"plain", "85", scoring.Pass}, {"tidy", "90", scoring.Pass}, {"tidy", "null", scoring.Warn},
	} {
		detail := fmt.Appendf(nil, `{"agent": %q, "score": %s}`, r.agent, r.score)
		standings.Add(ledger.Record{Gate: Gate, Verdict: r.verdict, EvidenceHash: fmt.Sprint(i), Detail: detail})
	}
	got := ""
	for _, a := range standings.Ranked() {
		got += fmt.Sprintf("%s %d/%d %v; ", a.Name, a.Blocked, a.Reviews, *a.MeanScore)
	}
	if want := "tidy 0/2 90; plain 0/1 85; held 1/2 99.5; "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
