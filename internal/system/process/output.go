package process

import (
	"bytes"
	"strings"
)

const maxTail = 2 << 10

// capped keeps up to maxStdout bytes, and calls overflow when given more.
type capped struct {
	kept     []byte
	overflow func(error)
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.kept)+len(p) > maxStdout {
		c.overflow(ErrTooMuchOutput)
		return 0, ErrTooMuchOutput
	}
	c.kept = append(c.kept, p...)
	return len(p), nil
}

// tail keeps the last maxTail bytes.
type tail struct {
	kept []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if extra := len(t.kept) - maxTail; extra > 0 {
		t.kept, t.cut = t.kept[:copy(t.kept, t.kept[extra:])], true
	}
	return len(p), nil
}

// String leaves out a first word that was cut, since half a key cannot be redacted.
func (t *tail) String() string {
	text := bytes.TrimRight(t.kept, " \t\r\n")
	if t.cut {
		text = text[bytes.IndexAny(text, " \t\n")+1:]
	}
	return strings.TrimSpace(strings.ToValidUTF8(string(text), "\uFFFD"))
}
