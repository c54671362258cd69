package phrase

import (
	"unicode"
	"unicode/utf8"

	"github.com/argate/argate/internal/text/ascii"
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
	for s != "" && s[0] < utf8.RuneSelf {
		isAfterSpace := len(out) == 0 || out[len(out)-1] == ' '
		if tidy := ascii.TidyPrefix(s, isAfterSpace); tidy > 0 {
			out, s = ascii.AppendLower(out, s[:tidy]), s[tidy:]
			continue
		}
		if c := foldedASCII[s[0]]; c != ' ' || !isAfterSpace {
			out = append(out, c)
		}
		s = s[1:]
	}
	return out, s
}
