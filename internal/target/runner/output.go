package runner

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

const (
	stdoutPath = "-"
	// noRows is the output of an empty shard. An empty file would look like a crash.
	noRows = "[]\n"
)

// An output is where rows go. A file keeps its old contents until replace is
// called, and the rows that come before then are held in memory.
type output struct {
	path string
	// to is nil until the file is replaced. A stream has it from the start.
	to       io.Writer
	held     []byte
	file     *os.File
	lock     *flock.Flock
	hasRows  bool
	hadBytes bool
}

func openOutput(job *Job) (*output, error) {
	if job.Journal != nil {
		return &output{path: job.Journal.Path}, nil
	}
	o := &output{path: job.Output}
	info, err := os.Stat(o.path)
	exists := err == nil
	switch isStream := o.path == stdoutPath || exists && !info.Mode().IsRegular(); {
	case isStream && job.Resume:
		return nil, errors.New("--resume reads the output back; give --output a file")
	case o.path == stdoutPath:
		o.path, o.to = "stdout", job.Stdout
		return o, nil
	case isStream:
		return o, o.open()
	case exists && isInput(info, job.Spec):
		return nil, problem.At(o.path, 0, "this run reads the file, and --output would replace it; name another")
	}
	o.hadBytes = exists && info.Size() > 0
	o.lock, err = lockBeside(o.path)
	return o, err
}

// isInput reports whether a file is the spec, holds cases, or is named by the
// target's command.
func isInput(file fs.FileInfo, s *spec.Spec) bool {
	paths := map[string]bool{s.File: true}
	for i := range s.Cases {
		paths[s.Cases[i].File] = true
	}
	for word := range strings.FieldsSeq(s.Target.Command) {
		word = strings.Trim(word, `"'`)
		if !filepath.IsAbs(word) {
			word = filepath.Join(s.Target.Dir, word)
		}
		paths[word] = true
	}
	for _, path := range s.Target.Worker.Files(s.Target.Dir) {
		paths[path] = true
	}
	for path := range paths {
		if info, err := os.Stat(path); err == nil && os.SameFile(file, info) {
			return true
		}
	}
	return false
}

var errLocked = errors.New("another argate run is writing this file; wait for it, or give each run its own --output")

// lockBeside locks a file beside path, since that itself is replaced.
// It also shows, before any call is paid for, that the folder can be written.
func lockBeside(path string) (*flock.Flock, error) {
	dir, name := filepath.Split(files.Identity(path))
	if err := os.MkdirAll(filepath.Clean(dir), 0o777); err != nil {
		return nil, files.WriteProblem(path, err)
	}
	lock := flock.New(filepath.Join(dir, "."+name+".lock"), flock.SetPermissions(0o666))
	isLocked, err := lock.TryLock()
	if err != nil {
		return nil, files.WriteProblem(path, err)
	}
	if !isLocked || !isInPlace(lock) {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, errLocked), lock.Close())
	}
	return lock, nil
}

// unlock gives no error, as a lock ends with the process and its file does no harm.
func unlock(lock *flock.Flock) {
	_ = os.Remove(lock.Path())
	_ = lock.Close()
}

// isInPlace is false if the last holder removed the lock's file as we opened it.
func isInPlace(lock *flock.Flock) bool {
	held, heldErr := lock.Stat()
	named, namedErr := os.Stat(lock.Path())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

func (o *output) open() error {
	file, err := os.OpenFile(o.path, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		o.file, o.to = file, file
	}
	return files.WriteProblem(o.path, err)
}

// add writes whole lines in one call, so that a kill can tear only the last.
func (o *output) add(lines []byte) error {
	o.hasRows = true
	if o.to == nil {
		o.held = append(o.held, lines...)
		return nil
	}
	_, err := o.to.Write(lines)
	return files.WriteProblem(o.path, err)
}

// replace swaps the old file for the rows so far, in one step and only once.
func (o *output) replace() error {
	if o.to != nil {
		return nil
	}
	if err := files.Write(o.path, o.held); err != nil {
		return err
	}
	o.held = nil
	return o.open()
}

func (o *output) finish() error {
	if !o.hasRows {
		if err := o.add([]byte(noRows)); err != nil {
			return err
		}
	}
	return o.replace()
}

func (o *output) close() (err error) {
	if o.file != nil {
		err = files.WriteProblem(o.path, o.file.Close())
	}
	if o.lock != nil {
		unlock(o.lock)
	}
	return err
}
