package remote

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/text/safetext"
)

// witnessRef names the ref that tells a lost history from one that never was. It is no
// branch or tag, so it outlives a clean-up of those, starts no build, and is not cloned.
func (s *Store) witnessRef() string {
	return fmt.Sprintf("refs/argate/witness/%.8x", sha256.Sum256([]byte(s.Branch+":"+s.place)))
}

func (s *Store) hasWitness(ctx context.Context) (bool, error) {
	listed, err := s.scratch.Contact(ctx, "ls-remote", git.ScratchRemote, s.witnessRef())
	return listed != "", err
}

// leaveWitness only warns, since the runs are on the branch by now.
func (s *Store) leaveWitness(ctx context.Context) (warnings []string) {
	if has, _ := s.hasWitness(ctx); has {
		return nil
	}
	// The commit is empty, so that it keeps no deleted answer alive, and the same for every job.
	ref := s.witnessRef()
	commit := "commit " + ref + "\ncommitter argate <argate@localhost> 1000000000 +0000\n" +
		"data <<END\nNote that argate has pushed a history [skip ci]\nEND\n"
	err := s.scratch.Run(ctx, strings.NewReader(commit), nil, "fast-import", "--quiet", "--force")
	if err == nil {
		_, err = s.scratch.Contact(ctx, "push", "--progress", git.ScratchRemote, ref+":"+ref)
	}
	if err == nil {
		return nil
	}
	if has, _ := s.hasWitness(ctx); has { // Another job was first.
		return nil
	}
	return []string{fmt.Sprintf("cannot push %s, so a lost history would pass for a first run: %v; "+
		"let the job push that ref, or give the gate --require-baseline", ref, err)}
}

// fetchUnlessLost is fetch, but refuses a tip that lacks a history which was once pushed.
func (s *Store) fetchUnlessLost(ctx context.Context) (*tip, error) {
	t, err := s.fetch(ctx)
	if err != nil || t.hasHistory() {
		return t, err
	}
	switch has, err := s.hasWitness(ctx); {
	case err != nil:
		return nil, fmt.Errorf("cannot tell whether %s ever held this history: %w; pull again", s, err)
	case !has:
		return t, nil
	}
	// Another job may have made the first push just now.
	if t, err = s.fetch(ctx); err != nil || t.hasHistory() {
		return t, err
	}
	return nil, fmt.Errorf("the history of %s is gone from %s, so this is not a first run; "+
		"restore the branch, or run argate history push where the folder still has its runs\n"+
		"to start again with no baseline, run: %s", s.place, s,
		safetext.Command("git", "push", git.WithoutCredentials(s.Remote), "--delete", s.witnessRef()))
}
