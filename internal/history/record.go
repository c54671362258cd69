package history

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/history/memory"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/scoring"
)

// A Stamp says when a run was made, and of which commit if that is known.
type Stamp struct {
	Time   time.Time
	Commit string
	// OmitsAnswers keeps all text that came from the system or its users out of the file.
	OmitsAnswers bool
}

const (
	idLayout = "20060102T150405Z"
	// TimestampLayout is the Python tool's, which sorts timestamps as text.
	TimestampLayout = "2006-01-02T15:04:05.000000-07:00"

	// All that is long comes between these, so that a listing need not read it.
	findingsOpening = `"findings": [`
	casesOpening    = `"cases": [`
	casesClosing    = "\n  ]\n}"
)

var anyText = jsontext.AllowInvalidUTF8(true)

// recordedHead is a [Head] as it is written.
type recordedHead struct {
	SchemaVersion int             `json:"schema_version"`
	RunID         string          `json:"run_id"`
	Timestamp     string          `json:"timestamp"`
	Commit        string          `json:"commit,omitzero"`
	Branch        string          `json:"branch,omitzero"`
	Suite         Suite           `json:"suite"`
	Follows       string          `json:"follows,omitzero"`
	Verdict       scoring.Verdict `json:"verdict"`
	Accepted      bool            `json:"accepted,omitzero"`
	Summary       recordedSummary `json:"summary"`
}

type recordedSummary struct {
	scoring.Figures
	GatePassed  bool               `json:"gate_passed"`
	TotalTrials int                `json:"total_trials,omitzero"`
	Scores      map[string]float64 `json:"scores,omitempty"`
	Worse       map[string]string  `json:"worse,omitempty"`
}

