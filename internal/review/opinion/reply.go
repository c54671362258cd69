package opinion

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/hazard"
	"github.com/argate/argate/internal/text/problem"
)

const (
	met     = "met"
	partial = "partial"
	missing = "missing"
)

type (
	reply struct {
		Criteria []ruling  `json:"criteria"`
		Concerns []concern `json:"concerns"`
	}
	ruling struct {
		ID       int    `json:"id"`
		Reason   string `json:"reason"`
		Evidence string `json:"evidence"`
		Status   string `json:"status"`
	}
	concern struct {
		Reason   string `json:"reason"`
		Rule     string `json:"rule"`
		File     string `json:"file"`
		Line     int    `json:"line"`
		Evidence string `json:"evidence"`
	}
)

// read returns a reply that answers all that was asked and nothing else, with
// its criteria in the ticket's order.
func (q *question) read(text []byte) (r reply, err error) {
	if err := json.Unmarshal(text, &r, json.RejectUnknownMembers(true)); err != nil || r.Criteria == nil ||
		r.Concerns == nil {
		return r, errors.New("it must have the lists criteria and concerns, " +
			"with the keys that were asked for and no other")
	}
	if len(r.Criteria) != len(q.criteria) {
		return r, fmt.Errorf("it must rule on %d criteria, not %d", len(q.criteria), len(r.Criteria))
	}
	slices.SortFunc(r.Criteria, func(a, b ruling) int { return a.ID - b.ID })
	for i, c := range r.Criteria {
		if c.ID != i+1 {
			return r, fmt.Errorf("it must rule once on each criterion from 1 to %d", len(q.criteria))
		}
		if c.Status != met && c.Status != partial && c.Status != missing || c.Reason == "" {
			return r, fmt.Errorf("criterion %d needs a reason, and a status of met, partial or missing", c.ID)
		}
	}
	for _, c := range r.Concerns {
		if !slices.Contains(q.rules, c.Rule) {
			return r, fmt.Errorf("it raises %s, which was not asked about", problem.Quote(c.Rule))
		}
		if c.Reason == "" || c.File == "" || c.Evidence == "" {
			return r, errors.New("each concern needs a reason, a file, a line and evidence")
		}
	}
	return r, nil
}

// weigh holds a reply against the diff.
func (q *question) weigh(r reply) (a Answer) {
	if len(q.criteria) > 0 {
		a.Measured = []string{"criterion-" + missing, "criterion-" + partial}
	}
	a.Measured = append(a.Measured, q.rules...)
	if len(q.diff.tooLarge) > 0 {
		a.Warnings = append(a.Warnings, fmt.Sprintf("the judge is shown at most %d KiB of diff, and did not see %s",
			maxDiff>>10, problem.QuoteSome(q.diff.tooLarge)))
	}
	for i, c := range r.Criteria {
		a.addCriterion(q.criteria[i], c, q.diff.holds(c.Evidence))
	}
	for _, c := range r.Concerns {
		shown, changed := q.diff.shown[c.File]
		if !changed || len(shown) > 0 && !shown[c.Line] {
			a.Warnings = append(a.Warnings, fmt.Sprintf("the judge's %s at %s line %d is outside the change, "+
				"and is left out", c.Rule, problem.Quote(c.File), c.Line))
			continue
		}
		if slices.ContainsFunc(cheats, func(t topic) bool { return t.rule == c.Rule }) && !q.diff.holds(c.Evidence) {
			a.Warnings = append(a.Warnings, fmt.Sprintf("the judge's %s in %s has no evidence that is in the diff, "+
				"and is left out", c.Rule, problem.Quote(c.File)))
			continue
		}
		if len(shown) == 0 { // It is deleted, renamed or not text.
			c.Line = 0
		}
		a.Hits = append(a.Hits, change.Hit{
			Rule: c.Rule, File: c.File, Line: c.Line, Evidence: c.Evidence,
			Message: fmt.Sprintf("The judge says %q; check it, and fix it if so",
				hazard.ExcerptWithoutSecrets(c.Reason)),
		})
	}
	return a
}

func (a *Answer) addCriterion(text string, c ruling, inDiff bool) {
	why := fmt.Sprintf("the judge says %q", hazard.ExcerptWithoutSecrets(c.Reason))
	if c.Status == met && !inDiff {
		c.Status, why = partial, "the judge called it met, with no evidence that is in the diff"
	}
	if !inDiff {
		c.Evidence = ""
	}
	a.Criteria = append(a.Criteria,
		change.Criterion{Text: text, Status: c.Status, Evidence: hazard.ExcerptWithoutSecrets(c.Evidence)})
	if c.Status == met {
		return
	}
	state := "not met"
	if c.Status == partial {
		state = "only partly met"
	}
	a.Hits = append(a.Hits, change.Hit{
		Rule: "criterion-" + c.Status, Evidence: c.Evidence,
		Message: fmt.Sprintf("The criterion %q is %s (%s); meet it, or have a person decide",
			hazard.ExcerptWithoutSecrets(text), state, why),
	})
}
