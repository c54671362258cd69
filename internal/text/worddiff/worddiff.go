// Package worddiff finds the words that differ between two answers.
package worddiff

import (
	"unicode"
	"unicode/utf8"
)

// leastShared is the share of words that two texts must have in common. Below
// it, the few that match do so by chance, and marking the rest shows nothing.
const leastShared = 0.25

// A Range is some bytes of a text, or some entries of a list.
type Range struct{ Start, End int }

// Overlaps reports whether the ranges share a byte, or an empty one lies inside the other.
func (r Range) Overlaps(other Range) bool { return r.Start < other.End && other.Start < r.End }

// An Edit replaces Old with New. Either may be empty.
type Edit struct{ Old, New Range }

// Edits returns the differences in order, and ignores white space. It returns
// none for texts that have too little in common to be versions of each other.
func Edits(before, after string) []Edit {
	from, to := split(before), split(after)
	var edits []Edit
	changed := 0
	for _, d := range Lists(from.words, to.words) {
		edits = append(edits, Edit{from.bytesOf(d.Old.Start, d.Old.End), to.bytesOf(d.New.Start, d.New.End)})
		changed += d.Old.End - d.Old.Start + d.New.End - d.New.Start
	}
	if float64(changed) > (1-leastShared)*float64(len(from.words)+len(to.words)) {
		return nil
	}
	return edits
}

// A wording is a text's words, and the offset at which each starts.
type wording struct {
	words  []string
	starts []int
	length int
}

// unspaced are the scripts that put no space between words.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan,
}

// split takes each sign, and each character of a script without spaces, as a word.
func split(text string) wording {
	w := wording{length: len(text)}
	isInWord := false
	for i, r := range text {
		_, size := utf8.DecodeRuneInString(text[i:])
		joins := unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) &&
			(r < utf8.RuneSelf || !unicode.In(r, unspaced...))
		switch last := len(w.words) - 1; {
		case unicode.IsSpace(r):
		case joins && isInWord, unicode.IsMark(r) && last >= 0 && w.starts[last]+len(w.words[last]) == i:
			w.words[last] = text[w.starts[last] : i+size]
		default:
			w.words, w.starts = append(w.words, text[i:i+size]), append(w.starts, i)
		}
		isInWord = joins
	}
	return w
}

// bytesOf returns the place of the words from first up to end.
func (w wording) bytesOf(first, end int) Range {
	if first == len(w.words) {
		return Range{w.length, w.length}
	}
	if first == end {
		return Range{w.starts[first], w.starts[first]}
	}
	return Range{w.starts[first], w.starts[end-1] + len(w.words[end-1])}
}
