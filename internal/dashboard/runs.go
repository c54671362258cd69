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

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/report/wording"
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
	at, reported, err := view.open(r.FormValue("id"))
	if err != nil {
		return page{}, err
	}
	run := view.runs[at]
	p.prepareAnswers(reported, run)
	shown := p.pageOfRun(view, at, fmt.Sprint("Run ", at+1))
	if earlier, ok := view.runBefore(at); ok {
		before := view.runs[earlier]
		shown.Choices = []choice{{Label: "The run before", URL: p.runURL(before.ID)}}
		if len(reported.Cases) > 0 && len(caseKeys(before)) > 0 {
			address := p.URL + "/compare?" + url.Values{"before": {before.ID}, "after": {run.ID}}.Encode()
			shown.Choices = append(shown.Choices, choice{Label: "Compare with the run before", URL: address})
		}
	}
	err = shown.add(report.FromEvaluation(reported), p.linksOfRun(run.ID, reported), "")
	return shown, err
}

// runBefore returns the run that one follows. For the first of a variant, that is the one that it took over from.
func (view historyView) runBefore(at int) (int, bool) {
	if ancestry := view.ancestry(at); len(ancestry) > 1 {
		return ancestry[1], true
	}
	followed := view.find(view.runs[at].Follows)
	return followed, followed >= 0 && followed < at
}

// pageOfRun starts a page about one run.
func (p *project) pageOfRun(view historyView, at int, title string) page {
	run := view.runs[at]
	return page{Title: title, Run: new(p.runRow(view, at)), Line: lineOf(run), Problems: damagedAnswers(run)}
}

func damagedAnswers(runs ...history.Head) (problems []string) {
	for _, run := range runs {
		if err := history.CheckAnswers(run.File); err != nil {
			problems = append(problems, err.Error())
		}
	}
	return slices.Compact(problems)
}

// open finds a run as [historyView.indexOf] does, and reads it as it was reported.
func (view historyView) open(name string) (at int, reported *scoring.Evaluation, err error) {
	if at, err = view.indexOf(name); err == nil {
		reported, err = readAsReported(view.runs[at])
	}
	return at, reported, err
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
		e.Warnings = append(e.Warnings,
			"An answer with … in it may be an excerpt, since the history has no longer text for it")
	}
	s, err := p.specOf(run)
	if err != nil {
		e.Warnings = append(e.Warnings,
			"Phrases are not marked in the answers, since the spec cannot be read: "+safetext.Mask(err.Error()))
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

// linksOfRun links only the cases that the run has. Its report also names those that were removed.
func (p *project) linksOfRun(run string, e *scoring.Evaluation) links {
	has := keysOf(e)
	return links{ofCase: func(id string) string {
		if !has[spec.Key(id)] {
			return ""
		}
		return p.caseURL(id, run)
	}}
}

// caseKeys is empty for a run that cannot be read. Its own page says why.
func caseKeys(run history.Head) map[string]bool {
	stored, err := history.Read(run.File)
	if err != nil {
		return nil
	}
	return keysOf(stored.Evaluation)
}

func keysOf(e *scoring.Evaluation) map[string]bool {
	keys := make(map[string]bool, len(e.Cases))
	for i := range e.Cases {
		keys[spec.Key(e.Cases[i].ID)] = true
	}
	return keys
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
	c := &comparisonView{Before: p.runRow(view, beforeAt), After: p.runRow(view, afterAt),
		Differs: compared.Verdict != gated.Verdict}
	for _, f := range gated.Findings {
		if c.Differs && f.Verdict != scoring.Pass && f.Verdict != scoring.Skipped {
			c.Reasons = append(c.Reasons, f.Message)
		}
	}
	shown := page{Title: fmt.Sprintf("Run %d against run %d", afterAt+1, beforeAt+1), Comparison: c}
	shown.Line, shown.Problems = lineOf(view.runs[afterAt]), damagedAnswers(view.runs[beforeAt], view.runs[afterAt])
	err = shown.add(report.FromEvaluation(compared), p.linksOfRun(c.After.ID, compared), "")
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
		return nil, nil, errors.New("a run that lists no cases, as the Python tool's do not, " +
			"cannot be compared case by case")
	}
	run.ReadAnswers()
	return run.Evaluation, wording.Conclude(gate.Decide(run.Evaluation, baseline)), nil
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
