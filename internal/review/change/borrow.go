package change

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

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
