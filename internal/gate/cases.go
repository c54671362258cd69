package gate

import (
	"slices"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// lostShare of a baseline's cases, when no spec lists them, is taken for a file that was cut short.
const lostShare = 0.1

// usedToPass reports whether a case that gave no answer is known to have given a good one.
func (c *pairedCase) usedToPass() bool {
	return !c.isSetAside() && c.unanswered() > 0 && hasPass(c.units[0].usual())
}

// limitBrokenCases holds the run if the cases with no answer could take it over the limit.
func (g *gate) limitBrokenCases() {
	limit := g.limits.MaxBrokenCases
	broken := BrokenCases{
		Limit:   limit,
		Now:     g.idsWhere((*pairedCase).isNewlyBroken),
		Earlier: g.idsWhere(func(c *pairedCase) bool { return c.isBroken() && c.wasBroken() }),
	}
	unanswered := g.idsWhere(func(c *pairedCase) bool { return c.usedToPass() && c.answered().Trials == 0 })
	f, count := Finding{Rule: brokenRule, Verdict: scoring.Pass}, len(broken.Now)+len(broken.Earlier)
	switch {
	case limit == nil && count == 0:
		return
	case limit == nil && !g.hasCase(func(c *pairedCase) bool { return c.isBroken() && !c.repeatsABreak() }):
		// The change has no part in these, so they are named without a warning.
	case limit == nil:
		f.Verdict = scoring.Warn
	case !g.hasRecords && !g.isAgainstControl && g.reference.isReport():
		f.Verdict, broken.Lack = scoring.Fail, NotInBaseline
	case !g.hasRecords && !g.isAgainstControl: // Failing would keep the history from ever gaining any.
		f.Verdict, broken.Lack = scoring.Warn, NoCaseInBaseline
	case count > *limit:
		f.Verdict = scoring.Fail
	case count+len(unanswered) > *limit:
		broken.Unanswered = unanswered
		f.holdForErrors()
	case count > 0:
		f.Verdict = scoring.Warn
	}
	f.Fact = broken
	g.add(f)
}

// pointOutChanges warns of what no comparison can judge.
func (g *gate) pointOutChanges() {
	warn := func(kind CaseKind, ids []string) {
		if len(ids) > 0 {
			g.add(Finding{Rule: baselineRule, Verdict: scoring.Warn, Fact: Cases{Kind: kind, IDs: ids}})
		}
	}
	warnWhere := func(kind CaseKind, holds func(*pairedCase) bool) {
		warn(kind, g.idsWhere(func(c *pairedCase) bool { return !c.isSetAside() && holds(c) }))
	}
	if !g.hasRecords {
		warnWhere(FailedByBoth, func(c *pairedCase) bool { return c.Control != nil && c.Control.Passes+c.Passes == 0 })
		warnWhere(Unanswered, func(c *pairedCase) bool { return g.isAgainstControl && c.answered().Trials == 0 })
		return
	}

	if lost, isLost := g.lostCases(); isLost {
		g.add(Finding{Rule: baselineRule, Verdict: scoring.Hold, Code: scoring.CodeLostCases, Fact: lost})
	} else {
		warn(Removed, lost.IDs)
	}
	warnWhere(Unanswered, func(c *pairedCase) bool {
		isUnknown := c.Status == scoring.StatusMissing || c.known == nil && c.answered().Trials == 0
		return isUnknown || c.usedToPass()
	})
	kind := Replaced
	if g.memory.Judge != "" && g.run.JudgeHash != "" && g.memory.Judge != g.run.JudgeHash {
		kind = ReplacedWithJudge
	}
	warn(kind, g.idsWhere(func(c *pairedCase) bool { return c.edit == replaced }))
	warnWhere(FailingEdits, func(c *pairedCase) bool {
		newest := c.units[len(c.units)-1]
		return c.edit != unedited && !c.isBroken() && len(newest.level) == 0 && newest.first.Trials > 0 &&
			!hasPass(newest.first)
	})
	warnWhere(NewAndFailing, func(c *pairedCase) bool {
		return c.edit == unedited && !c.hasRecord() && hasFailure(c.answered())
	})
}

// lostCases reports whether the run lacks too much of the reference to be taken for an edit of the suite.
func (g *gate) lostCases() (lost LostCases, isLost bool) {
	for _, known := range g.removed {
		lost.IDs = append(lost.IDs, known.ID)
	}
	lost.Total = len(lost.IDs) + len(g.idsWhere(func(c *pairedCase) bool { return c.known != nil }))
	// The Python tool compares totals whatever the cases, and its reports have no digests.
	if lost.Total == len(lost.IDs) &&
		slices.ContainsFunc(g.removed, func(known *Case) bool { return known.ChecksHash != "" }) {
		return lost, true
	}
	lost.Limit = lostShare
	return lost, !g.limits.ListsCases && len(lost.IDs) > 0 &&
		!figure.Above(lostShare*float64(lost.Total), float64(len(lost.IDs)))
}
