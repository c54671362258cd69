package safetext

import "testing"

func TestLine(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"plain text":           {`naïve 日本語 "a" \n std::map # [x]`, `naïve 日本語 "a" \n std::map # [x]`},
		"joined emoji":         {"👩\u200d💻", "👩\u200d💻"},
		"line breaks":          {"a\r\nb\nc\rd\te\u2028f\u0085g", "a b c d e f g"},
		"terminal escapes":     {"\x1b[2J\a\x00\x7f\u009b", `\x1b[2J\a\x00\x7f\u009b`},
		"bidi controls":        {"a\u202eb\u2066c", `a\u202eb\u2066c`},
		"invalid UTF-8":        {"a\xffb", "a\ufffdb"},
		"commands anywhere":    {"a ###[error]b ##vso[task.x]", `a ###\[error]b ##vso\[task.x]`},
		"leading command":      {"::error::a", `\::error::a`},
		"command after blanks": {"\n \u00a0\u200b::error::a", "  \u00a0\u200b\\::error::a"},
		"command on line two":  {"a\n::error::b", "a ::error::b"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Line(c.text); got != c.want {
				t.Errorf("Line(%q) = %q, want %q", c.text, got, c.want)
			}
			if again := Line(c.want); again != c.want {
				t.Errorf("a second pass changed %q to %q", c.want, again)
			}
		})
	}
}
