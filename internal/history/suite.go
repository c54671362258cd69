package history

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// ErrOtherSuite says that a history holds runs, and none of the suite at hand.
var ErrOtherSuite = errors.New("the history holds only another suite's runs")

// A Suite says whose run a file holds.
type Suite struct {
	// Name is the spec's name, or else Spec. A file holds it only in the first case.
	Name string `json:"name,omitzero"`
	// Spec is as in [Lineage].
	Spec    string `json:"spec,omitzero"`
	Variant string `json:"variant,omitzero"`
}

// hasSuite also says that the run's file holds a memory.
func (h Head) hasSuite() bool { return h.Suite != nil }

// NamesSpec reports whether the text of a run's file says which spec it is of.
func NamesSpec(text []byte) bool {
	var stored struct {
		Suite Suite `json:"suite"`
	}
	return json.Unmarshal(text, &stored, anyText) == nil && stored.Suite.Spec != ""
}

// ofSpec returns the runs of a spec that count on l's branch, after those that it took
// along when it moved. Runs that name no suite are among them: their cases decide when they are read.
func (l Lineage) ofSpec(all []Head, spec string) []Head {
	runs := l.onBranch(filter(all, func(run Head) bool { return run.Suite == nil || run.Suite.Spec == spec }))
	first := slices.IndexFunc(runs, Head.hasSuite)
	if first < 0 {
		return runs
	}
	earlier := all[:slices.IndexFunc(all, func(run Head) bool { return run.File == runs[first].File })]
	at := lastIndex(earlier, func(run Head) bool { return run.ID == runs[first].Follows })
	if at < 0 || all[at].Suite == nil || all[at].Suite.Spec == spec {
		return runs
	}
	return slices.Concat(l.ofSpec(all[:at+1], all[at].Suite.Spec), runs[first:])
}

// ofSuite returns the runs of l's spec or, if it has none, those from before it moved. The
// path comes first, since a name may be a label that was edited, or that a copy shares.
func (l Lineage) ofSuite(dir string, all []Head) ([]Head, error) {
	own := l.ofSpec(all, l.Spec)
	if slices.ContainsFunc(own, Head.hasSuite) {
		return own, nil
	}
	var found []Head // the newest run of each spec that this one may have been
	var runsOfFound []Head
	for _, newest := range l.formerSpecs(all) {
		runs := l.ofSpec(all, newest.Suite.Spec)
		switch first := slices.IndexFunc(runsOfFound, Head.hasSuite); {
		case !slices.ContainsFunc(runs, Head.hasSuite):
		case l.Name != "" && newest.Suite.Spec == l.Name:
			return runs, nil
		case first >= 0 && runsOfFound[first].Follows != "" && runsOfFound[first].Timestamp > newest.Timestamp,
			slices.ContainsFunc(runsOfFound, func(run Head) bool { return run.File == newest.File }):
			// It is an earlier place of the one that was found.
		case l.Name != "" && newest.Suite.Name == l.Name, l.mayBeOf(newest):
			found, runsOfFound = append(found, newest), runs
		}
	}
	switch len(found) {
	case 0:
		return own, nil
	case 1:
		return runsOfFound, nil
	}
	a, b := problem.Quote(found[0].Suite.Spec), problem.Quote(found[1].Suite.Spec)
	return nil, errors.Join(ErrOtherSuite,
		problem.At(dir, 0, "this suite may have been %s or %s, which are both gone; "+
			"put its former path in the spec as name, or start it afresh with --accept", a, b))
}

// formerSpecs returns the newest run of each spec that is gone, newest first. If
// some bear l's name, it returns only those. A run with no spec may be of any.
func (l Lineage) formerSpecs(all []Head) (newest []Head) {
	seen := map[string]bool{l.Spec: true}
	for _, run := range slices.Backward(all) {
		if run.Suite == nil || seen[run.Suite.Spec] {
			continue
		}
		seen[run.Suite.Spec] = true
		if l.Spec == "" || run.Suite.Spec == "" || files.IsMissing(filepath.Join(l.Root, run.Suite.Spec)) {
			newest = append(newest, run)
		}
	}
	named := filter(newest, func(run Head) bool { return run.Suite.Name == l.Name || run.Suite.Spec == l.Name })
	if l.Name != "" && len(named) > 0 {
		return named
	}
	return newest
}

// mayBeOf takes a damaged run too, so that the runs before it are not lost.
func (l Lineage) mayBeOf(head Head) bool {
	run, err := Read(head.File)
	return err != nil || l.sharesCases(run)
}

// sharesCases reports whether a run has half of the cases, counted in the smaller of the two suites.
func (l Lineage) sharesCases(run *Run) bool {
	ours, shared := make(map[string]bool, len(l.CaseIDs)), 0
	for _, id := range l.CaseIDs {
		ours[spec.Key(id)] = true
	}
	for i := range run.Cases {
		if ours[spec.Key(run.Cases[i].ID)] {
			shared++
		}
	}
	return 2*shared >= min(len(ours), len(run.Cases))
}

// CaseIDs lists a run's cases.
func CaseIDs(e *scoring.Evaluation) []string {
	ids := make([]string, len(e.Cases))
	for i := range e.Cases {
		ids[i] = e.Cases[i].ID
	}
	return ids
}
