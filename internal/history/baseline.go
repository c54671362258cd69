package history

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/montanaflynn/stats"

	"github.com/argate/argate/internal/history/memory"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// AllRuns is the window that takes in every run. A window of zero is the usual one.
const AllRuns = -1

// ErrOtherSuite says that a history holds runs, and none of the suite at hand.
var ErrOtherSuite = errors.New("the history holds only another suite's runs")

// LoadBaseline reads what a run is compared with: a JSON report, one run of a
// history, or the runs of a lineage in a history's folder.
func LoadBaseline(path string, lineage Lineage, window int) (*scoring.Baseline, error) {
	if files.IsMissing(path) {
		return nil, problem.At(path, 0, "no such file or folder; check the path, or make an empty folder for a first run")
	}
	if !files.IsFolder(path) {
		return loadReport(path)
	}
	a, err := lineage.runsIn(path, window)
	if err != nil {
		return nil, err
	}
	r := a.recall(window)
	baseline := scoring.BaselineOf(r.Memory)
	baseline.Wholes = passingWholes(r.latestFile)
	if baseline.FirstRun {
		baseline = poolSummaries(r.summaries, window)
	}
	baseline.Warnings = slices.Concat(a.Warnings, baseline.Warnings)
	for _, err := range r.damaged {
		baseline.Warnings = append(baseline.Warnings, "Skipped "+err.Error())
	}
	if n := len(a.Runs); n > 0 && a.Runs[n-1].Suite != nil && lineage.Spec != "" {
		if other := a.Runs[n-1].Suite.Spec; other != "" && other != lineage.Spec {
			baseline.Warnings = append(baseline.Warnings, "this spec has recorded no run yet, so it is compared with those of "+problem.Quote(other)+", which has the same cases")
		}
	}
	if r.Runs+len(r.summaries) > 0 {
		return baseline, nil
	}
	if len(a.ofOtherBranches) > 0 {
		baseline.Warnings = append(baseline.Warnings, problem.At(path, 0,
			"the runs here are of other branches, such as %s, and are no baseline for this one", problem.Quote(a.ofOtherBranches[0].Branch)).Error())
		return baseline, nil
	}
	return baseline, a.whyEmpty(r)
}

// whyEmpty refuses to take a folder for a first run when it holds something.
func (a *ancestors) whyEmpty(r *recollection) error {
	if strangers := slices.Concat(a.ofOtherSuites, r.strangers); len(strangers) > 0 {
		whose := "other cases"
		if suite := strangers[len(strangers)-1].Suite; suite != nil && suite.Spec != "" {
			whose = "the cases of " + problem.Quote(suite.Spec)
		}
		return errors.Join(ErrOtherSuite, problem.At(a.dir, 0, "its runs are of %s; give this suite a folder of its own, or start it here with --accept", whose))
	}
	if unread := slices.Concat(a.skipped, r.damaged); len(unread) > 0 {
		return errors.Join(problem.At(a.dir, 0, "none of the history's files can be read, so there is no baseline; "+
			"restore them, or empty the folder to start afresh"), unread[0])
	}
	if len(a.others) > 0 {
		return problem.At(a.dir, 0, "this holds %s and no run; name the folder of the history itself, or an empty one for a first run", problem.QuoteSome(a.others))
	}
	return nil
}

// poolSummaries averages the latest passing runs of a history that lists no
// cases, as the Python tool's does not.
func poolSummaries(runs []Head, window int) *scoring.Baseline {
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
		baseline := &scoring.Baseline{FirstRun: true}
		if len(runs) > 0 {
			baseline.Warnings = []string{"no recorded run has passed, so none can be the baseline"}
		}
		return baseline
	}
	return &scoring.Baseline{Runs: len(pooled), MayBeRounded: true, TagPassRates: map[string]float64{}, Figures: scoring.Figures{
		PassRate:     *meanOf(pooled, func(run Head) *float64 { return &run.PassRate }),
		AvgLatencyMS: meanOf(pooled, func(run Head) *float64 { return run.AvgLatencyMS }),
		AvgCostUSD:   meanOf(pooled, func(run Head) *float64 { return run.AvgCostUSD }),
	}}
}

