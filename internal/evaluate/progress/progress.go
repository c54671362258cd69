// Package progress draws a bar on a terminal, with the failures so far above it.
package progress

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/argate/argate/internal/text/safetext"
)

// mostFailuresShown keeps a broken suite from filling the screen before its report.
const mostFailuresShown = 10

// A Bar is safe for concurrent use. One that cannot be drawn is no reason to stop.
type Bar struct {
	mu    sync.Mutex
	to    io.Writer
	width int
	// label shows the round in place of a %d.
	label  string
	drawn  *progressbar.ProgressBar
	failed []string
}

// On returns a bar, which shows nothing unless w is a terminal.
func On(w io.Writer, label string) *Bar {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return &Bar{}
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return &Bar{to: file, width: cmp.Or(max(width, 0), 80), label: label}
}

// Advance says how many of a round's calls are done. Zero starts the round.
func (b *Bar) Advance(round, done, total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.to == nil {
		return
	}
	if done == 0 {
		b.clear()
		b.drawn = progressbar.NewOptions(total, progressbar.OptionSetWriter(b.to), progressbar.OptionShowCount(),
			progressbar.OptionSetDescription(strings.ReplaceAll(b.label, "%d", strconv.Itoa(round))),
			progressbar.OptionSetRenderBlankState(true), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish())
	}
	_ = b.drawn.Set(done)
}

// Fail prints a line for a case's first failure.
func (b *Bar) Fail(id, reason string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.to == nil || len(b.failed) > mostFailuresShown || slices.Contains(b.failed, id) {
		return
	}
	line := safetext.Line(safetext.Mask("failed " + id + ": " + reason))
	if b.failed = append(b.failed, id); len(b.failed) > mostFailuresShown {
		line = "more cases failed; see the report"
	}
	b.clear()
	fmt.Fprintln(b.to, runewidth.Truncate(line, b.width-1, "…"))
	if b.drawn != nil && !b.drawn.IsFinished() {
		fmt.Fprint(b.to, b.drawn.String())
	}
}

func (b *Bar) clear() {
	if b.drawn != nil {
		_ = b.drawn.Clear()
	}
}

// Remove takes the bar away, and prints no more.
func (b *Bar) Remove() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.clear()
	b.to = nil
}
