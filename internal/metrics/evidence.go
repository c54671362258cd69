package metrics

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/spec"
)

// evidence is a run's measurements, or why a command left none.
type evidence struct {
	text     []byte
	readings readings
	failure  string
}

// readEvidence reads a file of measurements; "-" is stdin.
func readEvidence(m *spec.Metrics, path string, stdin io.Reader) (evidence, error) {
	if path == "-" {
		return decodeEvidence(m, "stdin", stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return evidence{}, files.Problem(path, 0, err)
	}
	defer file.Close()
	return decodeEvidence(m, path, file)
}

func decodeEvidence(m *spec.Metrics, name string, r io.Reader) (evidence, error) {
	text, err := rows.Document(name, r)
	if err != nil {
		return evidence{}, err
	}
	var document any
	if err := json.Unmarshal(text, &document, jsontext.AllowInvalidUTF8(true)); err != nil {
		return evidence{}, problem.At(name, 1, "these measurements cannot be read: %v; correct the file", err)
	}
	return evidence{text: text, readings: measure(m.Values, document)}, nil
}

// runCommand takes the measurements. A command that hangs, crashes or leaves
// none is evidence against the product, not bad input.
func runCommand(ctx context.Context, m *spec.Metrics) (evidence, error) {
	command := process.Command{Line: m.Command, Dir: m.Dir, Timeout: m.Timeout}
	if m.Results != "" {
		if err := setAside(m.Results); err != nil {
			return evidence{}, err
		}
		command.Stdout = io.Discard
	}
	outcome, err := process.Run(ctx, command)
	if errors.Is(err, process.ErrNotFound) || ctx.Err() != nil {
		return evidence{}, fmt.Errorf("metrics.command: %w: %s; it runs in the folder of the spec", err,
			quote(outcome.StderrTail))
	}
	var e evidence
	switch {
	case err != nil:
	case m.Results == "":
		e, err = decodeEvidence(m, "stdout", bytes.NewReader(outcome.Stdout))
	case files.IsMissing(m.Results):
		err = fmt.Errorf("it did not write %s", m.Results)
	default:
		e, err = readEvidence(m, m.Results, nil)
	}
	if err != nil {
		e = evidence{readings: readings{}, failure: whyNoMeasurements(outcome, err)}
	}
	if outcome.ExitCode >= 0 {
		e.readings[spec.ExitCodeValue] = reading{number: new(float64(outcome.ExitCode))}
	}
	return e, nil
}

func whyNoMeasurements(outcome process.Outcome, err error) string {
	why := "The command left no measurements: " + safetext.Head(err.Error())
	if outcome.ExitCode > 0 {
		why += fmt.Sprintf(". It exited %d", outcome.ExitCode)
	}
	if outcome.StderrTail != "" {
		why += ". Its stderr ends " + strconv.Quote(safetext.Head(outcome.StderrTail))
	}
	return why
}

// setAside moves an earlier run's results out of the way, so that they can
// never be taken for this run's.
func setAside(path string) error {
	if files.IsFolder(path) {
		return problem.At(path, 0, "this is a folder; metrics.results names the file that the command writes")
	}
	if err := os.Rename(path, path+".previous"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return problem.At(path, 0, "cannot move these earlier results aside: %v; remove the file", errors.Unwrap(err))
	}
	return nil
}

// readBaseline takes an earlier run's measurements, or its JSON report.
func readBaseline(m *spec.Metrics, path string) (readings, error) {
	e, err := readEvidence(m, path, bytes.NewReader(nil))
	if err != nil {
		return nil, err
	}
	var report Result
	if isReport := json.Unmarshal(e.text, &report) == nil && report.Gate == gateName; !isReport {
		e.readings[spec.ExitCodeValue] = reading{lack: missing}
		return e.readings, nil
	}
	if !report.Verdict.Ships() {
		return nil, problem.At(path, 1,
			"this is the report of a run that failed, and a retry must not pass against it; use one that passed")
	}
	before := readings{}
	for _, limit := range m.Regression {
		before[limit.Value] = readingOf(report.Values[limit.Value])
	}
	return before, nil
}
