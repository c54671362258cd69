package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

const (
	defaultWidth = 100
	narrowest    = 40
	terminalRows = 20
	gutter       = "  "
)

// A style is the parameter of an ANSI colour sequence.
type style string

const (
	unstyled style = ""
	bold     style = "1"
	faint    style = "2"
)

var verdictStyles = map[scoring.Verdict]style{
	scoring.Pass: "1;32", scoring.Warn: "1;33", scoring.Hold: "1;35", scoring.Fail: "1;31", scoring.Skipped: faint,
}

// A terminal collects the lines of the Table format.
type terminal struct {
	out         strings.Builder
	width       int
	color       bool
	showsWholes bool
	// endsWithWholes leaves the excerpts out of the lists.
	endsWithWholes bool
}

func newTerminal(doc document, o Options) *terminal {
	return &terminal{
		// One column is kept for the backslash that Defuse may add to a line.
		width: max(cmp.Or(o.Width, defaultWidth), narrowest) - 1,
		color: o.Color, showsWholes: doc.showsWholes, endsWithWholes: doc.only != nil,
	}
}

func writeTable(w io.Writer, r *Report, o Options) error {
	doc := r.document()
	t := newTerminal(doc, o)
	t.paragraph("", shout(doc.verdict)+": "+doc.headline, verdictStyles[doc.verdict])
	for _, reason := range doc.opening() {
		t.paragraph("  - ", reason, unstyled)
	}
	for _, g := range doc.leads {
		t.group(g)
	}
	if doc.next.line != "" {
		t.line("")
		t.paragraph("", doc.next.lead, unstyled)
		t.line(gutter + safetext.Line(doc.next.line))
	}
	rules := doc.rules()
	rules.columns = rules.columns[:len(rules.columns)-1] // Spec keys would crowd out the values.
	for _, tab := range append([]table{rules}, doc.tables...) {
		if err := t.table(tab); err != nil {
			return err
		}
	}
	for _, g := range doc.groups {
		t.group(g)
	}
	if doc.only != nil {
		t.wholes(*doc.only)
	} else if doc.hint != "" {
		t.line("")
		t.paragraph("", doc.hint, faint)
	}
	_, err := io.WriteString(w, t.out.String())
	return err
}

func (t *terminal) group(g group) {
	if g.folded || g.size == 0 {
		return
	}
	t.line("")
	if !t.showsWholes {
		t.paragraph("", fmt.Sprintf("%s (%d)", g.title, g.size), bold)
	}
	shown := min(g.entries(), shownItems)
	for i := range shown {
		if i > 0 && i <= len(g.causes) {
			t.line("")
		}
		t.entry(g.entry(i))
	}
	if left := g.casesFrom(shown); left > 0 {
		t.line(gutter + andMore(left))
	}
}

func (t *terminal) entry(e entry) {
	it, indent, look := e.example, gutter, bold
	title := plain(it.name)
	if e.cause != nil {
		t.paragraph(gutter+"- ", e.cause.line(), bold)
		title, indent, look = "Example: "+title, gutter+gutter, unstyled
	}
	t.paragraph(indent, title+it.labelList()+gutter+it.place.String(), look)
	for _, note := range abridge(it.notes, shownReasons) {
		t.paragraph(gutter+gutter, note, unstyled)
	}
	t.quotes(it)
	if e.cause != nil {
		t.paragraph(indent, e.others(), faint)
	}
}

func (t *terminal) quotes(it item) {
	if t.showsWholes {
		t.wholes(it)
	} else if !t.endsWithWholes {
		for _, line := range it.briefLines() {
			t.paragraph(gutter+gutter, line, faint)
		}
	}
}

func (t *terminal) wholes(it item) {
	isNumbered := hasTurns(it.quotes)
	for _, q := range it.allQuotes() {
		t.line("")
		if q.isTranscript {
			q.label = transcriptLabel(q, isNumbered)
		}
		t.paragraph("", q.label, bold)
		for line := range strings.Lines(safeLines(wordDiff(q))) {
			indent := gutter + line[:min(len(line)-len(strings.TrimLeft(line, " ")), narrowest/2)]
			parts := wrap(line, t.width-len(indent))
			for _, part := range parts {
				t.line(indent + part)
			}
			if parts == nil {
				t.line("")
			}
		}
	}
}

