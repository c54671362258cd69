package variants

import (
	"fmt"
	"slices"

	descriptive "github.com/montanaflynn/stats"
	"gonum.org/v1/gonum/floats"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

func (s sample) meanScores(v int) map[string]float64 {
	means, cases := map[string]float64{}, map[string]float64{}
	for _, c := range s {
		for name, value := range c.Answers[v].Scores {
			cases[name]++
			means[name] += (value - means[name]) / cases[name]
		}
	}
	return means
}

// pairScores returns two variants' values of a score, on the cases where both have it.
func (s sample) pairScores(name string, v, other int) (own, others []float64) {
	for _, c := range s {
		a, hasOwn := c.Answers[v].Scores[name]
		b, hasOther := c.Answers[other].Scores[name]
		if hasOwn && hasOther {
			own, others = append(own, a), append(others, b)
		}
	}
	return own, others
}

// compareScores fills in each variant's WorseScores, and says why. It tests the
// scores that have a direction, with Bonferroni's correction for each and for every ordered pair.
func (c *Comparison) compareScores(shared sample, tolerances *scoring.Tolerances) (sentences []string) {
	if tolerances == nil {
		return nil
	}
	directed := slices.DeleteFunc(slices.Clone(tolerances.Scores), func(t scoring.ScoreTolerance) bool {
		return t.Worse == ""
	})
	tests := float64(len(directed) * len(c.Variants) * (len(c.Variants) - 1))
	for _, score := range directed {
		for v := range c.Variants {
			for other := range c.Variants {
				if how := shared.behindOn(score, v, other, tests); how != "" {
					variant := &c.Variants[v]
					variant.WorseScores = append(variant.WorseScores, score.Name)
					sentences = append(sentences, fmt.Sprintf("%s is clearly worse than %s on the score %s: %s",
						problem.Quote(variant.Name), problem.Quote(c.Variants[other].Name), problem.Quote(score.Name),
						how))
					break
				}
			}
		}
	}
	return sentences
}

// behindOn gives the evidence that v is worse than other by more than the score allows, or "".
func (s sample) behindOn(score scoring.ScoreTolerance, v, other int, tests float64) string {
	low, high := s.pairScores(score.Name, v, other)
	if len(low) == 0 {
		_, has := s.meanScores(v)[score.Name]
		if _, otherHas := s.meanScores(other)[score.Name]; otherHas && !has {
			return "it has none"
		}
		return ""
	}
	own, _ := descriptive.Mean(low) // Neither is empty.
	others, _ := descriptive.Mean(high)
	gap := others - own
	if score.Worse == "higher" {
		low, high, gap = high, low, -gap
	}
	if gap <= 0 || score.Allowed != nil && !figure.Above(gap, *score.Allowed) {
		return ""
	}
	pValue := stats.SignFlip(floats.SubTo(make([]float64, len(low)), high, low)) * tests
	if pValue > alpha {
		return ""
	}
	ownText, othersText := figure.Plain.Apart(own, others)
	return fmt.Sprintf("%s against %s on %s (%s)", ownText, othersText, figure.Count(len(low), "case"),
		figure.PValue(pValue, alpha))
}
