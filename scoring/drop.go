package scoring

import (
	"fmt"
	"slices"

	"github.com/argate/argate/internal/history/memory"
	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
)

const againstBaseline = " against baseline"

// A dropLimit is a rule on how far the pass rate of some cases may fall.
type dropLimit struct {
	rule, subject string
	allowed       float64
	cases         *caseGroup
	// keep selects the same cases in a comparison. It is nil for all.
	keep func(*memory.Observation) bool
	// before is the baseline's rate, which may be off by slack.
	before, slack float64
}

// limitDrops judges the pass rate, and that of each tag with a limit of its own.
func (c *comparer) limitDrops() []Finding {
	findings := []Finding{c.limitDrop(dropLimit{
		rule: dropRule, subject: "Pass rate", allowed: c.tolerances.AllowedRegression, cases: groupOf(c.run.Cases),
		before: c.totals.PassRate, slack: c.totals.slack(c.totals.PassRate, rateDecimals),
	})}
	for _, tolerance := range c.tolerances.Tags {
		if isFilteredOut := !c.run.Filter.IsZero() && c.tags[tolerance.Tag] == nil; isFilteredOut {
			continue
		}
		f := c.limitTagDrop(tolerance)
		f.Place = tolerance.Place
		findings = append(findings, f)
	}
	return findings
}

func (c *comparer) limitTagDrop(tolerance TagTolerance) Finding {
	tag := tolerance.Tag
	limit := dropLimit{
		rule: tagDropRule(tag), subject: "Pass rate of tag " + problem.Quote(tag), allowed: tolerance.AllowedRegression, cases: c.tags[tag],
		keep: func(o *memory.Observation) bool { return slices.Contains(o.Tags, tag) },
	}
	unmeasured := func(verdict Verdict, why string) Finding {
		return Finding{
			Rule: limit.rule, Subject: limit.subject + againstBaseline, Verdict: verdict, Evidence: notMeasured,
			Limit: "falls at most " + figure.Points.Format(limit.allowed), Message: limit.subject + " has a limit on its drop, but " + why,
		}
	}
	before, wasThere := c.totals.TagPassRates[tag]
	switch {
	case limit.cases == nil:
		return unmeasured(Fail, "no case has that tag")
	case c.tested != c.answered: // The control is the baseline.
	case len(limit.cases.without((*Outcome).isSetAside).cases) == 0:
	case !wasThere && !c.hasCases():
		return unmeasured(Fail, "the baseline has no figure for that tag")
	case !wasThere: // The tag is new, but its cases may not be.
		sample := c.everyTrial().Sample(limit.keep)
		if sample.Cases == 0 {
			return unmeasured(Warn, "none of its cases is in the baseline yet")
		}
		before = sample.Before
		limit.cases = c.comparedOf(limit.keep)
	}
	limit.before, limit.slack = before, roundingOf(before, rateDecimals) // Reports state a tag's rate only rounded.
	return c.limitDrop(limit)
}

func (c *comparer) everyTrial() *memory.Comparison {
	if c.withErrors != nil {
		return c.withErrors
	}
	return c.answered
}

func (c *comparer) comparedOf(keep func(*memory.Observation) bool) *caseGroup {
	group := &caseGroup{}
	for i, change := range c.everyTrial().Changes {
		if keep(change.Now) && change.IsCompared() {
			group.cases = append(group.cases, &c.run.Cases[i])
		}
	}
	return group
}

// limitDrop judges case against case. A report without confidence is judged on
// its totals, as the Python tool does. A drop that only errors take over the limit is held.
func (c *comparer) limitDrop(limit dropLimit) Finding {
	limit.cases = limit.cases.without((*Outcome).isSetAside)
	if len(limit.cases.cases) == 0 {
		return allSetAside(limit.rule, limit.subject+againstBaseline)
	}
	totals := limit.judge(Change{Before: limit.before, After: limit.cases.passRate()}, limit.slack)
	isTested := c.tolerances.Confidence != nil
	if c.run.isSequential() && c.tested.Sample(limit.keep).Cases > 0 || c.tested != c.answered {
		return c.holdIfErrorsMatter(c.testDrop(limit), limit)
	}
	if !isTested && c.kind != historyOfCases || c.everyTrial().Sample(limit.keep).Cases == 0 {
		if isTested {
			c.warnOfTotals(limit.rule)
		}
		if totals.Verdict == Fail && limit.judge(Change{Before: limit.before, After: limit.cases.bestRate()}, limit.slack).Verdict == Pass {
			totals.holdForErrors()
		}
		return totals
	}
	answered := c.answered.Sample(limit.keep)
	f := c.weighDrop(limit, answered)
	if f.Verdict == Fail {
		return f
	}
	// A report's totals count its own errors, so a run is never held against its own report.
	if c.withErrors != nil && (c.kind == historyOfCases || totals.Verdict == Fail) {
		everyTrial := c.withErrors.Sample(limit.keep)
		if c.weighDrop(limit, everyTrial).Verdict == Fail || answered.Cases == 0 {
			worst := limit.judge(Change{Before: everyTrial.Before, After: everyTrial.After}, 0)
			if worst.Verdict != Fail {
				worst.Message = limit.subject + " may still be down from cases that broke in earlier runs"
			}
			worst.holdForErrors()
			return worst
		}
	}
	if isTested && answered.Cases > 0 && !stats.Detectable(answered.Pairs, c.alphaOf(limit.rule)) {
		c.warnings = append(c.warnings, fmt.Sprintf("%s cannot fail yet: the suite is %s; add cases, trials or recorded runs", limit.rule, tooSmall(answered)))
	}
	return f
}

