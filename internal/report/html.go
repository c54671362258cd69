package report

import (
	"bufio"
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/argate/argate/internal/report/web"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

const (
	// mostEntries bounds each list and table, and with them the file.
	mostEntries = 20_000
	// mostWholeBytes is a page's room for whole texts. Items past it get excerpts.
	mostWholeBytes = 20 << 20
	// longestQuote is in bytes, and more than any text that scoring keeps.
	longestQuote = 100 << 10
	// How many entries show before "Show more", and how many start unfolded.
	firstLeads, firstEntries, unfoldedEntries = 5, 25, 2
	// halfWidthColumns is the most that a table may have to share a row.
	halfWidthColumns = 5
)

//go:embed html.tmpl
var htmlSource string

var htmlTemplate = sync.OnceValue(func() *template.Template { return web.Page(htmlSource) })

func writeHTML(w io.Writer, r *Report, o Options) error {
	out, part := bufio.NewWriter(w), "page"
	if o.Fragment {
		part = "main"
	}
	if err := htmlTemplate().ExecuteTemplate(out, part, newHTMLPage(r.document(), cmp.Or[Links](o.Links, noLinks{}))); err != nil {
		return err
	}
	return out.Flush()
}

type noLinks struct{}

func (noLinks) Case(string) string { return "" }
func (noLinks) Run(string) string  { return "" }

// An htmlPage is a document as html.tmpl reads it. Its text is bounded and safe
// in a log; the template escapes it.
type htmlPage struct {
	Gate, Word, Headline string
	Verdict              scoring.Verdict
	Reasons, Warnings    [][]htmlSpan
	Leads, Groups        []htmlGroup
	Charts               []web.Chart
	Scatters             []web.Scatter
	Tables               []htmlTable
}

func newHTMLPage(doc document, links Links) htmlPage {
	room := mostWholeBytes
	p := htmlPage{
		Gate: doc.gate, Word: shout(doc.verdict), Headline: plain(doc.headline), Verdict: doc.verdict,
		Reasons:  each(append(doc.opening(), doc.decisionSentences()...), sentenceSpans),
		Warnings: each(abridge(doc.warnings, longestList), sentenceSpans),
		Leads:    htmlGroups(doc.leads, firstLeads, &room, links),
		Groups:   htmlGroups(doc.groups, firstEntries, &room, links),
		Charts:   each(doc.charts, plainChart),
		Scatters: each(doc.scatters, plainScatter),
	}
	for i := range p.Charts {
		p.Charts[i].Link = links.Run
	}
	if room < 0 {
		p.Warnings = append(p.Warnings, sentenceSpans("The answers fill this page's 20 MiB, so the last cases show excerpts; the JSON report has them whole"))
	}
	for i, tab := range slices.Concat([]table{doc.rules()}, doc.tables) {
		if len(tab.rows) > 0 {
			p.Tables = append(p.Tables, newHTMLTable(tab, i == 0 || len(tab.columns) > halfWidthColumns, links))
		}
	}
	return p
}

// An htmlMenu filters the items. The script knows it by its ID.
type htmlMenu struct {
	ID      string
	Choices []string
}

// Menus returns the filters that can tell some items from others.
func (p htmlPage) Menus() []htmlMenu {
	var titles []string
	statuses, tags := map[string]bool{}, map[string]bool{}
	for _, g := range slices.Concat(p.Leads, p.Groups) {
		titles = append(titles, g.Title)
		for _, it := range g.Items {
			statuses[string(it.Status)] = true
			for _, tag := range it.Tags {
				tags[tag] = true
			}
		}
	}
	delete(statuses, "")
	var menus []htmlMenu
	if len(titles) > 1 {
		menus = append(menus, htmlMenu{"group", titles})
	}
	if len(statuses) > 1 {
		menus = append(menus, htmlMenu{"status", slices.Sorted(maps.Keys(statuses))})
	}
	if len(tags) > 0 {
		menus = append(menus, htmlMenu{"tag", slices.Sorted(maps.Keys(tags))})
	}
	return menus
}

type htmlTable struct {
	Title string
	Wide  bool
	Head  []htmlCell
	Rows  [][]htmlCell
	// Shown rows stand on the page at first. Omitted ones are not in the file.
	Shown, Omitted int
}

type htmlCell struct {
	Number  bool
	Verdict string
	Spans   []htmlSpan
	URL     string
}

func newHTMLTable(tab table, wide bool, links Links) htmlTable {
	t := htmlTable{Title: plain(tab.title), Wide: wide, Shown: min(len(tab.rows), openRows), Omitted: max(len(tab.rows)-mostEntries, 0)}
	for _, c := range tab.columns {
		t.Head = append(t.Head, htmlCell{Number: c.kind == numberColumn, Spans: sentenceSpans(c.title)})
	}
	linked := max(0, slices.IndexFunc(tab.columns, func(c column) bool { return c.title == "Run" }))
	for i, texts := range tab.rows[:len(tab.rows)-t.Omitted] {
		row := make([]htmlCell, len(tab.columns))
		for j, c := range tab.columns {
			row[j] = newHTMLCell(texts[j], c.kind)
		}
		if tab.runIDs != nil {
			row[linked].URL = links.Run(tab.runIDs[i])
		} else if tab.caseIDs != nil {
			row[linked].URL = links.Case(tab.caseIDs[i])
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func newHTMLCell(text string, kind columnKind) htmlCell {
	switch kind {
	case verdictColumn:
		return htmlCell{Verdict: text}
	case nameColumn:
		return htmlCell{Spans: []htmlSpan{{Text: plain(text), IsQuoted: true}}}
	default:
		return htmlCell{Number: kind == numberColumn, Spans: sentenceSpans(text)}
	}
}

type htmlGroup struct {
	Title          string
	Open           bool
	Items          []htmlItem
	Shown, Omitted int
}

// htmlGroups leaves out empty groups, and shows each one's first items.
func htmlGroups(groups []group, first int, room *int, links Links) []htmlGroup {
	var shown []htmlGroup
	for _, g := range groups {
		if g.size == 0 {
			continue
		}
		isOpen := !g.folded || g.opensOnPage
		items := make([]htmlItem, min(g.size, mostEntries))
		for i := range items {
			it := g.item(i)
			items[i] = newHTMLItem(it, room)
			if !it.isDetail {
				items[i].URL = links.Case(it.name)
			}
			items[i].Open = i < unfoldedEntries && isOpen
		}
		shown = append(shown, htmlGroup{
			Title: plain(g.title), Open: isOpen, Items: items, Shown: min(g.size, first), Omitted: g.size - len(items),
		})
	}
	return shown
}

type htmlItem struct {
	Name, URL string
	// Place is a finding's. A case's is in its footnote, as it says less.
	Place        string
	Status       scoring.Status
	Labels, Tags []string
	// Gist stands for the notes while the item is folded.
	Gist               string
	Notes              [][]htmlSpan
	Quotes, Transcript []htmlQuote
	Footnote           string
	Open               bool
}

type htmlQuote struct {
	Label           string
	Paired, IsEmpty bool
	Spans           []htmlSpan
}

// newHTMLItem takes the bytes of its quotes from room.
func newHTMLItem(it item, room *int) htmlItem {
	labels := slices.DeleteFunc(each(it.labels, plain), func(label string) bool { return label == string(it.status) })
	shown := htmlItem{
		Name: plain(it.name), Status: it.status, Labels: labels, Tags: each(it.tags, plain),
		Notes: each(abridge(it.notes, longestList), sentenceSpans),
	}
	if it.hidesStatus {
		shown.Status = ""
	}
	if len(it.notes) > 0 {
		shown.Gist = plain(it.notes[0])
	}
	for _, q := range it.allQuotes() {
		if *room -= len(q.text); *room < 0 && q.isTranscript {
			continue
		}
		if *room < 0 || len(q.text) > longestQuote {
			q = quote{label: q.label, text: clip(q.line(), longestText), paired: q.paired}
		}
		list := &shown.Quotes
		if q.isTranscript {
			list = &shown.Transcript
		}
		*list = append(*list, htmlQuote{plain(q.label), q.paired, q.isEmpty(), quoteSpans(q)})
	}
	var footnotes []string
	if it.place.File != "" && it.isDetail {
		shown.Place = plain(it.place.String())
	} else if it.place.File != "" {
		footnotes = append(footnotes, plain(it.place.String()))
	}
	if it.seconds != nil {
		footnotes = append(footnotes, figure.Milliseconds.Format(*it.seconds*1000))
	}
	shown.Footnote = strings.Join(footnotes, " · ")
	return shown
}

func plainChart(c web.Chart) web.Chart {
	c.Title = plain(c.Title)
	c.Points = each(c.Points, func(p web.Point) web.Point {
		p.Label = plain(p.Label)
		return p
	})
	return c
}

func plainScatter(s web.Scatter) web.Scatter {
	s.Spots = each(s.Spots, func(spot web.Spot) web.Spot {
		spot.Label = plain(spot.Label)
		return spot
	})
	return s
}

func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, entry := range list {
		converted[i] = convert(entry)
	}
	return converted
}
