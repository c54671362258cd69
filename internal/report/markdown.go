package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

const (
	// commentBytes leaves room for a marker under GitHub's 65,536 characters.
	commentBytes = 65_000
	// A brief document shortens its lists from briefList entries until it has briefPageBytes, or one is left.
	briefList, briefPageBytes = 20, 11_500
	// longestList is the most entries that any list shows.
	longestList = 200
	// openRows is the most rows that a table shows before its fold.
	openRows = 15
)

var verdictIcons = map[scoring.Verdict]string{
	scoring.Pass: "✅", scoring.Warn: "⚠️", scoring.Hold: "✋", scoring.Fail: "❌", scoring.Skipped: "➖",
}

// writeMarkdown shortens every list until the page fits. Nothing is cut once it
// is written, so the page is always well formed.
func writeMarkdown(w io.Writer, r *Report, o Options) error {
	doc, limit := r.document(), cmp.Or(o.MaxBytes, commentBytes)
	heading := "## " + verdictIcons[doc.verdict] + " " + shout(doc.verdict)
	title := heading + ": " + prose(doc.headline) + "\n"
	if doc.suite != "" {
		title = heading + ": " + prose(doc.headline) + " · " + code(doc.suite) + "\n"
	}
	most, wanted := longestList, limit
	if doc.isBrief {
		most, wanted = briefList, briefPageBytes
	}
	text := title + markdownBody(doc, most)
	for len(text) > limit && most > 0 || len(text) > wanted && most > 1 {
		most = most * 2 / 3
		text = title + markdownBody(doc, most)
	}
	for _, candidate := range []string{text, title, heading + "\n"} {
		if len(candidate) <= limit {
			_, err := io.WriteString(w, candidate)
			return err
		}
	}
	return fmt.Errorf("the verdict does not fit in %d bytes of Markdown", limit)
}

// A page collects Markdown blocks, each after a blank line.
type page struct {
	out strings.Builder
	// most is how many entries a list may show, and open how many items stand before its fold.
	most, open int
}

func markdownBody(doc document, most int) string {
	p := page{most: most, open: shownItems}
	if doc.isBrief {
		p.open = shownCauses
	}
	p.sentences(doc.reasons)
	if doc.basis != "" {
		p.block(prose(doc.basis) + ".")
	}
	for _, g := range doc.leads {
		p.group(g)
	}
	if doc.next.line != "" && most > 0 {
		p.block(doc.next.lead)
		// One line that starts with a word cannot close the fence.
		p.block("```sh", safetext.Line(doc.next.line), "```")
	}
	if !doc.isBrief {
		p.tables(append([]table{doc.rules()}, doc.tables...))
	}
	if len(doc.warnings) > 0 {
		p.block("### Warnings")
		p.sentences(doc.warnings)
	}
	for _, g := range doc.groups {
		p.group(g)
	}
	if doc.isBrief {
		p.foldedTables(doc)
	}
	return p.out.String()
}

func (p *page) tables(tables []table) {
	for _, tab := range tables {
		p.table(tab)
	}
}

func (p *page) foldedTables(doc document) {
	doc.findings = each(doc.findings, func(f scoring.Finding) scoring.Finding {
		f.Chance = ""
		return f
	})
	inner := page{most: p.most}
	inner.tables(slices.DeleteFunc(append([]table{doc.rules()}, doc.tables...), func(t table) bool {
		return t.isTechnical
	}))
	if text := strings.TrimSpace(inner.out.String()); text != "" {
		p.fold("Rules and figures", []string{text})
	}
}

func (p *page) block(lines ...string) {
	if len(lines) > 0 {
		p.out.WriteString("\n" + strings.Join(lines, "\n") + "\n")
	}
}

// fold hides a block behind a summary, which must be argate's own words.
func (p *page) fold(summary string, lines []string) {
	p.block("<details><summary>" + summary + "</summary>")
	p.block(lines...)
	p.block("</details>")
}

