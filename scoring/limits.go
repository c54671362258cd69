package scoring

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/argate/argate/internal/check/series"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
)

// This file has the rules on a run's figures that need no baseline.

const notMeasured = "not measured"

// A bound is the side from which a limit holds a figure, with its words.
type bound struct {
	// worse is the sign of a change for the worse.
	worse                  float64
	prefix, within, beyond string
}

var (
	floor   = bound{-1, "at least ", "which meets the minimum", "below the minimum"}
	ceiling = bound{1, "at most ", "within the cap", "above the cap"}
)

func (b bound) isBroken(value, limit float64) bool { return figure.IsWorse(b.worse, value, limit, 0) }

// judge returns a finding that passes or fails.
func (b bound) judge(rule, subject string, unit figure.Unit, value, limit float64) Finding {
	verdict, standing := Pass, b.within
	if b.isBroken(value, limit) {
		verdict, standing = Fail, b.beyond
	}
	valueText, limitText := unit.Apart(value, limit)
	return Finding{
		Rule: rule, Subject: subject, Verdict: verdict, Evidence: valueText, Limit: b.prefix + limitText,
		Message: fmt.Sprintf("%s is %s, %s of %s", subject, valueText, standing, limitText),
	}
}

// unmeasured fails a limit that has no data.
func unmeasured(rule, subject, limit, message string) Finding {
	return Finding{Rule: rule, Subject: subject, Verdict: Fail, Evidence: notMeasured, Limit: limit, Message: message}
}

func allSetAside(rule, subject string) Finding {
	return Finding{
		Rule: rule, Subject: subject, Verdict: Skipped, Evidence: notMeasured, Limit: "none",
		Message: subject + " is not judged, as all its cases are set aside",
	}
}

// limitRates applies the rules on which cases passed.
func (s *Scorer) limitRates(run *Evaluation, tags map[string]caseGroup) []Finding {
	all := groupOf(run.Cases)
	findings := []Finding{minimumRate("global.minimum_pass_rate", "Pass rate", all, s.spec.Global.MinimumPassRate)}
	if len(all.gated()) == 0 {
		findings = append(findings, Finding{
			Rule: "quarantine", Subject: "Cases that gate", Verdict: Warn, Evidence: "0", Limit: "at least 1",
			Message: "Every case is in quarantine, so the gate checks nothing",
		})
	}
	findings = append(findings, requireCriticalCases(all)...)
	for _, limits := range s.spec.Tags {
		isFilteredOut := !run.Filter.IsZero() && tags[limits.Tag] == nil
		if limits.MinimumPassRate != nil && !isFilteredOut {
			f := minimumTagRate(tags, limits.Tag, *limits.MinimumPassRate)
			f.Place = Place{File: s.spec.File, Line: limits.Line}
			findings = append(findings, f)
		}
	}
	return findings
}

func minimumRate(rule, subject string, all caseGroup, minimum float64) Finding {
	cases := all.gated()
	if len(cases) == 0 {
		return allSetAside(rule, subject)
	}
	if len(cases) < len(all) {
		subject += " outside quarantine"
	}
	f := floor.judge(rule, subject, figure.Percent, cases.rate((*Outcome).passShare), minimum)
	if f.Verdict == Fail && !floor.isBroken(cases.rate((*Outcome).bestShare), minimum) {
		f.holdForErrors()
	}
	return f
}

func minimumTagRate(tags map[string]caseGroup, tag string, minimum float64) Finding {
	rule, subject := "tags."+tag+".minimum_pass_rate", "Pass rate of tag "+problem.Quote(tag)
	if tags[tag] != nil {
		return minimumRate(rule, subject, tags[tag], minimum)
	}
	message := subject + " has a minimum, but no case has that tag"
	if meant := problem.Closest(tag, sortedKeys(tags)); meant != "" {
		message += "; did you mean " + problem.Quote(meant) + "?"
	}
	return unmeasured(rule, subject, floor.prefix+figure.Percent.Format(minimum), message)
}

func requireCriticalCases(cases caseGroup) []Finding {
	total, isAnyWrong := 0, false
	var failing []string
	for _, c := range cases {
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
		return nil
	}
	f := Finding{
		Rule: "critical", Subject: "Critical cases", Verdict: Pass, Limit: "all pass",
		Evidence: fmt.Sprintf("%d of %d passed", total-len(failing), total), Message: "Every critical case passed",
	}
	if len(failing) > 0 {
		f.Verdict = Fail
		f.Message = figure.Count(len(failing), "critical case") + " did not pass: " + problem.QuoteSome(failing)
		if !isAnyWrong {
			f.holdForErrors()
		}
	}
	return []Finding{f}
}

// couldPass reports whether the case would pass if its unanswered trials did.
func (o *Outcome) couldPass() bool {
	return !figure.Above(*cmp.Or(o.Spec.MinPassShare, new(1.0)), o.bestShare())
}

// limitFigures applies the caps on each series, and on the judge's calls.
func (s *Scorer) limitFigures(run *Evaluation) (findings []Finding) {
	for i, limit := range series.MeanCaps(&s.spec.Global) {
		measure, values := series.All[i], slices.Concat(s.measured[i], s.recorded[i])
		if limit != nil {
			findings = append(findings, capFigure(run, "avg", "Average", measure, mean(values), *limit))
		}
		if limit := s.spec.Global.MaxP95LatencyMS; i == series.Latency && limit != nil {
			findings = append(findings, capFigure(run, "p95", "p95", measure, p95(values), *limit))
		}
	}
	// A run that was not fully judged is held, since which trials were left out is a matter of chance.
	if usage := run.Judge; usage != nil && usage.OverBudget > 0 {
		findings = append(findings, Finding{
			Rule: "judge.max_calls", Subject: "Judge calls", Verdict: Hold,
			Evidence: fmt.Sprint(usage.Calls+usage.OverBudget, " needed"), Limit: fmt.Sprint("at most ", usage.Calls),
			Message: "The judge's budget ran out with " + figure.Count(usage.OverBudget, "question") +
				" left; raise judge.max_calls, or run again to go on from the cache",
		})
	}
	return findings
}

// capFigure caps one statistic of a series. key and label name the statistic.
func capFigure(run *Evaluation, key, label string, s series.Series, value *float64, limit float64) Finding {
	rule, subject := "global.max_"+key+"_"+s.Name, label+" "+s.Label
	if value != nil {
		return ceiling.judge(rule, subject, s.Unit, *value, limit)
	}
	f := unmeasured(rule, subject, ceiling.prefix+s.Unit.Format(limit),
		fmt.Sprintf("%s is capped at %s, but no result has %s", subject, s.Unit.Format(limit), s.Needs))
	if run.hasNoAnswer() {
		f.holdForErrors()
	}
	return f
}
