package suite

import "testing"

func TestOnlyATraceThatEndsTheLogIsACrash(t *testing.T) {
	const (
		python = "Traceback (most recent call last):\n  File \"s.py\", line 3, in <module>\n    f()\nKeyError: 'c4'"
		node   = "TypeError: x is not a function\n    at main (/app/s.js:3:1)"
	)
	for stderr, want := range map[string]string{
		python:                       "KeyError: 'c4'",
		node:                         "TypeError: x is not a function",
		node + "\n\nNode.js v22.1.0": "TypeError: x is not a function",
		python + "\n\nRan 9 tests\nFAILED (errors=1)": "",
		node + "\nTests: 1 failed, 8 passed":          "",
		"1 failed\n  c4":                              "",
	} {
		if got := finalCrash(stderr); got != want {
			t.Errorf("got %q for %q", got, stderr)
		}
	}
}
