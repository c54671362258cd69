package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// clockSlack allows for file systems that round the time of a change.
const clockSlack = 2 * time.Second

// A Client starts the runner that is a spec's Target, one round at a time.
type Client struct {
	// Known, if set, lists the cases that the whole suite has had so far.
	Known func() []string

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
// If the target replays, its model calls go on the tape, which may be nil.
func (c *Client) Run(ctx context.Context, ids []string, tape *replay.Tape) ([]scoring.Result, error) {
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
		cases: ids, memory: &c.memory, tape: tape,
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
	outcome, err := c.execute(ctx, l)
	if err != nil {
		return nil, err
	}
	found, err := l.readResults(func(path string) ([]scoring.Result, error) { return c.read(path, started) })
	if err := cmp.Or(l.checkExit(outcome.ExitCode, found, err), err); err != nil {
		return nil, err
	}
	if outcome.ExitCode != 0 && l.failureCodes == nil {
		if err := c.checkFinished(outcome, r, found); err != nil {
			return nil, err
		}
	}
	if len(found) == 0 && r.cases == nil {
		return nil, errors.New("the runner ran no case; check `command`")
	}
	return found, checkWhole(found)
}

// execute returns the outcome of a runner that ended by itself.
func (c *Client) execute(ctx context.Context, l launch) (process.Outcome, error) {
	log := newLog(c.log)
	defer log.flush()
	command := process.Command{
		Line: l.line, Dir: c.spec.Target.Dir, Env: l.env, Timeout: c.spec.Target.Timeout,
		Stdout: log.stream(), Stderr: log.stream(),
	}
	if l.stdoutIsResults {
		file, err := os.Create(l.results)
		if err != nil {
			return process.Outcome{}, err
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
	return outcome, err
}

// read reads a results file as argate evaluate does, if it was written since the runner started.
func (c *Client) read(path string, started time.Time) ([]scoring.Result, error) {
	switch info, err := os.Stat(path); {
	case err != nil && c.spec.Target.Type == spec.SuiteEndpoint:
		return nil, errors.New("no results were written; have the command write them to the path in $ARGATE_RESULTS")
	case err != nil:
		return nil, errors.New("no results were written; see the runner's log above")
	case info.ModTime().Before(started.Add(-clockSlack)):
		return nil, errors.New("the results are older than this run; have the command write them anew")
	}
	return readAll(c.spec.Results, path)
}

func readAll(mapping *spec.Mapping, paths ...string) (found []scoring.Result, err error) {
	for result, err := range results.Read(paths, nil, mapping) {
		if err != nil {
			return nil, err
		}
		found = append(found, result)
	}
	return found, nil
}
