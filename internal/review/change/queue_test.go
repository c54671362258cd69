package change_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/reviewtest"
)

func TestAQueuedChangeIsReadApartFromThoseAheadOfIt(t *testing.T) {
	r := reviewtest.Repo(t, tree{"a": poem})
	r.Write("mine", "1\n")
	alone := r.Delivery().Fingerprint
	r.Remove("mine")
	r.Write("theirs", "2\n")
	ahead := r.Commit("Theirs")
	r.Write("mine", "1\n")
	r.Commit("Mine")

	event := filepath.Join(t.TempDir(), "event.json")
	t.Setenv("GITHUB_BASE_REF", "")
	t.Setenv("GITHUB_REF", "refs/heads/gh-readonly-queue/main/pr-7-"+ahead)
	t.Setenv("GITHUB_EVENT_PATH", event)
	equal(t, len(must(change.Read(t.Context(), change.Options{Dir: r.Dir})).Files), 2)
	equal(t, os.WriteFile(event, []byte(`{"merge_group": {"base_sha": "`+ahead+`"}}`), 0o666), nil)
	equal(t, must(change.Read(t.Context(), change.Options{Dir: r.Dir})).Fingerprint, alone)
}
