package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/report/causes"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// The groups of cases, in the order of a report. The first ones are what this change did.
const (
	brokenGroup = iota
	acceptedGroup
	stillBrokenGroup
	failingGroup
	unansweredGroup
	alreadyFailingGroup
	flakyGroup
	quarantinedGroup
	fixedGroup
	passedInPartGroup
	passingGroup
)

var groupTitles = [...]string{
	"Broken cases", "Accepted cases", "Cases that are still broken", "Failing cases", "Cases with no answer",
	"Already failing", "Flaky cases", "In quarantine", "Fixed cases", "Passed with a phrase missing", "Passing cases",
}

// causesOf names, in JSON, the groups whose cases are sorted by cause.
var causesOf = [len(groupTitles)]string{
	brokenGroup: "broken", stillBrokenGroup: "still_broken", failingGroup: "failing", unansweredGroup: "unanswered",
	alreadyFailingGroup: "already_failing",
}

func groupOf(e *scoring.Evaluation, c *scoring.Outcome, class caseClass) int {
	b := c.Before
	wasFailing := b != nil && !c.Critical && (b.Broken || b.Passes == 0 || class == "" && b.Passes < b.Trials)
	switch {
	case c.Quarantine != nil:
		return quarantinedGroup
	case c.AcceptedFor != "":
		return acceptedGroup
	case c.Passed && class == fixedCase:
		return fixedGroup
	case c.PassedInPart():
		return passedInPartGroup
	case c.Passed:
		return passingGroup
	case isUnanswered(c):
		return unansweredGroup
	case c.Critical && class != brokenCase:
		return failingGroup
	case wasFailing && class == brokenCase:
		return stillBrokenGroup
	case wasFailing:
		return alreadyFailingGroup
	case class == brokenCase:
		return brokenGroup
	case class == flakyCase && (isKnownToFlake(c) || e.Verdict == scoring.Pass):
		return flakyGroup
	}
	return failingGroup
}

func isUnanswered(c *scoring.Outcome) bool {
	return c.Status == scoring.StatusError || c.Status == scoring.StatusMissing
}

// sortedCases has each case of a run in one group.
type sortedCases struct {
	classes map[string]caseClass
	members [len(groupTitles)][]*scoring.Outcome
	causes  [len(groupTitles)][]causes.Group
}

// sortCases puts critical cases first in each group, and then those with something to say.
func sortCases(e *scoring.Evaluation) *sortedCases {
	s := &sortedCases{classes: classesOf(e.Comparison)}
	for i := range e.Cases {
		c := &e.Cases[i]
		at := groupOf(e, c, s.classes[c.ID])
		s.members[at] = append(s.members[at], c)
	}
	for at, cases := range s.members {
		cases = withFirst(cases, func(c *scoring.Outcome) bool { return len(c.Notes) > 0 || s.classes[c.ID] != "" })
		s.members[at] = withFirst(cases, func(c *scoring.Outcome) bool { return c.Critical && !c.Passed })
		if causesOf[at] != "" {
			s.causes[at] = causes.Find(e, s.members[at])
		}
	}
	return s
}

func (s *sortedCases) allCauses() (all []scoring.Cause) {
	for at, found := range s.causes {
		for _, g := range found {
			g.Of = causesOf[at]
			all = append(all, g.Cause)
		}
	}
	return all
}

// hasCause reports whether some of a group's cases share one.
func (s *sortedCases) hasCause(at int) bool {
	return len(s.causes[at]) > 0 && s.causes[at][0].Shares != scoring.SharedNothing
}

// group orders its items as [group.entry] needs them.
func (s *sortedCases) group(at int) group {
	cases := s.members[at]
	g := group{title: groupTitles[at], folded: at > unansweredGroup, isRoutine: at == passingGroup, size: len(cases)}
	g.isNew = at == brokenGroup
	var front, back []*scoring.Outcome
	for _, found := range s.causes[at] {
		if found.Shares == scoring.SharedNothing {
			front = append(front, found.Cases...)
			continue
		}
		g.causes = append(g.causes, cause{found.Cause, startsOf(found.Cases...), at == stillBrokenGroup})
		front, back = append(front, found.Cases[0]), append(back, found.Cases[1:]...)
	}
	if g.causes != nil {
		cases = slices.Concat(front, back)
	}
	g.item = func(i int) item { return caseItem(cases[i], s.classes[cases[i].ID]).datedBy(cases[i]) }
	return g
}

// caseGroups returns the groups that come before the rules, and those that come after.
func caseGroups(e *scoring.Evaluation, cases *sortedCases) (leads, groups []group) {
	for at := range groupTitles {
		groups = append(groups, cases.group(at))
	}
	// Old failures are listed in full only when they are why the gate fails.
	groups[stillBrokenGroup].folded = !failsOn(e, "allowed_regression", "minimum_pass_rate", "max_broken_cases")
	groups[stillBrokenGroup].opensOnPage = true
	if !slices.ContainsFunc(groups, group.isListed) && failsOn(e, "minimum_pass_rate") {
		groups[alreadyFailingGroup].folded = false
	}
	if groups[brokenGroup].isListed() || groups[stillBrokenGroup].isListed() {
		groups[failingGroup].title = "Other failing cases"
	}
	last := unansweredGroup
	if groups[alreadyFailingGroup].isListed() {
		last = alreadyFailingGroup
	}
	return groups[:last+1], groups[last+1:]
}

