package scoring

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/argate/argate/internal/check/series"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
)

// runTotals are what the results say of the run as a whole. They also cover those that the spec does not list.
type runTotals struct {
	// These leave out further trials. A result is measurable unless its call failed or its case is in quarantine.
	results, failedCalls, measurable int
	// measured holds, for each series, the value of every result outside quarantine that has one.
	// recorded has the times of replays instead.
	measured, recorded [len(series.All)][]float64
	// Each of these is true of some result.
	hasEvidence, hasVerdict, hasToolCalls bool
	// ownScores names the scores that results bring, as opposed to those that only checks give.
	ownScores, fieldsFound, unlistedIDs set
	// notices are the warnings that results bring, and stops their reasons for an unfinished run.
	notices, stops set
	// models are those that gave an answer.
	models set
	// unpricedCaches names the models whose cached tokens were priced as other input.
	unpricedModels, unpricedCaches set

	// variants names even those that are not scored, and clash is a case that several answer.
	variants       set
	clash, control string

	// calls and costs are what argate test spent.
	calls   Calls
	costs   []float64
	savings savingsTally
}

// The zero set is ready for use.
type set map[string]bool

func (s *set) add(names ...string) {
	for _, name := range names {
		if *s == nil {
			*s = set{}
		}
		(*s)[name] = true
	}
}

func (t *runTotals) count(r *Result, isGated bool) {
	t.results++
	if r.Model != "" && r.Error == "" {
		t.models.add(r.Model)
	}
	if r.Error != "" {
		t.failedCalls++
	} else if isGated {
		t.measurable++
	}
	if isGated {
		for i, value := range r.measures() {
			values := &t.measured[i]
			if r.IsReplay() && (i == series.Latency || i == series.FirstToken) {
				values = &t.recorded[i]
			}
			*values = appendKnown(*values, value)
		}
	}
	t.hasEvidence = t.hasEvidence || len(r.Fields) == 0
	t.hasVerdict = t.hasVerdict || r.Passed != nil
	t.hasToolCalls = t.hasToolCalls || r.ToolCalls != nil
	t.fieldsFound.add(r.Fields...)
	for name := range r.Scores {
		t.ownScores.add(name)
	}
}

func (t *runTotals) spend(r *Result) {
	if t.savings.add(r.ID, r.Reuse); r.Round == 0 || r.NotRun {
		return
	}
	t.calls.Rounds = max(t.calls.Rounds, r.Round)
	if r.IsReplay() {
		return
	}
	t.calls.Total++
	if r.Retried {
		t.calls.Total++
	}
	if r.isFurther() && r.Error != "" {
		t.calls.Failed++
		t.calls.Failure = max(t.calls.Failure, safetext.Head(withoutTrace(r.Error)))
	}
	if r.IsOfControl() {
		t.calls.Control++
	} else if r.Round > 1 {
		t.calls.Reruns++
	}
	t.costs = appendKnown(t.costs, r.PaidUSD())
	if r.EarlierCostUSD > 0 {
		t.costs = append(t.costs, r.EarlierCostUSD)
	}
}

// spent is nil unless argate test made the results.
func (t *runTotals) spent(judge *JudgeUsage) *Calls {
	if t.calls.Rounds == 0 {
		return nil
	}
	calls, costs := t.calls, slices.Clone(t.costs)
	if judge != nil && judge.Calls > 0 {
		costs = appendKnown(costs, judge.CostUSD)
	}
	if average := mean(costs); average != nil {
		calls.CostUSD = new(*average * float64(len(costs)))
	}
	return &calls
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
			s.unpricedModels.add(r.Model)
		}
		return
	}
	cost := price.Cost(tokens)
	if r.CostUSD == nil {
		r.CostUSD = &cost
	}
	// A cost that is there already may be the one that argate run took from this price.
	if *r.CostUSD == cost && !price.Covers(tokens) {
		s.unpricedCaches.add(r.Model)
	}
}

func (s *Scorer) admitsVariant(r *Result) bool {
	wanted := s.options.Variant
	if r.IsOfControl() {
		return r.Variant != wanted
	}
	if r.Variant != "" {
		s.variants.add(r.Variant)
	}
	return wanted == "" || r.Variant == "" || r.Variant == wanted
}

// noteVariant looks out for a case that several systems answer.
func (s *Scorer) noteVariant(t *tally, r *Result) {
	s.control = max(s.control, r.Control)
	if t == nil || r.Variant == "" {
		return
	}
	t.variant = cmp.Or(t.variant, r.Variant)
	if t.variant != r.Variant && (s.clash == "" || r.ID < s.clash) {
		s.clash = r.ID
	}
}

// variant names the one system that answered, if there is one. It refuses
// results in which two systems would read as one flaky one.
func (s *Scorer) variant() (string, error) {
	names, wanted := sortedKeys(s.variants), s.options.Variant
	switch {
	case s.clash != "":
		return "", fmt.Errorf("the results are of the variants %s, several of which answer %s; "+
			"pick one with --target, or use argate compare", problem.QuoteSome(names), problem.Quote(s.clash))
	case wanted != "" && len(names) > 0 && !s.variants[wanted]:
		return "", fmt.Errorf("no result is of the variant %s; they are of %s",
			problem.Quote(wanted), problem.QuoteSome(names))
	case len(names) == 1:
		return names[0], nil
	}
	return wanted, nil
}
