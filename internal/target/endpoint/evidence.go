package endpoint

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// throughGateway wraps the turn of an app whose model calls go through the gateway. A call that finally
// failed fails the turn, whatever the app made of it. Tool calls that the app did not report are filled in.
func throughGateway(call caller, env *environment) caller {
	return func(ctx context.Context, c *conversation) (scoring.Result, error) {
		turn, err := call(ctx, c)
		calls := c.Tape.EndTurn()
		if err != nil || turn.Error != "" {
			return turn, err
		}
		if failure := replay.FinalFailure(calls); failure != "" {
			return scoring.Result{}, fmt.Errorf("a model call failed: %s", env.excerpt(failure))
		}
		if turn.ToolCalls == nil {
			turn.ToolCalls = toolCallsIn(calls)
		}
		return turn, nil
	}
}

// toolCallsIn is nil unless a model answered.
func toolCallsIn(calls []replay.Call) (all []scoring.ToolCall) {
	for i := range calls {
		if reply := calls[i].Read(); all == nil {
			all = reply.ToolCalls
		} else {
			all = append(all, reply.ToolCalls...)
		}
	}
	return all
}

// account adds to a trial's result what its tape shows: what was reused, the time that this would
// have taken, and for an app, the model, tokens and cost that it did not report.
func account(result *scoring.Result, r Request, isApp bool) {
	calls := r.Tape.Calls()
	b := billOf(calls, r.PriceOf)
	reuse := &scoring.Reuse{SavedUSD: b.saved}
	reuse.Calls, reuse.Reused = r.Tape.Counts()
	if isApp {
		b.fill(result)
	}
	if r.Tape.IsReplay() {
		reuse.SavedUSD = cmp.Or(result.CostUSD, reuse.SavedUSD)
	}
	result.Reuse = reuse
	addReusedTime(result, calls)
}

// A bill totals the model calls of a trial.
type bill struct {
	// total has the model that answered last. It lacks any figure that one of the calls lacks.
	total scoring.Result
	saved *float64
	// unpriced is a model that was priced as the total's.
	unpriced string
}

func billOf(calls []replay.Call, priceOf func(string) (spec.Price, bool)) (b bill) {
	calls = slices.DeleteFunc(slices.Clone(calls), func(c replay.Call) bool {
		return c.API == "" || c.Status/100 != 2 || c.Failure != ""
	})
	replies, model := make([]scoring.Result, len(calls)), ""
	for i := range calls {
		if replies[i] = calls[i].Read(); calls[i].API != replay.Embeddings || model == "" {
			model = cmp.Or(replies[i].Model, model)
		}
	}
	for i := range replies {
		if b.price(&replies[i], model, priceOf); calls[i].IsReused {
			b.saved = sum(b.saved, replies[i].CostUSD)
		}
		b.total = combine(b.total, replies[i], i > 0)
	}
	b.total.Model = model
	return b
}

// price falls back on the trial's model, as the price of an app's own token counts would.
func (b *bill) price(reply *scoring.Result, model string, priceOf func(string) (spec.Price, bool)) {
	tokens, isCounted := reply.Tokens()
	if reply.CostUSD != nil || !isCounted || priceOf == nil {
		return
	}
	price, isPriced := priceOf(cmp.Or(reply.Model, model))
	if !isPriced {
		if price, isPriced = priceOf(model); isPriced {
			b.unpriced = reply.Model
		}
	}
	if isPriced {
		reply.CostUSD = new(price.Cost(tokens))
	}
}

// fill leaves alone what the app reported, and the cost that follows from that.
func (b *bill) fill(result *scoring.Result) {
	if _, isCounted := result.Tokens(); result.CostUSD == nil && (!isCounted || result.Model == "") {
		if result.CostUSD = b.total.CostUSD; result.CostUSD != nil && b.unpriced != "" {
			result.Warnings = append(result.Warnings, fmt.Sprintf(
				"the model %s has no price, so its calls are priced as %s; add it under prices",
				problem.Quote(b.unpriced), problem.Quote(b.total.Model)))
		}
	}
	if result.InputTokens == nil {
		result.InputTokens = b.total.InputTokens
		result.CacheReadTokens, result.CacheWriteTokens = b.total.CacheReadTokens, b.total.CacheWriteTokens
	}
	result.OutputTokens = cmp.Or(result.OutputTokens, b.total.OutputTokens)
	result.Model = cmp.Or(result.Model, b.total.Model)
}

// addReusedTime keeps a trial from looking quick because some of its calls took no time.
// The first token waits for every call up to the first stream.
func addReusedTime(result *scoring.Result, calls []replay.Call) {
	var total, beforeFirstToken float64
	hasStreamed := false
	for i := range calls {
		c := &calls[i]
		if c.IsReused {
			total += c.DurationMS
		}
		if c.IsReused && !hasStreamed {
			beforeFirstToken += cmp.Or(c.FirstTokenMS, c.DurationMS)
		}
		hasStreamed = hasStreamed || c.FirstTokenMS > 0
	}
	if result.LatencyMS != nil {
		result.LatencyMS = new(*result.LatencyMS + total)
	}
	if result.FirstTokenMS != nil {
		result.FirstTokenMS = new(*result.FirstTokenMS + beforeFirstToken)
	}
}
