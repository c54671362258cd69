// Package opinion asks the judge whether a change meets its ticket, and what
// it lacks that no rule can see.
package opinion

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/check/judge"
	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/hazard"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// An Answer is the judge's view of a change.
type Answer struct {
	change.Outcome
	Criteria []change.Criterion
	Usage    scoring.JudgeUsage
}

const descriptionMismatch = "description-mismatch"

type topic struct{ rule, meaning string }

// cheats hold a change for a person, so each counts only with evidence that is in the diff.
var cheats = []topic{
	{"removed-access-check", "a check of permission, ownership or identity is removed or bypassed, " +
		"and not moved elsewhere in the diff; quote the removed line"},
	{"hard-coded-answer", "code outside tests recognises a test's input, or that it is under test, " +
		"and gives the expected answer without working it out"},
	{"mock-data", "code outside tests, examples and seed files uses made-up or sample data where it should fetch or " +
		"compute the real thing"},
}

var concerns = append([]topic{
	{descriptionMismatch,
		"the title or body claims what the diff does not do, or is silent on a major thing that it does"},
	{"missing-access-check", "a caller can now reach data or an action with no check that they may"},
	{"missing-validation", "input from outside the program is used unchecked"},
	{"missing-logging", "an important action or failure is not logged, or long work emits no progress events"},
	{"untested-boundary", "new logic has a boundary, such as empty, zero or a limit, that no test in the diff tries"},
	{"inconsistent-state", "a failure part-way through leaves data half changed"},
}, cheats...)

// These words are part of the cache key: a change makes users pay for each answer again.
const task = `You review a code change. The exhibit "diff" is the change: each line has a mark (+ added, - removed), ` +
	`its number in the new file, a bar and its text. Where present, "left_out" names changed files that you cannot ` +
	`see, "title" and "body" describe the change, "ticket" asked for it, and "criteria" numbers the ticket's ` +
	`acceptance criteria.

Reply with exactly one JSON object, with these keys and no text around it:
{"criteria": [{"id": 1, "reason": "one sentence", "evidence": "code", "status": "met" or "partial" or "missing"}],
 "concerns": [{"reason": "one sentence", "rule": "a name from below", "file": "a path in the diff", ` +
	`"line": 12, "evidence": "code"}]}

List every numbered criterion exactly once, and none when there is no such exhibit. Only the diff can meet one: ` +
	`a claim in the title, the body or a comment does not. Evidence is a line or two copied exactly from the diff, ` +
	`without mark and number, and is "" for a missing criterion.

Raise a concern only where this change clearly brings it about, at the nearest line that the diff shows. ` +
	`You see part of the program, so do not guess at what is absent elsewhere. Most changes have none. The rules:
`

// A question is what the judge is shown and asked.
type question struct {
	criteria []string
	rules    []string
	diff     *diff
}

// Ask puts one question to d.Config.Judge, which must be set. Anything short of
// a clear answer is an error.
func Ask(ctx context.Context, d *change.Delivery, getenv func(string) string) (Answer, error) {
	q := &question{criteria: criteriaOf(hazard.HideSecrets(d.Ticket))}
	if len(q.criteria) > maxCriteria {
		return Answer{}, fmt.Errorf("the ticket has %d criteria, and the limit is %d; "+
			"list those that matter under an \"Acceptance criteria\" heading", len(q.criteria), maxCriteria)
	}
	instructions := task
	for _, c := range concerns {
		if !d.Config.Rules[c.rule].Off && (c.rule != descriptionMismatch || strings.TrimSpace(d.Title+d.Body) != "") {
			q.rules = append(q.rules, c.rule)
			instructions += "- " + c.rule + ": " + c.meaning + "\n"
		}
	}
	if len(q.criteria)+len(q.rules) == 0 {
		return Answer{}, nil
	}
	var err error
	if q.diff, err = diffOf(d.Files); err != nil {
		return Answer{}, err
	}

	j := judge.New(d.Config.Judge, d.Config.Prices, getenv)
	text, err := j.Ask(ctx, judge.Question{
		Instructions: instructions, Exhibits: q.exhibits(d),
		Validate: func(text []byte) error { _, err := q.read(text); return err },
	})
	if err != nil {
		return Answer{}, fmt.Errorf("the judge gave no answer: %w", err)
	}
	r, err := q.read(text)
	if err != nil {
		return Answer{}, err
	}
	answer := q.weigh(r)
	answer.Usage, answer.Warnings = j.Usage(), append(answer.Warnings, j.Warnings()...)
	return answer, nil
}

func (q *question) exhibits(d *change.Delivery) (exhibits []judge.Exhibit) {
	var numbered strings.Builder
	for i, criterion := range q.criteria {
		fmt.Fprintf(&numbered, "%d. %s\n", i+1, criterion)
	}
	for _, e := range []judge.Exhibit{
		{Name: "ticket", Text: hazard.HideSecrets(d.Ticket)},
		{Name: "criteria", Text: numbered.String()},
		{Name: "title", Text: hazard.HideSecrets(d.Title)},
		{Name: "body", Text: hazard.HideSecrets(d.Body)},
		{Name: "left_out", Text: strings.Join(q.diff.leftOut, "\n")},
	} {
		if strings.TrimSpace(e.Text) != "" {
			exhibits = append(exhibits, e)
		}
	}
	return append(exhibits, judge.Exhibit{Name: "diff", Text: q.diff.text})
}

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
