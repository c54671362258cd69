package git

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/argate/argate/internal/text/lazyregexp"
)

const (
	// mostCommits bounds the walk, so that its cost does not grow with the repository.
	mostCommits = "2000"
	// mostFetched is lower, since a remote that cannot filter sends those commits' files too.
	mostFetched = "200"
)

var objectName = lazyregexp.New(`^[0-9a-f]{40}([0-9a-f]{24})?$`)

// IsCommitID reports whether text is a full object name, the only form that an [Ancestry] knows.
func IsCommitID(text string) bool { return objectName.MatchString(text) }

// An Ancestry is a commit and those that it descends from, as far as the checkout shows them.
type Ancestry struct {
	checkout Checkout
	tip      string
	// parents has an entry for each commit. That is nil for one that is known only as
	// another's parent, as at the edge of a shallow clone.
	parents   map[string][]string
	committed map[string]time.Time
}

// AncestryOf asks git once. It returns nil if git does not know the commit.
// Fetched is from [Scratch.FetchLog], or empty. It adds what a shallow clone lacks.
func (c Checkout) AncestryOf(commit, fetched string) *Ancestry {
	if !IsCommitID(commit) {
		return nil
	}
	log := c.label(logOf(commit)...)
	if log == "" {
		return nil
	}
	if strings.HasPrefix(fetched, "commit "+commit) {
		log += "\n" + fetched
	}
	a := &Ancestry{checkout: c, tip: commit, parents: map[string][]string{}, committed: map[string]time.Time{}}
	child := ""
	for line := range strings.Lines(log) {
		switch key, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); key {
		case "commit":
			child = rest
			a.parents[child] = []string{}
		case "parent":
			a.parents[child] = append(a.parents[child], rest)
			if !a.Has(rest) {
				a.parents[rest] = nil
			}
		case "committer":
			a.committed[child] = timeOfSignature(rest)
		}
	}
	return a
}

// logOf asks for the raw format, which names a commit's parents even where a shallow clone lacks them.
func logOf(commit string) []string {
	return []string{"rev-list", "--pretty=raw", "--max-count=" + mostCommits, commit, "--"}
}

// FetchLog asks the remote for a commit's latest ancestors, without their files.
func (s *Scratch) FetchLog(ctx context.Context, commit string) (string, error) {
	if err := s.fetch(ctx, commit, "--depth="+mostFetched, "--filter=tree:0"); err != nil {
		return "", err
	}
	return s.Output(ctx, logOf(commit)...)
}

// Committed returns when the tip was made.
func (a *Ancestry) Committed() time.Time { return a.committed[a.tip] }

// Edge returns when the newest commit with an unseen parent was made, so that no hidden
// ancestor is newer unless a clock was wrong. It is zero if the ancestry is complete.
func (a *Ancestry) Edge() (newest time.Time) {
	isUnseen := func(commit string) bool { return a.parents[commit] == nil }
	for commit, parents := range a.parents {
		if at := a.committed[commit]; at.After(newest) && slices.ContainsFunc(parents, isUnseen) {
			newest = at
		}
	}
	return newest
}

// Has reports whether a commit is known to be the tip or an ancestor of it.
func (a *Ancestry) Has(commit string) bool {
	_, ok := a.parents[commit]
	return ok
}

// IsComplete reports whether a commit that it lacks is certainly no ancestor.
func (a *Ancestry) IsComplete() bool { return a.EndsAt(nil) }

// EndsAt reports whether every path back from the tip meets one of some commits, or
// a root, before it leaves the checkout. No later commit of their branch is then hidden.
// A merge of one of them ends the path: its other side is taken to hold no later one.
func (a *Ancestry) EndsAt(commits map[string]bool) bool {
	isEnd := func(commit string) bool { return commits[commit] }
	seen := map[string]bool{}
	for queue := []string{a.tip}; len(queue) > 0; queue = queue[1:] {
		commit, parents := queue[0], a.parents[queue[0]]
		if seen[commit] || isEnd(commit) || slices.ContainsFunc(parents, isEnd) {
			continue
		}
		if parents == nil {
			return false
		}
		seen[commit], queue = true, append(queue, parents...)
	}
	return true
}

// Lacks reports whether git can show that a commit of the same project is no ancestor. It asks git once.
func (a *Ancestry) Lacks(commit string) bool {
	if !IsCommitID(commit) {
		return false
	}
	base := a.checkout.label("merge-base", a.tip, commit)
	return base != "" && base != commit
}
