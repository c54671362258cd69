package gate

import (
	"cmp"
	"slices"
	"time"

	"github.com/argate/argate/internal/timeline"
	"github.com/argate/argate/scoring"
)

// courseOf returns a unit's course with this run, which is the last of the timeline.
func (g *gate) courseOf(u *unit, line timeline.Timeline) timeline.Course {
	course, c := u.track.Course, u.of
	course.Answered = cmp.Or(course.Answered, g.memory.Timeline.Latest())
	if len(u.track.Level) == 0 {
		course.Answered = timeline.UnknownRun
	}
	trials := trialsOn(c.presentTracks(), slices.Index(c.units, u), c.answered(), c.Checks)
	if trials.Trials == 0 {
		return course
	}
	return course.With(line, 1-trials.Share(), c.IsResent())
}

// since dates a case's open break, by the oldest checks that are broken. It is nil unless a history saw them pass.
func (g *gate) since(c *pairedCase) *scoring.Since {
	at := slices.IndexFunc(c.units, func(u *unit) bool { return u.beliefs[worse].isNamed })
	if at < 0 {
		at = slices.IndexFunc(c.units, (*unit).failedLast)
	}
	u, now := c.units[max(at, 0)], g.run.Origin
	if g.reference.isReport() || !hasPass(u.track.Level.sum()) {
		return nil
	}
	now.RunID, now.Time = "", time.Time{} // So a run reads the same once it is recorded.
	line := g.memory.Timeline.With(now)
	course := g.courseOf(u, line)
	if len(course.Falls) == 0 {
		return line.Since(timeline.Fall{From: timeline.UnknownRun, To: line.Latest()}, false)
	}
	return line.Since(course.Start(timeline.Break{
		IsOpen: len(u.track.Break) > 0 && (len(u.open) > 0 || u.asksControl), Runs: u.beliefs[worse].runs,
		InNoisySuite: g.noise.isSeen(), IsFlaky: hasFailure(u.usual()),
	}))
}

// hasOpenBreak also holds for a break that this run has no answer to.
func (c *pairedCase) hasOpenBreak() bool {
	return c.isBroken() || !c.isSetAside() && !hasPass(c.answered()) && slices.ContainsFunc(c.units, (*unit).failedLast)
}

// DateBreaks sets Since on the broken cases of a run that was compared before, from the memory of the runs before it.
func (m *Memory) DateBreaks(run *scoring.Evaluation) {
	g := newGate(run, OfHistory(m))
	g.weigh()
	isBroken := map[string]bool{}
	for _, id := range run.Comparison.Broken {
		isBroken[id] = true
	}
	for i, c := range g.cases {
		if before := run.Cases[i].Before; before != nil && (isBroken[c.ID] || before.Broken && c.hasOpenBreak()) {
			before.Since = g.since(c)
		}
	}
}

// learnCourse stores a unit's course, with the falls that its record still covers.
// isRecorded says that the record has just gained this run.
func (g *gate) learnCourse(u *unit, course timeline.Course, isRecorded bool) {
	t := u.track
	if isRecorded {
		course = course.Recorded()
	}
	switch most := g.params.Window; {
	case len(course.Falls) == 0:
	case len(t.Break) > 0 && len(u.open) == 0:
		course.Falls = course.Within(len(t.Break))
	case len(t.Break) > 0:
		course.Falls = slices.Concat(course.Falls[:1], latest(course.Falls[1:], most))
	case !hasPass(t.Level.sum()), course.Failing == 0 && !hasFailure(t.Level.sum()):
		course.Falls = nil
	default:
		course.Falls = latest(course.Within(len(t.Level)), most)
	}
	t.Course = course
}

// courses yields that of every track.
func (m *Memory) courses(yield func(*timeline.Course) bool) {
	for _, c := range m.Cases {
		for i := range c.Tracks {
			if !yield(&c.Tracks[i].Course) {
				return
			}
		}
	}
}
