package gate

import (
	"slices"

	"github.com/argate/argate/internal/check/checkid"
	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/timeline"
)

// A Track is the record of the checks that came to a case together. A failed trial
// counts on the oldest track that has a check which it failed. So a new check is
// judged by its own short record, and the older ones keep theirs.
type Track struct {
	// Checks is nil when the runs did not record them.
	Checks checkid.Set `json:"checks,omitzero"`
	// Tolerated have been unmet in a trial that passed, and Failed in one that did not.
	Tolerated checkid.Set `json:"tolerated,omitzero"`
	Failed    checkid.Set `json:"failed,omitzero"`
	// Absent counts the runs that have lacked these checks.
	Absent int `json:"absent,omitzero"`

	// Level holds the runs that the track is held to, and Break those since an open break began.
	Level Tallies `json:"level"`
	Break Tallies `json:"break,omitzero"`
	// Former is the level before a break that was accepted. It returns if the case passes again.
	Former Tallies `json:"former,omitzero"`
	// Recovered is not zero if the latest run was such a pass, and was left out, since it may be of a commit
	// before the acceptance. Stored histories hold it as a number.
	Recovered int `json:"recovered,omitzero"`

	Course timeline.Course `json:"course,omitzero"`
}

// An edit is what happened to a case's checks since the latest run.
type edit int

const (
	unedited edit = iota
	extended      // Checks were only added.
	replaced      // A check was removed or replaced, or may have been.
)

// checks returns those that the case's latest run had, and those that any of its tracks has.
func (c *Case) checks() (latest, ever checkid.Set) {
	if len(c.Tracks) == 1 {
		return c.Tracks[0].Checks, c.Tracks[0].Checks
	}
	for _, t := range c.Tracks {
		if ever = ever.Union(t.Checks); t.Absent == 0 {
			latest = latest.Union(t.Checks)
		}
	}
	return latest, ever
}

// tracksFor returns the case's tracks under the checks that it has now, the absent ones
// last. It leaves the case as it is.
func (c *Case) tracksFor(now checkid.Set, hash string, successors checkid.Successors) ([]Track, edit) {
	latest, ever := c.checks()
	switch {
	case len(c.Tracks) == 0:
		return []Track{{Checks: now}}, unedited
	case latest == nil || now == nil:
		return c.tracksByHash(now, hash)
	case slices.Equal(latest, now):
		return c.Tracks, unedited
	}

	tracks, added, removed := slices.Clone(c.Tracks), now.Without(ever), latest.Without(now)
	unmatched := added
	for _, s := range successors {
		replaceCheck(tracks, s, removed)
		if unmatched = unmatched.Without(checkid.Set{s.Check}); s.Of != checkid.OwnVerdict {
			added, removed = added.Without(checkid.Set{s.Check}), removed.Without(checkid.Set{s.Of})
		}
	}
	var present, absent []Track
	for _, t := range tracks {
		if kept := t.only(t.Checks.Within(now)); len(kept.Checks) > 0 {
			kept.Absent = 0
			present = append(present, kept)
		}
		if gone := t.only(t.Checks.Without(now)); len(gone.Checks) > 0 {
			gone.Absent = max(gone.Absent, 1)
			absent = append(absent, gone)
		}
	}
	if len(added)+len(removed) == 0 {
		return append(present, absent...), unedited
	}
	// Even with no check of its own, a new track takes the failures that the edit causes.
	tracks = slices.Concat(present, []Track{{Checks: unmatched}}, absent)
	if len(removed) > 0 {
		return tracks, replaced
	}
	return tracks, extended
}

// replaceCheck puts a check in the place of another. The successor of OwnVerdict instead joins the
// first track that loses a check, or else the oldest, and answers for what is removed.
func replaceCheck(tracks []Track, s checkid.Successor, removed checkid.Set) {
	predecessors, successor := checkid.Set{s.Of}, checkid.Set{s.Check}
	if s.Of == checkid.OwnVerdict {
		predecessors = removed
	}
	t := &tracks[max(0, slices.IndexFunc(tracks, func(t Track) bool { return len(t.Checks.Within(predecessors)) > 0 }))]
	if len(t.Failed.Within(predecessors)) > 0 {
		t.Failed = t.Failed.Union(successor)
	}
	if t.Checks = t.Checks.Union(successor); s.Of != checkid.OwnVerdict {
		if t.Checks = t.Checks.Without(predecessors); t.Tolerated.Has(s.Of) {
			t.Tolerated = t.Tolerated.Union(successor)
		}
	}
}

// tracksByHash serves runs that recorded only one digest of all of a case's checks.
func (c *Case) tracksByHash(now checkid.Set, hash string) ([]Track, edit) {
	tracks := slices.Clone(c.Tracks)
	if c.ChecksHash == "" || hash == "" || c.ChecksHash == hash {
		if tracks[0].Checks == nil {
			tracks[0].Checks = now
		}
		return tracks, unedited
	}
	if now == nil || hasFailure(tracks[0].Level.sum()) {
		return []Track{{Checks: now}}, replaced
	}
	tracks[0].Checks = checkid.Set{checkid.OwnVerdict}
	return []Track{tracks[0], {Checks: now.Without(tracks[0].Checks)}}, replaced
}

// only returns the record of some of the track's checks. If the others caused all its failures, it has none.
func (t Track) only(checks checkid.Set) Track {
	hadFailed := len(t.Failed) > 0
	t.Checks, t.Tolerated, t.Failed = checks, t.Tolerated.Within(checks), t.Failed.Within(checks)
	if hadFailed && len(t.Failed) == 0 {
		t.Level, t.Break, t.Former = slices.Concat(t.Level, t.Break), nil, nil
		t.Course = timeline.Course{Answered: t.Course.Answered}
		for i := range t.Level {
			t.Level[i].Passes = t.Level[i].Trials
		}
	}
	return t
}

// blame returns the track that a failed trial counts on, and the checks of that track which it failed.
func blame(tracks []Track, unmet checkid.Set) (int, checkid.Set) {
	for i := range tracks {
		if failed := unmet.Within(tracks[i].Checks); len(failed.Without(tracks[i].Tolerated)) > 0 {
			return i, failed
		}
	}
	newest := len(tracks) - 1
	return newest, unmet.Within(tracks[newest].Checks)
}

// trialsOn returns one track's part of some trials, whose checks are as a run stores them.
// A trial that failed on one track is no trial of the later ones.
func trialsOn(tracks []Track, at int, trials stats.Tally, checks string) stats.Tally {
	if len(tracks) == 1 || !hasFailure(trials) {
		return trials
	}
	earlier, own := 0, 0
	for _, f := range checkid.Parse(checks).Failures {
		count := min(f.Trials, trials.Failures()-earlier-own)
		if i, _ := blame(tracks, f.Unmet); i < at {
			earlier += count
		} else if i == at {
			own += count
		}
	}
	if at == len(tracks)-1 {
		own = trials.Failures() - earlier
	}
	return stats.Tally{Trials: trials.Trials - earlier, Passes: trials.Trials - earlier - own}
}
