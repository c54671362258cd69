package gate

import (
	"slices"

	"github.com/argate/argate/internal/stats"
)

// noise is what is known of how answers vary.
type noise struct {
	// confidence is zero where the plain limits apply.
	confidence float64
	// inRecord is [Memory.ShowsFlake]. inRun says that a case both passed and failed in this run.
	inRecord, inRun bool
	// isNew says that it took this run to show the flake in the record.
	isNew bool
	// repetition is the chance that flaky cases would repeat themselves as their reruns
	// have. isCached says that it is too small, so that reruns are no evidence.
	repetition float64
	isCached   bool
	hasReruns  bool
}

func (n noise) isPlain() bool { return n.confidence == 0 }

func (n noise) isSeen() bool { return n.inRecord || n.inRun }

// measureNoise also chooses the confidence. As the Python tool's contract asks, trials
// that disagree in the first round do not turn it on.
func (g *gate) measureNoise() {
	n := &g.noise
	*n = noise{inRecord: g.memory.ShowsFlake(), repetition: 1, isCached: n.isCached}
	if !n.inRecord && g.changedBack() {
		n.inRecord, n.isNew = true, true
	}
	for _, u := range g.units {
		n.inRun = n.inRun || u.now().IsMixed() || u.control.IsMixed()
		n.hasReruns = n.hasReruns || u.reruns.Trials > 0 || u.asksControl
	}
	if g.limits.Confidence != nil {
		n.confidence = *g.limits.Confidence
	} else if n.inRecord || n.inRun && n.hasReruns {
		n.confidence = g.params.Confidence
	}
	if n.inRecord && !n.inRun && n.hasReruns {
		g.weighRepetition()
	}
}

// changedBack reports whether this run shows a steady suite's latest changes to have been noise.
// Cases that moved together did so for a reason, unless they went both ways and only some are back.
// A fix that is undone is a break, unless the case then passes once more.
func (g *gate) changedBack() bool {
	type change struct{ falls, rises, back int }
	changes := make([]change, g.params.Repeats) // By how many runs each has lasted.
	for _, u := range g.units {
		if len(u.open) > 0 && hasPass(u.first) && u.level.sum().IsMixed() {
			return true
		}
		runs := slices.Concat(u.former, u.level, u.open)
		failing, passing := runs.streak(hasFailure), runs.streak(hasPass)
		if lasted := max(failing, passing); lasted < min(len(runs), len(changes)) {
			c, isBack := &changes[lasted], hasPass(u.first)
			if failing > 0 {
				c.falls++
			} else {
				c.rises, isBack = c.rises+1, hasFailure(u.first)
			}
			if isBack {
				c.back++
			}
		}
	}
	return slices.ContainsFunc(changes, func(c change) bool {
		moved := c.falls + c.rises
		return c.back > 0 && c.falls > 0 && (moved == 1 || c.rises > 0 && c.back < moved)
	})
}

// weighRepetition is for reruns that have all repeated their first trial. It looks only
// at flaky cases that passed, since a break explains any that failed.
func (g *gate) weighRepetition() {
	g.fit(func(u *unit) stats.Tally { return u.first })
	for _, u := range g.units {
		if level := u.level.sum(); level.IsMixed() && hasPass(u.first) {
			g.noise.repetition *= g.models[worse].Predict(stats.Pair{Before: level.Plus(u.first), After: u.reruns})
		}
	}
	if g.noise.isCached = g.noise.isCached || g.noise.repetition < g.params.Leaning; g.noise.isCached {
		g.noise.hasReruns = g.isAgainstControl
		for _, u := range g.units {
			u.reruns = stats.Tally{}
		}
	}
}
