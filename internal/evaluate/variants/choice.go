package variants

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// widestGap is the most that the choice may be seen to trail by. If the test cannot
// confirm a wider gap, that is for want of cases.
const widestGap = 0.2

// choose picks, among the variants that the gate would ship, the cheapest that is not clearly worse,
// and says why. If one of those has no cost, or the cases are too few, it picks the best of them.
func (c *Comparison) choose(shared sample) {
	contenders, blocked := c.without(c.indexes(), func(v int) bool { return c.Variants[v].Blocked != "" })
	best := contenders[0]
	contenders, _ = c.without(contenders, func(v int) bool { return v != best && shared.gap(best, v).PValue <= alpha })
	contenders, unreliable := c.without(contenders, func(v int) bool { return c.givesUp(v, contenders) })
	contenders, outscored := c.without(contenders, func(v int) bool { return len(c.Variants[v].WorseScores) > 0 })

	chosen, unpriced := c.cheapest(contenders)
	trails := figure.Above(c.Variants[contenders[0]].PassRate-c.Variants[chosen].PassRate, widestGap)
	if c.TooFewCases = trails || len(shared) < fewestCases(len(c.Variants)); c.TooFewCases {
		chosen = contenders[0]
	}
	for _, v := range contenders {
		if v != chosen {
			c.CouldMiss = max(c.CouldMiss, rounded(shared.gap(v, chosen).High))
		}
	}
	c.Choice = c.Variants[chosen].Name
	choose := "choose " + problem.Quote(c.Choice)
	c.IsUndecided = c.TooFewCases && len(contenders) > 1
	switch {
	case c.IsUndecided:
		c.Headline = "too few cases to choose; none passes more than " + problem.Quote(c.Choice) + " of the " +
			figure.Count(len(shared), "case")
	case len(unreliable) > 0:
		c.Headline = choose + ", since " + problem.QuoteSome(unreliable) + " left many more cases unanswered"
	case len(outscored) > 0:
		c.Headline = choose + ", since " + problem.QuoteSome(outscored) + " scored clearly worse"
	case c.isDecidedByGate(blocked):
		c.Headline = choose + ", since the gate would block " + problem.QuoteSome(blocked)
	default:
		c.Headline = c.headline(chosen, len(contenders), unpriced)
	}
	c.explain(chosen)
}

// explain gives the reasons, with those that make the verdict a warning first.
func (c *Comparison) explain(chosen int) {
	if c.TooFewCases {
		c.Reasons = append(c.Reasons,
			fmt.Sprintf("There are too few cases to show that a variant is worse, which takes "+
				"at least %d on which it differs from the best; add cases", fewestCases(len(c.Variants))))
	}
	if c.Variants[chosen].Blocked != "" {
		c.Reasons = append(c.Reasons, "The gate would block every variant")
	}
	c.Reasons = slices.Concat(c.Reasons, c.unanswered(), c.criticalFailures(chosen))
	if len(c.Reasons)+len(c.Variants[chosen].WorseScores) > 0 {
		c.Verdict = scoring.Warn
	}
	for _, variant := range c.Variants[1:] {
		c.Reasons = append(c.Reasons, c.standing(variant))
	}
	for _, variant := range c.Variants {
		if variant.Blocked != "" {
			c.Reasons = append(c.Reasons, "The gate would block "+problem.Quote(variant.Name)+": "+variant.Blocked)
		}
	}
}

// fewestCases is how many cases a variant must lose before the test can call it worse.
func fewestCases(variants int) int {
	return int(math.Ceil(math.Log2(float64(variants*(variants-1)) / alpha)))
}

func (c *Comparison) indexes() []int {
	all := make([]int, len(c.Variants))
	for v := range all {
		all[v] = v
	}
	return all
}

// without rules out some of the contenders and names them, unless that would leave none.
func (c *Comparison) without(contenders []int, isOut func(v int) bool) (rest []int, names []string) {
	for _, v := range contenders {
		if isOut(v) {
			names = append(names, c.Variants[v].Name)
		} else {
			rest = append(rest, v)
		}
	}
	if len(rest) == 0 {
		return contenders, nil
	}
	return rest, names
}

