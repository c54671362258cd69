package files

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/natefinch/atomic"

	"github.com/argate/argate/internal/text/problem"
)

// Write replaces a file in one step, so that no reader and no kill ever sees
// half of it. It creates parent folders and writes through symbolic links.
func Write(path string, data []byte) error {
	return Stream(path, contentOf(data))
}

// Stream is like [Write] for content that need not all be in memory.
func Stream(path string, content func(io.Writer) error) error {
	return WriteProblem(path, replace(path, content))
}

// Append adds data to the end of a file, or sends it to a device or pipe.
func Append(path string, data []byte) error {
	return WriteProblem(path, add(path, contentOf(data)))
}

func contentOf(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func fill(file *os.File, content func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err := content(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

func replace(path string, content func(io.Writer) error) error {
	mode := fs.FileMode(0o644) // The next CI step may run as another user.
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() || namesStream(path) {
			return add(path, content)
		}
		mode = info.Mode()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return swapIn(Identity(path), content, mode)
}

// swapIn stands in for atomic.WriteFile, whose errors lose their cause.
func swapIn(path string, content func(io.Writer) error, mode fs.FileMode) error {
	temporary, err := os.CreateTemp(filepath.Dir(path), ".argate-*.tmp")
	if err != nil {
		return err
	}
	err = fill(temporary, content)
	_ = temporary.Chmod(mode) // Some file systems have no modes.
	err = cmp.Or(err, temporary.Sync(), temporary.Close())
	if err == nil {
		err = atomic.ReplaceFile(temporary.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temporary.Name()) // The first failure is the one to report.
	}
	return err
}

// namesStream reports whether path is an open stream, which may itself be
// redirected to a regular file.
func namesStream(path string) bool {
	return strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/")
}

func add(path string, content func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(fill(file, content), file.Close())
}

// writeFailures gives the cause, then the fix, of each common failure to write.
var writeFailures = []struct {
	err  error
	text string
}{
	{syscall.ENOSPC, "the disk is full; free some space, or write to another disk"},
	{syscall.EDQUOT, "the disk quota is used up; remove some of your files, or have the quota raised"},
	{syscall.EFBIG, "it would pass the limit on a file's size; raise the limit, which ulimit -f shows"},
	{syscall.EROFS, "the file system is read-only; write to another, or mount it for writing"},
	{fs.ErrPermission, "permission is denied; let this user write to the file and its folder, or name another"},
	{syscall.ENOTDIR, "a part of its path is a file, not a folder; move that file, or name another path"},
	{syscall.EISDIR, "it is a folder; name a file"},
}

// WriteProblem words a failure to write a file, and is nil for nil. It names no
// file but path, as the one that failed may be temporary.
func WriteProblem(path string, err error) error {
	if err == nil {
		return nil
	}
	for _, failure := range writeFailures {
		if errors.Is(err, failure.err) {
			return problem.At(path, 0, "cannot write it: %s", failure.text)
		}
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	return problem.At(path, 0, "cannot write it: %v; check the path and its disk, or name another file", err)
}
