// Package problem words mistakes in a user's files: where, why and what to do.
package problem

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/text/safetext"
)

// A Problem is a mistake at a place in a file. Line is 0 when no line applies.
type Problem struct {
	File    string
	Line    int
	Message string
}

// At returns the problem at a line of a file. The message gives the cause,
// then the fix after a semicolon.
func At(file string, line int, format string, args ...any) *Problem {
	return &Problem{File: file, Line: line, Message: fmt.Sprintf(format, args...)}
}

func (p *Problem) Error() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// Quote sets a user's or a model's text apart inside a message, cut short if it
// is long. Secrets are masked first, since half of one may not be recognised.
func Quote(text string) string {
	const longest = 80
	text = safetext.Mask(text)
	count := 0
	for i := range text {
		count++
		if count > longest {
			return strconv.Quote(text[:i] + "…")
		}
	}
	return strconv.Quote(text)
}

// Plain is like [Quote] for a name or for JSON, which need no quotes to stand apart.
func Plain(text string) string {
	quoted := Quote(text)
	return unquoteJSON.Replace(quoted[1 : len(quoted)-1])
}

var unquoteJSON = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// QuoteSome lists the first few texts and counts the rest.
func QuoteSome(texts []string) string {
	const most = 5
	quoted := make([]string, min(len(texts), most))
	for i := range quoted {
		quoted[i] = Quote(apart(texts[i], texts[:len(quoted)]))
	}
	list := strings.Join(quoted, ", ")
	if len(texts) > most {
		list += fmt.Sprintf(" and %d more", len(texts)-most)
	}
	return list
}

// apart leaves out the start of a text, if another would be cut to look the same.
func apart(text string, others []string) string {
	const context = 20
	at := slices.IndexFunc(others, func(other string) bool { return other != text && Quote(other) == Quote(text) })
	if at < 0 {
		return text
	}
	own, other := []rune(safetext.Mask(text)), []rune(safetext.Mask(others[at]))
	shared := 0
	for shared < min(len(own), len(other)) && own[shared] == other[shared] {
		shared++
	}
	if shared <= 2*context {
		return text
	}
	return string(own[:context]) + "…" + string(own[shared-context:])
}
