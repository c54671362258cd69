package history

import (
	"path/filepath"
	"slices"
)

// UsualFolder is where a history lies, from the folder of its spec.
const UsualFolder = ".argate/history"

// Beside gives the history of a spec when none is named. With no spec, that is in the working directory.
func Beside(specFile string) string {
	return filepath.Join(filepath.Dir(specFile), filepath.FromSlash(UsualFolder))
}

// IsOfNeighbours reports whether every run is of a spec that is still there, and so of none that has moved.
func (s *Snapshot) IsOfNeighbours() bool {
	namesNoSpec := func(run Head) bool { return !run.hasSuite() || run.Suite.Spec == "" }
	return !slices.ContainsFunc(s.folder.Runs, namesNoSpec) && len(s.lineage.formerSpecs(s.folder.Runs)) == 0
}
