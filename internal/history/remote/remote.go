// Package remote keeps a history's folder in step with a branch of a git remote.
//
// Start at [Open], then [Store.Pull] or [Store.Push]. Each side holds runs, which
// never change, and the names of removed runs ([history.Removed]). Both sets only
// grow, so the union is the merge, and jobs can push in any order.
package remote

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/text/problem"
)

// Options say which folder is kept where.
type Options struct {
	// Spec is the file of the suite that is to be compared. It need not exist.
	Spec string
	// Folder is a path in the repository of the working directory. It need not exist.
	Folder string
	// Remote is a remote's name, or a URL.
	Remote string
	Branch string
}

// A Store is one folder's place on the branch.
type Store struct {
	Options
	// place is the folder's path from the repository's root, with forward slashes.
	place, root string
	scratch     *git.Scratch
}

// A Change is what a pull did to the folder, or a push to the branch.
type Change struct {
	Added, Removed int
	// IsFirstRun says that the branch did not exist.
	IsFirstRun bool
	Warnings   []string
}

// Open contacts no remote. The caller must call [Store.Close].
func Open(ctx context.Context, options Options) (*Store, error) {
	root, err := git.Ask(ctx, "", "rev-parse", "--show-toplevel")
	if errors.Is(err, git.ErrNotInstalled) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("%w; run this in a checkout of the repository", err)
	}
	if _, err := git.Ask(ctx, root, "check-ref-format", "refs/heads/"+options.Branch); err != nil {
		return nil, fmt.Errorf("%s cannot be the name of a branch; give --branch a name such as argate-history",
			problem.Quote(options.Branch))
	}
	place, err := placeOf(root, options.Folder)
	if err != nil {
		return nil, err
	}
	scratch, err := git.NewScratch(ctx, root, options.Remote)
	if err != nil {
		return nil, err
	}
	return &Store{Options: options, place: place, root: root, scratch: scratch}, nil
}

// Close deletes what was fetched.
func (s *Store) Close() { s.scratch.Close() }

// String names the branch and the remote, without credentials.
func (s *Store) String() string { return s.Branch + " on " + git.WithoutCredentials(s.Remote) }

func placeOf(root, folder string) (string, error) {
	if !files.IsMissing(folder) && !files.IsFolder(folder) {
		return "", problem.At(folder, 0,
			"this is a file, and a history is a folder with a file for each run; name a folder")
	}
	place, err := filepath.Rel(resolved(root), resolved(folder))
	place = filepath.ToSlash(place)
	if err != nil || place == "." || !filepath.IsLocal(place) ||
		slices.Contains(strings.Split(strings.ToLower(place), "/"), ".git") {
		return "", problem.At(folder, 0,
			"a history's place on the branch is its path in the repository, and this has none; "+
				"name a folder below the repository's root, such as .argate/history")
	}
	return place, nil
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	existing, err := filepath.EvalSymlinks(path)
	switch parent := filepath.Dir(path); {
	case err != nil && parent != path:
		return filepath.Join(resolved(parent), filepath.Base(path))
	case err != nil:
		return path
	case filepath.IsAbs(existing):
		return existing
	}
	here, _ := filepath.Abs(".") // git has just found the repository from it.
	return filepath.Join(resolved(here), existing)
}
