// Package ascii crosses plain prose eight bytes at a time. Most of what models write is
// ASCII with single spaces, so its callers go rune by rune over only the rest.
package ascii

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A word holds eight bytes, the first in its lowest bits. A test of them sets each one's high bit.
const (
	wordBytes = 8
	lowBits   = 0x0101010101010101
	highBits  = 0x8080808080808080
)

func wordAt[T string | []byte](text T, at int) uint64 {
	b := text[at : at+wordBytes]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// below tests for bytes under limit. It is right up to the first that is not ASCII.
func below(word uint64, limit byte) uint64 {
	return ^(word + lowBits*uint64(0x80-limit)) & highBits
}

func firstMarked(marks uint64) int { return bits.TrailingZeros64(marks) / 8 }

// StartsWithWord reports whether the first eight bytes of text are ASCII.
func StartsWithWord(text string) bool {
	return len(text) >= wordBytes && wordAt(text, 0)&highBits == 0
}

// untidy tests for what is not ASCII, and for white space other than a single space.
// afterSpace marks that a space comes before the word, as endsInSpace does for the next.
func untidy(word, afterSpace uint64) (marks, endsInSpace uint64) {
	spaces := below(word, ' '+1)
	return word&highBits | below(word, ' ') | spaces&(spaces<<8|afterSpace), spaces >> 56
}

func markIf(isSet bool) uint64 {
	if isSet {
		return 0x80
	}
	return 0
}

// TidyPrefix returns the length of a prefix of text that is ASCII, with no white space
// but single spaces. It is the longest one, but for the last seven bytes of text.
func TidyPrefix(text string, isAfterSpace bool) int {
	rest, marks, afterSpace := text, uint64(0), markIf(isAfterSpace)
	for ; len(rest) >= wordBytes; rest = rest[wordBytes:] {
		if marks, afterSpace = untidy(wordAt(rest, 0), afterSpace); marks != 0 {
			return len(text) - len(rest) + firstMarked(marks)
		}
	}
	return len(text) - len(rest)
}

// AppendTidyLower appends the [TidyPrefix] of text in lower case.
func AppendTidyLower(out []byte, text string, isAfterSpace bool) []byte {
	out, end := slices.Grow(out, len(text)), len(out)+len(text)
	room, marks, afterSpace := out[len(out):end], uint64(0), markIf(isAfterSpace)
	for ; len(text) >= wordBytes && len(room) >= wordBytes; text, room = text[wordBytes:], room[wordBytes:] {
		word := wordAt(text, 0)
		binary.LittleEndian.PutUint64(room, lower(word))
		if marks, afterSpace = untidy(word, afterSpace); marks != 0 {
			return out[:end-len(text)+firstMarked(marks)]
		}
	}
	return out[:end-len(text)]
}

func lower(word uint64) uint64 {
	capitals := below(word, 'Z'+1) &^ below(word, 'A')
	return word | capitals>>2 // 0x80>>2 is 'a'-'A'.
}

// Skip returns an offset in text before which needle does not start. Any bytes will do. The standard
// library's search stops at each occurrence of a needle's first byte, which in prose is every few words.
// This stops only where its middle and last bytes fit too.
func Skip[T string | []byte](text, needle T) int {
	if len(needle) == 0 {
		return 0
	}
	middle, last := len(needle)/2, len(needle)-1
	firsts, middles, lasts := lowBits*uint64(needle[0]), lowBits*uint64(needle[middle]), lowBits*uint64(needle[last])
	at := 0
	for ; at+last+wordBytes <= len(text); at += wordBytes {
		misfit := (wordAt(text, at) ^ firsts) | (wordAt(text, at+middle) ^ middles) | (wordAt(text, at+last) ^ lasts)
		if zeros := (misfit - lowBits) &^ misfit & highBits; zeros != 0 {
			return at + firstMarked(zeros)
		}
	}
	return at
}
