package gate

import (
	"slices"

	"github.com/argate/argate/internal/stats"
)

// setReplaysAside leaves a unit only the trials that are evidence: the live ones, and the replays
// that came out otherwise than they were recorded.
func (u *unit) setReplaysAside() {
	replays := u.of.Replays
	if replays.MayRepeat {
		u.countFailureOnce()
	}
	if replays.Trials == 0 || len(u.level) == 0 { // To a new check, a recorded answer is new.
		return
	}
	failures := min(u.first.Failures(), replays.Trials-replays.Passes)
	passes := min(u.first.Passes, replays.Trials-failures)
	u.flips[worse] = max(0, failures-(replays.Trials-replays.PassedBefore))
	if hasFailure(u.level.sum()) || len(u.open) > 0 {
		u.flips[better] = max(0, replays.Passes-replays.PassedBefore)
	}
	repeated := stats.Tally{Trials: passes + failures - u.flips[worse] - u.flips[better],
		Passes: passes - u.flips[better]}
	u.isRepeat = repeated == u.first
	if !u.isRepeat || !u.failedLast() || hasPass(u.first) { // Otherwise an open break goes on, as it was.
		u.first = u.first.Minus(repeated)
	}
}

// countFailureOnce is for a failure that may be the latest recorded one again. It takes that one's place.
func (u *unit) countFailureOnce() {
	if last := len(u.level) - 1; last > 0 && len(u.open) == 0 && hasFailure(u.first) && hasFailure(u.level[last]) {
		u.level = u.level[:last]
	}
}

func (u *unit) isFlipped() bool { return u.flips[worse]+u.flips[better] > 0 }

// weighFlips names the units that did otherwise on the same replies. Only an app with noise of its
// own can do so unchanged, so a flip counts in full until a live rerun goes against it. Such noise
// goes both ways. Flips that lean one way count even then, as a fault may need just those replies.
func (g *gate) weighFlips() {
	flipped := without(g.units, func(u *unit) bool { return !u.isFlipped() || u.of.isSetAside() })
	for _, d := range directions {
		leanings := make([]float64, len(flipped))
		for i, u := range flipped {
			leanings[i] = float64(u.flips[d] - u.flips[1-d])
		}
		isShown := stats.SignFlip(leanings) <= g.alpha(passRateRule)
		for _, u := range flipped {
			switch b, reruns := &u.beliefs[d], d.of(u.reruns); {
			case u.flips[d] == 0:
			case isShown || b.isSure:
				b.confirm()
			case hasPass(reruns):
				b.isNamed = true
			default:
				b.confirm()
				b.isUnconfirmed = reruns.Trials < g.params.Repeats && g.noise.isSeen()
				b.isCut = d == worse || !hasPass(u.usual()) // One pass is no reason to forget that a case flakes.
			}
		}
	}
}

// isUninformative reports a unit whose trials are no fair sample, and show no change either. They may be
// recorded ones again, or are only the replays that flipped, which would make it seem flakier than it is.
func (u *unit) isUninformative() bool {
	if u.of.Replays.MayRepeat {
		return len(u.level) > 0 && (len(u.open) > 0 || !u.beliefs[worse].isCut)
	}
	isChange := len(u.open) > 0 || u.beliefs[worse].isCut || u.beliefs[better].isCut
	return u.isFlipped() && u.of.IsUntouched() && !isChange
}

// repeats reports whether a case only repeated its recorded value of a series.
func (c *pairedCase) repeats(s series) bool {
	return c.IsUntouched() && (!s.IsScore || !c.Replays.ScoresMoved)
}

// NeedsEvidence reports whether a run that is recorded should ask a case afresh, since replays
// teach nothing: its record is short, or a break is open.
func (m *Memory) NeedsEvidence(c *Case) bool {
	return m.InBreak || len(c.Tracks) == 0 || c.HasOpenBreak() || slices.ContainsFunc(c.Tracks, func(t Track) bool {
		return t.Absent == 0 && len(t.Level) <= m.params().Repeats
	})
}

// HasOpenBreak reports whether the case broke, and has been neither mended nor accepted.
func (c *Case) HasOpenBreak() bool {
	return slices.ContainsFunc(c.Tracks, func(t Track) bool { return t.Absent == 0 && len(t.Break) > 0 })
}

func (c *pairedCase) repeatsABreak() bool { return c.IsUntouched() && c.wasBroken() }
