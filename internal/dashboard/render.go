package dashboard

import (
	_ "embed"
	"errors"
	"html/template"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/report/web"
	"github.com/argate/argate/internal/text/safetext"
)

var (
	//go:embed pages.tmpl
	pageSource string
	//go:embed dashboard.css
	style string
	//go:embed live.js
	script string

	pages = sync.OnceValue(func() *template.Template { return web.ServedPage(pageSource, style, script) })
)

// A page is what the template shows. Only some of its parts are set.
type page struct {
	Title string
	// Tab is the part of the project that the page belongs to.
	Tab string
	// Line is the suite, variant and branch that the page is about. The tabs keep to it, and Lines offers the others.
	Line  string
	Lines []choice
	// Notes say what the page leaves out.
	Notes    []string
	Problems folded[string]
	Empty    *advice
	Choices  []choice

	Cards      []card
	Project    *projectView
	Grid       *grid
	Run        *row
	Comparison *comparisonView
	Review     *reviewView
	Hold       *holdView
	Reports    []shownReport

	// redirect, if set, is where to go in place of showing anything.
	redirect string

	Home string
	In   *project
	// Watch is the address at which the page asks whether its Version is still the latest.
	Watch, Version string
}

// A choice is a link to another view of the same thing.
type choice struct {
	Label, URL string
	IsCurrent  bool
}

// A shownReport is rendered by package report, as in an HTML report. Command may say how to get it in a terminal.
type shownReport struct {
	HTML    template.HTML
	Command string
}

// A pageHandler answers one route of a project. Its error is shown as the page.
type pageHandler func(*project, *http.Request) (page, error)

// A notFound names what a request asked for, and the project does not have.
type notFound string

func (n notFound) Error() string { return string(n) }

func (s *Server) handler(p *project, handle pageHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		version := p.version() // First, so that a change while the page is made is not missed.
		shown, err := handle(p, r)
		status := http.StatusOK
		if err != nil {
			shown, status = page{Title: "Cannot show this", Problems: strings.Split(safetext.Mask(err.Error()), "\n")},
				http.StatusUnprocessableEntity
			if r.Method == http.MethodPost {
				shown.Title = "Nothing was done"
			}
		}
		if errors.As(err, new(notFound)) {
			status = http.StatusNotFound
		}
		if shown.redirect != "" {
			http.Redirect(w, r, shown.redirect, http.StatusSeeOther)
			return
		}
		shown.In, shown.Watch, shown.Version = p, p.URL+"/"+versionPath, version
		s.render(w, status, shown)
	}
}

func (s *Server) render(w http.ResponseWriter, status int, shown page) {
	shown.Home = s.home()
	var text strings.Builder
	if err := pages().Execute(&text, shown); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, withoutSecrets(text.String())) // The browser has gone, and there is no one to tell.
}

// withoutSecrets masks a page again, as its records may come from a machine that knew other secrets than this one.
// The style and the script stay as they are, since the page's policy holds their hashes.
func withoutSecrets(page string) string {
	start, end := strings.Index(page, "<main>"), strings.LastIndex(page, "</main>")
	return page[:start] + safetext.MaskPage(page[start:end]) + page[end:]
}

func (p *page) add(r *report.Report, l links, command string) error {
	var text strings.Builder
	err := r.Write(&text, report.HTML, report.Options{Fragment: true, Links: l})
	p.Reports = append(p.Reports, shownReport{template.HTML(text.String()), command}) // Package report has escaped it.
	return err
}

// links are [report.Links]. A nil function links nothing.
type links struct {
	ofCase, run func(id string) string
}

func (l links) Case(id string) string { return address(l.ofCase, id) }

func (l links) Run(id string) string { return address(l.run, id) }

func address(of func(string) string, id string) string {
	if of == nil {
		return ""
	}
	return of(id)
}
