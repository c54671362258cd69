package trend

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/figure"
)

const (
	// A step is trivial unless it exceeds both the drift that is tolerated over
	// trivialRuns runs and trivialShare of the level before it.
	trivialRuns  = 10
	trivialShare = 0.02
	// Among identical runs one flake looks like a step, so it takes more trials than this.
	trivialTrials = 2
	// recentRuns is how many measured runs a step counts as a regression for.
	// After that it is left to the slope.
	recentRuns = 5
)

// A Step is a clear jump in a metric from one level to another.
type Step struct {
	Metric Metric `json:"metric"`
	// Index, RunID and Commit are those of the first run at the new level. Index
	// counts from the start of the fit's runs.
	Index  int    `json:"-"`
	RunID  string `json:"run_id"`
	Commit string `json:"commit"`
	// Before and After are the means on either side.
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// PValue is two-sided, and corrected for the search over every run.
	PValue float64 `json:"p_value"`
	// Accepted says that the run was recorded as an intended change.
	Accepted bool `json:"accepted,omitzero"`
	// Revealed says that the run only asked recorded requests again. Commit is then empty.
	Revealed bool `json:"revealed,omitzero"`
}

// steps returns the clear steps in a series that are large enough to matter.
func (m measure) steps(s series, alpha float64) []Step {
	var steps []Step
	for _, step := range stats.Steps(s.values, alpha, m.byCases(s)) {
		fewTrials := trivialTrials * m.grain / float64(len(s.values)-step.Index)
		trivial := max(trivialRuns*m.stableWithin, trivialShare*math.Abs(step.Before), fewTrials)
		if figure.HasMoved(step.After, step.Before, trivial) {
			steps = append(steps, Step{
				Metric: m.metric, Index: s.runs[step.Index],
				Before: step.Before, After: step.After, PValue: step.PValue,
			})
		}
	}
	return steps
}

// byCases asks the gate's model about a step in the pass rate, where the runs record
// their cases and some of those flake. The runs' totals hide most of what the cases show.
func (m measure) byCases(s series) stats.StepTest {
	return func(first, at, end int, isFall bool, alpha float64) (float64, bool) {
		if m.recorded == nil || end-first > runsReadWhole {
			return 0, false
		}
		var runs []Run
		for _, index := range s.runs[first:end] {
			runs = append(runs, m.recorded[index])
		}
		byKey, i := map[string]stats.Pair{}, first
		for got := range answersOf(runs) {
			if len(got) == 0 {
				return 0, false
			}
			for _, c := range got {
				pair := byKey[c.key]
				if i < at {
					pair.Before = pair.Before.Plus(c.answered)
				} else {
					pair.After = pair.After.Plus(c.answered)
				}
				byKey[c.key] = pair
			}
			i++
		}
		pairs := slices.Collect(maps.Values(byKey))
		if !slices.ContainsFunc(pairs, func(p stats.Pair) bool { return p.Before.IsMixed() || p.After.IsMixed() }) {
			return 0, false
		}
		if !isFall {
			pairs = reversed(pairs)
		}
		return min(1, 2*stats.Default().Fit(stats.Pooled(pairs)).Shuffle(pairs, alpha/2)), true
	}
}

// reversed swaps passes and failures, so that a rise is tested as a fall.
func reversed(pairs []stats.Pair) (swapped []stats.Pair) {
	for _, p := range pairs {
		swapped = append(swapped, stats.Pair{Before: p.Before.Reversed(), After: p.After.Reversed()})
	}
	return swapped
}

// regressingStep returns a series' last step if it is recent and for the worse.
func (m measure) regressingStep(s series, steps []Step) *Step {
	if len(steps) == 0 {
		return nil
	}
	last := &steps[len(steps)-1]
	if last.Index < s.runs[max(0, len(s.runs)-recentRuns)] || !m.isWorse(m.heading(last.After-last.Before)) {
		return nil
	}
	return last
}

// worstStep returns the largest step for the worse, or nil. It leaves out any
// that was mended, which means that a later level won back over half of it.
func (m measure) worstStep(steps []Step) (worst *Step) {
	largest := 0.0
	for i, step := range steps {
		change := step.After - step.Before
		isMended := slices.ContainsFunc(steps[i+1:], func(later Step) bool {
			return (later.After-step.Before)/change < 0.5
		})
		if m.isWorse(m.heading(change)) && !isMended && math.Abs(change) >= largest {
			worst, largest = &steps[i], math.Abs(change)
		}
	}
	return worst
}

// formatSteps describes some of the fit's steps in order, without their runs and with them.
func (f Fit) formatSteps(steps ...Step) (levels, withRuns string) {
	var short, long []string
	for _, step := range steps {
		text := fmt.Sprintf("from %s to %s", f.Format(step.Before), f.Format(step.After))
		short = append(short, text)
		run, lead := f.Runs[step.Index], " at "
		if step.Revealed {
			run.Commit, lead = "", ", first seen in the fresh answers of "
		}
		long = append(long, text+lead+run.name())
	}
	return "a step " + strings.Join(short, ", then "), "a step " + strings.Join(long, ", then ")
}
