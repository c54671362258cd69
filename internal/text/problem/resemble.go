package problem

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Squash drops letter case and separators, so that "Latency (ms)", "latencyMs"
// and "latency_ms" compare equal.
func Squash(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Closest returns the name that typed is most likely a slip for, or "" when it
// resembles none of them.
func Closest(typed string, names []string) string {
	best, fewest := "", 0
	for _, name := range names {
		if edits, ok := resembles(typed, name); ok && (best == "" || edits < fewest) {
			best, fewest = name, edits
		}
	}
	return best
}

func resembles(typed, name string) (edits int, ok bool) {
	if len(typed) > 2*len(name)+8 {
		return 0, false
	}
	a, b := Squash(typed), Squash(name)
	edits = levenshtein.ComputeDistance(a, b)
	switch {
	case edits == 0:
		return 0, true
	case a == "":
		return 0, false
	case len(b) < 7:
		// One letter turns a short word into another word: "batch" is no slip for "match".
		return edits, a[0] == b[0] && (edits == 1 || edits == 2 && sameLetters(a, b))
	default:
		return edits, edits <= 2 || abbreviates(typed, name) || isStem(a, b)
	}
}

// isStem reports whether typed is the name's first word with another ending: forbid, forbids, expect.
func isStem(typed, name string) bool {
	const shortest = 6
	stem := strings.TrimSuffix(typed, "s")
	return len(stem) >= shortest && strings.HasPrefix(name, stem) &&
		slices.ContainsFunc([]string{"ed", "den"}, func(ending string) bool {
			return strings.HasPrefix(name[len(stem):], ending)
		})
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

// abbreviates reports whether two names of several words differ only in words
// cut short or in one word left out: min_pass_rate, max_latency, expected.
func abbreviates(typed, name string) bool {
	isSeparator := func(r rune) bool { return r == '_' || r == '-' || r == ' ' }
	short := strings.FieldsFunc(strings.ToLower(typed), isSeparator)
	long := strings.FieldsFunc(name, isSeparator)
	if len(short) > len(long) {
		short, long = long, short
	}
	if len(long)-len(short) > 1 || len(short) < 2 && len(short[0]) < 8 {
		return false
	}
	for _, word := range long {
		if len(short) > 0 && (strings.HasPrefix(word, short[0]) || strings.HasPrefix(short[0], word)) {
			short = short[1:]
		}
	}
	return len(short) == 0
}
