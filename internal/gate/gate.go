// Package gate decides whether a run is worse than its reference. It does no I/O and
// writes no prose: package history supplies the [Reference], and package wording puts
// the findings into words.
//
// docs/reference/statistics.md explains the method. Start with [Decide], whose steps are:
//
//   - Pair each case with the [Memory] of earlier runs, check by check (pair.go, track.go).
//   - Ask the model of package stats which changed, each alone (belief.go) and all together (together.go).
//   - Apply the limits on broken cases (cases.go), the pass rate (passrate.go), and latency,
//     cost and scores (shift.go). A reference with no cases has only totals (totals.go).
//   - Describe the comparison (describe.go, since.go), and ask for reruns (reruns.go).
//
// [Memory.Learn] takes the first two steps too, and knows nothing of verdicts.
package gate

import (
	"cmp"
	"slices"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A Decision is a run with what the gate made of it.
type Decision struct {
	// Run has its comparison and its doubts, and only the findings that need no reference.
	Run      *scoring.Evaluation
	Findings []Finding
	// Remarks never change the verdict.
	Remarks []Fact
}

// Decide sets a run beside a reference, which may be nil. It changes neither, so a run
// that was just scored and the same run read from a file get the same verdict.
func Decide(run *scoring.Evaluation, reference *Reference) Decision {
	g := newGate(run, cmp.Or(reference, &Reference{}))
	switch {
	case !g.reference.IsEmpty() || g.run.Control != "":
		g.compare()
		g.describe()
		g.planReruns()
	case reference != nil:
		g.add(Finding{Rule: baselineRule, Verdict: scoring.Warn, Fact: FirstRun{}})
	default:
		for _, rule := range g.optionalRules() {
			g.remark(NotApplied{Rule: rule})
		}
	}
	if g.reference.Accepts {
		g.acceptRun()
	}
	g.run.Warnings = append(slices.Clip(g.run.Warnings), g.reference.Warnings...)
	return Decision{Run: g.run, Findings: g.findings, Remarks: g.remarks}
}

// A gate is one decision in the making.
type gate struct {
	run       *scoring.Evaluation
	reference *Reference
	memory    *Memory
	limits    *scoring.Tolerances
	params    *stats.Params

	cases   []*pairedCase
	units   []*unit
	removed []*Case
	// filteredOut has the levels of the cases that a filter left out, which still show how the suite flakes.
	filteredOut []stats.Tally
	// hasRecords says that the memory knows some cases.
	hasRecords bool
	// hasUntouched says that every trial of some case was a replay.
	hasUntouched bool
	// isAgainstControl says that the control's answers stand in for the record, where it has any.
	isAgainstControl bool

	noise          noise
	models, refits [len(directions)]*stats.Model
	// drops has the rule of the whole suite, and then those of tags.
	drops []*dropRule
	suite *dropRule

	findings []Finding
	remarks  []Fact
	// requested has the run's doubts without their trials, so that each is raised once.
	requested map[scoring.Doubt]bool
}

func newGate(run *scoring.Evaluation, reference *Reference) *gate {
	g := &gate{run: new(*run), reference: reference, memory: cmp.Or(reference.Memory, &Memory{}),
		limits: run.Tolerances, requested: map[scoring.Doubt]bool{}}
	g.params, g.hasRecords = g.memory.params(), g.memory.hasRecords()
	g.run.Comparison, g.run.Doubts, g.run.Accepted = nil, nil, false
	if g.limits == nil { // An early release did not store them.
		g.limits = &scoring.Tolerances{AllowedRegression: spec.Default().Global.AllowedRegression, ListsCases: true}
	}
	// A stored run has the findings of an earlier decision.
	own := append(g.optionalRules(), baselineRule, acceptRule, passRateRule, brokenRule, rerunsRule, controlRule)
	g.run.Findings = without(run.Findings, func(f scoring.Finding) bool { return slices.Contains(own, f.Rule) })
	return g
}

func (g *gate) add(f Finding) { g.findings = append(g.findings, f) }

func (g *gate) remark(fact Fact) { g.remarks = append(g.remarks, fact) }

// fails reports whether a finding so far fails the run.
func (g *gate) fails() bool {
	return scoring.Worst(g.run.Findings) == scoring.Fail ||
		slices.ContainsFunc(g.findings, func(f Finding) bool { return f.Verdict == scoring.Fail })
}

// weigh forms the beliefs about each case, against the history, or else against the control.
func (g *gate) weigh() {
	g.pair()
	g.hasUntouched = g.hasCase(func(c *pairedCase) bool { return c.IsUntouched() })
	g.applyAcceptances()
	if g.run.Control != "" && !g.hasRecords {
		g.useControl()
	}
	g.infer()
}

// compare applies every rule, in the order of a report.
func (g *gate) compare() {
	g.weigh()
	if g.isAgainstControl {
		g.requireLiveControl()
	} else if g.run.Control != "" && g.askControl() {
		g.useControl()
		g.infer()
	}
	g.limitBrokenCases()
	g.pointOutChanges()
	for _, drop := range g.drops {
		g.limitDrop(drop)
	}
	for _, s := range g.series() {
		g.limitSeries(s)
	}
	if slices.ContainsFunc(g.findings, func(f Finding) bool { return f.Code == scoring.CodeErrors }) {
		// A run that errors hold names their cases with their causes.
		g.findings = slices.DeleteFunc(g.findings, func(f Finding) bool {
			cases, isList := f.Fact.(Cases)
			return isList && cases.Kind == Unanswered
		})
	}
}

// optionalRules names the rules that the spec asks for beside the pass rate's.
func (g *gate) optionalRules() (rules []string) {
	for _, s := range g.series() {
		if s.Rule != "" {
			rules = append(rules, s.Rule)
		}
	}
	if g.limits.MaxBrokenCases != nil {
		rules = append(rules, brokenRule)
	}
	for _, tag := range g.limits.Tags {
		rules = append(rules, tagDropRule(tag.Tag))
	}
	return rules
}

// alpha is the share of unchanged runs that a rule may block, by Bonferroni's correction.
// Cases are named by it even where the plain limits decide.
func (g *gate) alpha(rule string) float64 {
	budget := 1 - cmp.Or(g.noise.confidence, g.params.Confidence)
	switch {
	case rule == passRateRule && g.reference.isReport() && !g.noise.hasReruns:
		return budget * (1 - g.params.OthersShare)
	case rule == passRateRule:
		return budget * g.params.PassRateShare
	}
	return budget * g.params.OthersShare / float64(len(g.optionalRules()))
}

// verdictBy weighs a figure that is over its limit.
func (g *gate) verdictBy(test Test) scoring.Verdict {
	switch {
	case test.IsSignificant():
		return scoring.Fail
	case test.PValue <= g.params.Suggestive*test.Alpha:
		return scoring.Warn
	}
	return scoring.Pass
}
