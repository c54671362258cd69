package opinion

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/hazard"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/safetext"
)

const (
	maxDiff      = 200 << 10
	contextLines = 8
)

// A diff is the change as the judge sees it.
type diff struct {
	text string
	// shown holds, for each file in text, the numbers of the lines there.
	shown map[string]map[int]bool
	// leftOut names every other changed file, and tooLarge those that did not fit.
	leftOut, tooLarge []string
	// quotable is text in the form that evidence is looked for in.
	quotable string
}

// diffOf takes whole files while they fit: the product first, then tests and examples.
func diffOf(files []*change.File) (*diff, error) {
	d := &diff{shown: map[string]map[int]bool{}}
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b *change.File) int { return int(roleOf(a) - roleOf(b)) })
	var all strings.Builder
	for _, f := range files {
		if roleOf(f) == source.Generated {
			d.leftOut = append(d.leftOut, f.Name())
			continue
		}
		text, shown := render(f)
		if all.Len()+len(text) > maxDiff || f.Opaque == change.TooLarge {
			d.leftOut, d.tooLarge = append(d.leftOut, f.Name()), append(d.tooLarge, f.Name())
			continue
		}
		all.WriteString(text)
		d.shown[f.Name()] = shown
	}
	if len(d.shown) == 0 && len(d.tooLarge) > 0 {
		return nil, fmt.Errorf("no file's diff fits in the %d KiB that the judge is shown; split the change",
			maxDiff>>10)
	}
	d.text = all.String()
	d.quotable = quotable(d.text)
	return d, nil
}

func roleOf(f *change.File) source.Role {
	if f.Path == "" {
		return f.Before().Role
	}
	return f.After().Role
}

// render returns a file's unified diff, and the numbers of the new lines in it.
func render(f *change.File) (string, map[int]bool) {
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", side(f.OldPath), side(f.Path))
	shown := map[int]bool{}
	if f.Opaque != "" {
		return out.String() + "(" + f.Opaque + ")\n", shown
	}
	before, after := hiddenLines(f.Old), hiddenLines(f.New)
	next := 1
	showUntil := func(end int, mark string) {
		for ; next < end && next <= len(after); next++ {
			fmt.Fprintf(&out, "%s%4d|%s\n", mark, next, after[next-1])
			shown[next] = true
		}
	}
	for i, h := range f.Hunks {
		start := h.NewStart
		if h.NewLines == 0 { // git numbers a removal by the line before it.
			start++
		}
		if i > 0 {
			showUntil(min(start, next+contextLines), " ")
		}
		if i == 0 || start-contextLines > next {
			out.WriteString("@@\n")
			next = max(next, start-contextLines)
		}
		showUntil(start, " ")
		for n := max(1, h.OldStart); n < h.OldStart+h.OldLines && n <= len(before); n++ {
			fmt.Fprintf(&out, "-    |%s\n", before[n-1])
		}
		showUntil(start+h.NewLines, "+")
	}
	if len(f.Hunks) > 0 {
		showUntil(next+contextLines, " ")
	}
	return out.String(), shown
}

func side(path string) string {
	if path == "" {
		return "/dev/null"
	}
	return path
}

// hiddenLines hides secrets in the whole file, since a hunk may show only part of one.
func hiddenLines(text []byte) []string {
	lines, hidden := linesOf(string(text)), linesOf(hazard.HideSecrets(string(text)))
	if len(hidden) == len(lines) {
		return hidden
	}
	// A secret of several lines became one. Hiding whole lines keeps their numbers.
	slices.Sort(hidden)
	for i, line := range lines {
		if _, survived := slices.BinarySearch(hidden, line); !survived {
			lines[i] = "[redacted]"
		}
	}
	return lines
}

func linesOf(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

var gutter = lazyregexp.New(`(?m)^[-+ ]? *\d* *\|`)

// quotable drops what a faithful copy may differ in: spacing, marks and
// numbers, and what is masked in a judge's reply.
func quotable(text string) string {
	return strings.Join(strings.Fields(safetext.Mask(gutter.ReplaceAllString(text, ""))), "")
}

// holds reports whether evidence has substance, and each of its lines is in the diff.
func (d *diff) holds(evidence string) bool {
	const shortest = 4
	for line := range strings.Lines(evidence) {
		if !strings.Contains(d.quotable, strings.TrimLeft(quotable(line), "+-")) {
			return false
		}
	}
	return len(quotable(evidence)) >= shortest
}
