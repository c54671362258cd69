package scoring

import (
	"fmt"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/spec"
)

// Tokens are the mean counts of a run's results. A nil count was not measured.
type Tokens struct {
	AvgInputTokens  *float64 `json:"avg_input_tokens,omitzero"`
	AvgOutputTokens *float64 `json:"avg_output_tokens,omitzero"`
	AvgTotalTokens  *float64 `json:"avg_total_tokens,omitzero"`
}

// A series is a measure that any result may have, of which more is worse.
type series struct {
	name, label string
	// needs names the fields of a result that the series comes from.
	needs string
	unit  figure.Unit
	of    func(*Result) *float64
	// caseCap limits each result, and meanCap the run's mean.
	caseCap func(*spec.Case) *float64
	meanCap func(*spec.Global) *float64
	// inSummary is where a report states the run's mean.
	inSummary func(*Summary) **float64
	// These are nil unless the series is also compared with a baseline.
	allowedRise func(*spec.Global) *float64
	inOutcome   func(*Outcome) **float64
}

// latency is the index in allSeries of the one series that has a p95.
const latency = 0

var allSeries = [...]series{{
	name: "latency_ms", label: "latency", needs: "latency_ms", unit: figure.Milliseconds,
	of:          func(r *Result) *float64 { return r.LatencyMS },
	caseCap:     func(c *spec.Case) *float64 { return c.MaxLatencyMS },
	meanCap:     func(g *spec.Global) *float64 { return g.MaxAvgLatencyMS },
	inSummary:   func(s *Summary) **float64 { return &s.Unrounded.AvgLatencyMS },
	allowedRise: func(g *spec.Global) *float64 { return g.MaxAvgLatencyRegression },
	inOutcome:   func(o *Outcome) **float64 { return &o.AvgLatencyMS },
}, {
	name: "cost_usd", label: "cost", needs: "cost_usd", unit: figure.Dollars,
	of:          func(r *Result) *float64 { return r.CostUSD },
	caseCap:     func(c *spec.Case) *float64 { return c.MaxCostUSD },
	meanCap:     func(g *spec.Global) *float64 { return g.MaxAvgCostUSD },
	inSummary:   func(s *Summary) **float64 { return &s.Unrounded.AvgCostUSD },
	allowedRise: func(g *spec.Global) *float64 { return g.MaxAvgCostRegression },
	inOutcome:   func(o *Outcome) **float64 { return &o.AvgCostUSD },
}, {
	name: "input_tokens", label: "input token count", needs: "input_tokens", unit: figure.Plain,
	of:        func(r *Result) *float64 { return r.InputTokens },
	caseCap:   func(c *spec.Case) *float64 { return c.MaxTokens.Input },
	meanCap:   func(g *spec.Global) *float64 { return g.MaxAvgTokens.Input },
	inSummary: func(s *Summary) **float64 { return &s.AvgInputTokens },
}, {
	name: "output_tokens", label: "output token count", needs: "output_tokens", unit: figure.Plain,
	of:        func(r *Result) *float64 { return r.OutputTokens },
	caseCap:   func(c *spec.Case) *float64 { return c.MaxTokens.Output },
	meanCap:   func(g *spec.Global) *float64 { return g.MaxAvgTokens.Output },
	inSummary: func(s *Summary) **float64 { return &s.AvgOutputTokens },
}, {
	name: "total_tokens", label: "total token count", needs: "input_tokens and output_tokens", unit: figure.Plain,
	of:        (*Result).totalTokens,
	caseCap:   func(c *spec.Case) *float64 { return c.MaxTokens.Total },
	meanCap:   func(g *spec.Global) *float64 { return g.MaxAvgTokens.Total },
	inSummary: func(s *Summary) **float64 { return &s.AvgTotalTokens },
}}

// drifting yields the series that are compared with a baseline, with their indexes.
func drifting(yield func(int, *series) bool) {
	for i := range allSeries {
		if allSeries[i].inOutcome != nil && !yield(i, &allSeries[i]) {
			return
		}
	}
}

// measurements holds, for each of allSeries, the value of every result that has one.
type measurements [len(allSeries)][]float64

func (m *measurements) add(r *Result) {
	for i := range allSeries {
		m[i] = appendKnown(m[i], allSeries[i].of(r))
	}
}

// gaps names the fields that only some of the results have. A failed call needs none.
func (m *measurements) gaps(results, failedCalls int) []string {
	var gaps []string
	for i, s := range allSeries {
		if known := len(m[i]); s.name == s.needs && known > 0 && known < results-failedCalls {
			gaps = append(gaps, fmt.Sprintf("%s is in only %d of %d results; its figures cover just those", s.name, known, results))
		}
	}
	return gaps
}

func (r *Result) totalTokens() *float64 {
	if r.InputTokens == nil || r.OutputTokens == nil {
		return nil
	}
	return new(*r.InputTokens + *r.OutputTokens)
}

// Tokens returns what a result is billed for, and false if a count is missing.
func (r *Result) Tokens() (spec.Tokens, bool) {
	if r.InputTokens == nil || r.OutputTokens == nil {
		return spec.Tokens{}, false
	}
	return spec.Tokens{
		Input: *r.InputTokens, Output: *r.OutputTokens, CacheRead: r.CacheReadTokens, CacheWrite: r.CacheWriteTokens,
	}, true
}

// price gives a cost to a result that has only tokens, and notes the prices that are missing.
func (s *Scorer) price(r *Result) {
	tokens, isCounted := r.Tokens()
	if len(s.spec.Prices) == 0 || !isCounted {
		return
	}
	price, isPriced := s.spec.PriceOf(r.Model)
	if !isPriced {
		if r.CostUSD == nil {
			s.unpricedModels[r.Model] = true
		}
		return
	}
	cost := price.Cost(tokens)
	if r.CostUSD == nil {
		r.CostUSD = &cost
	}
	// A cost that is there already may be the one that argate run took from this price.
	if *r.CostUSD == cost && !price.Covers(tokens) {
		s.unpricedCaches[r.Model] = true
	}
}
