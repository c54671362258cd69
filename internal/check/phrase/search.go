package phrase

import "bytes"

// commonness ranks the bytes of English prose. Any other has the rank 0.
var commonness = func() (ranks [256]uint8) {
	for i, c := range []byte("zqxjkvb.,pygfwmucldrhsnioate ") {
		ranks[c] = uint8(i + 1)
	}
	return ranks
}()

// firstIndex is [bytes.Index], which stops at every occurrence of a needle's first byte.
// It is several times faster to look for the needle from its rarest byte on.
func firstIndex(text, needle []byte) int {
	rarest := 0
	for i, c := range needle {
		if commonness[c] < commonness[needle[rarest]] {
			rarest = i
		}
	}
	if len(text) < len(needle) {
		return -1
	}
	// No match starts before the first place where that part fits.
	from := bytes.Index(text[rarest:], needle[rarest:])
	if from < 0 {
		return -1
	}
	if at := bytes.Index(text[from:], needle); at >= 0 {
		return from + at
	}
	return -1
}
