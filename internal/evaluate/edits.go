package evaluate

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/spec"
)

// editedSince lists the files that git tracks and that were written after a time, less the
// spec's own. Answers may rest on any of them, unknown to their fingerprints.
func editedSince(ctx context.Context, s *spec.Spec, since time.Time) (edited []string) {
	dir := filepath.Dir(s.File)
	for _, name := range git.Tracked(ctx, dir) {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && info.ModTime().After(since) {
			edited = append(edited, filepath.ToSlash(path))
		}
	}
	return results.WithoutFilesOf(s, edited)
}
