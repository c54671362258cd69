// Package reasoning finds the final answer in the text of a model that reasons
// aloud. Targets and judges are both read through it.
package reasoning

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/text/ascii"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A notation is one way to mark where reasoning ends and the answer starts.
type notation struct {
	// opening matches the start of a text that begins with reasoning.
	opening *lazyregexp.Regexp
	// boundary matches what comes just before the answer.
	boundary *lazyregexp.Regexp
	// lone is a boundary that counts with no opening, as a chat template may put that in the prompt.
	lone string
	// ending, if set, matches what closes the answer.
	ending *lazyregexp.Regexp
}

// openingBytes hold any opening. Even an anchored match takes time in proportion to its text.
const openingBytes = 64

var notations = []notation{
	{
		opening:  lazyregexp.New(`^(?i)<think(ing)?>`),
		boundary: lazyregexp.New(`(?i)</think(ing)?>`),
		lone:     "</think>",
	},
	{ // The channels of gpt-oss, which OpenAI calls harmony.
		opening:  lazyregexp.New(`^<\|(start|channel)\|>`),
		boundary: lazyregexp.New(`<\|channel\|>final[^<]*(<\|constrain\|>[^<]*)?<\|message\|>`),
		lone:     "<|channel|>final",
		ending:   lazyregexp.New(`<\|(return|end)\|>\s*$`),
	},
	{ // The same, decoded without its special tokens.
		opening:  lazyregexp.New(`^analysis[A-Z][a-z]* [a-z]`),
		boundary: lazyregexp.New(`assistantfinal`),
		lone:     "assistantfinal",
	},
}

// Answer returns what follows the reasoning in text, which is all of it if there is
// none. It reports false when nothing follows, as in a reply that was cut off, and
// then returns the text as it is.
func Answer(text string) (answer string, exists bool) {
	start := strings.TrimSpace(text)
	for i := range notations {
		n := &notations[i]
		if !n.opening.MatchString(start[:min(len(start), openingBytes)]) && !n.closesUnopened(start) {
			continue
		}
		at := n.boundary.FindStringIndex(text)
		if at == nil {
			return text, false
		}
		answer = gap.ReplaceAllString(text[at[1]:], "")
		if n.ending != nil {
			answer = n.ending.ReplaceAllString(answer, "")
		}
		if strings.TrimSpace(answer) == "" {
			return text, false
		}
		return answer, true
	}
	return text, true
}

// gap is the white space after a boundary that belongs to the notation, unlike the indent of code.
var gap = lazyregexp.New(`^(?:\s*\n|[ \t]+)`)

// mention matches the three bytes on each side of a boundary, joined by a NUL,
// when it is quoted or is a word in a sentence.
var mention = lazyregexp.New("[`'\"]\x00[`'\"]|[a-z] \x00( [a-z]|[.,])")

// closesUnopened tells a lone boundary from one that the answer only talks about.
func (n *notation) closesUnopened(text string) bool {
	start := strings.IndexByte(text, n.lone[0])
	if start < 0 {
		return false
	}
	start += ascii.Skip(text[start:], n.lone)
	skipped, after, found := strings.Cut(text[start:], n.lone)
	before := text[:start+len(skipped)]
	if !found || strings.Contains(before, "<think>") || jsontext.Value(text).IsValid(jsontext.AllowInvalidUTF8(true)) {
		return false
	}
	return !mention.MatchString(before[max(0, len(before)-3):] + "\x00" + after[:min(3, len(after))])
}
