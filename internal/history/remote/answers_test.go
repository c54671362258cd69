package remote

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/argate/argate/internal/history"
)

func TestWholeAnswersTravelAndArePrunedFirst(t *testing.T) {
	m := newTeam(t)
	writer, reader := m.job(), m.job()
	wantAnswers := func(want int) {
		t.Helper()
		m.push(writer)
		m.pull(reader)
		if got, _ := filepath.Glob(filepath.Join(reader.Folder, ".answers", "*")); len(got) != want {
			t.Fatalf("the reader has whole answers for %d runs, want %d", len(got), want)
		}
	}
	for number := range 4 {
		m.recordRun(writer.Folder, 2, number)
	}
	if change := m.push(writer); change.Added != 4 {
		t.Errorf("pushed %d runs, want 4", change.Added)
	}
	wantAnswers(4)

	// The newest run's answers stay whatever their size, and leave no room for others.
	answers, _ := filepath.Glob(filepath.Join(writer.Folder, ".answers", "*"))
	m.must(os.Truncate(answers[3], 6_000_000))
	if pruned, err := history.Prune(writer.Folder, 3, nil); err != nil || pruned.Kept != 3 || pruned.Removed != 1 {
		t.Fatalf("got %+v, %v", pruned, err)
	}
	wantAnswers(1)
	reader = m.job()
	wantAnswers(1)
}
