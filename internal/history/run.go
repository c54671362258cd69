package history

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/parallel"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// mostTrials bounds what a file may claim of one case, and so the work of summing it up.
const mostTrials = 10_000_000

// storedBody is what a run's file and a JSON report both hold beside their heads.
type storedBody struct {
	Findings    []scoring.Finding    `json:"findings"`
	Tolerances  *scoring.Tolerances  `json:"tolerances"`
	JudgeHash   string               `json:"judge_hash"`
	Setup       *scoring.Setup       `json:"setup"`
	Errors      []scoring.ErrorGroup `json:"errors"`
	Variant     string               `json:"variant"`
	Control     string               `json:"control"`
	Calls       *scoring.Calls       `json:"calls"`
	Replay      *scoring.Savings     `json:"replay"`
	Acceptances []spec.Acceptance    `json:"acceptances"`
	Cases       []storedCase         `json:"cases"`
}

// A storedCase may be the Python tool's, whose id can be a number.
type storedCase struct {
	scoring.Outcome
	ID scalar `json:"id"`
}

// A Run is a recorded evaluation, as [scoring.Compare] takes it.
type Run struct {
	*scoring.Evaluation
	// These hold the memory of the runs before it and its comparison, which few readers need decoded.
	memory, memoryOfCases, comparison jsontext.Value
	head                              Head
	// warnings are those that the gate gave. They are not carried into another comparison.
	warnings []string
}

// Read reads a run's file whole. A run of the Python tool has no cases.
func Read(path string) (*Run, error) {
	head, err := readHead(path)
	if err != nil {
		return nil, err
	}
	text, err := files.ReadText(path, largestFile)
	if err != nil {
		return nil, err
	}
	var stored struct {
		storedBody
		Memory        jsontext.Value `json:"memory"`
		MemoryOfCases jsontext.Value `json:"memory_of_cases"`
		Comparison    jsontext.Value `json:"as_compared"`
		Warnings      jsontext.Value `json:"warnings"`
	}
	stored.Cases = make([]storedCase, 0, max(0, min(head.Trials, bytes.Count(text, []byte("\n")))))
	if err := json.Unmarshal(text, &stored, anyText); err != nil {
		return nil, jsonProblem(path, text, err)
	}
	e, err := stored.evaluation()
	if err != nil {
		return nil, problem.At(path, 0, "%v", err)
	}
	e.Verdict, e.Accepted, e.Origin = head.Verdict, head.Accepted, head.origin()
	e.Summary.Unrounded, e.Summary.Figures, e.Summary.GatePassed = head.Figures, head.Rounded(), head.GatePassed
	return &Run{
		Evaluation: e, memory: stored.Memory, memoryOfCases: stored.MemoryOfCases, comparison: stored.Comparison,
		head: head, warnings: decodeOrZero[[]string](stored.Warnings),
	}, nil
}

// ReadEach yields [Read] of each run in turn, and reads on every core.
func ReadEach(runs []Head) iter.Seq2[*Run, error] {
	return parallel.Map(runs, func(run Head) (*Run, error) { return Read(run.File) })
}

// Before returns the memory of the runs before this one, which is empty if the file holds none.
func (r *Run) Before() (*gate.Memory, error) {
	m := &gate.Memory{}
	if r.memory == nil {
		return m, nil
	}
	if err := errors.Join(json.Unmarshal(r.memory, m, anyText), json.Unmarshal(r.memoryOfCases, &m.Cases, anyText),
		m.Validate()); err != nil {
		return nil, problem.At(r.head.File, 0, "its memory of earlier runs is damaged"+restoreOrDelete)
	}
	return m, nil
}

func readWithMemory(path string) (*Run, *gate.Memory, error) {
	run, err := Read(path)
	if err != nil {
		return nil, nil, err
	}
	before, err := run.Before()
	return run, before, err
}

// Check says what is wrong with any part of a run's file. A listing reads only its ends.
func Check(path string) error {
	_, _, err := readWithMemory(path)
	return err
}

func (s *storedBody) evaluation() (*scoring.Evaluation, error) {
	e := &scoring.Evaluation{
		SchemaVersion: scoring.SchemaVersion, Gate: "evaluate", Findings: s.Findings,
		Tolerances: s.Tolerances, JudgeHash: s.JudgeHash, Errors: s.Errors, Setup: s.Setup,
		Variant: s.Variant, Control: s.Control, Calls: s.Calls, Replay: s.Replay, Acceptances: s.Acceptances,
		Cases: make([]scoring.Outcome, len(s.Cases)),
	}
	for i := range s.Cases {
		c := s.Cases[i].outcome()
		if c.Passes < 0 || c.Errors < 0 || c.Trials > mostTrials || c.Passes > c.Trials-c.Errors {
			return nil, fmt.Errorf("the case %s has %d passes and %d errors in %d trials%s", problem.Quote(c.ID),
				c.Passes, c.Errors, c.Trials, restoreOrDelete)
		}
		if isImpossible(c.Reruns) || isImpossible(c.Control) {
			return nil, fmt.Errorf("the case %s has reruns that cannot be%s", problem.Quote(c.ID), restoreOrDelete)
		}
		e.Cases[i] = c
	}
	e.Summary = scoring.Summarize(e.Cases)
	return e, nil
}

func isImpossible(f *scoring.FurtherTrials) bool {
	return f != nil && (f.Passes < 0 || f.Passes > f.Trials || f.Trials > mostTrials)
}

// outcome fills in what older files leave out. The Python tool says only whether a case passed.
func (s *storedCase) outcome() scoring.Outcome {
	c := s.Outcome
	c.ID, c.Before = string(s.ID), nil
	maps.DeleteFunc(c.Scores, isNoScore)
	if c.Trials == 0 && c.Status != scoring.StatusMissing {
		c.Trials = 1
		if c.Passed {
			c.Passes = 1
		}
	}
	switch c.Status {
	case scoring.StatusPassed, scoring.StatusFailed, scoring.StatusError, scoring.StatusMissing:
	default:
		c.Status = scoring.StatusFailed
		if c.Passes == c.Trials {
			c.Status = scoring.StatusPassed
		}
	}
	c.Passed = c.Status == scoring.StatusPassed
	return c
}
