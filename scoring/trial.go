package scoring

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/argate/argate/internal/check/checkid"
	"github.com/argate/argate/internal/check/phrase"
	"github.com/argate/argate/internal/check/series"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/reasoning"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/spec"
)

// The worth of each part of a score. The parts add up to 0.85, and an answer
// that earns them all scores 1.
const (
	expectedAllWorth = 0.6
	expectedAnyWorth = 0.25
	forbiddenCost    = 0.2
	mostForbidden    = 3
)

const missingPhraseNote = "Missing expected phrase "

// PassedInPart reports whether the case passed on its score, although a trial lacked a phrase of expected_all.
func (o *Outcome) PassedInPart() bool {
	return o.Passed && o.Passes == o.Trials &&
		slices.ContainsFunc(o.Notes, func(note string) bool { return strings.Contains(note, missingPhraseNote) })
}

// A grader is all that judges the trials of one case.
type grader struct {
	checkid.Conditions
	examiner Examiner
	// gatesScores says that the spec has limits on named scores.
	gatesScores bool
}

// A trial is one result, judged against its case.
type trial struct {
	status Status
	score  float64
	notes  []string
	answer *answer
	// unmet are the conditions that the trial did not meet, even if it passed.
	unmet []checkid.ID
	// forbidden is the first forbidden phrase that the answer holds.
	forbidden    string
	wentToJudge  bool
	judgeReason  string
	explanations []Explanation
	// exchanges are those of a conversation, by the index of their first message.
	exchanges map[int]exchangeVerdict
	// scores are the result's own, and those that its checks gave.
	scores map[string]float64
	// unscored names those that a check should have given, and could not.
	unscored []string
	// trace is the whole of an exception, whose message is in the notes.
	trace string
}

func judge(c grader, r *Result) trial {
	hasAnswered := r.Error == "" && !r.NotRun
	if len(c.Turns) > 0 && hasAnswered {
		return judgeConversation(c, r)
	}
	t := judgeAnswer(c, r)
	if exchanges := splitAtUser(r.Messages); len(exchanges) > 0 && hasAnswered {
		last, place := exchanges[len(exchanges)-1], "before the answer: "
		if r.HasNoExamples || r.Response == nil && !last.hasAnswer() { // No turn is only a prompt.
			last.start, place = 0, "in the conversation: "
		}
		t.includeAsides(c, last, r, place)
	}
	return t
}

// judgeAnswer applies the conditions that a case or a turn has itself.
func judgeAnswer(c grader, r *Result) trial {
	t := trial{status: StatusPassed, score: 1, scores: r.Scores, answer: answerOf(r, c.KeepThinking)}
	switch {
	case r.NotRun:
		return t.erred(notCalledNote)
	case r.Error == SealedError:
		return t.erred(SealedError)
	case r.Error != "":
		why := failedCallNote + t.quoteError(r.Error)
		return t.erred(why)
	case lacksAnswer(c.Case, r, t.answer):
		return t.erred(whyNoAnswer(r))
	}
	if c.HasPhrases() {
		t.matchPhrases(c)
	}
	if r.Passed != nil && !*r.Passed {
		t.failAsMarked(r.Reasons)
	}
	wasWrong := t.status == StatusFailed
	values := r.measures()
	for i, limit := range series.CaseCaps(c.Case) {
		if limit != nil {
			t.checkCap(series.All[i], values[i], *limit)
		}
	}
	notes := len(t.notes)
	if len(c.Checks) > 0 {
		t.applyChecks(c, r)
	}
	if !c.HasPhrases() && (wasWrong || len(t.notes) > notes) {
		t.score = 0 // With no phrases there is no part credit, and a cap has no bearing on the score.
	}
	t.unmet = c.unmetIDs(&t, r)
	return t
}

// unmetIDs returns the conditions that a trial left unmet. One that was judged
// with its reasoning shows nothing about the answer alone: it does not fail
// those conditions, and does not prove them either.
func (c grader) unmetIDs(t *trial, r *Result) checkid.Set {
	if !c.KeepThinking {
		return checkid.SetOf(t.unmet)
	}
	ids := checkid.WithReasoning(t.unmet)
	if alone, _ := answerText(r, false); alone == t.answer.original {
		ids = append(ids, t.unmet...)
	} else if t.status == StatusPassed {
		ids = append(ids, c.Own()...)
	}
	return checkid.SetOf(ids)
}

// traceStart matches the first line of a trace of Python or Node.js.
var traceStart = lazyregexp.New(`\n(?:Traceback \(most recent call last\):|    at \S)`)

func withoutTrace(text string) string { return traceStart.Split(text, 2)[0] }

// quoteError quotes an error for a note. If a trace follows its message, the trial keeps that apart.
func (t *trial) quoteError(text string) string {
	message := withoutTrace(text)
	if message != text {
		t.trace = safetext.Whole(text)
	}
	return quoteLong(message)
}

func (t trial) erred(why string) trial {
	t.status, t.score, t.notes = StatusError, 0, []string{why}
	return t
}

