package suite

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/safetext"
)

// longestLine bounds what is held back of a line that does not end.
const longestLine = 1 << 20

var terminalCode = lazyregexp.New(`\x1b\[[0-9;?]*[A-Za-z]`)

// A log passes on what a runner prints, by whole lines, so that no secret is split before it is masked.
type log struct {
	mu      sync.Mutex
	to      io.Writer
	streams []*logStream
}

type logStream struct {
	*log
	held []byte
}

func newLog(to io.Writer) *log { return &log{to: to} }

func (l *log) stream() io.Writer {
	s := &logStream{log: l}
	l.streams = append(l.streams, s)
	return s
}

func (l *log) flush() {
	for _, s := range l.streams {
		s.pass(len(s.held))
	}
}

func (s *logStream) Write(p []byte) (int, error) {
	s.held = append(s.held, p...)
	if end := bytes.LastIndexByte(p, '\n'); end >= 0 {
		s.pass(len(s.held) - len(p) + end + 1)
	} else if len(s.held) > longestLine {
		s.pass(len(s.held))
	}
	return len(p), nil
}

// pass writes the first bytes that are held. A log that cannot be written is no reason to stop.
func (s *logStream) pass(count int) {
	text := safetext.Mask(terminalCode.ReplaceAllString(string(s.held[:count]), ""))
	s.held = s.held[count:]
	s.mu.Lock()
	defer s.mu.Unlock()
	for line := range strings.Lines(text) {
		fmt.Fprintln(s.to, safetext.Line(strings.TrimRight(line, "\r\n")))
	}
}
