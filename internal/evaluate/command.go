package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

// The exit codes that are a verdict.
const (
	exitPass = 0
	exitFail = 1
)

// runCommand gives the trial to the user's checker on stdin, and in no other way.
func (e *examiner) runCommand(q scoring.Question) (scoring.Opinion, error) {
	stdin, err := encodeTrial(q, e.inputOf(q))
	if err != nil {
		return scoring.Opinion{}, err
	}
	outcome, err := process.Run(e.ctx, process.Command{
		Line: q.Check.Command, Dir: filepath.Dir(e.spec.File), Stdin: stdin, Timeout: q.Check.Timeout,
	})
	switch {
	case errors.Is(err, process.ErrNotFound):
		return e.abort(problem.At(q.Case.File, q.Case.Line,
			"case %s: %s; install it, or give its path from the spec's folder",
			problem.Quote(q.Case.ID), safetext.Head(process.Describe(outcome, err))))
	case err != nil, outcome.ExitCode != exitPass && outcome.ExitCode != exitFail:
		return scoring.Opinion{}, errors.New(process.Describe(outcome, err))
	}
	printed := string(files.Decode(outcome.Stdout))
	opinion, hasVerdict, err := readPrinted(printed)
	if err != nil && outcome.ExitCode == exitPass {
		return scoring.Opinion{}, fmt.Errorf("%w; it printed: %s", err, safetext.Head(printed))
	}
	if outcome.ExitCode == exitFail && !hasVerdict {
		if cause := check.Crash(outcome.StderrTail); cause != "" {
			return scoring.Opinion{}, errors.New("it crashed: " + safetext.Head(cause))
		}
	}
	opinion.Passed = opinion.Passed && outcome.ExitCode == exitPass
	if !hasVerdict && opinion.Reason == "" {
		opinion.Reason = printed
	}
	opinion.Reason = cmp.Or(safetext.Head(opinion.Reason), safetext.Head(outcome.StderrTail))
	return opinion, nil
}
