package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/argate/argate/internal/evaluate/calibrate"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// Calibrate holds the verdicts on the job's results against a file of labels,
// which is read before the judge is paid for. It has no use for Filter and Past.
func Calibrate(ctx context.Context, job Job, labels string) (*calibrate.Calibration, error) {
	s, suite, err := job.gather(ctx)
	if err != nil {
		return nil, err
	}
	if err := calibrate.ReadLabels(labels, suite); err != nil {
		return nil, err
	}
	examiner := newExaminer(ctx, s, os.Getenv)
	defer examiner.close()
	if err := examiner.loadWorkers(spec.Filter{}); err != nil {
		return nil, err
	}
	if err := giveVerdicts(s, suite, examiner); err != nil {
		return nil, err
	}
	suite.Warnings = append(suite.Warnings, examiner.Warnings()...)
	calibration, err := calibrate.Measure(suite)
	if err != nil {
		return nil, err
	}
	calibration.Judge = examiner.JudgeUsage()
	return calibration, nil
}

// Answers returns the job's results with no verdicts, so it calls nothing.
func Answers(ctx context.Context, job Job) (*calibrate.Suite, error) {
	_, suite, err := job.gather(ctx)
	return suite, err
}

// gather leaves out the reruns and the control of argate test, which are chosen by outcome.
func (job Job) gather(ctx context.Context) (*spec.Spec, *calibrate.Suite, error) {
	s, err := job.loadSpec()
	if err != nil {
		return nil, nil, err
	}
	listed := make(map[string]*spec.Case, len(s.Cases))
	for i := range s.Cases {
		listed[spec.Key(s.Cases[i].ID)] = &s.Cases[i]
	}
	suite := &calibrate.Suite{Variant: job.Variant, Warnings: slices.Clone(s.Warnings)}
	stale := results.NewStaleCheck(s, spec.Filter{}, os.Getenv)
	unlisted, others := map[string]bool{}, map[string]bool{}
	var addErr error
	readErr := drain(ctx, results.Read(job.Results, job.Stdin, s.Results), 1, func(r scoring.Result) {
		switch c := listed[spec.Key(r.ID)]; {
		case r.Round > 1 || r.IsOfControl():
		case job.Variant != "" && r.Variant != "" && r.Variant != job.Variant:
			others[r.Variant] = true
		case c == nil && len(listed) > 0:
			unlisted[r.ID] = true
		case stale.Admit(&r):
			addErr = cmp.Or(addErr, suite.Add(r, c))
		}
	})
	if err := cmp.Or(addErr, stale.Err(), readErr); err != nil {
		return nil, nil, err
	}
	some := func(set map[string]bool) string { return problem.QuoteSome(slices.Sorted(maps.Keys(set))) }
	switch {
	case len(suite.Cases) > 0 && len(unlisted) > 0:
		suite.Warnings = append(suite.Warnings, "left out the results that the spec does not list: "+some(unlisted))
	case len(suite.Cases) > 0:
	case len(unlisted) > 0:
		err = problem.At(s.File, 0, "the spec lists none of the results, whose ids are %s; check --spec",
			some(unlisted))
	case len(others) > 0:
		err = fmt.Errorf("no result is of the variant %s; they are of %s", problem.Quote(job.Variant), some(others))
	default:
		err = errors.New("the results have no rows; check --results")
	}
	return s, suite, err
}

// giveVerdicts scores every case's first answer as one run, then every second
// answer, and so on, so that each outcome is of one answer.
func giveVerdicts(s *spec.Spec, suite *calibrate.Suite, examiner *examiner) error {
	var runs [][]*calibrate.Answer
	for _, c := range suite.Cases {
		for trial, a := range c.Answers {
			if trial == len(runs) {
				runs = append(runs, nil)
			}
			runs[trial] = append(runs[trial], a)
		}
	}
	for _, answers := range runs {
		if err := scoreAnswers(s, answers, examiner); err != nil && !errors.Is(err, scoring.ErrNoCases) {
			return err
		}
	}
	return nil
}

// scoreAnswers takes at most one answer of each case.
func scoreAnswers(s *spec.Spec, answers []*calibrate.Answer, examiner *examiner) error {
	scorer := scoring.NewScorer(s, scoring.Options{Examiner: examiner})
	err := examiner.feed(func(yield func(scoring.Result, error) bool) {
		for _, a := range answers {
			if !yield(a.Result, nil) {
				return
			}
		}
	}, scorer.Add)
	if err != nil {
		return err
	}
	run, err := scorer.Score()
	if err != nil {
		return err
	}
	outcomes := make(map[string]*scoring.Outcome, len(run.Cases))
	for i := range run.Cases {
		outcomes[spec.Key(run.Cases[i].ID)] = &run.Cases[i]
	}
	for _, a := range answers {
		// An answer that nothing checked passes a gate, but that is no verdict.
		if o := outcomes[spec.Key(a.ID)]; o != nil && o.Trials > o.Errors &&
			(a.Passed != nil || a.Grades != nil || !o.Spec.ChecksNothing()) {
			a.Verdict = o
		}
	}
	return nil
}
