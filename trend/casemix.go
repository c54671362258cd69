package trend

import (
	"slices"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/scoring"
)

// leastShared is the share of its cases that a run must have in common with earlier ones, to be set beside them.
const leastShared = 0.5

// adjustForCaseMix gives each run of the window the pass rate that it would have had on the newest
// run's cases, if cases came, went or were in quarantine. Otherwise new hard cases would read as a
// decline, and new easy ones would hide one. Runs that have little in common keep their own rates.
func (a *Analysis) adjustForCaseMix() {
	if len(a.Runs) > runsReadWhole {
		return
	}
	fit, shifts := twoWayFit{}, map[int]float64{}
	var newest []caseTrials
	differs, i := false, -1
	for got := range answersOf(a.Runs) {
		i++
		run := a.Runs[i]
		if run.outage != nil && run.outage.passRate == nil {
			continue
		}
		hasQuarantine, known := len(got) > 0 && len(got) < len(run.trialsByCase()), len(fit)
		if run.Verdict == scoring.Hold {
			got = withLost(got, a.Runs[:i])
		}
		shift, isLinked := fit.add(got)
		if !isLinked {
			return
		}
		differs = differs || hasQuarantine || newest != nil && (len(fit) > known || len(got) != len(newest))
		shifts[i], newest = shift, got
	}
	if !differs {
		return
	}
	level := *stats.Mean(fit.levels(newest))
	for i, shift := range shifts {
		a.Runs[i].adjustedRate = new(min(max(level+shift, 0), 1))
	}
}

// A twoWayFit takes a result for the sum of its case's level and its run's shift. It adds up each
// case's estimates of its level. A new case gets its level from its first run's shift, so that a
// decline before it came is not taken for its nature.
type twoWayFit map[string]estimates

type estimates struct{ sum, count float64 }

func (e estimates) level() float64 { return e.sum / e.count }

// add returns the next run's shift, and false if the run has too few cases in common with the others.
func (f twoWayFit) add(got []caseTrials) (shift float64, isLinked bool) {
	got = slices.DeleteFunc(slices.Clone(got), func(c caseTrials) bool { return c.answered.Trials == 0 })
	shared := 0.0
	for _, c := range got {
		if known, isKnown := f[c.key]; isKnown {
			shared, shift = shared+1, shift+c.answered.Share()-known.level()
		}
	}
	if len(got) == 0 || shared < leastShared*float64(min(len(got), len(f))) {
		return 0, false
	}
	shift /= max(shared, 1)
	for _, c := range got {
		f[c.key] = estimates{f[c.key].sum + (c.answered.Share() - shift), f[c.key].count + 1}
	}
	return shift, true
}

func (f twoWayFit) levels(cases []caseTrials) (levels []float64) {
	for _, c := range cases {
		if known, isKnown := f[c.key]; isKnown {
			levels = append(levels, known.level())
		}
	}
	return levels
}
