// Package safetext makes users' and models' text safe to show: [Head] and [Around]
// cut excerpts, [Mask] hides secrets, and [Line] keeps text from acting on a
// terminal or a CI log.
//
// Checks see text as it was given. It is masked where it is cut or written, and always
// through this package, which knows the shapes of secrets and is told their values by [Learn].
//
// An excerpt is one line of valid UTF-8 that shares no memory with its text,
// and its cost does not grow with the length of the text.
package safetext

import (
	"strconv"
	"strings"
	"unicode"
)

// Line returns text as one line of valid UTF-8 that is safe to print. Line
// breaks and tabs become a space, characters that steer a terminal or reorder
// text become escapes such as \x1b, log commands are defused, and learned secrets are masked.
func Line(text string) string {
	text = redact(text, span{0, len(text)}, learned().find(text))
	var line strings.Builder
	line.Grow(len(text))
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case ' ' <= r && r <= '~':
			line.WriteByte(byte(r))
		case strings.ContainsRune("\t\n\v\f\r\u0085\u2028\u2029", r):
			line.WriteByte(' ')
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			line.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			line.WriteRune(r)
		}
	}
	return Defuse(line.String())
}

// Defuse breaks, with a backslash, whatever a CI runner would take for a
// command in a line: "##[" and "##vso[" anywhere, and "::" at the start.
// Joining or wrapping safe text can make a new command, so a finished line
// needs this again.
func Defuse(line string) string {
	line = strings.ReplaceAll(line, "##[", `##\[`)
	line = strings.ReplaceAll(line, "##vso[", `##vso\[`)
	if rest := strings.TrimLeftFunc(line, isBlank); strings.HasPrefix(rest, "::") {
		return line[:len(line)-len(rest)] + `\` + rest
	}
	return line
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
