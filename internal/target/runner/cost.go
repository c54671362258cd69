package runner

import (
	"errors"
	"fmt"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// CheckPrice refuses a cap on a provider's model that has no price. Whether
// another target reports its cost shows only when it answers.
func CheckPrice(s *spec.Spec, maxCost float64) error {
	target := s.Target
	if _, hasPrice := s.PriceOf(target.Model); maxCost > 0 && target.IsModel() && !hasPrice {
		return problem.At(s.File, target.Line, "--max-cost needs the price of %s; add it under prices",
			problem.Quote(target.Model))
	}
	return nil
}

// MostUnpricedTimeouts is how many requests may time out under a cap before any answer shows what one costs.
const MostUnpricedTimeouts = 4

// charge prices a result that has only tokens, and adds its cost to the total.
// Under a cap, an answer whose cost is unknown is an error.
func (r *run) charge(result *scoring.Result, of *system, timeouts int) error {
	if tokens, isCounted := result.Tokens(); result.CostUSD == nil && isCounted {
		if price, ok := of.Spec.PriceOf(result.Model); ok {
			result.CostUSD = new(price.Cost(tokens))
		}
	}
	if r.MaxCost > 0 {
		r.chargeTimeouts(result, of, timeouts)
	}
	if result.IsReplay() && result.CostUSD != nil {
		result.Reuse.SavedUSD = result.CostUSD
	}
	if paid := result.PaidUSD(); paid != nil {
		r.summary.CostUSD += *paid
	} else if r.MaxCost > 0 && result.Error == "" {
		return fmt.Errorf("--max-cost cannot be kept, as the cost of %s is unknown; "+
			"have the target report cost_usd, or both token counts and a model that is under prices",
			problem.Quote(result.ID))
	}
	return nil
}

// chargeTimeouts counts each request that timed out as the system's dearest call so far. Those
// that come before the first cost is known go on that result's row, so that --resume counts them too.
func (r *run) chargeTimeouts(result *scoring.Result, of *system, timeouts int) {
	of.unpricedTimeouts += timeouts
	if cost := result.CostUSD; cost != nil && (of.dearest == nil || *cost > *of.dearest) {
		of.dearest = cost
	}
	if of.dearest != nil {
		estimate := float64(of.unpricedTimeouts) * *of.dearest
		of.unpricedTimeouts = 0
		result.EarlierCostUSD += estimate
		r.summary.CostUSD += estimate
	}
}

// spentOn returns what was paid for a result and for the failed calls that it replaced.
func spentOn(result *scoring.Result) float64 {
	if paid := result.PaidUSD(); paid != nil {
		return result.EarlierCostUSD + *paid
	}
	return result.EarlierCostUSD
}

var (
	errOverBudget = errors.New("raise it")
	errUnpriced   = errors.New("--max-cost cannot be kept")
)

// checkBudget counts what a test's gate has spent on its judge too.
func (r *run) checkBudget() (err error) {
	scoringCost := 0.0
	if r.test != nil {
		if scoringCost, err = r.test.Gate.CostUSD(); err != nil {
			return err
		}
	}
	unpriced := r.target.unpricedTimeouts
	if r.test != nil && r.test.control != nil {
		unpriced = max(unpriced, r.test.control.unpricedTimeouts)
	}
	if unpriced > MostUnpricedTimeouts {
		return fmt.Errorf("%w, as %d requests timed out and no answer shows what one costs; raise --timeout",
			errUnpriced, unpriced)
	}
	return CheckCap(r.summary.CostUSD+scoringCost, r.MaxCost)
}

// CheckCap gives an error once what was spent has reached a cap. Zero is no cap.
func CheckCap(spent, maxCost float64) error {
	if maxCost > 0 && !figure.Above(maxCost, spent) {
		return fmt.Errorf("the cost of %s has reached --max-cost %v; %w",
			figure.Dollars.Format(spent), maxCost, errOverBudget)
	}
	return nil
}
