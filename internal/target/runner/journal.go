package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/scratch"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A Journal holds the answers of a run that names no file for them, until its report is out.
// Each run has its own, so runs of one suite can go side by side. One that is left behind
// serves --resume, until a later run of the same target answers the same cases.
type Journal struct {
	Path      string
	lock      *flock.Flock
	hasAnswer bool
}

// OpenJournal reserves a journal for a run of a spec's Target.
func OpenJournal(s *spec.Spec) (*Journal, error) {
	name := fmt.Sprintf("%s%d-%d.jsonl", journalPrefix(s), time.Now().UnixNano(), os.Getpid())
	var firstErr error
	for _, dir := range journalFolders(s) {
		j := &Journal{Path: filepath.Join(dir, name)}
		var err error
		if j.lock, err = lockBeside(j.Path); err == nil {
			return j, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, fmt.Errorf("%w\nthe answers need a place on disk; name one with --keep-results", firstErr)
}

// HasAnswer reports whether the journal holds anything to resume from.
func (j *Journal) HasAnswer() bool { return j.hasAnswer }

// Discard removes the answers, once they have served. The journal may be nil.
func (j *Journal) Discard() error {
	if j == nil || files.IsMissing(j.Path) {
		return nil
	}
	return files.WriteProblem(j.Path, os.Remove(j.Path))
}

// Close leaves the answers that were not discarded to a later run. The journal may be nil.
func (j *Journal) Close() {
	if j == nil {
		return
	}
	if !j.hasAnswer {
		_ = j.Discard() // Errors alone are of no use to a later run, and do it no harm.
	}
	unlock(j.lock)
	scratch.RemoveIfUnused(filepath.Dir(j.Path))
}

// begin is called before the first answer is written.
func (j *Journal) begin() error {
	j.hasAnswer = true
	return scratch.Ignore(filepath.Dir(j.Path))
}

func journalFolders(s *spec.Spec) []string { return scratch.Folders(s.File, "unfinished") }

// journalPrefix starts the names of the journals of one spec and target.
func journalPrefix(s *spec.Spec) string { return scratch.Stem(s.File, s.Target.Name) + "-" }

// A journalVisitor takes a journal's rows, split by whether they are of the job's cases.
type journalVisitor func(path string, own, others []scoring.Result) error

// visitLeftJournals visits the journals of the job's target whose runs have ended, oldest first.
func (job *Job) visitLeftJournals(visit journalVisitor) error {
	for _, dir := range journalFolders(job.Spec) {
		if err := job.visitFolder(dir, visit); err != nil {
			return err
		}
	}
	return nil
}

func (job *Job) visitFolder(dir string, visit journalVisitor) error {
	entries, _ := os.ReadDir(dir) // A folder that cannot be listed has nothing to resume.
	prefix := journalPrefix(job.Spec)
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), prefix) })
	if len(entries) == 0 || files.CheckWritableFolder(dir) != nil {
		return nil
	}
	// Visitors take turns, so that a journal's own lock is held by no one else but its run.
	turn, err := scratch.TakeTurn(dir)
	if errors.Is(err, fs.ErrNotExist) { // Another run has just removed the folder.
		return nil
	} else if err != nil {
		return files.WriteProblem(turn.Path(), err)
	}
	defer turn.Close()
	for _, entry := range entries {
		if err := job.visitJournal(filepath.Join(dir, entry.Name()), visit); err != nil {
			return err
		}
	}
	return nil
}

func (job *Job) visitJournal(path string, visit journalVisitor) error {
	lock, err := lockBeside(path)
	if errors.Is(err, errLocked) {
		return nil
	} else if err != nil {
		return err
	}
	defer unlock(lock)
	rows, _ := readOutput(path) // A damaged journal holds nothing to trust, and must not stop later runs.
	isSelected := job.selected()
	var own, others []scoring.Result
	for i := range rows {
		if isSelected(rows[i].ID) {
			own = append(own, rows[i])
		} else {
			others = append(others, rows[i])
		}
	}
	return visit(path, own, others)
}

// readLeftJournals returns the rows of the job's cases, each case's from the latest run that has it.
func (job *Job) readLeftJournals() (rows []scoring.Result, err error) {
	err = job.visitLeftJournals(func(_ string, own, _ []scoring.Result) error {
		isLater := map[string]bool{}
		for i := range own {
			isLater[own[i].ID] = true
		}
		rows = append(slices.DeleteFunc(rows, func(r scoring.Result) bool { return isLater[r.ID] }), own...)
		return nil
	})
	return rows, err
}

// overtakeLeftJournals drops their rows of the job's cases, as the system may have changed since.
func (job *Job) overtakeLeftJournals() error {
	return job.visitLeftJournals(func(path string, own, others []scoring.Result) error {
		if len(others) == 0 {
			return (&Journal{Path: path}).Discard()
		}
		if len(own) == 0 {
			return nil
		}
		var text []byte
		for i := range others {
			line, err := results.Line(&others[i])
			if err != nil {
				return err
			}
			text = append(text, line...)
		}
		return files.Write(path, text)
	})
}
