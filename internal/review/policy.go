package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/rules"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

const fullScore = 100

// Evidence is what a review found.
type Evidence struct {
	// Measured lists the rules that were applied, with the files of their findings.
	Measured []Tally
	// Unread lists the rules that do not read some changed code.
	Unread []*rules.Rule
	// Coverage is the share of the ticket's criteria that are met, if judged.
	Coverage *float64
}

// A Tally has an entry in Files for each finding of one rule.
type Tally struct {
	Rule  *rules.Rule
	Files []string
}

// A Decision is a verdict with its working.
type Decision struct {
	// Score is from 0 to 100, and higher is better. It is nil under the risk
	// policy, which has RiskScore instead.
	Score      *float64    `json:"score"`
	RiskScore  *float64    `json:"risk_score,omitzero"`
	Dimensions []Dimension `json:"dimensions"`
	// Checks are the policy's own conditions. The worst is the verdict.
	Checks []scoring.Finding `json:"checks"`
}

// A Dimension is one side of a change's quality. Its Score is nil when nothing measured it.
type Dimension struct {
	Name     string   `json:"name"`
	Score    *float64 `json:"score"`
	Weight   float64  `json:"weight,omitzero"`
	Findings int      `json:"findings"`
}

var deciders = map[string]func(Evidence, *spec.Review) Decision{"weighted": weighted, "weakest": weakest, "risk": risk}

// Decide applies the policy that config names.
func Decide(e Evidence, config *spec.Review) Decision {
	d := deciders[config.Policy](e, config)
	for _, t := range e.Measured {
		count, name := figure.Count(len(t.Files), "finding"), problem.Quote(t.Rule.Name)
		check := scoring.Finding{Rule: "review.rules." + t.Rule.Name, Verdict: VerdictOf(t.Rule, config),
			Evidence: count, Limit: "none"}
		switch {
		case len(t.Files) == 0:
			continue
		case check.Verdict == scoring.Fail:
			check.Subject, check.Message = "Blocking rule "+name,
				fmt.Sprintf("%s of %s, which fails whatever the score", count, name)
		case check.Verdict == scoring.Hold:
			check.Subject, check.Message = "Holding rule "+name,
				fmt.Sprintf("%s of %s, which a person must decide whatever the score", count, name)
		case t.Rule.Warns:
			check.Subject, check.Message = "Warning rule "+name,
				fmt.Sprintf("%s of %s, which warns whatever the score", count, name)
		default:
			continue
		}
		d.Checks = append(d.Checks, check)
	}
	return d
}

// VerdictOf returns what one finding of a rule does to the review by itself.
func VerdictOf(rule *rules.Rule, config *spec.Review) scoring.Verdict {
	switch {
	case rule.Blocking || config.Policy == "weighted" && rule.IsFatal():
		return scoring.Fail
	case rule.Holds:
		return scoring.Hold
	case rule.IsNote:
		return scoring.Pass
	}
	return scoring.Warn
}

// score starts each measured dimension at 100, and takes off its findings' penalties.
func score(e Evidence, p spec.Penalties, names []string, dimensionOf func(*rules.Rule) string) []Dimension {
	cost := map[scoring.Severity]float64{scoring.Critical: p.Critical, scoring.High: p.High, scoring.Medium: p.Medium,
		scoring.Low: p.Low}
	dimensions := make([]Dimension, len(names))
	for i, name := range names {
		dimensions[i].Name = name
	}
	for _, t := range e.Measured {
		d := &dimensions[slices.Index(names, dimensionOf(t.Rule))]
		penalty := cost[t.Rule.Severity] * float64(len(t.Files))
		// Without the cap, several findings would fail what is for a person to decide.
		if t.Rule.Severity == scoring.Low || t.Rule.Holds && t.Rule.Severity != scoring.Critical {
			penalty = min(penalty, p.LowRuleCap)
		}
		if d.Score == nil {
			d.Score = new(float64(fullScore))
		}
		*d.Score, d.Findings = max(0, *d.Score-penalty), d.Findings+len(t.Files)
	}
	// Finding nothing says nothing of code that was not read, or of whether code works, unless a command checked it.
	for i := range dimensions {
		d := &dimensions[i]
		isUnread := slices.ContainsFunc(e.Unread, func(r *rules.Rule) bool { return dimensionOf(r) == d.Name })
		hasCommand := slices.ContainsFunc(e.Measured, func(t Tally) bool {
			return dimensionOf(t.Rule) == d.Name && t.Rule.Risk == rules.FailedCommand && t.Rule.Inspect == nil
		})
		if (isUnread || rules.NeedsCommand(d.Name)) && d.Findings == 0 && !hasCommand {
			d.Score = nil
		}
	}
	return dimensions
}

// Label names the dimension for people.
func (d Dimension) Label() string {
	label := strings.ReplaceAll(strings.Replace(d.Name, "pr_", "PR_", 1), "_", " ")
	return strings.ToUpper(label[:1]) + label[1:]
}

// atLeast grades a score: pass from one limit, between from a lower one, else fail.
func atLeast(key, subject string, value, pass, lower float64, between scoring.Verdict) scoring.Finding {
	f := scoring.Finding{Rule: key, Subject: subject, Verdict: scoring.Pass, Limit: "at least " +
		figure.Plain.Format(pass)}
	if lower < pass {
		f.Limit += ", fails under " + figure.Plain.Format(lower)
	}
	missed := pass
	if figure.Above(pass, value) {
		if f.Verdict = between; figure.Above(lower, value) {
			f.Verdict, missed = scoring.Fail, lower
		}
	}
	valueText, limitText := figure.Plain.Apart(value, missed)
	if f.Evidence, f.Message = valueText, subject+" is "+valueText; f.Verdict != scoring.Pass {
		f.Message += ", under " + limitText
	}
	return f
}

func nothingMeasured(key string, e Evidence) scoring.Finding {
	f := scoring.Finding{
		Rule: key, Subject: "Score", Verdict: scoring.Fail, Evidence: "not measured", Limit: "a score",
		Message: "No rule measured anything that counts; turn one on",
	}
	if len(e.Unread) > 0 {
		f.Verdict, f.Message = scoring.Warn,
			"No rule that counts can read this change's code; give the spec a test command"
	}
	return f
}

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
