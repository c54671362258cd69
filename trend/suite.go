package trend

import (
	"slices"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/system/files"
)

// SuiteOf returns the suite of the spec in a file, and whether the folder has a
// run of it on the trunk. It goes by the file's path, and does not read it.
func (h *History) SuiteOf(specFile string) (suite string, isOnTrunk bool) {
	_, path := files.Locate(specFile)
	all := h.allRuns()
	suite, isTrunk := suiteCalled(path, all), onTrunk(all)
	return suite, slices.ContainsFunc(all, func(r Run) bool { return r.suite == suite && isTrunk(r) })
}

// suiteCalled takes a suite's name, or a path that its spec has had.
func suiteCalled(name string, runs []Run) string {
	for _, r := range slices.Backward(runs) {
		if name != "" && (r.suite == name || r.spec == name) {
			return r.suite
		}
	}
	return name
}

// nameSuites gives each run the name that its suite now has on the trunk, so that
// a trend outlasts a move of the spec or an edit of its name. Specs that share a
// name go by their paths. heads[i] is that of runs[i].
func nameSuites(runs []Run, heads []history.Head) {
	isTrunk := onTrunk(runs)
	// latest and movedTo go by the spec's path. A spec moved if another's first run follows its last.
	latest, movedTo, specOfRun := map[string]*history.Head{}, map[string]string{}, map[string]string{}
	for i := range heads {
		head := &heads[i]
		if head.Suite == nil || !isTrunk(runs[i]) {
			continue
		}
		spec := head.Suite.Spec
		if former, ok := specOfRun[head.Follows]; ok && former != spec {
			movedTo[former] = spec
		}
		delete(movedTo, spec)
		latest[spec], specOfRun[head.ID] = head, spec
	}
	bearers := map[string]int{}
	for spec, head := range latest {
		if _, hasMoved := movedTo[spec]; !hasMoved {
			bearers[head.Suite.Name]++
		}
	}
	for i, head := range heads {
		if head.Suite == nil {
			continue
		}
		run, spec := &runs[i], head.Suite.Spec
		run.namesSuite, run.spec, run.suite, run.variant = true, spec, head.Suite.Name, head.Suite.Variant
		for next, ok := movedTo[spec]; ok; next, ok = movedTo[spec] {
			spec = next
		}
		if now := latest[spec]; now != nil && bearers[now.Suite.Name] > 1 {
			run.suite = spec
		} else if now != nil {
			run.suite = now.Suite.Name
		}
	}
}
