package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// takeOver keeps the results that still hold: the output's if the run is resumed
// and there is one, and otherwise those given. It returns the trials of the first
// round that have an answer, and by case, the numbers of those that failed.
func (r *run) takeOver(
	ctx context.Context, given []scoring.Result,
) (answered map[trial]bool, failed map[string][]int, err error) {
	earlier, err := r.readEarlier()
	if err != nil {
		return nil, nil, err
	}
	areResumed := len(earlier) > 0
	r.warnOfEdits(earlier)
	r.target.Replay.Resume(earlier)
	if !areResumed {
		earlier = numbered(given)
	}
	answered, failed = map[trial]bool{}, map[string][]int{}
	known := r.Spec.Cases
	if r.Suite != nil {
		if known, err = r.findCases(ctx, earlier); err != nil {
			return nil, nil, err
		}
	}
	cases := map[string]*spec.Case{}
	for i := range known {
		cases[known[i].ID] = &known[i]
	}
	isSelected := r.selected()
	for i := range earlier {
		old := &earlier[i]
		c, holds := r.callOf(old, cases[old.ID])
		holds = holds && (!r.target.Replay.IsFresh() || old.Reuse == nil || old.Reuse.Reused == 0)
		if !holds || areResumed && c.system.editsSince(old.Fingerprint) != "" {
			r.summary.Outdated++
			continue
		}
		r.attribute(old, c)
		r.summary.CostUSD += old.EarlierCostUSD
		if err := r.charge(old, c.system, 0); err != nil {
			return nil, nil, err
		}
		t := trial{old.ID, *old.Trial}
		switch {
		case !isSelected(old.ID) || c.round > 1:
		case old.Error != "":
			failed[old.ID] = append(failed[old.ID], t.number)
			r.earlierCosts[t] += spentOn(old)
			continue
		default:
			answered[t], c.trial = true, t
			r.monitor.note(c, old)
			old.PlannedTrials = min(old.PlannedTrials, r.Trials)
		}
		if areResumed && !old.NotRun && !old.IsReplay() {
			r.countReused(old)
		}
		if err := r.write(old); err != nil {
			return nil, nil, err
		}
	}
	r.summary.Resumed = len(answered)
	return answered, failed, nil
}

// warnOfEdits says which answers will be paid for again, before any call is made.
func (r *run) warnOfEdits(earlier []scoring.Result) {
	outdated, edits := 0, ""
	for i := range earlier {
		if old := &earlier[i]; old.Error == "" && !old.IsOfControl() && r.target.editsSince(old.Fingerprint) != "" {
			outdated, edits = outdated+1, r.target.editsSince(old.Fingerprint)
		}
	}
	if outdated > 0 && r.Warn != nil {
		r.Warn("this run drops " + figure.Count(outdated, "answer") + " from before the edits to " + edits)
	}
}

func (r *run) countReused(result *scoring.Result) {
	reused := &r.summary.Reused
	reused.Total++
	if result.Retried {
		reused.Total++
	}
	if result.IsOfControl() {
		reused.Control++
	} else if result.Round > 1 {
		reused.Reruns++
	}
	reused.CostUSD = new(*cmp.Or(reused.CostUSD, new(0.0)) + spentOn(result))
}

func (job *Job) readEarlier() ([]scoring.Result, error) {
	switch {
	case !job.Resume:
		return nil, nil
	case job.Journal != nil:
		return job.readLeftJournals()
	}
	return readOutput(job.Output)
}

// selected tells the ids of the job's cases. Any id may be a test runner's until it has named them.
func (job *Job) selected() func(id string) bool {
	if job.Suite != nil && (job.Cases == nil || job.Filter.IsZero()) {
		return func(string) bool { return true }
	}
	isSelected := make(map[string]bool, len(job.Cases))
	for _, c := range job.Cases {
		isSelected[c.ID] = true
	}
	return func(id string) bool { return isSelected[id] }
}

// callOf returns the call that an earlier result answers, and false if this run would not make it.
func (r *run) callOf(old *scoring.Result, asked *spec.Case) (call, bool) {
	c := call{asked: asked, system: r.target, round: max(old.Round, 1)}
	switch {
	case r.test == nil && (c.round > 1 || old.IsOfControl()):
		return c, false
	case old.IsOfControl():
		c.system = r.test.control
	}
	return c, asked != nil && c.system != nil &&
		(old.Fingerprint == "" || c.system.fingerprints.Match(old.Fingerprint, c.request()))
}

// numbered numbers each case's trials from 1, where argate did not record them.
func numbered(given []scoring.Result) []scoring.Result {
	count := map[string]int{}
	for i := range given {
		if result := &given[i]; result.Fingerprint == "" || result.Trial == nil {
			count[result.ID]++
			result.Trial = new(count[result.ID])
		}
	}
	return given
}

// readOutput reads a file that run wrote, less a last line that a kill cut short.
func readOutput(path string) ([]scoring.Result, error) {
	// Not files.Text: the cut may fall inside a character.
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || string(text) == noRows {
		return nil, nil
	}
	if err != nil {
		return nil, files.Problem(path, 0, err)
	}
	var kept []scoring.Result
	number := 0
	for line := range bytes.Lines(files.Decode(text)) {
		number++
		if len(bytes.TrimSpace(line)) == 0 || results.IsTorn(line) {
			continue
		}
		result, err := results.Row(line)
		if err != nil || result.Fingerprint == "" || result.Trial == nil || *result.Trial < 1 {
			return nil, problem.At(path, number, "argate run did not write this line, so the file cannot be resumed; "+
				"name another --output, or leave out --resume to replace it")
		}
		kept = append(kept, result)
	}
	return kept, nil
}
