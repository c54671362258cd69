package progress

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argate/argate/internal/text/safetext"
)

func TestFailuresAreShownOnceEachAndInert(t *testing.T) {
	const secret = "kq7Zr2mPx9LtV4wBn8"
	safetext.Learn(secret)
	var screen strings.Builder
	b := &Bar{to: &screen, width: 60}
	for i := range 4 * mostFailuresShown {
		b.Fail(fmt.Sprint("c", i/2), "got \x1b[2J\n"+secret+strings.Repeat(" and more", 20))
	}
	text := screen.String()
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) != mostFailuresShown+1 || !strings.HasPrefix(lines[1], "failed c1: got ") ||
		len([]rune(lines[0])) >= b.width || strings.Contains(text, secret) || strings.Contains(text, "\x1b") {
		t.Errorf("%q", lines)
	}
}
