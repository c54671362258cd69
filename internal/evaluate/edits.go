package evaluate

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/target/suite"
	"github.com/argate/argate/spec"
)

// editedSince lists the files that answers may rest on, unknown to their fingerprints, and that were
// written after a time. Those are what git tracks and a test runner's code, less the spec's and argate's own.
func editedSince(ctx context.Context, s *spec.Spec, since time.Time) (edited []string) {
	dir := filepath.Dir(s.File)
	var paths []string
	for _, name := range git.Tracked(ctx, dir) {
		paths = append(paths, filepath.Join(dir, name))
	}
	if s.Target.IsSuite() {
		paths = append(paths, suite.Code(dir)...)
	}
	isOfSpec := map[string]bool{}
	for _, path := range s.Files() {
		isOfSpec[files.Identity(path)] = true
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && info.ModTime().After(since) && !isOfSpec[files.Identity(path)] &&
			filepath.Ext(filepath.Dir(path)) != ".accepted" {
			edited = append(edited, filepath.ToSlash(path))
		}
	}
	slices.Sort(edited)
	return slices.Compact(edited)
}
