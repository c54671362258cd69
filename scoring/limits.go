package scoring

import (
	"fmt"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

const notMeasured = "not measured"

// A limiter applies the rules that need no baseline, and gathers a finding from each.
type limiter struct {
	spec     *spec.Spec
	run      *Evaluation
	tags     map[string]*caseGroup
	findings []Finding
}

func (l *limiter) add(f Finding) { l.findings = append(l.findings, f) }

func (l *limiter) apply() []Finding {
	l.add(minimumRate("global.minimum_pass_rate", "Pass rate", groupOf(l.run.Cases), l.spec.Global.MinimumPassRate))
	if len(groupOf(l.run.Cases).gated().cases) == 0 {
		l.add(Finding{
			Rule: "quarantine", Subject: "Cases that gate", Verdict: Warn, Evidence: "0", Limit: "at least 1",
			Message: "Every case is in quarantine, so the gate checks nothing",
		})
	}
	l.requireCriticalCases()
	for _, limits := range l.spec.Tags {
		isFilteredOut := !l.run.Filter.IsZero() && l.tags[limits.Tag] == nil
		if limits.MinimumPassRate != nil && !isFilteredOut {
			l.requireTagRate(limits)
		}
	}
	for i := range allSeries {
		s := &allSeries[i]
		l.capFigure("global.max_avg_"+s.name, "Average "+s.label, s, *s.inSummary(&l.run.Summary), s.meanCap(&l.spec.Global))
		if i == latency {
			l.capFigure("global.max_p95_latency_ms", "p95 latency", s, l.run.Summary.Unrounded.P95LatencyMS, l.spec.Global.MaxP95LatencyMS)
		}
	}
	l.limitJudge()
	return l.findings
}

// limitJudge holds a run that was not fully judged, since which trials were
// left out is a matter of chance.
func (l *limiter) limitJudge() {
	usage := l.run.Judge
	if usage == nil || usage.OverBudget == 0 {
		return
	}
	l.add(Finding{
		Rule: "judge.max_calls", Subject: "Judge calls", Verdict: Hold,
		Evidence: fmt.Sprint(usage.Calls+usage.OverBudget, " needed"), Limit: fmt.Sprint("at most ", usage.Calls),
		Message: fmt.Sprintf("The judge's budget ran out with %s left; raise judge.max_calls, or run again to go on from the cache",
			figure.Count(usage.OverBudget, "question")),
	})
}

func minimumRate(rule, subject string, all *caseGroup, minimum float64) Finding {
	cases := all.gated()
	if len(cases.cases) == 0 {
		return allSetAside(rule, subject)
	}
	if len(cases.cases) < len(all.cases) {
		subject += " outside quarantine"
	}
	rateText, minimumText := figure.Percent.Apart(cases.passRate(), minimum)
	f := Finding{Rule: rule, Subject: subject, Verdict: Pass, Evidence: rateText, Limit: "at least " + minimumText}
	f.Message = fmt.Sprintf("%s is %s, which meets the minimum of %s", subject, rateText, minimumText)
	if !figure.Above(minimum, cases.passRate()) {
		return f
	}
	f.Verdict = Fail
	f.Message = fmt.Sprintf("%s is %s, below the minimum of %s", subject, rateText, minimumText)
	if !figure.Above(minimum, cases.bestRate()) {
		f.holdForErrors()
	}
	return f
}

func (l *limiter) requireTagRate(limits spec.TagLimits) {
	rule, subject := "tags."+limits.Tag+".minimum_pass_rate", "Pass rate of tag "+problem.Quote(limits.Tag)
	var f Finding
	if group := l.tags[limits.Tag]; group != nil {
		f = minimumRate(rule, subject, group, *limits.MinimumPassRate)
	} else {
		f = Finding{
			Rule: rule, Subject: subject, Verdict: Fail, Evidence: notMeasured, Limit: "at least " + figure.Percent.Format(*limits.MinimumPassRate),
			Message: subject + " has a minimum, but no case has that tag",
		}
		if meant := problem.Closest(limits.Tag, sortedKeys(l.tags)); meant != "" {
			f.Message += "; did you mean " + problem.Quote(meant) + "?"
		}
	}
	f.Place = Place{File: l.spec.File, Line: limits.Line}
	l.add(f)
}

func (l *limiter) requireCriticalCases() {
	total, isAnyWrong := 0, false
	var failing []string
	for i := range l.run.Cases {
		c := &l.run.Cases[i]
		if !c.Critical {
			continue
		}
		total++
		failedRerun := c.Reruns != nil && c.Reruns.Passes < c.Reruns.Trials && c.Spec.MinPassShare == nil
		if !c.Passed || failedRerun {
			failing = append(failing, c.ID)
			isAnyWrong = isAnyWrong || failedRerun || !c.couldPass()
		}
	}
	if total == 0 {
		return
	}
	f := Finding{
		Rule: "critical", Subject: "Critical cases", Verdict: Pass, Limit: "all pass",
		Evidence: fmt.Sprintf("%d of %d passed", total-len(failing), total), Message: "Every critical case passed",
	}
	if len(failing) > 0 {
		f.Verdict = Fail
		f.Message = fmt.Sprintf("%s did not pass: %s", figure.Count(len(failing), "critical case"), problem.QuoteSome(failing))
		if !isAnyWrong {
			f.holdForErrors()
		}
	}
	l.add(f)
}

// couldPass reports whether the case would pass if its unanswered trials did.
func (o *Outcome) couldPass() bool {
	needed := 1.0
	if o.Spec.MinPassShare != nil {
		needed = *o.Spec.MinPassShare
	}
	return !figure.Above(needed, o.bestShare())
}

func (l *limiter) capFigure(rule, subject string, s *series, value, limit *float64) {
	if limit == nil {
		return
	}
	f := Finding{Rule: rule, Subject: subject, Verdict: Fail}
	if value == nil {
		f.Evidence, f.Limit = notMeasured, "at most "+s.unit.Format(*limit)
		f.Message = fmt.Sprintf("%s is capped at %s, but no result has %s", subject, s.unit.Format(*limit), s.needs)
		if l.run.hasNoAnswer() {
			f.holdForErrors()
		}
		l.add(f)
		return
	}
	valueText, limitText := s.unit.Apart(*value, *limit)
	f.Evidence, f.Limit = valueText, "at most "+limitText
	f.Message = fmt.Sprintf("%s is %s, above the cap of %s", subject, valueText, limitText)
	if !figure.Above(*value, *limit) {
		f.Verdict, f.Message = Pass, fmt.Sprintf("%s is %s, within the cap of %s", subject, valueText, limitText)
	}
	l.add(f)
}

func allSetAside(rule, subject string) Finding {
	return Finding{
		Rule: rule, Subject: subject, Verdict: Skipped, Evidence: notMeasured, Limit: "none",
		Message: subject + " is not judged, as all its cases are set aside",
	}
}
