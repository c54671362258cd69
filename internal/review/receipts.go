package review

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
)

// A receipt is an agent's word that a task is finished.
type receipt struct {
	ID    jsontext.Value `json:"id"`
	Agent string         `json:"agent"`
	Base  string         `json:"base"`
	Head  string         `json:"head"`
	Files []string       `json:"files"`
	Title string         `json:"title"`
}

// A ReceiptReader reviews each receipt in a file that its ledger lacks.
type ReceiptReader struct {
	Path string
	// Follow keeps waiting for more lines, until the context ends.
	Follow bool
	// Job is what every review shares. Its Ledger is required.
	Job Job
	// Reviewed is told of each new record, and Skipped of each line passed over.
	Reviewed func(Job, *Result)
	Skipped  func(error)

	done map[string]bool
}

// Run returns an error only when the file or the ledger cannot be read. The
// ledger alone says what is done, so a restart repeats and misses nothing.
func (r *ReceiptReader) Run(ctx context.Context) error {
	r.done = map[string]bool{}
	if err := r.recall(); err != nil {
		return err
	}
	return eachLine(ctx, r.Path, r.Follow, func(number int, line []byte) {
		if err := r.take(ctx, line); err != nil && ctx.Err() == nil {
			r.Skipped(problem.At(r.Path, number, "%v", err))
		}
	})
}

func (r *ReceiptReader) recall() error {
	if files.IsMissing(r.Job.Ledger) {
		return nil
	}
	for record, err := range ledger.Read(r.Job.Ledger) {
		if err != nil && !errors.Is(err, ledger.ErrDamaged) {
			return err
		}
		if detail, ok := DetailOf(record); ok {
			r.done[detail.Receipt] = true
		}
	}
	return nil
}

func (r *ReceiptReader) take(ctx context.Context, line []byte) error {
	job, err := r.jobFor(line)
	if err != nil || r.done[safetext.Mask(job.Receipt)] {
		return err
	}
	result, err := Run(ctx, job)
	if err != nil && !errors.Is(err, ErrRecorded) {
		return fmt.Errorf("receipt %s was not reviewed: %w", problem.Quote(job.Receipt), err)
	}
	if r.done[safetext.Mask(job.Receipt)] = true; err == nil {
		r.Reviewed(job, result)
	}
	return nil
}

func (r *ReceiptReader) jobFor(line []byte) (Job, error) {
	const shape = `write {"id", "agent", "base", "head", "files": [...]} on one line`
	job := r.Job
	var given receipt
	if len(line) > maxLine {
		return job, fmt.Errorf("this line is over the limit of %d MiB; shorten it", maxLine>>20)
	}
	if err := json.Unmarshal(line, &given, json.MatchCaseInsensitiveNames(true)); err != nil {
		return job, fmt.Errorf("this is not a receipt: %w; %s", err, shape)
	}
	if kind := given.ID.Kind(); kind == '"' || kind == '0' {
		job.Receipt = strings.TrimSpace(rows.Text(given.ID))
	}
	if job.Receipt == "" || given.Base == "" || given.Head == "" {
		return job, errors.New("this receipt lacks its id, base or head; " + shape)
	}
	job.Phase, job.Base, job.Head = Light, given.Base, given.Head
	job.Agent, job.Claimed, job.Title = cmp.Or(given.Agent, job.Agent), given.Files, given.Title
	return job, nil
}

const (
	maxLine   = 1 << 20
	pollEvery = 250 * time.Millisecond
)

// eachLine hands over each line that is not blank; one that is too long comes
// cut just past maxLine. When following, it waits for the file and for the end
// of a line, and starts again on a file that was replaced or emptied.
func eachLine(ctx context.Context, path string, follow bool, take func(number int, line []byte)) error {
	for {
		switch err := readLines(ctx, path, follow, take); {
		case err != nil && (!follow || !errors.Is(err, os.ErrNotExist)):
			return files.Problem(path, 0, err)
		case !follow:
			return ctx.Err()
		case !pause(ctx):
			return nil
		}
	}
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

// readLines reads one file, for as long as its path leads to it.
func readLines(ctx context.Context, path string, follow bool, take func(int, []byte)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var line []byte
	for reader, number := bufio.NewReader(file), 1; ctx.Err() == nil; {
		piece, err := reader.ReadSlice('\n')
		if len(line) <= maxLine {
			line = append(line, piece...)
		}
		isEnd := errors.Is(err, io.EOF)
		if err == nil || isEnd && !follow {
			if text := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(text) > 0 {
				take(number, text)
			}
			line, number = line[:0], number+1
		}
		if isEnd && (!follow || !pause(ctx) || isReplaced(file)) {
			break
		} else if err != nil && !isEnd && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
	return nil
}

// isReplaced is false while an old file still has bytes to read.
func isReplaced(file *os.File) bool {
	offset, _ := file.Seek(0, io.SeekCurrent) // A pipe has neither an offset nor a size.
	open, err := file.Stat()
	if err != nil || open.Size() != offset {
		return err != nil || open.Size() < offset
	}
	named, err := os.Stat(file.Name())
	return err == nil && !os.SameFile(open, named)
}
