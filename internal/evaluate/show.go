package evaluate

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"slices"
	"time"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/latest"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A ShowJob asks for one case. Its present answer comes from Results or Report,
// or else from the latest answers or the newest run of Baseline, whichever is newer.
type ShowJob struct {
	Job
	ID, Report string
	// Runs is how many of the history's runs to follow it through.
	Runs int
}

// Show returns the run that holds the present answer, the case in it, and the case's trail. It records nothing.
func Show(ctx context.Context, job ShowJob) (*scoring.Evaluation, *scoring.Outcome, *history.Trail, error) {
	s, err := job.loadSpec()
	if err != nil {
		return nil, nil, nil, err
	}
	if len(job.Results) == 0 && job.Report == "" {
		job.Variant = cmp.Or(job.Variant, latest.LastTarget(s))
	}
	trail := &history.Trail{}
	if folder := job.withDefaults(s.File).Baseline; files.IsFolder(folder) {
		lineage := lineageOf(s, job.Variant)
		if trail, err = history.Follow(folder, lineage, job.ID, job.Runs); err != nil {
			return nil, nil, nil, err
		}
	}
	run, err := job.present(ctx, s, trail)
	if err != nil {
		return nil, nil, nil, err
	}
	c := history.Find(run, job.ID)
	if c == nil {
		return nil, nil, nil, job.whyAbsent(s, run)
	}
	trail.Warnings = append(trail.Warnings, Describe(c, s)...)
	if job.Baseline != "" && !files.IsFolder(job.Baseline) {
		if earlier, err := history.ReadReport(job.Baseline); err == nil { // One with only totals has no answer to give.
			setBefore(c, history.Find(earlier, c.ID))
		}
	}
	RecallScored(run, c, trail.Steps)
	return run, c, trail, nil
}

// RecallScored gives an earlier answer to a case that passes, but with other scores. It takes
// the step whose scores are nearest the baseline's, and the newest of those. Steps are newest first.
func RecallScored(run *scoring.Evaluation, c *scoring.Outcome, steps []history.Step) {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s history.Step) bool {
		return !lacksBefore(c, s.Trials, s.Passes, s.Scores)
	})
	if len(steps) == 0 {
		return
	}
	baseline := run.Comparison.BaselineScores(c.ID)
	distance := func(s history.Step) (sum float64) {
		for _, name := range slices.Sorted(maps.Keys(baseline)) {
			sum += math.Abs(s.Scores[name] - baseline[name])
		}
		return sum
	}
	nearest := slices.MinFunc(steps, func(a, b history.Step) int { return cmp.Compare(distance(a), distance(b)) })
	if earlier, err := history.Read(nearest.File); err == nil { // It has just been read for the trail.
		earlier.ReadAnswers()
		setBefore(c, history.Find(earlier.Evaluation, c.ID))
	}
}

// lacksBefore reports whether c has no Before, and scored otherwise than in an earlier run that it passed.
func lacksBefore(c *scoring.Outcome, trials, passes int, scores map[string]float64) bool {
	return c.Before == nil && trials > 0 && passes == trials && len(scores) > 0 && !maps.Equal(scores, c.Scores)
}

func setBefore(c, earlier *scoring.Outcome) {
	if earlier != nil && lacksBefore(c, earlier.Trials, earlier.Passes, earlier.Scores) {
		c.Before = &scoring.Before{
			Trials: earlier.Trials, Passes: earlier.Passes, Excerpt: earlier.Excerpt, ExcerptPassed: true,
			Whole:  earlier.Whole,
			Scores: earlier.Scores,
		}
	}
}

// Describe gives a case of a stored run what the spec says of it, as far as that
// has not changed since the run. Its notes say what it leaves out.
func Describe(c *scoring.Outcome, s *spec.Spec) (notes []string) {
	at := slices.IndexFunc(s.Cases, func(listed spec.Case) bool { return spec.Key(listed.ID) == spec.Key(c.ID) })
	if at < 0 {
		return nil
	}
	now := &s.Cases[at]
	// A history leaves out the place, the input and the description of a case that passed.
	c.Spec, c.Place = now, cmp.Or(c.Place, scoring.Place{File: now.File, Line: now.Line})
	if now.Asked() == "" || c.WasAsked(now) {
		c.Input = cmp.Or(c.Input, safetext.Head(now.Asked()))
		c.Description = cmp.Or(c.Description, safetext.Head(now.Description))
	} else if c.InputHash != "" {
		notes = append(notes, "The case's input was edited after this run, so today's is not shown.")
	}
	if now.ChecksHash() != c.ChecksHash {
		c.Spec = nil
		notes = append(notes, "The case's checks were edited after this run, so today's are not listed or marked.")
	}
	return notes
}

func (job ShowJob) present(ctx context.Context, s *spec.Spec, trail *history.Trail) (*scoring.Evaluation, error) {
	job.Filter = spec.Filter{IDs: []string{job.ID}}
	switch {
	case len(job.Results) > 0:
		return Run(ctx, job.Job)
	case job.Report != "":
		return history.ReadReport(job.Report)
	}
	if s, answers, err := job.readLatest(s); err == nil && job.prefers(answers, s, trail) {
		return job.scoreLatest(ctx, s, answers)
	}
	if trail.Latest == nil {
		return nil, errors.New("no run of this suite was found; " +
			"run argate test, name a folder of runs as --history, or pass --results or --from")
	}
	return trail.Latest.AsReported()
}

// prefers reports whether the latest answers say more of the case than the history does.
func (job ShowJob) prefers(answers *latest.Answers, s *spec.Spec, trail *history.Trail) bool {
	kept := answers.Find(job.ID)
	if kept == nil || trail.Latest == nil {
		return trail.Latest == nil
	}
	recorded, err := time.Parse(time.RFC3339Nano, trail.Steps[0].Timestamp)
	return err != nil || kept.Time.After(recorded) || trail.Steps[0].Status == "" || s.OmitsAnswers
}

// scoreLatest scores the case's latest answers. A stale answer can still be read, but it does not pass.
func (job ShowJob) scoreLatest(ctx context.Context, s *spec.Spec, kept *latest.Answers) (*scoring.Evaluation, error) {
	if s.ListsAllCases() {
		if err := job.Filter.Check(s.Cases); err != nil {
			return nil, err
		}
	}
	stale := results.NewLocalStaleCheck(s, job.Filter, os.Getenv)
	if c := kept.Find(job.ID); c != nil {
		for row := range (&latest.Answers{Cases: []latest.Case{*c}}).Results(s.File) {
			stale.Admit(&row)
		}
	}
	admitsAll := results.NewStaleCheck(spec.Default(), job.Filter, os.Getenv)
	run, err := job.decideLatest(ctx, s, kept, admitsAll)
	if err != nil {
		return nil, err
	}
	if c := history.Find(run, job.ID); c != nil && stale.Err() != nil {
		c.Status, c.Passed = scoring.StatusMissing, false
		c.Notes = append(c.Notes, "This answer is stale: the input or the target was edited since; run argate test")
	}
	return run, nil
}

func (job ShowJob) whyAbsent(s *spec.Spec, run *scoring.Evaluation) error {
	if err := (spec.Filter{IDs: []string{job.ID}}).Check(orCasesNamed(s.Cases, history.CaseIDs(run))); err != nil {
		return err
	}
	return errors.New("the run has no answer to this case, which may be newer; pass --results")
}
