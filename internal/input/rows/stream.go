package rows

import (
	"bytes"
	"errors"
	"io"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
)

// MaxSize is the most bytes that one record may take.
const MaxSize = 64 << 20

var errTooLarge = errors.New("record too large")

// A meter counts the lines that a parser has read, and stops it reading once
// the record in hand is too large.
type meter struct {
	r           io.Reader
	read        int64
	newlines    int
	recordStart int64
	// failure is why reading stopped early. A parser may blame the syntax instead.
	failure error
}

func (m *meter) Read(p []byte) (int, error) {
	if m.read-m.recordStart > MaxSize {
		m.failure = errTooLarge
		return 0, m.failure
	}
	// Short reads keep the parser close behind the counts.
	n, err := m.r.Read(p[:min(len(p), 4<<10)])
	if err != nil && !errors.Is(err, io.EOF) {
		m.failure = err
	}
	m.read += int64(n)
	m.newlines += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

// lineBefore returns the line on which unread, the last bytes read, starts.
func (m *meter) lineBefore(unread []byte) int {
	return 1 + m.newlines - bytes.Count(unread, []byte("\n"))
}

// problem words the failure, met in the record that starts at line.
func (m *meter) problem(name string, line int) error {
	if errors.Is(m.failure, errTooLarge) {
		return problem.At(name, line,
			"this record is over the limit of %d MiB; shorten it, or close a quote that was left open", MaxSize>>20)
	}
	return files.Problem(name, m.lineBefore(nil), m.failure)
}

// unixLines reads CRLF and a lone CR as LF.
type unixLines struct {
	r       io.Reader
	afterCR bool
}

func (u *unixLines) Read(p []byte) (int, error) {
	n, err := u.r.Read(p)
	kept := 0
	for rest := p[:n]; len(rest) > 0; {
		if u.afterCR && rest[0] == '\n' {
			rest = rest[1:]
		}
		var line []byte
		line, rest, u.afterCR = bytes.Cut(rest, []byte("\r"))
		kept += copy(p[kept:], line)
		if u.afterCR {
			p[kept] = '\n'
			kept++
		}
	}
	return kept, err
}
