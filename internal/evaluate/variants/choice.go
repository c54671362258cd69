package variants

import (
	"fmt"
	"slices"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// choose picks the cheapest variant that is not clearly worse, and says why. If
// one of those has no cost, the cheapest is unknown, and it picks the best.
func (c *Comparison) choose(shared sample) {
	var contenders []int
	var unpriced, unreliable []string
	for v, variant := range c.Variants {
		if variant.WorseThanBest {
			continue
		}
		if c.givesUp(variant) {
			unreliable = append(unreliable, variant.Name)
			continue
		}
		contenders = append(contenders, v)
	}
	contenders, outscored := c.withoutOutscored(contenders)
	for _, v := range contenders {
		if c.Variants[v].AvgCostUSD == nil {
			unpriced = append(unpriced, c.Variants[v].Name)
		}
	}
	chosen := contenders[0]
	for _, v := range contenders {
		if len(unpriced) == 0 && *c.Variants[v].AvgCostUSD < *c.Variants[chosen].AvgCostUSD {
			chosen = v
		}
	}
	for _, v := range contenders {
		if v != chosen {
			c.CouldMiss = max(c.CouldMiss, rounded(shared.gap(v, chosen).High))
		}
	}
	c.Choice = c.Variants[chosen].Name
	c.Headline = c.headline(chosen, len(contenders), unpriced)
	if len(outscored) > 0 {
		c.Headline = "choose " + problem.Quote(c.Choice) + ", since " + problem.QuoteSome(outscored) + " scored clearly worse"
	}
	if len(unreliable) > 0 {
		c.Headline = "choose " + problem.Quote(c.Choice) + ", since " + problem.QuoteSome(unreliable) + " left many more cases unanswered"
	}
	c.Reasons = slices.Concat(c.unanswered(), c.criticalFailures(chosen))
	if len(c.Reasons)+len(c.Variants[chosen].WorseScores) > 0 {
		c.Verdict = scoring.Warn
	}
	for _, variant := range c.Variants[1:] {
		c.Reasons = append(c.Reasons, c.standing(variant))
	}
}

// givesUp reports whether a variant leaves clearly more unanswered than another
// that is not worse. The shared cases cannot show what that costs.
func (c *Comparison) givesUp(v Variant) bool {
	const clearlyMore = 0.05
	unanswered := func(v Variant) float64 { return float64(v.ErrorTrials + v.MissingCases) }
	return slices.ContainsFunc(c.Variants, func(other Variant) bool {
		return !other.WorseThanBest && unanswered(v) > unanswered(other) && other.StrictPassRate-v.StrictPassRate > clearlyMore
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
		why = "which is not clearly the best, but none passed more; the cost of " + problem.QuoteSome(unpriced) + " is unknown"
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
		sentences = append(sentences, fmt.Sprintf("Left out for every variant: %d of %s, which some variant did not answer", left, figure.Count(c.TotalCases, "case")))
	}
	for _, v := range c.Variants {
		if v.ErrorTrials+v.MissingCases > 0 {
			sentences = append(sentences, fmt.Sprintf("%s has %s and %s, which are left out; as failures, they would make its pass rate %s on all cases",
				problem.Quote(v.Name), figure.Count(v.ErrorTrials, "error"), figure.Count(v.MissingCases, "missing case"), figure.Percent.Format(v.StrictPassRate)))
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
	return []string{fmt.Sprintf("%s fails %s: %s", problem.Quote(c.Choice), figure.Count(len(ids), "critical case"), problem.QuoteSome(ids))}
}

func points(share float64) string { return figure.Points.Format(share) }
