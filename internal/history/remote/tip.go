package remote

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/argate/argate/internal/history"
)

const (
	fetchedRef = "refs/argate/fetched"
	// markerFile tells a history's branch from one that holds code.
	markerFile = "ARGATE-HISTORY.md"
	markerText = "This branch holds the runs that `argate history push` records. Do not merge it.\n"
)

// A tip is what the branch's latest commit holds at the store's place.
type tip struct {
	// commit is empty when there is no such branch.
	commit string
	// files maps the name of each run, and of its whole answers and recordings, to a blob.
	files map[string]string
	// elsewhere does the same for the runs of other places, by their paths on the branch.
	elsewhere map[string]string
	removed   history.Removed
}

// hasHistory is also true once every run has been undone.
func (t *tip) hasHistory() bool { return len(t.files)+len(t.removed) > 0 }

// fetch takes the latest commit alone, so its cost does not grow with the branch's past.
func (s *Store) fetch(ctx context.Context) (*tip, error) {
	t := &tip{files: map[string]string{}, elsewhere: map[string]string{}, removed: history.Removed{}}
	err := s.scratch.Fetch(ctx, "+refs/heads/"+s.Branch+":"+fetchedRef)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && strings.Contains(err.Error(), "couldn't find remote ref"):
		return t, nil
	case err != nil:
		return nil, fmt.Errorf("cannot fetch %s: %w; check the remote's address, the network, "+
			"and that the job may read the repository", s, err)
	}
	if t.commit, err = s.scratch.Output(ctx, "rev-parse", "--verify", fetchedRef); err != nil {
		return nil, err
	}
	if err := s.list(ctx, t); err != nil {
		return nil, err
	}
	return t, nil
}

// list leaves out links, folders, and names that could lead out of the folder.
func (s *Store) list(ctx context.Context, t *tip) error {
	entries, err := s.scratch.Output(ctx, "ls-tree", "-r", "-z", "--full-tree", t.commit)
	if err != nil {
		return err
	}
	isHistory := false
	for entry := range strings.SplitSeq(entries, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		isHistory = isHistory || path == markerFile
		name, isHere := strings.CutPrefix(path, s.place+"/")
		_, blob, _ := strings.Cut(about, " blob ")
		switch {
		case !strings.HasPrefix(about, "100"), filepath.Base(path) == vercelFile:
			continue
		case isHere && history.IsStoredName(name):
			t.files[name] = blob
		case filepath.IsLocal(path) && history.IsRunName(filepath.Base(path)):
			t.elsewhere[path] = blob
		}
		if isHere && name == history.RemovedFile {
			text, err := s.scratch.Output(ctx, "cat-file", "blob", blob)
			if err != nil {
				return err
			}
			t.removed = history.ParseRemoved(text)
		}
	}
	if !isHistory {
		return fmt.Errorf("%s is not a history, since it lacks %s; give --branch a name that is not in use", s,
			markerFile)
	}
	return nil
}
