package scoring

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argate/argate/internal/history/memory"
	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/figure"
)

// Compare sets a run beside a baseline, which may be nil, and decides the gate.
// It needs nothing else and changes neither, so a run that was just scored and
// the same run read from a file get the same verdict. The findings of any
// earlier comparison are replaced.
func Compare(run *Evaluation, baseline *Baseline) *Evaluation {
	e := *run
	e.Findings = slices.DeleteFunc(slices.Clone(run.Findings), isFromComparing)
	e.Comparison, e.Doubts, e.Accepted = nil, nil, false

	c := comparer{run: &e, tolerances: e.tolerances(), baseline: baseline, kind: baseline.kind()}
	c.compare()
	isAccepting := baseline != nil && baseline.Superseded
	if isAccepting {
		waive(c.findings)
	}
	e.Findings = append(e.Findings, c.findings...)
	e.Findings = append(e.Findings, explainErrors(&e)...)
	e.Warnings = orEmpty(slices.Concat(e.Warnings, c.warnings))
	e.decide()
	if isAccepting {
		e.accept()
	}
	return &e
}

func isFromComparing(f Finding) bool {
	for _, s := range drifting {
		if f.Rule == s.drift.rule {
			return true
		}
	}
	if strings.HasPrefix(f.Rule, "scores.") && strings.HasSuffix(f.Subject, againstBaseline) {
		return true
	}
	return slices.Contains([]string{baselineRule, acceptRule, brokenRule, rerunsRule, controlRule}, f.Rule) || isDropRule(f.Rule) || f.Code == codeErrorCauses
}

// decide sets the verdict from the findings.
func (e *Evaluation) decide() {
	e.Verdict = Worst(e.Findings)
	e.Summary.GatePassed, e.Summary.GateReasons = e.Verdict.Ships(), nil
	if e.Verdict.Ships() {
		e.Summary.GateReasons = []string{"Gate passed"}
	}
	for _, verdict := range []Verdict{Fail, Hold, Warn} {
		for _, f := range e.Findings {
			if f.Verdict == verdict {
				e.Summary.GateReasons = append(e.Summary.GateReasons, f.Message)
			}
		}
	}
}

// A comparer applies the rules that need a baseline, and gathers a finding from each.
type comparer struct {
	run        *Evaluation
	tolerances *Tolerances
	baseline   *Baseline
	kind       baselineKind
	tags       map[string]*caseGroup
	// totals is baseline, less the cases that are set aside.
	totals *Baseline

	// answered compares the trials that have an answer. withErrors takes the
	// others as failed, and is nil when there are none.
	answered, withErrors *memory.Comparison

	// tested is what the rules on the pass rate go by: answered, or else a comparison with the control.
	tested *memory.Comparison
	// whole is the sequential test of all the cases.
	whole       memory.Test
	isDoubted   map[Doubt]bool
	isUndecided bool

	findings []Finding
	warnings []string
}

func (c *comparer) add(f Finding) { c.findings = append(c.findings, f) }

func (c *comparer) compare() {
	if c.baseline != nil {
		c.warnings = slices.Clone(c.baseline.Warnings)
	}
	hasBaseline := c.kind != noBaseline && c.kind != emptyHistory
	if !hasBaseline && c.run.Control == "" {
		c.explainNoBaseline()
		return
	}
	if !hasBaseline {
		c.baseline = &Baseline{}
		c.totals = c.baseline
	}
	c.run.Cases = slices.Clone(c.run.Cases) // Each gets its Before.
	known := c.baseline.memory()
	c.applyAcceptances(known)
	c.answered = known.Compare(compared(c.run.Cases, observe(c.run.Cases)))
	c.tested = c.answered
	if c.run.hasUnanswered() {
		c.withErrors = known.Compare(compared(c.run.Cases, observeErrorsAsFailures(c.run.Cases)))
	}
	c.tags = groupByTag(c.run.Cases)
	if hasBaseline {
		c.narrow()
	}
	drops := c.judgePassRates(known)
	c.run.Comparison = c.describe(known)
	c.limitBrokenCases(drops)
	c.pointOutChanges(known)
	c.findings = append(c.findings, drops...)
	for _, w := range c.tolerances.watches(c.run.Cases) {
		if hasBaseline {
			c.compareSeries(w, known)
		} else if w.rule != "" {
			c.warnings = append(c.warnings, w.rule+" is not applied: the control is asked too little to show it; pass --baseline")
		}
	}
	c.warnIfUndecided()
}

func (c *comparer) explainNoBaseline() {
	if c.kind == emptyHistory {
		c.add(Finding{
			Rule: baselineRule, Subject: "Baseline", Verdict: Warn, Evidence: "first run", Limit: "an earlier run",
			Message: "The history has no run to compare with yet, so nothing was compared",
		})
		return
	}
	for _, rule := range c.tolerances.optionalRules() {
		c.warnings = append(c.warnings, rule+" is not applied without a baseline; pass --baseline")
	}
}

