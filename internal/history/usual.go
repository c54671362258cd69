package history

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/scratch"
)

// UsualFolder is where a history lies, from the folder of its spec.
const UsualFolder = ".argate/history"

// Beside gives the history of a spec when none is named. With no spec, that is in the working directory.
func Beside(specFile string) string {
	return filepath.Join(filepath.Dir(specFile), filepath.FromSlash(UsualFolder))
}

// Fill runs write, which adds files to a history. If that starts one in the usual place, git is told
// to ignore it, since it holds answers. A folder that was there before may be committed on purpose.
func Fill(dir string, write func() error) error {
	isNew := files.IsMissing(dir)
	err := write()
	if isNew && files.IsFolder(dir) && strings.HasSuffix(filepath.ToSlash(filepath.Clean(dir)), UsualFolder) {
		return cmp.Or(err, scratch.Ignore(dir))
	}
	return err
}

// IsOfNeighbours reports whether every run is of a spec that is still there, and so of none that has moved.
func (s *Snapshot) IsOfNeighbours() bool {
	namesNoSpec := func(run Head) bool { return !run.hasSuite() || run.Suite.Spec == "" }
	return !slices.ContainsFunc(s.folder.Runs, namesNoSpec) && len(s.lineage.formerSpecs(s.folder.Runs)) == 0
}
