package history

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A run's whole answers lie apart from it, as compressed JSON lines. No verdict
// depends on them, so a baseline need not read them, and pruning can drop them
// first. Where they are missing or damaged, reports show excerpts.
const (
	answersFolder    = ".answers"
	answersExtension = ".jsonl.zst"
	packingWindow    = 1 << 20
)

// storedAnswer is one case's line.
type storedAnswer struct {
	ID     string         `json:"id"`
	Passed bool           `json:"passed"`
	Now    *scoring.Whole `json:"now,omitzero"`
	// Before is the last answer that passed, if this one did not.
	Before *scoring.Whole `json:"before,omitzero"`
}

// AnswersName returns the name, from the history's folder, of the file with a run's whole answers.
func AnswersName(runName string) string {
	return path.Join(answersFolder, strings.TrimSuffix(runName, path.Ext(runName))+answersExtension)
}

// runOf is the inverse of AnswersName and RecordingsName. It returns any other name as it is.
func runOf(name string) string {
	for _, kind := range [][2]string{{answersFolder, answersExtension}, {recordingsFolder, recordingsExtension}} {
		rest, isInFolder := strings.CutPrefix(name, kind[0]+"/")
		if stem, isOfKind := strings.CutSuffix(rest, kind[1]); isInFolder && isOfKind {
			return stem + ".json"
		}
	}
	return name
}

func newPacker(w io.Writer) (*zstd.Encoder, error) {
	return zstd.NewWriter(w, zstd.WithWindowSize(packingWindow), zstd.WithEncoderConcurrency(1))
}

func newUnpacker(r io.Reader) (*zstd.Decoder, error) {
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(packingWindow))
}

func answersPath(runFile string) string {
	return filepath.Join(filepath.Dir(runFile), AnswersName(filepath.Base(runFile)))
}

// writeAnswers writes no file for a run whose excerpts say it all.
func writeAnswers(runFile string, cases []scoring.Outcome, passing iter.Seq2[string, *scoring.Whole]) error {
	before := map[string]*scoring.Whole{}
	for i := range cases {
		if c := &cases[i]; !c.PassedEveryTrial() {
			before[spec.Key(c.ID)] = nil
		}
	}
	if len(before) > 0 {
		for id, whole := range passing {
			if _, isWanted := before[spec.Key(id)]; isWanted {
				before[spec.Key(id)] = whole
			}
		}
	}
	var packed bytes.Buffer
	packer, err := newPacker(&packed)
	if err != nil {
		return err
	}
	lines, isEmpty := jsontext.NewEncoder(packer, anyText), true
	for i := range cases {
		c := &cases[i]
		line := storedAnswer{ID: c.ID, Passed: c.PassedEveryTrial(), Now: c.Whole, Before: before[spec.Key(c.ID)]}
		if line.Before == nil && !line.Passed && c.Before != nil {
			line.Before = c.Before.Whole
		}
		if line.Now != nil || line.Before != nil {
			err, isEmpty = errors.Join(err, json.MarshalEncode(lines, &line)), false
		}
	}
	if err := errors.Join(err, packer.Close()); err != nil || isEmpty {
		return err
	}
	return files.Write(answersPath(runFile), packed.Bytes())
}

// storedAnswers yields the lines of a run's file, up to any damage.
func storedAnswers(runFile string) iter.Seq[storedAnswer] {
	return func(yield func(storedAnswer) bool) {
		_ = scanAnswers(answersPath(runFile), yield) // CheckAnswers names the damage.
	}
}

// CheckAnswers says what is wrong with the file of a run's whole answers. A run need not have one.
func CheckAnswers(runFile string) error {
	path := answersPath(runFile)
	if files.IsMissing(path) || scanAnswers(path, func(storedAnswer) bool { return true }) == nil {
		return nil
	}
	return problem.At(path, 0, "this file of whole answers is damaged, so its run may show excerpts"+restoreOrDelete)
}

func scanAnswers(path string, visit func(storedAnswer) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	unpacker, err := newUnpacker(file)
	if err != nil {
		return err
	}
	defer unpacker.Close()
	lines := jsontext.NewDecoder(io.LimitReader(unpacker, largestFile), anyText)
	for isFirst := true; ; isFirst = false {
		var line storedAnswer
		err := json.UnmarshalDecode(lines, &line)
		if errors.Is(err, io.EOF) && !isFirst { // No file is written empty.
			return nil
		}
		if err != nil || !visit(line) {
			return err
		}
	}
}

// lastPassing yields each case's last passing answer up to a run.
func lastPassing(runFile string) iter.Seq2[string, *scoring.Whole] {
	return func(yield func(string, *scoring.Whole) bool) {
		for line := range storedAnswers(runFile) {
			whole := line.Before
			if line.Passed {
				whole = line.Now
			}
			if whole != nil && !yield(line.ID, whole) {
				return
			}
		}
	}
}

// ReadAnswers gives the run's cases their whole answers, if the history has kept them.
func (r *Run) ReadAnswers() {
	byID := make(map[string]*scoring.Outcome, len(r.Cases))
	for i := range r.Cases {
		byID[r.Cases[i].ID] = &r.Cases[i]
	}
	for line := range storedAnswers(r.head.File) {
		if c := byID[line.ID]; c != nil {
			c.Whole = line.Now
		}
	}
}
