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

func (h Head) isOf(spec string) bool { return h.hasSuite() && h.Suite.Spec == spec }

// statesMoves is false for a run of format 1.1, in which a copy of a spec followed the original's runs too.
func (h Head) statesMoves() bool { return h.remembers > 0 }

// NamesSpec reports whether the text of a run's file says which spec it is of.
func NamesSpec(text []byte) bool {
	var stored struct {
		Suite Suite `json:"suite"`
	}
	return json.Unmarshal(text, &stored, anyText) == nil && stored.Suite.Spec != ""
}

// MayHaveRunsElsewhere reports whether a folder lacks some runs that its own follow, or
// all those of specFile or of a spec beside it. Such a spec may have moved here.
func MayHaveRunsElsewhere(dir, specFile string) bool {
	listing, err := List(dir)
	if err != nil || len(listing.Runs) == 0 {
		return true
	}
	removed, _ := ReadRemoved(dir) // List has read it too.
	isHere := map[string]bool{"": true}
	for _, run := range listing.Runs {
		isHere[run.ID] = true
	}
	followsAnother := func(run Head) bool { return !isHere[run.Follows] && !removed.Has(run.Follows+".json") }
	lacksRuns := func(file string) bool {
		_, path := files.Locate(file)
		if slices.ContainsFunc(listing.Runs, func(run Head) bool { return run.isOf(path) }) {
			return false
		}
		s, err := spec.Load(file)
		return err == nil && (file == specFile || len(s.Cases) > 0)
	}
	beside, _ := files.Glob(filepath.Dir(filepath.Dir(dir)), "*.{yaml,yml}") // The pattern is valid.
	return slices.ContainsFunc(listing.Runs, followsAnother) || slices.ContainsFunc(append(beside, specFile), lacksRuns)
}

// ofSpec returns the runs of a spec that count on l's branch, with those from its former paths. A run
// that follows another spec's shows a move. Runs that name no suite are among them: their cases decide
// when they are read.
func (l Lineage) ofSpec(all []Head, spec string) []Head {
	leftAt := map[string]string{} // The timestamp by which the suite had left each former path.
	isOwn := func(run Head) bool {
		return run.Suite == nil || run.Suite.Spec == spec || run.Timestamp < leftAt[run.Suite.Spec]
	}
	for {
		runs, specOf, hasMore := l.onBranch(filter(all, isOwn)), map[string]string{}, false
		for _, run := range all {
			if !isOwn(run) {
				specOf[run.ID] = run.Suite.Spec
			}
		}
		first := slices.IndexFunc(runs, Head.hasSuite)
		for i, run := range runs {
			former, followsOther := specOf[run.Follows]
			if followsOther && (i == first || run.statesMoves()) && run.Timestamp > leftAt[former] {
				leftAt[former], hasMore = run.Timestamp, true
			}
		}
		if !hasMore {
			return runs
		}
	}
}

// withOtherSpecs puts the runs that other specs made elsewhere among a folder's, each in its time.
func (l Lineage) withOtherSpecs(runs, elsewhere []Head) (all []Head) {
	isHere := map[string]bool{}
	for _, run := range runs {
		isHere[run.ID] = true
	}
	for _, other := range elsewhere {
		if !other.hasSuite() || other.Suite.Spec == "" || other.Suite.Spec == l.Spec || isHere[other.ID] {
			continue
		}
		for len(runs) > 0 && runs[0].Timestamp < other.Timestamp {
			all, runs = append(all, runs[0]), runs[1:]
		}
		all = append(all, other)
	}
	return append(all, runs...)
}

// ofSuite returns the runs of l's spec or, if it has none, those from before it moved. The
// path comes first, since a name may be a label that was edited, or that a copy shares.
func (l Lineage) ofSuite(dir string, all []Head) ([]Head, error) {
	own := l.ofSpec(all, l.Spec)
	if last := lastIndex(own, Head.hasSuite); last >= 0 {
		return l.afterReturn(all, own, own[last]), nil
	}
	var found []Head // the newest run of each spec that this one may have been
	var runsOfFound []Head
	for _, newest := range l.formerSpecs(all) {
		runs := l.ofSpec(withoutSuccessors(all, newest), newest.Suite.Spec)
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

// withoutSuccessors drops the runs that other suites made at a run's path after it.
func withoutSuccessors(all []Head, last Head) []Head {
	end := 1 + slices.IndexFunc(all, func(run Head) bool { return run.File == last.File })
	return slices.Concat(all[:end], filter(all[end:], func(run Head) bool { return !run.isOf(last.Suite.Spec) }))
}

// afterReturn adds the runs that a spec made under another path, if it has moved back since.
func (l Lineage) afterReturn(all, own []Head, last Head) []Head {
	isLast := func(run Head) bool { return run.ID == last.ID }
	isMove := func(run Head) bool { return run.Follows == last.ID && run.statesMoves() && !run.isOf(l.Spec) }
	if !slices.ContainsFunc(all, isMove) {
		return own
	}
	for _, newest := range l.formerSpecs(all) {
		if runs := l.ofSpec(all, newest.Suite.Spec); slices.ContainsFunc(runs, isLast) && len(runs) > len(own) {
			return runs
		}
	}
	return own
}

// hasLeft reports whether a run's spec is gone from its path, which another suite may have taken.
func (l Lineage) hasLeft(run Head) bool {
	path := filepath.Join(l.Root, run.Suite.Spec)
	now, err := spec.Load(path)
	switch {
	case err != nil:
		return files.IsMissing(path)
	case now.Name != "" && now.Name == run.Suite.Name:
		return false
	case !now.ListsAllCases():
		return l.Name == run.Suite.Name
	}
	return !Lineage{CaseIDs: now.CaseIDs()}.mayBeOf(run)
}

// formerSpecs returns the newest run of each spec that is gone, newest first. If
// some bear l's name, it returns only those. A run with no spec may be of any.
func (l Lineage) formerSpecs(all []Head) (newest []Head) {
	isDone, isSeen := map[string]bool{l.Spec: true}, map[string]bool{}
	for _, run := range slices.Backward(all) {
		if run.Suite == nil || isDone[run.Suite.Spec] {
			continue
		}
		spec := run.Suite.Spec
		if !isSeen[spec] && (l.Spec == "" || spec == "" || l.hasLeft(run)) {
			newest, isDone[spec] = append(newest, run), true
		}
		// The first run of a suite that takes another's path is held, or accepted.
		isSeen[spec] = run.Verdict != scoring.Hold && !run.Accepted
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
