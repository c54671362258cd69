package history

import (
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/argate/argate/internal/history/memory"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/scoring"
)

const (
	// recentRuns is how far back a baseline looks for runs that a later file's
	// memory lacks, as when jobs recorded in parallel.
	recentRuns = 50
	sampleSize = 16
)

// usualTrunks are taken to be the branch that others are merged into.
var usualTrunks = []string{"main", "master"}

// A Suite says whose run a file holds.
type Suite struct {
	// Name is the spec's name, or else Spec.
	Name string `json:"name,omitzero"`
	// Spec is as in [Lineage].
	Spec    string `json:"spec,omitzero"`
	Variant string `json:"variant,omitzero"`
	// Sample holds the lowest digests of the case ids: a MinHash sketch, from
	// which two suites' overlap can be told without reading their cases.
	Sample memory.Checks `json:"sample"`
	// Definitions is the same of the cases with their inputs and checks.
	Definitions memory.Checks `json:"definitions,omitzero"`
}

func digestsOf(ids []string) memory.Checks {
	digests := make([]memory.Check, len(ids))
	for i, id := range ids {
		digests[i] = memory.CheckOf("id", memory.Key(id))
	}
	return memory.SetOf(digests)
}

func sampleOf(ids []string) memory.Checks {
	if len(ids) == 0 {
		return nil
	}
	digests := digestsOf(ids)
	return digests[:min(len(digests), sampleSize)]
}

// CaseIDs lists a run's cases.
func CaseIDs(e *scoring.Evaluation) []string {
	ids := make([]string, len(e.Cases))
	for i := range e.Cases {
		ids[i] = e.Cases[i].ID
	}
	return ids
}

// A Lineage selects the runs that a new run descends from: those of its suite,
// on its own branch or on a trunk. The zero Lineage takes the trunk's runs of
// the suite that recorded last.
type Lineage struct {
	// Spec is the spec's path from Root, with forward slashes. It is empty when there is no spec.
	Spec, Root string
	// Variant names the system. One that has recorded no run takes over from the others, as a change of model does.
	Variant string
	// CaseIDs are all of the suite's cases, whatever the filter.
	CaseIDs []string
	// Definitions has a text for each case that the spec lists, which changes with its id, input or checks.
	Definitions []string
	// Branch is where the run is made, and Trunks are where that is to be merged, as far as these are known.
	Branch string
	Trunks []string

	// definitions returns the digests of Definitions, which few runs need.
	definitions func() memory.Checks
}

// ancestors are the latest runs of a lineage.
type ancestors struct {
	*Listing
	dir string
	// others are the folder's entries that are not runs.
	others []string
	// The other runs that were listed.
	ofOtherSuites, ofOtherBranches []Head
	digests                        memory.Checks
}

// timedName matches the names that Record gives, which sort by time.
var timedName = regexp.MustCompile(`^\d{8}T\d{6}Z`)

// runsIn reads no more heads than it takes to find the recent runs, and window runs.
func (l Lineage) runsIn(dir string, window int) (*ancestors, error) {
	paths, others, err := runFiles(dir)
	if err != nil {
		return nil, err
	}
	var timed, untimed []string
	for _, path := range paths {
		if timedName.MatchString(filepath.Base(path)) {
			timed = append(timed, path)
		} else {
			untimed = append(untimed, path)
		}
	}
	digests := digestsOf(l.CaseIDs)
	l.definitions = sync.OnceValue(func() memory.Checks { return digestsOf(l.Definitions) })
	for count := recentRuns + 2; ; count *= 4 {
		first := max(0, len(timed)-count)
		if window == AllRuns {
			first = 0
		}
		for first > 0 && secondOf(timed[first-1]) == secondOf(timed[first]) {
			first--
		}
		a := &ancestors{Listing: list(slices.Concat(untimed, timed[first:])), dir: dir, others: others, digests: digests}
		l.narrow(a, first == 0)
		isOld := func(run Head) bool { return !timedName.MatchString(filepath.Base(run.File)) || run.isInFuture() }
		if first == 0 || len(slices.DeleteFunc(slices.Clone(a.Runs), isOld)) > max(recentRuns, window) && a.oldestNeeded(window) > 0 {
			return a, nil
		}
	}
}

