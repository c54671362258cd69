package trend

import (
	"fmt"
	"slices"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// fewReplayed is the share of a run that may repeat earlier answers while the run stands for itself.
const fewReplayed = 0.1

// isLive reports whether nearly all of the run's trials went to the model.
func (r Run) isLive() bool { return float64(r.ReplayedTrials) <= fewReplayed*float64(r.trials) }

// withoutRepeats returns the runs that are evidence, and their places. A run that replays is one once nearly
// every case has been asked again since the last, or if it marks a change: it was accepted, or turned the gate.
func withoutRepeats(runs []Run) (kept []Run, places []int) {
	renewed, wasFailing := map[string]bool{}, false
	for i, run := range runs {
		isTurn := run.Verdict != scoring.Hold && wasFailing != (run.Verdict == scoring.Fail)
		isKept := run.isLive() || run.Accepted || isTurn
		run.completesRenewal = !isKept && len(runs)-i <= runsReadWhole && run.renews(renewed)
		if isKept || run.completesRenewal {
			kept, places = append(kept, run), append(places, i)
			clear(renewed)
		}
		wasFailing = wasFailing != isTurn
	}
	return kept, places
}

// renews adds the cases that the run asked afresh, and reports whether few of its cases are left.
func (r Run) renews(renewed map[string]bool) bool {
	if r.ReplayedTrials >= r.trials {
		return false
	}
	cases, stale := readCases(r.file), 0
	for i := range cases {
		key := spec.Key(cases[i].ID)
		if renewed[key] = renewed[key] || cases[i].ReplayedTrials() == 0; !renewed[key] {
			stale++
		}
	}
	return len(cases) > 0 && float64(stale) <= fewReplayed*float64(len(cases))
}

// readCases returns none for a run that is damaged, which the search for flaky cases reports.
func readCases(file string) []scoring.Outcome {
	run, err := history.Read(file)
	if err != nil {
		return nil
	}
	return run.Cases
}

// onlyRevealed reports whether a step at the run is not its commit's doing: it sent recorded
// requests again and changed none, or it only completed the renewal of earlier runs.
func (r Run) onlyRevealed() bool {
	if !r.isLive() {
		return r.completesRenewal
	}
	cases := readCases(r.file)
	return slices.ContainsFunc(cases, func(c scoring.Outcome) bool { return c.IsResent() }) &&
		!slices.ContainsFunc(cases, func(c scoring.Outcome) bool { return c.ChangedRequests() })
}

// chooseRuns takes the window from the runs that are evidence, and warns of the others in its span.
func (a *Analysis) chooseRuns(all []Run) {
	kept, places := withoutRepeats(all)
	if first := len(kept) - a.window; a.window > 0 && first > 0 {
		kept, all = kept[first:], all[places[first]:]
	}
	a.Runs = kept
	if a.repeats = len(all) - len(a.Runs); a.repeats > 0 {
		a.Warnings = append(a.Warnings, fmt.Sprintf(
			"The trend leaves out %s that replayed earlier answers. A run with --fresh always counts",
			figure.Count(a.repeats, "run")))
	}
}
