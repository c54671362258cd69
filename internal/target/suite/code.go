package suite

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/files"
)

var (
	// codeSuffixes leave out text and data, which a runner may write to as well as read.
	codeSuffixes = strings.Fields(".py .js .jsx .mjs .cjs .ts .tsx .mts .cts .go .rb .sh .yaml .yml .toml .ini .j2 " +
		".prompt")
	// generatedFolders hold what is copied in or built.
	generatedFolders = strings.Fields("vendor __pycache__ dist build coverage")
)

// Code lists the source files under a folder. A runner finds its tests and the app by
// itself, so these stand for the files that its answers depend on.
func Code(dir string) (paths []string) {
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
