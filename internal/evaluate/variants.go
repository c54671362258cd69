package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/argate/argate/internal/evaluate/variants"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A CompareJob says which results to compare.
type CompareJob struct {
	// Results and Folders are as [results.VariantPaths] returns them.
	Results, Folders []string
	Stdin            io.Reader
	Filter           spec.Filter
	// MaxCost caps the judge's cost together with SpentUSD, which went to the targets. Zero is no cap.
	MaxCost, SpentUSD float64
}

// CompareVariants scores each variant in the job's results against s, and compares them.
func CompareVariants(ctx context.Context, s *spec.Spec, job CompareJob) (*variants.Comparison, error) {
	if s.ListsAllCases() {
		if err := job.Filter.Check(s.Cases); err != nil {
			return nil, err
		}
	}
	ctx, stopReading := context.WithCancel(ctx)
	defer stopReading()
	examiner := cappedExaminer{newBilledExaminer(ctx, s, job.MaxCost), job.SpentUSD}
	rows := settlePatterns(s, &job.Filter, results.ReadVariants(job.Results, job.Stdin, s.Results, job.Folders...))
	defer examiner.close()
	if err := examiner.loadWorkers(job.Filter); err != nil {
		return nil, err
	}
	stale := results.NewStaleCheck(s, job.Filter, os.Getenv)
	scorers := variantScorers{
		spec: s, options: scoring.Options{Filter: job.Filter, Examiner: examiner},
		byName: map[string]*scoring.Scorer{}, hasRows: map[string]bool{},
	}
	readErr := drain(ctx, s, startReading(ctx, rows), func(r scoring.Result) {
		if scorer := scorers.of(&r); scorer != nil && stale.Admit(&r) {
			scorer.Add(r)
		}
	})
	if err := cmp.Or(stale.Err(), examiner.Err(), readErr); err != nil {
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
