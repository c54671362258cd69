// Package change reads what a branch changes from git, and alters nothing there. A [Delivery]
// is such a change with what is said about it, and is what every rule reads.
package change

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"github.com/argate/argate/internal/review/source"
)

// Options say which change to read.
type Options struct {
	// Dir is anywhere in the repository.
	Dir string
	// Base is a ref. When empty, the repository's default branch is found.
	Base string
	// Head is a commit. When empty, it is the working tree: committed,
	// uncommitted and untracked files alike.
	Head string
	// Ignore lists untracked files, by any path, that are argate's own inputs or
	// outputs and so no part of the change.
	Ignore []string
}

// A Change is the difference between a merge base and a head. Paths are from
// Root, with forward slashes.
type Change struct {
	Root string
	// Base is the merge base's commit. Head is the commit, or the one that the
	// working tree is on.
	Base, Head string
	// Branch is empty when HEAD is detached, or Options.Head is not a branch.
	Branch string
	// Fingerprint is the same for the same content changed in the same way,
	// whether or not it is committed yet.
	Fingerprint string
	// Files is sorted by path.
	Files []*File

	git         repository
	uncommitted []Addition
	written     lazy[map[place]bool]
}

// A File is one file that changed.
type File struct {
	// Path is empty for a deleted file, and OldPath for a new one. They differ in a rename.
	Path, OldPath string
	// Old and New are the text on each side, with no byte order mark and with LF
	// line ends. Both are nil when Opaque.
	Old, New []byte
	// Opaque says why the text was not read: "binary", "too large", "symbolic link", "submodule".
	Opaque string
	// Hunks have no lines of context.
	Hunks []Hunk

	// origin is the deleted file, if any, from which a new one that claims to be generated was made.
	origin        *File
	before, after lazy[*source.File]
}

// A Hunk replaces OldLines lines from OldStart with NewLines lines from NewStart.
type Hunk struct {
	OldStart, OldLines int
	NewStart, NewLines int
}

// An Addition is a run of lines that one commit of the branch added.
type Addition struct {
	// Commit is empty for what is not committed yet.
	Commit, Path string
	Line         int
	Text         string
}

// HunkAt returns the hunk that added a line of the new text, or nil.
func (f *File) HunkAt(line int) *Hunk {
	at := sort.Search(len(f.Hunks), func(i int) bool { return line < f.Hunks[i].NewStart+f.Hunks[i].NewLines })
	if at == len(f.Hunks) || line < f.Hunks[at].NewStart {
		return nil
	}
	return &f.Hunks[at]
}

// Name returns the file's path, or the one that it had.
func (f *File) Name() string { return cmp.Or(f.Path, f.OldPath) }

// Before parses the old text, once. A side that does not exist, or is opaque, is empty.
func (f *File) Before() *source.File {
	return f.before.get(func() *source.File { return source.Parse(f.OldPath, f.Old) })
}

// After parses the new text, once. The file keeps its old role when only this change calls it generated.
func (f *File) After() *source.File {
	return f.after.get(func() *source.File {
		after := source.Parse(f.Path, f.New)
		if old := cmp.Or(f.origin, f); after.Role == source.Generated && f.Opaque == "" && old.OldPath != "" {
			after.Role = source.RoleOf(old.OldPath, old.Old)
		}
		return after
	})
}

type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}

// FileAt returns the changed file that has a path at the head, or nil.
func (c *Change) FileAt(path string) *File {
	if at := slices.IndexFunc(c.Files, func(f *File) bool { return f.Path == path }); at >= 0 && path != "" {
		return c.Files[at]
	}
	return nil
}

// Replaces reports whether the change edits, moves or deletes a file of the base.
func (c *Change) Replaces(path string) bool {
	return slices.ContainsFunc(c.Files, func(f *File) bool { return f.OldPath == path })
}

// Removes reports whether the hunk takes out a line of the old text. A nil hunk takes out none.
func (h *Hunk) Removes(line int) bool {
	return h != nil && h.OldStart <= line && line < h.OldStart+h.OldLines
}

// Removes reports whether the change takes out a line of the old text.
func (f *File) Removes(line int) bool {
	at := sort.Search(len(f.Hunks), func(i int) bool { return line < f.Hunks[i].OldStart+f.Hunks[i].OldLines })
	return at < len(f.Hunks) && f.Hunks[at].Removes(line)
}
