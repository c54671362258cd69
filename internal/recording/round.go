package recording

import (
	"slices"

	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A Round is one start of a test runner in the first round. Its model calls are recorded together, as a
// trial with no id. Each case's trial holds only how it came out, and names the round.
type Round struct {
	Tape *replay.Tape

	plan *Plan
	own  trial
	// reused is nil if the round is to be live.
	reused *trial
}

// BeginRound starts the round that makes each case's trial of that number.
func (p *Plan) BeginRound(number int) *Round {
	r := &Round{Tape: replay.NewTape(nil), plan: p}
	r.own = trial{Number: number, LiveAt: p.now, Round: roundID{p.now.UnixNano(), number}}
	if old := p.recorded[keyOf("", number)]; old != nil && p.canReuseCasesOf(old) {
		r.reused, r.Tape = old, replay.NewTape(old.Exchanges)
	}
	return r
}

// canReuseCasesOf is false if any case is to be live, since a call does not say whose it is.
func (p *Plan) canReuseCasesOf(round *trial) (can bool) {
	listed := casesByKey(p.spec)
	for _, t := range p.recorded {
		if t.Round != round.Round || t == round {
			continue
		}
		c := listed[spec.Key(t.ID)]
		if c == nil {
			c = new(p.spec.UnlistedCase(t.ID, nil))
		}
		if can = p.reusable(c, t.Number) != nil; !can {
			break
		}
	}
	return can
}

// End completes the Reuse that the runner's client gave each result, and keeps what is to be recorded.
func (r *Round) End(found []scoring.Result) {
	if _, reused := r.Tape.Counts(); reused > 0 {
		r.own.LiveAt = r.reused.LiveAt
	}
	isOrdered, earlier := r.dependsOnOrder(), map[string]int{}
	for i := range found {
		result, key := &found[i], spec.Key(found[i].ID)
		take := &Take{plan: r.plan, own: r.own}
		take.own.ID, take.own.Number = result.ID, r.own.Number+earlier[key]
		earlier[key]++
		result.Reuse.Fresh = r.plan.options.Fresh
		r.endCase(take, result, isOrdered)
	}
	if r.plan.options.IsRecorded {
		r.own.Exchanges = r.Tape.Exchanges()
		r.plan.mu.Lock()
		defer r.plan.mu.Unlock()
		r.plan.judged[keyOf("", r.own.Number)] = &r.own
	}
}

func (r *Round) endCase(take *Take, result *scoring.Result, isOrdered bool) {
	old, reuse := r.plan.recorded[keyOf(take.own.ID, take.own.Number)], result.Reuse
	isKnown := old != nil && r.reused != nil && old.Round == r.reused.Round
	maySwap := isKnown && isOrdered && (result.Passed == nil || *result.Passed != old.Outcome.Passed)
	if reuse.Recorded != nil && isKnown && !maySwap {
		take.reused = new(*old)
		take.reused.Round = r.own.Round
		take.endReplay(result, reuse)
		return
	}
	reuse.MayRepeat, reuse.Recorded = reuse.MayRepeat || reuse.Recorded != nil, nil
	if reuse.MayRepeat && old != nil && old.LatencyMS != nil && result.LatencyMS != nil { // Reused calls take no time.
		result.LatencyMS = new(max(*result.LatencyMS, *old.LatencyMS))
	}
	if result.Error == "" {
		take.own.LatencyMS = result.LatencyMS
		take.keep(&take.own, nil)
	}
}

// dependsOnOrder reports whether a request has several recorded replies, so that a case may get another's.
func (r *Round) dependsOnOrder() bool {
	if r.reused == nil {
		return false
	}
	replies := map[string]string{}
	return slices.ContainsFunc(r.reused.Exchanges, func(x replay.Exchange) bool {
		other, isSeen := replies[x.Digest]
		replies[x.Digest] = x.Body
		return isSeen && other != x.Body
	})
}
