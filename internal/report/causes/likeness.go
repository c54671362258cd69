package causes

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
)

// A shape is a text without its numbers, ids, punctuation and letter case.
type shape struct {
	// key is the same for texts of one shape.
	key string
	// words are the hashes of its words, sorted, each once.
	words []uint64
}

// isUnspaced tells the scripts that put no space between words.
func isUnspaced(r rune) bool {
	return r >= '\u0e00' &&
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer,
			unicode.Myanmar)
}

func isInWord(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' || r == '_'
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

// wordsOf leaves out each word with a digit. In an unspaced script, a word is a character and the one before it.
func wordsOf(text string) []string {
	const usualWordBytes = 5
	words := make([]string, 0, len(text)/usualWordBytes)
	add := func(word string) {
		if strings.ContainsFunc(word, unicode.IsLetter) && !strings.ContainsFunc(word, unicode.IsNumber) {
			words = append(words, word)
		}
	}
	for field := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !isInWord(r) }) {
		start, previous := 0, 0
		for i, r := range field {
			if !isUnspaced(r) {
				continue
			}
			if start < i {
				add(field[start:i])
				previous = i
			}
			start = i + utf8.RuneLen(r)
			add(field[previous:start])
			previous = i
		}
		add(field[start:])
	}
	return words
}

// shapeOf takes a text with no word as it is: two wrong numbers are not one answer.
func shapeOf(text string) shape {
	words := wordsOf(text)
	if len(words) == 0 {
		return shape{key: strings.TrimSpace(text)}
	}
	s := shape{key: strings.Join(words, " "), words: make([]uint64, len(words))}
	for i, word := range words {
		s.words[i] = xxhash.Sum64String(word)
	}
	slices.Sort(s.words)
	s.words = slices.Compact(s.words)
	return s
}

// resembles reports whether two shapes have most of their words in common, by Jaccard's index.
func (s shape) resembles(other shape) bool {
	const fewestWords, leastShare = 4, 0.65
	common := 0
	for a, b := s.words, other.words; len(a) > 0 && len(b) > 0; {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, common = a[1:], b[1:], common+1
		}
	}
	return common >= fewestWords && float64(common) >= leastShare*float64(len(s.words)+len(other.words)-common)
}

// A catalogue finds a shape that resembles another, in constant time. It files each under its
// lowest hashes, as MinHash does, since sets that overlap much are likely to share one of those.
type catalogue map[uint64][]shape

const hashesFiled, shapesPerHash = 4, 4

func (c catalogue) add(s shape) {
	for _, hash := range s.words[:min(len(s.words), hashesFiled)] {
		filed := c[hash]
		if len(filed) == shapesPerHash {
			filed = slices.Delete(filed, 0, 1)
		}
		c[hash] = append(filed, s)
	}
}

// match returns a filed shape that resembles s, or else files s and returns it.
func (c catalogue) match(s shape) shape {
	for _, hash := range s.words[:min(len(s.words), hashesFiled)] {
		if at := slices.IndexFunc(c[hash], s.resembles); at >= 0 {
			return c[hash][at]
		}
	}
	c.add(s)
	return s
}
