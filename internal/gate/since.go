package gate

import (
	"cmp"
	"slices"
	"time"

	"github.com/argate/argate/internal/check/checkid"
	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A Course is when a track got worse. It dates a break, and no verdict reads it. Unlike a level it
// takes in every answer, replays too, and in the order of the commits. Runs go by their [Timeline] number.
type Course struct {
	// Answered is the run of the newest commit that had an answer, or zero if that is the latest run.
	Answered int `json:"answered,omitzero"`
	// Failing is the share of that run's trials that failed.
	Failing float64 `json:"failing,omitzero"`
	// Falls are oldest first. While a break is open, the first is the one that opened it.
	Falls []Fall `json:"falls,omitempty"`
}

// A Fall is a run that did worse than the one before it.
type Fall struct {
	From int `json:"from"`
	To   int `json:"to"`
	// FromFailing is the share of trials that failed already.
	FromFailing float64 `json:"from_failing,omitzero"`
	// Runs counts those that the track's record has gained since From.
	Runs         int  `json:"runs"`
	SameRequests bool `json:"same_requests,omitzero"`
}

// with returns the course after a run of the timeline.
func (c Course) with(line Timeline, run int, trials stats.Tally, isResent bool) Course {
	failing := 1 - trials.Share()
	if !line.precedes(run, c.Answered) {
		if failing > c.Failing {
			fall := Fall{From: c.Answered, To: run, FromFailing: c.Failing, SameRequests: isResent}
			c.Falls = append(slices.Clip(c.Falls), fall)
		}
		c.Answered, c.Failing = run, failing
		return c
	}
	// A job that finished late can only narrow the fall that its commit lies in.
	c.Falls = slices.Clone(c.Falls)
	for i := range c.Falls {
		switch fall := &c.Falls[i]; {
		case line.precedes(run, fall.From) || !line.precedes(run, fall.To):
		case failing > fall.FromFailing:
			fall.To, fall.SameRequests = run, isResent
		default:
			fall.From = run
		}
	}
	return c
}

// startOf returns the index of the fall that began the record's latest runs.
func startOf(falls []Fall, runs int) int {
	at := len(falls) - 1
	for at > 0 && falls[at].Runs < runs {
		at--
	}
	return at
}

// courseOf returns a unit's course with this run, which is the last of the timeline.
func (g *gate) courseOf(u *unit, line Timeline) Course {
	course, c := u.track.Course, u.of
	course.Answered = cmp.Or(course.Answered, g.memory.Timeline.latest())
	if len(u.track.Level) == 0 {
		course.Answered = unknownRun
	}
	trials := trialsOn(c.presentTracks(), slices.Index(c.units, u), c.answered(), c.Checks)
	if trials.Trials == 0 {
		return course
	}
	return course.with(line, line.latest(), trials, c.IsResent())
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
	line := g.memory.Timeline.with(now)
	falls := g.courseOf(u, line).Falls
	if len(falls) == 0 {
		return line.since(Fall{From: unknownRun, To: line.latest()}, false)
	}
	return line.since(g.startOfBreak(u, falls))
}

// startOfBreak returns the fall that began a unit's break. In a steady suite a pass ends a break. Where
// there is noise it may have been luck, so the fall is widened to take in both starts that are likely.
func (g *gate) startOfBreak(u *unit, falls []Fall) (start Fall, isUncertain bool) {
	isOpen := len(u.track.Break) > 0 && (len(u.open) > 0 || u.asksControl)
	if !isOpen {
		falls = falls[startOf(falls, u.beliefs[worse].runs):]
	}
	start, afterPass := falls[0], falls[0]
	for _, fall := range falls {
		if fall.FromFailing == 0 {
			afterPass = fall
		}
	}
	if !g.noise.isSeen() {
		return afterPass, false
	}
	isUncertain = afterPass != start || hasFailure(u.usual())
	if !isOpen || 2*afterPass.Runs >= start.Runs { // A break that passes now and then keeps its start.
		start.To, start.SameRequests = afterPass.To, start.SameRequests && afterPass.SameRequests
	}
	return start, isUncertain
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
func (g *gate) learnCourse(u *unit, course Course, isRecorded bool) {
	t := u.track
	if isRecorded {
		course.Falls = slices.Clone(course.Falls)
		for i := range course.Falls {
			course.Falls[i].Runs++
		}
	}
	switch most := g.params.Window; {
	case len(course.Falls) == 0:
	case len(t.Break) > 0 && len(u.open) == 0:
		course.Falls = course.Falls[startOf(course.Falls, len(t.Break)):]
	case len(t.Break) > 0:
		course.Falls = slices.Concat(course.Falls[:1], latest(course.Falls[1:], most))
	case !hasPass(t.Level.sum()), course.Failing == 0 && !hasFailure(t.Level.sum()):
		course.Falls = nil
	default:
		course.Falls = latest(course.Falls[startOf(course.Falls, len(t.Level)):], most)
	}
	t.Course = course
}

// courses yields that of every track.
func (m *Memory) courses(yield func(*Course) bool) {
	for _, c := range m.Cases {
		for i := range c.Tracks {
			if !yield(&c.Tracks[i].Course) {
				return
			}
		}
	}
}

// advance makes line the timeline, less the runs that no course names.
func (m *Memory) advance(line Timeline) {
	isNamed := map[int]bool{}
	for course := range m.courses {
		if isNamed[course.Answered] = true; course.Answered == line.latest() {
			course.Answered = 0
		}
		for _, fall := range course.Falls {
			isNamed[fall.From], isNamed[fall.To] = true, true
		}
	}
	newest := line.latest()
	m.Timeline = slices.DeleteFunc(line, func(run DatedRun) bool {
		return !isNamed[run.Number] && run.Number <= newest-parallelJobs
	})
}

// IsUndated reports whether the memory was stored by a release that kept no dates.
func (m *Memory) IsUndated() bool { return m.Runs > 0 && len(m.Timeline) == 0 }

// TakeDates gives an undated memory the dates of another memory of the same runs.
func (m *Memory) TakeDates(dated *Memory) {
	tracks := make(map[string][]Track, len(dated.Cases))
	for _, c := range dated.Cases {
		tracks[spec.Key(c.ID)] = c.Tracks
	}
	for _, c := range m.Cases {
		for i := range c.Tracks {
			c.Tracks[i].Course = courseWith(tracks[spec.Key(c.ID)], c.Tracks[i].Checks)
		}
	}
	m.Timeline = dated.Timeline
}

func courseWith(tracks []Track, checks checkid.Set) Course {
	if at := slices.IndexFunc(tracks, func(t Track) bool { return slices.Equal(t.Checks, checks) }); at >= 0 {
		return tracks[at].Course
	}
	return Course{Answered: unknownRun}
}
