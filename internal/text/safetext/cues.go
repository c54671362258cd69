package safetext

import (
	"iter"
	"strings"
)

// A cue is the text with which a secret of some shape starts.
type cue struct {
	text  string
	shape int // index in shapes
}

func (c cue) isAt(text string, at int) bool {
	const soon = 40 // the longest label, with its quotes and padding
	s, rest := &shapes[c.shape], text[at:]
	if s.isToken {
		return strings.HasPrefix(rest, c.text) && !continuesWord(text[:at])
	}
	if len(rest) < len(c.text) || !strings.EqualFold(rest[:len(c.text)], c.text) {
		return false
	}
	if !s.isLabel {
		return true
	}
	rest = rest[len(c.text):min(soon, len(rest))]
	sign := strings.IndexAny(rest, ":=")
	return sign >= 0 && !strings.Contains(strings.TrimRight(rest[:sign], " \t"), " ")
}

// continuesWord reports whether before ends in a letter that tokenStart cannot match.
func continuesWord(before string) bool {
	n := len(before)
	return n > 1 && 'a' <= before[n-1] && before[n-1] <= 'z' && before[n-2] != '\\'
}

// A trigram packs the low five bits of three bytes, and so ignores letter case.
type trigram uint16

const trigrams = 1 << 15

func (t trigram) push(c byte) trigram { return (t<<5 | trigram(c&31)) % trigrams }

// cuesByOpening groups the cues by their first three bytes; opensCue is its keys, for speed.
var cuesByOpening, opensCue = indexCues()

func indexCues() (map[trigram][]cue, *[trigrams]bool) {
	cues, opens := map[trigram][]cue{}, new([trigrams]bool)
	for i, s := range shapes {
		for _, text := range s.cues {
			opening := trigram(0).push(text[0]).push(text[1]).push(text[2])
			cues[opening] = append(cues[opening], cue{text, i})
			opens[opening] = true
		}
	}
	return cues, opens
}

// cuesIn yields the offset and the shape of each cue in text. It takes one
// cheap pass, which spares most texts every regular expression.
func cuesIn(text string) iter.Seq2[int, int] {
	return func(yield func(at, shape int) bool) {
		var last trigram
		for i := range len(text) {
			if last = last.push(text[i]); !opensCue[last] || i < 2 {
				continue
			}
			for _, c := range cuesByOpening[last] {
				if c.isAt(text, i-2) && !yield(i-2, c.shape) {
					return
				}
			}
		}
	}
}
