package scoring_test

import (
	"math"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
)

func TestCachedTokensHaveTheirOwnPrices(t *testing.T) {
	const both = ", cache_read_per_million: 0.3, cache_write_per_million: 4"
	for _, test := range []struct {
		prices   string
		recorded *float64
		want     float64
		warns    bool
	}{
		{both, nil, 3 + 0.6 + 4 + 15, false},
		{", cache_read_per_million: 0", nil, 3 + 0 + 3 + 15, true},
		{"", nil, 27, true},
		{"", new(27.0), 27, true}, // As argate run records it.
		{"", new(5.0), 5, false},
	} {
		got := evaluate(t, "prices: {m: {input_per_million: 3, output_per_million: 15"+test.prices+"}}\ncases: [{id: "+
			"a, forbidden: x}]",
			scoring.Result{
				ID: "a", Response: new("ok"), CostUSD: test.recorded,
				InputTokens: new(4e6), OutputTokens: new(1e6), CacheReadTokens: 2e6, CacheWriteTokens: 1e6,
			})
		warns := strings.Contains(strings.Join(got.Warnings, " "), "cached tokens")
		if cost := *got.Summary.AvgCostUSD; math.Abs(cost-test.want) > 1e-9 || warns != test.warns {
			t.Errorf("%+v: costs %v, with warnings %q", test, cost, got.Warnings)
		}
	}
}

func TestAnUnknownCostPassesNoCap(t *testing.T) {
	got := evaluate(t, "cases: [{id: a, max_cost_usd: 1}]", scoring.Result{ID: "a", Response: new("ok")})
	if got.Cases[0].Passed {
		t.Error("the case passed")
	}
}
