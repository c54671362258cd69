//go:build !race

// These tests use one goroutine, and take minutes under the race detector.

package rows

import (
	"io"
	"strings"
	"testing"
)

// A loop repeats its text for ever.
type loop struct {
	text string
	at   int
}

func (l *loop) Read(p []byte) (int, error) {
	n := copy(p, l.text[l.at:])
	l.at = (l.at + n) % len(l.text)
	return n, nil
}

func TestEndlessRecordIsRefused(t *testing.T) {
	for _, start := range []string{"{}\n{\"id\": \"", "id\n\""} {
		_, err := dump("r", io.MultiReader(strings.NewReader(start), &loop{text: strings.Repeat("x", 4096)}))
		if err == nil || !strings.Contains(err.Error(), "r:2: this record is over the limit") {
			t.Errorf("after %q: got %v", start, err)
		}
	}
}

func TestEnvelopeStreamsPastTheRecordLimit(t *testing.T) {
	row := `{"id": "` + strings.Repeat("x", 1000) + `"},`
	count := 0
	for _, err := range Read("r", io.MultiReader(strings.NewReader(`{"cases": [`), &loop{text: row}), testLayout) {
		if err != nil {
			t.Fatal(err)
		}
		count++
		if count*len(row) > MaxSize+1<<20 {
			return
		}
	}
	t.Errorf("stopped after %d records", count)
}
