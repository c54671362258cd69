package rows

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/text/problem"
)

// slips are mistakes known by the text at which the decoder stops.
var slips = []struct {
	starts []string
	advice string
}{
	{[]string{"//", "/*", "#"}, "JSON has no comments; remove this one"},
	{[]string{"```"}, "this is a Markdown code fence; remove the lines that start with ```"},
	{[]string{"'"}, "JSON has no single quotes; use double quotes (in Python, write with json.dumps)"},
	{[]string{"“", "”", "‘", "’"}, `this quote is curly; use straight double quotes (")`},
	{[]string{"True", "False", "None"}, "True, False and None are Python; write true, false and null"},
	{[]string{"<<<<<<<", "=======", ">>>>>>>"}, "this is a merge conflict marker; resolve the conflict"},
	{[]string{"\n"}, `a line ends inside a string, so it may be cut off; close the quote, or write the line break as ` +
		`\n`},
	{[]string{`\`}, `this backslash starts no JSON escape; write it as \\`},
}

// explain words an error from the decoder.
func (r *jsonReader) explain(err error) error {
	var syntax *jsontext.SyntacticError
	if !errors.As(err, &syntax) {
		return r.input.problem(r.file, cmp.Or(r.line, r.currentLine()))
	}
	unread := r.decoder.UnreadBuffer()
	at := min(max(int(syntax.ByteOffset-r.decoder.InputOffset()), 0), len(unread))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		at = len(bytes.TrimRight(unread, " \t\n"))
	}
	line := r.input.lineBefore(unread[at:])

	place := ""
	if key := lastKey(syntax.JSONPointer); key != "" {
		place = " at " + problem.Quote(key)
	}
	if r.line != 0 && r.line != line {
		place += fmt.Sprintf(" in the object that starts on line %d", r.line)
	}
	// The word that shows the cause may not have reached the decoder yet.
	more, _ := io.ReadAll(io.LimitReader(r.input, 16))
	after := string(unread[at:]) + string(more)
	return problem.At(r.file, line, "invalid JSON%s: %s", place, r.diagnose(syntax.Err, unread[:at], after))
}

// diagnose returns the cause and fix of an error met between before and after.
func (r *jsonReader) diagnose(err error, before []byte, after string) string {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "the file is cut off; check that the step that writes it has finished"
	}
	if strings.Contains(err.Error(), "max depth") {
		return "it is nested over the limit of 10,000 levels; flatten it"
	}
	next, comma := strings.CutPrefix(after, ",")
	if comma {
		next = strings.TrimSpace(next)
	}
	for _, slip := range slips {
		if slices.ContainsFunc(slip.starts, func(start string) bool { return strings.HasPrefix(next, start) }) {
			return slip.advice
		}
	}
	afterComma := comma || bytes.HasSuffix(bytes.TrimSpace(before), []byte(","))
	switch {
	case afterComma && strings.IndexAny(next, "]}") == 0:
		return "there is a trailing comma; remove it"
	case comma && r.decoder.StackDepth() == 0:
		return "a comma follows a whole record; remove it, or put [ and ] around the records"
	case r.line != 0 && strings.HasPrefix(after, "{"):
		return "a new record starts before this one ends, so it may be cut off; complete or remove it"
	}
	return fmt.Sprintf("%v; look for a missing comma, quote or bracket", err)
}

// lastKey returns the innermost object key on a path.
func lastKey(path jsontext.Pointer) string {
	key := ""
	for token := range path.Tokens() {
		if _, err := strconv.Atoi(token); err != nil {
			key = token
		}
	}
	return key
}