func (t *trial) fail(unmet checkid.ID, format string, args ...any) {
	t.unmet = append(t.unmet, unmet)
	t.status = StatusFailed
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

func (t *trial) failAsMarked(reasons []string) {
	const mostReasons = 5
	if len(reasons) == 0 {
		t.fail(checkid.OwnVerdict, "The result is marked as not passed")
	}
	for _, reason := range reasons[:min(len(reasons), mostReasons)] {
		t.fail(checkid.OwnVerdict, "Marked as not passed: %s", quoteLong(reason))
		t.explain("", reason)
	}
}

// holds reports whether the answer holds a phrase, and notes which of the
// phrase's conditions that leaves unmet.
func (t *trial) holds(c grader, key, phrase string) (isPresent bool) {
	for _, wholeWords := range []bool{false, true} {
		isPresent = t.answer.searchable().Contains(phrase, wholeWords)
		if isPresent == (key == checkid.Forbidden) {
			t.unmet = append(t.unmet, checkid.OfPhrase(key, phrase, wholeWords))
		}
		if !c.WholeWords {
			break
		}
	}
	return isPresent
}

func (t *trial) matchPhrases(c grader) {
	forbidden := 0
	for _, p := range c.Forbidden {
		if t.holds(c, checkid.Forbidden, p) {
			forbidden++
			t.forbidden = cmp.Or(t.forbidden, p)
			t.fail(checkid.OfPhrase(checkid.Forbidden, p, c.WholeWords), "Found forbidden phrase %s", problem.Quote(p))
		}
	}
	score := expectedAllWorth
	for _, p := range c.ExpectedAll {
		if !t.holds(c, checkid.ExpectedAll, p) {
			score -= expectedAllWorth / float64(len(c.ExpectedAll))
			t.notes = append(t.notes, missingPhraseNote+problem.Quote(p))
		}
	}
	hasAny := len(c.ExpectedAny) == 0
	for _, p := range c.ExpectedAny {
		hasAny = t.holds(c, checkid.ExpectedAny, p) || hasAny
	}
	if hasAny {
		score += expectedAnyWorth
	} else {
		t.notes = append(t.notes, "Found none of "+problem.QuoteSome(c.ExpectedAny))
	}
	if len(t.notes) > 0 {
		t.score = max(0, score-forbiddenCost*float64(min(forbidden, mostForbidden)))
	}
	if figure.Above(c.MinScore, t.score) {
		t.status = StatusFailed
	}
}

func (t *trial) checkCap(s series.Series, value *float64, limit float64) {
	id, subject := checkid.OfNumber(s.Name, limit), strings.ToUpper(s.Label[:1])+s.Label[1:]
	if value == nil {
		t.fail(id, "%s is capped at %s, but the result has no %s", subject, s.Unit.Format(limit), s.Needs)
	} else if figure.Above(*value, limit) {
		valueText, limitText := s.Unit.Apart(*value, limit)
		t.fail(id, "%s %s is above the cap of %s", subject, valueText, limitText)
	}
}

// excerpt returns the part of the answer that best shows what went wrong.
func (t *trial) excerpt(c *spec.Case) string {
	if t.forbidden != "" {
		if start, end, ok := t.answer.searchable().Locate(t.forbidden, c.WholeWords); ok {
			return safetext.Around(t.answer.text, start, end)
		}
	}
	return safetext.Head(t.answer.text)
}

func whyNoAnswer(r *Result) string {
	switch {
	case r.Response != nil || strings.TrimSpace(r.Thinking) != "":
		return onlyReasoningNote
	case len(r.Fields) > 0:
		return noResponseNote + ", only " + problem.QuoteSome(r.Fields)
	}
	return noResponseNote
}

// An answer is the part of a result that is judged. Its folded form is made
// when first asked for.
type answer struct {
	// text is original, with the strings of a structured answer unescaped.
	original, text string
	// exists is false when there is no response, or only reasoning, which text then holds.
	exists bool

	folded *phrase.Text
}

func answerOf(r *Result, keepThinking bool) *answer {
	text, exists := answerText(r, keepThinking)
	a := &answer{original: text, text: text, exists: exists}
	if r.Structured {
		a.text = unescapeJSON.Replace(text)
	}
	return a
}

// spareTexts would otherwise be a large run's main garbage.
var spareTexts = sync.Pool{New: func() any { return new(phrase.Text) }}

// searchable is valid until release.
func (a *answer) searchable() *phrase.Text {
	if a.folded == nil {
		a.folded = spareTexts.Get().(*phrase.Text)
		a.folded.Reset(a.text)
	}
	return a.folded
}

func (a *answer) release() {
	if a != nil && a.folded != nil {
		spareTexts.Put(a.folded)
		a.folded = nil
	}
}

func answerText(r *Result, keepThinking bool) (string, bool) {
	if r.Response == nil {
		if len(r.ToolCalls) > 0 && !keepThinking {
			return "", false
		}
		return r.Thinking, keepThinking && r.Thinking != ""
	}
	text := *r.Response
	switch {
	case !keepThinking && strings.TrimSpace(text) == "" && strings.TrimSpace(r.Thinking) != "" && len(r.ToolCalls) == 0:
		return r.Thinking, false
	case !keepThinking:
		return reasoning.Answer(text)
	case r.Thinking != "":
		return r.Thinking + "\n" + text, true
	}
	return text, true
}

// unescapeJSON lets a phrase match across a line break or quote inside a string.
var unescapeJSON = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\r`, "\r", `\t`, "\t")
