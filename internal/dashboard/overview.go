package dashboard

import (
	"net/http"
	"strconv"
)

const (
	rowsPerPage = 25
	// recentRuns is the window of a project's own chart, of its grid, and of a trend at first.
	recentRuns = 30
)

// A projectView lists a page of a project's runs and of its records.
type projectView struct {
	Runs, Records list
	// Earlier and Later are the numbers of the newest run and the one that it follows.
	Earlier, Later int
}

type list struct {
	Title string
	Rows  []row
	pager
}

// A pager says which part of a list is shown, counting from 1, and links to the rest.
type pager struct {
	First, Last, Total int
	Back, Next         string
}

// pagerOf returns the part that a query parameter asks for.
func pagerOf(r *http.Request, parameter string, total, size int) pager {
	skipped, _ := strconv.Atoi(r.FormValue(parameter))
	skipped = min(max(skipped, 0), max(total-1, 0))
	from := func(skipped int) string {
		query := r.URL.Query()
		query.Set(parameter, strconv.Itoa(skipped))
		return "?" + query.Encode()
	}
	shown := pager{First: skipped + 1, Last: min(skipped+size, total), Total: total}
	if skipped > 0 {
		shown.Back = from(max(skipped-size, 0))
	}
	if shown.Last < total {
		shown.Next = from(shown.Last)
	}
	return shown
}

func (s *Server) overview(w http.ResponseWriter, _ *http.Request) {
	shown := page{Title: "Projects", Watch: s.home() + versionPath, Version: versionOf(s.projects...)}
	for _, p := range s.projects {
		shown.Cards = append(shown.Cards, p.card(p.runs(), p.records()))
	}
	s.render(w, http.StatusOK, shown)
}

func projectPage(p *project, r *http.Request) (page, error) {
	runs, ledger := p.runs(), p.records()
	newest := len(runs.runs) - 1
	view := &projectView{
		Runs: listOf(r, "runs", "Runs of evaluate", len(runs.runs), func(i int) row {
			return p.runRow(runs, newest-i)
		}),
		Records: listOf(r, "records", "Ledger", len(ledger.records), func(i int) row {
			return p.listedRecord(ledger, ledger.records[i])
		}),
	}
	if newest > 0 {
		view.Earlier, view.Later = newest, newest+1
		if earlier, ok := runs.runBefore(newest); ok {
			view.Earlier = earlier + 1
		}
	}
	return page{Title: "Overview", Tab: "overview", Cards: []card{p.card(runs, ledger)}, Project: view}, nil
}

func listOf(r *http.Request, parameter, title string, total int, rowAt func(int) row) list {
	l := list{Title: title, pager: pagerOf(r, parameter, total, rowsPerPage)}
	for i := l.First - 1; i < l.Last; i++ {
		l.Rows = append(l.Rows, rowAt(i))
	}
	return l
}
