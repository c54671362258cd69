package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// describe gives the run its comparison, and each case that is worth a look its Before.
func (g *gate) describe() {
	totals, now, whole := g.totals(), &g.run.Summary.Unrounded, g.suite.drop
	c := &scoring.Comparison{
		BaselineRuns: max(g.reference.Runs, 1),
		Broken:       []string{}, Fixed: []string{}, Flaky: []string{}, New: []string{}, Removed: []string{},
		Changed:      []string{},
		PassRate:     scoring.Change{Before: totals.PassRate, After: now.PassRate},
		AvgLatencyMS: g.latencyChange(totals.AvgLatencyMS),
		AvgCostUSD:   changeOf(totals.AvgCostUSD, now.AvgCostUSD),
		Tags:         tagChanges(totals.TagPassRates, g.run.Summary.TagSummaries),
	}
	g.run.Comparison = c
	if g.reference.IsEmpty() { // The control's own pass rate may not be measured, so it is estimated.
		c.BaselineRuns, c.PassRate.Before = 0, min(1, max(0, now.PassRate+whole.Net()))
	}
	if !g.hasRecords && !g.isAgainstControl {
		return
	}
	c.Edits = g.edits()
	g.describeLatest(c, totals)
	for _, paired := range g.cases {
		if list := g.listOf(paired, c); list != nil {
			*list = append(*list, paired.ID)
		}
	}
	for _, known := range g.removed {
		c.Removed = append(c.Removed, known.ID)
	}
	if whole.Compared > 0 {
		c.Evidence = &scoring.Evidence{
			ComparedCases: whole.Compared, PassRate: whole.Rate, AlreadyLost: whole.AlreadyLost,
			PValue: figure.Round(g.suite.test.PValue, 6), EValue: figure.Round(g.suite.weighing.EValue, 2),
			Confidence: g.noise.confidence,
		}
	}
	for _, s := range g.series()[len(telemetry):] {
		if moved := g.shiftOf(s, true); len(moved.cases) > 0 {
			c.Scores = append(c.Scores, scoring.ScoreChange{
				Name: s.Label, Rule: s.Rule, Change: moved.mean, ComparedCases: len(moved.cases), Worst: moved.worst(),
			})
		}
	}
	g.recallAnswers()
}

// describeLatest says where a history stood just before this run, which its levels do not show.
func (g *gate) describeLatest(c *scoring.Comparison, levels Totals) {
	if g.reference.Totals != nil {
		return
	}
	standing := g.totalsBy(g.standing)
	c.Latest, c.AlreadyLost = g.memory.Latest, figure.Round(levels.PassRate-standing.PassRate, 9)
	for i, tag := range c.Tags {
		c.Tags[i].AlreadyLost = figure.Round(levels.TagPassRates[tag.Tag]-standing.TagPassRates[tag.Tag], rateDecimals)
	}
}

// standing is a case's pass rate just before this run: its level, less what an open break had cost. No
// verdict reads it.
func (g *gate) standing(c *pairedCase) float64 {
	share, _ := c.shares()
	for _, u := range c.units {
		switch {
		case g.isAgainstControl:
		case u.failedLast():
			share = min(share, u.open.latest(u.open.streak(hasFailure)).sum().Share())
		case u.wasBroken() && u.isCompared():
			share = min(share, u.first.Share())
		}
	}
	return share
}

// listOf returns the list of the comparison that names a case, if any does.
func (g *gate) listOf(c *pairedCase, lists *scoring.Comparison) *[]string {
	has := func(holds func(*unit) bool) bool {
		return c.isCompared() && slices.ContainsFunc(c.units, func(u *unit) bool { return u.isCompared() && holds(u) })
	}
	wasFailing := func(u *unit) bool {
		return u.failedLast() || u.beliefs[better].isNamed && u.beliefs[better].runs == 0 ||
			len(u.level) > 0 && !hasPass(u.level.sum())
	}
	switch {
	case c.known == nil && g.hasRecords:
		return &lists.New
	case c.isBroken():
		return &lists.Broken
	case c.edit != unedited:
		return &lists.Changed
	case has(wasFailing) && !has(func(u *unit) bool { return hasFailure(u.now()) }):
		return &lists.Fixed
	case has(g.isFlaky):
		return &lists.Flaky
	}
	return nil
}

