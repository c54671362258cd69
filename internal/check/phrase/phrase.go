// Package phrase finds phrases in a model's response, whatever its letter case,
// spacing, typography and Markdown emphasis. docs/reference/matching.md gives the rules.
package phrase

import (
	"bytes"
)

// shortPhrase is the size in bytes up to which a phrase is folded on the stack.
const shortPhrase = 128

// Text is a response prepared once for many searches. It is safe for concurrent use.
type Text struct {
	original string
	folded   []byte
	plain    []byte // folded, less its emphasis
	scratch  []byte // holds plain, where that differs from folded
}

// Prepare folds a response for searching.
func Prepare(response string) Text {
	var t Text
	t.Reset(response)
	return t
}

// Reset is like [Prepare], but reuses the memory of t, whose copies it spoils.
func (t *Text) Reset(response string) {
	t.original, t.folded = response, fold(t.folded, response)
	t.plain = withoutEmphasis(t.folded, &t.scratch)
}

// Blank reports whether nothing is left of phrase after folding, so that it would match anything.
func Blank(phrase string) bool {
	var buf [shortPhrase]byte
	return len(fold(buf[:], phrase)) == 0
}

// Contains reports whether the response holds phrase. With wholeWords, an
// occurrence that is only part of a word or a number does not count.
func (t Text) Contains(phrase string, wholeWords bool) bool {
	var buf [shortPhrase]byte
	needle := fold(buf[:], phrase)
	return index(t.plain, needle, wholeWords) >= 0 || t.indexWithMarkup(needle, wholeWords) >= 0
}

// Locate returns the byte range of a match in the original response, on rune
// boundaries. It agrees with Contains, but folds the response again.
func (t Text) Locate(phrase string, wholeWords bool) (start, end int, ok bool) {
	needle := fold(nil, phrase)
	if len(needle) == 0 {
		return 0, 0, true
	}
	if start = t.indexWithMarkup(needle, wholeWords); start >= 0 {
		end = start + len(needle)
	} else if at := index(t.plain, needle, wholeWords); at >= 0 {
		start, end = t.foldedOffset(at), t.foldedOffset(at+len(needle)-1)+1
	} else {
		return 0, 0, false
	}
	p := t.pieceAt(start, piece{})
	first, _ := t.firstRuneWhere(p, func(prefix []byte) bool { return p.foldedStart+len(prefix) > start })
	p = t.pieceAt(end-1, p)
	_, last := t.firstRuneWhere(p, func(prefix []byte) bool {
		return bytes.HasPrefix(prefix, t.folded[p.foldedStart:end])
	})
	return first, last, true
}

// indexWithMarkup searches the text with its emphasis kept, if the needle holds any delimiter.
func (t Text) indexWithMarkup(needle []byte, wholeWords bool) int {
	if nextDelimiter(needle, 0) == len(needle) {
		return -1
	}
	return index(t.folded, needle, wholeWords)
}

// foldedOffset maps an offset in t.plain to one in t.folded, of which it is a subsequence.
func (t Text) foldedOffset(plainOffset int) int {
	at := -1
	for _, c := range t.plain[:plainOffset+1] {
		at += 1 + bytes.IndexByte(t.folded[at+1:], c)
	}
	return at
}
