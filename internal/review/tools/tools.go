// Package tools runs a review's commands and outside analysers, and turns what
// they print into hits.
package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/hazard"
	"github.com/argate/argate/internal/system/process"
)

const (
	deterministic = "deterministic"
	// maxStderr is how much is searched for evidence. Compilers put the cause first.
	maxStderr = 1 << 20
)

// commands is in the order of running.
var commands = []struct{ name, rule string }{
	{"build", "build-failed"},
	{"typecheck", "typecheck-failed"},
	{"lint", "lint-failed"},
	{"test", "test-failed"},
	{"api", "api-broken"},
	{deterministic, "nondeterministic"},
}

// Run runs the configured commands and then the analysers, and calls starting
// before each. An error means that one of them could not give an answer.
func Run(ctx context.Context, d *change.Delivery, starting func(name string)) (change.Outcome, error) {
	r := newRunner(d)
	reportWritten := modified(r.reportPath())
	for _, c := range commands {
		if d.Config.Commands[c.name] == "" || d.Config.Rules[c.rule].Off {
			continue
		}
		starting(c.name)
		hit, err := r.check(ctx, c.name)
		if err != nil {
			return change.Outcome{}, fmt.Errorf("review.commands.%s: %w", c.name, err)
		}
		r.outcome.Measured = append(r.outcome.Measured, c.rule)
		if hit != nil {
			hit.Rule = c.rule
			r.outcome.Hits = append(r.outcome.Hits, *hit)
		}
	}
	if d.Config.Coverage.Report != "" {
		if err := r.measureCoverage(ctx, reportWritten); err != nil {
			return change.Outcome{}, err
		}
	}
	for _, a := range d.Config.Analysers {
		if d.Config.Rules[a.Rule].Off {
			continue
		}
		starting(a.Name)
		if err := r.analyse(ctx, a); err != nil {
			return change.Outcome{}, fmt.Errorf("the analyser %s: %w", quote(a.Name), err)
		}
	}
	return r.outcome, nil
}

type runner struct {
	*change.Delivery
	outcome change.Outcome
	// manifests keeps the old and new lines of lock files, each of which has many results.
	manifests map[*change.File][2]manifest
}

func newRunner(d *change.Delivery) *runner {
	return &runner{Delivery: d, manifests: map[*change.File][2]manifest{}}
}

// An execution is one run of a shell line.
type execution struct {
	process.Outcome
	stderr firstBytes
	// cutShort is a time-out, or the signal that ended the command.
	cutShort error
}

func (r *runner) execute(ctx context.Context, line string) (*execution, error) {
	e := &execution{}
	e.Outcome, e.cutShort = process.Run(ctx, process.Command{
		Line: line, Dir: r.Root, Timeout: r.Config.Timeout,
		Env: []string{"ARGATE_BASE=" + r.Base}, Stderr: &e.stderr,
	})
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(e.cutShort, process.ErrNotFound):
		return nil, e.failure("install it, or correct the spec")
	case errors.Is(e.cutShort, process.ErrTooMuchOutput):
		return nil, e.failure("make it print less")
	}
	return e, nil
}

func (e *execution) failed() bool { return e.cutShort != nil || e.ExitCode != 0 }

func (e *execution) failure(fix string) error {
	return fmt.Errorf("%s; %s", hazard.HideSecrets(process.Describe(e.Outcome, e.cutShort)), fix)
}

// check returns nil when the named command passes.
func (r *runner) check(ctx context.Context, name string) (*change.Hit, error) {
	first, err := r.execute(ctx, r.Config.Commands[name])
	switch {
	case err != nil:
		return nil, err
	case first.failed():
		return r.explain("The", name, first), nil
	case name != deterministic:
		return nil, nil
	}
	second, err := r.execute(ctx, r.Config.Commands[name])
	switch {
	case err != nil:
		return nil, err
	case second.failed():
		return r.explain("On its second run, the", name, second), nil
	case bytes.Equal(first.Stdout, second.Stdout):
		return nil, nil
	}
	return &change.Hit{
		Message: "The deterministic command printed something else on its second run; fix the seed, " +
			"clock or order that it depends on",
		Evidence: firstDifference(string(first.Stdout), string(second.Stdout)),
	}, nil
}

func (r *runner) explain(opening, name string, e *execution) *change.Hit {
	hit, passage := r.diagnose(string(e.Stdout) + "\n" + string(e.stderr))
	if passage != "" {
		r.outcome.Output += fmt.Sprintf("The %s command printed:\n%s\n", name, passage)
	}
	how, fix := fmt.Sprintf("exited with code %d", e.ExitCode), "run it and fix what it reports"
	if errors.Is(e.cutShort, process.ErrTimeout) {
		how, fix = fmt.Sprintf("timed out after %v", r.Config.Timeout), "find what hangs, or raise review.timeout"
	} else if e.cutShort != nil {
		how = fmt.Sprintf("did not finish (%v)", e.cutShort)
	}
	hit.Message = fmt.Sprintf("%s %s command %s %s; %s", opening, name, quote(r.Config.Commands[name]), how, fix)
	return &hit
}

// firstBytes keeps the first maxStderr bytes that it is given.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), maxStderr-len(*b))]...)
	return len(p), nil
}

func quote(text string) string { return strconv.Quote(hazard.ExcerptWithoutSecrets(text)) }
