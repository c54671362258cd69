package safetext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argate/argate/internal/text/ascii"
)

const (
	excerptRunes = 240
	tailRunes    = 60
	// mostWholeBytes is about 16,000 tokens.
	mostWholeBytes = 64 << 10

	// scanBytes is the most bytes that are crossed in one direction, for white
	// space or for the ends of a secret. An 8192-bit PEM key takes 6.4 KB.
	scanBytes = 16 << 10
	// labelBytes is room before a cut for a label, such as "password: ", and a quoted value.
	labelBytes = 96
)

// Whole returns text as it is, with secrets masked. Past 64 KiB it loses its middle, and says so.
func Whole(text string) string {
	if len(text) <= mostWholeBytes {
		return Mask(text)
	}
	headEnd, tailStart := runeStart(text, mostWholeBytes/2), runeStart(text, len(text)-mostWholeBytes/2)
	return fmt.Sprintf("%s\n[… %d bytes left out …]\n%s",
		maskedPart(text, span{0, headEnd}), tailStart-headEnd, maskedPart(text, span{tailStart, len(text)}))
}

// Tail returns the last size bytes of text, with secrets masked.
func Tail(text string, size int) string {
	return maskedPart(text, span{runeStart(text, max(len(text)-size, 0)), len(text)})
}

// Head returns about 240 runes of text with white space collapsed and secrets
// masked. A longer text loses its middle, because answers often come last.
func Head(text string) string {
	if text == "" {
		return ""
	}
	headEnd, _ := forward(text, 0, excerptRunes-tailRunes)
	tailStart, _ := backward(text, len(text), tailRunes)
	out := make([]byte, 0, 2*excerptRunes)
	if tailStart <= headEnd+len(" … ") {
		return string(appendMasked(out, text, span{0, len(text)}))
	}
	out = appendMasked(out, text, span{0, headEnd})
	out = append(out, " … "...)
	return string(appendMasked(out, text, span{tailStart, len(text)}))
}

// Around is like Head, but centred on text[start:end]. It shows the start of a
// range that is too long to fit, and clamps one that lies outside the text.
func Around(text string, start, end int) string {
	start = runeStart(text, min(max(start, 0), len(text)))
	end = runeStart(text, min(max(end, start), len(text)))

	// Room that one side cannot use goes to the other.
	to, room := forward(text[:end], start, excerptRunes)
	from, unused := backward(text, start, room/2)
	to, unused = forward(text, to, room-room/2+unused)
	from, _ = backward(text, from, unused)

	out := appendMasked(make([]byte, 0, 2*excerptRunes), text, span{from, to})
	if to < len(text) {
		out = append(out, "…"...)
	}
	if from > 0 {
		return "…" + string(out)
	}
	return string(out)
}

// forward moves over n runes, counting a run of white space as one.
// It returns the new offset and what is left of n.
func forward(text string, from, n int) (offset, left int) {
	limit, inSpace := min(from+scanBytes, len(text)), from == 0
	for from < limit {
		if tidy := ascii.TidyPrefix(text[from:min(from+max(n, 0), limit)], inSpace); tidy > 0 {
			from, n, inSpace = from+tidy, n-tidy, text[from+tidy-1] == ' '
			continue
		}
		r, size := utf8.DecodeRuneInString(text[from:])
		space := isSpace(r)
		if n <= 0 && !space {
			break
		}
		if !inSpace || !space {
			n--
		}
		from, inSpace = from+size, space
	}
	return from, max(n, 0)
}

// backward is forward in the other direction.
func backward(text string, from, n int) (offset, left int) {
	limit, inSpace := max(from-scanBytes, 0), from == len(text)
	for from > limit {
		r, size := utf8.DecodeLastRuneInString(text[:from])
		space := isSpace(r)
		if n <= 0 && !space {
			break
		}
		if !inSpace || !space {
			n--
		}
		from, inSpace = from-size, space
	}
	return from, max(n, 0)
}

// isSpace is unicode.IsSpace, with the commonest answer inlined.
func isSpace(r rune) bool { return (r <= ' ' || r >= utf8.RuneSelf) && unicode.IsSpace(r) }

// runeStart moves an offset inside a rune back to the start of that rune.
func runeStart(text string, offset int) int {
	for i := offset; i >= 0 && i > offset-utf8.UTFMax; i-- {
		if i == len(text) || utf8.RuneStart(text[i]) {
			return i
		}
	}
	return offset
}

// appendMasked appends part of text, trimmed, with white space collapsed and secrets masked.
func appendMasked(out []byte, text string, part span) []byte {
	inSpace := false
	for rest := strings.TrimSpace(maskedPart(text, part)); rest != ""; {
		if tidy := ascii.TidyPrefix(rest, inSpace); tidy > 0 {
			out, rest, inSpace = append(out, rest[:tidy]...), rest[tidy:], rest[tidy-1] == ' '
			continue
		}
		r, size := utf8.DecodeRuneInString(rest)
		space := isSpace(r)
		if !space {
			out = utf8.AppendRune(out, r)
		} else if !inSpace {
			out = append(out, ' ')
		}
		rest, inSpace = rest[size:], space
	}
	return out
}

func maskedPart(text string, part span) string {
	window := surroundings(text, part)
	text = text[window.start:window.end]
	return redact(text, span{part.start - window.start, part.end - window.start}, findSecrets(text))
}

// surroundings widens part far enough to recognise a secret that straddles either end.
func surroundings(text string, part span) span {
	low, high := max(part.start-scanBytes, 0), min(part.end+scanBytes, len(text))
	inToken := func(c byte) bool { return '!' <= c && c <= '~' }
	start, end := part.start, min(part.end+len(pemOpening+"ENCRYPTED "), high)
	for end < high && inToken(text[end]) {
		end++
	}
	for start > low && inToken(text[start-1]) {
		start--
	}
	start = max(start-labelBytes, 0)
	if i := strings.Index(text[low:part.start], pemOpening); i >= 0 {
		start = min(start, low+i)
	}
	reach := learned().longest()
	return span{min(start, max(part.start-reach, 0)), max(end, min(part.end+reach, len(text)))}
}
