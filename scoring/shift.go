package scoring

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/argate/argate/internal/history/memory"
	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
)

// This file compares latency, cost and named scores with a baseline.

// mostMoved is how many cases a comparison names for each score.
const mostMoved = 5

// compareSeries describes a score's change, and applies the series' limit if it has one.
func (c *comparer) compareSeries(w watch, known *memory.Memory) {
	if !w.IsScore && w.rule == "" {
		return
	}
	shift := c.answered.Shift(w.Measure, true)
	if w.IsScore && len(shift.After) > 0 {
		c.run.Comparison.Scores = append(c.run.Comparison.Scores, ScoreChange{
			Name: w.score.Name, Rule: w.rule, Change: changeIn(shift), ComparedCases: len(shift.After), Worst: w.worstCases(shift),
		})
	}
	var f Finding
	if !w.IsScore {
		f = c.limitRise(w, shift)
	} else if _, isMeasured := c.run.Summary.Scores[w.score.Name]; isMeasured && w.rule != "" {
		f = c.limitScore(w, shift)
	} else {
		return // A gated score that is missing has failed already.
	}
	c.waiveShift(&f, w, known)
	c.add(f)
}

func (w watch) worstCases(shift memory.Shift) []CaseChange {
	worse := []CaseChange{}
	for i, id := range shift.IDs {
		if figure.Above(w.Worse()*shift.After[i], w.Worse()*shift.Before[i]) {
			worse = append(worse, CaseChange{id, Change{Before: shift.Before[i], After: shift.After[i]}})
		}
	}
	slices.SortStableFunc(worse, func(a, b CaseChange) int {
		return cmp.Compare(w.Worse()*(b.After-b.Before), w.Worse()*(a.After-a.Before))
	})
	return worse[:min(len(worse), mostMoved)]
}

// limitScore also fails a score that cases have lost, since the rest may be the easy ones.
func (c *comparer) limitScore(w watch, shift memory.Shift) Finding {
	f := w.finding()
	if len(shift.After) == 0 {
		// Failing would keep a new score from ever reaching the baseline.
		f.Verdict, f.Evidence = Warn, notMeasured
		f.Message = fmt.Sprintf("%s has a limit on its %s, but no case has it in both this run and the baseline", w.subject(), w.words().noun)
	} else if f = c.judgeShift(w, shift); f.Verdict != Pass {
		var ids []string
		for _, moved := range w.worstCases(shift) {
			ids = append(ids, moved.ID)
		}
		f.Message += fmt.Sprintf(". It %s most in %s", w.words().past, problem.QuoteSome(ids))
	}
	if len(shift.After) > 0 && c.tolerances.Confidence != nil && c.kind != historyOfCases {
		c.warnIfTooSmall(w, len(shift.After))
	}
	lost, had := len(shift.Lost), len(shift.Lost)+len(shift.After)
	if allowed := *cmp.Or(w.score.AllowedMissing, new(usualMissing)); f.Verdict != Fail && figure.Above(float64(lost), allowed*float64(had)) {
		f.Verdict, f.Evidence, f.Limit = Fail, fmt.Sprintf("lost from %d of %d", lost, had), "at most "+figure.Percent.Format(allowed)+" lost"
		f.Message = fmt.Sprintf("The %s is missing from %d of the %s that had it in the baseline: %s",
			w.label, lost, figure.Count(had, "case"), problem.QuoteSome(shift.Lost))
	}
	f.Place = w.score.Place
	return f
}

// limitRise judges the cases that have the series on both sides. A report
// without confidence is judged on its totals, as the Python tool does.
func (c *comparer) limitRise(limit watch, shift memory.Shift) Finding {
	isTested := c.tolerances.Confidence != nil
	if len(shift.After) == 0 || !isTested && c.kind != historyOfCases {
		if isTested {
			c.warnOfTotals(limit.rule)
		}
		return c.limitTotalRise(limit)
	}
	f := c.judgeShift(limit, shift)
	if f.Verdict == Fail && c.withErrors != nil {
		answered := c.answered.Shift(limit.Measure, false)
		if len(answered.After) == 0 || c.judgeShift(limit, answered).Verdict != Fail {
			f = limit.judge(changeIn(shift), 0)
			f.holdForErrors()
		}
	}
	if isTested && c.kind != historyOfCases {
		c.warnIfTooSmall(limit, len(shift.After))
	}
	return f
}

func changeIn(shift memory.Shift) Change {
	before, after := shift.Means()
	return Change{Before: before, After: after}
}

func (c *comparer) judgeShift(limit watch, shift memory.Shift) Finding {
	f := limit.judge(changeIn(shift), 0)
	if c.tolerances.Confidence != nil {
		c.weighShift(&f, limit, shift)
	}
	return f
}

