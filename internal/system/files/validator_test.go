package files

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

func TestTextRefusesWhatTheLibraryRefuses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "plain text ", "é", "日", "🎮", "\ufffd"}
	for i := range 300 {
		var text strings.Builder
		for range random.IntN(3000) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		data := []byte("abc" + text.String())
		switch at := 3 + random.IntN(len(data)-2); i % 3 {
		case 1:
			data = data[:at]
		case 2:
			data[at-1] = 0x80
		}
		got, err := io.ReadAll(Text(bytes.NewReader(data)))
		want, wantErr := io.ReadAll(transform.NewReader(bytes.NewReader(data), encoding.UTF8Validator))
		if !bytes.Equal(got, want) || !errors.Is(err, wantErr) {
			t.Fatalf("text %d gave %d bytes and %v, want %d and %v", i, len(got), err, len(want), wantErr)
		}
	}
}
