package ledger

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
)

// Update appends the record that build returns, and returns it as written: in
// UTC, with secrets masked. No other writer runs between build's reading and
// the append. newestFirst reads only as far back as build asks, and is valid
// only during build. If build fails, nothing is written.
func Update(
	path string, build func(newestFirst iter.Seq[Record]) (Record, error),
) (written Record, warnings []string, err error) {
	file, release, err := openLocked(path)
	if err != nil {
		return Record{}, nil, fileProblem(path, err)
	}
	defer release()
	t, err := readTail(file)
	if err != nil {
		return Record{}, nil, fileProblem(path, err)
	}
	r, err := build(t.newestFirst)
	if t.err != nil {
		return Record{}, nil, fileProblem(path, t.err)
	} else if err != nil {
		return Record{}, nil, err
	}
	written, err = t.append(r)
	if _, isWriteFailure := errors.AsType[*fs.PathError](err); isWriteFailure {
		return Record{}, nil, files.WriteProblem(path, err)
	}
	if err != nil {
		return Record{}, nil, fileProblem(path, err)
	}
	for _, doubt := range t.doubts {
		warnings = append(warnings, problem.At(path, 0, "%s", doubt).Error())
	}
	return written, warnings, nil
}

// openLocked locks a file beside the ledger, because on Windows a lock on the
// ledger itself would shut out readers.
func openLocked(path string) (file *os.File, release func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, nil, err
	}
	if file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return nil, nil, err
	}
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		err = checkIsLedger(file)
	}
	lock := flock.New(target+".lock", flock.SetPermissions(0o666))
	if err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	// Sync has already reported any failure to write.
	return file, func() { _, _ = file.Close(), lock.Unlock() }, nil
}

// checkIsLedger accepts a file that is empty, starts as a ledger does, or has a
// record among its last lines. Damage at one end does not disown it.
func checkIsLedger(file *os.File) error {
	const linesToTry = 10
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errNotLedger
	}
	start := make(line, 2*len(opening))
	n, err := file.ReadAt(start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if start = start[:n]; start.opensRecord() || start.isBlank() && int64(n) == info.Size() {
		return nil
	}
	tried := 0
	for l, err := range linesBefore(file, info.Size()) {
		if err != nil {
			return err
		}
		if _, err := l.decode(); !errors.Is(err, ErrDamaged) {
			return nil
		}
		tried++
		if tried == linesToTry {
			break
		}
	}
	return errNotLedger
}

// linesBefore yields the lines that precede an offset, last first.
func linesBefore(file io.ReaderAt, offset int64) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		var rest []byte // read from offset on, and not yet yielded
		for offset > 0 || len(rest) > 0 {
			start := bytes.LastIndexByte(rest[:max(0, len(rest)-1)], '\n') + 1
			if start > 0 || offset == 0 {
				if !yield(rest[start:], nil) {
					return
				}
				rest = rest[:start]
				continue
			}
			// Doubling keeps the cost of a long line linear.
			block := make([]byte, min(offset, int64(max(8<<10, len(rest)))))
			offset -= int64(len(block))
			if _, err := file.ReadAt(block, offset); err != nil {
				yield(nil, err)
				return
			}
			rest = append(block, rest...)
		}
	}
}
