package history

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// clockSkew is how far ahead of this machine's clock a run may be dated without doubt.
const clockSkew = time.Minute

// sort orders the runs by instant, then by id. Those with no instant come
// first, by their timestamp's text.
func (l *Listing) sort() {
	moments := make(map[string]moment, len(l.Runs))
	for _, run := range l.Runs {
		at := momentOf(run.Timestamp)
		if at.unreadable != "" {
			l.warn(run, "the timestamp %s is not a time, so the run counts as older than any dated one; "+
				"write it like 2026-05-01T08:00:00Z",
				problem.Quote(run.Timestamp))
		}
		moments[run.Timestamp] = at
	}
	slices.SortFunc(l.Runs, func(a, b Head) int {
		return cmp.Or(moments[a.Timestamp].compare(moments[b.Timestamp]), cmp.Compare(a.ID, b.ID),
			cmp.Compare(a.File, b.File))
	})
	for i := 1; i < len(l.Runs); i++ {
		if a, b := l.Runs[i-1], l.Runs[i]; a.Timestamp == b.Timestamp && isMisnumbered(a.ID, b.ID) {
			l.warn(b, "no timestamp orders these runs, so %s counts as newer than %s; give each a timestamp, "+
				"or pad the numbers with zeros",
				problem.Quote(b.ID), problem.Quote(a.ID))
			return
		}
	}
}

func (l *Listing) warn(run Head, format string, args ...any) {
	l.Warnings = append(l.Warnings, problem.At(run.File, 0, format, args...).Error())
}

func (h *Head) isInFuture() bool { return Time(h.Timestamp).After(time.Now().Add(clockSkew)) }

// placeFutureRuns keeps a run from a wrong clock from staying the newest. It
// goes after the run that it followed, or else first.
func (l *Listing) placeFutureRuns() {
	const mostFutureWarnings = 3
	first := len(l.Runs)
	for first > 0 && l.Runs[first-1].isInFuture() {
		first--
	}
	future := slices.Clone(l.Runs[first:])
	l.Runs = l.Runs[:first]
	front := 0
	for _, run := range future {
		at := slices.IndexFunc(l.Runs, func(earlier Head) bool { return earlier.ID == run.Follows }) + 1
		switch {
		case !run.isOurs:
			at = len(l.Runs)
		case at == 0:
			at = front
			front++
		}
		l.Runs = slices.Insert(l.Runs, at, run)
	}
	for _, run := range future[:min(len(future), mostFutureWarnings)] {
		l.warn(run, "the timestamp %s is in the future; correct it, and the clock that recorded it",
			problem.Quote(run.Timestamp))
	}
}

// placeOlderCommits puts the run of an old commit, as from a job that was slow or was repeated,
// before the runs of its branch's later commits. It stays after the run that it follows, so that
// one commit with a wrong date cannot stay the newest.
func (l *Listing) placeOlderCommits() {
	for i, run := range l.Runs {
		if run.committed.IsZero() || !run.hasSuite() {
			continue
		}
		at := i
		for before := i - 1; before >= 0 && l.Runs[before].ID != run.Follows; before-- {
			if l.Runs[before].isLaterCommitOf(&run) {
				at = before
			}
		}
		copy(l.Runs[at+1:i+1], l.Runs[at:i])
		l.Runs[at] = run
	}
}

// isLaterCommitOf reports whether the run is of a later commit of another's suite and branch.
func (h *Head) isLaterCommitOf(other *Head) bool {
	return h.hasSuite() && h.Suite.Spec == other.Suite.Spec && h.Branch == other.Branch && h.Commit != other.parent &&
		(h.parent == other.Commit || h.committed.After(other.committed))
}

var number = lazyregexp.New(`\d+`)

// isMisnumbered reports whether ids that sort as text in this order, such as
// "build-10" and "build-2", count the other way.
func isMisnumbered(a, b string) bool {
	pad := func(digits string) string { return fmt.Sprintf("%020s", digits) }
	return number.ReplaceAllString(a, "0") == number.ReplaceAllString(b, "0") &&
		number.ReplaceAllStringFunc(a, pad) > number.ReplaceAllStringFunc(b, pad)
}
