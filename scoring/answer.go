package scoring

import (
	"strings"
	"sync"

	"github.com/argate/argate/internal/check/phrase"
	"github.com/argate/argate/internal/text/reasoning"
	"github.com/argate/argate/internal/text/safetext"
)

// An answer is the part of a result that is judged. Its costly forms are made
// when first asked for.
type answer struct {
	// text is original, with the strings of a structured answer unescaped.
	original, text string
	// exists is false when there is no response, or only reasoning, which text then holds.
	exists bool

	folded  *phrase.Text
	opening string
}

func answerOf(r *Result, keepThinking bool) *answer {
	if r.prepared != nil && !keepThinking {
		return new(*r.prepared)
	}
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

func (a *answer) head() string {
	if a.opening == "" {
		a.opening = safetext.Head(a.text)
	}
	return a.opening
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
