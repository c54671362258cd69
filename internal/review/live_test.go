package review

import (
	"testing"

	"github.com/argate/argate/scoring"
)

func TestAReviewThatDiedDoesNotStayRunning(t *testing.T) {
	board := Board(t.TempDir())
	running, finished, killed := board.Track(), board.Track(), board.Track()
	running.Step("rules", "todo", make([]scoring.Finding, 2))
	finished.Finish(scoring.Pass, "abc", nil)
	if err := killed.lock.Unlock(); err != nil { // As the system does when a process ends.
		t.Fatal(err)
	}
	want := map[string]string{running.ID(): Running, finished.ID(): Finished, killed.ID(): Died}
	reviews := board.List()
	for _, status := range reviews {
		if status.State != want[status.ID] || status.State == Running && (status.Rule != "todo" || status.Found != 2) {
			t.Errorf("got %+v, want %s", status, want[status.ID])
		}
	}
	if len(reviews) != len(want) {
		t.Errorf("listed %d reviews", len(reviews))
	}
}
