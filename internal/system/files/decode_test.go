package files

import "testing"

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"": "", "é": "é", "\uFEFFé": "é", "caf\xe9": "caf\xe9", "\uFEFFcut \xc3": "cut \xc3",
		"\xff\xfea\x00": "a", "\xfe\xff\x00a": "a", "\xff\xfea\x00b": "a\uFFFD",
	} {
		if got := string(Decode([]byte(data))); got != want {
			t.Errorf("Decode(%q) = %q, want %q", data, got, want)
		}
	}
}
