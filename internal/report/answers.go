package report

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/argate/argate/internal/check/phrase"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/internal/text/worddiff"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A quote is a user's or a model's text under a label, such as "Response".
type quote struct {
	label, text string
	// excerpt returns the part of text for a format that has room for one line. It may be nil.
	excerpt func() string
	// marks returns the marked parts of text, in order and apart. It may be nil.
	marks func() []mark
	// paired quotes that follow each other stand side by side where there is room.
	paired bool
	// isTranscript leaves it to the formats that show whole texts.
	isTranscript bool
	// isWholeOnly does so too, for a quote that is no part of a transcript.
	isWholeOnly bool
	// turn is that of a transcript's quote.
	turn turnMark
	// parts and scores stand under the text on a page. A quote with parts needs no text.
	parts  []quote
	scores []string
	// isChangedCall marks a tool call that differs from the last passing trial's.
	isChangedCall bool
	// isRequest marks lines of a model request that differ from the recorded one.
	isRequest bool
}

// inBrief gives the quote its start as an excerpt.
func (q quote) inBrief() quote {
	q.excerpt = func() string { return safetext.Head(q.text) }
	return q
}

// markedAs marks all of the quote.
func (q quote) markedAs(kind changeKind) quote {
	q.marks = func() []mark { return []mark{{Range: worddiff.Range{End: len(q.text)}, change: kind}} }
	return q
}

// emptyAnswer stands for the text of a quote that has none.
const emptyAnswer = "(empty)"

func (q quote) isEmpty() bool { return strings.TrimSpace(q.text) == "" }

func (q quote) allMarks() []mark {
	if q.marks == nil {
		return nil
	}
	return q.marks()
}

// line returns the quote for a format that has room for one line.
func (q quote) line() string {
	switch {
	case q.isEmpty():
		return emptyAnswer
	case q.excerpt != nil:
		return q.excerpt()
	}
	return q.text
}

// A mark is some bytes of a quote. They are a phrase of the case, words that
// differ from the other answer, or both.
type mark struct {
	worddiff.Range
	phrase phraseKind
	change changeKind
}

type (
	phraseKind string
	changeKind string
)

const (
	expectedPhrase  phraseKind = "expected"
	forbiddenPhrase phraseKind = "forbidden"
	removedWords    changeKind = "removed"
	addedWords      changeKind = "added"
)

// caseQuotes returns a case's input, its last passing answer beside the present one, and its transcript.
func caseQuotes(c *scoring.Outcome) (quotes []quote) {
	whole := cmp.Or(c.Whole, &scoring.Whole{})
	if input := cmp.Or(whole.Input, c.Input); input != "" {
		quotes = append(quotes, quote{label: "Input", text: input}.inBrief())
	}
	now, hasNow := answerQuote("Response", c.Excerpt, c.Whole, c.Spec)
	var before quote
	var earlier []scoring.Utterance
	hasBefore, isWhole := false, whole.Response != nil
	if b := c.Before; b != nil && (b.ExcerptPassed || b.Passes == b.Trials) {
		before, hasBefore = answerQuote("Before", b.Excerpt, b.Whole, c.Spec)
		isWhole = isWhole && b.Whole != nil && b.Whole.Response != nil
		if b.Whole != nil && (len(whole.Transcript) > 0 || stoppedCalling(c, b.Whole.Transcript)) {
			earlier = numbered(&scoring.Outcome{Whole: b.Whole})
		}
	}
	// Excerpts that were cut may be the same when the answers are not.
	isComparable := hasBefore && hasNow && (isWhole || !mayBeCut(now.text))
	switch {
	case isComparable && strings.TrimSpace(before.text) == strings.TrimSpace(now.text):
		now.label = "Response (unchanged)"
		quotes = append(quotes, now)
	case hasBefore && hasNow:
		now.label = "Now"
		if isComparable && oneLine(before.text) == oneLine(now.text) {
			now.label = "Now (only white space differs)"
		}
		quotes = append(quotes, sideBySide(before, now)...)
	case hasBefore:
		quotes = append(quotes, before)
	case hasNow:
		quotes = append(quotes, now)
	}
	quotes = append(quotes, explanationQuotes(whole, c.JudgeReason, c.Passed)...)
	if whole.Trace != "" {
		frame := func() string { return raisedAt(whole.Trace) }
		quotes = append(quotes, quote{label: "Trace", text: whole.Trace, excerpt: frame})
	}
	return slices.Concat(quotes, requestQuotes(c), transcriptQuotes(earlier, numbered(c)))
}

// raisedAt returns the innermost frame of a trace: the last of Python's, or the first of Node's.
func raisedAt(trace string) string {
	at := strings.LastIndex(trace, "\n  File ")
	if at < 0 {
		at = strings.Index(trace, "\n    at ")
	}
	frame, _, _ := strings.Cut(trace[at+1:], "\n")
	return safetext.Head(frame)
}

func mayBeCut(excerpt string) bool { return strings.Contains(excerpt, "…") }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// answerQuote reports false when the trial gave no answer. whole and c may be nil.
func answerQuote(label, excerpt string, whole *scoring.Whole, c *spec.Case) (quote, bool) {
	text, exists := excerpt, excerpt != ""
	if whole != nil && whole.Response != nil {
		text, exists = *whole.Response, true
	}
	return quote{
		label: label, text: text,
		excerpt: func() string { return cmp.Or(excerpt, safetext.Head(text)) },
		marks:   sync.OnceValue(func() []mark { return phrasesIn(text, c) }),
	}, exists
}

