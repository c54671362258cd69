package evaluate

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/argate/argate/internal/checkout"
	"github.com/argate/argate/internal/latest"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// keep makes a test's answers the latest. e is nil if the test ended with an error, which is then all that it reports.
func keep(answers *latest.Run, e *scoring.Evaluation, filter spec.Filter) {
	if warnings := answers.Keep(e, e != nil && filter.IsZero()); e != nil {
		e.Warnings = append(e.Warnings, warnings...)
	}
}

// rescore decides the gate on the latest answers, and calls no target.
func (job Job) rescore(ctx context.Context, s *spec.Spec) (*scoring.Evaluation, error) {
	s, answers, err := job.readLatest(s)
	if err != nil {
		return nil, err
	}
	for _, c := range answers.Cases {
		job.Filter = job.Filter.Among([]spec.Case{{ID: c.ID}})
	}
	warnings, err := job.checkEdits(ctx, s, answers)
	if err != nil {
		return nil, err
	}
	e, err := job.decideLatest(ctx, s, answers, results.NewLocalStaleCheck(s, job.Filter, os.Getenv))
	if err != nil {
		return nil, err
	}
	e.Warnings = append(e.Warnings, warnings...)
	if e.Calls != nil {
		e.Calls = withoutReused(e.Calls, *e.Calls)
	}
	if e.Retry != "" {
		words := []string{"argate", "test", "--failed", "--spec", job.Spec}
		if e.Variant != "" {
			words = append(words, "--target", e.Variant)
		}
		e.Retry = safetext.Command(words...)
	}
	isOfWholeRun := func(c latest.Case) bool { return !c.IsOfPart }
	switch {
	case e.Summary.MissingCases > 0:
		e.Warnings = append(e.Warnings, "some cases have no kept answer; run argate test to get them")
	case len(s.Cases) == 0 && job.Filter.IsZero() && !slices.ContainsFunc(answers.Cases, isOfWholeRun):
		e.Warnings = append(e.Warnings,
			"only filtered or interrupted runs left answers, so the suite may have more cases; run argate test")
	}
	e.Warnings = append(e.Warnings, answers.Rejudge(s, e)...)
	return e, nil
}

// checkEdits keeps answers of older code from being recorded as those of this code.
func (job Job) checkEdits(ctx context.Context, s *spec.Spec, answers *latest.Answers) (warnings []string, _ error) {
	state, err := checkout.Of(ctx, s, job.OwnFiles)
	edits, isChecked := "", map[int64]bool{}
	for _, c := range answers.Cases {
		if run := c.Time.UnixNano(); edits == "" && !isChecked[run] && len(c.Rows) > 0 { // Its rows share a checkout.
			first, _ := results.Row(c.Rows[0]) // Scoring refuses a damaged one.
			edits, isChecked[run] = state.Edits(results.CheckoutOf(first.Fingerprint)), true
		}
	}
	if err != nil || edits == "" {
		return nil, err
	}
	why := "the latest answers are older than the edits to " + edits
	if job.withDefaults(s.File).History != "" {
		return nil, errors.New(why + ", so they cannot be recorded; record new ones with argate test")
	}
	return []string{why + "; if those bear on the answers, run argate test"}, nil
}

// readLatest returns the spec with the job's variant as its Target, or else the one that ran last, and its answers.
func (job Job) readLatest(s *spec.Spec) (*spec.Spec, *latest.Answers, error) {
	if s.Target == nil && len(s.Targets) == 0 {
		return nil, nil, errors.New("--results is needed: it names the recorded responses")
	}
	s, err := s.WithTarget(cmp.Or(job.Variant, latest.LastTarget(s)))
	if err != nil {
		return nil, nil, err
	}
	answers, err := latest.Read(s)
	if errors.Is(err, latest.ErrNone) {
		err = errors.New(err.Error() + ", or pass --results")
	}
	return s, answers, err
}

func (job Job) decideLatest(
	ctx context.Context, s *spec.Spec, answers *latest.Answers, stale *results.StaleCheck,
) (*scoring.Evaluation, error) {
	job.Variant = s.Target.Name
	past, err := job.open(s, job.Filter, job.Variant)
	if err != nil {
		return nil, err
	}
	calls := &callDigest{}
	if answers.AreOneWholeRun() {
		calls.began = answers.Cases[0].Time
	} else if past.isPieced = true; job.Accept {
		return nil, errors.New("--accept takes a whole run, and the latest was not one; use argate test --accept")
	}
	return job.decide(ctx, s, past, evidence{answers.Results(s.File), stale, calls})
}
