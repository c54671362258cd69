package ledger

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/text/problem"
)

// DefaultPath is where commands look for the ledger.
const DefaultPath = ".argate/ledger.jsonl"

// minPrefix keeps a mistyped sequence number from being taken for an id.
const minPrefix = 4

// Read yields the records, oldest first, without checking their chain. A line
// that cannot be read yields ErrDamaged, and reading goes on. A torn last line
// yields nothing. A file that is missing or is no ledger yields one error.
func Read(path string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for e, err := range entries(path) {
			if e.isDamaged {
				err = fmt.Errorf("%s:%d: %w", path, e.number, ErrDamaged)
			}
			if !yield(e.Record, err) {
				return
			}
		}
	}
}

// NewestFirst returns the records that can be read, last first.
func NewestFirst(path string) (iter.Seq[Record], error) {
	var records []Record
	err := scan(path, func(e entry) bool {
		if !e.isDamaged {
			records = append(records, e.Record)
		} else if len(records) > 0 {
			records[len(records)-1].precedesDamage = true
		}
		return true
	})
	slices.Reverse(records)
	return slices.Values(records), err
}

// Intact yields records, newest first, as far back as their chain is whole. Only
// those may be obeyed: a record behind a break may have been overruled in it.
func Intact(newestFirst iter.Seq[Record]) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		var next *Record
		for r := range newestFirst {
			if r.IsEdited || r.precedesDamage || next != nil && next.Previous != r.Hash || !yield(r) {
				return
			}
			next = &r
		}
	}
}

// Find returns the one record that id names, by its sequence number or by the
// start of its hash.
func Find(path, id string) (Record, error) {
	prefix := strings.ToLower(id)
	var found []Record
	for e, err := range entries(path) {
		if err != nil {
			return Record{}, err
		}
		if !e.isDamaged && (id == strconv.Itoa(e.Sequence) ||
			len(prefix) >= minPrefix && strings.HasPrefix(e.Hash, prefix)) {
			found = append(found, e.Record)
		}
		if len(found) > 1 {
			return Record{}, problem.At(path, 0, "%s could be %s or %s; give the whole id", problem.Quote(id),
				found[0].ID(), found[1].ID())
		}
	}
	if len(found) == 0 {
		return Record{}, problem.At(path, 0, "there is no record %s; "+
			"give a sequence number from argate ledger list, or at least %d characters of an id", problem.Quote(id),
			minPrefix)
	}
	return found[0], nil
}

// An entry is a numbered line, and its record unless it is damaged.
type entry struct {
	Record
	number    int
	isDamaged bool
}

// entries yields the lines that are neither blank nor torn. An error ends it.
func entries(path string) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		if err := scan(path, func(e entry) bool { return yield(e, nil) }); err != nil {
			yield(entry{}, err)
		}
	}
}

func scan(path string, visit func(entry) bool) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return problem.At(path, 0, "there is no such ledger; check the name, or start one with argate metrics --ledger")
	} else if err != nil {
		return fileProblem(path, err)
	}
	defer file.Close()
	if err := checkIsLedger(file); err != nil {
		return fileProblem(path, err)
	}
	reader := bufio.NewReaderSize(file, 64<<10)
	for number := 1; ; number++ {
		text, err := reader.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return fileProblem(path, err)
		}
		l := line(text)
		if !l.isBlank() && !l.isTorn() {
			r, err := l.decode()
			if errors.Is(err, errNewer) {
				return problem.At(path, number, "%v", err)
			}
			r.IsEdited = err == nil && !l.hasHash(r.Hash)
			if !visit(entry{r, number, err != nil}) {
				return nil
			}
		}
		if !l.isEnded() {
			return nil
		}
	}
}

func fileProblem(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return problem.At(failure.Path, 0,
			"%v; the ledger must be a file that argate may use, in a folder that it may use", failure.Err)
	}
	return problem.At(path, 0, "%v", err)
}
