package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/argate/argate/internal/evaluate/variants"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A CompareJob says which variants to compare: those in some results, or else those of its targets.
type CompareJob struct {
	Spec *spec.Spec
	// Results and Folders are as [results.VariantPaths] returns them.
	Results, Folders []string
	Stdin            io.Reader
	Filter           spec.Filter
	// Calling's MaxCost caps all the targets and the judge together.
	Calling
	targets []*runner.Job
}

// Connect prepares calls to each of some targets, so that a missing key shows before any call is paid for.
// Their results are kept in a folder, if one is named.
func (job *CompareJob) Connect(targets []string, folder string) error {
	for _, name := range targets {
		target, err := job.Job(job.Spec, name, job.Filter)
		if err != nil {
			return err
		}
		if target.Client != nil {
			err = target.Client.MissingKey()
		}
		if folder != "" {
			target.Output = filepath.Join(folder, url.QueryEscape(name)+".jsonl")
			job.Results, err = append(job.Results, target.Output), cmp.Or(err, files.CheckWritable(target.Output))
		}
		if err := cmp.Or(err, runner.CheckPrice(target.Spec, job.MaxCost), checkJudges(&target)); err != nil {
			return err
		}
		job.targets = append(job.targets, &target)
	}
	return nil
}

// Compare calls the job's targets, scores each variant, compares them, and has that published.
func Compare(ctx context.Context, job CompareJob, publish func(*variants.Comparison) error) error {
	if job.Filter = job.Filter.Among(job.Spec.Cases); job.Spec.ListsAllCases() {
		if err := job.Filter.Check(job.Spec.Cases); err != nil {
			return err
		}
	}
	examiner := cappedExaminer{billedExaminer: newBilledExaminer(ctx, job.Spec, job.MaxCost)}
	defer examiner.close()
	if err := examiner.loadWorkers(job.Filter); err != nil {
		return err
	}
	return withJournals(job.targets, func() (isFinished bool, err error) {
		if examiner.spent, err = job.callTargets(ctx); err != nil {
			return false, err
		}
		comparison, err := job.compare(examiner)
		if err != nil {
			return false, err
		}
		return true, publish(comparison)
	})
}

// callTargets loads every target, calls them in turn, and returns what they cost.
func (job *CompareJob) callTargets(ctx context.Context) (spent float64, _ error) {
	for _, target := range job.targets {
		defer target.Close()
		if err := target.Load(ctx); err != nil {
			return 0, err
		}
	}
	for _, target := range job.targets {
		name := problem.Quote(target.Spec.Target.Name)
		stopped := "stopped at the target " + name
		if job.MaxCost > 0 {
			stopped += ", after " + figure.Dollars.Format(spent) + " of --max-cost went to the targets before it"
			if target.MaxCost = figure.Round(job.MaxCost-spent, 9); target.MaxCost <= 0 {
				return spent, errors.New(stopped + "; raise it")
			}
		}
		summary, err := job.call(ctx, *target, safetext.Line(name))
		if target.Close(); err != nil {
			return spent, fmt.Errorf("%w\n%s", err, stopped)
		}
		if spent += summary.CostUSD; target.Journal != nil {
			job.Results = append(job.Results, target.Journal.Path)
		}
	}
	return spent, nil
}

func (job *CompareJob) compare(examiner cappedExaminer) (*variants.Comparison, error) {
	s := job.Spec
	rows := settlePatterns(s, &job.Filter, results.ReadVariants(job.Results, job.Stdin, s.Results, job.Folders...))
	stale := results.NewStaleCheck(s, job.Filter, os.Getenv)
	scorers := variantScorers{
		spec: s, options: scoring.Options{Filter: job.Filter, Examiner: examiner},
		byName: map[string]*scoring.Scorer{}, hasRows: map[string]bool{},
	}
	err := examiner.feed(rows, func(r scoring.Result) {
		if scorer := scorers.of(&r); scorer != nil && stale.Admit(&r) {
			scorer.Add(r)
		}
	})
	if err := cmp.Or(stale.Err(), err); err != nil {
		return nil, err
	}
	runs, err := scorers.score()
	if err != nil {
		return nil, err
	}
	warnings := slices.Concat(scorers.warnings(job.Results), examiner.Warnings())
	comparison, err := variants.Compare(runs)
	if err != nil {
		for _, warning := range warnings { // Rows that were left out may be the reason.
			err = fmt.Errorf("%w\n%s", err, warning)
		}
		return nil, err
	}
	comparison.Judge = examiner.JudgeUsage()
	comparison.Warnings = append(comparison.Warnings, warnings...)
	return comparison, nil
}

// variantScorers keeps a scorer for each variant. Several goroutines may call of.
type variantScorers struct {
	spec    *spec.Spec
	options scoring.Options

	mu     sync.Mutex
	byName map[string]*scoring.Scorer
	// hasRows is by file.
	hasRows map[string]bool
	leftOut int
}

// of returns nil for a row that argate test asked for because of an outcome,
// since such rows are no fair sample.
func (v *variantScorers) of(r *scoring.Result) *scoring.Scorer {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.hasRows[r.File] = true
	if r.Round > 1 || r.IsOfControl() {
		v.leftOut++
		return nil
	}
	if v.byName[r.Variant] == nil {
		v.byName[r.Variant] = scoring.NewScorer(v.spec, v.options)
	}
	return v.byName[r.Variant]
}

func (v *variantScorers) score() ([]variants.Run, error) {
	var runs []variants.Run
	for _, name := range slices.Sorted(maps.Keys(v.byName)) {
		run, err := v.byName[name].Score()
		if errors.Is(err, scoring.ErrNoCases) {
			err = explainNoCases(v.spec, err)
		}
		if err != nil {
			return nil, fmt.Errorf("%w\nthat is in the results of the variant %s", err, problem.Quote(name))
		}
		runs = append(runs, variants.Run{Name: name, Evaluation: run})
	}
	return runs, nil
}

func (v *variantScorers) warnings(paths []string) []string {
	var warnings []string
	for _, path := range paths {
		if file := results.FileOf(path); !v.hasRows[file] {
			warnings = append(warnings, problem.Quote(file)+" has no rows, so it is no variant")
		}
	}
	if v.leftOut > 0 {
		warnings = append(warnings, "left out "+figure.Count(v.leftOut,
			"row")+" of the reruns and the control of argate test, which are chosen by outcome")
	}
	return warnings
}
