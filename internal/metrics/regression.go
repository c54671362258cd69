package metrics

import (
	"fmt"
	"math"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

func (g *gate) checkRegression() {
	for _, r := range g.Regression {
		for _, f := range g.applyLimit(r) {
			g.add(r.Line, f)
		}
	}
}

// applyLimit compares a value with its baseline and, where that has moved, with the
// level that was last accepted.
func (g *gate) applyLimit(r spec.RegressionLimit) []scoring.Finding {
	name := problem.Quote(r.Value)
	without := func(verdict scoring.Verdict, evidence, message string) []scoring.Finding {
		f := findingFor(r, "baseline")
		f.Verdict, f.Evidence, f.Message = verdict, evidence, message
		return []scoring.Finding{f}
	}
	read, isKnown := g.now[r.Value]
	now, lack := read.asNumber()
	switch known := g.memory.levelOf(r.Value); {
	case !isKnown:
		return without(scoring.Skipped, notMeasured, "No command ran, so there is no exit code")
	case lack != "":
		return without(scoring.Fail, notMeasured, name+" has a regression limit, but "+lack)
	case g.accept:
		return without(scoring.Skipped, figure.Plain.Format(now)+", accepted",
			name+" is accepted at "+figure.Plain.Format(now))
	case g.baseline != nil:
		before, lack := g.baseline[r.Value].asNumber()
		if lack != "" {
			return without(scoring.Fail, notMeasured, "In the baseline, "+name+" "+lack)
		}
		return []scoring.Finding{compare(r, "baseline", before, now)}
	case known == nil:
		return without(scoring.Skipped, figure.Plain.Format(now)+", no baseline", name+" has no baseline yet")
	default:
		return g.compareWithLevel(r, known, now)
	}
}

func (g *gate) compareWithLevel(r spec.RegressionLimit, known *level, now float64) []scoring.Finding {
	baseline, accepted := median(known.Recent), known.accepted(r)
	// It is a lone outlier if both the baseline and the last run would fail against it.
	if exceeds(r, now, baseline, r.Fail) && exceeds(r, now, known.Recent[len(known.Recent)-1], r.Fail) {
		g.result.Outliers = append(g.result.Outliers, r.Value)
		g.result.Warnings = append(g.result.Warnings, fmt.Sprintf("%s is %s where %s is usual: an outlier, "+
			"which becomes the baseline only if later runs repeat it",
			problem.Quote(r.Value), figure.Plain.Format(now), figure.Plain.Format(baseline)))
	}
	findings := []scoring.Finding{compare(r, "baseline", baseline, now)}
	if exceeds(r, accepted, baseline, 0) {
		findings = append(findings, compare(r, "accepted level", accepted, now))
	}
	for i := range findings {
		if findings[i].Verdict != scoring.Pass {
			findings[i].Message += "; if that is intended, run with --accept"
		}
	}
	return findings
}

// exceeds reports whether now is worse than before by more than a fraction of before.
func exceeds(r spec.RegressionLimit, before, now, fraction float64) bool {
	sign := -1.0
	if r.HigherIsWorse {
		sign = 1
	}
	return figure.IsWorse(sign, now, before, fraction*math.Abs(before))
}

func findingFor(r spec.RegressionLimit, reference string) scoring.Finding {
	verb := "falls"
	if r.HigherIsWorse {
		verb = "rises"
	}
	return scoring.Finding{
		Rule: "metrics.regression." + r.Value, Subject: problem.Quote(r.Value) + " against " + reference,
		Verdict: scoring.Pass,
		Limit: fmt.Sprintf("%s at most %s, fails past %s", verb, figure.Percent.Format(min(r.Warn, r.Fail)),
			figure.Percent.Format(r.Fail)),
	}
}

func compare(r spec.RegressionLimit, reference string, before, now float64) scoring.Finding {
	f := findingFor(r, reference)
	beforeText, nowText := figure.Plain.Apart(before, now)
	f.Evidence = beforeText + " → " + nowText
	f.Message = fmt.Sprintf("%s is %s, and its %s is %s", problem.Quote(r.Value), nowText, reference, beforeText)
	limit := r.Fail
	switch {
	case exceeds(r, before, now, r.Fail):
		f.Verdict = scoring.Fail
	case exceeds(r, before, now, r.Warn):
		f.Verdict, limit = scoring.Warn, r.Warn
	default:
		return f
	}
	if before == 0 {
		f.Message += ", from which any worsening is over the limit"
		return f
	}
	worse, limitText := figure.Percent.Apart(math.Abs((now-before)/before), limit)
	f.Message += fmt.Sprintf(": %s worse, over the limit of %s", worse, limitText)
	return f
}
