package history

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/argate/argate/internal/system/git"
)

// LogFile is where a folder holds what [git.Scratch.FetchLog] said, for a checkout that [Lineage.IsTooShallow].
const LogFile = ".ancestry"

// IsTooShallow reports whether the checkout ends before it shows which of a folder's runs l.Commit descends from.
func (l Lineage) IsTooShallow(dir string) bool {
	listing, err := List(dir)
	if err != nil {
		return false
	}
	runs := l.onBranch(listing.Runs)
	if !namesOtherCommit(runs, l.Commit) {
		return false
	}
	ancestry := l.Checkout.AncestryOf(l.Commit, "")
	isHidden := func(runs []Head) bool { return len(runs) > 0 && !ancestry.EndsAt(commitsOf(runs)) }
	own, base := l.ownAndBase(runs)
	return ancestry != nil && (isHidden(own) || isHidden(base))
}

// ownAndBase splits the runs of known commits into those of l's branch and the others.
func (l Lineage) ownAndBase(runs []Head) (own, base []Head) {
	runs = filter(runs, Head.hasCommit)
	return filter(runs, func(run Head) bool { return run.Branch == l.Branch }),
		filter(runs, func(run Head) bool { return run.Branch != l.Branch })
}

func (h Head) hasCommit() bool { return git.IsCommitID(h.Commit) }

func namesOtherCommit(runs []Head, commit string) bool {
	return slices.ContainsFunc(runs, func(run Head) bool { return run.Commit != commit && run.hasCommit() })
}

func commitsOf(runs []Head) map[string]bool {
	commits := map[string]bool{}
	for _, run := range runs {
		commits[run.Commit] = true
	}
	return commits
}

// descended drops the runs of commits that git shows l.Commit not to descend from. If
// that is all of them, the oldest commit's stay.
func (l Lineage) descended(dir string, runs []Head) (kept []Head, warnings []string) {
	if !namesOtherCommit(runs, l.Commit) {
		return runs, nil
	}
	fetched, _ := os.ReadFile(filepath.Join(dir, LogFile)) // Most folders have none.
	ancestry := l.Checkout.AncestryOf(l.Commit, string(fetched))
	if ancestry == nil {
		return runs, nil
	}
	isAncestor := func(run Head) bool { return ancestry.Has(run.Commit) }
	known := filter(runs, Head.hasCommit)
	later := known
	if !ancestry.IsComplete() || !slices.ContainsFunc(known, isAncestor) {
		own, base := l.ownAndBase(runs)
		if len(base) == 0 || slices.ContainsFunc(base, isAncestor) || !ancestry.Lacks(base[0].Commit) {
			base = laterThan(ancestry, ancestry.Edge(), base)
		}
		// Its own branch goes by the commit's date, so that it keeps its runs when its past is rewritten.
		later = slices.Concat(laterThan(ancestry, ancestry.Committed(), own), base)
	}
	dropped := commitsOf(filter(later, func(run Head) bool { return !isAncestor(run) }))
	// A prune keeps some old runs for other reasons. They say little of a commit in the gap that follows them.
	last := lastIndex(known, func(run Head) bool { return !dropped[run.Commit] })
	if next := last + 1; last < 0 || next < len(known) && known[next].followsPruned &&
		known[next].Branch == known[last].Branch && known[last].Commit != l.Commit {
		delete(dropped, known[next].Commit)
		warnings = append(warnings, "this branch is older than every kept run, so it is compared with the oldest; "+
			"merge the trunk into it, or raise --keep")
	}
	return filter(runs, func(run Head) bool { return !dropped[run.Commit] }), warnings
}

// laterThan returns the runs of one branch that follow the last which may be an ancestor. Older
// ones may lie beyond a shallow clone's edge. Where parents cannot tell, a commit's date does.
func laterThan(ancestry *git.Ancestry, latest time.Time, runs []Head) []Head {
	last := lastIndex(runs, func(run Head) bool { return ancestry.Has(run.Commit) })
	if last < 0 || !ancestry.EndsAt(commitsOf(runs)) {
		isOldEnough := func(run Head) bool { return latest.IsZero() || !run.committed.After(latest) }
		last = max(last, lastIndex(runs, isOldEnough))
	}
	return runs[last+1:]
}
