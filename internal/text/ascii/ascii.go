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

// TidyPrefix returns the length of a prefix of text that is ASCII, with no white space
// but single spaces. It is the longest one, but for the last seven bytes of text.
func TidyPrefix(text string, isAfterSpace bool) int {
	var carried uint64
	if isAfterSpace {
		carried = 0x80
	}
	at := 0
	for ; at+wordBytes <= len(text); at += wordBytes {
		word := wordAt(text, at)
		spaces := below(word, ' '+1)
		if untidy := word&highBits | below(word, ' ') | spaces&(spaces<<8|carried); untidy != 0 {
			return at + firstMarked(untidy)
		}
		carried = spaces >> 56
	}
	return at
}

// AppendLower appends text, which must be ASCII, in lower case.
func AppendLower(out []byte, text string) []byte {
	out = slices.Grow(out, len(text))
	for ; len(text) >= wordBytes; text = text[wordBytes:] {
		out = binary.LittleEndian.AppendUint64(out, lower(wordAt(text, 0)))
	}
	for i := range len(text) {
		out = append(out, byte(lower(uint64(text[i]))))
	}
	return out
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
