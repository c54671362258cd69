package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A comparisonView stands above a comparison, whose verdict is not the one that the later run got.
type comparisonView struct {
	Before, After row
	// Reasons are why the later run got its verdict. They are set when the comparison gives another.
	Reasons []string
	Differs bool
}

func runPage(p *project, r *http.Request) (page, error) {
	view := p.runs()
	at, err := view.indexOf(r.FormValue("id"))
	if err != nil {
		return page{}, err
	}
	run := view.runs[at]
	reported, err := readAsReported(run)
	if err != nil {
		return page{}, err
	}
	p.prepareAnswers(reported, run)
	shown := page{Title: fmt.Sprint("Run ", at+1), Run: new(p.runRow(view, at))}
	if ancestry := p.ancestry(view, at); len(ancestry) > 1 {
		before := view.runs[ancestry[1]].ID
		shown.Choices = []choice{
			{Label: "The run before", URL: p.runURL(before)},
			{Label: "Compare with the run before", URL: p.URL + "/compare?" + url.Values{"before": {before}, "after": {run.ID}}.Encode()},
		}
	}
	err = shown.add(report.FromEvaluation(reported), p.linksOfRun(run.ID), "")
	return shown, err
}

func readAsReported(run history.Head) (*scoring.Evaluation, error) {
	stored, err := history.Read(run.File)
	if err != nil {
		return nil, err
	}
	return stored.AsReported()
}

// prepareAnswers lets a report mark the phrases in a stored run's answers, and
// warns of what it cannot show. Only the spec has the phrases, so a case whose
// checks have changed since the run gets no marks.
func (p *project) prepareAnswers(e *scoring.Evaluation, run history.Head) {
	if slices.ContainsFunc(e.Cases, looksCut) {
		e.Warnings = append(e.Warnings, "An answer with … in it may be an excerpt, since the history has no longer text for it")
	}
	s, err := p.specOf(run)
	if err != nil {
		e.Warnings = append(e.Warnings, "Phrases are not marked in the answers, since the spec cannot be read: "+safetext.Mask(err.Error()))
		return
	}
	listed := make(map[string]*spec.Case, len(s.Cases))
	for i := range s.Cases {
		listed[spec.Key(s.Cases[i].ID)] = &s.Cases[i]
	}
	for i := range e.Cases {
		c := &e.Cases[i]
		if now := listed[spec.Key(c.ID)]; now != nil && now.ChecksHash() == c.ChecksHash {
			c.Spec = now
		}
	}
}

// looksCut is a guess, because a run's file does not say which answers were cut.
func looksCut(c scoring.Outcome) bool {
	const shortestCut = 200
	return c.Whole == nil && utf8.RuneCountInString(c.Excerpt) > shortestCut && strings.Contains(c.Excerpt, "…")
}

func (p *project) linksOfRun(run string) links {
	return links{ofCase: func(id string) string { return p.caseURL(id, run) }}
}

func comparePage(p *project, r *http.Request) (page, error) {
	view := p.runs()
	beforeAt, beforeErr := view.indexOf(r.FormValue("before"))
	afterAt, afterErr := view.indexOf(r.FormValue("after"))
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return page{}, err
	}
	gated, compared, err := compare(view.runs[beforeAt], view.runs[afterAt])
	if err != nil {
		return page{}, err
	}
	p.prepareAnswers(compared, view.runs[afterAt])
	c := &comparisonView{Before: p.runRow(view, beforeAt), After: p.runRow(view, afterAt), Differs: compared.Verdict != gated.Verdict}
	for _, f := range gated.Findings {
		if c.Differs && f.Verdict != scoring.Pass && f.Verdict != scoring.Skipped {
			c.Reasons = append(c.Reasons, f.Message)
		}
	}
	shown := page{Title: fmt.Sprintf("Run %d against run %d", afterAt+1, beforeAt+1), Comparison: c}
	err = shown.add(report.FromEvaluation(compared), p.linksOfRun(c.After.ID), "")
	return shown, err
}

// compare returns the later run as it was gated, and as argate evaluate judges it with the earlier as its baseline.
func compare(before, after history.Head) (gated, compared *scoring.Evaluation, err error) {
	run, err := history.Read(after.File)
	if err != nil {
		return nil, nil, err
	}
	baseline, err := history.LoadBaseline(before.File, history.Lineage{}, 0)
	if err != nil {
		return nil, nil, err
	}
	if len(run.Cases) == 0 || len(baseline.Memory.Cases) == 0 {
		return nil, nil, errors.New("a run that lists no cases, as the Python tool's do not, cannot be compared case by case")
	}
	run.ReadAnswers()
	return run.Evaluation, wording.Conclude(gate.Decide(run.Evaluation, baseline)), nil
}

// casePage is argate show for any run. Without one, it leads to the newest.
func casePage(p *project, r *http.Request) (page, error) {
	view, id := p.runs(), r.FormValue("id")
	if r.FormValue("run") == "" {
		return p.newestWith(view, id)
	}
	at, err := view.indexOf(r.FormValue("run"))
	if err != nil {
		return page{}, err
	}
	reported, err := readAsReported(view.runs[at])
	if err != nil {
		return page{}, err
	}
	c := history.Find(reported, id)
	if c == nil {
		return page{}, notFound(fmt.Sprintf("Run %d has no case %s.", at+1, problem.Quote(id)))
	}
	var runs []history.Head
	for _, i := range slices.Backward(p.ancestry(view, at)) {
		runs = append(runs, view.runs[i])
	}
	trail := history.TrailOf(id, runs)
	shown := page{Title: fmt.Sprintf("%s in run %d", c.ID, at+1), Run: new(p.runRow(view, at)), Problems: trail.Warnings}
	if s, err := p.specOf(view.runs[at]); err != nil {
		shown.Problems = append(shown.Problems, "The case's checks are not listed: "+safetext.Mask(err.Error()))
	} else {
		evaluate.Describe(c, s)
	}
	evaluate.RecallScored(reported, c, trail.Steps)
	if at < len(view.runs)-1 {
		shown.Choices = []choice{{Label: "This case in its newest run", URL: p.caseURL(id, "")}}
	}
	err = shown.add(report.FromCase(reported, c, trail.Steps), links{run: func(run string) string { return p.caseURL(id, run) }}, "")
	return shown, err
}

func (p *project) newestWith(view historyView, id string) (page, error) {
	const mostRead = 100
	for _, run := range slices.Backward(view.runs[max(0, len(view.runs)-mostRead):]) {
		if stored, err := history.Read(run.File); err == nil && history.Find(stored.Evaluation, id) != nil {
			return page{redirect: p.caseURL(id, run.ID)}, nil
		}
	}
	return page{}, notFound(fmt.Sprintf("None of the latest %d runs has the case %s.", mostRead, problem.Quote(id)))
}

// specOf loads a run's spec as it is now. That is the default if the run had none, or it is not at hand.
func (p *project) specOf(run history.Head) (*spec.Spec, error) {
	if run.Suite == nil || !filepath.IsLocal(run.Suite.Spec) {
		return spec.Default(), nil
	}
	for _, root := range []string{p.root, p.Dir} {
		if path := filepath.Join(root, run.Suite.Spec); root != "" && stampOf(path) != (stamp{}) {
			return spec.Load(path)
		}
	}
	return spec.Default(), nil
}