func secondOf(path string) string { return timedName.FindString(filepath.Base(path)) }

// narrow leaves a.Runs only the runs of the lineage. isWhole says that all the folder is listed.
func (l Lineage) narrow(a *ancestors, isWhole bool) {
	if l.CaseIDs == nil && len(a.Runs) > 0 && a.Runs[len(a.Runs)-1].Suite != nil {
		newest := a.Runs[len(a.Runs)-1].Suite
		l.Spec, l.Variant = newest.Spec, newest.Variant
	}
	a.Runs, a.ofOtherSuites = partition(a.Runs, func(run Head) bool { return l.isOfSuite(run.Suite, a.digests) })

	trunks := slices.Concat(usualTrunks, l.Trunks)
	isOnTrunk := func(run Head) bool { return slices.Contains(trunks, run.Branch) }
	if isWhole && len(a.Runs) > 0 && !slices.ContainsFunc(a.Runs, isOnTrunk) {
		// The trunk has another name, and recorded first. On a trunk, that takes a long record: it was renamed.
		const runsOfFormerTrunk = 10
		first := a.Runs[0].Branch
		onFirst, _ := partition(a.Runs, func(run Head) bool { return run.Branch == first })
		if !slices.Contains(trunks, l.Branch) || len(onFirst) >= runsOfFormerTrunk {
			trunks = append(trunks, first)
		}
	}
	a.Runs, a.ofOtherBranches = partition(a.Runs, func(run Head) bool { return run.Branch == "" || run.Branch == l.Branch || isOnTrunk(run) })

	// Once a suite has recorded under its own name, its files remember what it took over.
	a.prefer(func(suite *Suite) bool { return suite.Spec == l.Spec })
	a.prefer(func(suite *Suite) bool { return suite.Variant == l.Variant })
}

// prefer drops the runs whose suite is not one's own, if any run's is.
func (a *ancestors) prefer(isOwn func(*Suite) bool) {
	if slices.ContainsFunc(a.Runs, func(run Head) bool { return run.Suite != nil && isOwn(run.Suite) }) {
		a.Runs = slices.DeleteFunc(a.Runs, func(run Head) bool { return run.Suite != nil && !isOwn(run.Suite) })
	}
}

// isOfSuite takes a run that does not say. Its cases are checked when it is read.
func (l Lineage) isOfSuite(suite *Suite, digests memory.Checks) bool {
	switch {
	case suite == nil:
		return true
	case l.CaseIDs == nil:
		return suite.Spec == l.Spec
	case suite.Spec == l.Spec:
		// A few cases may all lie beyond a large suite's sample, which then says nothing against them.
		isBeyond := len(suite.Sample) == sampleSize && len(digests) > 0 && digests[0] > suite.Sample[sampleSize-1]
		return isBeyond || len(suite.Sample.Within(digests)) > 0
	}
	isAnotherSpec := suite.Spec != "" && l.Spec != "" && !files.IsMissing(filepath.Join(l.Root, suite.Spec))
	if isAnotherSpec { // Only a copy takes its runs over.
		return len(suite.Definitions) > 0 && sharesMost(suite.Definitions, l.definitions())
	}
	return sharesMost(suite.Sample, digests) // The spec was moved.
}

func sharesMost(theirs, ours memory.Checks) bool {
	return 2*len(theirs.Within(ours)) >= max(1, min(len(theirs), len(ours)))
}

func partition(runs []Head, keep func(Head) bool) (kept, others []Head) {
	for _, run := range runs {
		if keep(run) {
			kept = append(kept, run)
		} else {
			others = append(others, run)
		}
	}
	return kept, others
}
