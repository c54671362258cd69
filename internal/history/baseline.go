package history

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// LoadBaseline reads what a run is compared with: a JSON report, one run of a
// history, or the runs of a lineage in a history's folder.
func LoadBaseline(path string, lineage Lineage, window int) (*gate.Reference, error) {
	if files.IsMissing(path) {
		return nil, problem.At(path, 0,
			"no such file or folder; check the path, or make an empty folder for a first run")
	}
	if !files.IsFolder(path) {
		return loadReport(path)
	}
	s, err := Open(path, lineage, window)
	if err != nil {
		return nil, err
	}
	return s.Baseline()
}

// Baseline returns a first run beside an error that is [ErrOtherSuite].
func (s *Snapshot) Baseline() (*gate.Reference, error) {
	baseline := gate.OfHistory(s.memory)
	baseline.Answers = lastPassing(s.newestFile)
	if baseline.IsEmpty() {
		baseline = poolSummaries(s.summaries, s.window)
	}
	baseline.Warnings = slices.Concat(s.warnings, baseline.Warnings)
	for _, err := range s.damaged {
		baseline.Warnings = append(baseline.Warnings, "Skipped "+err.Error())
	}
	if s.memory.Runs+len(s.summaries) == 0 {
		warnings, err := s.whyEmpty()
		baseline.Warnings = append(baseline.Warnings, warnings...)
		return baseline, err
	}
	newest := s.runs[len(s.runs)-1]
	if newest.Branch != s.lineage.Branch {
		baseline.Branch = newest.Branch
	}
	switch {
	case newest.hasSuite() && newest.Suite.Spec != "" && s.lineage.Spec != "" && newest.Suite.Spec != s.lineage.Spec:
		baseline.Warnings = append(baseline.Warnings, "this spec has recorded no run yet, so it is compared with "+
			"those of "+problem.Quote(newest.Suite.Spec)+", from where it has moved")
	case filepath.Base(filepath.Dir(newest.File)) == ElsewhereFolder:
		baseline.Warnings = append(baseline.Warnings,
			"this folder has no run of the suite yet, so it is compared with those at its former place on the branch")
	}
	return baseline, nil
}

// poolSummaries averages the latest passing runs of a history that lists no
// cases, as the Python tool's does not.
func poolSummaries(runs []Head, window int) *gate.Reference {
	const usualWindow = 10
	var pooled []Head
	for _, run := range slices.Backward(runs) {
		if !run.GatePassed {
			continue
		}
		pooled = append(pooled, run)
		if run.Accepted || len(pooled) == cmp.Or(window, usualWindow) {
			break
		}
	}
	if len(pooled) == 0 {
		baseline := &gate.Reference{}
		if len(runs) > 0 {
			baseline.Warnings = []string{"no recorded run has passed, so none can be the baseline"}
		}
		return baseline
	}
	return &gate.Reference{Runs: len(pooled), Totals: &gate.Totals{MayBeRounded: true, Figures: scoring.Figures{
		PassRate:     *meanOf(pooled, func(run Head) *float64 { return &run.PassRate }),
		AvgLatencyMS: meanOf(pooled, func(run Head) *float64 { return run.AvgLatencyMS }),
		AvgCostUSD:   meanOf(pooled, func(run Head) *float64 { return run.AvgCostUSD }),
	}}}
}

// meanOf returns nil when no run has the figure.
func meanOf(runs []Head, figure func(Head) *float64) *float64 {
	var values []float64
	for _, run := range runs {
		if value := figure(run); value != nil {
			values = append(values, *value)
		}
	}
	return stats.Mean(values)
}
