package history

import (
	"cmp"
	"slices"

	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/text/problem"
)

// runsToReplace is how many runs in a row replace a variant that was recorded beside
// another. Two may be the same job's, in two pipelines.
const runsToReplace = 3

// usualTrunks are taken to be the branch that others are merged into.
var usualTrunks = []string{"main", "master"}

// A Lineage says what a new run is of, and so which runs count for it: see "Which runs count" in
// docs/reference/history.md. The zero Lineage takes the trunk's runs of the suite that recorded last.
type Lineage struct {
	// Spec is the spec's path from Root, with forward slashes. It is empty when there is no spec.
	Spec, Root string
	// Name is empty unless the spec states one.
	Name, Variant string
	// CaseIDs are all of the suite's cases, whatever the filter.
	CaseIDs []string
	// Commit and Branch are where the run is made, and Trunks are where that is to be merged, if known.
	Commit, Branch string
	Trunks         []string
	// Checkout knows Commit.
	Checkout git.Checkout
}

// Ancestry returns the last of some runs, after those of its suite, variant and
// branch that come before it. Runs are oldest first. It does not ask git.
func Ancestry(runs []Head) []Head { return lineageOf(runs[len(runs)-1], runs) }

// lineageOf returns those of some runs that are of one run's suite, variant and branch.
func lineageOf(run Head, runs []Head) []Head {
	l := Lineage{Commit: run.Commit, Branch: run.Branch}
	if run.Suite == nil {
		return l.onBranch(runs)
	}
	return ofVariant(l.ofSpec(runs, run.Suite.Spec), run.Suite.Variant)
}

func (h Head) isInGit() bool { return h.Branch != "" || h.Commit != "" }

// onBranch keeps the runs of a suite that count by the name of their branch.
func (l Lineage) onBranch(runs []Head) []Head {
	trunks := slices.Concat(usualTrunks, l.Trunks)
	isOnTrunk := func(run Head) bool { return slices.Contains(trunks, run.Branch) }
	if first := slices.IndexFunc(runs, Head.isInGit); first >= 0 && !slices.ContainsFunc(runs, isOnTrunk) {
		// The trunk has another name, and recorded first. On a trunk, that takes a long record: it was renamed.
		const runsOfFormerTrunk = 10
		onFirst := filter(runs, func(run Head) bool { return run.Branch == runs[first].Branch })
		if !slices.Contains(trunks, l.Branch) || len(onFirst) >= runsOfFormerTrunk {
			trunks = append(trunks, runs[first].Branch)
		}
	}
	// Some CI systems build even the trunk on a detached HEAD.
	takesDetached := !slices.ContainsFunc(runs, isOnTrunk) || l.Branch == "" && l.Commit != ""
	return filter(runs, func(run Head) bool {
		if run.Branch == "" {
			return run.Commit == "" || takesDetached || isOnTrunk(run)
		}
		return run.Branch == l.Branch || isOnTrunk(run)
	})
}

// variantInService returns l.Variant, unless that is new or has been replaced. Then it
// is the variant that recorded last. Variants that run on the same commits are side by side.
func (l Lineage) variantInService(runs []Head) (variant string, warnings []string) {
	if runs = filter(runs, Head.hasSuite); len(runs) == 0 {
		return l.Variant, nil
	}
	last := lastIndex(runs, func(run Head) bool { return run.Suite.Variant == l.Variant })
	if last < 0 {
		return newestVariant(runs), nil
	}
	then := runs[last].Commit
	wasBeside, isBeside := runs[last].wasBeside || l.anotherRanOn(then, runs), l.anotherRanOn(l.Commit, runs)
	since, lag := map[string]int{}, 0
	for _, run := range runs[last+1:] {
		if !run.isOfCommit(then) { // To replace a variant takes a change.
			since[run.Suite.Variant]++
			lag = max(lag, since[run.Suite.Variant])
		}
	}
	isOccasional := wasBeside && isBeside && then != l.Commit // As a nightly job is.
	if lag == 0 || isOccasional || (wasBeside || isBeside) && lag < runsToReplace {
		return l.Variant, nil
	}
	newest := newestVariant(runs)
	return newest, []string{"the variant " + problem.Quote(newest) + " has replaced " + problem.Quote(l.Variant) +
		" in the history, so this run is compared with the runs of " + problem.Quote(newest)}
}

// isOfCommit is false for a run of edits to the commit, and for one outside git.
func (h Head) isOfCommit(commit string) bool {
	return h.Commit == commit && commit != "" && !h.uncommitted
}

func (l Lineage) anotherRanOn(commit string, runs []Head) bool {
	return slices.ContainsFunc(runs, func(run Head) bool {
		return run.hasSuite() && run.Suite.Variant != l.Variant && run.Commit == commit
	})
}

// newestVariant does not let the order of their jobs decide among variants that ran side by side. It takes
// the one that ran on most of the latest commits, and then the best.
func newestVariant(runs []Head) string {
	newest := runs[len(runs)-1]
	commits, ranOn := map[string]bool{}, map[string]map[string]bool{}
	var rivals []Head
	for _, run := range slices.Backward(runs) {
		if commits[run.Commit] = true; len(commits) > runsToReplace || !run.isOfCommit(run.Commit) {
			break
		}
		if ranOn[run.Suite.Variant] == nil {
			ranOn[run.Suite.Variant] = map[string]bool{}
			if run.Commit == newest.Commit {
				rivals = append(rivals, run)
			}
		}
		ranOn[run.Suite.Variant][run.Commit] = true
	}
	return slices.MaxFunc(append(rivals, newest), func(a, b Head) int {
		return cmp.Or(len(ranOn[a.Suite.Variant])-len(ranOn[b.Suite.Variant]), cmp.Compare(a.PassRate, b.PassRate))
	}).Suite.Variant
}

func ofVariant(runs []Head, variant string) []Head {
	return filter(runs, func(run Head) bool { return run.Suite == nil || run.Suite.Variant == variant })
}

func filter(runs []Head, keep func(Head) bool) []Head {
	return slices.DeleteFunc(slices.Clone(runs), func(run Head) bool { return !keep(run) })
}

func lastIndex(runs []Head, matches func(Head) bool) int {
	at := len(runs) - 1
	for at >= 0 && !matches(runs[at]) {
		at--
	}
	return at
}
