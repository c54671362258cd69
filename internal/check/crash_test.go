package check

import "testing"

func TestCrash(t *testing.T) {
	const python = "Traceback (most recent call last):\n  File \"c.py\", line 2, in <module>\n    f()\n"
	for stderr, want := range map[string]string{
		python + "KeyError: 'a'":                                                  "KeyError: 'a'",
		python + "AssertionError: too long":                                       "",
		"  File \"c.py\", line 1\r\n    (\r\n    ^\r\nSyntaxError: bad":           "SyntaxError: bad",
		"TypeError: x is not a function\n    at f (/c.js:1:2)\n\nNode.js v22.1.0": "TypeError: x is not a function",
		"AssertionError [ERR_ASSERTION]: no\n    at f (/c.js:1:2)":                "",
		"c.rb:1:in '<main>': divided by 0 (ZeroDivisionError)": "c.rb:1:in '<main>': " +
			"divided by 0 (ZeroDivisionError)",
		"panic: no\n\ngoroutine 1 [running]:\nexit status 2": "panic: no",
		"Error: a link does not use https":                   "",
	} {
		if got := Crash(stderr); got != want {
			t.Errorf("%q: got %q, want %q", stderr, got, want)
		}
	}
}
