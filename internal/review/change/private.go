package change

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/git"
)

// snapshot stores the working tree as a tree object, with an index and objects
// of its own in scratch. Only the git that it returns can see that tree.
func (g repository) snapshot(
	ctx context.Context, scratch string, ignore []string,
) (private repository, tree string, err error) {
	if private, err = g.isolate(ctx, scratch); err != nil {
		return repository{}, "", err
	}
	listing, err := private.run(ctx, "", "ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return repository{}, "", err
	}
	var untracked, hidden strings.Builder
	isOwn := ownFiles(g.dir, ignore)
	for _, entry := range git.SplitNUL(listing) {
		tag, path := entry[0], entry[2:]
		switch {
		case tag == '?':
			// A folder is listed only when it is a repository of its own.
			if !strings.HasSuffix(path, "/") && !isOwn(path) {
				untracked.WriteString(path + "\x00")
			}
		case (tag == 'S' || tag == 's') && files.IsMissing(filepath.Join(g.dir, path)):
			// It is outside a sparse checkout, and not deleted.
		case tag != 'H' && tag != 'M': // The user told git not to look at it.
			hidden.WriteString(path + "\x00")
		}
	}
	for _, flag := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
		if err := private.updateIndex(ctx, hidden.String(), flag); err != nil {
			return repository{}, "", err
		}
	}
	if _, err := private.run(ctx, "", "add", "--update"); err != nil {
		return repository{}, "", err
	}
	if err := private.updateIndex(ctx, untracked.String(), "--add", "--remove", "--replace"); err != nil {
		return repository{}, "", err
	}
	tree, err = private.run(ctx, "", "write-tree", "--missing-ok")
	return private, strings.TrimSpace(tree), err
}

func (g repository) updateIndex(ctx context.Context, paths string, flags ...string) error {
	if paths == "" {
		return nil
	}
	_, err := g.run(ctx, paths, slices.Concat([]string{"update-index"}, flags, []string{"-z", "--stdin"})...)
	return err
}

// isolate returns a git that reads the repository and writes only to scratch.
func (g repository) isolate(ctx context.Context, scratch string) (repository, error) {
	paths, err := g.ask(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index", "--git-path", "objects")
	if err != nil {
		return repository{}, err
	}
	realIndex, realObjects, _ := strings.Cut(paths, "\n")
	index, objects := filepath.Join(scratch, "index"), filepath.Join(scratch, "objects")
	private := repository{dir: g.dir, env: []string{"GIT_INDEX_FILE=" + index, "GIT_OBJECT_DIRECTORY=" + objects}}
	return private, errors.Join(
		copyIndex(realIndex, index),
		os.MkdirAll(filepath.Join(objects, "info"), 0o700),
		os.WriteFile(filepath.Join(objects, "info", "alternates"), []byte(realObjects+"\n"), 0o600),
	)
}

// copyIndex keeps the time of the index, by which git knows to look again at
// the files that were saved in the same instant.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	index, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, index, 0o600), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// ownFiles returns a test for the paths that argate itself reads or writes.
func ownFiles(root string, ignore []string) func(path string) bool {
	root = files.Identity(root)
	own := map[string]bool{}
	for _, name := range ignore {
		if path, err := filepath.Rel(root, files.Identity(name)); err == nil {
			own[filepath.ToSlash(path)] = true
		}
	}
	return func(path string) bool {
		return own[path] || own[strings.TrimSuffix(path, ".lock")] || strings.Contains("/"+path, "/.argate/")
	}
}

// Borrow makes dir a repository of its own at the head's commit. It reads this one's objects,
// and never writes here. The files in dir are left as they are.
func (c *Change) Borrow(ctx context.Context, dir string) error {
	about, err := c.git.ask(ctx, "rev-parse", "--show-object-format", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return err
	}
	format, objects, _ := strings.Cut(about, "\n")
	tags, err := c.git.run(ctx, "", "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
	if err != nil {
		return err
	}
	g := repository{dir: dir}
	if _, err := g.run(ctx, "", "init", "--template=", "--object-format="+format); err != nil {
		return err
	}
	write := func(name, text string) error {
		return os.WriteFile(filepath.Join(dir, ".git", name), []byte(text), 0o600)
	}
	err = errors.Join(write("objects/info/alternates", objects+"\n"), write("packed-refs", tags))
	if shallow, absent := os.ReadFile(filepath.Join(objects, "..", "shallow")); absent == nil {
		err = errors.Join(err, write("shallow", string(shallow)))
	}
	if err == nil {
		_, err = g.run(ctx, "", "reset", "--quiet", c.Head, "--")
	}
	return err
}

// WriteBase writes files of the base into a folder that [Change.Borrow] has prepared.
func (c *Change) WriteBase(ctx context.Context, dir string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := repository{dir: dir}.run(ctx, strings.Join(paths, "\x00"),
		"--literal-pathspecs", "restore", "--source="+c.Base, "--pathspec-from-file=-", "--pathspec-file-nul")
	return err
}