// isFlaky is false for a unit that passed once, and has kept failing since.
func (g *gate) isFlaky(u *unit) bool {
	trials, failing := u.usual().Plus(u.now()), u.level.streak(func(run stats.Tally) bool { return !hasPass(run) })
	return trials.IsMixed() && (trials.Passes > 1 || hasPass(u.now()) || failing < g.params.Repeats)
}

// recallAnswers skips a case that is new, or that passed every trial on both sides.
func (g *gate) recallAnswers() {
	wanted := map[string]*scoring.Before{}
	for _, c := range g.cases {
		var usual stats.Tally
		for _, u := range c.units {
			trials := u.usual()
			if broke := u.beliefs[worse]; broke.isNamed { // A young fix may be luck: show what preceded it.
				trials = trials.Plus(u.level[:broke.from].sum())
			}
			usual = weaker(usual, trials)
		}
		if c.Before = nil; usual.Trials == 0 || !hasFailure(usual) && c.PassedEveryTrial() {
			continue
		}
		c.Before = &scoring.Before{Trials: usual.Trials, Passes: usual.Passes}
		c.Before.Broken = c.wasBroken() || c.units[0].failedLast()
		if c.hasOpenBreak() {
			c.Before.Since = g.since(c)
		}
		if c.units[0].asksControl && c.Control != nil && c.Control.Passes > 0 {
			c.Before.Excerpt, c.Before.Whole = c.Control.Excerpt, c.Control.Whole
		} else if c.known != nil {
			c.Before.Excerpt, c.Before.ExcerptPassed = c.known.Answer, c.known.AnswerPassed
			wanted[spec.Key(c.known.ID)] = c.Before
		}
	}
	if len(wanted) == 0 || g.reference.Answers == nil {
		return
	}
	for id, whole := range g.reference.Answers {
		if before := wanted[spec.Key(id)]; before != nil {
			before.Whole = cmp.Or(before.Whole, whole)
		}
	}
}

func tagChanges(before map[string]float64, now []scoring.TagSummary) []scoring.TagChange {
	changes := []scoring.TagChange{}
	for _, tag := range now {
		if rate, ok := before[tag.Tag]; ok {
			change := scoring.Change{Before: figure.Round(rate, rateDecimals), After: tag.PassRate}
			changes = append(changes, scoring.TagChange{Tag: tag.Tag, Change: change})
		}
	}
	sortDown(changes, func(c scoring.TagChange) float64 { return c.Before - c.After })
	return changes
}

func changeOf(before, after *float64) *scoring.Change {
	if before == nil || after == nil {
		return nil
	}
	return &scoring.Change{Before: *before, After: *after}
}

// latencyChange is nil for a run that replays, as the latency of its few live cases is not the suite's.
func (g *gate) latencyChange(before *float64) *scoring.Change {
	if g.run.HasReplays() {
		return nil
	}
	return changeOf(before, g.run.Summary.Unrounded.AvgLatencyMS)
}

// edits says what is new in the run's model, prompt and inputs. What either side does not know is not new.
func (g *gate) edits() (edits scoring.Edits) {
	if before, now := g.memory.Setup, g.run.Setup; before != nil && now != nil {
		isNew := func(model string) bool { return !slices.Contains(before.Models, model) }
		if len(before.Models) > 0 && slices.ContainsFunc(now.Models, isNew) {
			edits.Models, edits.ModelsBefore = now.Models, before.Models
		}
		edits.Prompt = differ(before.SystemHash, now.SystemHash)
	}
	for _, c := range g.cases {
		switch {
		case c.known == nil:
		case differ(c.known.InputHash, c.InputHash):
			edits.Inputs++
		case c.known.Asked != "" && !c.wasBroken() && !c.units[0].failedLast(): // So Asked is of the latest run.
			prompt, isSameInput := strings.CutPrefix(c.known.Asked, c.InputHash)
			edits.Prompt = edits.Prompt || isSameInput && c.InputHash != "" && prompt != c.PromptHash
		}
	}
	return edits
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }
