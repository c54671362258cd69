package history

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// RemovedFile holds a folder's [Removed], a name a line.
const RemovedFile = ".removed"

// Removed is the set of files that were pruned or undone. It tells a run that was
// deleted on purpose from one that a copy of the history has yet to get.
type Removed map[string]bool

// undoneMark follows a run's name in a second entry, if baselines are to forget the run.
const undoneMark = " undone"

var runName = lazyregexp.New(`(?i)^[^./\\\x00-\x1f][^/\\\x00-\x1f]*\.json$`)

// IsRunName reports whether name can be a run's file, and stays inside its folder.
func IsRunName(name string) bool { return runName.MatchString(name) && filepath.IsLocal(name) }

// IsStoredName is IsRunName, and also takes the names of a run's whole answers and recordings.
func IsStoredName(name string) bool { return IsRunName(runOf(name)) }

// Has reports whether a file was removed. A run's whole answers and recordings go with it.
func (r Removed) Has(name string) bool { return r[name] || r[runOf(name)] }

// wasPruned reports whether a run is gone and still counts.
func (r Removed) wasPruned(id string) bool { return r[id+".json"] && !r[id+".json"+undoneMark] }

// ParseRemoved ignores each line that cannot name a history's file.
func ParseRemoved(text string) Removed {
	removed := Removed{}
	for line := range strings.Lines(text) {
		if name := strings.TrimRight(line, "\r\n"); IsStoredName(strings.TrimSuffix(name, undoneMark)) {
			removed[name] = true
		}
	}
	return removed
}

// Text is what ParseRemoved reads.
func (r Removed) Text() []byte {
	return []byte(strings.Join(slices.Sorted(maps.Keys(r)), "\n") + "\n")
}

// ReadRemoved returns an empty set for a folder that has none, or does not exist.
func ReadRemoved(dir string) (Removed, error) {
	path := filepath.Join(dir, RemovedFile)
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, files.Problem(path, 0, err)
	}
	return ParseRemoved(string(text)), nil
}

// Remove notes the names in the folder, deletes their files, and counts the runs that
// were there. The oldest go first, so that a kill leaves no gap among the runs.
func Remove(dir string, names Removed) (deleted int, err error) {
	all, err := ReadRemoved(dir)
	if err != nil {
		return 0, err
	}
	known := len(all)
	maps.Copy(all, names)
	if len(all) > known {
		if err := files.Write(filepath.Join(dir, RemovedFile), all.Text()); err != nil {
			return 0, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		var doomed []string
		if IsRunName(name) {
			doomed = []string{name, answersFile.name(name), recordingsFile.name(name)}
		} else if IsStoredName(name) {
			doomed = []string{name}
		}
		for _, file := range doomed {
			path := filepath.Join(dir, file)
			switch err := os.Remove(path); {
			case err == nil && IsRunName(file):
				deleted++
			case err != nil && !errors.Is(err, fs.ErrNotExist):
				return deleted, files.WriteProblem(path, err)
			}
		}
	}
	return deleted, nil
}

// ListExisting is [List] for a command that has no use for a missing folder.
func ListExisting(dir string) (*Listing, error) {
	listing, err := List(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, problem.At(dir, 0, "no such folder; check --history, or start with argate history pull")
	}
	return listing, err
}
