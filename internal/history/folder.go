// Package history keeps the runs of argate evaluate in a folder, one JSON file
// a run, and makes a baseline of them.
//
// [Record] adds a run, [List] gives every run's head, and [Read] one whole run.
// [Open] picks the runs that count for a [Lineage], and replays them into a
// memory (package memory). Each file holds the memory of the runs before it, so
// a baseline usually costs one file, however long the history is.
package history

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// clockSkew is how far ahead of this machine's clock a run may be dated without doubt.
const clockSkew = time.Minute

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
	return list(paths, others), nil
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

// list reads the heads on every core, and puts them in order.
func list(paths, others []string) *Listing {
	heads, errs := make([]Head, len(paths)), make([]error, len(paths))
	workers := runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(paths); i += workers {
				heads[i], errs[i] = readHead(paths[i])
			}
		})
	}
	group.Wait()

	l := &Listing{Runs: make([]Head, 0, len(paths)), others: others}
	for i, err := range errs {
		if err != nil {
			l.Warnings = append(l.Warnings, "Skipped "+err.Error())
			l.skipped = append(l.skipped, err)
			continue
		}
		l.Runs = append(l.Runs, heads[i])
	}
	l.sort()
	l.placeFutureRuns()
	return l
}

// sort orders the runs by instant, then by id. Those with no instant come
// first, by their timestamp's text.
func (l *Listing) sort() {
	moments := make(map[string]moment, len(l.Runs))
	for _, run := range l.Runs {
		at := momentOf(run.Timestamp)
		if at.unreadable != "" {
			l.warn(run, "the timestamp %s is not a time, so the run counts as older than any dated one; "+
				"write it like 2026-05-01T08:00:00Z",
				problem.Quote(run.Timestamp))
		}
		moments[run.Timestamp] = at
	}
	slices.SortFunc(l.Runs, func(a, b Head) int {
		return cmp.Or(moments[a.Timestamp].compare(moments[b.Timestamp]), cmp.Compare(a.ID, b.ID),
			cmp.Compare(a.File, b.File))
	})
	for i := 1; i < len(l.Runs); i++ {
		if a, b := l.Runs[i-1], l.Runs[i]; a.Timestamp == b.Timestamp && isMisnumbered(a.ID, b.ID) {
			l.warn(b, "no timestamp orders these runs, so %s counts as newer than %s; give each a timestamp, "+
				"or pad the numbers with zeros",
				problem.Quote(b.ID), problem.Quote(a.ID))
			return
		}
	}
}

func (l *Listing) warn(run Head, format string, args ...any) {
	l.Warnings = append(l.Warnings, problem.At(run.File, 0, format, args...).Error())
}

func (h *Head) isInFuture() bool { return Time(h.Timestamp).After(time.Now().Add(clockSkew)) }

// placeFutureRuns keeps a run from a wrong clock from staying the newest. It
// goes after the run that it followed, or else first.
func (l *Listing) placeFutureRuns() {
	const mostFutureWarnings = 3
	first := len(l.Runs)
	for first > 0 && l.Runs[first-1].isInFuture() {
		first--
	}
	future := slices.Clone(l.Runs[first:])
	l.Runs = l.Runs[:first]
	front := 0
	for _, run := range future {
		at := slices.IndexFunc(l.Runs, func(earlier Head) bool { return earlier.ID == run.Follows }) + 1
		switch {
		case !run.isOurs:
			at = len(l.Runs)
		case at == 0:
			at = front
			front++
		}
		l.Runs = slices.Insert(l.Runs, at, run)
	}
	for _, run := range future[:min(len(future), mostFutureWarnings)] {
		l.warn(run, "the timestamp %s is in the future; correct it, and the clock that recorded it",
			problem.Quote(run.Timestamp))
	}
}

var number = lazyregexp.New(`\d+`)

// isMisnumbered reports whether ids that sort as text in this order, such as
// "build-10" and "build-2", count the other way.
func isMisnumbered(a, b string) bool {
	pad := func(digits string) string { return fmt.Sprintf("%020s", digits) }
	return number.ReplaceAllString(a, "0") == number.ReplaceAllString(b, "0") &&
		number.ReplaceAllStringFunc(a, pad) > number.ReplaceAllStringFunc(b, pad)
}
