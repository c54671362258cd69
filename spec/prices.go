package spec

import (
	"cmp"

	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var dateSuffix = lazyregexp.New(`[-@](\d{4}-\d\d-\d\d|\d{8})$`)

// Of returns a model's price. A model with a date after its name takes the price
// of the name alone, and a call that names no model takes the only price there is.
func (p Prices) Of(model string) (Price, bool) {
	price, ok := p[model]
	if !ok {
		price, ok = p[dateSuffix.ReplaceAllString(model, "")]
	}
	if model == "" && len(p) == 1 {
		for _, only := range p {
			price, ok = only, true
		}
	}
	return price, ok
}

// PriceOf is the rule by which a result finds its price. A server may answer
// under another name than it was asked by, so a model with no price takes that
// of the target's model. It reports false when neither has one.
func (s *Spec) PriceOf(model string) (Price, bool) {
	price, ok := s.Prices.Of(model)
	if !ok && s.Target != nil && s.Target.Model != "" {
		return s.Prices.Of(s.Target.Model)
	}
	return price, ok
}

// Tokens are what calls are billed for. Input includes CacheRead and CacheWrite.
type Tokens struct {
	Input, Output, CacheRead, CacheWrite float64
}

// Cost returns what tokens cost, in US dollars.
func (p Price) Cost(t Tokens) float64 {
	uncached := t.Input - t.CacheRead - t.CacheWrite
	if uncached < 0 { // Whoever counted has left the cached tokens out already.
		uncached = t.Input
	}
	read, write := cmp.Or(p.CacheRead, &p.Input), cmp.Or(p.CacheWrite, &p.Input)
	return (uncached*p.Input + t.CacheRead**read + t.CacheWrite**write + t.Output*p.Output) / 1e6
}

// Covers reports false when some of the tokens are cached, and are priced as other input.
func (p Price) Covers(t Tokens) bool {
	return (t.CacheRead == 0 || p.CacheRead != nil) && (t.CacheWrite == 0 || p.CacheWrite != nil)
}

var priceSection = yamldoc.Section[Price]{Where: "in a price", Closed: true, Keys: []yamldoc.Key[Price]{
	{Name: "input_per_million", Set: func(p *Price, v yamldoc.Value) { p.Input = *dollars(v) }},
	{Name: "output_per_million", Set: func(p *Price, v yamldoc.Value) { p.Output = *dollars(v) }},
	{Name: "cache_read_per_million", Set: func(p *Price, v yamldoc.Value) { p.CacheRead = dollars(v) }},
	{Name: "cache_write_per_million", Set: func(p *Price, v yamldoc.Value) { p.CacheWrite = dollars(v) }},
}}

func (l *loader) readPrices(prices yamldoc.Value) {
	l.Prices = Prices{}
	for model, value := range prices.Entries() {
		if !value.IsNull() && !value.RequireMapping() {
			continue
		}
		var price Price
		priceSection.Decode(value, &price)
		if value.Get("input_per_million").IsNull() || value.Get("output_per_million").IsNull() {
			value.Fail("a price has both input_per_million and output_per_million, in US dollars; " +
				"add the missing one, even if it is 0")
		}
		l.Prices[model] = price
	}
}
