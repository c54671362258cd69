package process

import (
	"strings"
	"sync"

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

// A Tail keeps the end of a log. It is safe for concurrent use.
type Tail struct {
	mu   sync.Mutex
	kept []byte
}

// Reset forgets what was written.
func (t *Tail) Reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = t.kept[:0]
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	if extra := len(t.kept) - maxTail - tailMargin; extra > 0 {
		t.kept = t.kept[:copy(t.kept, t.kept[extra:])]
	}
	return len(p), nil
}

// String returns the last 2 KiB or less, with secrets masked. It leaves out a first word that was cut.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimRight(safetext.Tail(string(t.kept), maxTail), " \t\r\n")
	if len(t.kept) > maxTail {
		text = text[strings.IndexAny(text, " \t\n")+1:]
	}
	return strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
}
