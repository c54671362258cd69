package scoring

import (
	"maps"
	"slices"
	"time"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/spec"
)

// Reuse says which of a trial's model calls were answered from a recording.
type Reuse struct {
	// Calls counts them all, and Reused those that did not reach the model.
	Calls    int      `json:"calls"`
	Reused   int      `json:"reused"`
	SavedUSD *float64 `json:"saved_usd,omitzero"`
	// Fresh says that the run was told to reuse nothing.
	Fresh bool `json:"fresh,omitzero"`
	// WholeAnswers says that the calls are those of the target, as with depends_on, and not of its model.
	WholeAnswers bool `json:"whole_answers,omitzero"`
	// Recorded is set if every reply was reused, which makes the trial a replay. Its
	// times are then the recorded trial's, unless far longer: they are held to the caps, and are in no figure.
	Recorded *Recorded `json:"recorded,omitzero"`
	// Requests is nil for a replay, and for a case with no recording to compare with.
	Requests *Requests `json:"requests,omitzero"`
	// MayRepeat says that the trial is a test runner's, and that it cannot be told whether its own replies were reused.
	MayRepeat bool `json:"may_repeat,omitzero"`
}

// Recorded is how a trial came out when its replies were recorded.
type Recorded struct {
	Passed bool               `json:"passed"`
	Scores map[string]float64 `json:"scores,omitempty"`
	// LiveAt tells one recording of a trial from another, and ReplayedAt one replay of it.
	LiveAt     time.Time `json:"live_at,omitzero"`
	ReplayedAt time.Time `json:"replayed_at,omitzero"`
}

// recorded is nil for an error.
func (t *trial) recorded() *Recorded {
	if t.status == StatusError {
		return nil
	}
	return &Recorded{Passed: t.status == StatusPassed, Scores: maps.Clone(t.scores)}
}

// IsReplay reports whether the result cost no model call, since its replies were recorded.
func (r *Result) IsReplay() bool { return r.Reuse != nil && r.Reuse.Recorded != nil }

// PaidUSD is the part of a result's cost that this run paid, or nil if that is not known.
func (r *Result) PaidUSD() *float64 {
	switch {
	case r.IsReplay():
		return new(0.0)
	case r.CostUSD == nil || r.Reuse == nil || r.Reuse.SavedUSD == nil:
		return r.CostUSD
	}
	return new(max(0, *r.CostUSD-*r.Reuse.SavedUSD))
}

// Replays counts the answered trials of a case that were replays.
type Replays struct {
	Trials       int `json:"trials"`
	Passes       int `json:"passes"`
	PassedBefore int `json:"passed_before"`
	// ScoresMoved says that a named score is not as it was recorded.
	ScoresMoved bool `json:"scores_moved,omitzero"`
	// MayRepeat says that a trial which counts as live may have been a replay.
	MayRepeat bool `json:"may_repeat,omitzero"`
}

func (p *Replays) add(before *Recorded, judged trial) {
	p.Trials++
	if judged.status == StatusPassed {
		p.Passes++
	}
	if before.Passed {
		p.PassedBefore++
	}
	p.ScoresMoved = p.ScoresMoved || !maps.Equal(before.Scores, judged.scores)
}

// IsUntouched reports whether every trial of the case was a replay.
func (o *Outcome) IsUntouched() bool { return o.Trials > 0 && o.Replays.Trials == o.Trials }

// HasReplays reports whether any trial of the run was a replay.
func (e *Evaluation) HasReplays() bool {
	return slices.ContainsFunc(e.Cases, func(c Outcome) bool { return c.Replays.Trials > 0 })
}

// ReplayedTrials counts the case's trials that were replays, or may have been.
func (o *Outcome) ReplayedTrials() int {
	if o.Replays.MayRepeat {
		return o.Trials
	}
	return o.Replays.Trials
}

// Savings total what a run reused.
type Savings struct {
	// Touched counts the cases that sent a request with no recording, and AskedAfresh the other live ones.
	Touched     int `json:"touched_cases"`
	AskedAfresh int `json:"cases_asked_afresh,omitzero"`
	// WholeAnswers is as in [Reuse].
	WholeAnswers bool `json:"whole_answers,omitzero"`
	// OldestFailure is when the oldest replay that failed as recorded came from the model.
	OldestFailure time.Time `json:"oldest_failure,omitzero"`
	// Fresh says that the run was told to reuse nothing.
	Fresh bool `json:"fresh,omitzero"`
	// Calls are the model calls of every round, and Reused those that did not reach the model.
	Calls    int      `json:"calls"`
	Reused   int      `json:"reused"`
	SavedUSD *float64 `json:"saved_usd,omitzero"`
}

// A savingsTally ends the same whatever the order of the results.
type savingsTally struct {
	Savings
	// called has the key of each case that was called or replayed.
	called set
	saved  []float64
}

func (t *savingsTally) add(id string, reuse *Reuse) {
	if reuse == nil {
		return
	}
	t.called.add(spec.Key(id))
	t.Calls, t.Reused = t.Calls+reuse.Calls, t.Reused+reuse.Reused
	t.saved, t.Fresh = appendKnown(t.saved, reuse.SavedUSD), t.Fresh || reuse.Fresh
	t.WholeAnswers = t.WholeAnswers || reuse.WholeAnswers
	if r := reuse.Recorded; r != nil && !r.Passed && (t.OldestFailure.IsZero() || r.LiveAt.Before(t.OldestFailure)) {
		t.OldestFailure = r.LiveAt
	}
}

// total is nil unless the target replays.
func (t *savingsTally) total(cases []Outcome) *Savings {
	if t.called == nil {
		return nil
	}
	total := t.Savings
	for i := range cases {
		if cases[i].IsResent() {
			total.AskedAfresh++
		} else if !cases[i].IsUntouched() && t.called[spec.Key(cases[i].ID)] {
			total.Touched++
		}
	}
	if average := mean(t.saved); average != nil {
		total.SavedUSD = new(figure.Round(*average*float64(len(t.saved)), 9))
	}
	return &total
}

// Requests sets the requests of a trial that went to the model beside its case's recorded ones.
type Requests struct {
	// Same says that they were all the recorded ones, and were sent all the same, as with --fresh.
	// Requests that follow a reply that differed count as such, since they may hold it.
	Same bool `json:"same,omitzero"`
	// Changes are those of the first request that differs.
	Changes []RequestChange `json:"request_changes,omitempty"`
	// Unseen says that only the case's input and the files under depends_on could be compared.
	Unseen       bool `json:"unseen,omitzero"`
	FilesChanged bool `json:"files_changed,omitzero"`
}

// IsResent reports whether the case went to the model with the very requests that were recorded.
func (o *Outcome) IsResent() bool { return o.Requests != nil && o.Requests.Same }

// ChangedRequests reports whether the case has a recording, and sent a request that is not in it.
func (o *Outcome) ChangedRequests() bool { return o.Requests != nil && !o.Requests.Same }

// A RequestChange is some lines of a model request that are not as recorded. Secrets are masked.
type RequestChange struct {
	// Where is the path in the request, such as "messages[0].content".
	Where string `json:"where"`
	// Either is empty where lines were only added or only removed.
	Recorded string `json:"recorded"`
	Now      string `json:"now"`
}
