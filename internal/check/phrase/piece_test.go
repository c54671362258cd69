package phrase

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAPhraseIsLocatedAfterAnyText(t *testing.T) {
	parts := []string{"a", "Я", "ß", "İ", "ǰ", " ", "\n", "\u00a0", "\u200b", "e\u0301", "\u0301", "ᄒ", "ᅡ", "ᆫ", "한",
		"ｶ", "ﾞ", "…", "–", "😀", "漢", "\xff", "\x00", "1"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var before strings.Builder
		for range random.IntN(300) {
			before.WriteString(parts[random.IntN(len(parts))])
		}
		response := before.String() + "Zoo  Сад." + before.String()
		if start, end, ok := Prepare(response).Locate("zoo сад", false); !ok || response[start:end] != "Zoo  Сад" {
			t.Fatalf("located %q in %q", response[start:end], response)
		}
	}
}
