package dashboard

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

const casesPerPage = 200

// A grid is the cases of one suite by its runs, newest run first and most troubled case first.
type grid struct {
	Runs  []row
	Cases []*gridCase
	// Line and Search are as the request gave them.
	Line, Search string
	pager
}

type gridCase struct {
	ID, URL string
	Tags    []string
	Kind    kind
	// Since says when its open break began, and SinceURL leads to that run, if the history still has it.
	Since, SinceURL string
	firstFailed     string
	Cells           []cell
}

// A cell's Class is pass, warn for some trials, fail, or skipped for no answer.
type cell struct {
	Class      scoring.Verdict
	Title, URL string
}

var absent = cell{Class: scoring.Skipped, Title: "not in this run"}

// A kind is what the gate said of a case in the grid's newest run.
type kind string

// kinds is in the grid's order.
var kinds = []kind{"broken", "flaky", "changed", "failing", "unanswered", "accepted", "quarantined", "new", "fixed",
	"steady", "removed"}

// kindsByTrials goes by the class of a case's cell.
var kindsByTrials = map[scoring.Verdict]kind{
	scoring.Pass: "steady", scoring.Warn: "flaky", scoring.Fail: "failing", scoring.Skipped: "unanswered",
}

func gridPage(p *project, r *http.Request) (page, error) {
	view := p.runs()
	shown := page{Title: "Cases by run", Tab: "grid", Problems: slices.Clone(view.problems)}
	if len(view.runs) == 0 {
		shown.Empty = p.firstRun()
		return shown, nil
	}
	g := &grid{Line: r.FormValue("of"), Search: r.FormValue("search")}
	newest, choices := p.chooseLine(view, r)
	shown.Line, shown.Lines = lineOf(view.runs[newest]), choices
	shown.Problems = append(shown.Problems, g.fill(p, view, view.ancestry(newest))...)
	if len(g.Cases) == 0 {
		shown.Empty = &advice{Text: "These runs list no cases, as the Python tool's do not. " +
			"The next one that argate evaluate records will."}
		return shown, nil
	}
	g.Cases = slices.DeleteFunc(g.Cases, func(c *gridCase) bool { return !c.matches(g.Search) })
	slices.SortStableFunc(g.Cases, func(a, b *gridCase) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), b.failures()-a.failures())
	})
	g.pager = pagerOf(r, "cases", len(g.Cases), casesPerPage)
	g.Cases = g.Cases[g.First-1 : g.Last]
	g.link(p, view)
	shown.Grid = g
	return shown, nil
}

// chooseLine returns the newest run of the suite and branch that the request
// asks for, or else of all. It offers the others, if there are any.
func (p *project) chooseLine(view historyView, r *http.Request) (newest int, choices []choice) {
	lines := view.newestOfEachLine()
	newest = lines[max(0,
		slices.IndexFunc(lines, func(at int) bool { return lineOf(view.runs[at]) == r.FormValue("of") }))]
	if len(lines) == 1 {
		return newest, nil
	}
	for _, at := range lines {
		line := lineOf(view.runs[at])
		choices = append(choices,
			choice{cmp.Or(line, "Other runs"), p.URL + "/grid?of=" + url.QueryEscape(line), at == newest})
	}
	return newest, choices
}

// fill adds a column for each run, and returns why any could not be read.
func (g *grid) fill(p *project, view historyView, indexes []int) (problems []string) {
	var newest *history.Run
	byID := map[string]*gridCase{}
	for stored, err := range history.ReadEach(view.at(indexes)) {
		column := len(g.Runs)
		g.Runs = append(g.Runs, p.runRow(view, indexes[column]))
		if err != nil {
			problems = append(problems, err.Error())
			continue
		}
		if newest == nil && len(stored.Cases) > 0 {
			newest = stored
		}
		for i := range stored.Cases {
			c := &stored.Cases[i]
			key := spec.Key(c.ID)
			if byID[key] == nil {
				cells := slices.Repeat([]cell{absent}, len(indexes))
				byID[key] = &gridCase{ID: c.ID, Tags: c.Tags, Kind: "removed", Cells: cells}
				g.Cases = append(g.Cases, byID[key])
			}
			byID[key].Cells[column] = cellOf(c)
		}
	}
	if newest == nil {
		return problems
	}
	if err := label(newest, byID); err != nil {
		problems = append(problems, err.Error())
	}
	return problems
}

