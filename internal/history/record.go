package history

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A Stamp says when a run was made, and of which commit if that is known.
type Stamp struct {
	Time   time.Time
	Commit string
	// Calls is a digest that only a run of the very same calls has. It is empty when nothing shows that.
	Calls string
	// OmitsAnswers keeps all text that came from the system or its users out of the
	// file, and SharesAnswers lets that text be pushed.
	OmitsAnswers, SharesAnswers bool
	// Recordings are for later runs to replay, and are always shared.
	Recordings []Recording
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
	Parent        string          `json:"parent,omitzero"`
	Committed     time.Time       `json:"committed,omitzero"`
	Uncommitted   bool            `json:"uncommitted,omitzero"`
	Branch        string          `json:"branch,omitzero"`
	Suite         Suite           `json:"suite"`
	Follows       string          `json:"follows,omitzero"`
	Merged        []string        `json:"merged,omitempty"`
	Remembers     int             `json:"remembers,omitzero"`
	TookOver      bool            `json:"took_over,omitzero"`
	Beside        bool            `json:"beside,omitzero"`
	Calls         string          `json:"calls_hash,omitzero"`
	SharesAnswers bool            `json:"shares_answers,omitzero"`
	Verdict       scoring.Verdict `json:"verdict"`
	Accepted      bool            `json:"accepted,omitzero"`
	Summary       recordedSummary `json:"summary"`
}

type recordedSummary struct {
	scoring.Figures
	GatePassed  bool               `json:"gate_passed"`
	TotalTrials int                `json:"total_trials,omitzero"`
	IsComplete  bool               `json:"complete,omitzero"`
	Replayed    int                `json:"replayed_trials,omitzero"`
	Scores      map[string]float64 `json:"scores,omitempty"`
	Worse       map[string]string  `json:"worse,omitempty"`
}

// Record adds a run to the history in dir, as [Snapshot.Record] does.
func Record(dir string, e *scoring.Evaluation, stamp Stamp, lineage Lineage) (path string, err error) {
	lineage.Variant = e.Variant
	s, err := Open(dir, lineage, 0)
	if err != nil {
		return "", err
	}
	return s.Record(e, stamp)
}

// Record adds a run to the folder, which it creates if need be. The file appears
// whole or not at all, and its name has a random part, so that parallel jobs and
// merged branches never overwrite each other's runs.
func (s *Snapshot) Record(e *scoring.Evaluation, stamp Stamp) (path string, err error) {
	if !e.Filter.IsZero() {
		return "", errors.New("a filtered run cannot be recorded, since it would skew the trend and the baseline")
	}
	before, follows := s.replay, ""
	if s.window == AllRuns || s.window > gate.Window { // A file holds the memory of the usual window.
		before = s.lineage.replay(s.runs, 0, nil)
	}
	if len(s.runs) > 0 {
		follows = s.runs[len(s.runs)-1].ID
	}
	_, merged := forks(s.runs)
	head := recordedHead{
		SchemaVersion: scoring.SchemaVersion,
		RunID:         stamp.Time.UTC().Format(idLayout) + "-" + strings.ToLower(rand.Text()[:10]),
		Timestamp:     stamp.Time.UTC().Format(TimestampLayout),
		Commit:        stamp.Commit,
		Branch:        s.lineage.Branch,
		Suite:         Suite{Name: s.lineage.Name, Spec: s.lineage.Spec, Variant: e.Variant},
		Follows:       follows,
		Merged:        merged,
		Remembers:     before.memory.Runs,
		TookOver:      s.takesOver,
		Beside:        s.isBeside,
		Calls:         stamp.Calls,
		SharesAnswers: stamp.SharesAnswers,
		Verdict:       e.Verdict,
		Accepted:      e.Accepted,
		Summary:       summaryToRecord(e),
	}
	if e.Origin.Commit == stamp.Commit {
		head.Parent, head.Committed, head.Uncommitted = e.Origin.Parent, e.Origin.Committed, e.Origin.Uncommitted
	}
	path = filepath.Join(s.dir, head.RunID+".json")
	if !stamp.OmitsAnswers { // First, so that no reader finds the run without them.
		if err := writeAnswers(path, e.Cases, lastPassing(before.newestFile)); err != nil {
			return "", err
		}
	}
	warnings, err := s.writeRecordings(path, stamp)
	if err != nil {
		return "", err
	}
	e.Warnings = append(e.Warnings, warnings...)
	err = files.Stream(path, func(w io.Writer) error {
		return (&encoder{out: w, redacts: stamp.OmitsAnswers}).encode(head, e, before.memory)
	})
	if err != nil {
		return "", err
	}
	return path, nil
}

