package remote

import (
	"context"
	"path"
	"slices"

	"github.com/argate/argate/internal/system/git"
)

// Vercel builds every branch, whatever its commits say, unless this file forbids it.
const (
	vercelFile = "vercel.json"
	vercelText = `{"git": {"deploymentEnabled": false}}` + "\n"
)

// vercelFiles returns where the branch needs that file. Vercel reads it in a project's
// root directory, which in a monorepo is any folder that has an app.
func (s *Store) vercelFiles(ctx context.Context) []string {
	paths := []string{vercelFile}
	// If git cannot list them, the root's file is still right for most repositories.
	signs, _ := git.Ask(ctx, s.root, "ls-files", "-z", "--",
		"*/vercel.json", "*/vercel.ts", "*/next.config.*", "apps/*/package.json")
	for _, sign := range git.SplitNUL(signs) {
		paths = append(paths, path.Join(path.Dir(sign), vercelFile))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
