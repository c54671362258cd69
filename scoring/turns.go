package scoring

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/check/checkid"
	"github.com/argate/argate/spec"
)

// judgeConversation judges each turn as a case of its own, and then the whole
// result by the conditions that the case has beside its turns.
func judgeConversation(c grader, r *Result) trial {
	all := splitAtUser(r.Messages)
	exchanges := align(all, c.Turns)
	turns := make([]trial, len(c.Turns))
	given := scoreValues{}
	for i := range turns {
		turns[i] = judgeTurn(c, i, r, exchanges)
		for name, score := range turns[i].scores {
			given[name] = append(given[name], score)
		}
	}
	withTurnScores := *r
	withTurnScores.Scores = withGiven(r.Scores, given, "")
	whole := judgeAnswer(c, &withTurnScores)
	whole.exchanges = map[int]exchangeVerdict{}
	lastIsForbidden := whole.forbidden != ""
	for at, e := range slices.Backward(all) {
		place, verdict := "another turn: ", exchangeVerdict{}
		if i := slices.IndexFunc(exchanges, func(picked exchange) bool { return picked.start == e.start }); i >= 0 {
			place, verdict = checkid.TurnName(i)+": ", exchangeVerdict{i + 1, turns[i].status == StatusFailed}
		}
		notes := len(whole.notes)
		if e.start >= exchanges[0].start {
			whole.includeAsides(c, e, r, place)
		}
		verdict.failed = verdict.failed || len(whole.notes) > notes || lastIsForbidden && at == len(all)-1
		whole.exchanges[e.start] = verdict
	}
	for i, turn := range slices.Backward(turns) {
		turn.unmet = checkid.InTurn(i, turn.unmet)
		for j := range turn.explanations {
			turn.explanations[j].Turn = i + 1
		}
		whole.include(&turn, checkid.TurnName(i)+": ")
	}
	return whole
}

// includeAsides holds all else that the assistant said in an exchange, such as
// beside a tool call, to what the case forbids.
func (t *trial) includeAsides(c grader, e exchange, r *Result, place string) {
	c.examiner, c.Case = nil, prohibitionsOf(c.Case)
	for _, m := range slices.Backward(e.sofar[e.start:]) {
		if m.Role != "assistant" || r.Response != nil && m.Content == *r.Response {
			continue
		}
		if aside := judgeAnswer(c, &Result{Response: &m.Content}); aside.status == StatusFailed {
			t.include(&aside, place)
		}
	}
}

// prohibitionsOf returns the conditions of a case that hold for all that the assistant says.
func prohibitionsOf(c *spec.Case) *spec.Case {
	return &spec.Case{
		Forbidden: c.Forbidden, WholeWords: c.WholeWords, KeepThinking: c.KeepThinking,
		Checks: slices.DeleteFunc(slices.Clone(c.Checks), func(k spec.Check) bool { return !k.IsProhibition() }),
	}
}

func judgeTurn(c grader, i int, r *Result, exchanges []exchange) trial {
	ofTurn, isLast := c, i == len(c.Turns)-1
	ofTurn.Conditions = c.Turn(i)
	t := trial{status: StatusPassed, score: 1, answer: &answer{}}
	var turn Result
	switch {
	case i < len(exchanges) && exchanges[i].hasAnswer():
		turn = exchanges[i].resultIn(r)
	case len(exchanges) > 0:
		t.fail(checkid.OwnVerdict, "The conversation ended without an answer to this turn")
		t.score, t.unmet = 0, ofTurn.All()
		return t
	case isLast:
		turn = *r
		turn.Passed = nil
	case !ofTurn.ChecksNothing() || !prohibitionsOf(c.Case).ChecksNothing():
		return t.erred("The result has no transcript to check; record the conversation under messages")
	}
	if ofTurn.ChecksNothing() {
		return t
	}
	if r.listsCallsApart() {
		if len(c.Turns) > 1 && reads(ofTurn.Case, check.ToolCalls) {
			return t.erred("The result does not say which turn made its tool calls; record them in its messages")
		}
		turn.ToolCalls = r.ToolCalls
	}
	if isLast {
		turn.Scores = r.Scores
	}
	return judge(ofTurn, &turn)
}

