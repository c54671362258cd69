package gate

import (
	"cmp"
	"slices"

	"github.com/argate/argate/internal/check/checkid"
	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/scoring"
)

// Learn adds a run to the memory. It judges the run afresh, and reads nothing of the
// verdict that the run got. Every answered trial of the first round joins its case's
// level, unless it is part of a break.
func (m *Memory) Learn(run *scoring.Evaluation) {
	for course := range m.courses {
		course.Answered = cmp.Or(course.Answered, m.Timeline.Latest())
	}
	g := newGate(run, OfHistory(m))
	g.weigh()
	lost, isLost := g.lostCases()
	if isLost = isLost && !run.Accepted; isLost && len(lost.IDs) == lost.Total {
		return // It is another suite's.
	}

	isThin, isLoss := g.suite.isWorse && g.suite.weighing.Thin >= g.params.Sure, g.isOverLimit(g.suite)
	m.InBreak = (isThin || m.InBreak && g.suite.isWorse) && isLoss && !run.Accepted && g.hasRecords
	restarts := isThin && run.Accepted || !isLoss && g.suite.isWidespread
	accepted := g.acceptedUnits(run.Accepted)
	line := m.Timeline.With(run.Origin)
	for _, u := range g.units {
		course, isRecorded := g.courseOf(u, line), false
		switch t := u.track; {
		case u.first.Trials == 0 || u.isRepeat || u.isUninformative() && !accepted[u]:
		case restarts && !t.Level.sum().IsMixed(): // The flaky keep their record, which is all that shows the noise.
			t.Level, t.Break, t.Former, isRecorded = Tallies{u.first}, nil, nil, true
		case isLoss && u.beliefs[better].isNamed && len(u.open) == 0 && u.level.sum().Trials >= g.params.Repeats:
			// The fixes of a run that fails wait, so that they can still pay for its breaks.
		default:
			g.learnUnit(u, accepted[u])
			isRecorded = !m.InBreak || len(t.Break) > 0
		}
		g.learnCourse(u, course, isRecorded)
	}
	g.learnCases(isLost)
	m.Timeline = line.Trim(m.courses)
	for _, s := range g.series() {
		g.learnSeries(s, run.Accepted)
	}
	m.Judge = cmp.Or(run.JudgeHash, m.Judge)
	if run.Summary.ErrorTrials < run.Summary.TotalTrials { // An outage shows no model.
		m.Setup = cmp.Or(run.Setup, m.Setup)
	}
	m.learnSpending(run)
	m.Runs++
}

// learnSpending skips a run with failed calls, which are quick and free, and the latency of one that replays.
func (m *Memory) learnSpending(run *scoring.Evaluation) {
	if run.Summary.ErrorTrials+run.Summary.MissingCases > 0 {
		return
	}
	if m.Latest.AvgCostUSD = run.Summary.Unrounded.AvgCostUSD; !run.HasReplays() {
		m.Latest.AvgLatencyMS = run.Summary.Unrounded.AvgLatencyMS
	}
}

// learnUnit is the only place where a record is cut.
func (g *gate) learnUnit(u *unit, isAccepted bool) {
	t, broke, fixed := u.track, u.beliefs[worse], u.beliefs[better]
	if broke.isCut && len(t.Level) == 0 { // The control showed the level. Without it, a retry would pass.
		t.Level = u.level
	}
	if len(u.open) == 0 { // Any break was flakiness.
		t.Level, t.Break = slices.Concat(t.Level, t.Break), nil
	}
	if len(u.former) == 0 { // So was any trade.
		t.Level, t.Former = slices.Concat(t.Former, t.Level), nil
	}
	kept, hadRecovered := len(t.Level)-broke.runs, t.Recovered > 0
	t.Recovered = 0
	switch {
	case len(t.Level) == 0:
		t.Level = Tallies{u.first}
	case isAccepted:
		t.Former, t.Level, t.Break = t.Level[:kept], slices.Concat(t.Level[kept:], t.Break).with(u.first), nil
		if hasPass(t.Level.sum()) {
			t.Former = nil
		}
	case len(t.Break) > 0:
		t.Break = t.Break.with(u.first)
		if runs := g.recovery(u); runs > 0 {
			t.Level, t.Break = slices.Concat(t.Level, t.Break.latest(runs)), nil
		}
	case broke.isCut:
		t.Level, t.Break, t.Former = t.Level[:kept], t.Level[kept:].with(u.first), nil
	case t.Former != nil && !hasFailure(u.first) && !hadRecovered && g.mayPrecedeAcceptance(u.of):
		t.Recovered = 1
	case t.Former != nil && !hasFailure(u.first):
		t.Level, t.Former = t.Former.with(u.first), nil
	case fixed.isCut && g.noise.isSeen():
		t.Level = t.Level.latest(fixed.runs).with(u.first)
	case !g.memory.InBreak:
		if t.Level = t.Level.with(u.first); broke.from > 0 && t.Level.streak(hasPass) >= g.params.Repeats {
			t.Level = t.Level.latest(t.Level.streak(hasPass)) // A steady suite's fix has lasted.
		}
	}
	most := max(g.params.Window, g.memory.Window)
	t.Level, t.Break = t.Level.latest(most), t.Break.latest(most)
}

// recovery returns how many of a break's latest runs are surely as good as the level, or 0.
func (g *gate) recovery(u *unit) int {
	pair := stats.Pair{Before: u.usual()}
	for i, run := range slices.Backward(u.track.Break) {
		pair.After = pair.After.Plus(run)
		if stats.ChanceOf(g.models[worse].Ratio(pair)) <= 1-g.params.Sure {
			return len(u.track.Break) - i
		}
	}
	return 0
}

// learnCases stores each case's tracks, and ages what the run lacks, unless that was lost and not removed.
func (g *gate) learnCases(isLost bool) {
	m := g.memory
	for _, known := range m.Cases {
		if !isLost {
			known.Absent++
		}
	}
	for _, c := range g.cases {
		if c.known == nil {
			c.known = &Case{}
			m.Cases = append(m.Cases, c.known)
		}
		c.known.ID, c.known.InputHash, c.known.Tags, c.known.Absent = c.ID, c.InputHash, c.Tags, 0
		if c.answered().Trials > 0 {
			g.learnCase(c)
		}
	}
	m.Cases = slices.DeleteFunc(m.Cases, func(known *Case) bool { return known.Absent > g.params.Window })
}

func (g *gate) learnCase(c *pairedCase) {
	known, passed := c.known, !hasFailure(c.answered())
	switch {
	case passed:
		known.Answer, known.AnswerPassed, known.Asked = c.Excerpt, true, c.InputHash+c.PromptHash
	case g.isAgainstControl && c.isBroken() && c.Control != nil:
		known.Answer, known.AnswerPassed = c.Control.Excerpt, true
	case !known.AnswerPassed:
		known.Answer = c.Excerpt
	}
	present, checks := c.presentTracks(), checkid.Parse(c.Checks)
	for _, f := range checks.Failures {
		i, failed := blame(present, f.Unmet)
		present[i].Failed = present[i].Failed.Union(failed)
	}
	for i := range c.tracks {
		if t := &c.tracks[i]; i >= len(present) {
			t.Absent++
		} else if len(checks.Tolerated) > 0 {
			t.Tolerated = t.Tolerated.Union(checks.Tolerated.Within(t.Checks))
		}
	}
	known.ChecksHash, known.Spent = c.ChecksHash, append(known.Spent, slices.Compact(c.unspent)...)
	known.Tracks = slices.DeleteFunc(c.tracks, func(t Track) bool { return t.Absent > g.params.Window })
}
