// Package series lists the measures that any result may have, of which more is
// worse, and the caps that a spec can put on them.
package series

import (
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/spec"
)

// A Series is one such measure.
type Series struct {
	// Name is the stem of the spec's keys, and Label is for a sentence.
	Name, Label string
	// Needs names the fields of a result that the series comes from.
	Needs string
	Unit  figure.Unit
}

// The indexes in [All]. Latency and Cost are also compared with a baseline.
const (
	Latency = iota
	Cost
	InputTokens
	OutputTokens
	TotalTokens
	FirstToken
)

// All lists every series.
var All = [...]Series{
	{"latency_ms", "latency", "latency_ms", figure.Milliseconds},
	{"cost_usd", "cost", "cost_usd", figure.Dollars},
	{"input_tokens", "input token count", "input_tokens", figure.Plain},
	{"output_tokens", "output token count", "output_tokens", figure.Plain},
	{"total_tokens", "total token count", "input_tokens and output_tokens", figure.Plain},
	{"first_token_ms", "time to the first token", "first_token_ms", figure.Milliseconds},
}

// Values has a number, or nil, for each of [All].
type Values [len(All)]*float64

// CaseCaps returns the caps on each result of a case.
func CaseCaps(c *spec.Case) Values {
	return Values{
		c.MaxLatencyMS, c.MaxCostUSD, c.MaxTokens.Input, c.MaxTokens.Output, c.MaxTokens.Total, c.MaxFirstTokenMS,
	}
}

// MeanCaps returns the caps on the means of a run.
func MeanCaps(g *spec.Global) Values {
	return Values{
		g.MaxAvgLatencyMS, g.MaxAvgCostUSD, g.MaxAvgTokens.Input, g.MaxAvgTokens.Output, g.MaxAvgTokens.Total,
		g.MaxAvgFirstTokenMS,
	}
}
