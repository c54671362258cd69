package phrase

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/argate/argate/internal/text/ascii"
)

// caseFolder holds no state, unlike other Casers, so it can be shared.
var caseFolder = cases.Fold()

// fold returns the form of s that is compared, as valid UTF-8. It overwrites buf if that has room.
func fold(buf []byte, s string) []byte {
	out := slices.Grow(buf[:0], len(s))
	// Normalising is slow, so it covers only the stretches that need it. One starts at unsettled.
	unsettled, cased := -1, false
	for s != "" {
		if s[0] < utf8.RuneSelf {
			if unsettled >= 0 && ascii.StartsWithWord(s) { // and not just the space between two foreign words
				out, unsettled, cased = normalise(out, unsettled, cased), -1, false
			}
			out, s = appendASCII(out, s)
			continue
		}
		r, size := utf8.DecodeRuneInString(s)
		s = s[size:]
		if '\u4e00' <= r && r <= '\u9fff' { // the common ideographs need no folding
			out = utf8.AppendRune(out, r)
			continue
		}
		switch r = plainForm(r); {
		case r == invisible:
		case r == '…':
			out = append(out, "..."...)
		case r < utf8.RuneSelf:
			out, _ = appendASCII(out, string(r))
		default:
			if unsettled < 0 {
				_, base := utf8.DecodeLastRune(out) // An accent may join it.
				unsettled = len(out) - base
			}
			out, cased = utf8.AppendRune(out, r), cased || hasCase(r)
		}
	}
	if n := len(out); n > 0 && out[n-1] == ' ' {
		out = out[:n-1]
	}
	if unsettled < 0 {
		return out
	}
	return normalise(out, unsettled, cased)
}

// normalise composes the end of text and, if it is cased, folds its case.
func normalise(text []byte, from int, cased bool) []byte {
	composed := norm.NFC.String(string(text[from:]))
	if cased {
		// Folding can decompose a letter. It also swaps the cases of Cherokee, which ToLower settles.
		composed = norm.NFC.String(strings.ToLower(caseFolder.String(composed)))
	}
	return append(text[:from], composed...)
}

// invisible is the plain form of a character that is dropped.
const invisible rune = -1

// plainForm returns what a person would type for the non-ASCII rune r.
func plainForm(r rune) rune {
	const graphemeJoiner = '\u034f'
	switch r {
	case '‘', '’', '‚', '‛', 'ʼ', '′':
		return '\''
	case '“', '”', '„', '‟', '″':
		return '"'
	case '−', '⁃':
		return '-'
	}
	switch {
	case unicode.IsSpace(r):
		return ' '
	case unicode.Is(unicode.Pd, r):
		return '-'
	case r == graphemeJoiner, unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return invisible
	case r >= '\uff00': // the half-width and full-width forms start here
		if plain := width.LookupRune(r).Folded(); plain != 0 {
			return plain
		}
	}
	return r
}

func hasCase(r rune) bool {
	return unicode.IsLower(r) || unicode.ToLower(r) != r
}
