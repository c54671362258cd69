package gate

import (
	"cmp"
	"slices"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// limitSeries applies the limit on a series' change, if it has one.
func (g *gate) limitSeries(s series) {
	_, isScored := g.run.Summary.Scores[s.Label]
	switch {
	case s.Rule == "" || s.IsScore && !isScored: // A gated score that is missing has failed already.
		return
	case g.reference.IsEmpty():
		g.remark(NotApplied{Rule: s.Rule, HasControl: true})
		return
	}
	f, moved := Finding{Rule: s.Rule, Place: s.tolerance.Place}, g.shiftOf(s, true)
	var fact Shift
	switch {
	case s.IsScore:
		fact, f.Verdict = g.judgeScore(moved)
	case len(moved.cases) == 0 || g.judgesTotals() && g.seriesConfidence() == 0:
		fact = g.judgeTotal(s, &f)
	default:
		if fact, f.Verdict = g.judgeShift(moved); f.Verdict == scoring.Fail {
			if _, ofAnswers := g.judgeShift(g.shiftOf(s, false)); ofAnswers != scoring.Fail {
				f.holdForErrors()
			}
		}
	}
	if accepted := g.acceptancesOf(s); len(accepted) > 0 && f.Verdict != scoring.Pass && f.Code == "" {
		f.Verdict, f.Code, fact.AcceptedFor = scoring.Skipped, scoring.CodeAccepted, accepted[0].Reason
	}
	f.Fact = fact
	g.add(f)
}

// seriesConfidence is on by default for argate test, which measures its calls afresh in every run.
func (g *gate) seriesConfidence() float64 {
	if g.limits.Confidence == nil && g.run.Calls != nil {
		return g.params.Confidence
	}
	return g.noise.confidence
}

func (m Measure) isOver(mean scoring.Change, slack float64) bool {
	if m.IsScore {
		return figure.IsWorse(m.Worse(), mean.After, mean.Before, m.Allowed)
	}
	level := mean.Before + slack
	return figure.IsWorse(m.Worse(), mean.After, level, m.Allowed*level)
}

// judgeShift does not let a change pass in silence while too little is known of the spread
// between runs: against a report, or when a score's change is clear from case to case.
func (g *gate) judgeShift(s shift) (Shift, scoring.Verdict) {
	fact := Shift{Measure: s.Measure, Mean: s.mean, IsOver: s.isOver(s.mean, 0)}
	switch {
	case !fact.IsOver:
		return fact, scoring.Pass
	case g.seriesConfidence() == 0:
		return fact, scoring.Fail
	}
	fact.Test = &Test{PValue: g.pValue(s, s.Worse()), Alpha: g.alpha(s.Rule)}
	verdict := g.verdictBy(*fact.Test)
	if verdict == scoring.Pass && (g.reference.isReport() || s.IsScore && s.signFlip() <= fact.Test.Alpha) {
		verdict = scoring.Warn
	}
	return fact, verdict
}

func (s shift) signFlip() float64 {
	differences := make([]float64, len(s.cases))
	for i, c := range s.cases {
		differences[i] = s.Worse() * (c.After - c.Before)
	}
	return stats.SignFlip(differences)
}

// judgeScore also fails a score that cases have lost, since the rest may be the easy ones.
func (g *gate) judgeScore(s shift) (Shift, scoring.Verdict) {
	fact, verdict := g.judgeShift(s)
	fact.Worst = s.worst()
	if len(s.cases) == 0 { // Failing would keep a new score from ever reaching the baseline.
		fact.Lack, verdict = NoCaseInBaseline, scoring.Warn
	}
	lost := LostCases{IDs: s.lost, Total: len(s.lost) + len(s.cases),
		Limit: *cmp.Or(s.tolerance.AllowedMissing, new(lostShare))}
	if verdict != scoring.Fail && figure.Above(float64(len(lost.IDs)), lost.Limit*float64(lost.Total)) {
		fact.Lost, verdict = &lost, scoring.Fail
	}
	return fact, verdict
}

// restartsLevel is true of a limited series' change that was accepted, or is clearly for the better.
func (g *gate) restartsLevel(s shift, isRunAccepted bool) bool {
	isNamed, isChanged := len(g.acceptancesOf(s.series)) > 0, s.isOver(s.mean, 0) || len(s.lost) > 0
	// Noise can hide an accepted change in a score from the run that spends the acceptance.
	return isNamed && (s.IsScore || isChanged) || isRunAccepted && isChanged || g.isClearlyBetter(s)
}

// isClearlyBetter is the limit's own test in reverse. It asks two runs of a score, since a
// level set by one lucky run would fail those after it.
func (g *gate) isClearlyBetter(s shift) bool {
	size, _ := s.size()
	sign, recent := -s.Worse(), g.memory.series(s.name).Recent
	if s.IsScore && (len(recent) == 0 || sign*recent[len(recent)-1] <= sign*size/2) {
		return false
	}
	return s.isOver(scoring.Change{Before: s.mean.After, After: s.mean.Before}, 0) &&
		g.pValue(s, sign) <= g.alpha(s.Rule)
}

// learnSeries lets a level follow the runs while it has no limit, and otherwise anchors it.
// A run that fails the limit leaves the level as it is.
func (g *gate) learnSeries(s series, isRunAccepted bool) {
	moved, restarts, verdict := g.shiftOf(s, false), false, scoring.Pass
	if s.Rule != "" {
		restarts = g.restartsLevel(moved, isRunAccepted)
		_, verdict = g.judgeShift(moved)
	}
	answered := 0.0
	for _, c := range g.cases {
		answered += 1 - c.unanswered()
		switch mean, value := c.known.mean(s.name), s.value(c.Outcome); {
		case mean != nil && (c.repeats(s) || c.Replays.MayRepeat && !restarts):
		case value == nil && s.IsScore && c.Passes > 0 && (s.Rule == "" || restarts || c.edit == replaced):
			c.known.Means = slices.DeleteFunc(c.known.Means, func(m Mean) bool { return m.Name == s.name })
		case value == nil || !s.IsScore && c.Errors > 0:
		case mean == nil:
			c.known.Means = append(c.known.Means, Mean{Name: s.name, Value: *value, Runs: 1})
		case restarts:
			mean.Value, mean.Runs = *value, 1
		case s.Rule == "" || verdict != scoring.Fail && mean.Runs < g.params.AnchorRuns:
			mean.Runs = min(mean.Runs+1, g.params.AnchorRuns)
			mean.Value += (*value - mean.Value) / float64(mean.Runs)
		}
	}
	learned, known := g.shiftOf(s, false), g.memory.series(s.name)
	if len(learned.cases) == 0 {
		return
	}
	if !slices.Contains(g.memory.Series, known) {
		g.memory.Series = append(g.memory.Series, known)
	}
	for _, a := range g.acceptancesOf(s) {
		if answered >= (1-lostShare)*float64(len(g.cases)) {
			known.Spent = append(known.Spent, a.ID)
		}
	}
	if !restarts && g.hasCase(func(c *pairedCase) bool { return c.repeats(s) }) {
		return // Such a run would make the series look steadier than it is.
	}
	if size, _ := moved.size(); len(moved.cases) > 0 && len(known.Recent) > 0 {
		known.Moves = latest(append(known.Moves, size-known.Recent[len(known.Recent)-1]), g.params.Window)
	}
	if restarts {
		known.Recent = nil
	}
	size, _ := learned.size()
	known.Recent = latest(append(known.Recent, size), g.params.Repeats+1)
}
