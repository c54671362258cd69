package spec

import (
	"regexp"
	"time"
)

// Review is the gate on a coding agent's change. Paths are patterns from the
// root of the repository.
type Review struct {
	// Source is the section as JSON, by which an edit to it is noticed. It is
	// empty when the spec has no such section.
	Source string

	Policy string

	// Commands maps test, build, typecheck, lint, api and deterministic to shell lines.
	Commands  map[string]string
	Analysers []Analyser
	// Coverage has an empty Report unless the spec asks for it.
	Coverage Coverage
	// Timeout bounds each command and analyser.
	Timeout time.Duration

	AllowedPaths   []string
	ProtectedPaths []string
	// TitlePattern is nil when titles follow no convention.
	TitlePattern *regexp.Regexp

	Rules map[string]RuleSettings

	// Judge is the spec's judge if the review asks for it, and otherwise nil.
	Judge  *Judge
	Prices Prices

	Penalties Penalties
	Weighted  WeightedPolicy
	Weakest   WeakestPolicy
	Risk      RiskPolicy

	Warnings []string
}

// Coverage asks that the tests run a share of the added lines.
type Coverage struct {
	// Report is the LCOV, Cobertura or Go profile that the test command writes.
	Report  string
	Minimum float64
}

// An Analyser is an outside tool whose output becomes findings.
type Analyser struct {
	Name, Command string
	// Rule is the rule that its findings count under.
	Rule string
}

// RuleSettings tune one rule. A zero field leaves the rule's own.
type RuleSettings struct {
	Severity string
	Limit    *int
	// Blocking makes any finding fail the review, under every policy.
	Blocking bool
	// Hold says whether any finding leaves the change to a person.
	Hold   *bool
	Off    bool
	OffFor []string
}

// Penalties are the points that a finding of each severity costs its dimension.
type Penalties struct {
	Critical, High, Medium, Low float64
	// LowRuleCap is the most that the low findings of one rule cost together.
	LowRuleCap float64
}

// A WeightedPolicy passes from Pass, warns from Warn, and fails a dimension under Floor.
type WeightedPolicy struct {
	Weights           map[string]float64
	Pass, Warn, Floor float64
}

// A WeakestPolicy passes from Pass, and holds from Hold.
type WeakestPolicy struct {
	Pass, Hold float64
}

// A RiskPolicy adds up points by kind of risk, and holds from Hold.
type RiskPolicy struct {
	Points map[string]float64
	Hold   float64
}

// DefaultReview returns the review that needs no configuration.
func DefaultReview() *Review {
	return &Review{
		Policy: "weighted", Timeout: 10 * time.Minute, Coverage: Coverage{Minimum: 0.8},
		Commands: map[string]string{}, Rules: map[string]RuleSettings{},
		Penalties: Penalties{Critical: 100, High: 60, Medium: 20, Low: 5, LowRuleCap: 15},
		Weighted: WeightedPolicy{Pass: 80, Warn: 65, Floor: 40, Weights: map[string]float64{
			"requirement_coverage": 20, "completion": 15, "verification": 15, "security": 20,
			"scope": 10, "pr_fidelity": 10, "conventions": 5, "general_practices": 5,
		}},
		Weakest: WeakestPolicy{Pass: 70, Hold: 50},
		Risk: RiskPolicy{Hold: 40, Points: map[string]float64{
			"secret": 60, "risky_pattern": 25, "long_file": 15, "dead_code": 5, "long_function": 10,
		}},
	}
}