// phrasesIn finds the first place of each of a case's phrases. Where two
// overlap, a forbidden one wins.
func phrasesIn(text string, c *spec.Case) []mark {
	if c == nil {
		return nil
	}
	searchable := phrase.Prepare(text)
	var marks []mark
	for i, p := range slices.Concat(c.Forbidden, c.ExpectedAll, c.ExpectedAny) {
		start, end, found := searchable.Locate(p, c.WholeWords)
		m := mark{Range: worddiff.Range{Start: start, End: end}, phrase: expectedPhrase}
		if i < len(c.Forbidden) {
			m.phrase = forbiddenPhrase
		}
		if found && !slices.ContainsFunc(marks, func(other mark) bool { return other.Overlaps(m.Range) }) {
			marks = append(marks, m)
		}
	}
	slices.SortFunc(marks, func(a, b mark) int { return a.Start - b.Start })
	return marks
}

// sideBySide marks the words that differ between two answers, and cuts both
// excerpts around the difference that best explains a failure.
func sideBySide(before, now quote) []quote {
	edits := sync.OnceValue(func() []worddiff.Edit { return worddiff.Edits(before.text, now.text) })
	telling := sync.OnceValue(func() *worddiff.Edit { return mostTelling(edits(), before.allMarks(), now.allMarks()) })
	compared := func(q quote, kind changeKind, side func(worddiff.Edit) worddiff.Range) quote {
		alone := q
		q.paired = true
		q.marks = func() []mark { return withChanges(alone.allMarks(), each(edits(), side), kind) }
		q.excerpt = func() string {
			if edit := telling(); edit != nil && alone.line() != oneLine(q.text) {
				return safetext.Around(q.text, side(*edit).Start, side(*edit).End)
			}
			return alone.line()
		}
		return q
	}
	return []quote{
		compared(before, removedWords, func(e worddiff.Edit) worddiff.Range { return e.Old }),
		compared(now, addedWords, func(e worddiff.Edit) worddiff.Range { return e.New }),
	}
}

// mostTelling picks the edit that brought a forbidden phrase, or else one that
// took an expected phrase, or else the longest. An edit is narrowed to its phrase.
func mostTelling(edits []worddiff.Edit, before, now []mark) *worddiff.Edit {
	if len(edits) == 0 {
		return nil
	}
	edits = slices.Clone(edits)
	for i := range edits {
		if narrow(&edits[i].New, now, forbiddenPhrase) {
			narrow(&edits[i].Old, before, expectedPhrase)
			return &edits[i]
		}
	}
	for i := range edits {
		if narrow(&edits[i].Old, before, expectedPhrase) {
			return &edits[i]
		}
	}
	size := func(e worddiff.Edit) int { return e.Old.End - e.Old.Start + e.New.End - e.New.Start }
	return new(slices.MaxFunc(edits, func(a, b worddiff.Edit) int { return size(a) - size(b) }))
}

// narrow sets r to the first phrase of a kind that it overlaps, if there is one.
func narrow(r *worddiff.Range, marks []mark, kind phraseKind) bool {
	for _, m := range marks {
		if m.phrase == kind && m.Overlaps(*r) {
			*r = m.Range
			return true
		}
	}
	return false
}

// withChanges adds marks for changed words, and splits a phrase of which only some changed.
func withChanges(phrases []mark, changes []worddiff.Range, kind changeKind) (marks []mark) {
	var cuts []int
	for _, p := range phrases {
		cuts = append(cuts, p.Start, p.End)
	}
	// An empty range stands for words that only the other side has.
	changes = slices.DeleteFunc(changes, func(r worddiff.Range) bool { return r.Start == r.End })
	for _, changed := range changes {
		cuts = append(cuts, changed.Start, changed.End)
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for i := 1; i < len(cuts); i++ {
		m := mark{Range: worddiff.Range{Start: cuts[i-1], End: cuts[i]}}
		for len(phrases) > 0 && phrases[0].End <= m.Start {
			phrases = phrases[1:]
		}
		for len(changes) > 0 && changes[0].End <= m.Start {
			changes = changes[1:]
		}
		if len(phrases) > 0 && phrases[0].Overlaps(m.Range) {
			m.phrase = phrases[0].phrase
		}
		if len(changes) > 0 && changes[0].Overlaps(m.Range) {
			m.change = kind
		}
		if m.phrase != "" || m.change != "" {
			marks = append(marks, m)
		}
	}
	return marks
}

// A piece is a stretch of a quote's text that is marked one way, or not at all.
type piece struct {
	text string
	mark
}

// pieces splits the text at its marks. Two unmarked pieces never touch.
func (q quote) pieces() (pieces []piece) {
	done := 0
	for _, m := range q.allMarks() {
		pieces = append(pieces, piece{text: q.text[done:m.Start]}, piece{q.text[m.Start:m.End], m})
		done = m.End
	}
	return append(pieces, piece{text: q.text[done:]})
}
