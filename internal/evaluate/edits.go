package evaluate

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/spec"
)

// editedSince lists the files that were written after a time, of those under depends_on and those that
// git tracks, less the spec's own. Answers may rest on any of them.
func editedSince(ctx context.Context, s *spec.Spec, since time.Time) (edited []string) {
	dir := filepath.Dir(s.File)
	paths, _ := s.Dependencies() // A pattern with no match is for argate test to refuse.
	for _, name := range git.Tracked(ctx, dir) {
		paths = append(paths, filepath.Join(dir, name))
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(since) {
			edited = append(edited, filepath.ToSlash(path))
		}
	}
	return results.WithoutFilesOf(s, edited)
}
