package limits

import (
	"fmt"
	"strconv"
	"time"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/spec"
)

// OfSpec lists what a spec asks of a run as a whole, and of measurements.
func OfSpec(sp *spec.Spec) Set {
	s, g := OfMetrics(sp.Metrics), sp.Global
	s.Number("global.minimum_pass_rate", Floor, &g.MinimumPassRate)
	s.Number("global.allowed_regression", Ceiling, &g.AllowedRegression)
	s.Number("global.max_avg_latency_ms", Ceiling, g.MaxAvgLatencyMS)
	s.Number("global.max_p95_latency_ms", Ceiling, g.MaxP95LatencyMS)
	s.Number("global.max_avg_first_token_ms", Ceiling, g.MaxAvgFirstTokenMS)
	s.Number("global.max_avg_cost_usd", Ceiling, g.MaxAvgCostUSD)
	s.Number("global.max_avg_latency_regression_pct", Ceiling, g.MaxAvgLatencyRegression)
	s.Number("global.max_avg_cost_regression_pct", Ceiling, g.MaxAvgCostRegression)
	s.tokens("global.max_avg_", g.MaxAvgTokens)
	if g.MaxBrokenCases != nil {
		s.Number("global.max_broken_cases", Ceiling, new(float64(*g.MaxBrokenCases)))
	}
	s.Number("global.confidence", Exemption, g.Confidence)
	for _, tag := range sp.Tags {
		s.Number("tags."+tag.Tag+".minimum_pass_rate", Floor, tag.MinimumPassRate)
		s.Number("tags."+tag.Tag+".allowed_regression", Ceiling, tag.AllowedRegression)
	}
	for _, score := range sp.Scores {
		at := "scores." + score.Name
		s.Flag(at, Fixed, true)
		s.Number(at+".min_mean", Floor, score.MinMean)
		s.Number(at+".max_mean", Ceiling, score.MaxMean)
		s.Number(at+".allowed_drop", Ceiling, score.AllowedDrop)
		s.Number(at+".allowed_rise", Ceiling, score.AllowedRise)
		if score.AllowedMissing != nil {
			s[at+".allowed_missing"] = Limit{Kind: Exemption, Value: *score.AllowedMissing, Under: at}
		}
	}
	return s
}

func (s Set) tokens(prefix string, caps spec.TokenCaps) {
	s.Number(prefix+"input_tokens", Ceiling, caps.Input)
	s.Number(prefix+"output_tokens", Ceiling, caps.Output)
	s.Number(prefix+"total_tokens", Ceiling, caps.Total)
}

// OfMetrics lists the limits of a metrics section, which may be nil.
func OfMetrics(m *spec.Metrics) Set {
	s := Set{}
	if m == nil {
		return s
	}
	isLimited := map[string]bool{}
	addRanges := func(at string, ranges []spec.MetricLimit) {
		for _, r := range ranges {
			isLimited[r.Value] = true
			s.Number(at+r.Value+".min", Floor, r.Min)
			s.Number(at+r.Value+".max", Ceiling, r.Max)
			if r.Equals != nil {
				s.Fix(at+r.Value+".equals", fmt.Sprint(*r.Equals))
			}
		}
	}
	if m.Command != "" {
		addRanges("metrics.stability.", []spec.MetricLimit{{Value: spec.ExitCodeValue, Min: new(0.0), Max: new(0.0)}})
	}
	addRanges("metrics.stability.", m.Stability)
	for _, band := range m.Bands {
		addRanges("metrics.bands."+band.Name+".", band.Limits)
		s.Flag("metrics.bands."+band.Name+".veto", Fixed, band.Veto)
	}
	if len(m.Bands) > 0 {
		s.Number("metrics.bands_needed", Floor, new(float64(m.BandsNeeded)))
	}
	if len(m.Bands) > 0 && m.WarnAfterMisses > 0 {
		s.Number("metrics.warn_after_misses", Ceiling, new(float64(m.WarnAfterMisses)))
	}
	for _, w := range m.Regression {
		isLimited[w.Value] = true
		s.Fix("metrics.regression."+w.Value+".worse", fmt.Sprint(w.HigherIsWorse))
		s.Number("metrics.regression."+w.Value+".warn", Ceiling, &w.Warn)
		s.Number("metrics.regression."+w.Value+".fail", Ceiling, &w.Fail)
	}
	for _, value := range m.Values {
		if isLimited[value.Name] {
			s.Fix("metrics.values."+value.Name, value.JQ)
		}
		if at := "metrics.values." + value.Name; isLimited[value.Name] && value.Default != nil {
			s[at+".default"] = Limit{Kind: Exemption, Under: at}
		}
	}
	return s
}

