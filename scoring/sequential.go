package scoring

import (
	"fmt"
	"slices"

	"github.com/argate/argate/internal/history/memory"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
)

const (
	rerunsRule  = "--max-reruns"
	controlRule = "--control"
	// lossDecimals rounds away the slivers of loss that a posterior gives to cases which passed.
	lossDecimals = 3
)

// isSequential reports whether argate test made the run, whose reruns need a test that allows looking again.
func (e *Evaluation) isSequential() bool { return e.Calls != nil }

func (c *comparer) test(of *memory.Comparison, limit dropLimit) memory.Test {
	return of.Test(limit.keep, c.tolerances.alpha()*c.shareOf(limit.rule), c.tolerances.alpha()*brokenShare)
}

// testDrop judges a drop by the sequential test, and notes what is still in doubt.
func (c *comparer) testDrop(limit dropLimit) Finding {
	test := c.test(c.tested, limit)
	c.addDoubts(test.Doubts, false)
	c.isUndecided = c.isUndecided || test.IsUndecided
	if limit.rule == dropRule {
		c.whole = test
	}
	loss, allowed := figure.Points.Apart(figure.Round(test.Loss, lossDecimals), limit.allowed)
	evidence := describeEValue(test.EValue)
	f := Finding{
		Rule: limit.rule, Subject: limit.subject + againstBaseline, Verdict: Pass,
		Evidence: "no drop shown, " + evidence, Limit: "falls at most " + allowed + ", or is noise",
		Message: fmt.Sprintf("%s is not shown to have fallen (%s)", limit.subject, evidence),
	}
	against := ""
	if c.tested != c.answered {
		against = " against the control"
		f.Subject = limit.subject + against
	}
	if !test.IsSignificant {
		return f
	}
	f.Evidence = fmt.Sprintf("about %s down, %s", loss, evidence)
	f.Message = fmt.Sprintf("%s fell by about %s%s, within the %s allowed", limit.subject, loss, against, allowed)
	if figure.Above(figure.Round(test.Loss, lossDecimals), limit.allowed) {
		f.Verdict = Fail
		f.Message = fmt.Sprintf("%s fell by about %s%s, over the %s allowed. It is not likely to be noise", limit.subject, loss, against, allowed)
	}
	return f
}

func describeEValue(e float64) string {
	const largest = 1000
	if e > largest {
		return fmt.Sprint("e > ", largest)
	}
	return "e = " + figure.Plain.Format(figure.Round(e, 2))
}

func (c *comparer) addDoubts(doubts []memory.Doubt, ofControl bool) {
	if c.isDoubted == nil {
		c.isDoubted = map[Doubt]bool{}
	}
	for _, d := range doubts {
		doubt := Doubt{ID: d.ID, OfControl: ofControl || d.OfBaseline}
		if !c.isDoubted[doubt] {
			c.isDoubted[doubt] = true
			doubt.Trials = d.Trials
			c.run.Doubts = append(c.run.Doubts, doubt)
		}
	}
}

// useControl makes the control the baseline of the rules on the pass rate.
func (c *comparer) useControl() {
	c.tested = memory.CompareWithControl(compared(c.run.Cases, observe(c.run.Cases)))
	c.run.Doubts, c.isDoubted, c.isUndecided = nil, nil, false
}

// askControl is for a run that is worse than its history. If the control is
// worse too, on the cases that the run failed, the history is out of date.
// It reports whether that is so.
func (c *comparer) askControl(known *memory.Memory) bool {
	var asked []memory.Observation
	var unasked []memory.Doubt
	for i := range c.answered.Changes {
		switch change := &c.answered.Changes[i]; {
		case change.Now.Control.Trials > 0:
			asked = append(asked, change.Now.OfControl())
		case change.IsCompared() && change.Now.Tally.Failures() > 0 && change.Before >= 0.5:
			unasked = append(unasked, memory.Doubt{ID: change.Now.ID, Trials: 1})
		}
	}
	test := c.test(known.Compare(asked), dropLimit{rule: dropRule})
	// The bar is low, since the run is then tested against the control.
	const suspect = 5
	if test.EValue < suspect {
		ofTarget := c.run.Doubts
		c.run.Doubts = nil
		c.addDoubts(slices.Concat(unasked, test.Doubts), true)
		c.run.Doubts = append(c.run.Doubts, ofTarget...)
		return false
	}
	var shared []string
	for _, o := range asked {
		if o.Tally.Passes == 0 {
			shared = append(shared, o.ID)
		}
	}
	f := Finding{
		Rule: controlRule, Subject: "The control against baseline", Verdict: Warn, Evidence: describeEValue(test.EValue), Limit: "any drop warns",
		Message: fmt.Sprintf("The control %s has got worse too, so the provider or the data has changed", problem.Quote(c.run.Control)),
	}
	if len(shared) > 0 {
		f.Message += fmt.Sprintf(". Both fail %s, which is not this change's doing: %s", figure.Count(len(shared), "case"), problem.QuoteSome(shared))
	}
	c.add(f)
	return true
}

// warnIfUndecided is for a run that would ship with doubts left.
func (c *comparer) warnIfUndecided() {
	if !c.isUndecided || Worst(slices.Concat(c.run.Findings, c.findings)) == Fail {
		return
	}
	var ids []string
	calls := 0
	for _, doubt := range c.run.Doubts {
		ids = append(ids, doubt.ID)
		calls += doubt.Trials
	}
	if calls := c.run.Calls; calls.Failed > 0 {
		c.add(Finding{
			Rule: rerunsRule, Subject: "Cases in doubt", Verdict: Hold, Code: codeErrors, Evidence: fmt.Sprint(len(ids)), Limit: "none",
			Message: fmt.Sprintf("%s could not be settled (%s), since %s failed, as with %s; repeat the test once the cause is gone",
				figure.Count(len(ids), "case"), problem.QuoteSome(ids), figure.Count(calls.Failed, "further call"), quoteLong(calls.Failure)),
		})
		return
	}
	c.add(Finding{
		Rule: rerunsRule, Subject: "Cases in doubt", Verdict: Warn, Evidence: fmt.Sprint(len(ids)), Limit: "none",
		Message: fmt.Sprintf("Undecided: the reruns ended with %s in doubt: %s. It takes at least %s more to settle; raise --max-reruns or --max-cost",
			figure.Count(len(ids), "case"), problem.QuoteSome(ids), figure.Count(calls, "call")),
	})
}
