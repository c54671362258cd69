// Package metrics gates a JSON file of measurements in three tiers: stability,
// bands and regression.
package metrics

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A gate decides one run. It does no I/O.
type gate struct {
	*spec.Metrics
	specFile string
	now      readings
	// failure says why a command left no measurements.
	failure string
	// baseline is nil unless one was named; the levels in memory then serve.
	baseline readings
	// memory is nil without a ledger. Deciding updates it.
	memory *memory
	accept bool

	result Result
}

const notMeasured = "not measured"

func (g *gate) decide() *Result {
	r := &g.result
	r.Tiers = Tiers{Bands: scoring.Skipped, Regression: scoring.Skipped}
	if r.Tiers.Stability = g.tier(g.checkStability); r.Tiers.Stability == scoring.Fail {
		for _, name := range []string{"bands", "regression"} {
			r.Findings = append(r.Findings, scoring.Finding{
				Rule: "metrics." + name, Subject: strings.ToUpper(name[:1]) + name[1:], Verdict: scoring.Skipped,
				Evidence: notMeasured, Limit: "a stable run", Message: "The " + name +
					" tier is skipped, since the run was not stable",
			})
		}
	} else {
		r.Tiers.Bands = g.tier(g.checkBands)
		r.Tiers.Regression = g.tier(g.checkRegression)
	}
	if r.Tiers == (Tiers{scoring.Skipped, scoring.Skipped, scoring.Skipped}) && g.memory == nil {
		g.add(0, scoring.Finding{
			Rule: "metrics", Subject: "Rules applied", Verdict: scoring.Warn, Evidence: "none", Limit: "at least 1",
			Message: "No rule could be applied, so nothing was checked",
		})
	}
	r.Verdict = scoring.Worst(r.Findings)
	r.Accepted = g.accept && r.Verdict.Ships()
	if g.accept && !r.Accepted {
		r.Warnings = append(r.Warnings, "the run was not accepted: --accept waives only the regression tier")
	}
	if g.memory != nil && r.Verdict.Ships() {
		g.memory.learn(g.Regression, g.now, r.Accepted)
	}
	return r
}

// tier returns the verdict of the findings that check adds.
func (g *gate) tier(check func()) scoring.Verdict {
	first := len(g.result.Findings)
	check()
	added := g.result.Findings[first:]
	if !slices.ContainsFunc(added, func(f scoring.Finding) bool { return f.Verdict != scoring.Skipped }) {
		return scoring.Skipped
	}
	return scoring.Worst(added)
}

func (g *gate) add(line int, f scoring.Finding) {
	if line > 0 {
		f.Place = scoring.Place{File: g.specFile, Line: line}
	}
	g.result.Findings = append(g.result.Findings, f)
}

func (g *gate) checkStability() {
	limits := g.Stability
	_, ran := g.now[spec.ExitCodeValue]
	if ran && !slices.ContainsFunc(limits, func(l spec.MetricLimit) bool { return l.Value == spec.ExitCodeValue }) {
		limits = append([]spec.MetricLimit{{Value: spec.ExitCodeValue, Min: new(0.0), Max: new(0.0)}}, limits...)
	}
	if g.failure != "" {
		g.add(0, scoring.Finding{
			Rule: "metrics.command", Subject: "Measurements", Verdict: scoring.Fail, Evidence: notMeasured,
			Limit: "written by the command", Message: g.failure,
		})
		return
	}
	for _, limit := range limits {
		c := g.check(limit)
		g.add(limit.Line, scoring.Finding{
			Rule: "metrics.stability." + limit.Value, Subject: "Stability of " + problem.Quote(limit.Value),
			Verdict: c.verdict, Evidence: c.value, Limit: c.limit, Message: c.message,
		})
	}
}

// A check is one limit applied to its value.
type check struct {
	verdict               scoring.Verdict
	value, limit, message string
}

func (g *gate) check(limit spec.MetricLimit) check {
	name := problem.Quote(limit.Value)
	r, isKnown := g.now[limit.Value]
	number, lack := r.asNumber()
	c := check{verdict: scoring.Fail, value: notMeasured, limit: describe(limit)}
	holds := false
	switch {
	case !isKnown:
		c.verdict, c.message = scoring.Skipped, "No command ran, so there is no exit code"
		return c
	case limit.Equals != nil && r.truth != nil:
		c.value, holds = fmt.Sprint(*r.truth), *r.truth == *limit.Equals
	case limit.Equals != nil && r.number != nil:
		c.value = figure.Plain.Format(number)
	case lack != "":
		c.message = fmt.Sprintf("%s %s, and should be %s", name, lack, c.limit)
		return c
	default:
		c.value, _ = figure.Plain.Apart(number, nearest(limit, number))
		holds = (limit.Min == nil || !figure.Above(*limit.Min, number)) &&
			(limit.Max == nil || !figure.Above(number, *limit.Max))
	}
	if r.isDefault {
		c.value += " (its default)"
	}
	if c.message = fmt.Sprintf("%s is %s, and should be %s", name, c.value, c.limit); holds {
		c.verdict, c.message = scoring.Pass, fmt.Sprintf("%s is %s", name, c.value)
	}
	return c
}

// nearest returns the end of a range that a number must be told apart from.
func nearest(limit spec.MetricLimit, number float64) float64 {
	if limit.Min == nil || limit.Max != nil && *limit.Max-number < number-*limit.Min {
		return *limit.Max
	}
	return *limit.Min
}

func describe(limit spec.MetricLimit) string {
	switch {
	case limit.Equals != nil:
		return fmt.Sprint(*limit.Equals)
	case limit.Max == nil:
		return "at least " + exact(*limit.Min)
	case limit.Min == nil:
		return "at most " + exact(*limit.Max)
	case *limit.Min == *limit.Max:
		return exact(*limit.Min)
	}
	return exact(*limit.Min) + " to " + exact(*limit.Max)
}

func exact(number float64) string { return jq.Show(number) }
