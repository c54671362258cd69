package review

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/argate/argate/internal/system/files"
)

const (
	maxLine   = 1 << 20
	pollEvery = 250 * time.Millisecond
)

// eachLine hands over each line that is not blank; one that is too long comes
// cut just past maxLine. When following, it waits for the file and for the end
// of a line, and starts again on a file that was replaced or emptied.
func eachLine(ctx context.Context, path string, follow bool, take func(number int, line []byte)) error {
	for {
		t := &tail{path: path, follow: follow, take: take}
		err := t.read(ctx)
		switch {
		case err != nil && (!follow || !errors.Is(err, os.ErrNotExist)):
			return files.Problem(path, 0, err)
		case !follow:
			return ctx.Err()
		case !pause(ctx):
			return nil
		}
	}
}

// A tail reads one file, for as long as its path leads to it.
type tail struct {
	path   string
	follow bool
	take   func(int, []byte)

	offset int64
	number int
	line   []byte
}

func (t *tail) read(ctx context.Context) error {
	file, err := os.Open(t.path)
	if err != nil {
		return err
	}
	defer file.Close()
	for reader := bufio.NewReader(file); ctx.Err() == nil; {
		piece, err := reader.ReadSlice('\n')
		t.offset += int64(len(piece))
		if len(t.line) <= maxLine {
			t.line = append(t.line, piece...)
		}
		switch {
		case err == nil:
			t.endLine()
		case errors.Is(err, bufio.ErrBufferFull):
		case !errors.Is(err, io.EOF):
			return err
		case !t.follow:
			t.endLine()
			return nil
		case !pause(ctx) || t.isReplaced(file):
			return nil
		}
	}
	return nil
}

func (t *tail) endLine() {
	t.number++
	if line := bytes.TrimSpace(bytes.TrimPrefix(t.line, []byte("\uFEFF"))); len(line) > 0 {
		t.take(t.number, line)
	}
	t.line = t.line[:0]
}

// isReplaced is false while an old file still has bytes to read.
func (t *tail) isReplaced(file *os.File) bool {
	open, err := file.Stat()
	if err != nil || open.Size() != t.offset {
		return err != nil || open.Size() < t.offset
	}
	named, err := os.Stat(t.path)
	return err == nil && !os.SameFile(open, named)
}

// pause reports false once ctx has ended.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pollEvery):
		return true
	}
}
