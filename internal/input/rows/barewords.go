package rows

import (
	"bytes"

	"golang.org/x/text/transform"
)

// Python writes NaN and Infinity into JSON, which has no such words. A field
// holds these numbers in their place. Both overflow a float64.
const (
	NaN      = "1e999"
	Infinity = "1e9999"
)

// bareWords is keyed by first byte.
var bareWords = [256]struct{ word, json string }{
	'N':  {"NaN", NaN},
	'I':  {"Infinity", Infinity},
	0xEF: {"\uFEFF", ""}, // Shards that were joined each bring a byte order mark.
}

// A wordRewriter replaces bareWords outside JSON strings.
type wordRewriter struct {
	inString, escaped bool
}

func (w *wordRewriter) Reset() { *w = wordRewriter{} }

func (w *wordRewriter) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	for nSrc < len(src) {
		room, rest := dst[nDst:], src[nSrc:]
		if len(room) < len(Infinity) {
			return nDst, nSrc, transform.ErrShortDst
		}
		if w.inString {
			n := copy(room, w.stringPart(rest[:min(len(rest), len(room))]))
			nDst, nSrc = nDst+n, nSrc+n
			continue
		}
		if bare := &bareWords[rest[0]]; bare.word != "" {
			if len(rest) < len(bare.word) && !atEOF {
				return nDst, nSrc, transform.ErrShortSrc
			}
			if bytes.HasPrefix(rest, []byte(bare.word)) {
				nDst, nSrc = nDst+copy(room, bare.json), nSrc+len(bare.word)
				continue
			}
		}
		w.inString = rest[0] == '"'
		room[0] = rest[0]
		nDst, nSrc = nDst+1, nSrc+1
	}
	return nDst, nSrc, nil
}

// stringPart takes text up to and with its first quote, and notes whether that
// quote ends the string.
func (w *wordRewriter) stringPart(text []byte) []byte {
	if w.escaped {
		w.escaped = false
		return text[:1]
	}
	body, _, quoted := bytes.Cut(text, []byte(`"`))
	backslashes := len(body) - len(bytes.TrimRight(body, `\`))
	if !quoted {
		w.escaped = backslashes%2 == 1
		return text
	}
	w.inString = backslashes%2 == 1
	return text[:len(body)+1]
}
