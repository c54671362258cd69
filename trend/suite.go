package trend

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/argate/argate/internal/system/files"
)

// SuiteOf returns the suite of the spec in a file, and whether the folder has a
// run of it on the trunk.
func (h *History) SuiteOf(specFile string) (suite string, isOnTrunk bool) {
	file := files.Identity(specFile)
	suite, err := filepath.Rel(cmp.Or(files.RepositoryOf(filepath.Dir(file)), files.Identity(".")), file)
	if err != nil { // It is on another drive.
		suite = filepath.Base(file)
	}
	suite = filepath.ToSlash(suite)
	all := h.allRuns()
	return suite, slices.ContainsFunc(where(all, onTrunk(all)), func(r Run) bool { return r.suite == suite })
}
