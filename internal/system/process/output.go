package process

import (
	"strings"

	"github.com/argate/argate/internal/text/safetext"
)

const (
	maxTail = 2 << 10
	// tailMargin is kept before the tail, to recognise a secret that the cut falls in.
	tailMargin = 16 << 10
)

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

// tail keeps the end of what it is given.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if extra := len(t.kept) - maxTail - tailMargin; extra > 0 {
		t.kept = t.kept[:copy(t.kept, t.kept[extra:])]
	}
	return len(p), nil
}

// String leaves out a first word that was cut.
func (t *tail) String() string {
	text := strings.TrimRight(safetext.Tail(string(t.kept), maxTail), " \t\r\n")
	if len(t.kept) > maxTail {
		text = text[strings.IndexAny(text, " \t\n")+1:]
	}
	return strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
}
