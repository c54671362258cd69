package endpoint

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A conversation is one trial in progress.
type conversation struct {
	Request
	// run tells the conversations of one [Client] from those of any other.
	run string
	// gateway is nil unless an app's model calls are replayed.
	gateway *replay.Gateway
	// turn counts from 1, and input is what the user says in it.
	turn  int
	input spec.Input
	// files are those of the turns so far.
	files spec.Attachments
	// history is the messages so far, as the endpoint takes them.
	history []message
	// notMessages says why history is of no use. A target that reads only the input does not mind.
	notMessages error
	state       stateFile
	// isOutOfSteps ends the conversation, as it leaves calls unanswered.
	isOutOfSteps bool
}

func (c *conversation) hasSeveralTurns() bool { return len(c.FollowUps) > 0 }

// environ is what a command is told about the trial.
func (c *conversation) environ() []string {
	return []string{
		"ARGATE_RUN=" + c.run, "ARGATE_CASE_ID=" + c.ID,
		"ARGATE_TRIAL=" + strconv.Itoa(c.Trial), "ARGATE_TURN=" + strconv.Itoa(c.turn),
		"ARGATE_FILES=" + strings.Join(c.files.Paths(), "\n"),
	}
}

// converse takes each turn, until one fails. With an error, the result holds what came before it.
func converse(ctx context.Context, call caller, c *conversation) (total scoring.Result, err error) {
	r := c.Request
	defer c.state.remove()
	if r.System != "" {
		c.history = []message{textMessage("system", r.System)}
		total.Messages = []scoring.Message{{Role: "system", Content: r.System}}
	}
	scoredTurns := map[string]float64{}
	for _, input := range slices.Concat([]spec.Input{r.Input}, r.FollowUps) {
		total.Messages = append(total.Messages, c.startTurn(input)...)
		var turn scoring.Result
		turn, err = call(ctx, c)
		isPlain := !c.hasSeveralTurns() && len(turn.Messages) == 0
		hasFailed := err != nil || turn.Error != ""
		if !hasFailed {
			endTurn(&turn)
		}
		for name, score := range turn.Scores { // Each becomes the mean of the turns so far.
			scoredTurns[name]++
			turn.Scores[name] = total.Scores[name] + (score-total.Scores[name])/scoredTurns[name]
		}
		if turn.FirstTokenMS != nil && total.FirstTokenMS != nil { // The user waits anew in each turn.
			total.FirstTokenMS = new(max(*total.FirstTokenMS, *turn.FirstTokenMS))
		}
		if total = combine(total, turn, c.turn > 1 && !hasFailed); isPlain {
			total.Messages = nil
		}
		if hasFailed || c.isOutOfSteps {
			break
		}
	}
	if len(c.files) > 0 {
		total.Error, err = encodedBytes.ReplaceAllString(total.Error, "…"), withoutBytes(err)
	}
	if c.hasSeveralTurns() {
		err = nameTurn(c.turn, &total, err)
	}
	return total, err
}

// startTurn returns what an input adds to the transcript, which is one message
// of the user's, as that is what marks a turn. A list's examples are left out.
func (c *conversation) startTurn(input spec.Input) (added []scoring.Message) {
	messages, err := messagesOf(input)
	c.turn++
	c.files = append(c.files, input.Files...)
	_ = input.Files.Digest() // It is taken once, and must be of what the target finds, even if that edits the files.
	c.input, c.history, c.notMessages = input, append(c.history, messages...), cmp.Or(c.notMessages, err)
	for _, m := range messages {
		if m.isSystem() {
			added = append(added, scoring.Message{Role: "system", Content: results.ContentText(m.Content)})
		}
	}
	return append(added, scoring.Message{Role: "user", Content: userText(input)})
}

// endTurn puts all that a turn's result says into its messages.
func endTurn(turn *scoring.Result) {
	results.EndTurn(turn)
	if len(turn.ToolCalls) == 0 || len(results.CallsIn(turn.Messages)) > 0 {
		return
	}
	isAnswer := func(m scoring.Message) bool { return m.Role == "assistant" }
	if !slices.ContainsFunc(turn.Messages, isAnswer) {
		turn.Messages = append(turn.Messages, scoring.Message{Role: "assistant", Extras: turn.Extras})
	}
	turn.Messages[slices.IndexFunc(turn.Messages, isAnswer)].ToolCalls = turn.ToolCalls
}

func nameTurn(turn int, result *scoring.Result, err error) error {
	prefix := fmt.Sprintf("turn %d: ", turn)
	for i := range result.Reasons {
		result.Reasons[i] = prefix + result.Reasons[i]
	}
	if result.Error != "" {
		result.Error = prefix + result.Error
	}
	if err != nil {
		return fmt.Errorf("%s%w", prefix, err)
	}
	return nil
}

// combine returns the later of two steps or turns, with what both did and spent. If both
// were answered, a figure that only one of them has is dropped, since part of a total
// would pass a cap as the whole. A trial that failed passes none, and keeps what is known.
func combine(earlier, later scoring.Result, bothAnswered bool) scoring.Result {
	later.Messages = append(earlier.Messages, later.Messages...)
	if earlier.ToolCalls != nil {
		later.ToolCalls = append(earlier.ToolCalls, later.ToolCalls...)
	}
	if earlier.Scores != nil {
		maps.Copy(earlier.Scores, later.Scores)
		later.Scores = earlier.Scores
	}
	if later.Passed == nil || earlier.Passed != nil && !*earlier.Passed {
		later.Passed = earlier.Passed
	}
	later.Extras = earlier.UpdatedBy(later.Extras)
	later.Model = cmp.Or(later.Model, earlier.Model)
	later.FirstTokenMS = cmp.Or(earlier.FirstTokenMS, later.FirstTokenMS)
	add := func(a, b *float64) *float64 {
		if bothAnswered && (a == nil || b == nil) {
			return nil
		}
		return sum(a, b)
	}
	later.LatencyMS = add(earlier.LatencyMS, later.LatencyMS)
	later.CostUSD = add(earlier.CostUSD, later.CostUSD)
	later.InputTokens = add(earlier.InputTokens, later.InputTokens)
	later.OutputTokens = add(earlier.OutputTokens, later.OutputTokens)
	later.CacheReadTokens += earlier.CacheReadTokens
	later.CacheWriteTokens += earlier.CacheWriteTokens
	return later
}

func sum(a, b *float64) *float64 {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}
