// Package change reads what a branch changes from git, and alters nothing there. A [Delivery]
// is such a change with what is said about it, and is what every rule reads.
package change

import "slices"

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
	Files []*FileDiff

	git         repository
	uncommitted []Addition
}

// A FileDiff is one file that changed.
type FileDiff struct {
	// Path is empty for a deleted file, and OldPath for a new one. They differ in a rename.
	Path, OldPath string
	// Old and New are the text on each side, with no byte order mark and with LF
	// line ends. Both are nil when Opaque.
	Old, New []byte
	// Opaque says why the text was not read: "binary", "too large", "symbolic link", "submodule".
	Opaque string
	// Hunks have no lines of context.
	Hunks []Hunk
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

// Name returns the file's path, or the one that it had.
func (f *FileDiff) Name() string {
	if f.Path == "" {
		return f.OldPath
	}
	return f.Path
}

// HunkAt returns the hunk that added a line of the new text, or nil.
func (f *FileDiff) HunkAt(line int) *Hunk {
	at, found := slices.BinarySearchFunc(f.Hunks, line, func(h Hunk, line int) int {
		switch {
		case line < h.NewStart:
			return 1
		case line >= h.NewStart+h.NewLines:
			return -1
		}
		return 0
	})
	if !found {
		return nil
	}
	return &f.Hunks[at]
}
