package history

import (
	"cmp"
	"slices"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A Trail is one case through a history's latest runs.
type Trail struct {
	// Steps is newest first.
	Steps []Step
	// Latest is the newest run that could be read, or nil.
	Latest   *Run
	Warnings []string
}

// A Step is a case in one run. Its Status is empty if the run lacks the case.
type Step struct {
	RunID      string             `json:"run_id"`
	Timestamp  string             `json:"timestamp"`
	Commit     string             `json:"commit,omitzero"`
	Status     scoring.Status     `json:"status,omitzero"`
	Trials     int                `json:"trials"`
	Passes     int                `json:"passes"`
	Notes      []string           `json:"notes,omitempty"`
	Scores     map[string]float64 `json:"scores,omitempty"`
	ChecksHash string             `json:"checks_hash,omitzero"`
	// Replayed says that every reply was a recorded one.
	Replayed bool `json:"replayed,omitzero"`
	// File holds the run.
	File string `json:"-"`
}

// Follow returns a case's trail through the latest runs of a lineage.
func Follow(dir string, lineage Lineage, id string, runs int) (*Trail, error) {
	s, err := lineage.choose(dir)
	if err != nil {
		return nil, err
	}
	latest := s.runs[max(0, len(s.runs)-runs):]
	slices.Reverse(latest)
	trail := TrailOf(id, latest)
	trail.Warnings = slices.Concat(s.warnings, trail.Warnings)
	return trail, nil
}

// TrailOf returns a case's trail through some runs, which are newest first.
func TrailOf(id string, runs []Head) *Trail {
	trail := &Trail{}
	for run, err := range ReadEach(runs) {
		if err != nil {
			trail.Warnings = append(trail.Warnings, "Skipped "+err.Error())
			continue
		}
		head := run.head
		trail.Latest = cmp.Or(trail.Latest, run)
		step := Step{RunID: head.ID, Timestamp: head.Timestamp, Commit: head.Commit, File: head.File}
		if c := Find(run.Evaluation, id); c != nil {
			step.Status, step.Trials, step.Passes, step.Notes = c.Status, c.Trials, c.Passes, c.Notes
			step.Scores, step.ChecksHash, step.Replayed = c.Scores, c.ChecksHash, c.IsUntouched()
		}
		trail.Steps = append(trail.Steps, step)
	}
	return trail
}

// Find returns a run's case, or nil.
func Find(e *scoring.Evaluation, id string) *scoring.Outcome {
	key := spec.Key(id)
	if at := slices.IndexFunc(e.Cases, func(c scoring.Outcome) bool { return spec.Key(c.ID) == key }); at >= 0 {
		return &e.Cases[at]
	}
	return nil
}