// checkBound finds the numbers in a check's settings that have a direction.
var checkBound = lazyregexp.New(`(?:^|;)(min|max|tolerance)(_\w+)?="(-?\d*\.?\d+)`)

// OfCase lists what one case asks. Phrases and checks are counted, since a
// changed expectation is not a looser one. Of tags, only those with limits count.
func OfCase(c *spec.Case, limited []spec.TagLimits) Set {
	s := Set{}
	s.addCase("", c)
	s.Flag("critical", Fixed, c.Critical)
	s.Number("min_pass_share", Floor, new(1.0))
	s.Number("min_pass_share", Floor, c.MinPassShare)
	if c.Quarantine != nil {
		until, _ := time.Parse(time.DateOnly, c.Quarantine.Until) // The spec has checked it.
		s["quarantine"] = Limit{Kind: Exemption, Value: float64(until.Unix()), Text: c.Quarantine.Until}
	}
	for _, tag := range c.Tags {
		for _, limits := range limited {
			s.Flag("tags: "+tag, Fixed, limits.Tag == tag)
		}
	}
	for i := range c.Turns {
		s.addCase("turns.", &c.Turns[i])
	}
	return s
}

func (s Set) addCase(at string, c *spec.Case) {
	count := func(name string, kind Kind, n int) {
		if name = "number of " + at + name; n > 0 {
			s[name] = Limit{Kind: kind, Value: s[name].Value + float64(n)}
		}
	}
	count("expected_all phrases", Floor, len(c.ExpectedAll))
	count("expected_any phrases", Ceiling, len(c.ExpectedAny))
	count("forbidden phrases", Floor, len(c.Forbidden))
	if c.HasPhrases() {
		s.Number(at+"min_score", Floor, &c.MinScore)
	}
	s.Number(at+"max_latency_ms", Ceiling, c.MaxLatencyMS)
	s.Number(at+"max_first_token_ms", Ceiling, c.MaxFirstTokenMS)
	s.Number(at+"max_cost_usd", Ceiling, c.MaxCostUSD)
	s.tokens(at+"max_", c.MaxTokens)
	for _, check := range c.Checks {
		count(check.Kind+" checks", Floor, 1)
		for _, bound := range checkBound.FindAllStringSubmatch(check.Settings, -1) {
			number, _ := strconv.ParseFloat(bound[3], 64) // The pattern matches only numbers.
			name, kind := at+check.Kind+"."+bound[1]+bound[2], Ceiling
			if bound[1] == "min" {
				kind = Floor
			}
			if bound[1] == "tolerance" {
				kind = Exemption
			}
			s.Keep(name, Limit{Kind: kind, Value: number, Under: "number of " + at + check.Kind + " checks"})
		}
	}
}

// OfReview lists the limits of a review, but for its rules, whose defaults the review knows.
func OfReview(r *spec.Review) Set {
	s := Set{}
	s.Fix("policy", r.Policy)
	s.Flag("judge", Fixed, r.Judge != nil)
	for name, line := range r.Commands {
		s.Fix("commands."+name, line)
	}
	for _, a := range r.Analysers {
		s.Fix("analysers."+a.Name, a.Rule+" "+a.Command)
	}
	if r.Coverage.Report != "" {
		s.Fix("coverage.report", r.Coverage.Report)
		s.Number("coverage.minimum", Floor, &r.Coverage.Minimum)
	}
	if r.TitlePattern != nil {
		s.Fix("title_pattern", r.TitlePattern.String())
	}
	for _, pattern := range r.ProtectedPaths {
		s.Flag("protected_paths: "+pattern, Fixed, true)
	}
	s.Flag("allowed_paths", Fixed, len(r.AllowedPaths) > 0)
	for _, pattern := range r.AllowedPaths {
		s["allowed_paths: "+pattern] = Limit{Kind: Exemption, Under: "allowed_paths"}
	}
	for name, value := range map[string]float64{
		"penalties.critical": r.Penalties.Critical, "penalties.high": r.Penalties.High,
		"penalties.medium": r.Penalties.Medium,
		"penalties.low":    r.Penalties.Low, "penalties.low_rule_cap": r.Penalties.LowRuleCap,
		"weighted.pass": r.Weighted.Pass, "weighted.warn": r.Weighted.Warn, "weighted.floor": r.Weighted.Floor,
		"weakest.pass": r.Weakest.Pass, "weakest.hold": r.Weakest.Hold,
	} {
		s.Number(name, Floor, &value)
	}
	for name, weight := range r.Weighted.Weights {
		s.Number("weighted.weights."+name, Floor, &weight)
	}
	for name, points := range r.Risk.Points {
		s.Number("risk.points."+name, Floor, &points)
	}
	s.Number("risk.hold", Ceiling, &r.Risk.Hold)
	return s
}
