package phrase

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestFirstIndexAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	letters := func(most int) []byte {
		text := make([]byte, random.IntN(most+1))
		for i := range text {
			text[i] = "ezq 1"[random.IntN(5)]
		}
		return text
	}
	for range 10_000 {
		text, needle := letters(30), letters(3)
		if got, want := firstIndex(text, needle), bytes.Index(text, needle); got != want {
			t.Fatalf("firstIndex(%q, %q) = %d, want %d", text, needle, got, want)
		}
	}
}
