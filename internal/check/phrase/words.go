package phrase

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argate/argate/internal/text/ascii"
)

// index returns the offset of the first occurrence of needle that counts, or -1.
func index(text, needle []byte, wholeWords bool) int {
	from := ascii.Skip(text, needle)
	at := bytes.Index(text[from:], needle)
	if at < 0 {
		return -1
	}
	at += from
	if !wholeWords || len(needle) == 0 {
		return at
	}
	step := 0 // the distance between the last two occurrences
	for {
		before, after := text[:at], text[at+len(needle):]
		if startsWhole(before, needle) && endsWhole(needle, after) {
			return at
		}
		// While occurrences overlap, as in "aaaa", comparing only the new bytes keeps the search linear.
		if step == 0 || step >= len(needle) || !bytes.HasPrefix(after, needle[len(needle)-step:]) {
			if step = 1 + bytes.Index(text[at+1:], needle); step == 0 {
				return -1
			}
		}
		at += step
	}
}

// startsWhole reports whether match begins a word or number rather than continuing one.
func startsWhole(before, match []byte) bool {
	first, previous := firstRune(match), lastRune(before)
	if joins(first) && joins(previous) {
		return false
	}
	if !unicode.IsDigit(first) {
		return true
	}
	earlier := lastRune(before[:max(len(before)-1, 0)])
	switch previous {
	case ',':
		return !unicode.IsDigit(earlier)
	case '.': // a decimal point, unless it ends a word or an ellipsis
		return !unicode.IsDigit(earlier) && (joins(earlier) || earlier == '.')
	case '-': // a sign, unless it is the dash of a range or a name
		return joins(earlier) || strings.ContainsRune("-%°)]", earlier)
	}
	return true
}

// endsWhole reports whether the word or number at the end of match stops there.
func endsWhole(match, after []byte) bool {
	last, next := lastRune(match), firstRune(after)
	if unicode.IsDigit(last) && (next == '.' || next == ',') {
		return !unicode.IsDigit(firstRune(after[1:]))
	}
	return !joins(last) || !joins(next)
}

// unspacedScripts are written without spaces, so their words have no visible boundary.
var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan,
	// The repeat, voicing and long-vowel marks of Japanese belong to no one script.
	{R16: []unicode.Range16{{Lo: 0x3006, Hi: 0x30ff, Stride: 1}}},
}

// joins reports whether r forms one word with a word character beside it.
func joins(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return unicode.IsDigit(r) || unicode.In(r, unicode.L, unicode.M, unicode.N) && !unicode.In(r, unspacedScripts...)
}

// firstRune and lastRune read the edge of the text as a space.
func firstRune(text []byte) rune {
	if len(text) == 0 {
		return ' '
	}
	r, _ := utf8.DecodeRune(text)
	return r
}

func lastRune(text []byte) rune {
	if len(text) == 0 {
		return ' '
	}
	r, _ := utf8.DecodeLastRune(text)
	return r
}