// listsCallsApart reports whether the tool calls are outside the transcript, and so belong to no known turn.
func (r *Result) listsCallsApart() bool {
	return len(r.ToolCalls) > 0 &&
		!slices.ContainsFunc(r.Messages, func(m Message) bool { return len(m.ToolCalls) > 0 })
}

// include puts an earlier part of a conversation ahead of what the trial holds. A failure outweighs an
// error, and the earliest answer that failed is the one that reports show.
func (t *trial) include(turn *trial, place string) {
	notes := make([]string, len(turn.notes))
	for j, note := range turn.notes {
		notes[j] = place + note
	}
	t.notes = append(notes, t.notes...)
	t.explanations = slices.Concat(turn.explanations, t.explanations)
	t.unmet = checkid.SetOf(slices.Concat(turn.unmet, t.unmet))
	t.unscored = append(t.unscored, turn.unscored...)
	t.score = min(t.score, turn.score)
	t.wentToJudge = t.wentToJudge || turn.wentToJudge
	if turn.status == StatusFailed || turn.status == StatusError && t.status == StatusPassed {
		t.status = turn.status
	}
	if turn.status == StatusFailed && turn.answer.text != "" {
		t.answer, t.forbidden = turn.answer, turn.forbidden
	}
	if turn.judgeReason != "" && (turn.status == StatusFailed || t.judgeReason == "") {
		t.judgeReason = turn.judgeReason
	}
}

// An exchange is one turn of a transcript: what the user said, and all that followed.
type exchange struct {
	// sofar is the transcript up to the end of the turn, which begins at start.
	sofar []Message
	start int
}

// An exchangeVerdict says which turn of the case an exchange is, from 1 or 0 for none, and whether it failed.
type exchangeVerdict struct {
	turn   int
	failed bool
}

// splitAtUser starts an exchange wherever the user speaks after someone else.
func splitAtUser(messages []Message) (exchanges []exchange) {
	for i, m := range messages {
		if m.Role == "user" && (i == 0 || messages[i-1].Role != "user") {
			exchanges = append(exchanges, exchange{start: i})
		}
		if len(exchanges) > 0 {
			exchanges[len(exchanges)-1].sofar = messages[:i+1]
		}
	}
	return exchanges
}

// align picks an exchange for each turn where the transcript has more of them:
// those that hold the turns' inputs, or else the last, as examples in a prompt come first.
func align(exchanges []exchange, turns []spec.Case) []exchange {
	if len(exchanges) <= len(turns) {
		return exchanges
	}
	picked, left := make([]exchange, len(turns)), len(turns)
	for _, e := range slices.Backward(exchanges) {
		if left > 0 && strings.Contains(e.sofar[e.start].Content, turns[left-1].FilledInput().Text) {
			left--
			picked[left] = e
		}
	}
	if left > 0 {
		return exchanges[len(exchanges)-len(turns):]
	}
	return picked
}

func (e exchange) hasAnswer() bool {
	return slices.ContainsFunc(e.sofar[e.start:], func(m Message) bool { return m.Role == "assistant" })
}

// resultIn returns the result that the conversation had at the end of the exchange.
func (e exchange) resultIn(whole *Result) Result {
	r := Result{
		ID: whole.ID, Trial: whole.Trial, Variant: whole.Variant, Model: whole.Model,
		Input: e.sofar[e.start].Content, Messages: e.sofar, ToolCalls: []ToolCall{},
	}
	var seen Extras
	for i, m := range e.sofar {
		if i == e.start { // State lasts, but what an earlier turn retrieved shows nothing of this one.
			r.Context, r.Metadata = nil, nil
		}
		r.Extras, seen = r.UpdatedBy(m.Extras), seen.UpdatedBy(m.Extras)
		if i > e.start && m.Role == "assistant" {
			r.Response, r.ToolCalls = &m.Content, append(r.ToolCalls, m.ToolCalls...)
		}
	}
	if len(e.sofar) == len(whole.Messages) && seen.Context == nil && seen.State == nil && seen.Metadata == nil {
		r.Extras = whole.Extras
	}
	return r
}
