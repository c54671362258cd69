package history

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/timeline"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

func (h Head) origin() scoring.Origin {
	return scoring.Origin{
		RunID: h.ID, Time: writable(h.Timestamp), Commit: h.Commit, Parent: h.parent, Committed: h.committed,
		Uncommitted: h.uncommitted,
	}
}

// writable is zero for a timestamp that JSON cannot hold as a time.
func writable(timestamp string) time.Time {
	at := Time(timestamp).UTC().Truncate(time.Second)
	if _, err := at.MarshalText(); err != nil {
		return time.Time{}
	}
	return at
}

// dateBreaks says since when the run's cases are broken. It asks the history as it
// is today, which may have gained a parallel job's run, or lost one that was undone.
func (r *Run) dateBreaks(e *scoring.Evaluation) {
	wasBroken := func(c scoring.Outcome) bool { return c.Before != nil && c.Before.Broken }
	if e.Comparison == nil || len(e.Comparison.Broken) == 0 && !slices.ContainsFunc(e.Cases, wasBroken) {
		return
	}
	if runs, err := r.ancestry(); err == nil && len(runs) > 0 { // A run can be read without its folder.
		Lineage{CaseIDs: CaseIDs(e)}.replay(runs, 0, &runs[len(runs)-1]).memory.DateBreaks(e)
	}
}

// ancestry is [Ancestry] in the run's folder. It is empty if the folder does not list the run.
func (r *Run) ancestry() ([]Head, error) {
	listing, err := List(filepath.Dir(r.head.File))
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(listing.Runs, func(run Head) bool { return run.File == filepath.Clean(r.head.File) })
	if at < 0 {
		return nil, nil
	}
	return Ancestry(listing.Runs[:at+1]), nil
}

// recoverDates gives a memory that was stored without dates those that the files of its latest runs still show.
func recoverDates(m *gate.Memory, runs []Head) {
	if m.Runs == 0 || len(m.Timeline) > 0 {
		return
	}
	var dated *gate.Memory
	for _, head := range runs[max(0, len(runs)-recentRuns):] {
		run, before, err := readWithMemory(head.File)
		if err != nil || len(run.Cases) == 0 {
			continue
		}
		if dated == nil {
			dated = before
		}
		dated.Learn(run.Evaluation)
	}
	if dated != nil {
		copyDates(m, dated)
	}
}

// copyDates takes them from another memory of the same runs.
func copyDates(to, from *gate.Memory) {
	tracks := make(map[string][]gate.Track, len(from.Cases))
	for _, c := range from.Cases {
		tracks[spec.Key(c.ID)] = c.Tracks
	}
	for _, c := range to.Cases {
		for i := range c.Tracks {
			t, dated := &c.Tracks[i], tracks[spec.Key(c.ID)]
			t.Course = timeline.Course{Answered: timeline.UnknownRun}
			isSame := func(other gate.Track) bool { return slices.Equal(other.Checks, t.Checks) }
			if at := slices.IndexFunc(dated, isSame); at >= 0 {
				t.Course = dated[at].Course
			}
		}
	}
	to.Timeline = from.Timeline
}
