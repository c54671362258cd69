package ascii_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/argate/argate/internal/text/ascii"
)

func textOf(random *rand.Rand, pieces ...string) string {
	var text strings.Builder
	for range random.IntN(30) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestTidyPrefixEndsAtTheFirstUntidyByte(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 10_000 {
		text := textOf(random, "word", "word ", "Word, ", "!", "~", " ", "\n", "\x1f", "é", "\xff")
		isAfterSpace := i%2 == 0
		got, longest := ascii.TidyPrefix(text, isAfterSpace), 0
		for _, c := range []byte(text) {
			if c < ' ' || c >= 0x80 || c == ' ' && isAfterSpace {
				break
			}
			longest, isAfterSpace = longest+1, c == ' '
		}
		if want := min(longest, len(text)/8*8); got != want {
			t.Fatalf("TidyPrefix(%q) = %d, want %d", text, got, want)
		}
	}
}

func TestAppendLowerChangesOnlyCapitals(t *testing.T) {
	var all []byte
	for c := range byte(0x80) {
		all = append(all, c)
		got, want := string(ascii.AppendLower([]byte("X"), string(all))), "X"+strings.ToLower(string(all))
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestSkipPassesNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		text := textOf(random, "a", "b", "`", "\x00", "\x01", "é", "cccccc")
		needle := text[random.IntN(len(text)+1):]
		needle = needle[:min(random.IntN(12), len(needle))]
		if got, first := ascii.Skip(text, needle), strings.Index(text, needle); got > first {
			t.Fatalf("Skip(%q, %q) = %d, past the match at %d", text, needle, got, first)
		}
	}
}

func TestSkipCrossesProseWithoutTheNeedle(t *testing.T) {
	text := strings.Repeat("a cat can catch a cold ", 10)
	if got := ascii.Skip(text+"cannot help you, sorry", "cannot"); got != len(text) {
		t.Errorf("Skip = %d, want %d", got, len(text))
	}
}
