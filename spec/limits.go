package spec

import (
	"maps"
	"slices"
	"strings"

	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
)

var globalSection = yamldoc.Section[Global]{Where: "under global", Keys: []yamldoc.Key[Global]{
	{Name: "minimum_pass_rate", Set: func(g *Global, v yamldoc.Value) { g.MinimumPassRate = v.Share() }},
	{Name: "max_avg_latency_ms", Set: func(g *Global, v yamldoc.Value) { g.MaxAvgLatencyMS = milliseconds(v) }},
	{Name: "max_p95_latency_ms", Set: func(g *Global, v yamldoc.Value) { g.MaxP95LatencyMS = milliseconds(v) }},
	{Name: "max_avg_first_token_ms", Set: func(g *Global, v yamldoc.Value) { g.MaxAvgFirstTokenMS = milliseconds(v) }},
	{Name: "max_avg_cost_usd", Set: func(g *Global, v yamldoc.Value) { g.MaxAvgCostUSD = dollars(v) }},
	{Name: "max_avg_input_tokens", Set: func(g *Global, v yamldoc.Value) { g.MaxAvgTokens.Input = tokens(v) }},
	{Name: "max_avg_output_tokens", Set: func(g *Global, v yamldoc.Value) { g.MaxAvgTokens.Output = tokens(v) }},
	{Name: "max_avg_total_tokens", Set: func(g *Global, v yamldoc.Value) { g.MaxAvgTokens.Total = tokens(v) }},
	{Name: "allowed_regression", Set: func(g *Global, v yamldoc.Value) { g.AllowedRegression = allowance(v) }},
	{Name: "max_avg_latency_regression_pct", Set: func(g *Global, v yamldoc.Value) {
		g.MaxAvgLatencyRegression = new(allowance(v))
	}},
	{Name: "max_avg_cost_regression_pct", Set: func(g *Global, v yamldoc.Value) {
		g.MaxAvgCostRegression = new(allowance(v))
	}},
	{Name: "max_broken_cases", Set: func(g *Global, v yamldoc.Value) { g.MaxBrokenCases = new(v.Count()) }},
	{Name: "confidence", Set: func(g *Global, v yamldoc.Value) { g.Confidence = confidence(v) }},
}}

var tagSection = yamldoc.Section[TagLimits]{Where: "under a tag", Closed: true, Keys: []yamldoc.Key[TagLimits]{
	{Name: "minimum_pass_rate", Set: func(t *TagLimits, v yamldoc.Value) { t.MinimumPassRate = new(v.Share()) }},
	{Name: "allowed_regression", Set: func(t *TagLimits, v yamldoc.Value) { t.AllowedRegression = new(allowance(v)) }},
}}

func milliseconds(v yamldoc.Value) *float64 { return new(v.Amount("ms")) }

func tokens(v yamldoc.Value) *float64 { return new(v.Amount("tokens")) }

func dollars(v yamldoc.Value) *float64 { return new(v.Amount("$", "usd")) }

func isOff(v yamldoc.Value) bool {
	return v.IsScalar() && slices.Contains([]string{"off", "false", "no", "0"}, strings.ToLower(v.Text()))
}

func confidence(v yamldoc.Value) *float64 {
	if isOff(v) {
		return new(0.0)
	}
	if !v.IsNumber() {
		v.Fail("confidence cannot be %s; write a level such as 0.95, or off", v.Describe())
		return nil
	}
	level := v.Share()
	if level < 0.5 || level == 1 {
		v.Fail("confidence is %s, but runs from 0.5 to just under 1; 0.95 is usual, and off allows for no noise",
			v.Text())
	}
	return &level
}

// allowance accepts a likely percentage such as 15, as the Python tool does,
// but says what it means.
func allowance(v yamldoc.Value) float64 {
	fraction := v.Fraction()
	if fraction > 1 && !v.IsPercent() {
		v.Warn("%s is a fraction, so %s allows %s; write %[2]s%% or %[3]s to say which you mean",
			v.Name(), v.Text(), figure.Percent.Format(fraction))
	}
	return fraction
}

func (l *loader) readTagLimits(tags yamldoc.Value) {
	if tags.IsNull() {
		return
	}
	if !tags.IsMapping() {
		tags.Fail("top-level tags holds limits, as in safety: {minimum_pass_rate: 1}; to tag every case, " +
			"put tags under defaults")
		return
	}
	inUse := map[string]bool{}
	for i := range l.Cases {
		for _, tag := range l.Cases[i].Tags {
			inUse[tag] = true
		}
	}
	hintsLeft := 20 // Each takes a pass over the tags in use.
	for tag, value := range tags.Entries() {
		limits := TagLimits{Tag: tag}
		_, limits.Line = value.Place()
		if !value.IsMapping() {
			value.Fail("the tag %s needs its limits as a mapping; write {minimum_pass_rate: 1}", problem.Quote(tag))
			continue
		}
		tagSection.Decode(value, &limits)
		l.Tags = append(l.Tags, limits)
		if inUse[tag] || !l.ListsAllCases() {
			continue
		}
		meant := ""
		hintsLeft--
		if hintsLeft >= 0 {
			meant = problem.Closest(tag, slices.Sorted(maps.Keys(inUse)))
		}
		if meant != "" {
			value.Fail("no case has the tag %s; did you mean %s?", problem.Quote(tag), problem.Quote(meant))
		} else {
			value.Fail("no case has the tag %s, so its limits would guard nothing; tag a case, or remove them",
				problem.Quote(tag))
		}
	}
}