// link leads from each case to its pages.
func (g *grid) link(p *project, view historyView) {
	for _, c := range g.Cases {
		for column, run := range g.Runs {
			if c.Cells[column] != absent {
				c.Cells[column].URL = p.caseURL(c.ID, run.ID)
				c.URL = cmp.Or(c.URL, c.Cells[column].URL)
			}
		}
		if c.Since != "" && view.find(c.firstFailed) >= 0 {
			c.SinceURL = p.runURL(c.firstFailed)
		}
	}
}

// label gives each case the kind that the gate gave it, and each break the start that the history remembers.
func label(newest *history.Run, byID map[string]*gridCase) error {
	caseOf := func(id string) *gridCase { return cmp.Or(byID[spec.Key(id)], &gridCase{}) }

	// A case that the comparison does not name stands as its trials in this run do.
	for i := range newest.Cases {
		c := &newest.Cases[i]
		caseOf(c.ID).Kind = kindsByTrials[cellOf(c).Class]
	}
	reported, err := newest.AsReported()
	if err != nil {
		return err
	}
	for named, ids := range namedByGate(reported) {
		for _, id := range ids {
			caseOf(id).Kind = named
		}
	}
	for i := range reported.Cases {
		switch c := &reported.Cases[i]; {
		case c.Quarantine != nil:
			caseOf(c.ID).Kind = "quarantined"
		case c.AcceptedFor != "":
			caseOf(c.ID).Kind = "accepted"
		}
	}
	dateBreaks(reported, caseOf)
	return nil
}

func dateBreaks(reported *scoring.Evaluation, caseOf func(id string) *gridCase) {
	for i := range reported.Cases {
		since, c := openBreak(reported, &reported.Cases[i]), caseOf(reported.Cases[i].ID)
		if since == nil || c.Kind == "accepted" {
			continue
		}
		if c.Since = wording.Since(*since); c.Kind != "broken" {
			c.Since = "broken " + c.Since
		}
		c.firstFailed = since.FirstFailed.RunID
	}
}

// namedByGate returns the lists of a run's comparison. No case is on two.
func namedByGate(e *scoring.Evaluation) map[kind][]string {
	c, broken := cmp.Or(e.Comparison, &scoring.Comparison{}), kind("broken")
	if e.Accepted {
		broken = "accepted"
	}
	return map[kind][]string{broken: c.Broken, "flaky": c.Flaky, "changed": c.Changed, "new": c.New, "fixed": c.Fixed}
}

func (c *gridCase) failures() (runs int) {
	for _, cell := range c.Cells {
		if cell.Class == scoring.Fail || cell.Class == scoring.Warn {
			runs++
		}
	}
	return runs
}

// matches asks that every word of a search be in the case's id, tags or kind.
func (c *gridCase) matches(search string) bool {
	text := strings.ToLower(c.ID + " " + strings.Join(c.Tags, " ") + " " + string(c.Kind))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(search)), func(word string) bool {
		return !strings.Contains(text, word)
	})
}

func cellOf(c *scoring.Outcome) cell {
	answered := c.Trials - c.Errors
	shown := cell{Class: scoring.Warn, Title: fmt.Sprintf("%d of %d passed", c.Passes, c.Trials)}
	if c.IsUntouched() {
		shown.Title += ", replayed"
	}
	switch {
	case answered == 0:
		shown = cell{Class: scoring.Skipped, Title: "no answer"}
	case c.Passes == 0:
		shown.Class = scoring.Fail
	case c.Passes == answered:
		shown.Class = scoring.Pass
	}
	return shown
}