// judgePassRates applies the rules on drops, and labels the cases. A control
// stands in for a baseline that has no cases, or that it has fallen below too.
func (c *comparer) judgePassRates(known *memory.Memory) []Finding {
	hasControl := c.run.Control != ""
	if hasControl && !c.hasCases() {
		c.useControl()
	}
	drops := c.limitDrops()
	isWorse := c.whole.IsSignificant || Worst(drops) == Fail
	if hasControl && c.hasCases() && isWorse && c.askControl(known) {
		c.useControl()
		drops = c.limitDrops()
	}
	// Whether the run regressed decides how readily its cases are called broken.
	c.tested.Label(c.run.labelRule(drops))
	return drops
}

// narrow holds a filtered run only to the totals of the cases that it has.
func (c *comparer) narrow() {
	c.totals = c.baseline
	if !c.run.Filter.IsZero() {
		c.answered.Removed = nil
		if narrowed := c.baseline.narrowed(c.run.Cases); narrowed != nil {
			c.baseline, c.totals = narrowed, narrowed
		} else {
			c.warnings = append(c.warnings, "the baseline has none of the filtered cases, so they are compared with its totals")
		}
	}
	if slices.ContainsFunc(c.run.Cases, func(o Outcome) bool { return o.isSetAside() }) {
		rest := slices.DeleteFunc(slices.Clone(c.run.Cases), func(o Outcome) bool { return o.isSetAside() })
		c.totals = cmp.Or(c.baseline.narrowed(rest), c.totals)
	}
}

func (c *comparer) hasCases() bool { return c.kind == reportOfCases || c.kind == historyOfCases }

// describe lists each case under what became of it, and fills in its Before.
func (c *comparer) describe(known *memory.Memory) *Comparison {
	figures := &c.run.Summary.Unrounded
	described := &Comparison{
		BaselineRuns: max(c.baseline.Runs, 1),
		Broken:       []string{}, Fixed: []string{}, Flaky: []string{}, New: []string{}, Removed: []string{}, Changed: []string{},
		PassRate: Change{Before: c.baseline.PassRate, After: figures.PassRate},
		Tags:     tagChanges(c.baseline.TagPassRates, c.tags),
	}
	for _, s := range drifting {
		*s.drift.inComparison(described) = changeOf(*s.drift.inFigures(&c.baseline.Figures), *s.drift.inFigures(figures))
	}
	if !c.hasCases() && c.tested != c.answered {
		// The control's own pass rate is not measured, so it is estimated.
		described.BaselineRuns, described.PassRate.Before = 0, figures.PassRate
		if c.whole.IsSignificant {
			described.PassRate.Before = min(1, figures.PassRate+c.whole.Loss)
		}
	} else if !c.hasCases() {
		return described
	}
	for i := range c.tested.Changes {
		change, now := &c.tested.Changes[i], &c.run.Cases[i]
		if list := described.listFor(change); list != nil {
			*list = append(*list, now.ID)
		}
		now.Before = beforeOf(known, change.Known, now)
	}
	recallWholes(c.run.Cases, c.baseline.Wholes)
	for _, removed := range c.answered.Removed {
		described.Removed = append(described.Removed, removed.ID)
	}
	if whole := c.answered.Sample(nil); whole.Cases > 0 {
		described.Evidence = &Evidence{
			ComparedCases: whole.Cases, PassRate: Change{whole.Before, whole.After}, PValue: stats.Drop(whole.Pairs), EValue: c.whole.EValue,
		}
	}
	return described
}

func (c *Comparison) listFor(change *memory.Change) *[]string {
	switch {
	case change.Known == nil:
		return &c.New
	case change.Standing == memory.Broken:
		return &c.Broken
	case change.Edit != memory.Unedited:
		return &c.Changed
	case change.Standing == memory.Fixed:
		return &c.Fixed
	case change.Standing == memory.Flaky:
		return &c.Flaky
	}
	return nil
}

// beforeOf is nil for a case that is new, or that passed every trial on both sides.
func beforeOf(m *memory.Memory, known *memory.Case, now *Outcome) *Before {
	if known == nil {
		return nil
	}
	level, _ := m.Level(known)
	if level.Trials == 0 || level.Failures() == 0 && now.passShare() == 1 {
		return nil
	}
	return &Before{Trials: level.Trials, Passes: level.Passes, Excerpt: known.Answer, ExcerptPassed: known.AnswerPassed, Broken: known.Standing() == memory.Broken}
}

func tagChanges(before map[string]float64, now map[string]*caseGroup) []TagChange {
	changes := []TagChange{}
	for tag, group := range now {
		if rate, ok := before[tag]; ok {
			changes = append(changes, TagChange{Tag: tag, Change: Change{
				Before: figure.Round(rate, rateDecimals), After: figure.Round(group.passRate(), rateDecimals),
			}})
		}
	}
	slices.SortFunc(changes, func(a, b TagChange) int {
		return cmp.Or(cmp.Compare(a.After-a.Before, b.After-b.Before), cmp.Compare(a.Tag, b.Tag))
	})
	return changes
}

func changeOf(before, after *float64) *Change {
	if before == nil || after == nil {
		return nil
	}
	return &Change{Before: *before, After: *after}
}
