package experiment

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/system/files"
)

//go:embed sitecustomize.py
var sitecustomize []byte

// pointers are the installed files that may hold the checkout's absolute path.
var pointers = strings.Fields("*.pth *.egg-link __editable__* pyvenv.cfg bin .bin")

// largestPointer is in bytes. A larger file in bin is a program, and not a launcher.
const largestPointer = 256 << 10

// A scratch is a copy of the checkout, ignored files included, in which changed files can go back to the base.
// Nothing in it is a link into the checkout.
type scratch struct {
	*change.Change
	// home is the temporary folder, and dir the copy inside it.
	home, dir string
	checkout  string
	// mention matches the checkout's path, and what ends it.
	mention *regexp.Regexp
	// atBase has the files that are now as the base has them.
	atBase map[*change.File]bool
}

func newScratch(ctx context.Context, c *change.Change) (*scratch, error) {
	home, err := files.TempDir("experiment")
	if err != nil {
		return nil, err
	}
	s := &scratch{Change: c, home: files.RealPath(home), checkout: files.RealPath(c.Root),
		atBase: map[*change.File]bool{}}
	s.dir = filepath.Join(s.home, "copy", filepath.Base(s.checkout))
	s.mention = regexp.MustCompile(`(?m)(^|[^\w./-]|file://)(?:` + regexp.QuoteMeta(s.checkout) + `)($|[/\\:;'"\s])`)
	err = errors.Join(s.copyAll(ctx), os.WriteFile(filepath.Join(s.home, "sitecustomize.py"), sitecustomize, 0o600))
	if err == nil {
		err = c.Borrow(ctx, s.dir)
	}
	if err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

func (s *scratch) remove() {
	if os.RemoveAll(s.home) == nil {
		return
	}
	// A test has left a folder read-only.
	_ = filepath.WalkDir(s.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) //nolint:gosec // A folder must be searchable.
		}
		return nil
	})
	_ = os.RemoveAll(s.home)
}

func (s *scratch) copyAll(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	err := filepath.WalkDir(s.checkout, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(s.checkout, path) // It is inside.
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil: // The tests cannot read it either.
			return nil //nolint:nilerr // It is left out of the copy.
		case path == s.home, isLeftOut(name):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(s.dir, name), 0o750)
		default:
			group.Go(func() error { return s.copy(name, true) })
		}
		return nil
	})
	return errors.Join(group.Wait(), err)
}

// isLeftOut is true of git's files, and of bytecode that could stand in for a swapped file of the same size.
func isLeftOut(name string) bool {
	base := filepath.Base(name)
	return base == ".git" || base == "__pycache__" && !strings.Contains(name, "site-packages")
}

// copy copies one file or link. A file that does not keep its time is built again by tools such as make.
func (s *scratch) copy(name string, keepsTime bool) error {
	from, to := filepath.Join(s.checkout, name), filepath.Join(s.dir, name)
	info, err := os.Lstat(from)
	switch {
	case err == nil && info.Mode()&fs.ModeSymlink != 0:
		return s.copyLink(from, to)
	case err == nil && info.Mode().IsRegular():
		isPointer := info.Size() <= largestPointer && change.Matches(pointers, lastTwo(name))
		if err = s.copyFile(from, to, info.Mode().Perm(), isPointer); err == nil && keepsTime {
			err = os.Chtimes(to, time.Time{}, info.ModTime())
		}
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// lastTwo returns a file's name with that of its folder.
func lastTwo(name string) string {
	return filepath.Base(filepath.Dir(name)) + "/" + filepath.Base(name)
}

func (s *scratch) copyFile(from, to string, mode fs.FileMode, isPointer bool) error {
	if isPointer {
		data, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		if bytes.IndexByte(data, 0) < 0 {
			data = []byte(s.redirect(string(data)))
		}
		return os.WriteFile(to, data, mode)
	}
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, original) // It shares the blocks where the file system can.
	return errors.Join(err, copied.Close())
}

// copyLink makes a link lead to the same place outside the checkout, or to the copy of a place inside.
func (s *scratch) copyLink(from, to string) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	full := target
	if !filepath.IsAbs(target) {
		full = filepath.Join(filepath.Dir(from), target)
	}
	if _, isInside := s.inside(full); isInside && full != target {
		return os.Symlink(target, to)
	}
	for _, path := range []string{full, files.RealPath(full)} {
		if name, isInside := s.inside(path); isInside {
			return os.Symlink(filepath.Join(s.dir, name), to)
		}
	}
	return os.Symlink(full, to)
}

func (s *scratch) inside(path string) (name string, ok bool) {
	name, err := filepath.Rel(s.checkout, path)
	return name, err == nil && filepath.IsLocal(name)
}

// redirect puts the copy's path wherever a text has the checkout's.
func (s *scratch) redirect(text string) string {
	for range 2 { // In a list, one separator both ends a mention and starts the next.
		text = s.mention.ReplaceAllString(text, "${1}"+strings.ReplaceAll(s.dir, "$", "$$")+"${2}")
		if _, isInside := s.inside(s.dir); isInside {
			break
		}
	}
	return text
}

// environment returns the variables that make a command use the copy, and install nothing.
func (s *scratch) environment() (env []string) {
	for _, variable := range os.Environ() {
		if moved := s.redirect(variable); moved != variable && !strings.HasPrefix(variable, "PYTHONPATH=") {
			env = append(env, moved)
		}
	}
	pythonPath := append([]string{s.home}, filepath.SplitList(s.redirect(os.Getenv("PYTHONPATH")))...)
	return append(env, "PYTHONPATH="+strings.Join(pythonPath, string(os.PathListSeparator)),
		"ARGATE_BASE="+s.Base, "ARGATE_CHECKOUT="+s.checkout, "ARGATE_COPY="+s.dir, "PWD="+s.dir,
		"PYTHONDONTWRITEBYTECODE=1", "UV_NO_SYNC=1")
}

// arrange leaves these files as the base has them, and every other as the change does.
func (s *scratch) arrange(ctx context.Context, atBase []*change.File) error {
	root, err := os.OpenRoot(s.dir) // It follows no link out of the copy.
	if err != nil {
		return err
	}
	defer root.Close()
	wanted := map[*change.File]bool{}
	var old, now []string
	for _, f := range atBase {
		wanted[f] = true
		err = errors.Join(err, erase(root, f.Path))
		if f.OldPath != "" {
			old = append(old, f.OldPath)
		}
	}
	for f := range s.atBase {
		if !wanted[f] {
			err, now = errors.Join(err, erase(root, f.OldPath), erase(root, f.Path)), append(now, f.Path)
		}
	}
	for _, name := range now {
		if name != "" && err == nil {
			err = errors.Join(root.MkdirAll(filepath.Dir(name), 0o750), s.copy(name, false))
		}
	}
	if s.atBase = wanted; err != nil {
		return err
	}
	return s.WriteBase(ctx, s.dir, old)
}

// erase removes a file, and the folders that it leaves empty.
func erase(root *os.Root, name string) error {
	if _, err := root.Lstat(name); name == "" || err != nil {
		return nil //nolint:nilerr // It is not there.
	}
	err := root.RemoveAll(name)
	for dir := filepath.Dir(name); dir != "." && root.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return err
}

// overwrite gives those of the base's files that have another text that one.
func (s *scratch) overwrite(atBase []*change.File, texts map[string][]byte) error {
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range atBase {
		if text, ok := texts[f.OldPath]; ok {
			err = errors.Join(err, root.WriteFile(f.OldPath, text, 0o600))
		}
	}
	return err
}
