package review

import (
	"fmt"
	"slices"

	"github.com/argate/argate/internal/review/rules"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// weighted grades the weighted mean of the measured dimensions, with a floor under each.
func weighted(e Evidence, config *spec.Review) Decision {
	p := config.Weighted
	d := Decision{Dimensions: score(e, config.Penalties, rules.WeightedDimensions, func(r *rules.Rule) string {
		return r.Weighted
	})}
	var sum, weights float64
	for i := range d.Dimensions {
		dimension := &d.Dimensions[i]
		if dimension.Weight = p.Weights[dimension.Name]; dimension.Name == rules.Coverage && e.Coverage != nil {
			dimension.Score = new(fullScore * *e.Coverage)
		}
		if dimension.Score == nil {
			continue
		}
		sum, weights = sum+dimension.Weight**dimension.Score, weights+dimension.Weight
		floor := atLeast("review.weighted.floor", dimension.Label(), *dimension.Score, p.Floor, p.Floor, scoring.Fail)
		if floor.Verdict == scoring.Fail && dimension.Name != rules.Practices {
			d.Checks = append(d.Checks, floor)
		}
	}
	if weights == 0 {
		d.Checks = append(d.Checks, nothingMeasured("review.weighted.weights", e))
		return d
	}
	d.Score = new(figure.Round(sum/weights, 2))
	d.Checks = append(d.Checks, atLeast("review.weighted.pass", "The score", sum/weights, p.Pass, p.Warn, scoring.Warn))
	return d
}

// weakest grades the lowest of the measured dimensions.
func weakest(e Evidence, config *spec.Review) Decision {
	p := config.Weakest
	d := Decision{Dimensions: score(e, config.Penalties, rules.WeakestDimensions, func(r *rules.Rule) string {
		return r.Weakest
	})}
	for _, dimension := range d.Dimensions {
		if dimension.Score == nil {
			continue
		}
		if d.Score == nil || *dimension.Score < *d.Score {
			d.Score = dimension.Score
		}
		d.Checks = append(d.Checks,
			atLeast("review.weakest.pass", dimension.Label(), *dimension.Score, p.Pass, p.Hold, scoring.Hold))
	}
	if d.Score == nil {
		d.Checks = append(d.Checks, nothingMeasured("review.rules", e))
	}
	return d
}

// risk adds points for each kind of risk, once a file, and for each long function.
func risk(e Evidence, config *spec.Review) Decision {
	var d Decision
	var failed []string
	total, counted := 0.0, map[[2]string]bool{}
	for _, t := range e.Measured {
		kind := t.Rule.Risk
		for _, file := range t.Files {
			if kind == rules.LongFunction || !counted[[2]string{kind, file}] {
				total, counted[[2]string{kind, file}] = total+config.Risk.Points[kind], true
			}
			if kind == rules.FailedCommand && !slices.Contains(failed, t.Rule.Name) {
				failed = append(failed, t.Rule.Name)
			}
		}
	}
	d.RiskScore = new(min(total, fullScore))
	points, limit := figure.Plain.Apart(*d.RiskScore, config.Risk.Hold)
	check := scoring.Finding{
		Rule: "review.risk.hold", Subject: "The risk score", Verdict: scoring.Hold, Evidence: points, Limit: "under " +
			limit,
		Message: fmt.Sprintf("The risk score is %s, and a person decides from %s", points, limit),
	}
	if figure.Above(config.Risk.Hold, *d.RiskScore) {
		check.Verdict = scoring.Pass
	}
	if d.Checks = append(d.Checks, check); len(failed) > 0 {
		d.Checks = append(d.Checks, scoring.Finding{
			Rule: "review.commands", Subject: "Commands", Verdict: scoring.Hold,
			Evidence: fmt.Sprint(len(failed), " failed"), Limit: "none fails",
			Message: "A command failed: " + problem.QuoteSome(failed),
		})
	}
	return d
}
