package dashboard

import (
	"fmt"
	"testing"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/report/browsertest"
)

func TestTheGridBlamesOnlyARunThatFailed(t *testing.T) {
	onBranch(t, "main")
	s := newSuite(t, "refund", "window")
	for run, answer := range []string{"ok", "ok", "ok", "ok", "no", "ok", "no", "no", "no"} {
		t.Setenv("GITHUB_SHA", fmt.Sprint("commit", run+1))
		s.record(map[string]string{"refund": answer, "window": answer})
	}
	runs, grid, tab := s.runs(), start(t, s.dir)+"projects/1/grid", browsertest.Start(t)
	tab.Run(t, "after a fix that did not last, and an undo", func(t *testing.T, tab *browsertest.Tab) {
		tab.Open(grid)
		tab.Expect(visible(".since")+"[0]", `between commit "commit6" and commit "commit7"`)
		tab.Follow(".since a")
		tab.Await("Run 7")

		_, err := history.Undo(s.history(), runs[6].ID)
		must(t, err)
		tab.Open(grid)
		tab.Expect(visible(".since")+"[0]", `between commit "commit6" and commit "commit8"`)
	})
}

func TestTheFrontPageCountsOpenBreaks(t *testing.T) {
	onBranch(t, "main")
	s := newSuite(t, "refund", "window")
	for _, answer := range []string{"ok", "ok", "ok", "no", "no"} {
		s.record(map[string]string{"refund": answer, "window": answer})
	}
	expectPage(t, start(t, s.dir), "2 open breaks: since ", "c0ffee1", "!damage")
}