// holdIfErrorsMatter is for the sequential test, which knows only the answers.
func (c *comparer) holdIfErrorsMatter(f Finding, limit dropLimit) Finding {
	if f.Verdict == Fail || c.withErrors == nil {
		return f
	}
	unanswered := limit.cases.bestRate() - limit.cases.passRate()
	everyTrial := c.withErrors.Sample(limit.keep)
	if figure.Above(unanswered, limit.allowed) && (c.tested != c.answered || c.weighDrop(limit, everyTrial).Verdict == Fail) {
		f.Message = fmt.Sprintf("%s may be down by %s", limit.subject, figure.Points.Format(unanswered))
		f.holdForErrors()
	}
	return f
}

func tooSmall(s memory.Sample) string {
	return fmt.Sprintf("too small for any drop to be significant, with %s to compare", figure.Count(s.Cases, "case"))
}

// scopeOf says what a sample counts, where its pass rate is not the one that the report leads with.
func (c *comparer) scopeOf(limit dropLimit, s memory.Sample) (scope string) {
	if s.Cases < s.Total {
		scope = fmt.Sprintf(" on the %s compared", figure.Count(s.Cases, "case"))
	} else if figure.Above(s.After, limit.cases.passRate()) && figure.Above(limit.cases.bestRate(), limit.cases.passRate()) {
		scope = " of answered trials"
	}
	excused := idsOf(c.answered, func(change *memory.Change) bool {
		isInSample := change.IsCompared() && (limit.keep == nil || limit.keep(change.Now))
		return isInSample && change.Edit != memory.Unedited && figure.Above(change.After, change.Now.Tally.Share())
	})
	switch {
	case len(excused) == 0:
		return scope
	case scope == "":
		return " on unedited checks"
	}
	return scope + " and unedited checks"
}

func (c *comparer) weighDrop(limit dropLimit, s memory.Sample) Finding {
	limit.subject += c.scopeOf(limit, s)
	f := limit.judge(Change{Before: s.Before, After: s.After}, 0)
	isOver, alpha, openLoss := f.Verdict == Fail, c.alphaOf(limit.rule), s.OpenLoss
	if c.tolerances.Confidence != nil {
		weigh(&f, stats.Drop(s.Pairs), alpha)
		openLoss = s.ConfirmedLoss
	}
	switch {
	case f.Verdict == Fail:
	case figure.Above(openLoss, limit.allowed):
		loss, allowed := figure.Points.Apart(openLoss, limit.allowed)
		f.Verdict = Fail
		f.Message = fmt.Sprintf("%s is still %s down from cases that broke in earlier runs, over the %s allowed", limit.subject, loss, allowed)
	case isOver && !stats.Detectable(s.Pairs, alpha):
		f.Verdict = Warn
		f.Message += ". The suite is " + tooSmall(s)
	case f.Verdict == Warn:
		if factor, ok := stats.TrialsToSettle(s.Pairs, alpha); ok {
			f.Message += fmt.Sprintf(". If it is real, %d times as many trials on each side would settle it", factor)
		} else {
			f.Message += ". More cases would settle it"
		}
	}
	return f
}

// judge goes by the size of the drop alone.
func (limit dropLimit) judge(rate Change, slack float64) Finding {
	before, after := figure.Percent.Apart(rate.Before, rate.After)
	drop, allowed := figure.Points.Apart(rate.Before-rate.After, limit.allowed)
	f := Finding{
		Rule: limit.rule, Subject: limit.subject + againstBaseline, Verdict: Pass,
		Evidence: before + " → " + after, Limit: "falls at most " + allowed,
		Message: fmt.Sprintf("%s went from %s to %s, within the allowed drop of %s", limit.subject, before, after, allowed),
	}
	if figure.Above(rate.Before, rate.After+limit.allowed+slack) {
		f.Verdict = Fail
		f.Message = fmt.Sprintf("%s fell from %s to %s: a drop of %s, over the %s allowed", limit.subject, before, after, drop, allowed)
	}
	return f
}
