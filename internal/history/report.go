package history

import (
	"errors"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// storedReport is what a baseline needs from an evaluate report or a recorded run.
type storedReport struct {
	SchemaVersion int `json:"schema_version"`
	Summary       struct {
		storedSummary
		Unrounded    *storedSummary `json:"unrounded"`
		TagSummaries []struct {
			Tag      scalar  `json:"tag"`
			PassRate float64 `json:"pass_rate"`
		} `json:"tag_summaries"`
	} `json:"summary"`
	Filter scalar `json:"filter"`
	storedBody
}

const writeBaseline = "write a baseline with argate evaluate --output"

func loadReport(path string) (*gate.Reference, error) {
	text, err := files.ReadText(path, largestFile)
	if err != nil {
		return nil, err
	}
	var stored storedReport
	err = json.Unmarshal(text, &stored, anyText)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, problem.At(path, files.LineAt(text, int(syntax.ByteOffset)), "this is not a JSON report: %v; %s",
			syntax.Err, writeBaseline)
	}
	switch {
	case stored.SchemaVersion > scoring.SchemaVersion:
		return nil, problem.At(path, 1, "its schema_version is %d, and this argate reads up to %d; upgrade argate",
			stored.SchemaVersion, scoring.SchemaVersion)
	case err != nil || stored.Summary.PassRate == "":
		return nil, problem.At(path, 1, "a baseline is a report with summary.pass_rate, and this is not one; %s",
			writeBaseline)
	}
	baseline, err := stored.baseline()
	if err != nil {
		return nil, problem.At(path, 1, "%v", err)
	}
	if !files.IsMissing(answersFile.path(path)) { // It is a run of a history.
		baseline.Answers = lastPassing(path)
	}
	return baseline, nil
}

func (s *storedReport) baseline() (*gate.Reference, error) {
	stated, err := s.Summary.figures()
	if err != nil {
		return nil, err
	}
	e, err := s.evaluation()
	if err != nil {
		return nil, err
	}
	baseline := gate.OfRun(e)
	totals := baseline.Totals
	totals.Figures, totals.MayBeRounded, baseline.Filtered = stated, true, s.Filter != "" && s.SchemaVersion > 0
	if s.Summary.Unrounded != nil {
		// A figure that someone has since edited by hand no longer rounds from its twin, and wins.
		if exact, err := s.Summary.Unrounded.figures(); err == nil && reflect.DeepEqual(exact.Rounded(), stated) {
			totals.Figures, totals.MayBeRounded = exact, false
		}
	}
	for _, tag := range s.Summary.TagSummaries {
		totals.TagPassRates[string(tag.Tag)] = tag.PassRate
	}
	return baseline, nil
}

// ReadReport reads a JSON report of argate evaluate. It sets only the cases, the comparison and the judge.
func ReadReport(path string) (*scoring.Evaluation, error) {
	text, err := files.ReadText(path, largestFile)
	if err != nil {
		return nil, err
	}
	var stored struct {
		Cases      []storedCase       `json:"cases"`
		Comparison scoring.Comparison `json:"comparison"`
		JudgeHash  string             `json:"judge_hash"`
	}
	if json.Unmarshal(text, &stored, anyText) != nil || len(stored.Cases) == 0 {
		return nil, problem.At(path, 1, "this is not a JSON report with cases; write one with argate evaluate --output")
	}
	e := &scoring.Evaluation{Comparison: &stored.Comparison, JudgeHash: stored.JudgeHash}
	for _, c := range stored.Cases {
		outcome := c.outcome()
		outcome.Before = c.Before
		e.Cases = append(e.Cases, outcome)
	}
	return e, nil
}
