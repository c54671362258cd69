package phrase

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func FuzzMatch(f *testing.F) {
	for _, tt := range matches {
		f.Add(tt.response, tt.phrase)
	}
	f.Fuzz(checkProperties)
}

func TestProperties(t *testing.T) {
	pieces := []string{"a", "a", "B", "1", " ", " ", "\n", "*", "**", "_", "`", ".", "-", "…", "’", "ß", "É", "天",
		"\u200b", "\u0301"}
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // a repeatable test
	for range 5000 {
		parts := make([]string, 1+random.IntN(16))
		for i := range parts {
			parts[i] = pieces[random.IntN(len(pieces))]
		}
		start := random.IntN(len(parts))
		end := min(start+1+random.IntN(4), len(parts))
		checkProperties(t, strings.Join(parts, ""), strings.Join(parts[start:end], ""))
	}
}

func TestASCIIFoldsAsOneByteAtATime(t *testing.T) {
	const prose = "The Quick @Z[ `az{ Fox Jumps"
	for c := range rune('\x1c') {
		for _, inserted := range []string{string(c), string(c + ' '), string(c + '@'), string(c + 'd'), " " +
			string(c)} {
			for i := range len(prose) {
				text := prose[:i] + inserted + prose[i:]
				if got, want := string(fold(nil, text)), lowerAndCollapse(text); got != want {
					t.Fatalf("fold(%q) = %q, want %q", text, got, want)
				}
			}
		}
	}
}

func checkProperties(t *testing.T, response, phrase string) {
	text, needle := Prepare(response), fold(nil, phrase)
	fail := func(property string) { t.Fatalf("%q in %q: %s", phrase, response, property) }

	if !text.Contains(response, true) {
		fail("the response does not hold itself")
	}
	if Blank(phrase) {
		return
	}
	if index(text.plain, needle, true) != slowWholeIndex(text.plain, needle) {
		fail("the search skipped a whole occurrence")
	}
	if text.Contains(phrase, true) && !text.Contains(phrase, false) {
		fail("a whole word is not a substring")
	}
	if !composes(response+phrase) && strings.Contains(lowerAndCollapse(response), lowerAndCollapse(phrase)) &&
		!text.Contains(phrase, false) {
		fail("a plain substring was missed")
	}
	for _, wholeWords := range []bool{false, true} {
		start, end, ok := text.Locate(phrase, wholeWords)
		if ok != text.Contains(phrase, wholeWords) {
			fail("Locate and Contains disagree")
		}
		if !ok || !utf8.ValidString(response) {
			continue
		}
		found := response[start:end]
		if found == "" || !utf8.ValidString(found) {
			fail("the range is empty or splits a rune")
		}
		if !composes(response) && !bytes.Contains(bare(fold(nil, found)), bare(needle)) {
			fail("the range does not hold the phrase")
		}
	}
}

func slowWholeIndex(text, needle []byte) int {
	for i := range text {
		if after, ok := bytes.CutPrefix(text[i:], needle); ok && startsWhole(text[:i], needle) &&
			endsWhole(needle, after) {
			return i
		}
	}
	return -1
}

// lowerAndCollapse is the Python tool's folding, which keeps the dot of İ.
func lowerAndCollapse(s string) string {
	return strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(s, "İ", "i\u0307"))), " ")
}

// composes reports whether some character of s may merge with the one before it.
func composes(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool {
		return r >= utf8.RuneSelf && !norm.NFKC.PropertiesString(string(r)).BoundaryBefore() || r == 'ﾞ' || r == 'ﾟ'
	})
}

func bare(text []byte) []byte {
	return []byte(strings.NewReplacer("*", "", "_", "", "`", "", " ", "").Replace(string(text)))
}

func TestFoldingByStretchesEqualsFoldingTheWhole(t *testing.T) {
	pieces := []string{"a", "E", " ", "plain words ", "ß", "É", "Σ", "ǰ", "天", "ᄀ", "ᅡ", "Ꮳ", "\u0301", "\u0323"}
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // a repeatable test
	for range 5000 {
		text := ""
		for range 1 + random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		want := normalise([]byte(strings.Join(strings.Fields(text), " ")), 0, true)
		if got := fold(nil, text); !bytes.Equal(got, want) {
			t.Fatalf("fold(%+q) = %+q, want %+q", text, got, want)
		}
	}
}
