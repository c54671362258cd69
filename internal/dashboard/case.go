package dashboard

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/spec"
)

// mostSearched bounds the runs that are read to find a case's newest.
const mostSearched = 100

// casePage is argate show for any run. Without one, it leads to the newest.
func casePage(p *project, r *http.Request) (page, error) {
	view, id := p.runs(), r.FormValue("id")
	if r.FormValue("run") == "" {
		if address := p.newestOfCases(view.runs)(id); address != "" {
			return page{redirect: address}, nil
		}
		return page{}, notFound(fmt.Sprintf("None of the latest %d runs has the case %s.", mostSearched,
			problem.Quote(id)))
	}
	at, reported, err := view.open(r.FormValue("run"))
	if err != nil {
		return page{}, err
	}
	c := history.Find(reported, id)
	if c == nil {
		return page{}, notFound(fmt.Sprintf("Run %d has no case %s.", at+1, problem.Quote(id)))
	}
	trail := history.TrailOf(id, view.at(view.ancestry(at)))
	shown := p.pageOfRun(view, at, fmt.Sprintf("%s in run %d", c.ID, at+1))
	shown.Problems = append(shown.Problems, trail.Warnings...)
	if s, err := p.specOf(view.runs[at]); err != nil {
		shown.Problems = append(shown.Problems, "The case's checks are not listed: "+safetext.Mask(err.Error()))
	} else {
		shown.Notes = evaluate.Describe(c, s)
	}
	evaluate.RecallScored(reported, c, trail.Steps)
	if address := p.newestOfCases(view.laterInLine(at))(id); address != "" {
		shown.Choices = []choice{{Label: "This case in its newest run", URL: address}}
	}
	err = shown.add(report.FromCase(reported, c, trail.Steps), p.linksOfTrail(id, trail.Steps), "")
	return shown, err
}

// linksOfTrail leads to the case in each run that has it, and else to the run.
func (p *project) linksOfTrail(id string, steps []history.Step) links {
	return links{run: func(run string) string {
		if slices.ContainsFunc(steps, func(s history.Step) bool { return s.RunID == run && s.Status != "" }) {
			return p.caseURL(id, run)
		}
		return p.runURL(run)
	}}
}

// newestOfCases returns a function that gives a case's address in the last of some
// runs to have it, or "". It reads each run once, and only if it must.
func (p *project) newestOfCases(runs []history.Head) func(id string) string {
	keys := map[string]map[string]bool{}
	return func(id string) string {
		for _, run := range slices.Backward(runs[max(0, len(runs)-mostSearched):]) {
			if _, isRead := keys[run.File]; !isRead {
				keys[run.File] = caseKeys(run)
			}
			if keys[run.File][spec.Key(id)] {
				return p.caseURL(id, run.ID)
			}
		}
		return ""
	}
}
