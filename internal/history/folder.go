// Package history keeps the runs of argate evaluate in a folder, one JSON file
// a run, and makes a baseline of them.
//
// [Record] adds a run, [List] gives every run's head, and [Read] one whole run.
// [Open] picks the runs that count for a [Lineage], and replays them into a
// [gate.Memory]. Each file holds the memory of the runs before it, so
// a baseline usually costs one file, however long the history is.
package history

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/parallel"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// A Listing is runs of a folder.
type Listing struct {
	// Runs is oldest first.
	Runs []Head
	// Warnings name the files that were skipped or could not be put in order.
	Warnings []string

	// skipped is why each file that is not in Runs could not be read.
	skipped []error
	// others are the folder's entries that are not runs.
	others []string
}

// List reads the head of each *.json file in a folder. A damaged file costs
// only its own run. The error for a missing folder is [fs.ErrNotExist].
func List(dir string) (*Listing, error) {
	paths, others, err := runFiles(dir)
	if err != nil {
		return nil, err
	}
	removed, err := ReadRemoved(dir)
	if err != nil {
		return nil, err
	}
	l := &Listing{Runs: make([]Head, 0, len(paths)), others: others}
	for run, err := range parallel.Map(paths, readHead) {
		if err != nil {
			l.Warnings, l.skipped = append(l.Warnings, "Skipped "+err.Error()), append(l.skipped, err)
			continue
		}
		run.followsPruned = removed.wasPruned(run.Follows)
		l.Runs = append(l.Runs, run)
	}
	l.sort()
	l.placeFutureRuns()
	l.placeOlderCommits()
	return l, nil
}

// ignored matches what may lie in a history and is no sign of runs: hidden
// files, notes, and what a killed job left.
var ignored = lazyregexp.New(`(?i)^\.|\.(md|txt|json\d+)$`)

// runFiles lists a folder's *.json files by name, and the entries that are something else.
func runFiles(dir string) (paths, others []string, err error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, nil, problem.At(dir, 0,
			"this is a file, and a history is a folder with a file for each run; name a folder")
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	if err != nil {
		return nil, nil, files.Problem(dir, 0, err)
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.EqualFold(filepath.Ext(name), ".json"):
			paths = append(paths, filepath.Join(dir, name))
		case !ignored.MatchString(name):
			others = append(others, name)
		}
	}
	return paths, others, nil
}
