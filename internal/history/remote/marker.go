package remote

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/text/safetext"
)

// markerRefs name the ref that tells a lost history from one that never was, best first. None is a
// branch, so it outlives a clean-up of those. The tag, which clones get, is for a remote that takes nothing else.
func (s *Store) markerRefs() []string {
	id := fmt.Sprintf("%.8x", sha256.Sum256([]byte(s.Branch+":"+s.place)))
	return []string{"refs/argate/marker/" + id, "refs/notes/argate-marker-" + id, "refs/tags/argate-marker-" + id}
}

// markers returns those that the remote has.
func (s *Store) markers(ctx context.Context) ([]string, error) {
	listed, err := s.scratch.Contact(ctx, append([]string{"ls-remote", git.ScratchRemote}, s.markerRefs()...)...)
	return slices.DeleteFunc(s.markerRefs(), func(ref string) bool { return !strings.Contains(listed, ref) }), err
}

// leaveMarker only warns, since the runs are on the branch by now.
func (s *Store) leaveMarker(ctx context.Context) (warnings []string) {
	isLeft := func() bool { // It may be another job's.
		refs, _ := s.markers(ctx)
		return len(refs) > 0
	}
	if isLeft() {
		return nil
	}
	var err error
	for _, ref := range s.markerRefs() {
		if err = s.pushEmptyCommit(ctx, ref); err == nil || isLeft() {
			return nil
		}
		if !strings.Contains(err.Error(), "[remote rejected]") {
			break
		}
	}
	return []string{fmt.Sprintf("cannot push %s, so a lost history would pass for a first run: %v; "+
		"let the job push that ref, or give the gate --require-baseline", s.markerRefs()[0], err)}
}

// pushEmptyCommit pushes one that keeps no deleted answer alive, and is the same for every job.
func (s *Store) pushEmptyCommit(ctx context.Context, ref string) error {
	commit := "commit " + ref + "\ncommitter argate <argate@localhost> 1000000000 +0000\n" +
		"data <<END\nNote that argate has pushed a history [skip ci]\nEND\n"
	if err := s.scratch.Run(ctx, strings.NewReader(commit), nil, "fast-import", "--quiet", "--force"); err != nil {
		return err
	}
	_, err := s.scratch.Contact(ctx, "push", "--progress", git.ScratchRemote, ref+":"+ref)
	return err
}

// fetchUnlessLost is fetch, but refuses a tip that lacks a history which was once pushed.
func (s *Store) fetchUnlessLost(ctx context.Context) (*tip, error) {
	t, err := s.fetch(ctx)
	if err != nil || t.hasHistory() {
		return t, err
	}
	refs, err := s.markers(ctx)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot tell whether %s ever held this history: %w; pull again", s, err)
	case len(refs) == 0:
		return t, nil
	}
	// Another job may have made the first push just now.
	if t, err = s.fetch(ctx); err != nil || t.hasHistory() {
		return t, err
	}
	return nil, fmt.Errorf("the history of %s is gone from %s, so this is not a first run; "+
		"restore the branch, or run argate history push where the folder still has its runs\n"+
		"to start again with no baseline, run: %s", s.place, s,
		safetext.Command(append([]string{"git", "push", git.WithoutCredentials(s.Remote), "--delete"}, refs...)...))
}
