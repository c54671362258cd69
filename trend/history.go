// Package trend keeps a history of evaluations and finds the slow drift that no
// single run shows.
//
// A history is a folder with one JSON file a run. Start with [Record], which
// adds to it. [LoadBaseline] turns it into a baseline for [scoring.Compare].
// [Load] reads the figures of one suite on the trunk, [History.Follow] picks
// another, and [History.Analyze] fits a slope to each metric.
// Load also reads a ledger, whose metrics are the named values of its records.
package trend

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// A Run is the summary of one recorded evaluation, or of a ledger's record.
type Run struct {
	ID string `json:"run_id"`
	// Number is the run's place in its folder, from 1, or a record's sequence
	// number. It is the one that the dashboard shows, and is 0 if unknown.
	Number int `json:"-"`
	// Timestamp is as the file gives it, and may be empty.
	Timestamp string `json:"timestamp"`
	scoring.Figures
	// Scores maps each named score to its mean.
	Scores     map[string]float64 `json:"scores,omitempty"`
	GatePassed bool               `json:"gate_passed"`
	// Verdict follows GatePassed when the file gives none.
	Verdict scoring.Verdict `json:"verdict,omitzero"`

	// These are empty when the file does not give them.
	Commit string `json:"commit,omitzero"`
	Branch string `json:"branch,omitzero"`
	// Accepted marks a run whose changes were intended.
	Accepted bool `json:"accepted,omitzero"`

	// ReplayedTrials counts the trials whose replies were recorded by an earlier run.
	ReplayedTrials int `json:"replayed_trials,omitzero"`
	// Unanswered counts the cases whose errors an [Analysis] left out. Figures are still as recorded.
	Unanswered int `json:"unanswered_cases,omitzero"`

	// A run from a ledger has these in place of Figures. A nil value was not measured.
	Gate    string              `json:"-"`
	Subject string              `json:"-"`
	Values  map[string]*float64 `json:"-"`

	// worse is "lower" or "higher" for each of Values or Scores whose direction is known.
	worse map[string]string
	// trials is 0 when the file does not say how many there were.
	trials int
	// file also holds the run's cases. A ledger's record has none.
	file string
	// namesSuite tells a run with no spec from one that does not say.
	namesSuite           bool
	spec, suite, variant string
	// isComplete says that every trial is known to have been answered.
	isComplete bool
	// trialsByCase reads the file once. It is nil if there is none.
	trialsByCase func() []caseTrials
	// crashes has the cases whose errors count as failures.
	crashes map[string]bool
	outage  *outage
	// adjustedRate, if set, is the pass rate on the cases of the window's newest run.
	adjustedRate *float64
	// completesRenewal marks a run that replays, and counts since earlier runs asked its other cases.
	completesRenewal bool
}

// A History is one line of runs in a folder, or the records of a ledger.
type History struct {
	Line Line
	// Runs is oldest first.
	Runs []Run
	// Warnings name the files that were skipped or could not be put in order.
	Warnings []string

	path     string
	isLedger bool
	// others are the folder's runs that are not of Line.
	others []Run
}

// Load reads the *.json files in a folder, or a plain file as a ledger. A damaged
// file or record costs only its own run, and a missing path is an empty history;
// both give a warning. Of a folder it takes the default line: see [History.Follow].
func Load(path string) (*History, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return loadLedger(path)
	}
	return loadFolder(path)
}

func loadFolder(dir string) (*History, error) {
	listing, err := history.List(dir)
	if errors.Is(err, fs.ErrNotExist) {
		missing := problem.At(dir, 0,
			"no such folder, so the history is empty; record runs with argate evaluate --record-history")
		return &History{Warnings: []string{missing.Error()}}, nil
	}
	if err != nil {
		return nil, err
	}
	all := make([]Run, len(listing.Runs))
	for i, head := range listing.Runs {
		all[i] = Run{
			ID: head.ID, Number: i + 1, Timestamp: head.Timestamp, Commit: head.Commit, Branch: head.Branch,
			Figures: head.Figures, Scores: head.Scores, worse: head.Worse, trials: head.Trials,
			GatePassed: head.GatePassed, Verdict: head.Verdict, Accepted: head.Accepted, file: head.File,
			ReplayedTrials: head.ReplayedTrials, isComplete: head.IsComplete,
			trialsByCase: sync.OnceValue(func() []caseTrials { return readTrials(head.File) }),
		}
	}
	nameSuites(all, listing.Runs)
	h := &History{Warnings: listing.Warnings, path: dir}
	h.follow(all, Line{})
	return h, nil
}

// Time returns when the run was recorded, in UTC, or the zero time when its
// timestamp does not say.
func (r Run) Time() time.Time { return history.Time(r.Timestamp) }

// name is how a sentence refers to the run. A prune changes the numbers, so the
// commit or the id stands beside it.
func (r Run) name() string {
	noun := "run"
	if r.Gate != "" {
		noun = "record"
	}
	switch {
	case r.Number == 0:
		return noun + " " + problem.Quote(r.ID)
	case r.Commit == "":
		return fmt.Sprintf("%s %d (%s)", noun, r.Number, problem.Quote(r.ID))
	}
	return fmt.Sprintf("%s %d (commit %s)", noun, r.Number, problem.Quote(fmt.Sprintf("%.7s", r.Commit)))
}

// A Stamp says when and where a run was made. Commit and Branch may be empty.
type Stamp struct {
	Time           time.Time
	Commit, Branch string
}

// Record adds an evaluation to the history in dir, which it creates if need be.
// The file appears whole or not at all, and its name has a random part, so that
// parallel jobs and merged branches never overwrite each other's runs.
func Record(dir string, e *scoring.Evaluation, s Stamp) (path string, err error) {
	return history.Record(dir, e, history.Stamp{Time: s.Time, Commit: s.Commit},
		history.Lineage{Branch: s.Branch, CaseIDs: history.CaseIDs(e)})
}

// LoadBaseline reads what a run is compared with. A file is a JSON report of
// argate evaluate, or one run of a history. A folder is a history, in which
// each case is held to its latest window runs; a window of zero or less means all.
func LoadBaseline(path string, window int) (scoring.Baseline, error) {
	if window <= 0 {
		window = history.AllRuns
	}
	reference, err := history.LoadBaseline(path, history.Lineage{}, window)
	if err != nil {
		return nil, err
	}
	return baseline{reference}, nil
}

type baseline struct{ reference *gate.Reference }

func (b baseline) Compare(run *scoring.Evaluation) *scoring.Evaluation {
	return wording.Conclude(gate.Decide(run, b.reference))
}