// weighShift tests against the spread between runs where a history shows that,
// and otherwise case against case.
func (c *comparer) weighShift(f *Finding, limit watch, shift memory.Shift) {
	alpha, isOver := c.alphaOf(f.Rule), f.Verdict == Fail
	if c.kind == historyOfCases {
		weigh(f, shift.PValue(), alpha)
		// A young history knows too little of that spread to fail much, and must not let a score fall in silence.
		if isOver && f.Verdict == Pass && limit.IsScore && !figure.Above(limit.pairedPValue(shift), alpha) {
			f.Verdict = Warn
			f.Message += " between whole runs, but clear from case to case"
		}
		if f.Verdict == Warn {
			f.Message += ". If it lasts, it will fail"
		}
		return
	}
	weigh(f, limit.pairedPValue(shift), alpha)
	if isOver && f.Verdict != Fail {
		f.Verdict = Warn // With one run to go by, no later run will settle it.
		f.Message += ". More cases would settle it"
	}
}

// pairedPValue tests a change for the worse case against case.
func (w watch) pairedPValue(shift memory.Shift) float64 {
	if w.MoreIsBetter {
		return stats.Rise(shift.After, shift.Before)
	}
	return stats.Rise(shift.Before, shift.After)
}

func (c *comparer) warnIfTooSmall(w watch, cases int) {
	// No rise is clearer than one in every case.
	if clearest := stats.Rise(make([]float64, cases), slices.Repeat([]float64{1}, cases)); figure.Above(clearest, c.alphaOf(w.rule)) {
		c.warnings = append(c.warnings, fmt.Sprintf("%s cannot fail: the suite is too small for any %s to be significant, with %s to compare; "+
			"add cases, or cap the figure",
			w.rule, w.words().noun, figure.Count(cases, "case")))
	}
}

func (c *comparer) limitTotalRise(limit watch) Finding {
	before, now := *limit.series.drift.inFigures(&c.baseline.Figures), *limit.series.drift.inFigures(&c.run.Summary.Unrounded)
	if totals := changeOf(before, now); totals != nil {
		return limit.judge(*totals, c.baseline.slack(totals.Before, limit.series.drift.decimals))
	}
	lack := "the baseline has no avg_" + limit.Name
	if now == nil {
		lack = "no result has " + limit.series.needs
	}
	f := limit.finding()
	f.Evidence, f.Message = notMeasured, limit.subject()+" has a limit on its rise, but "+lack
	if c.run.hasNoAnswer() {
		f.holdForErrors()
	}
	return f
}

func (w watch) subject() string { return "Average " + w.label }

// A wording names a change for the worse.
type wording struct{ noun, present, past string }

func (w watch) words() wording {
	if w.MoreIsBetter {
		return wording{"drop", "falls", "fell"}
	}
	return wording{"rise", "rises", "rose"}
}

// units are those of the mean, and of its change.
func (w watch) units() (mean, change figure.Unit) {
	if w.IsScore {
		return figure.Plain, figure.Plain
	}
	return w.series.unit, figure.Percent
}

func (w watch) finding() Finding {
	_, unit := w.units()
	return Finding{Rule: w.rule, Subject: w.subject() + againstBaseline, Verdict: Fail, Limit: w.words().present + " at most " + unit.Format(w.Allowed)}
}

// judge goes by the size of the change alone.
func (w watch) judge(average Change, slack float64) Finding {
	meanUnit, changeUnit := w.units()
	before, after := meanUnit.Apart(average.Before, average.After)
	size, bound := average.After/average.Before-1, (average.Before+slack)*(1+w.Allowed)
	if w.IsScore {
		size, bound = w.Worse()*(average.After-average.Before), average.Before+w.Worse()*w.Allowed
	}
	f, words := w.finding(), w.words()
	f.Evidence = before + " → " + after
	switch {
	case !figure.Above(w.Worse()*average.After, w.Worse()*bound):
		f.Verdict = Pass
		f.Message = fmt.Sprintf("%s went from %s to %s, within the allowed %s of %s", w.subject(), before, after, words.noun, changeUnit.Format(w.Allowed))
	case average.Before == 0 && !w.IsScore:
		f.Message = fmt.Sprintf("%s rose from %s to %s, and any rise from nothing is over the limit", w.subject(), before, after)
	default:
		change, allowed := changeUnit.Apart(size, w.Allowed)
		f.Message = fmt.Sprintf("%s %s from %s to %s: a %s of %s, over the %s allowed", w.subject(), words.past, before, after, words.noun, change, allowed)
	}
	return f
}
