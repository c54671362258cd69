package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/target/endpoint"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/internal/target/suite"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/spec"
)

// callFlags are those of every command that calls a target.
func callFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: "trials", Value: 1, Base: 10, Usage: "call the target `N` times for each case"},
		&cli.IntFlag{Name: "concurrency", Value: 4, Base: 10, Usage: "make `N` calls at a time"},
		&cli.DurationFlag{Name: "timeout", Usage: "end an attempt after `DURATION`, such as 90s",
			DefaultText: "the target's"},
		&cli.IntFlag{Name: "retries", Base: 10, Usage: "retry a failed call up to `N` times; 0 means never",
			DefaultText: "the target's"},
		&cli.Float64Flag{Name: "max-cost", Usage: "start no more calls once the run has cost `USD`",
			DefaultText: "no cap"},
	}
}

func targetFlag(usage string) cli.Flag { return &cli.StringFlag{Name: "target", Usage: usage} }

func shardFlag() cli.Flag {
	return &cli.StringFlag{Name: "shard", Value: "1/1", Usage: "run one `PART` of the cases, such as 2/8",
		DefaultText: "all"}
}

func checkCallFlags(c *cli.Context) error {
	switch cost := c.Float64("max-cost"); {
	case c.Int("trials") < 1 || c.Int("trials") > runner.MaxTrials:
		return fmt.Errorf("--trials must be from 1 to %d", runner.MaxTrials)
	case c.Int("concurrency") < 1:
		return errors.New("--concurrency must be 1 or more")
	case c.IsSet("timeout") && c.Duration("timeout") <= 0:
		return errors.New("--timeout must be above 0, such as 90s")
	case c.Int("retries") < 0:
		return errors.New("--retries cannot be negative; use 0 for none")
	case c.IsSet("max-cost") && (cost <= 0 || math.IsNaN(cost) || math.IsInf(cost, 0)):
		return errors.New("--max-cost must be an amount above 0; leave it out for no cap")
	}
	return nil
}

// runJob returns all of a job but its output.
func runJob(c *cli.Context, filter spec.Filter) (job runner.Job, err error) {
	if err := errors.Join(refuseEmpty(c, "spec", "target"), checkCallFlags(c)); err != nil {
		return job, err
	}
	shard, err := runner.ParseShard(c.String("shard"))
	if err != nil {
		return job, fmt.Errorf("--shard %w", err)
	}
	job = runner.Job{
		Trials: c.Int("trials"), Concurrency: c.Int("concurrency"), MaxCost: c.Float64("max-cost"),
		Stdout: c.App.Writer, Resume: c.Bool("resume"),
	}
	loaded, err := spec.Load(c.String("spec"))
	if err != nil {
		return job, err
	}
	if job.System, err = connect(c, loaded, c.String("target")); err != nil {
		tell(c.App.ErrWriter, "warning", loaded.Warnings...) // A key that was ignored may be the reason.
		return job, err
	}
	job.Filter = settledFilter(job.Spec, filter)
	job.Cases, err = runner.Select(job.Spec, job.Filter, shard)
	return job, err
}

// connect prepares calls to one of a spec's targets, with the flags' time limit and retries.
func connect(c *cli.Context, s *spec.Spec, name string) (runner.System, error) {
	chosen, err := s.WithTarget(name)
	if err != nil {
		return runner.System{}, err
	}
	if c.IsSet("timeout") {
		chosen.Target.Timeout = c.Duration("timeout")
	}
	if c.IsSet("retries") {
		chosen.Target.Retries = c.Int("retries")
	}
	if _, err := chosen.Dependencies(); err != nil {
		return runner.System{}, err
	}
	if chosen.Target.IsSuite() {
		return runner.System{Spec: chosen, RunSuite: suite.New(chosen, c.App.ErrWriter).Run}, nil
	}
	client, err := endpoint.New(chosen.Target, os.Getenv)
	if err != nil {
		return runner.System{}, err
	}
	return runner.System{Spec: chosen, Call: client.Call, Workers: client}, nil
}

// checkReportsWritable refuses, before a call is paid for, a report that could not be written after it.
func checkReportsWritable(c *cli.Context) error {
	for _, file := range reportFiles {
		if path := c.String(file.flag); path != "" {
			if err := files.CheckWritable(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// adviseResume adds to an error that the answers are not lost, if any of the jobs has a journal of some.
func adviseResume(err error, jobs ...runner.Job) error {
	if err == nil || strings.Contains(err.Error(), "--resume") {
		return err
	}
	for i := range jobs {
		if j := jobs[i].Journal; j != nil && j.HasAnswer() {
			return fmt.Errorf("%w\nthe answers so far are in %s; to go on, repeat the command with --resume",
				err, filepath.Dir(j.Path))
		}
	}
	return err
}

// mostFailuresShown keeps a broken suite from filling the screen before its report.
const mostFailuresShown = 10

// A progress is a bar on a terminal, with the failures so far above it. One that cannot be drawn is no reason to stop.
type progress struct {
	mu    sync.Mutex
	to    io.Writer
	width int
	// label shows the round in place of a %d.
	label  string
	bar    *progressbar.ProgressBar
	failed []string
}

// showProgress gives a job a bar, if stderr is a terminal that the rows do not go to.
func showProgress(c *cli.Context, job *runner.Job, label string) *progress {
	file, ok := c.App.ErrWriter.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || job.Output == "-" && term.IsTerminal(int(os.Stdout.Fd())) {
		return &progress{}
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	p := &progress{to: file, width: cmp.Or(max(width, 0), 80), label: label}
	job.Progress = p.advance
	return p
}

func (p *progress) advance(round, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if done == 0 {
		p.clear()
		p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(p.to), progressbar.OptionShowCount(),
			progressbar.OptionSetDescription(strings.ReplaceAll(p.label, "%d", strconv.Itoa(round))),
			progressbar.OptionSetRenderBlankState(true), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set(done)
}

// fail prints a line for a case's first failure.
func (p *progress) fail(id, reason string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.to == nil || len(p.failed) > mostFailuresShown || slices.Contains(p.failed, id) {
		return
	}
	line := safetext.Line(safetext.Mask("failed " + id + ": " + reason))
	if p.failed = append(p.failed, id); len(p.failed) > mostFailuresShown {
		line = "more cases failed; see the report"
	}
	p.clear()
	fmt.Fprintln(p.to, runewidth.Truncate(line, p.width-1, "…"))
	if p.bar != nil && !p.bar.IsFinished() {
		fmt.Fprint(p.to, p.bar.String())
	}
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// remove takes the bar away, and prints no more.
func (p *progress) remove() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	p.to = nil
}
