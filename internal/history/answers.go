package history

import (
	"errors"
	"io"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A storedAnswer is one case's line of a run's whole answers. Where those are missing or damaged,
// reports show excerpts.
type storedAnswer struct {
	ID     string         `json:"id"`
	Passed bool           `json:"passed"`
	Now    *scoring.Whole `json:"now,omitzero"`
	// Before is the last answer that passed, if this one did not.
	Before *scoring.Whole `json:"before,omitzero"`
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
	isEmpty := true
	packed, err := pack(func(w io.Writer) (err error) {
		lines := jsontext.NewEncoder(w, anyText)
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
		return err
	})
	if err != nil || isEmpty {
		return err
	}
	return files.Write(answersFile.path(runFile), packed)
}

// storedAnswers yields the lines of a run's file, up to any damage.
func storedAnswers(runFile string) iter.Seq[storedAnswer] {
	return func(yield func(storedAnswer) bool) {
		_ = scanAnswers(runFile, yield) // CheckAnswers names the damage.
	}
}

// CheckAnswers says what is wrong with the file of a run's whole answers. A run need not have one.
func CheckAnswers(runFile string) error {
	path := answersFile.path(runFile)
	if files.IsMissing(path) || scanAnswers(runFile, func(storedAnswer) bool { return true }) == nil {
		return nil
	}
	return problem.At(path, 0, "this file of whole answers is damaged, so its run may show excerpts"+restoreOrDelete)
}

func scanAnswers(runFile string, visit func(storedAnswer) bool) error {
	return answersFile.read(runFile, func(r io.Reader) error {
		lines := jsontext.NewDecoder(r, anyText)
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
	})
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
