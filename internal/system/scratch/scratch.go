// Package scratch gives a spec folders for what belongs to one machine and never to git.
package scratch

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/argate/argate/internal/system/files"
)

// These lie in every such folder. One keeps it out of git, and the other is the lock of [TakeTurn].
const ignoreFile, turnFile = ".gitignore", ".lock"

// Folders gives the folder called name beside a spec, and then one for a checkout that is read-only.
func Folders(specFile, name string) []string {
	dir := filepath.Dir(specFile)
	folders := []string{filepath.Join(dir, ".argate", name)}
	if cache, err := os.UserCacheDir(); err == nil {
		folders = append(folders, filepath.Join(cache, "argate", name, shortHash(files.Identity(dir))))
	}
	return folders
}

// Stem starts the names of the files of one spec and target.
func Stem(specFile, target string) string { return shortHash(filepath.Base(specFile) + "/" + target) }

func shortHash(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

// Ignore keeps a folder out of git, and makes it if it is missing.
func Ignore(dir string) error {
	if path := filepath.Join(dir, ignoreFile); files.IsMissing(path) {
		return files.Write(path, []byte("*\n"))
	}
	return nil
}

// TakeTurn waits until no other process has a turn in the folder. Closing the lock ends the turn.
func TakeTurn(dir string) (*flock.Flock, error) {
	turn := flock.New(filepath.Join(dir, turnFile), flock.SetPermissions(0o666))
	return turn, turn.Lock()
}

// RemoveIfUnused removes a folder that holds only this package's files, and then its parent if that is empty.
func RemoveIfUnused(dir string) {
	entries, _ := os.ReadDir(dir)
	if slices.ContainsFunc(entries,
		func(e os.DirEntry) bool { return e.Name() != ignoreFile && e.Name() != turnFile }) {
		return
	}
	for _, path := range []string{filepath.Join(dir, ignoreFile), filepath.Join(dir, turnFile), dir,
		filepath.Dir(dir)} {
		_ = os.Remove(path) // What stays behind does no harm.
	}
}
