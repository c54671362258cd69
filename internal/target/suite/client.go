package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

const (
	// firstSignalCode is the least exit code by which a shell says that a signal ended a program.
	firstSignalCode = 129
	// clockSlack allows for file systems that round the time of a change.
	clockSlack = 2 * time.Second
)

// A Client starts the runner that is a spec's Target, one round at a time.
type Client struct {
	spec *spec.Spec
	log  io.Writer
	// memory is for [round].
	memory []byte
}

// New starts nothing. What the runner prints will go to log, with secrets masked.
func New(s *spec.Spec, log io.Writer) *Client {
	return &Client{spec: s, log: log}
}

// Run starts the runner for some cases, or for all if ids is nil. The results may lack some of
// those cases, and hold others. A runner that did not finish gives an error and no results.
func (c *Client) Run(ctx context.Context, ids []string) ([]scoring.Result, error) {
	scratch, err := files.TempDir("suite")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	target, run := c.spec.Target, c.run
	if target.ReplaysCalls() {
		run = c.runReplaying
	}
	found, err := run(ctx, round{
		command: target.Command, dir: target.Dir, scratch: scratch, results: filepath.Join(scratch, "results"),
		cases: ids, memory: &c.memory,
	})
	if err != nil {
		cause := strings.ReplaceAll(err.Error(), scratch+string(filepath.Separator), "")
		return nil, cmp.Or(ctx.Err(), error(problem.At(c.spec.File, target.Line, "%s", cause)))
	}
	return found, nil
}

func (c *Client) run(ctx context.Context, r round) ([]scoring.Result, error) {
	l, err := planners[c.spec.Target.Type](r)
	if err != nil {
		return nil, err
	}
	l.results, l.env = cmp.Or(l.results, r.results), append(l.env, r.env...)
	started := time.Now()
	code, err := c.execute(ctx, l)
	if err != nil {
		return nil, err
	}
	read := func(path string) ([]scoring.Result, error) { return c.read(path, started) }
	var found []scoring.Result
	if l.read != nil {
		found, err = l.read(l.results, read)
	} else {
		found, err = read(l.results)
	}
	if err := cmp.Or(l.checkExit(code, found, err), err); err != nil {
		return nil, err
	}
	if len(found) == 0 && r.cases == nil {
		return nil, errors.New("the runner ran no case; check `command`")
	}
	return found, checkWhole(found)
}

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

// execute returns the exit code of a runner that ended by itself.
func (c *Client) execute(ctx context.Context, l launch) (code int, err error) {
	log := newLog(c.log)
	defer log.flush()
	command := process.Command{
		Line: l.line, Dir: c.spec.Target.Dir, Env: l.env, Timeout: c.spec.Target.Timeout,
		Stdout: log.stream(), Stderr: log.stream(),
	}
	if l.stdoutIsResults {
		file, err := os.Create(l.results)
		if err != nil {
			return 0, err
		}
		defer file.Close()
		command.Stdout = file
	}
	outcome, err := process.Run(ctx, command)
	switch {
	case errors.Is(err, process.ErrTimeout):
		err = fmt.Errorf("%w; raise timeout, which is for the whole suite", err)
	case errors.Is(err, process.ErrNotFound):
		err = fmt.Errorf("%w; check `command`, which runs in the spec's folder", err)
	}
	return outcome.ExitCode, err
}

// read reads a results file as argate evaluate does, if it was written since the runner started.
func (c *Client) read(path string, started time.Time) (found []scoring.Result, err error) {
	switch info, err := os.Stat(path); {
	case err != nil && c.spec.Target.Type == spec.SuiteEndpoint:
		return nil, errors.New("no results were written; have the command write them to the path in $ARGATE_RESULTS")
	case err != nil:
		return nil, errors.New("no results were written; see the runner's log above")
	case info.ModTime().Before(started.Add(-clockSlack)):
		return nil, errors.New("the results are older than this run; have the command write them anew")
	}
	for result, err := range results.Read([]string{path}, nil, c.spec.Results) {
		if err != nil {
			return nil, err
		}
		found = append(found, result)
	}
	return found, nil
}

func isFailure(r scoring.Result) bool {
	return r.Error != "" || r.Passed != nil && !*r.Passed || len(r.Grades) > 0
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
