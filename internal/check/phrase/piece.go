package phrase

import (
	"sort"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// shortestPiece is in bytes.
const shortestPiece = 64

// A piece is a range of the original that folds by itself as it does in place,
// so that a place in the folded text is traced back without folding it all again and again.
type piece struct{ start, end, foldedStart int }

// pieceAt returns the piece that holds a byte of the folded text, searching from p on.
func (t Text) pieceAt(foldedOffset int, p piece) piece {
	var buf []byte
	for {
		for p.end = min(p.start+shortestPiece, len(t.original)); !canCut(t.original, p.end); {
			p.end++
		}
		if p.end == len(t.original) {
			return p
		}
		if buf = fold(buf, t.original[p.start:p.end]); p.foldedStart+len(buf) > foldedOffset {
			return p
		}
		p.start, p.foldedStart = p.end, p.foldedStart+len(buf)
	}
}

// canCut is true at the end, and between two visible characters that cannot combine.
func canCut(text string, at int) bool {
	if at == len(text) {
		return true
	}
	isPlain := func(r rune, _ int) bool {
		return r != utf8.RuneError && unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) &&
			(r < utf8.RuneSelf || plainForm(r) == r)
	}
	return isPlain(utf8.DecodeRuneInString(text[at:])) && isPlain(utf8.DecodeLastRuneInString(text[:at])) &&
		norm.NFC.PropertiesString(text[at:]).BoundaryBefore()
}

// firstRuneWhere returns the range of the first rune in a piece that makes
// reached true of the folded piece up to and including that rune.
func (t Text) firstRuneWhere(p piece, reached func(prefix []byte) bool) (start, end int) {
	runeEnd := func(i int) int {
		for i++; i < p.end && !utf8.RuneStart(t.original[i]); {
			i++
		}
		return i
	}
	buf := make([]byte, p.end-p.start)
	start = p.start + sort.Search(p.end-p.start-1, func(i int) bool {
		return reached(fold(buf, t.original[p.start:runeEnd(p.start+i)]))
	})
	return start, runeEnd(start)
}
