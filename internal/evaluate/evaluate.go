// Package evaluate is the gate of argate evaluate, from its files to its
// verdict and its record. Start with [Run]. The checks that have effects, a
// user's command and the judge, are here too, since package scoring does no I/O.
package evaluate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A Job names the files of one evaluation.
type Job struct {
	// Spec is empty for results that bring their own verdicts.
	Spec string
	// Results are paths, where "-" stands for Stdin. With none, the latest answers are scored.
	Results []string
	Stdin   io.Reader
	Filter  spec.Filter
	// Variant, if set, picks the results of one of several systems.
	Variant string
	Past
	// OwnFiles are the command's reports, history and baseline. No answer depends on them.
	OwnFiles []string
	// CheckCaseFiles may refuse the files that the spec names, before any case is scored.
	CheckCaseFiles func(paths []string) error
}

// Run scores the job's results, decides the gate, and records the run if asked.
// The results are never all in memory.
func Run(ctx context.Context, job Job) (*scoring.Evaluation, error) {
	loaded, specErr := job.loadSpec()
	if specErr == nil && loaded.ListsAllCases() {
		job.Filter = job.Filter.Among(loaded.Cases)
		specErr = job.Filter.Check(loaded.Cases)
	}
	if len(job.Results) == 0 {
		if specErr != nil {
			return nil, specErr
		}
		return job.rescore(ctx, loaded)
	}
	past, pastErr := job.open(loaded, job.Filter, job.Variant)
	if err := errors.Join(specErr, pastErr); err != nil {
		return nil, err
	}
	rows := settlePatterns(loaded, &job.Filter, results.Read(job.Results, job.Stdin, loaded.Results))
	stale := results.NewStaleCheck(loaded, job.Filter, os.Getenv)
	return job.decide(ctx, loaded, past, evidence{rows, stale, &callDigest{}})
}

// evidence is the results to score, and what is learned of them on the way.
type evidence struct {
	rows  iter.Seq2[scoring.Result, error]
	stale *results.StaleCheck
	calls *callDigest
}

func (job Job) decide(ctx context.Context, s *spec.Spec, past *openPast, from evidence) (*scoring.Evaluation, error) {
	job.Past = past.Past
	run, err := job.score(ctx, s, from)
	if err != nil {
		return nil, err
	}
	return past.decide(run, from.calls)
}

func (job Job) score(ctx context.Context, s *spec.Spec, from evidence) (*scoring.Evaluation, error) {
	examiner := newExaminer(ctx, s, os.Getenv)
	defer examiner.close()
	if err := examiner.loadWorkers(job.Filter); err != nil {
		return nil, err
	}
	scorer := scoring.NewScorer(s, scoring.Options{Filter: job.Filter, Examiner: examiner, Variant: job.Variant})
	var retry retryAdvice
	err := examiner.feed(from.rows, func(r scoring.Result) {
		isOfAnother := job.Variant != "" && r.Variant != "" && r.Variant != job.Variant && !r.IsOfControl()
		if !isOfAnother && (job.History != "" || job.Baseline != "") {
			from.calls.add(&r)
		}
		if isOfAnother || from.stale.Admit(&r) {
			retry.note(&r)
			scorer.Add(r)
		}
	})
	if err := cmp.Or(from.stale.Err(), err); err != nil {
		return nil, err
	}
	run, err := scorer.Score()
	if errors.Is(err, scoring.ErrNoCases) {
		return nil, explainNoCases(s, err)
	}
	if err != nil {
		return nil, err
	}
	run.Warnings = append(run.Warnings, examiner.Warnings()...)
	if slices.ContainsFunc(run.Errors, scoring.ErrorGroup.NeedsCalls) {
		run.Retry = retry.command(job, run.Variant)
	}
	return run, nil
}

func (job Job) loadSpec() (*spec.Spec, error) {
	if job.Spec == "" {
		return spec.Default(), nil
	}
	loaded, err := spec.Load(job.Spec)
	if err != nil {
		return spec.Default(), err
	}
	if at := slices.IndexFunc(loaded.Targets, func(e *spec.Endpoint) bool { return e.Name == job.Variant }); at >= 0 {
		loaded.Target = loaded.Targets[at]
	}
	return loaded, job.CheckCaseFiles(loaded.Files())
}

// explainNoCases adds a place and a fix to [scoring.ErrNoCases].
func explainNoCases(s *spec.Spec, err error) error {
	advice := strings.TrimPrefix(err.Error(), scoring.ErrNoCases.Error())
	if s.File == "" {
		return errors.New(`there is no argate.yaml here and no result has "passed", so the gate would check nothing; ` +
			"pass --spec, or start one with argate init" + advice)
	}
	advice = cmp.Or(advice, "; list some under cases or case_files, or set limits under scores")
	// A key that was ignored, such as "tests", is the likely reason.
	lines := append([]string{problem.At(s.File, 1, "%v%s", scoring.ErrNoCases, advice).Error()}, s.Warnings...)
	return errors.New(strings.Join(lines, "\n"))
}