// wordDiff returns a quote's text with its changed words set off as git diff --word-diff does.
func wordDiff(q quote) string {
	if q.isEmpty() {
		return emptyAnswer
	}
	opening := map[changeKind]string{removedWords: "[-", addedWords: "{+"}
	closing := map[changeKind]string{removedWords: "-]", addedWords: "+}"}
	var text strings.Builder
	var open changeKind
	for _, p := range q.pieces() {
		if p.text != "" && p.change != open {
			text.WriteString(closing[open] + opening[p.change])
			open = p.change
		}
		text.WriteString(p.text)
	}
	return text.String() + closing[open]
}

func (t *terminal) table(tab table) error {
	if len(tab.rows) == 0 {
		return nil
	}
	if tab.folded != nil {
		tab.rows = tab.folded
	}
	var titles []string
	var alignment tw.Alignment
	for _, c := range tab.columns {
		titles = append(titles, c.title)
		if c.kind == numberColumn {
			alignment = append(alignment, tw.AlignRight)
		} else {
			alignment = append(alignment, tw.AlignLeft)
		}
	}
	rows := append([][]string{titles}, tab.rows[:min(len(tab.rows), terminalRows)]...)

	var text strings.Builder
	writer := tablewriter.NewTable(&text,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		// With no padding on the right, it cuts the cells that it aligns right.
		tablewriter.WithPadding(tw.Padding{Left: " ", Right: " "}),
		tablewriter.WithAlignment(alignment),
		tablewriter.WithRowAutoWrap(tw.WrapNone))
	if err := writer.Bulk(t.cells(tab.columns, rows)); err != nil {
		return err
	}
	if err := writer.Render(); err != nil {
		return err
	}

	t.line("")
	t.paragraph("", tab.title, bold)
	for line := range strings.Lines(text.String()) {
		t.line(" " + line)
	}
	if len(tab.rows) > terminalRows {
		t.line(gutter + andMore(len(tab.rows)-terminalRows))
	}
	return nil
}

// cells makes rows safe, wraps them to fit and colours them. Titles come first.
func (t *terminal) cells(columns []column, rows [][]string) [][]string {
	widths := t.columnWidths(len(columns), rows)
	cells := make([][]string, len(rows))
	for i, row := range rows {
		for j, c := range columns {
			text, look := plain(row[j]), unstyled
			if i == 0 {
				look = faint
			} else if c.kind == verdictColumn {
				look = verdictStyles[scoring.Verdict(text)]
			}
			lines := wrap(text, widths[j])
			for k := range lines {
				lines[k] = t.paint(lines[k], look)
			}
			cells[i] = append(cells[i], strings.Join(lines, "\n"))
		}
	}
	return cells
}

// columnWidths narrows the widest columns until the table fits. Left to itself,
// tablewriter would give every column an equal share.
func (t *terminal) columnWidths(count int, rows [][]string) []int {
	widths := make([]int, count)
	excess := count*len(gutter) - t.width
	for j := range widths {
		for _, row := range rows {
			widths[j] = max(widths[j], twwidth.Width(plain(row[j])))
		}
		excess += widths[j]
	}
	for range excess {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

// paragraph wraps text, with lead before its first line and spaces before the rest.
func (t *terminal) paragraph(lead, text string, look style) {
	for _, line := range wrap(plain(text), t.width-len(lead)) {
		t.line(lead + t.paint(line, look))
		lead = strings.Repeat(" ", len(lead))
	}
}

func (t *terminal) line(text string) {
	t.out.WriteString(safetext.Defuse(strings.TrimRight(text, " \n")) + "\n")
}

func (t *terminal) paint(text string, look style) string {
	if !t.color || look == unstyled || text == "" {
		return text
	}
	return "\x1b[" + string(look) + "m" + text + "\x1b[0m"
}

// wrap breaks text at spaces, and inside a word that is wider than a line.
func wrap(text string, width int) []string {
	var lines []string
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		head, rest := cutToWidth(text, width)
		if space := strings.LastIndexByte(head, ' '); space > 0 && rest != "" && rest[0] != ' ' {
			head = head[:space]
		}
		lines = append(lines, head)
		text = text[len(head):]
	}
	return lines
}

// cutToWidth splits text after a number of columns, and at least one character.
func cutToWidth(text string, width int) (head, rest string) {
	for i, r := range text {
		width -= twwidth.Width(string(r))
		if width < 0 && i > 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}
