package results

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/spec"
)

var (
	// codeSuffixes leave out text and data, which a runner may write to as well as read.
	codeSuffixes = strings.Fields(".py .js .jsx .mjs .cjs .ts .tsx .mts .cts .go .rb .sh .yaml .yml .toml .ini .j2 " +
		".prompt")
	// generatedFolders hold what is copied in or built.
	generatedFolders = strings.Fields("vendor __pycache__ dist build coverage")
)

// RunnerCode lists the source files under a spec's folder, if its Target is a test runner. A runner finds its
// tests and the app by itself, so these stand for what its answers depend on. The spec's own files do not.
func RunnerCode(s *spec.Spec) []string {
	if !s.Target.IsSuite() {
		return nil
	}
	return withoutFilesOf(s, sourceFiles(filepath.Dir(s.File)))
}

// withoutFilesOf removes from paths the spec, the files that it names, and any acceptances.
func withoutFilesOf(s *spec.Spec, paths []string) []string {
	isNamed, acceptances := map[string]bool{}, filepath.Ext(spec.AcceptancesOf(s.File))
	for _, path := range s.Files() {
		isNamed[files.Identity(path)] = true
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return isNamed[files.Identity(path)] || filepath.Ext(filepath.Dir(path)) == acceptances
	})
}

func sourceFiles(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // What cannot be listed is left out.
			return fs.SkipDir
		case path == dir:
		case entry.IsDir() && (files.IsToolFolder(path) || slices.Contains(generatedFolders, entry.Name())):
			return fs.SkipDir
		case !strings.HasPrefix(entry.Name(), ".") && slices.Contains(codeSuffixes, filepath.Ext(path)):
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
