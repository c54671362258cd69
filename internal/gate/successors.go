package gate

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/check/checkid"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// findSuccessors notes in the run which of its new checks keep an old record: those that only
// moved, and those that the last passing answer meets. That takes the spec, which a
// stored run lacks, so such a run keeps the successors that it was recorded with.
//
// In a suite that flakes, one answer says too little of a check that replaces none.
func (g *gate) findSuccessors() {
	showsFlake := g.memory.ShowsFlake()
	untried := map[string]*pairedCase{}
	for _, c := range g.cases {
		if c.known == nil || c.Spec == nil {
			continue
		}
		now := checkid.Parse(c.Checks).All
		latest, ever := c.known.checks()
		if c.Successors = ""; latest == nil || slices.Equal(now, latest) {
			continue
		}
		added, removed := now.Without(ever), latest.Without(now)
		moved := checkid.Conditions{Case: c.Spec, JudgeHash: g.run.JudgeHash}.Moved(removed, added)
		c.Successors = moved.String()
		isTelling := len(moved) < len(removed) || !showsFlake
		if len(moved) < len(added) && isTelling && c.known.AnswerPassed && len(c.Spec.Turns) == 0 {
			untried[spec.Key(c.known.ID)] = c
		}
	}
	for key, answer := range g.lastAnswers(untried) {
		c := untried[key]
		successors := checkid.ParseSuccessors(c.Successors)
		_, ever := c.known.checks()
		for _, id := range metBy(answer, c.Spec).Without(ever) {
			if !slices.ContainsFunc(successors, func(s checkid.Successor) bool { return s.Check == id }) {
				successors = append(successors, checkid.Successor{Of: checkid.OwnVerdict, Check: id})
			}
		}
		c.Successors = successors.String()
	}
}

// lastAnswers returns the last passing answers of some cases, where they are kept whole.
func (g *gate) lastAnswers(cases map[string]*pairedCase) map[string]string {
	answers := map[string]string{}
	for key, c := range cases {
		if excerpt := c.known.Answer; excerpt != "" && !strings.Contains(excerpt, "…") {
			answers[key] = excerpt
		}
	}
	if len(cases) == 0 || g.reference.Answers == nil {
		return answers
	}
	for id, whole := range g.reference.Answers {
		if cases[spec.Key(id)] != nil && whole.Response != nil {
			answers[spec.Key(id)] = *whole.Response
		}
	}
	return answers
}

// metBy returns the phrases and checks of text that an answer meets, if it passes them as a case.
func metBy(answer string, c *spec.Case) checkid.Set {
	s := spec.Default()
	s.Cases = []spec.Case{{
		ID: c.ID, ExpectedAll: c.ExpectedAll, ExpectedAny: c.ExpectedAny, Forbidden: c.Forbidden,
		WholeWords: c.WholeWords, MinScore: c.MinScore,
		Checks: without(c.Checks, func(k spec.Check) bool {
			return k.Test == nil || k.Reads != check.Text
		}),
	}}
	scorer := scoring.NewScorer(s, scoring.Options{})
	scorer.Add(scoring.Result{ID: c.ID, Response: &answer})
	run, err := scorer.Score()
	if err != nil || !run.Cases[0].Passed {
		return nil
	}
	results := checkid.Parse(run.Cases[0].Checks)
	// One of several alternatives is enough, so the others stand with it.
	var alternatives []checkid.ID
	for _, phrase := range c.ExpectedAny {
		alternatives = append(alternatives, checkid.OfPhrase(checkid.ExpectedAny, phrase, false))
	}
	return results.All.Without(results.Tolerated.Without(checkid.SetOf(alternatives)))
}
