package history

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/scratch"
	"github.com/argate/argate/internal/text/problem"
)

// UsualFolder is where a history lies, from the folder of its spec.
const UsualFolder = ".argate/history"

// Beside gives the history of a spec when none is named. With no spec, that is in the working directory.
func Beside(specFile string) string {
	return filepath.Join(filepath.Dir(specFile), filepath.FromSlash(UsualFolder))
}

// Fill runs write, which adds files to a history. If that starts one in the usual place, git is told
// to ignore it, since it holds answers. A folder that had files before may be committed on purpose.
func Fill(dir string, write func() error) error {
	entries, _ := os.ReadDir(dir) // A missing folder has none.
	err := write()
	if len(entries) == 0 && files.IsFolder(dir) && strings.HasSuffix(filepath.ToSlash(filepath.Clean(dir)), UsualFolder) {
		return cmp.Or(err, scratch.Ignore(dir))
	}
	return err
}

// IsOfNeighbours reports whether every run is of a spec that is still there, and so of none that has moved.
func (s *Snapshot) IsOfNeighbours() bool {
	return s.lineage.Spec != "" && !slices.ContainsFunc(s.folder.Runs, func(run Head) bool {
		return !run.hasSuite() || run.isOf("") || files.IsMissing(filepath.Join(s.lineage.Root, run.Suite.Spec))
	})
}

// CheckNotLeftBehind refuses a first run in dir if another usual folder of the repository has the
// suite's runs. git ignores such a folder, so it stays behind when the spec is moved.
func (l Lineage) CheckNotLeftBehind(dir string) error {
	if l.Spec == "" || files.RepositoryOf(l.Root) == "" {
		return nil
	}
	return filepath.WalkDir(l.Root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // A folder that cannot be read holds no history of ours.
		}
		isOthers := entry.Name() == "node_modules" || !files.IsMissing(filepath.Join(path, ".git"))
		if path != l.Root && (isOthers || strings.HasPrefix(entry.Name(), ".")) {
			return fs.SkipDir
		}
		other := filepath.Join(path, filepath.FromSlash(UsualFolder))
		listing, err := List(other)
		if err != nil || files.Identity(other) == files.Identity(dir) {
			return nil //nolint:nilerr // Most folders have none.
		}
		named := filter(listing.Runs, func(run Head) bool { return run.hasSuite() && run.Suite.Spec != "" })
		if runs, _ := l.ofSuite(other, named); len(runs) > 0 {
			return problem.At(dir, 0, "this has no run of the suite, and %s has some from before it moved; "+
				"move the files of that folder here, or start afresh with --accept", filepath.ToSlash(other))
		}
		return nil
	})
}
