package phrase

import (
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"
)

// foldedASCII maps letters to lower case and white space to ' '.
var foldedASCII = func() (table [utf8.RuneSelf]byte) {
	for c := range rune(utf8.RuneSelf) {
		table[c] = byte(unicode.ToLower(c))
		// Python counts the four information separators as white space too.
		if unicode.IsSpace(c) || '\x1c' <= c && c <= '\x1f' {
			table[c] = ' '
		}
	}
	return table
}()

// appendASCII folds the leading ASCII of s onto out and returns the rest of s.
func appendASCII(out []byte, s string) (_ []byte, rest string) {
	n, previous := len(out), byte(' ')
	if n > 0 {
		previous = out[n-1]
	}
	out = slices.Grow(out, len(s))[:n+len(s)]
	for s != "" && s[0] < utf8.RuneSelf {
		if len(s) >= 8 {
			if eight := binary.LittleEndian.Uint64([]byte(s[:8])); isTidy(eight, previous) {
				binary.LittleEndian.PutUint64(out[n:], lowerEight(eight))
				n, previous, s = n+8, s[7], s[8:]
				continue
			}
		}
		c := foldedASCII[s[0]]
		if c != ' ' || previous != ' ' {
			out[n] = c
			n++
		}
		previous, s = c, s[1:]
	}
	return out[:n], s
}

// The functions below work on eight bytes at once, the first in the lowest bits.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// below sets the high bit of each ASCII byte that is less than limit.
func below(eight uint64, limit byte) uint64 {
	return ^(eight + lowBits*uint64(0x80-limit)) & highBits
}

// isTidy reports whether the bytes are ASCII, with no control character and no space after a space.
func isTidy(eight uint64, previous byte) bool {
	spaces := below(eight, ' '+1)
	afterSpace := below(eight<<8|uint64(previous), ' '+1)
	return eight&highBits|below(eight, ' ')|spaces&afterSpace == 0
}

func lowerEight(eight uint64) uint64 {
	capitals := below(eight, 'Z'+1) &^ below(eight, 'A')
	return eight | capitals>>2 // 0x80>>2 is 'a'-'A'
}

// startsWithLongASCII tells a stretch of English from the space between two words of another script.
func startsWithLongASCII(s string) bool {
	return len(s) >= 8 && binary.LittleEndian.Uint64([]byte(s[:8]))&highBits == 0
}
