package gate

import (
	"cmp"
	"math"
	"strings"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// A shift is one series in the memory and now, over the cases that have it on both sides.
type shift struct {
	series
	cases []scoring.CaseChange
	mean  scoring.Change
	// lost had a score, and now pass without one. A case that fails may never have reached the check that gives it.
	lost []string
	// runsBefore is how many runs a case's level stands on, on average.
	runsBefore int
}

// shiftOf counts a value with a failed call only withErrors, and only where that raises it, as a time-out does.
func (g *gate) shiftOf(s series, withErrors bool) shift {
	moved := shift{series: s}
	for _, c := range g.cases {
		before, now := c.known.mean(s.name), s.value(c.Outcome)
		switch {
		case before == nil || c.isSetAside():
		case c.repeats(s):
			moved.add(c.ID, before, before.Value)
		case now == nil && s.IsScore && c.Passes > 0 && c.edit != replaced:
			moved.lost = append(moved.lost, c.ID)
		case now != nil && (s.IsScore || c.Errors == 0 || withErrors && *now > before.Value):
			moved.add(c.ID, before, *now)
		}
	}
	count := max(1, len(moved.cases))
	moved.mean.Before, moved.mean.After = moved.mean.Before/float64(count), moved.mean.After/float64(count)
	moved.runsBefore = max(1, moved.runsBefore/count)
	return moved
}

func (s *shift) add(id string, before *Mean, now float64) {
	s.cases = append(s.cases, scoring.CaseChange{ID: id, Change: scoring.Change{Before: before.Value, After: now}})
	s.mean.Before, s.mean.After = s.mean.Before+before.Value, s.mean.After+now
	s.runsBefore += before.Runs
}

// size returns the shift, and a run's standard error from the scatter of its cases.
func (s shift) size() (size, samplingError float64) {
	const fromNothing = 10 // A log ratio that stands for any change from or to zero.
	before, after, count := s.mean.Before, s.mean.After, float64(len(s.cases))
	residual := func(c scoring.Change) float64 { return c.After - c.Before - (after - before) }
	switch size = after - before; {
	case s.IsScore:
	case size == 0:
		return 0, 0
	case before == 0 || after == 0:
		return math.Copysign(fromNothing, size), 0
	default:
		size = math.Log(after / before)
		residual = func(c scoring.Change) float64 { return c.After/after - c.Before/before }
	}
	squares := 0.0
	for _, c := range s.cases {
		squares += residual(c.Change) * residual(c.Change)
	}
	withLevel := 1 + 1/float64(s.runsBefore) // The level's own noise is part of the scatter.
	return size, math.Sqrt(squares / max(1, count*(count-1)) / withLevel)
}

// pValue is the chance that a run lies so far from the level in the direction of sign, given
// the spread between whole runs. The runs just before it that were also beyond the limit add
// to the evidence, so that a change which lasts comes to count.
func (g *gate) pValue(s shift, sign float64) float64 {
	size, samplingError := s.size()
	if size == 0 {
		return 0.5
	}
	kind, _, _ := strings.Cut(s.name, ".")
	runNoise, limit, known := g.params.RunNoise[kind], math.Log1p(s.Allowed), g.memory.series(s.name)
	if s.IsScore { // A few cases cannot show their own scatter, so more is assumed of them.
		runNoise *= max(1, g.params.FewCases/float64(len(s.cases))) * max(math.Abs(s.mean.Before),
			math.Abs(s.mean.After))
		limit = s.Allowed
	}
	spread := g.params.EstimateSpread(known.Moves, runNoise, samplingError)
	total, runs := sign*size, 1
	alone := spread.Above(total, runs, s.runsBefore)
	for ; runs <= len(known.Recent) && sign*known.Recent[len(known.Recent)-runs] > limit; runs++ {
		total += sign * known.Recent[len(known.Recent)-runs]
	}
	if runs == 1 {
		return alone
	}
	return min(1, 2*min(alone, spread.Above(total/float64(runs), runs, s.runsBefore)))
}

// worst returns the few cases that moved most for the worse.
func (s shift) worst() []scoring.CaseChange {
	const most = 5
	harm := func(c scoring.CaseChange) float64 { return s.Worse() * (c.After - c.Before) }
	worse := without(s.cases, func(c scoring.CaseChange) bool { return harm(c) <= 1e-9*math.Abs(c.Before) })
	sortDown(worse, harm)
	return append([]scoring.CaseChange{}, worse[:min(len(worse), most)]...)
}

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
	// A run that measures nothing never spends an acceptance, which would then excuse it for good.
	isWaivable := f.Verdict != scoring.Pass && f.Code == "" && fact.Lack != NotInRun
	if accepted := g.acceptancesOf(s); len(accepted) > 0 && isWaivable {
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
