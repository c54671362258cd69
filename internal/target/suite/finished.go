package suite

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// firstSignalCode is the least exit code by which a shell says that a signal ended a program.
const firstSignalCode = 129

// checkExit refuses an exit code that failing cases do not explain.
func (l launch) checkExit(code int, found []scoring.Result, readErr error) error {
	exited := fmt.Sprintf("the runner exited with code %d", code)
	switch {
	case code == 0:
		return nil
	case readErr != nil && code < firstSignalCode:
		return fmt.Errorf("%s: %w", exited, readErr)
	case code < firstSignalCode && !slices.ContainsFunc(found, isFailure):
		return errors.New(exited + " though no case failed, so it may not have finished; see its log above")
	case code >= firstSignalCode, l.failureCodes != nil && !slices.Contains(l.failureCodes, code):
		return errors.New(exited + ", so it did not finish; see its log above")
	}
	return nil
}

func isFailure(r scoring.Result) bool {
	return r.Error != "" || r.Passed != nil && !*r.Passed || len(r.Grades) > 0
}

// checkFinished is for a runner of any kind that exits with an error, as it may both when cases fail and
// when it crashes. It is believed to have finished only if nothing says otherwise.
func (c *Client) checkFinished(outcome process.Outcome, r round, found []scoring.Result) error {
	const advice = "if it did finish, have the command exit with 0 even when cases fail"
	if cause := finalCrash(outcome.StderrTail); cause != "" {
		return fmt.Errorf("the runner crashed with %s; %s", safetext.Head(cause), advice)
	}
	if r.cases != nil || c.Known == nil { // A case that a rerun lacks stays in doubt.
		return nil
	}
	isFound := map[string]bool{}
	for i := range found {
		isFound[spec.Key(found[i].ID)] = true
	}
	lacking := slices.DeleteFunc(c.Known(), func(id string) bool { return isFound[spec.Key(id)] })
	if len(lacking) > 0 {
		return fmt.Errorf("the runner exited with code %d and left out %s, so it may have crashed; %s",
			outcome.ExitCode, problem.QuoteSome(lacking), advice)
	}
	return nil
}

// traceEnd matches the last line of a trace that does not end with its error.
var traceEnd = lazyregexp.New(`^(\s|Node\.js v\d|exit status \d)`)

// finalCrash returns the error of a trace that ends stderr. One that a summary follows is of a failed test.
func finalCrash(stderr string) string {
	cause, lastLine := check.Crash(stderr), stderr[strings.LastIndexByte(stderr, '\n')+1:]
	if lastLine == cause || traceEnd.MatchString(lastLine) {
		return cause
	}
	return ""
}

// checkWhole refuses results that are not a finished run of one system.
func checkWhole(found []scoring.Result) error {
	variantOf := map[string]string{}
	for i := range found {
		r := &found[i]
		if r.RunStopped != "" {
			return errors.New("the run is unfinished, as " + r.RunStopped)
		}
		if other, isSeen := variantOf[r.ID]; isSeen && other != r.Variant {
			return fmt.Errorf("both %s and %s answer the case %s, and a target is one system; "+
				"have `command` run one, or list each under targets",
				problem.Quote(other), problem.Quote(r.Variant), problem.Quote(r.ID))
		}
		variantOf[r.ID] = r.Variant
	}
	return nil
}
