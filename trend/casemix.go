package trend

import "github.com/argate/argate/scoring"

// leastShared is the share of its cases that a run must have in common with the one before, to be set beside it.
const leastShared = 0.5

// adjustForCaseMix gives each run of the window the pass rate that it would have had on the newest
// run's cases, if cases came, went or were in quarantine. Otherwise new hard cases would read as a
// decline, and new easy ones would hide one. Runs that have little in common keep their own rates.
func (a *Analysis) adjustForCaseMix() {
	if len(a.Runs) > runsReadWhole {
		return
	}
	var all [][]caseTrials
	var before map[string]bool
	differs := false
	for got := range answersOf(a.Runs) {
		run := a.Runs[len(all)]
		differs = differs || len(got) > 0 && len(got) < len(run.trialsByCase()) // Some are in quarantine.
		if run.Verdict == scoring.Hold {
			got = withLost(got, a.Runs[:len(all)])
		}
		now, shared := make(map[string]bool, len(got)), 0
		for _, c := range got {
			if now[c.key] = true; before == nil || before[c.key] {
				shared++
			}
		}
		if len(got) == 0 || float64(shared) < leastShared*float64(min(len(now), len(before))) {
			return
		}
		differs = differs || shared < max(len(now), len(before))
		all, before = append(all, got), now
	}
	if !differs {
		return
	}
	usual := usualSharesOf(a.Runs)
	for i := range a.Runs {
		if run := &a.Runs[i]; run.outage == nil || run.outage.passRate != nil {
			run.adjustedRate = usual.estimate(all[len(all)-1], all[i])
		}
	}
}