// Record adds a run to the history in dir, which it creates if need be. The file
// appears whole or not at all, and its name has a random part, so that parallel
// jobs and merged branches never overwrite each other's runs.
func Record(dir string, e *scoring.Evaluation, stamp Stamp, lineage Lineage) (path string, err error) {
	if !e.Filter.IsZero() {
		return "", errors.New("a filtered run cannot be recorded, since it would skew the trend and the baseline")
	}
	lineage.Variant = e.Variant
	before := &recollection{Memory: &memory.Memory{}}
	if earlier, err := lineage.runsIn(dir, 0); err == nil {
		before = earlier.recall(0)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	head := recordedHead{
		SchemaVersion: scoring.SchemaVersion,
		RunID:         stamp.Time.UTC().Format(idLayout) + "-" + strings.ToLower(rand.Text()[:10]),
		Timestamp:     stamp.Time.UTC().Format(TimestampLayout),
		Commit:        stamp.Commit,
		Branch:        lineage.Branch,
		Suite:         Suite{Spec: lineage.Spec, Variant: e.Variant, Sample: sampleOf(CaseIDs(e)), Definitions: sampleOf(lineage.Definitions)},
		Follows:       before.latest,
		Verdict:       e.Verdict,
		Accepted:      e.Accepted,
		Summary:       recordedSummary{e.Summary.Unrounded, e.Summary.GatePassed, e.Summary.TotalTrials, e.Summary.Scores, worseOf(e)},
	}
	if stamp.OmitsAnswers {
		e = withoutAnswers(e, before.Memory)
	}
	path = filepath.Join(dir, head.RunID+".json")
	if !stamp.OmitsAnswers { // First, so that no reader finds the run without them.
		if err := writeWholes(path, e.Cases, passingWholes(before.latestFile)); err != nil {
			return "", err
		}
	}
	if err := files.Stream(path, func(w io.Writer) error { return encode(w, head, e, before.Memory) }); err != nil {
		return "", err
	}
	return path, nil
}

// worseOf restates the scores' directions in the head, which is all that a trend reads.
func worseOf(e *scoring.Evaluation) map[string]string {
	if e.Tolerances == nil {
		return nil
	}
	worse := map[string]string{}
	for _, score := range e.Tolerances.Scores {
		if score.Worse != "" {
			worse[score.Name] = score.Worse
		}
	}
	return worse
}

// withoutAnswers returns a copy of a run with no answer, input, note or error
// text, and clears the memory's answers. Ids, tags and figures remain.
func withoutAnswers(run *scoring.Evaluation, before *memory.Memory) *scoring.Evaluation {
	e := *run
	e.Errors, e.Cases, e.Findings = nil, slices.Clone(run.Cases), slices.Clone(run.Findings)
	if e.Calls != nil {
		calls := *e.Calls
		calls.Failure, e.Calls = "", &calls
	}
	for i := range e.Cases {
		c := &e.Cases[i]
		c.Input, c.Excerpt, c.JudgeReason, c.Notes = "", "", "", nil
		if b := c.Before; b != nil {
			c.Before = &scoring.Before{Trials: b.Trials, Passes: b.Passes, Broken: b.Broken}
		}
		if c.Control != nil {
			c.Control = &scoring.FurtherTrials{Trials: c.Control.Trials, Passes: c.Control.Passes, Checks: c.Control.Checks}
		}
	}
	for i := range e.Findings {
		if f := &e.Findings[i]; f.Code == "error_causes" || f.Code == "errors" {
			f.Message = f.Subject + ": " + f.Evidence
		}
	}
	for _, known := range before.Cases {
		known.Answer = ""
	}
	return &e
}

// An encoder writes a run's file: an indented head, then a line for each
// finding and case, so that the file reads well and diffs well.
type encoder struct {
	out io.Writer
	err error
}

func encode(w io.Writer, head recordedHead, e *scoring.Evaluation, before *memory.Memory) error {
	opening, err := json.Marshal(head, jsontext.WithIndent("  "), anyText, json.Deterministic(true))
	file := &encoder{out: w, err: err}
	file.text(strings.TrimSuffix(string(opening), "\n}"))
	writeList(file, "findings", e.Findings, func(f scoring.Finding) scoring.Finding { return f })
	file.field("tolerances", e.Tolerances)
	file.field("judge_hash", e.JudgeHash)
	file.field("errors", e.Errors)
	file.field("variant", e.Variant)
	file.field("control", e.Control)
	file.field("calls", e.Calls)
	file.field("acceptances", e.Acceptances)
	file.field("as_compared", comparisonToStore(e, before))

	suite := *before
	suite.Cases = nil
	file.field("memory", &suite)
	writeList(file, "memory_of_cases", before.Cases, withoutWhatIsRestated(e.Cases))
	writeList(file, "cases", e.Cases, recordedCase)
	file.text("\n}\n")
	return file.err
}

func recordedCase(c scoring.Outcome) scoring.Outcome {
	c.Before, c.Whole = nil, nil // The memory has one, and the file of whole answers the other.
	if c.Passed {
		c.Description, c.Input, c.JudgeReason, c.Place = "", "", "", scoring.Place{}
	}
	return c
}

// withoutWhatIsRestated drops from a case's memory the answer that the run is about to replace.
func withoutWhatIsRestated(now []scoring.Outcome) func(*memory.Case) memory.Case {
	hasPassed := make(map[string]bool, len(now))
	for i := range now {
		hasPassed[memory.Key(now[i].ID)] = now[i].PassedEveryTrial()
	}
	return func(known *memory.Case) memory.Case {
		c := *known
		if hasPassed[memory.Key(c.ID)] {
			c.Answer, c.AnswerPassed, c.Tags = "", false, nil
		}
		return c
	}
}

func (file *encoder) text(text string) {
	if file.err == nil {
		_, file.err = io.WriteString(file.out, text)
	}
}

func (file *encoder) value(value any) {
	if file.err == nil {
		file.err = json.MarshalWrite(file.out, value, anyText, json.Deterministic(true))
	}
}

// field leaves out a zero value.
func (file *encoder) field(name string, value any) {
	if reflect.ValueOf(value).IsZero() {
		return
	}
	file.text(fmt.Sprintf(",\n  %q: ", name))
	file.value(value)
}

// writeList writes each item in the form that recorded gives it.
func writeList[T, Recorded any](file *encoder, name string, items []T, recorded func(T) Recorded) {
	file.text(fmt.Sprintf(",\n  %q: [", name))
	for i, item := range items {
		if i > 0 {
			file.text(",")
		}
		file.text("\n    ")
		file.value(new(recorded(item)))
	}
	file.text("\n  ]")
}
