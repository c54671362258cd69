package suite

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// spansFile is where a runner may say when each case ran, in the round's scratch folder.
const spansFile = "spans.jsonl"

// A span is the time of one case, or with no id, of a setup that cases share. It is in nanoseconds since 1970.
type span struct {
	ID    string `json:"id"`
	Start int64  `json:"start"`
	End   int64  `json:"end"`
}

// runReplaying is [Client.run] with the runner's model calls on the round's tape, or else on an empty one.
func (c *Client) runReplaying(ctx context.Context, r round) ([]scoring.Result, error) {
	settings := c.spec.Target.Replay
	gateway, err := replay.Open(replay.Config{
		Variables: settings.Variables, Ignore: settings.Ignore, Getenv: os.Getenv, Dir: c.spec.Target.Dir,
	})
	if err != nil {
		return nil, err
	}
	defer gateway.Close()
	const caller = "runner"
	tape, spans := cmp.Or(r.tape, replay.NewTape(nil)), filepath.Join(r.scratch, spansFile)
	defer gateway.Attach(caller, tape)()
	r.env = append(gateway.Environ(caller), "ARGATE_SPANS="+spans)
	found, err := c.run(ctx, r)
	if err == nil && len(found) > 0 {
		c.account(found, tape.Calls(), readSpans(spans))
	}
	return found, err
}

// readSpans gives none unless all can be read, since a call in a lost span would go to the wrong case.
func readSpans(path string) (spans []span) {
	lines, _ := os.ReadFile(path) // Most runners write none.
	for line := range bytes.Lines(lines) {
		var s span
		if json.Unmarshal(line, &s) != nil {
			return nil
		}
		spans = append(spans, s)
	}
	return spans
}

// A share is what some model calls mean for a case that may rest on them.
type share struct {
	calls             []replay.Call
	hasLive, isReused bool
	failure           string
	// isShared says that a call may have been another case's.
	isShared bool
}

func (s *share) add(call replay.Call, isShared bool) {
	s.calls, s.isShared = append(s.calls, call), s.isShared || isShared
	s.hasLive, s.isReused = s.hasLive || !call.IsReused, s.isReused || call.IsReused
}

// account gives each result its Reuse. Each call is counted once, for a case that may have made it.
// A result whose replies were surely all reused gets an empty Recorded, for the recording to fill in.
func (c *Client) account(found []scoring.Result, calls []replay.Call, spans []span) {
	at := map[string]int{}
	for i := range found {
		found[i].Reuse, at[spec.Key(found[i].ID)] = &scoring.Reuse{}, i
	}
	var all, common share
	own := map[string]*share{}
	for i, call := range calls {
		owners, payer := ownersOf(call, spans), i%len(found)
		if all.add(call, true); owners == nil {
			common.add(call, true)
		}
		for _, key := range owners {
			own[key] = cmp.Or(own[key], &share{})
			own[key].add(call, len(owners) > 1)
			if index, isFound := at[key]; isFound {
				payer = index
			}
		}
		c.count(call, found[payer].Reuse)
	}
	all.failure, common.failure = replay.FinalFailure(all.calls), replay.FinalFailure(common.calls)
	for i := range found {
		if s := own[spec.Key(found[i].ID)]; s != nil {
			s.with(common).mark(&found[i])
		} else { // It may have used a reply that another case fetched and kept.
			all.mark(&found[i])
		}
	}
}

// ownersOf returns the cases that ran when a call began, or nil if it may serve any.
func ownersOf(call replay.Call, spans []span) (keys []string) {
	began := call.Began().UnixNano()
	for _, s := range spans {
		if s.Start <= began && began <= s.End {
			keys = append(keys, spec.Key(s.ID))
		}
	}
	if slices.Contains(keys, "") {
		return nil
	}
	return keys
}

func (c *Client) count(call replay.Call, reuse *scoring.Reuse) {
	if reuse.Calls++; !call.IsReused {
		return
	}
	reuse.Reused++
	reply := call.Read()
	if tokens, isCounted := reply.Tokens(); isCounted && reply.CostUSD == nil {
		if price, isPriced := c.spec.PriceOf(reply.Model); isPriced {
			reply.CostUSD = new(price.Cost(tokens))
		}
	}
	if reply.CostUSD != nil {
		reuse.SavedUSD = new(*cmp.Or(reuse.SavedUSD, new(0.0)) + *reply.CostUSD)
	}
}

func (s share) with(common share) share {
	s.failure, s.isShared = cmp.Or(replay.FinalFailure(s.calls), common.failure), s.isShared || common.isShared
	s.hasLive, s.isReused = s.hasLive || common.hasLive, s.isReused || common.isReused
	return s
}

func (s share) mark(result *scoring.Result) {
	hasPassed := result.Passed != nil && *result.Passed
	switch {
	case s.failure != "" && (!hasPassed || !s.isShared):
		result.Error, result.Passed = "a model call failed: "+safetext.Head(safetext.Mask(s.failure)), nil
	case !s.isReused:
	case !s.hasLive:
		result.Reuse.Recorded = &scoring.Recorded{}
	case s.isShared:
		result.Reuse.MayRepeat = true
	case result.LatencyMS != nil:
		for _, call := range s.calls {
			if call.IsReused {
				result.LatencyMS = new(*result.LatencyMS + call.DurationMS)
			}
		}
	}
}
