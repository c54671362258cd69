package runner

import (
	"errors"
	"fmt"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// checkPrice refuses a cap on a provider's model that has no price. Whether
// another target reports its cost shows only when it answers.
func checkPrice(s *spec.Spec, maxCost float64) error {
	target := s.Target
	isProvider := target.Type == spec.OpenAIEndpoint || target.Type == spec.AnthropicEndpoint
	if _, hasPrice := s.PriceOf(target.Model); maxCost > 0 && isProvider && !hasPrice {
		return problem.At(s.File, target.Line, "--max-cost needs the price of %s; add it under prices", problem.Quote(target.Model))
	}
	return nil
}

// charge prices a result that has only tokens, and adds its cost to the total.
// Under a cap, an answer whose cost is unknown is an error.
func (r *run) charge(result *scoring.Result, of *system) error {
	if tokens, isCounted := result.Tokens(); result.CostUSD == nil && isCounted {
		if price, ok := of.Spec.PriceOf(result.Model); ok {
			result.CostUSD = new(price.Cost(tokens))
		}
	}
	if result.CostUSD != nil {
		r.summary.CostUSD += *result.CostUSD
	} else if r.MaxCost > 0 && result.Error == "" {
		return fmt.Errorf("--max-cost cannot be kept, as the cost of %s is unknown; "+
			"have the target report cost_usd, or both token counts and a model that is under prices", problem.Quote(result.ID))
	}
	return nil
}

// spentOn returns the cost of a result and of the failed calls that it replaced.
func spentOn(result *scoring.Result) float64 {
	if result.CostUSD == nil {
		return result.EarlierCostUSD
	}
	return result.EarlierCostUSD + *result.CostUSD
}

var errOverBudget = errors.New("raise it")

// checkBudget counts what a test's gate has spent on its judge too.
func (r *run) checkBudget() (err error) {
	scoringCost := 0.0
	if r.test != nil {
		if scoringCost, err = r.test.Gate.CostUSD(); err != nil {
			return err
		}
	}
	if spent := r.summary.CostUSD + scoringCost; r.MaxCost > 0 && !figure.Above(r.MaxCost, spent) {
		return fmt.Errorf("the cost of %s has reached --max-cost %v; %w", figure.Dollars.Format(spent), r.MaxCost, errOverBudget)
	}
	return nil
}
