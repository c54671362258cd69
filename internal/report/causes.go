package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// shownCauses is how many causes stand in the open, so that a report fits on a screen.
const shownCauses = 5

// A cause is one as a list shows it.
type cause struct {
	scoring.Cause
	// starts may say when its cases broke, and isOld says that this change found them broken.
	starts string
	isOld  bool
}

// line is what stands above the example, and holds for all the cases.
func (c *cause) line() string {
	if c.starts == "" {
		return c.Message
	}
	return c.Message + ". " + c.starts
}

// lead is the line where no group's title stands above it.
func (c *cause) lead() string {
	if c.isOld {
		return "Already broken: " + c.line()
	}
	return c.line()
}

// An entry is what a list shows for a cause, or for an item that has none.
type entry struct {
	example item
	// cause is nil for an item that stands for itself.
	cause *cause
}

// entries counts a group's causes and the items that none covers.
func (g group) entries() int {
	count := g.size
	for _, c := range g.causes {
		count -= c.Count - 1
	}
	return count
}

// entry relies on the order of the items: each cause's example, then those with no cause, then the rest.
func (g group) entry(index int) entry {
	if index >= len(g.causes) {
		return entry{example: g.item(index)}
	}
	c := &g.causes[index]
	example := g.item(index)
	example.notes = slices.DeleteFunc(slices.Clone(example.notes), func(note string) bool {
		return note == example.start || strings.HasSuffix(c.Message, " "+note)
	})
	return entry{example, c}
}

// casesFrom counts the items that the entries from an index on stand for.
func (g group) casesFrom(index int) int {
	count := g.size - index
	for _, c := range g.causes[:min(index, len(g.causes))] {
		count -= c.Count - 1
	}
	return count
}

// others names the cases of the cause beside its example.
func (e entry) others() string { return "Also " + problem.QuoteSome(e.cause.CaseIDs[1:]) }

// leadingCauses returns the first causes of the groups that are listed.
func (d document) leadingCauses() (entries []entry) {
	for _, g := range slices.Concat(d.leads, d.groups) {
		for i := 0; !g.folded && i < len(g.causes) && len(entries) < shownCauses; i++ {
			entries = append(entries, g.entry(i))
		}
	}
	return entries
}

// causeSentences gives each leading cause with its example, for a format that has only sentences.
func (d document) causeSentences() []string {
	return each(d.leadingCauses(), entry.sentence)
}

// leadSentences adds the new breaks that have no cause in common, so that no old one comes before them.
func (d document) leadSentences() []string {
	entries := d.leadingCauses()
	for _, g := range d.leads {
		for i := len(g.causes); g.isNew && i < min(g.entries(), shownCauses); i++ {
			entries = slices.Insert(entries, i, g.entry(i))
		}
	}
	return each(entries, entry.sentence)
}

// sentence takes an entry with no cause for a case that broke.
func (e entry) sentence() string {
	const longest = 100
	text, example := problem.Quote(e.example.name)+" broke", e.example.answers
	if e.cause != nil {
		text = e.cause.lead() + ". Example " + problem.Quote(e.example.name)
	}
	if example.Before != "" {
		text += ", before " + strconv.Quote(clip(example.Before, longest))
	}
	if example.Now != "" {
		text += ", now " + strconv.Quote(clip(example.Now, longest))
	}
	if e.cause == nil {
		text = strings.Join(append([]string{text}, abridge(e.example.notes, 2)...), ". ")
	}
	return text
}

// An htmlCause is a leading cause as html.tmpl reads it.
type htmlCause struct {
	Message, Others []htmlSpan
	Example         htmlItem
}

func htmlCauses(doc document, room *int, links Links) []htmlCause {
	return each(doc.leadingCauses(), func(e entry) htmlCause {
		example := newHTMLItem(e.example, room)
		example.URL = links.Case(e.example.name)
		return htmlCause{sentenceSpans(e.cause.lead()), sentenceSpans(e.others()), example}
	})
}