// cheapest returns the first contender if the cost of some is unknown, and names those.
func (c *Comparison) cheapest(contenders []int) (chosen int, unpriced []string) {
	for _, v := range contenders {
		if c.Variants[v].AvgCostUSD == nil {
			unpriced = append(unpriced, c.Variants[v].Name)
		}
	}
	if len(unpriced) > 0 {
		return contenders[0], unpriced
	}
	return slices.MinFunc(contenders, func(a, b int) int {
		return cmp.Compare(*c.Variants[a].AvgCostUSD, *c.Variants[b].AvgCostUSD)
	}), nil
}

// isDecidedByGate reports whether the gate ruled out a variant that the test would have kept.
func (c *Comparison) isDecidedByGate(blocked []string) bool {
	return slices.ContainsFunc(c.Variants, func(v Variant) bool {
		return !v.WorseThanBest && slices.Contains(blocked, v.Name)
	})
}

// givesUp reports whether a variant leaves clearly more unanswered than another
// contender. The shared cases cannot show what that costs.
func (c *Comparison) givesUp(v int, contenders []int) bool {
	const clearlyMore = 0.05
	unanswered := func(v int) int { return c.Variants[v].ErrorTrials + c.Variants[v].MissingCases }
	return slices.ContainsFunc(contenders, func(other int) bool {
		return unanswered(v) > unanswered(other) &&
			c.Variants[other].StrictPassRate-c.Variants[v].StrictPassRate > clearlyMore
	})
}

func (c *Comparison) headline(chosen, contenders int, unpriced []string) string {
	why := "the cheapest that is not clearly worse than " + problem.Quote(c.Variants[0].Name)
	switch {
	case contenders == 1 && len(unpriced) > 0:
		why = "which is clearly the best; its cost is unknown"
	case contenders == 1:
		why = "which is clearly the best"
	case len(unpriced) > 0:
		why = "which is not clearly the best, but none passed more; the cost of " + problem.QuoteSome(unpriced) +
			" is unknown"
	case chosen == 0:
		why = "as none passed more, and any that costs less is clearly worse"
	}
	headline := "choose " + problem.Quote(c.Choice) + ", " + why
	if c.CouldMiss > 0 {
		headline += "; it could be up to " + points(c.CouldMiss) + " worse than another"
	}
	return headline
}

func (c *Comparison) standing(v Variant) string {
	standing := "is not clearly worse"
	if v.WorseThanBest {
		standing = "is clearly worse"
	}
	if len(v.WorseScores)+len(c.Variants[0].WorseScores) > 0 {
		standing += " in pass rate"
	}
	return fmt.Sprintf("%s %s than %s: it is %s behind on %s, and could be up to %s behind (%s)",
		problem.Quote(v.Name), standing, problem.Quote(c.Variants[0].Name), points(v.Gap.Mean),
		figure.Count(c.SharedCases, "case"), points(v.Gap.High), figure.PValue(v.Gap.PValue, alpha))
}

// unanswered says what was left out, and what counting it would do: a variant
// that gives up on the hard cases would otherwise look as good as any.
func (c *Comparison) unanswered() []string {
	var sentences []string
	if left := c.TotalCases - c.SharedCases; left > 0 {
		sentences = append(sentences, fmt.Sprintf("Left out for every variant: %d of %s, "+
			"which some variant did not answer", left, figure.Count(c.TotalCases, "case")))
	}
	for _, v := range c.Variants {
		if v.ErrorTrials+v.MissingCases > 0 {
			sentences = append(sentences, fmt.Sprintf("%s has %s and %s, which are left out; as failures, "+
				"they would make its pass rate %s on all cases",
				problem.Quote(v.Name), figure.Count(v.ErrorTrials, "error"),
				figure.Count(v.MissingCases, "missing case"), figure.Percent.Format(v.StrictPassRate)))
		}
	}
	return sentences
}

func (c *Comparison) criticalFailures(chosen int) []string {
	var ids []string
	for i := range c.Cases {
		if c.Cases[i].Critical && c.Cases[i].Answers[chosen].Status == scoring.StatusFailed {
			ids = append(ids, c.Cases[i].ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s fails %s: %s", problem.Quote(c.Choice), figure.Count(len(ids), "critical case"),
		problem.QuoteSome(ids))}
}

func points(share float64) string { return figure.Points.Format(share) }
