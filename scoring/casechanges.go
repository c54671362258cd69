package scoring

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/history/memory"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
)

// lostShare of a baseline's cases, when no spec lists them, is taken for a file that was cut short.
const lostShare = 0.1

func idsOf(c *memory.Comparison, keep func(*memory.Change) bool) []string {
	var ids []string
	for i := range c.Changes {
		if keep(&c.Changes[i]) {
			ids = append(ids, c.Changes[i].Now.ID)
		}
	}
	return ids
}

func (c *comparer) limitBrokenCases(drops []Finding) {
	broken, limit := c.run.Comparison.Broken, c.tolerances.MaxBrokenCases
	f := Finding{Rule: brokenRule, Subject: "Broken cases", Verdict: Pass, Evidence: fmt.Sprint(len(broken)), Limit: "any warns", Message: "No case broke"}
	if len(broken) > 0 {
		f.Verdict = Warn
		f.Message = c.describeBroken()
	}
	if limit == nil {
		if len(broken) > 0 {
			c.add(f)
		}
		return
	}
	f.Limit = fmt.Sprint("at most ", *limit)
	switch {
	case c.tested != c.answered:
		if len(broken) > *limit {
			f.Verdict = Fail
		}
	case c.kind == reportTotals:
		f.Verdict, f.Evidence = Fail, notMeasured
		f.Message = "Broken cases are limited, but the baseline lists no cases; write it afresh with argate evaluate"
	case c.kind == historyTotals: // Failing would keep the history from ever gaining any.
		f.Verdict, f.Evidence = Warn, notMeasured
		f.Message = "Broken cases cannot be counted until the history has a run that lists its cases"
	case len(broken) > *limit:
		f.Verdict = Fail
	case c.withErrors != nil:
		rule := c.run.labelRule(drops)
		rule.NeedsReruns = false // An error has none.
		c.withErrors.Label(rule)
		doubtful := idsOf(c.withErrors, func(change *memory.Change) bool { return change.Standing == memory.Broken && change.Now.HadErrors })
		if len(doubtful) > 0 && len(broken)+len(doubtful) > *limit {
			f.Message = fmt.Sprintf("%s that used to pass did not: %s", figure.Count(len(doubtful), "case"), problem.QuoteSome(doubtful))
			f.holdForErrors()
		}
	}
	c.add(f)
}

// describeBroken leads with what this run did, and then gives what was broken before it.
func (c *comparer) describeBroken() string {
	var fresh, old, parts []string
	for i := range c.tested.Changes {
		switch o := &c.run.Cases[i]; {
		case c.tested.Changes[i].Standing != memory.Broken:
		case o.Before != nil && o.Before.Broken:
			old = append(old, o.ID)
		default:
			fresh = append(fresh, o.ID)
		}
	}
	if len(fresh) > 0 {
		parts = append(parts, fmt.Sprintf("%s broke: %s", figure.Count(len(fresh), "case"), problem.QuoteSome(fresh)))
	}
	if len(old) > 0 {
		parts = append(parts, fmt.Sprintf("%s broke before this change: %s", figure.Count(len(old), "case"), problem.QuoteSome(old)))
	}
	return strings.Join(parts, ". ")
}

// pointOutChanges warns of what was done to the suite itself, which no comparison can judge.
func (c *comparer) pointOutChanges(known *memory.Memory) {
	if !c.hasCases() {
		return
	}
	warn := func(subject, format string, ids []string) {
		if len(ids) > 0 {
			c.add(Finding{
				Rule: baselineRule, Subject: subject, Verdict: Warn, Evidence: fmt.Sprint(len(ids)), Limit: "any warns",
				Message: fmt.Sprintf(format, figure.Count(len(ids), "case"), problem.QuoteSome(ids)),
			})
		}
	}
	if !c.holdLostCases() {
		warn("Removed cases", "The run lacks %s of the baseline: %s", c.run.Comparison.Removed)
	}
	var missing []string
	for i := range c.run.Cases {
		change := &c.answered.Changes[i]
		if o := &c.run.Cases[i]; !o.isSetAside() && (o.Status == StatusMissing || change.Known == nil && change.Now.Tally.Trials == 0) {
			missing = append(missing, c.run.Cases[i].ID)
		}
	}
	warn("Cases with no result", "The results have no answer for %s: %s", missing)
	replaced := "A check was removed or replaced in %s: %s"
	if known.Judge != "" && c.run.JudgeHash != "" && known.Judge != c.run.JudgeHash {
		replaced = "The judge changed, so rubrics are not compared. " + replaced
	}
	warn("Removed or replaced checks", replaced,
		idsOf(c.answered, func(change *memory.Change) bool { return change.Edit == memory.Replaced }))
	warn("Edited cases that now fail", "Only edited checks fail in %s, which is not counted as broken: %s",
		idsOf(c.answered, func(change *memory.Change) bool {
			return change.Edit != memory.Unedited && change.Standing != memory.Broken && change.FailsNewChecks()
		}))
	warn("New cases that fail", "%s failed, with no earlier run to compare with: %s",
		idsOf(c.answered, func(change *memory.Change) bool {
			isNew := change.Edit == memory.Unedited && !change.IsCompared()
			return isNew && change.Now.Tally.Failures() > 0
		}))
}

// holdLostCases reports whether the run lacks too much of the baseline to be taken for an edit of the suite.
func (c *comparer) holdLostCases() bool {
	removed := c.run.Comparison.Removed
	shared := len(c.run.Cases) - len(c.run.Comparison.New)
	f := Finding{Rule: baselineRule, Subject: "Cases lost from the results", Verdict: Hold, Code: codeLostCases}
	f.Evidence = fmt.Sprintf("%d of %d", len(removed), len(removed)+shared)
	// The Python tool compares totals whatever the cases, and its baselines have no digests.
	isOurs := slices.ContainsFunc(c.answered.Removed, func(known *memory.Case) bool { return known.Hash != "" })
	switch {
	case shared == 0 && isOurs:
		f.Limit = "not all"
		f.Message = "The baseline shares no case with this run, so it is another suite's; give each suite its own baseline"
	case !c.tolerances.ListsCases && len(removed) > 0 && !figure.Above(lostShare*float64(len(removed)+shared), float64(len(removed))):
		f.Limit = "under " + figure.Percent.Format(lostShare)
		f.Message = fmt.Sprintf("The results lack %s cases of the baseline: %s; supply the rest, or pass --accept if they were removed on purpose",
			f.Evidence, problem.QuoteSome(removed))
	default:
		return false
	}
	c.add(f)
	return true
}
