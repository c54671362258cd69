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
// Cases that fell together did so for a reason, unless others rose beside them in a young record.
func (g *gate) changedBack() bool {
	opened, isLoneBack := map[int]int{}, map[int]bool{}
	var hasFallen, hasRisen, isYoungBack bool
	for _, u := range g.units {
		if runs := len(u.open); runs > 0 {
			opened[runs]++
			isLoneBack[runs] = runs < g.params.Repeats && hasPass(u.first) && u.open.streak(hasFailure) == runs
		}
		if runs := slices.Concat(u.track.Former, u.level, u.open); len(runs) > 1 && len(runs) <= g.params.Repeats {
			_, falls, rises := runs.latest(2).flips()
			_, fallsNow, risesNow := runs.latest(1).with(u.first).flips()
			hasFallen, hasRisen = hasFallen || falls > 0, hasRisen || rises > 0
			isYoungBack = isYoungBack || u.first.Trials > 0 && falls+rises > 0 && fallsNow+risesNow > 0
		}
	}
	for runs, count := range opened {
		if count == 1 && isLoneBack[runs] {
			return true
		}
	}
	return hasFallen && hasRisen && isYoungBack
}

// weighRepetition is for reruns that have all repeated their first trial. It looks only
// at flaky cases that passed, since a break explains any that failed.
func (g *gate) weighRepetition() {
	reruns := make([]stats.Tally, len(g.units))
	for i, u := range g.units {
		reruns[i], u.reruns = u.reruns, stats.Tally{}
	}
	g.fit()
	for i, u := range g.units {
		if u.level.sum().IsMixed() && hasPass(u.first) {
			g.noise.repetition *= g.models[worse].Predict(stats.Pair{Before: u.level.sum().Plus(u.first),
				After: reruns[i]})
		}
	}
	if g.noise.isCached = g.noise.isCached || g.noise.repetition < g.params.Leaning; g.noise.isCached {
		g.noise.hasReruns = g.isAgainstControl
		return
	}
	for i, u := range g.units {
		u.reruns = reruns[i]
	}
}
