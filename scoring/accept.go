package scoring

import (
	"fmt"
	"slices"

	"github.com/argate/argate/internal/history/memory"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/spec"
)

// This file decides what accepting a run means. The run is compared as usual,
// and what the comparison objects to is waived. It is accepted only if it then
// ships. Package memory is told which levels that moves.

// waive lets the findings of a comparison go. Missing answers stay held, since
// there is nothing in them to accept.
func waive(findings []Finding) {
	for i := range findings {
		if f := &findings[i]; f.Verdict != Pass && f.Code != codeErrors {
			f.Verdict, f.Code, f.Limit, f.Message = Skipped, codeAccepted, "accepted", "Accepted: "+f.Message
		}
	}
}

// accept marks a run whose verdict is decided.
func (e *Evaluation) accept() {
	e.Accepted = e.Verdict.Ships()
	switch {
	case !e.Accepted:
		e.Warnings = append(e.Warnings, "the run was not accepted: --accept waives only the rules that compare with a baseline, and no missing answer")
	case e.hasUnanswered():
		e.Warnings = append(e.Warnings, "a case with no answer keeps its old level; if it changed too, accept again once it has one")
	}
}

// policyFor says what the run does to the level of a series. Only a change that
// was waived moves it, so that accepting something else leaves it as it is.
func (e *Evaluation) policyFor(w watch) memory.Policy {
	at := slices.IndexFunc(e.Findings, func(f Finding) bool { return f.Rule == w.rule })
	switch {
	case w.rule == "":
		return memory.Follow
	case at < 0:
		return memory.Anchor
	case e.Findings[at].Verdict == Skipped && (e.Accepted || len(e.acceptancesOf(w)) > 0):
		return memory.Restart
	case !e.Findings[at].Verdict.Ships():
		return memory.Reject
	}
	return memory.Anchor
}

// An acceptance file accepts some cases, rises or scores, and nothing else. It is in
// force until a recorded run has taken the new level. The memory then holds its
// id, so that it excuses no later break.

// applyAcceptances sets aside the cases that an acceptance still covers, and lists them with its reason.
func (c *comparer) applyAcceptances(known *memory.Memory) {
	if len(c.run.Acceptances) == 0 {
		return
	}
	byID := make(map[string]*Outcome, len(c.run.Cases))
	for i := range c.run.Cases {
		c.run.Cases[i].AcceptedFor = ""
		byID[memory.Key(c.run.Cases[i].ID)] = &c.run.Cases[i]
	}
	spent := known.SpentAcceptances()
	for _, a := range c.run.Acceptances {
		var ids []string
		for _, id := range a.Cases {
			o := byID[memory.Key(id)]
			if o != nil && !slices.Contains(spent[memory.Key(id)], a.ID) && o.Passes < o.Trials-o.Errors {
				o.AcceptedFor = a.Reason
				ids = append(ids, o.ID)
			}
		}
		if len(ids) > 0 {
			c.add(Finding{
				Rule: acceptRule, Subject: "Accepted cases", Verdict: Skipped, Code: codeAccepted, Evidence: fmt.Sprint(len(ids)), Limit: "accepted",
				Message: fmt.Sprintf("Accepted %s (%s): %s", figure.Count(len(ids), "case"), problem.QuoteSome(ids), quoteLong(a.Reason)),
			})
		}
	}
}

// waiveShift lets a series' rule go, if an acceptance still covers it.
func (c *comparer) waiveShift(f *Finding, w watch, known *memory.Memory) {
	for _, a := range c.run.Acceptances {
		if w.isNamedBy(a) && !known.HasSpent(w.Name, a.ID) && f.Verdict != Pass && f.Code == "" {
			f.Verdict, f.Code, f.Limit = Skipped, codeAccepted, "accepted"
			f.Message = fmt.Sprintf("Accepted a %s in %s (%s): %s", w.words().noun, w.label, f.Evidence, quoteLong(a.Reason))
		}
	}
}

func (w watch) isNamedBy(a spec.Acceptance) bool {
	if w.IsScore {
		return slices.Contains(a.Scores, w.score.Name)
	}
	return slices.Contains(a.Rises, w.label)
}

// acceptancesByCase maps the key of a case's id to the acceptances that name it.
func (e *Evaluation) acceptancesByCase() map[string][]string {
	byCase := map[string][]string{}
	for _, a := range e.Acceptances {
		for _, id := range a.Cases {
			byCase[memory.Key(id)] = append(byCase[memory.Key(id)], a.ID)
		}
	}
	return byCase
}

func (e *Evaluation) acceptancesOf(w watch) (ids []string) {
	for _, a := range e.Acceptances {
		if w.isNamedBy(a) {
			ids = append(ids, a.ID)
		}
	}
	return ids
}

// acceptances masks the reasons, which go into reports and the history.
func (s *Scorer) acceptances() []spec.Acceptance {
	masked := slices.Clone(s.spec.Acceptances)
	for i := range masked {
		masked[i].Reason = safetext.Head(masked[i].Reason)
	}
	return masked
}