// meanOf returns nil when no run has the figure.
func meanOf(runs []Head, figure func(Head) *float64) *float64 {
	var values []float64
	for _, run := range runs {
		if value := figure(run); value != nil {
			values = append(values, *value)
		}
	}
	if mean, err := stats.Mean(values); err == nil {
		return &mean
	}
	return nil
}

// storedReport is what a baseline needs from an evaluate report or a recorded run.
type storedReport struct {
	SchemaVersion int `json:"schema_version"`
	Summary       struct {
		storedSummary
		Unrounded    *storedSummary `json:"unrounded"`
		TagSummaries []struct {
			Tag      scalar  `json:"tag"`
			PassRate float64 `json:"pass_rate"`
		} `json:"tag_summaries"`
	} `json:"summary"`
	Filter scalar `json:"filter"`
	storedBody
}

const writeBaseline = "write a baseline with argate evaluate --output"

func loadReport(path string) (*scoring.Baseline, error) {
	text, err := files.ReadText(path, largestFile)
	if err != nil {
		return nil, err
	}
	var stored storedReport
	err = json.Unmarshal(text, &stored, anyText)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, problem.At(path, files.LineAt(text, int(syntax.ByteOffset)), "this is not a JSON report: %v; %s", syntax.Err, writeBaseline)
	}
	switch {
	case stored.SchemaVersion > scoring.SchemaVersion:
		return nil, problem.At(path, 1, "its schema_version is %d, and this argate reads up to %d; upgrade argate", stored.SchemaVersion, scoring.SchemaVersion)
	case err != nil || stored.Summary.PassRate == "":
		return nil, problem.At(path, 1, "a baseline is a report with summary.pass_rate, and this is not one; %s", writeBaseline)
	}
	baseline, err := stored.baseline()
	if err != nil {
		return nil, problem.At(path, 1, "%v", err)
	}
	if !files.IsMissing(wholesPath(path)) { // It is a run of a history.
		baseline.Wholes = passingWholes(path)
	}
	return baseline, nil
}

// BaselineOfRun makes one run the baseline, as its report would be.
func BaselineOfRun(e *scoring.Evaluation) *scoring.Baseline {
	known := &memory.Memory{}
	e.Teach(known)
	baseline := scoring.BaselineOf(known)
	baseline.Wholes = wholesOf(e.Cases)
	baseline.Runs, baseline.FirstRun, baseline.Figures = 0, false, e.Summary.Unrounded
	for _, tag := range e.Summary.TagSummaries {
		baseline.TagPassRates[tag.Tag] = tag.PassRate
	}
	return baseline
}

func (s *storedReport) baseline() (*scoring.Baseline, error) {
	stated, err := s.Summary.figures()
	if err != nil {
		return nil, err
	}
	e, err := s.evaluation()
	if err != nil {
		return nil, err
	}
	baseline := BaselineOfRun(e)
	baseline.Figures, baseline.MayBeRounded, baseline.Filtered = stated, true, s.Filter != "" && s.SchemaVersion > 0
	if s.Summary.Unrounded != nil {
		// A figure that someone has since edited by hand no longer rounds from its twin, and wins.
		if exact, err := s.Summary.Unrounded.figures(); err == nil && reflect.DeepEqual(exact.Rounded(), stated) {
			baseline.Figures, baseline.MayBeRounded = exact, false
		}
	}
	for _, tag := range s.Summary.TagSummaries {
		baseline.TagPassRates[string(tag.Tag)] = tag.PassRate
	}
	return baseline, nil
}

// ReadReport reads a JSON report of argate evaluate. It sets only the cases, the comparison and the judge.
func ReadReport(path string) (*scoring.Evaluation, error) {
	text, err := files.ReadText(path, largestFile)
	if err != nil {
		return nil, err
	}
	var stored struct {
		Cases      []storedCase       `json:"cases"`
		Comparison scoring.Comparison `json:"comparison"`
		JudgeHash  string             `json:"judge_hash"`
	}
	if json.Unmarshal(text, &stored, anyText) != nil || len(stored.Cases) == 0 {
		return nil, problem.At(path, 1, "this is not a JSON report with cases; write one with argate evaluate --output")
	}
	e := &scoring.Evaluation{Comparison: &stored.Comparison, JudgeHash: stored.JudgeHash}
	for _, c := range stored.Cases {
		outcome := c.outcome()
		outcome.Before = c.Before
		e.Cases = append(e.Cases, outcome)
	}
	return e, nil
}
