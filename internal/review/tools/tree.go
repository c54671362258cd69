package tools

import (
	"path/filepath"
	"strings"
	"sync"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/system/files"
)

// A tree relates the places that tools print to the change.
type tree struct {
	root    string
	changed map[string]*change.FileDiff
	// byEnding maps each tail of a changed path to that path, or to "" if several share it.
	byEnding map[string]string
	// written holds the added lines that were not merely moved or reindented.
	written func() map[place]bool
	// folded keeps the old and new lines of lock files, each of which has many results.
	folded map[*change.FileDiff][2]manifest
}

type place struct {
	file string
	line int
}

func newTree(c *change.Change) *tree {
	t := &tree{
		root: c.Root, changed: map[string]*change.FileDiff{}, byEnding: map[string]string{},
		folded:  map[*change.FileDiff][2]manifest{},
		written: sync.OnceValue(func() map[place]bool { return writtenLines(c.Files) }),
	}
	for _, f := range c.Files {
		if f.Path == "" {
			continue
		}
		t.changed[f.Path] = f
		for tail := f.Path; tail != ""; _, tail, _ = strings.Cut(tail, "/") {
			if _, shared := t.byEnding[tail]; shared {
				t.byEnding[tail] = ""
			} else {
				t.byEnding[tail] = f.Path
			}
		}
	}
	return t
}

// relative spells a tool's path or file URI as the change does.
func (t *tree) relative(name string) string {
	if strings.HasPrefix(name, "file:") {
		name = pathOf(name)
	}
	if filepath.IsAbs(name) {
		inside, err := filepath.Rel(t.root, name)
		if err != nil || !filepath.IsLocal(inside) { // Either may lead through a symbolic link.
			inside, err = filepath.Rel(files.Identity(t.root), files.Identity(name))
		}
		if err == nil && filepath.IsLocal(inside) {
			name = inside
		}
	}
	return filepath.ToSlash(filepath.Clean(name))
}

func (t *tree) holds(path string) bool {
	return filepath.IsLocal(path) && !files.IsMissing(filepath.Join(t.root, path))
}

// guess returns the changed file that a command means, or "". Test runners
// print paths from the package's folder.
func (t *tree) guess(name string) string {
	path := t.relative(name)
	switch {
	case t.changed[path] != nil:
		return path
	case t.byEnding[path] == "" || t.holds(path):
		return ""
	}
	return t.byEnding[path]
}

// writtenLines lets each removed line excuse one added line with the same text:
// first in its own file, then in any.
func writtenLines(changed []*change.FileDiff) map[place]bool {
	type addition struct {
		place
		text string
	}
	var added []addition
	spare := map[string]int{}
	for _, f := range changed {
		before, after := strings.Split(string(f.Old), "\n"), strings.Split(string(f.New), "\n")
		removed := map[string]int{}
		for _, h := range f.Hunks {
			for n := h.OldStart; n < h.OldStart+h.OldLines; n++ {
				removed[unspaced(before, n)]++
			}
		}
		for _, h := range f.Hunks {
			for n := h.NewStart; n < h.NewStart+h.NewLines; n++ {
				if text := unspaced(after, n); removed[text] > 0 {
					removed[text]--
				} else {
					added = append(added, addition{place{f.Path, n}, text})
				}
			}
		}
		for text, count := range removed {
			spare[text] += count
		}
	}
	written := map[place]bool{}
	for _, a := range added {
		if spare[a.text]--; spare[a.text] < 0 {
			written[a.place] = true
		}
	}
	return written
}

func unspaced(lines []string, number int) string {
	if number < 1 || number > len(lines) {
		return ""
	}
	return strings.Join(strings.Fields(lines[number-1]), "")
}
