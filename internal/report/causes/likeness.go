package causes

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A shape is a text without its numbers, ids, punctuation and letter case.
type shape struct {
	// key is the same for texts of one shape.
	key string
	// words are the hashes of its words, sorted, each once.
	words []uint64
}

// A class is what a character can be in a word, or what the characters of a word are.
type class uint8

const (
	joiner class = 1 << iota
	letter
	digit
	// unspaced marks the scripts that put no space between words.
	unspaced
)

// classOf returns 0 for what stands between words.
func classOf(r rune) (c class) {
	switch {
	case unicode.IsLetter(r):
		c = letter
	case unicode.IsNumber(r):
		c = digit
	case r == '-' || r == '_' || unicode.IsMark(r):
		c = joiner
	}
	if c != 0 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao,
		unicode.Khmer, unicode.Myanmar) {
		c |= unspaced
	}
	return c
}

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for r := range rune(utf8.RuneSelf) {
		classes[r] = classOf(r)
	}
	return classes
}()

// mix adds a value to a hash, as FNV does.
func mix(hash, value uint64) uint64 { return (hash ^ value) * (1<<40 + 0x1b3) }

// hashWords leaves out each word with a digit. In an unspaced script, a word is a character and the one before it.
func hashWords(text string) []uint64 {
	const usualWordBytes, seed = 5, 0xcbf29ce484222325
	hashes := make([]uint64, 0, len(text)/usualWordBytes)
	word, seen := uint64(seed), class(0)
	add := func() {
		if seen&(letter|digit) == letter {
			hashes = append(hashes, word)
		}
	}
	for _, r := range text {
		var c class
		if r < utf8.RuneSelf {
			c = asciiClasses[r]
		} else {
			c = classOf(r)
		}
		if c == 0 || seen == 0 || c&unspaced != seen&unspaced {
			if seen&unspaced == 0 {
				add()
			}
			word, seen = seed, 0
		}
		if word, seen = mix(word, uint64(unicode.ToLower(r))), seen|c; c&unspaced != 0 {
			add()
			word, seen = mix(seed, uint64(r)), c
		}
	}
	if seen&unspaced == 0 {
		add()
	}
	return hashes
}

// shapeOf takes a text with no word as it is: two wrong numbers are not one answer.
func shapeOf(text string) shape {
	words := hashWords(text)
	if len(words) == 0 {
		return shape{key: strings.TrimSpace(text)}
	}
	var sequence uint64
	for _, word := range words {
		sequence = mix(sequence, word)
	}
	slices.Sort(words)
	return shape{key: strconv.FormatUint(sequence, 36), words: slices.Compact(words)}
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
