package runner

import (
	"cmp"
	"context"

	"github.com/argate/argate/internal/recording"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// noResultError is the error of a call that a runner left out.
const noResultError = "the runner gave no result for this case"

// callSuites is [run.callAll] for test runners. Each start of a runner
// makes one call for each case, and runners never run side by side.
func (r *run) callSuites(ctx context.Context, waiting []call) (unmade []call, cause error) {
	for cause == nil && len(waiting) > 0 {
		of := waiting[0].system
		found := of.ahead
		of.ahead = nil
		if found == nil {
			if cause = r.whyStop(ctx, nil, len(waiting)); cause != nil {
				break
			}
			if found, cause = waiting[0].startSuite(ctx, r.idsToRun(waiting)); cause != nil {
				return waiting, cmp.Or(interruption(ctx), cause)
			}
		}
		var replies []reply
		replies, waiting = r.pair(waiting, found)
		cause = r.receiveAll(replies)
	}
	return waiting, cause
}

// startSuite starts the runner for this call and others like it. Only the first round replays, and is recorded.
func (c call) startSuite(ctx context.Context, ids []string) ([]scoring.Result, error) {
	if c.system.Replay == nil || c.purpose() != recording.First {
		return c.system.Suite.Run(ctx, ids, nil)
	}
	round := c.system.Replay.BeginRound(c.number)
	found, err := c.system.Suite.Run(ctx, ids, round.Tape)
	if err == nil {
		round.End(found)
	}
	return found, err
}

// idsToRun lists the cases that wait for the first call's system. It is nil for the whole suite.
func (r *run) idsToRun(waiting []call) (ids []string) {
	isListed := map[string]bool{}
	for _, c := range waiting {
		if c.system == waiting[0].system && !isListed[c.id] {
			ids, isListed[c.id] = append(ids, c.id), true
		}
	}
	if len(ids) == len(r.Cases) && r.Filter.IsZero() {
		return nil
	}
	return ids
}

// pair gives each result to a waiting call of its case, and leaves out the results of other cases.
// A case that the runner repeated by itself gets more trials, and one that it left out an error.
func (r *run) pair(waiting []call, found []scoring.Result) (replies []reply, rest []call) {
	of, unpaired := waiting[0].system, map[string][]scoring.Result{}
	var warnings []string
	for i := range found {
		key := spec.Key(found[i].ID)
		unpaired[key], warnings = append(unpaired[key], found[i]), append(warnings, found[i].Warnings...)
	}
	var firsts []call
	isAnswered := map[string]bool{}
	for _, c := range waiting {
		key := spec.Key(c.id)
		r.noteTrial(c.system.Spec.Target.Name, c.trial)
		if c.system != of || isAnswered[key] && len(unpaired[key]) == 0 {
			rest = append(rest, c)
			continue
		}
		if !isAnswered[key] {
			firsts, isAnswered[key] = append(firsts, c), true
		}
		result := scoring.Result{Error: noResultError}
		if own := unpaired[key]; len(own) > 0 {
			result, unpaired[key] = own[0], own[1:]
		}
		replies = append(replies, reply{call: c, result: result})
	}
	for _, c := range firsts {
		c.number = r.lastTrial[variantCase{of.Spec.Target.Name, c.id}]
		for _, result := range unpaired[spec.Key(c.id)] {
			c.number++
			r.noteTrial(of.Spec.Target.Name, c.trial)
			replies = append(replies, reply{call: c, result: result})
		}
	}
	for i := range replies { // Warnings are about the run, so any result may bring them.
		if replies[i].result.Warnings = nil; replies[i].result.Error == "" && replies[i].call.round == 1 {
			replies[i].result.Warnings, warnings = warnings, nil
		}
	}
	return replies, rest
}

// receiveAll saves every answer, as all are paid for, before a test's gate gets the first.
func (r *run) receiveAll(replies []reply) (cause error) {
	var saved []*scoring.Result
	for i := range replies {
		got := &replies[i]
		r.label(&got.result, got.call)
		cause = cmp.Or(cause, r.charge(&got.result, got.call.system, 0))
		isSaved, err := r.record(&got.result, got.call)
		if err != nil {
			return err
		}
		if isSaved && r.test != nil {
			r.count(&got.result)
			saved = append(saved, &got.result)
		}
	}
	for _, result := range saved {
		r.test.Gate.Add(*result)
	}
	return cause
}