// list shows the first of total entries, folds some more and counts the rest.
func (p *page) list(total, open int, head []string, entry func(index int) string) {
	p.firstOf(total, open, head, entry)
	p.countRest(total - p.most)
}

func (p *page) countRest(count int) {
	if count > 0 {
		p.block(andMore(count) + " in the JSON report.")
	}
}

func (p *page) firstOf(total, open int, head []string, entry func(index int) string) {
	entries := func(from, to int) []string {
		lines := append([]string(nil), head...)
		for i := from; i < to; i++ {
			lines = append(lines, entry(i))
		}
		return lines
	}
	shown := min(total, p.most)
	if shown > 0 {
		p.block(entries(0, min(shown, open))...)
	}
	if shown > open {
		p.fold(fmt.Sprintf("Show %d more", shown-open), entries(open, shown))
	}
}

func (p *page) sentences(sentences []string) {
	p.list(len(sentences), shownReasons, nil, func(i int) string { return "- " + prose(sentences[i]) })
}

func (p *page) table(tab table) {
	if len(tab.rows) == 0 {
		return
	}
	var titles, rulers []string
	for _, c := range tab.columns {
		ruler := ":--"
		if c.kind == numberColumn {
			ruler = "--:"
		}
		titles, rulers = append(titles, prose(c.title)), append(rulers, ruler)
	}
	p.block("### " + prose(tab.title))
	p.list(len(tab.rows), openRows, []string{tableRow(titles), tableRow(rulers)}, func(i int) string {
		cells := make([]string, len(tab.columns))
		for j, c := range tab.columns {
			cells[j] = tableCell(tab.rows[i][j], c.kind)
		}
		return tableRow(cells)
	})
}

func tableCell(text string, kind columnKind) string {
	switch {
	case kind == nameColumn && text != "":
		return code(text)
	case kind == verdictColumn:
		return verdictIcons[scoring.Verdict(text)] + " " + prose(text)
	default:
		return prose(text)
	}
}

func tableRow(cells []string) string {
	row := "|"
	for _, cell := range cells {
		row += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
	}
	return row
}

func (p *page) group(g group) {
	if g.size == 0 || g.isRoutine {
		return
	}
	title, shown := fmt.Sprintf("%s (%d)", g.title, g.size), min(g.entries(), p.most)
	if !g.folded {
		p.block("### " + prose(title))
		p.firstOf(shown, p.open, nil, func(i int) string { return p.entry(g.entry(i)) })
		p.countRest(g.casesFrom(shown))
		return
	}
	var lines []string
	for i := range shown {
		e := g.entry(i)
		it := e.example
		e.example = item{name: it.name, labels: it.labels, notes: it.notes}
		lines = append(lines, p.entry(e))
	}
	if left := g.casesFrom(shown); left > 0 {
		lines = append(lines, "- "+andMore(left))
	}
	p.fold(title, lines)
}

func (p *page) entry(e entry) string {
	if e.cause == nil {
		return "- " + p.item(e.example)
	}
	return "- " + prose(e.cause.line()) + "\n  - Example: " + p.item(e.example) + "\n  - " + prose(e.others())
}

func (p *page) item(it item) string {
	text := code(it.name)
	for _, label := range it.labels {
		text += " · **" + prose(label) + "**"
	}
	if len(it.tags) > 0 {
		const mostTags = 5
		text += " · tagged"
		for _, tag := range it.tags[:min(len(it.tags), mostTags)] {
			text += " " + code(tag)
		}
		if len(it.tags) > mostTags {
			text += " " + andMore(len(it.tags)-mostTags)
		}
	}
	if it.place.File != "" {
		text += " · " + code(it.place.String())
	}
	for _, note := range abridge(it.notes, min(p.most, shownReasons)) {
		text += "\n  - " + prose(note)
	}
	for _, q := range it.briefQuotes() {
		shown := code(q.line())
		if q.isEmpty() {
			shown = "*" + emptyAnswer + "*"
		}
		text += "\n  - " + prose(q.label) + ": " + shown
	}
	return text
}
