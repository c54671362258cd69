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
	for _, watch := range g.Regression {
		for _, f := range g.watch(watch) {
			g.add(watch.Line, f)
		}
	}
}

// watch compares a value with its baseline and, where that has moved, with the
// level that was last accepted.
func (g *gate) watch(w spec.Watch) []scoring.Finding {
	name := problem.Quote(w.Value)
	without := func(verdict scoring.Verdict, evidence, message string) []scoring.Finding {
		f := findingFor(w, "baseline")
		f.Verdict, f.Evidence, f.Message = verdict, evidence, message
		return []scoring.Finding{f}
	}
	r, isKnown := g.now[w.Value]
	now, lack := r.asNumber()
	switch known := g.memory.levelOf(w.Value); {
	case !isKnown:
		return without(scoring.Skipped, notMeasured, "No command ran, so there is no exit code")
	case lack != "":
		return without(scoring.Fail, notMeasured, name+" is watched, but "+lack)
	case g.accept:
		return without(scoring.Skipped, figure.Plain.Format(now)+", accepted", name+" is accepted at "+figure.Plain.Format(now))
	case g.baseline != nil:
		before, lack := g.baseline[w.Value].asNumber()
		if lack != "" {
			return without(scoring.Fail, notMeasured, "In the baseline, "+name+" "+lack)
		}
		return []scoring.Finding{compare(w, "baseline", before, now)}
	case known == nil:
		return without(scoring.Skipped, figure.Plain.Format(now)+", no baseline", name+" has no baseline yet")
	default:
		return g.compareWithLevel(w, known, now)
	}
}

func (g *gate) compareWithLevel(w spec.Watch, known *level, now float64) []scoring.Finding {
	baseline, accepted := typical(known.Recent), known.accepted(w)
	// It is a lone outlier if both the baseline and the last run would fail against it.
	if exceeds(w, now, baseline, w.Fail) && exceeds(w, now, known.Recent[len(known.Recent)-1], w.Fail) {
		g.result.Outliers = append(g.result.Outliers, w.Value)
		g.result.Warnings = append(g.result.Warnings, fmt.Sprintf("%s is %s where %s is usual: an outlier, which becomes the baseline only if later runs repeat it",
			problem.Quote(w.Value), figure.Plain.Format(now), figure.Plain.Format(baseline)))
	}
	findings := []scoring.Finding{compare(w, "baseline", baseline, now)}
	if exceeds(w, accepted, baseline, 0) {
		findings = append(findings, compare(w, "accepted level", accepted, now))
	}
	for i := range findings {
		if findings[i].Verdict != scoring.Pass {
			findings[i].Message += "; if that is intended, run with --accept"
		}
	}
	return findings
}

// exceeds reports whether now is worse than before by more than a fraction of before.
func exceeds(w spec.Watch, before, now, fraction float64) bool {
	if w.HigherIsWorse {
		return figure.Above(now, before+fraction*math.Abs(before))
	}
	return figure.Above(before-fraction*math.Abs(before), now)
}

func findingFor(w spec.Watch, reference string) scoring.Finding {
	verb := "falls"
	if w.HigherIsWorse {
		verb = "rises"
	}
	return scoring.Finding{
		Rule: "metrics.regression." + w.Value, Subject: problem.Quote(w.Value) + " against " + reference, Verdict: scoring.Pass,
		Limit: fmt.Sprintf("%s at most %s, fails past %s", verb, figure.Percent.Format(min(w.Warn, w.Fail)), figure.Percent.Format(w.Fail)),
	}
}

func compare(w spec.Watch, reference string, before, now float64) scoring.Finding {
	f := findingFor(w, reference)
	beforeText, nowText := figure.Plain.Apart(before, now)
	f.Evidence = beforeText + " → " + nowText
	f.Message = fmt.Sprintf("%s is %s, and its %s is %s", problem.Quote(w.Value), nowText, reference, beforeText)
	limit := w.Fail
	switch {
	case exceeds(w, before, now, w.Fail):
		f.Verdict = scoring.Fail
	case exceeds(w, before, now, w.Warn):
		f.Verdict, limit = scoring.Warn, w.Warn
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
