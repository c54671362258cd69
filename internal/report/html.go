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
	"github.com/argate/argate/internal/text/safetext"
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
	// A text with more bytes or lines than these starts folded.
	openBytes, openLines = 1500, 20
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
	if err := htmlTemplate().ExecuteTemplate(out, part,
		newHTMLPage(r.document(), cmp.Or[Links](o.Links, noLinks{}))); err != nil {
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
	CommandLead, Command string
	Causes               []htmlCause
	Leads, Groups        []htmlGroup
	Charts               []web.Chart
	Scatters             []web.Scatter
	Tables               []htmlTable
}

func newHTMLPage(doc document, links Links) htmlPage {
	room := mostWholeBytes
	p := htmlPage{
		Gate: doc.gate, Word: shout(doc.verdict), Headline: plain(doc.headline), Verdict: doc.verdict,
		Reasons:     each(doc.opening(), sentenceSpans),
		CommandLead: doc.next.lead, Command: safetext.Line(doc.next.line),
		Warnings: each(abridge(doc.warnings, longestList), sentenceSpans),
		Causes:   htmlCauses(doc, &room, links),
		Leads:    htmlGroups(doc.leads, firstLeads, &room, links),
		Groups:   htmlGroups(doc.groups, firstEntries, &room, links),
		Charts:   each(doc.charts, plainChart),
		Scatters: each(doc.scatters, plainScatter),
	}
	for i := range p.Charts {
		p.Charts[i].Link = links.Run
	}
	if room < 0 {
		p.Warnings = append(p.Warnings, sentenceSpans("The answers fill this page's 20 MiB, "+
			"so the last cases show excerpts; the JSON report has them whole"))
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
	Number, IsChosen bool
	Verdict          string
	Spans            []htmlSpan
	URL              string
}

func newHTMLTable(tab table, wide bool, links Links) htmlTable {
	t := htmlTable{Title: plain(tab.title), Wide: wide, Shown: min(len(tab.rows), openRows),
		Omitted: max(len(tab.rows)-mostEntries, 0)}
	for _, c := range tab.columns {
		t.Head = append(t.Head, htmlCell{Number: c.kind == numberColumn, Spans: sentenceSpans(c.title)})
	}
	linked := max(0, slices.IndexFunc(tab.columns, func(c column) bool { return c.title == "Run" }))
	for i, texts := range tab.rows[:len(tab.rows)-t.Omitted] {
		row := make([]htmlCell, len(tab.columns))
		for j, c := range tab.columns {
			row[j] = newHTMLCell(texts[j], c.kind)
		}
		row[0].IsChosen = tab.chosen != "" && texts[0] == tab.chosen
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
		whole := htmlSpan{Text: safetext.Line(clip(text, longestQuote)), IsQuoted: true}
		return htmlCell{Spans: []htmlSpan{whole}}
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
	Gist       string
	Notes      [][]htmlSpan
	Scores     []string
	Quotes     []htmlQuote
	Transcript []htmlTurn
	Footnote   string
	Open       bool
}

type htmlQuote struct {
	Label                   string
	Paired, IsEmpty, IsLong bool
	Spans                   []htmlSpan
	Parts                   []htmlQuote
	Scores                  []string
}

// An htmlTurn has no title if it is the only one, or comes before the first.
type htmlTurn struct {
	Title  string
	Failed bool
	Quotes []htmlQuote
}

// newHTMLQuote takes the bytes of a quote from room, and gives an excerpt when there is none left.
func newHTMLQuote(q quote, room *int) htmlQuote {
	shown := htmlQuote{Label: plain(q.label), Paired: q.paired, Scores: each(q.scores, plain)}
	shown.Parts = each(q.parts, func(part quote) htmlQuote { return newHTMLQuote(part, room) })
	if q.text == "" && len(q.parts) > 0 {
		return shown
	}
	if *room -= len(q.text); *room < 0 || len(q.text) > longestQuote {
		q = quote{text: clip(q.line(), longestText)}
	}
	shown.IsEmpty, shown.Spans = q.isEmpty(), quoteSpans(q)
	shown.IsLong = len(q.text) > openBytes || strings.Count(q.text, "\n") > openLines
	return shown
}

// htmlTurns groups the quotes of a transcript, for as long as there is room.
func htmlTurns(quotes []quote, room *int) (turns []htmlTurn) {
	isNumbered := hasTurns(quotes)
	for i, q := range quotes {
		if *room < 0 {
			break
		}
		if i == 0 || isNumbered && q.turn != quotes[i-1].turn {
			turns = append(turns, htmlTurn{})
		}
		turn := &turns[len(turns)-1]
		if isNumbered && (q.turn.number > 0 || len(turns) > 1) {
			turn.Title, turn.Failed = q.turn.String(), q.turn.failed
		}
		turn.Quotes = append(turn.Quotes, newHTMLQuote(q, room))
	}
	return turns
}

// newHTMLItem takes the bytes of its quotes from room.
func newHTMLItem(it item, room *int) htmlItem {
	labels := slices.DeleteFunc(each(it.labels, plain), func(label string) bool { return label == string(it.status) })
	shown := htmlItem{
		Name: plain(it.name), Status: it.status, Labels: labels, Tags: each(it.tags, plain),
		Scores: each(it.scores, plain),
		Notes:  each(abridge(it.notes, longestList), sentenceSpans),
	}
	if it.hidesStatus {
		shown.Status = ""
	}
	if len(it.notes) > 0 {
		shown.Gist = plain(it.notes[0])
	}
	var transcript []quote
	for _, q := range it.allQuotes() {
		if q.isTranscript {
			transcript = append(transcript, q)
		} else {
			shown.Quotes = append(shown.Quotes, newHTMLQuote(q, room))
		}
	}
	shown.Transcript = htmlTurns(transcript, room)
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
