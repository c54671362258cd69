package rows

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]float64{
		"12": 12, " 1.234 ": 1.234, "+.5": 0.5, "2E-3": 0.002, "−3": -3,
		"0,002": 0.002, "12,5": 12.5, "1234,567": 1234.567, "1,5E-03": 0.0015,
		"1,234.5": 1234.5, "1,234,567": 1234567, "1,23,456": 123456, "1.234,5": 1234.5, "1.234.567": 1234567,
		"1\u202F234,5": 1234.5, "1'234.5": 1234.5, "10_000": 10000,
		"120 ms": 120, "120MS": 120, "$0.002": 0.002, "0,5 $": 0.5,
	} {
		if got, err := ParseNumber(text, "ms", "$"); err != nil || got != want {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestParseNumberRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"1,234": "write 1234 or 1.234", "1,234 ms": "ambiguous",
		"": "not a finite", "1.2 s": "in ms", "0x10": "not a finite", "1,2,3": "not a finite", "1 2": "not a finite",
		"nan": "not a finite", "inf": "not a finite", NaN: `"NaN"`, "-" + Infinity: `"-Infinity"`,
	} {
		if got, err := ParseNumber(text, "ms"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestParseBool(t *testing.T) {
	for _, test := range []struct {
		texts     []string
		value, ok bool
	}{
		{[]string{"TRUE", " yes ", "On", "1", "pass"}, true, true},
		{[]string{"False", "no", "off", "0.0", "FAILED"}, false, true},
		{[]string{"", "2", "0.5", "skipped"}, false, false},
	} {
		for _, text := range test.texts {
			if value, ok := ParseBool(text); value != test.value || ok != test.ok {
				t.Errorf("%q: got %v, %v", text, value, ok)
			}
		}
	}
}

func FuzzTextAgreesWithTheLibrary(f *testing.F) {
	for _, body := range []string{``, `plain é`, `\"\\\b\f\n\r\t`, `caf\u00e9\n`, `a\/b`, `\ud83d\ude00`} {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		value := jsontext.Value(`"` + body + `"`)
		want, err := jsontext.AppendUnquote(nil, value)
		if err == nil && Text(value) != string(want) {
			t.Errorf("%s: got %q, want %q", value, Text(value), want)
		}
	})
}

func TestParseList(t *testing.T) {
	for cell, want := range map[string]string{
		`["a; b", "c"]`: "a; b/c", `['a', "it's"]`: "a/it's", `["a", "b",]`: "a/b", "a | b;c": "a/b/c",
		"- a\n- b": "a/b", "-5|- a": "-5/- a",
		"[REDACTED]": "[REDACTED]", "a, b": "a, b", "[1, 2]": "[1, 2]",
		"[sorry, I can't]": "sorry/I can't", `"a", "b, c"`: "a/b, c", "[a|b]": "a/b", `"a"; "b"`: "a/b",
		"[“a”, “b”]": "error", "['a' 'b']": "error", `['a\nb']`: "error", "System.Object[]": "error", "-": "error",
	} {
		entries, err := ParseList(cell, PhraseSeparators)
		if err != nil {
			entries = []string{"error"}
		}
		if got := strings.Join(entries, "/"); got != want {
			t.Errorf("%q: got %q, want %q", cell, got, want)
		}
	}
}
