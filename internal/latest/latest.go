// Package latest keeps each case's latest answers and verdict, in one file for each spec and target.
// A [Run] gathers them, and [Read] gives them back.
package latest

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/scratch"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// ErrNone says that no run of the spec and target has left answers.
var ErrNone = errors.New("no answers of this suite are kept yet; run argate test first")

const damaged = "the kept answers are damaged; run argate test to replace them"

// Answers are the latest of each case, which may come from several runs.
type Answers struct {
	Path  string
	Cases []Case
	// Skipped are the cases that failed, and that a test runner has left out since. They have no rows.
	Skipped []Case
}

// A Case is one line of the file. A newer run replaces all of it, reruns included.
type Case struct {
	ID string `json:"id"`
	// Time is when the run began, which tells runs apart.
	Time time.Time `json:"time"`
	// IsOfPart says that the run was filtered, or did not end.
	IsOfPart bool `json:"of_part,omitzero"`
	// Failed is the last verdict, which is an earlier answer's until this one is scored.
	Failed bool `json:"failed,omitzero"`
	// Rows are as in a results file.
	Rows []jsontext.Value `json:"rows"`
}

// Read gives the answers of a spec's Target, less those of cases that the spec has dropped, or [ErrNone].
func Read(s *spec.Spec) (*Answers, error) {
	answers := &Answers{}
	if answers.Path, _ = newestFile(s); answers.Path == "" {
		return nil, ErrNone
	}
	text, err := os.ReadFile(answers.Path)
	if err != nil {
		return nil, files.Problem(answers.Path, 0, err)
	}
	isListed := map[string]bool{}
	for i := range s.Cases {
		isListed[spec.Key(s.Cases[i].ID)] = true
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		var c Case
		if err := json.Unmarshal(line, &c, rows.Lenient); err != nil || len(c.Rows) == 0 && !c.Failed {
			return nil, problem.At(answers.Path, number, damaged)
		}
		switch {
		case s.ListsAllCases() && !isListed[spec.Key(c.ID)]:
		case len(c.Rows) == 0:
			answers.Skipped = append(answers.Skipped, c)
		default:
			answers.Cases = append(answers.Cases, c)
		}
	}
	if len(answers.Cases) == 0 {
		return nil, ErrNone
	}
	return answers, nil
}

func paths(s *spec.Spec) (all []string) {
	for _, dir := range scratch.Folders(s.File, "latest") {
		all = append(all, filepath.Join(dir, scratch.Stem(s.File, s.Target.Name)+".jsonl"))
	}
	return all
}

// LastTarget names the one of a spec's several targets whose answers were kept last, or is empty.
func LastTarget(s *spec.Spec) (name string) {
	var last time.Time
	for _, target := range s.Targets {
		if _, at := newestFile(&spec.Spec{File: s.File, Target: target}); at.After(last) {
			name, last = target.Name, at
		}
	}
	return name
}

func newestFile(s *spec.Spec) (newest string, at time.Time) {
	if s.Target == nil {
		return "", at
	}
	for _, path := range paths(s) {
		if info, err := os.Stat(path); err == nil && (newest == "" || info.ModTime().After(at)) {
			newest, at = path, info.ModTime()
		}
	}
	return newest, at
}

// update replaces the kept cases with what change makes of them. Runs take turns, so none loses another's.
// No run fails for want of a place to keep its answers, so the result is a warning, if any.
func update(s *spec.Spec, change func(read func() []Case) []Case) (warnings []string) {
	var firstErr error
	for _, path := range paths(s) {
		err := updateFile(s, path, change)
		if err == nil {
			return nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return []string{"the answers are not kept for argate show, evaluate and test --failed: " + firstErr.Error()}
}

func updateFile(s *spec.Spec, path string, change func(read func() []Case) []Case) error {
	if err := scratch.Ignore(filepath.Dir(path)); err != nil {
		return err
	}
	turn, err := scratch.TakeTurn(filepath.Dir(path))
	if err != nil {
		return files.WriteProblem(turn.Path(), err)
	}
	defer turn.Close()
	var text bytes.Buffer
	encoder := jsontext.NewEncoder(&text, rows.Lenient)
	for _, c := range change(func() []Case {
		if kept, err := Read(s); err == nil { // A damaged file holds nothing to trust.
			return slices.Concat(kept.Cases, kept.Skipped)
		}
		return nil
	}) {
		if err := json.MarshalEncode(encoder, c); err != nil {
			return err
		}
	}
	return files.Write(path, text.Bytes())
}

// judge gives each case that e scored its verdict, and reports whether any has changed.
func judge(cases []Case, e *scoring.Evaluation) (hasChanged bool) {
	hasFailed := make(map[string]bool, len(e.Cases))
	for i := range e.Cases {
		hasFailed[spec.Key(e.Cases[i].ID)] = !e.Cases[i].Passed
	}
	for i := range cases {
		if failed, isScored := hasFailed[spec.Key(cases[i].ID)]; isScored && failed != cases[i].Failed {
			cases[i].Failed, hasChanged = failed, true
		}
	}
	return hasChanged
}

// Rejudge keeps the verdicts that the answers got when they were scored again.
// A case that another run has answered since then keeps its own.
func (a *Answers) Rejudge(s *spec.Spec, e *scoring.Evaluation) (warnings []string) {
	if !judge(a.Cases, e) {
		return nil
	}
	scored := byKey(a.Cases)
	return update(s, func(read func() []Case) []Case {
		kept := read()
		for i, c := range kept {
			if same := scored[spec.Key(c.ID)]; same != nil && same.Time.Equal(c.Time) {
				kept[i].Failed = same.Failed
			}
		}
		return kept
	})
}

// AreOneWholeRun is false once a filtered or interrupted run has given any of the answers.
func (a *Answers) AreOneWholeRun() bool {
	return !slices.ContainsFunc(a.Cases, func(c Case) bool { return c.IsOfPart })
}

// Find returns a case's answers, or nil.
func (a *Answers) Find(id string) *Case { return byKey(a.Cases)[spec.Key(id)] }

// Results yields every row, as if it was read from the file called source.
func (a *Answers) Results(source string) iter.Seq2[scoring.Result, error] {
	return func(yield func(scoring.Result, error) bool) {
		for _, c := range a.Cases {
			for _, row := range c.Rows {
				result, err := results.Row(row)
				if result.File = source; err != nil {
					err = problem.At(a.Path, 0, damaged)
				}
				if !yield(result, err) {
					return
				}
			}
		}
	}
}

func byKey(cases []Case) map[string]*Case {
	index := make(map[string]*Case, len(cases))
	for i := range cases {
		index[spec.Key(cases[i].ID)] = &cases[i]
	}
	return index
}
