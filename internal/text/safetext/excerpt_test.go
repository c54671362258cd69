package safetext

import (
	"strings"
	"testing"
	"unicode/utf8"
	"unsafe"
)

var repeat = strings.Repeat

func TestHead(t *testing.T) {
	for _, tt := range []struct{ name, text, want string }{
		{"empty", "", ""},
		{"blank", " \n\t", ""},
		{"white space", "\n a\r\n\tb\u00a0c ", "a b c"},
		{"invalid UTF-8", "a\xffb", "a\ufffdb"},
		{"just fits", repeat("é", 240), repeat("é", 240)},
		{"fits once collapsed", repeat("a     ", 100), repeat("a ", 99) + "a"},
		{"keeps the end", repeat("天", 999) + "42", repeat("天", 180) + " … " + repeat("天", 58) + "42"},
		{"a vast gap", "a" + repeat(" ", 1<<20) + "b", "a … b"},
	} {
		if got := Head(tt.text); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestAround(t *testing.T) {
	long := repeat("a", 500)
	for _, tt := range []struct {
		name, text string
		start, end int
		want       string
	}{
		{"short", " one\ntwo ", 5, 8, "one two"},
		{"middle", long + "XY" + long, 500, 502, "…" + long[:119] + "XY" + long[:119] + "…"},
		{"start", "XY" + long, 0, 2, "XY" + long[:238] + "…"},
		{"end", long + "XY", 500, 502, "…" + long[:238] + "XY"},
		{"long range", "XY" + long + long, 1, 900, "…Y" + long[:239] + "…"},
		{"out of range", "abc", -4, 99, "abc"},
		{"inside a rune", "天天", 4, 1, "天天"},
	} {
		if got := Around(tt.text, tt.start, tt.end); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestNoCutRevealsASecret(t *testing.T) {
	prose := repeat("and so on ", 40)
	for _, tt := range secrets {
		secret := " " + tt.before + tt.secret + tt.after + " "
		for n := 0; n < 260; n += 7 {
			text := prose + secret + prose
			for _, got := range []string{
				Head(prose[:n] + secret + prose),
				Head(prose + secret + prose[:n]),
				Around(text, len(prose)-n, len(prose)-n),
				Around(text, len(prose+secret)+n-130, len(prose+secret)+n-130),
			} {
				if strings.Contains(got, "Q") {
					t.Fatalf("%s, shifted by %d: %q", tt.name, n, got)
				}
			}
		}
	}
}

func TestExcerptsDoNotKeepTheTextAlive(t *testing.T) {
	text := repeat("a", 100)
	for _, got := range []string{Head(text), Around(text, 0, 1)} {
		if unsafe.StringData(got) == unsafe.StringData(text) { //nolint:gosec // addresses are only compared
			t.Errorf("%q shares memory with its text", got)
		}
	}
}

func FuzzExcerpt(f *testing.F) {
	f.Add(repeat("天 a\xff\n", 200), 301, 340)
	for _, tt := range secrets {
		f.Add(tt.before+tt.secret+tt.after, 3, 9)
	}
	f.Fuzz(func(t *testing.T, text string, start, end int) {
		for _, got := range []string{Head(text), Around(text, start, end)} {
			// A short secret grows when it is masked.
			size := utf8.RuneCountInString(strings.ReplaceAll(got, redacted, ""))
			if !utf8.ValidString(got) || size > excerptRunes+10 || got != strings.Join(strings.Fields(got), " ") {
				t.Errorf("not a short, valid line: %q", got)
			}
		}
	})
}

func BenchmarkHead(b *testing.B) {
	const sentence = "Refunds reach your card within 3-5 business days of approval.\n"
	for _, tt := range []struct{ name, text string }{
		{"1KB", repeat(sentence, 16)},
		{"1MB", repeat(sentence, 16<<10)},
		{"1KB with a secret", "token: " + filler(20) + " " + repeat(sentence, 16)},
	} {
		b.Run(tt.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Head(tt.text)
			}
		})
	}
}

func TestWholeMasksASecretAtEitherCut(t *testing.T) {
	const key = "sk-abcdefghijklmnopqrstuvwxyz"
	padding := strings.Repeat(".", mostWholeBytes/2-len(key)/2)
	got := Whole(padding + key + strings.Repeat("\n", 1000) + key + padding)
	if want := padding + redacted + "\n[… 1030 bytes left out …]\n" + redacted + padding; got != want {
		t.Errorf("got %q between the paddings", strings.Trim(got, "."))
	}
	if text := "a\n\n  b"; Whole(text) != text {
		t.Errorf("got %q for %q", Whole(text), text)
	}
}
