package history

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// storedComparison is what the gate made of a run's cases. It cannot be worked
// out again, since the baseline may have been a report, or had another window.
type storedComparison struct {
	scoring.Comparison
	// Before goes by case id. It has an answer only where the file's memory has none that passed.
	Before map[string]scoring.Before `json:"before,omitempty"`
}

// comparisonToStore is nil for a run that had no baseline.
func comparisonToStore(e *scoring.Evaluation, known *gate.Memory) *storedComparison {
	if e.Comparison == nil {
		return nil
	}
	stored := &storedComparison{*e.Comparison, map[string]scoring.Before{}}
	remembered := passingAnswers(known)
	for i := range e.Cases {
		c := &e.Cases[i]
		if c.Before == nil {
			continue
		}
		before := scoring.Before{Trials: c.Before.Trials, Passes: c.Before.Passes, Broken: c.Before.Broken}
		if _, ok := remembered[spec.Key(c.ID)]; !ok && c.Before.ExcerptPassed && !c.PassedEveryTrial() {
			before.Excerpt, before.ExcerptPassed = c.Before.Excerpt, true
		}
		stored.Before[c.ID] = before
	}
	return stored
}

func passingAnswers(known *gate.Memory) map[string]string {
	answers := map[string]string{}
	for _, c := range known.Cases {
		if c.AnswerPassed {
			answers[spec.Key(c.ID)] = c.Answer
		}
	}
	return answers
}

// AsReported returns the run with the verdict, comparison and warnings that it got, its
// whole answers, and the last passing answer of each case that failed.
//
// A file may hold no comparison, because the run had no baseline or is of an
// early release. Its cases are then set beside the runs before it, with a warning.
func (r *Run) AsReported() (*scoring.Evaluation, error) {
	known, err := r.Recall()
	if err != nil {
		return nil, err
	}
	r.ReadAnswers()
	reported := *r.Evaluation
	reported.Cases, reported.Warnings = slices.Clone(r.Cases), slices.Clone(r.warnings)
	if r.comparison == nil {
		compareAfresh(&reported, known)
	} else if err := r.restoreComparison(&reported); err != nil {
		return nil, err
	}
	r.recallAnswers(reported.Cases, known)
	r.dateBreaks(&reported)
	return &reported, nil
}

func (r *Run) restoreComparison(e *scoring.Evaluation) error {
	var stored storedComparison
	if json.Unmarshal(r.comparison, &stored, anyText) != nil {
		return problem.At(r.head.File, 0, "its comparison is damaged"+restoreOrDelete)
	}
	e.Comparison = &stored.Comparison
	for i := range e.Cases {
		if before, ok := stored.Before[e.Cases[i].ID]; ok {
			e.Cases[i].Before = &before
		}
	}
	return nil
}

func compareAfresh(e *scoring.Evaluation, known *gate.Memory) {
	if len(e.Cases) == 0 || len(known.Cases) == 0 {
		return
	}
	compared := gate.Decide(e, gate.OfHistory(known)).Run
	e.Comparison = compared.Comparison
	for i := range e.Cases {
		e.Cases[i].Before = compared.Cases[i].Before
	}
	e.Warnings = append(e.Warnings,
		"This run was recorded without a comparison, so its cases are set beside the history's earlier runs. "+
			"The verdict and the rules are those that it got")
}

// recallAnswers gives each case that failed its last passing answer.
func (r *Run) recallAnswers(cases []scoring.Outcome, known *gate.Memory) {
	answers, wanted := passingAnswers(known), map[string]*scoring.Before{}
	for i := range cases {
		c, key := &cases[i], spec.Key(cases[i].ID)
		if c.Before == nil || c.PassedEveryTrial() {
			continue
		}
		if answer, ok := answers[key]; ok {
			c.Before.Excerpt, c.Before.ExcerptPassed = answer, true
		}
		wanted[key] = c.Before
	}
	for id, whole := range lastPassing(r.head.File) {
		if before := wanted[spec.Key(id)]; before != nil {
			before.Whole = whole
		}
	}
}

// Recall is like Before, and makes up for what the file leaves out: the tags
// that the run restates, or else all of the memory, from the earlier files.
func (r *Run) Recall() (*gate.Memory, error) {
	if r.memory == nil && len(r.Cases) > 0 {
		return r.recallFromFolder()
	}
	known, err := r.Before()
	if err != nil {
		return nil, err
	}
	tags := make(map[string][]string, len(r.Cases))
	for i := range r.Cases {
		if c := &r.Cases[i]; c.PassedEveryTrial() {
			tags[spec.Key(c.ID)] = c.Tags
		}
	}
	for _, c := range known.Cases {
		if c.Tags == nil {
			c.Tags = tags[spec.Key(c.ID)]
		}
	}
	return known, nil
}

func (r *Run) recallFromFolder() (*gate.Memory, error) {
	earlier, err := r.ancestry()
	if len(earlier) == 0 {
		return &gate.Memory{}, err
	}
	return Lineage{CaseIDs: CaseIDs(r.Evaluation)}.replay(earlier[:len(earlier)-1], 0, nil).memory, nil
}