func summaryToRecord(e *scoring.Evaluation) recordedSummary {
	s, replayed := &e.Summary, 0
	for i := range e.Cases {
		replayed += e.Cases[i].ReplayedTrials()
	}
	isComplete := s.TotalTrials > 0 && s.ErrorTrials+s.MissingCases == 0
	return recordedSummary{s.Unrounded, s.GatePassed, s.TotalTrials, isComplete, replayed, s.Scores, worseOf(e)}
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

// An encoder writes a run's file: an indented head, then a line for each
// finding and case, so that the file reads well and diffs well.
type encoder struct {
	out     io.Writer
	redacts bool
	err     error
}

func (file *encoder) encode(head recordedHead, e *scoring.Evaluation, before *gate.Memory) error {
	opening, err := json.Marshal(head, jsontext.WithIndent("  "), anyText, json.Deterministic(true))
	file.err = err
	file.text(strings.TrimSuffix(string(opening), "\n}"))
	writeList(file, "findings", e.Findings, func(f scoring.Finding) scoring.Finding { return f })
	if len(e.Warnings) > 0 && !file.redacts { // A warning may quote an answer or an error.
		writeList(file, "warnings", e.Warnings, safetext.Mask)
	}
	file.field("tolerances", e.Tolerances)
	file.field("judge_hash", e.JudgeHash)
	file.field("setup", e.Setup)
	file.field("errors", e.Errors)
	file.field("variant", e.Variant)
	file.field("control", e.Control)
	file.field("calls", e.Calls)
	file.field("replay", e.Replay)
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
		if c.Requests != nil {
			c.Requests = &scoring.Requests{Same: c.Requests.Same}
		}
	}
	return c
}

// withoutWhatIsRestated drops from a case's memory the answer that the run is about to replace.
func withoutWhatIsRestated(now []scoring.Outcome) func(*gate.Case) gate.Case {
	hasPassed := make(map[string]bool, len(now))
	for i := range now {
		hasPassed[spec.Key(now[i].ID)] = now[i].PassedEveryTrial()
	}
	return func(known *gate.Case) gate.Case {
		c := *known
		if hasPassed[spec.Key(c.ID)] {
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

func (file *encoder) value(name string, value any) {
	switch {
	case file.err != nil:
	case file.redacts:
		var text []byte
		if text, file.err = json.Marshal(value, anyText, json.Deterministic(true)); file.err == nil {
			_, file.err = file.out.Write(redact(text, name, isText))
		}
	default:
		file.err = json.MarshalWrite(file.out, value, anyText, json.Deterministic(true))
	}
}

// field leaves out a zero value.
func (file *encoder) field(name string, value any) {
	if reflect.ValueOf(value).IsZero() {
		return
	}
	file.text(fmt.Sprintf(",\n  %q: ", name))
	file.value(name, value)
}

// writeList writes each item in the form that recorded gives it.
func writeList[T, Recorded any](file *encoder, name string, items []T, recorded func(T) Recorded) {
	file.text(fmt.Sprintf(",\n  %q: [", name))
	for i, item := range items {
		if i > 0 {
			file.text(",")
		}
		file.text("\n    ")
		file.value(name, new(recorded(item)))
	}
	file.text("\n  ]")
}