func (g group) isListed() bool { return g.size > 0 && !g.folded }

// failsOn reports whether a rule with one of the keys fails, for the suite or for a tag.
func failsOn(e *scoring.Evaluation, keys ...string) bool {
	return slices.ContainsFunc(e.Findings, func(f scoring.Finding) bool {
		return f.Verdict == scoring.Fail && slices.Contains(keys, f.Rule[strings.LastIndexByte(f.Rule, '.')+1:])
	})
}

// isKnownToFlake tells a case that was seen to pass and fail from one whose first failure is merely unconfirmed.
func isKnownToFlake(c *scoring.Outcome) bool {
	return c.Passes > 0 || c.Reruns != nil && c.Reruns.Passes > 0 ||
		c.Before != nil && c.Before.Passes < c.Before.Trials
}

// A caseClass is the list of the comparison that names a case, or empty if none does.
type caseClass string

const (
	brokenCase caseClass = "broken"
	fixedCase  caseClass = "fixed"
	flakyCase  caseClass = "flaky"
	newCase    caseClass = "new"
	editedCase caseClass = "checks edited"
)

// classesOf goes by a case's id.
func classesOf(c *scoring.Comparison) map[string]caseClass {
	if c == nil {
		return nil
	}
	classes := map[string]caseClass{}
	for class, ids := range map[caseClass][]string{
		brokenCase: c.Broken, fixedCase: c.Fixed, flakyCase: c.Flaky, newCase: c.New, editedCase: c.Changed,
	} {
		for _, id := range ids {
			classes[id] = class
		}
	}
	return classes
}

// withFirst moves the chosen cases to the front, and otherwise keeps the order.
func withFirst(cases []*scoring.Outcome, chosen func(*scoring.Outcome) bool) []*scoring.Outcome {
	var front, back []*scoring.Outcome
	for _, c := range cases {
		if chosen(c) {
			front = append(front, c)
		} else {
			back = append(back, c)
		}
	}
	return slices.Concat(front, back)
}

func caseItem(c *scoring.Outcome, class caseClass) item {
	it := item{name: c.ID, description: c.Description, status: c.Status, tags: c.Tags, notes: c.Notes, place: c.Place,
		labels: caseLabels(c, class)}
	if c.AcceptedFor != "" {
		it.notes = append([]string{"Accepted: " + strconv.Quote(c.AcceptedFor)}, it.notes...)
	}
	if q := c.Quarantine; q != nil {
		it.notes = append([]string{"In quarantine until " + problem.Quote(q.Until) + ": " + strconv.Quote(q.Reason)},
			it.notes...)
	}
	it.notes = append(slices.Clip(it.notes), replayNotes(c, class)...)
	if b := c.Before; class == brokenCase && b != nil && b.Passes == 1 && b.Trials > 1 {
		it.notes = append(it.notes, "It had passed only once, which may have been luck")
	}
	it.answers = causes.ExampleOf(c)
	it.isExcused = !c.Passed && (c.AcceptedFor != "" || c.Quarantine != nil)
	it.quotes, it.scores = caseQuotes(c), describeScores(c.Scores, c.Before)
	if c.AvgLatencyMS != nil {
		it.seconds = new(*c.AvgLatencyMS / 1000)
	}
	return it
}

func caseLabels(c *scoring.Outcome, class caseClass) []string {
	var labels []string
	if c.Critical {
		labels = append(labels, "critical")
	}
	if isUnanswered(c) {
		labels = append(labels, string(c.Status))
	}
	if c.IsUntouched() {
		labels = append(labels, "replayed")
	}
	if class == "" && 0 < c.Passes && c.Passes < c.Trials {
		class = flakyCase
	}
	if class != "" && class != brokenCase && class != fixedCase { // Those two are their groups' titles.
		labels = append(labels, string(class))
	}
	if hasFailed := c.Passes < c.Trials || c.Before != nil; hasFailed && (c.Reruns != nil || c.Control != nil) {
		return append(labels, describeReruns(c))
	}
	if c.Trials > 1 {
		labels = append(labels, fmt.Sprintf("%d of %d trials passed", c.Passes, c.Trials))
	}
	if c.Before != nil && c.Before.Trials > 1 {
		labels = append(labels, fmt.Sprintf("passed %d of %d before", c.Before.Passes, c.Before.Trials))
	}
	return labels
}

// describeReruns gives all the evidence: "failed 5 of 5 now, passed 10 of 10 before".
func describeReruns(c *scoring.Outcome) string {
	trials, passes := c.Trials-c.Errors, c.Passes
	if c.Reruns != nil {
		trials += c.Reruns.Trials
		passes += c.Reruns.Passes
	}
	text := fmt.Sprintf("failed %d of %d now", trials-passes, trials)
	isControl := c.Before != nil && c.Control != nil && c.Before.Trials == c.Control.Trials &&
		c.Before.Passes == c.Control.Passes
	if c.Before != nil && !isControl {
		text += fmt.Sprintf(", passed %d of %d before", c.Before.Passes, c.Before.Trials)
	}
	if c.Control != nil {
		text += fmt.Sprintf(", the control passed %d of %d", c.Control.Passes, c.Control.Trials)
	}
	return text
}
