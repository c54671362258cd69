package recording

import (
	"cmp"
	"strings"

	"github.com/argate/argate/internal/check/judge"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A Purpose is why a trial is made.
type Purpose int

const (
	// First is a trial of the first round, which may reuse its recording and is recorded.
	First Purpose = iota
	// Retry follows such a trial's error. It is live, and recorded.
	Retry
	// Evidence is any other, such as a rerun. It is live, and not recorded.
	Evidence
)

// A Take is one call of the target. Unless it has an [Take.Answer], make the call with its Tape. Then end it.
type Take struct {
	// Tape is nil unless the target replays its model calls.
	Tape *replay.Tape

	plan    *Plan
	purpose Purpose
	// own is the trial before its call, and reused the recording that it may use, or nil.
	own    trial
	reused *trial
	// isAnswered says that the whole answer was reused.
	isAnswered bool
}

// Begin starts a trial of a case, whose row will have that fingerprint.
func (p *Plan) Begin(c *spec.Case, number int, fingerprint string, purpose Purpose) *Take {
	t := &Take{plan: p, purpose: purpose, own: trial{ID: c.ID, Number: number, LiveAt: p.now}}
	var recorded []replay.Exchange
	if purpose == First && p.CanReuse(c, number, fingerprint) {
		t.reused = p.recorded[keyOf(c.ID, number)]
		recorded = t.reused.Exchanges
	}
	if p.spec.Target.ReplaysCalls() {
		t.Tape = replay.NewTape(recorded)
	} else {
		t.own.Given = p.given(fingerprint)
	}
	return t
}

// Answer returns the recorded whole answer, if it still holds.
func (t *Take) Answer() (_ scoring.Result, holds bool) {
	if t.reused == nil || t.Tape != nil {
		return scoring.Result{}, false
	}
	result, err := results.Row(t.reused.Answer)
	t.isAnswered = err == nil && result.Error == ""
	return result, t.isAnswered
}

// End says in a result what was reused, and keeps what is to be recorded of it.
func (t *Take) End(result *scoring.Result) {
	reuse := &scoring.Reuse{Calls: 1, Fresh: t.plan.options.Fresh, WholeAnswers: t.Tape == nil}
	if t.Tape != nil {
		if reuse.Calls, reuse.Reused = t.Tape.Counts(); result.Reuse != nil {
			reuse.SavedUSD = result.Reuse.SavedUSD
		}
	} else if t.isAnswered {
		reuse.Reused = 1
	}
	result.Reuse = nil
	switch {
	case t.purpose == Evidence:
	case t.isAnswered, t.Tape != nil && t.Tape.IsReplay():
		t.endReplay(result, reuse)
	default:
		t.endLive(result, reuse)
	}
	result.Reuse = reuse
}

func (t *Take) endReplay(result *scoring.Result, reuse *scoring.Reuse) {
	old := t.reused
	reuse.Recorded = new(old.Outcome)
	reuse.Recorded.LiveAt, reuse.Recorded.ReplayedAt = old.LiveAt, t.plan.now
	if result.Error == "" {
		result.LatencyMS = replayedTime(old.LatencyMS, result.LatencyMS)
		result.FirstTokenMS = replayedTime(old.FirstTokenMS, result.FirstTokenMS)
	}
	t.keep(old, old.Verdicts)
}

// replayedTime is the recorded one, so that a busy machine cannot fail an untouched case,
// unless the app itself has become far slower. Now includes the time of the reused calls.
func replayedTime(recorded, now *float64) *float64 {
	const farSlowerMS = 1000
	if recorded != nil && now != nil && *now > *recorded+farSlowerMS {
		return now
	}
	return recorded
}

func (t *Take) endLive(result *scoring.Result, reuse *scoring.Reuse) {
	reuse.Requests = t.compare()
	if !t.plan.options.IsRecorded {
		t.keep(nil, nil)
		return
	}
	made := &t.own
	made.LatencyMS, made.FirstTokenMS = result.LatencyMS, result.FirstTokenMS
	if reuse.Reused > 0 {
		made.LiveAt = t.reused.LiveAt
	}
	if t.Tape != nil {
		made.Exchanges = t.Tape.Exchanges()
	} else if row, err := results.Line(result); err == nil && !results.IsSealed(row) { // Masked, it is another answer.
		made.Answer = row
	}
	if len(made.Exchanges) == 0 && made.Answer == nil {
		made = nil
	}
	t.keep(made, nil)
}

// keep leaves the plan only what it needs of the take, as the tape may be large.
func (t *Take) keep(made *trial, verdicts judge.Replies) {
	t.plan.mu.Lock()
	defer t.plan.mu.Unlock()
	t.plan.drafts[keyOf(t.own.ID, t.own.Number)] = &draft{made: made, verdicts: judge.NewVerdicts(verdicts)}
}

// compare sets a live trial's requests beside the recorded ones. It returns nil if either has none.
func (t *Take) compare() *scoring.Requests {
	old := cmp.Or(t.plan.recorded[keyOf(t.own.ID, t.own.Number)], t.plan.recorded[keyOf(t.own.ID, 1)])
	switch {
	case old == nil:
	case t.Tape != nil:
		return t.Tape.Compare(old.Exchanges)
	case old.Given != "":
		hasSameFiles := strings.HasSuffix(old.Given, t.plan.given(""))
		return &scoring.Requests{Unseen: true, Same: old.Given == t.own.Given, FilesChanged: !hasSameFiles}
	}
	return nil
}
