package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// Past says what a run is compared with, and where it is recorded.
type Past struct {
	// Baseline is a report, a history folder or empty.
	Baseline string
	// HasUsualBaseline makes the history beside the spec stand for an empty Baseline, if there is one.
	HasUsualBaseline bool
	// Window is as in [history.LoadBaseline].
	Window int
	// History is the folder to record the run in, or empty.
	History string
	// Records makes an empty History the baseline's folder, or else the history beside the spec.
	Records bool
	// Accept makes what changed in the run the new level.
	Accept bool
	// RequiresBaseline makes a first run an error.
	RequiresBaseline bool
}

// An openPast is a Past for one suite.
type openPast struct {
	Past
	lineage    history.Lineage
	stamp      history.Stamp
	isFiltered bool
	// isNamed is false for a baseline that is only the default.
	isNamed bool
	// isPieced says that the answers are not those of one whole run.
	isPieced bool
	// baseline is nil until it is read, and when there is none. snapshot is set if it is a history's.
	baseline *gate.Reference
	snapshot *history.Snapshot
}

// withDefaults names the folders that were left out.
func (p Past) withDefaults(specFile string) Past {
	usual := history.Beside(specFile)
	if p.History == "" && (p.Records || p.Accept) {
		if p.History = usual; files.IsFolder(p.Baseline) {
			p.History = p.Baseline
		}
	}
	switch {
	case p.Baseline != "":
	case p.Accept:
		p.Baseline = p.History
	case p.RequiresBaseline, p.HasUsualBaseline && (files.IsFolder(usual) || p.History == usual):
		p.Baseline = usual
	}
	return p
}

// Compares reports whether a run of the spec has a baseline.
func (p Past) Compares(specFile string) bool { return p.withDefaults(specFile).Baseline != "" }

// open reads the baseline at once if it can, so that a mistake in it shows
// before a call is paid for. A history has to wait until the cases are known.
func (p Past) open(s *spec.Spec, filter spec.Filter, variant string) (*openPast, error) {
	if p.Accept && !filter.IsZero() {
		return nil, errors.New("--accept takes a whole run; leave out --tag, --exclude-tag, --id and --failed")
	}
	isNamed := p.Baseline != ""
	p = p.withDefaults(s.File)
	o := &openPast{Past: p, isFiltered: !filter.IsZero(), isNamed: isNamed}
	o.stamp = history.Stamp{OmitsAnswers: s.OmitsAnswers, SharesAnswers: s.SharesAnswers}
	o.lineage.Root, o.lineage.Spec = files.Locate(s.File)
	o.lineage.Variant = variant
	if p.History != "" || files.IsFolder(p.Baseline) {
		o.lineage = lineageOf(s, variant)
	}
	if !s.ListsAllCases() && files.IsFolder(p.Baseline) {
		return o, nil
	}
	return o, o.loadBaseline()
}

// lineageOf selects the runs that a run of the spec, made here and now, descends from.
func lineageOf(s *spec.Spec, variant string) history.Lineage {
	l := history.Lineage{Name: s.Name, Variant: variant, Trunks: git.Trunks(os.Getenv)}
	l.Root, l.Spec = files.Locate(s.File)
	if files.RepositoryOf(".") == "" { // Otherwise the spec may be in a submodule, and its commit not the system's.
		l.Checkout = git.Checkout(l.Root)
	}
	l.Commit, l.Branch = l.Checkout.Current(os.Getenv)
	if s.ListsAllCases() {
		l.CaseIDs = s.CaseIDs()
	}
	return l
}

func (p Past) recordsInBaseline() bool {
	return p.History != "" && p.Baseline != "" && files.Identity(p.History) == files.Identity(p.Baseline)
}

func (o *openPast) loadBaseline() (err error) {
	if o.Baseline == "" || o.baseline != nil {
		return nil
	}
	if !files.IsFolder(o.Baseline) && (!files.IsMissing(o.Baseline) || o.isNamed && !o.recordsInBaseline()) {
		o.baseline, err = history.LoadBaseline(o.Baseline, o.lineage, o.Window)
	} else if o.snapshot, err = history.Open(o.Baseline, o.lineage, o.Window); err == nil {
		o.baseline, err = o.snapshot.Baseline()
	}
	// A suite may start beside the others if that is accepted, or if its spec just shares their folder.
	startsHere := errors.Is(err, history.ErrOtherSuite) &&
		(o.Accept || !o.isNamed && o.snapshot != nil && o.snapshot.IsOfNeighbours())
	if (err == nil || startsHere) && o.baseline.IsEmpty() && !o.isNamed && !o.Accept {
		if err := o.lineage.CheckNotLeftBehind(o.Baseline); err != nil {
			return err
		}
	}
	switch {
	case err != nil && !startsHere:
		return err
	case o.baseline.IsEmpty() && o.RequiresBaseline:
		return problem.At(o.Baseline, 0, "this history has no run to compare with, and --require-baseline is set; "+
			"fetch it with argate history pull, or record a first run without the flag")
	case o.baseline.Filtered && !o.isFiltered:
		return problem.At(o.Baseline, 0,
			"this reports on a filtered run, so it cannot judge a whole one; write the baseline without --tag and --id")
	}
	o.baseline.Accepts = o.Accept
	return nil
}

