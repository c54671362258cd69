package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/argate/argate/internal/evaluate/progress"
	"github.com/argate/argate/internal/latest"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/spec"
)

// Calling says how run, test and compare call their targets.
type Calling struct {
	Trials, Concurrency int
	// MaxCost is in US dollars. Zero is no cap.
	MaxCost float64
	// Timeout and Retries, if set, take the place of the target's.
	Timeout time.Duration
	Retries *int
	Resume  bool
	Shard   runner.Shard
	// OwnFiles are as in [runner.Job].
	OwnFiles []string
	// Log takes the progress, and what a test runner prints.
	Log  io.Writer
	Warn func(warnings ...string)
}

// Job connects to one of a spec's targets, and selects its cases. It leaves the output to be set.
func (c Calling) Job(s *spec.Spec, target string, filter spec.Filter) (job runner.Job, err error) {
	job = runner.Job{Trials: c.Trials, Concurrency: c.Concurrency, MaxCost: c.MaxCost, Resume: c.Resume,
		OwnFiles: c.OwnFiles, Warn: c.Warn}
	if job.System, err = c.connect(s, target); err != nil {
		c.Warn(s.Warnings...) // A key that was ignored may be the reason.
		return job, err
	}
	if job.Filter = filter; len(filter.Patterns) > 0 {
		job.Filter = filter.Among(latest.KnownCases(job.Spec))
	}
	job.Cases, err = runner.Select(job.Spec, job.Filter, c.Shard)
	return job, err
}

func (c Calling) connect(s *spec.Spec, target string) (runner.System, error) {
	s, err := s.WithTarget(target)
	if err != nil {
		return runner.System{}, err
	}
	s.Target.Timeout, s.Target.Retries = cmp.Or(c.Timeout, s.Target.Timeout), *cmp.Or(c.Retries, &s.Target.Retries)
	return runner.Connect(s, c.Log)
}

// Run makes a job's calls, and decides nothing.
func (c Calling) Run(ctx context.Context, job runner.Job) error {
	c.Warn(job.Spec.Warnings...)
	defer job.Close()
	if err := job.Load(ctx); err != nil {
		return err
	}
	summary, err := c.call(ctx, job, "")
	if err == nil && summary.Failed > 0 {
		c.Warn(fmt.Sprintf("%s failed, which evaluate counts as not passed and --resume tries again; the first was %s",
			figure.Count(summary.Failed, "call"), summary.FirstFailure))
	}
	return err
}

// call is [runner.Run] for a job that has loaded. It makes the answers the latest, and logs a summary.
func (c Calling) call(ctx context.Context, job runner.Job, label string) (runner.Summary, error) {
	answers, bar := latest.NewRun(job.Spec, job.Cases), progress.On(c.Log, label)
	job.Saved = answers.Add
	if printsRows := job.Output == "-" && term.IsTerminal(int(os.Stdout.Fd())); !printsRows {
		job.Progress = bar.Advance
	}
	summary, err := runner.Run(ctx, job)
	took := time.Since(answers.Time)
	bar.Remove()
	isWhole := err == nil && job.Filter.IsZero() && len(job.Cases) >= len(job.Spec.Cases)
	c.Warn(answers.Keep(nil, isWhole)...)
	if err == nil || summary.Calls > 0 {
		fmt.Fprintln(c.Log, strings.TrimPrefix(label+": "+summary.Describe(took), ": "))
	}
	return summary, err
}

// withJournals gives each job that has no output a journal, and does some work, which must end with its report.
// The journals are kept for --resume unless the work is finished.
func withJournals(jobs []*runner.Job, work func() (isFinished bool, _ error)) (err error) {
	for _, job := range jobs {
		if job.Output != "" {
			continue
		}
		if job.Journal, err = runner.OpenJournal(job.Spec); err != nil {
			return err
		}
		defer job.Journal.Close()
		job.Output = job.Journal.Path
	}
	isFinished, err := work()
	if err != nil {
		return adviseResume(err, jobs)
	}
	for _, job := range jobs {
		if isFinished {
			err = cmp.Or(err, job.Journal.Discard())
		}
	}
	return err
}

// adviseResume adds to an error that the answers are not lost, if any of the jobs has a journal of some.
func adviseResume(err error, jobs []*runner.Job) error {
	for _, job := range jobs {
		if j := job.Journal; j != nil && j.HasAnswer() && !strings.Contains(err.Error(), "--resume") {
			return fmt.Errorf("%w\nthe answers so far are in %s; to go on, repeat the command with --resume",
				err, filepath.Dir(j.Path))
		}
	}
	return err
}