// knownCases lists the ids of the baseline's latest run. It reads a copy, as the run's own cases may choose another.
func (o *openPast) knownCases() (ids []string) {
	peek := *o
	if peek.loadBaseline() != nil || peek.baseline == nil || peek.baseline.Memory == nil {
		return nil // The run's own reading tells of any fault.
	}
	for _, c := range peek.baseline.Memory.Cases {
		if c.Absent == 0 {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// loadBaselineOf reads a baseline that had to wait for the run's cases or its variant.
func (o *openPast) loadBaselineOf(run *scoring.Evaluation) error {
	if o.lineage.CaseIDs == nil && !o.isFiltered {
		o.lineage.CaseIDs = history.CaseIDs(run)
	}
	if run.Variant != o.lineage.Variant { // Only the results named it.
		o.lineage.Variant, o.baseline = run.Variant, nil
	}
	return o.loadBaseline()
}

// decide compares a run with the baseline, and records it. A run that cannot be
// recorded has no verdict, so that no report says PASS beside exit 2.
func (o *openPast) decide(run *scoring.Evaluation, calls *callDigest) (*scoring.Evaluation, error) {
	if err := o.loadBaselineOf(run); err != nil {
		return nil, err
	}
	baseline, err := o.baselineWithout(calls)
	if err != nil {
		return nil, err
	}
	commit, checkout := o.lineage.Commit, o.lineage.Checkout
	run.Origin.Commit, run.Origin.Uncommitted = commit, commit != "" && checkout.HasEdits(os.Getenv)
	run.Origin.Parent, run.Origin.Committed = checkout.Describe(commit)
	e := wording.Conclude(gate.Decide(run, baseline))
	e.Suite, e.ComparedWith = o.lineage.Spec, o.basis(baseline)
	e.Accept = o.acceptCommand(e)
	if o.snapshot != nil && !o.stamp.SharesAnswers && slices.ContainsFunc(e.Cases, lacksEarlierAnswer(e)) {
		e.Warnings = append(e.Warnings, "the history lacks a broken case's earlier answer; "+
			"to keep and push answers, put history: {keep_answers: true} in the spec")
	}
	if err := o.record(e, calls); err != nil {
		return nil, fmt.Errorf("%w\nthe run was not recorded, so it has no verdict", err)
	}
	if o.Baseline == "" && o.History != "" {
		suggestHistory(e.Warnings, o.History)
	}
	return e, nil
}

func (o *openPast) basis(baseline *gate.Reference) *scoring.Basis {
	path := safetext.Mask(filepath.ToSlash(o.Baseline))
	switch {
	case baseline == nil || baseline.IsEmpty():
		return &scoring.Basis{Kind: scoring.NoBaseline, Path: path}
	case o.snapshot == nil:
		return &scoring.Basis{Kind: scoring.ReportBaseline, Path: path}
	}
	return &scoring.Basis{Kind: scoring.HistoryBaseline, Path: path, Runs: baseline.Runs, Branch: baseline.Branch}
}

// baselineWithout leaves out a run of the same calls, so that judging them again gives the same verdict.
func (o *openPast) baselineWithout(calls *callDigest) (*gate.Reference, error) {
	if o.snapshot == nil || o.Accept {
		return o.baseline, nil
	}
	if same := cmp.Or(calls.earlierRun(o.snapshot), calls.unfinishedRun(o.snapshot, o.lineage)); same != nil {
		return o.snapshot.Without(same).Baseline()
	}
	return o.baseline, nil
}

func (o *openPast) record(e *scoring.Evaluation, calls *callDigest) (err error) {
	snapshot := o.snapshot
	o.baseline, o.snapshot = nil, nil // A large suite's memory is free once the run is written.
	switch {
	case o.History == "":
		return nil
	case o.isFiltered:
		e.Warnings = append(e.Warnings,
			"a filtered run is not recorded, since it would skew the trend and the baseline")
		return nil
	case o.isPieced:
		e.Warnings = append(e.Warnings, "the latest answers are not those of one whole run, so they are not recorded")
		return nil
	case snapshot == nil || !o.recordsInBaseline():
		if snapshot, err = history.Open(o.History, o.lineage, 0); err != nil {
			return err
		}
	}
	unfinished := calls.unfinishedRun(snapshot, o.lineage)
	if same := calls.earlierRun(snapshot); unfinished == nil && same != nil && (same.Accepted || !e.Accepted) {
		e.Warnings = append(e.Warnings,
			"these answers are already recorded as the run "+problem.Quote(same.ID)+", so they are not recorded again")
		return nil
	}
	o.stamp.Time, o.stamp.Commit, o.stamp.Calls = time.Now(), o.lineage.Commit, calls.String()
	if unfinished != nil { // Its answers would count twice.
		return snapshot.Replace(unfinished, e, o.stamp)
	}
	return history.Fill(o.History, func() error {
		_, err := snapshot.Record(e, o.stamp)
		return err
	})
}

// lacksEarlierAnswer tells a broken case that has an answer, and none from before to set beside it.
func lacksEarlierAnswer(e *scoring.Evaluation) func(scoring.Outcome) bool {
	isBroken := map[string]bool{}
	if e.Comparison != nil {
		for _, id := range e.Comparison.Broken {
			isBroken[id] = true
		}
	}
	return func(c scoring.Outcome) bool {
		return isBroken[c.ID] && c.Excerpt != "" && c.Before != nil && c.Before.Excerpt == "" && c.Before.Whole == nil
	}
}

// suggestHistory names the folder in each warning that asks for a baseline.
func suggestHistory(warnings []string, folder string) {
	for i, warning := range warnings {
		if cause, asks := strings.CutSuffix(warning, "; pass --baseline"); asks {
			warnings[i] = cause + "; --record-history only records, so add " + safetext.Command("--baseline", folder)
		}
	}
}

// checkRecording refuses a history that the run could not be recorded in.
func (o *openPast) checkRecording() error {
	if o.History == "" || o.isFiltered {
		return nil
	}
	if !o.recordsInBaseline() {
		if _, err := history.Open(o.History, o.lineage, 0); err != nil {
			return err
		}
	}
	return files.CheckWritableFolder(o.History)
}
