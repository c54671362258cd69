// Package causes groups cases that did not pass by what they have in common. It
// uses no model, and the same cases always give the same groups. Start with [Find].
package causes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// fewestAlike is how many answers must be alike before that says more than a failed check does.
const fewestAlike = 3

// A Group is a cause with its cases, in the order in which they were given.
type Group struct {
	scoring.Cause
	Cases []*scoring.Outcome
}

// A sorter hands out cases, which it knows by their indices, to groups.
type sorter struct {
	run     *scoring.Evaluation
	cases   []*scoring.Outcome
	keys    map[scoring.Trait]keyer
	isTaken []bool
	groups  []Group
}

// Find puts each of some cases of a run in one group, largest group first. Those
// that share nothing with another come last, as a group with [scoring.SharedNothing].
func Find(e *scoring.Evaluation, cases []*scoring.Outcome) []Group {
	if len(cases) == 0 {
		return nil
	}
	s := sorter{run: e, cases: cases, isTaken: make([]bool, len(cases)), keys: map[scoring.Trait]keyer{
		scoring.SharedError:   errorKeys(e, cases),
		scoring.SharedAnswer:  answerKeys(cases),
		scoring.SharedCheck:   func(i int) []string { return checkKeys(cases[i]) },
		scoring.SharedRequest: func(i int) []string { return requestKeys(cases[i]) },
		scoring.SharedTag:     tagKeys(e, cases),
		scoring.SharedNothing: func(int) []string { return []string{""} },
	}}
	s.gather(scoring.SharedError, 2)
	s.gather(scoring.SharedAnswer, fewestAlike)
	s.gather(scoring.SharedCheck, 2)
	s.gather(scoring.SharedAnswer, 2)
	s.gather(scoring.SharedRequest, 2)
	s.gather(scoring.SharedTag, 2)
	slices.SortStableFunc(s.groups, func(a, b Group) int { return cmp.Compare(s.weight(b), s.weight(a)) })
	s.gather(scoring.SharedNothing, 1)
	return s.groups
}

// gather makes a group for each key that enough of the remaining cases have, commonest key first.
func (s *sorter) gather(trait scoring.Trait, fewest int) {
	var keys []string
	holders := map[string][]int{}
	for i := range s.cases {
		if s.isTaken[i] {
			continue
		}
		for _, key := range s.keys[trait](i) {
			held := holders[key]
			if held == nil {
				keys = append(keys, key)
			}
			if held == nil || held[len(held)-1] != i {
				holders[key] = append(held, i)
			}
		}
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return len(holders[key]) < fewest })
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(len(holders[b]), len(holders[a])) })
	for _, key := range keys {
		if members := slices.DeleteFunc(holders[key],
			func(i int) bool { return s.isTaken[i] }); len(members) >= fewest {
			s.take(trait, members)
		}
	}
}

func (s *sorter) take(trait scoring.Trait, members []int) {
	g := Group{Cause: scoring.Cause{
		Shares: trait, Message: s.describe(trait, members), Count: len(members),
		Example: ExampleOf(s.cases[members[0]]),
	}}
	for _, i := range members {
		s.isTaken[i] = true
		g.Cases, g.CaseIDs = append(g.Cases, s.cases[i]), append(g.CaseIDs, s.cases[i].ID)
	}
	s.groups = append(s.groups, g)
}

// ExampleOf sets a case's answer beside the last that passed.
func ExampleOf(c *scoring.Outcome) scoring.Example {
	return scoring.Example{ID: c.ID, Before: lastPassing(c), Now: c.Excerpt}
}

// describe says all that the members have in common.
func (s *sorter) describe(trait scoring.Trait, members []int) string {
	count := figure.Count(len(members), "case")
	if trait == scoring.SharedNothing {
		return count + " with nothing in common with another"
	}
	var shared []string
	if trait == scoring.SharedAnswer {
		shared = append(shared, s.describeAnswers(members))
	}
	if tag, ok := s.wholeTag(members); ok {
		shared = append(shared, "are all those with the tag "+problem.Quote(tag))
	} else if tag, ok := s.common(scoring.SharedTag, members); ok {
		shared = append(shared, "have the tag "+problem.Quote(tag))
	}
	if change, ok := s.common(scoring.SharedRequest, members); ok {
		where, _, _ := strings.Cut(change, "\n")
		shared = append(shared, "send the model the same change at "+problem.Quote(where))
	}
	if cause, ok := s.common(scoring.SharedError, members); ok {
		shared = append(shared, "got no answer. "+cause)
	} else if check, ok := s.common(scoring.SharedCheck, members); ok {
		shared = append(shared, "fail the same check: "+check)
	} else if checks := s.keys[scoring.SharedCheck](members[0]); trait == scoring.SharedAnswer && len(checks) > 0 {
		shared = append(shared, "fail checks such as: "+checks[0])
	}
	last := len(shared) - 1
	if last == 0 {
		return count + " " + shared[0]
	}
	return count + " " + strings.Join(shared[:last], ", ") + " and " + shared[last]
}

// wholeTag returns a tag that the members have, and no other case of the run.
func (s *sorter) wholeTag(members []int) (string, bool) {
	for _, tag := range s.run.Summary.TagSummaries {
		lacksIt := func(i int) bool { return !slices.Contains(s.cases[i].Tags, tag.Tag) }
		if tag.TotalCases == len(members) && tag.TotalCases < len(s.run.Cases) &&
			!slices.ContainsFunc(members, lacksIt) {
			return tag.Tag, true
		}
	}
	return "", false
}

// weight puts large groups first, but the calls that were never made after what stopped them.
func (s *sorter) weight(g Group) int {
	isNotCalled := func(e scoring.ErrorGroup) bool { return !e.WasCalled() && strings.HasSuffix(g.Message, e.Cause) }
	if slices.ContainsFunc(s.run.Errors, isNotCalled) {
		return 0
	}
	return g.Count
}

func (s *sorter) describeAnswers(members []int) string {
	first := s.cases[members[0]].Excerpt
	switch {
	case slices.ContainsFunc(members, func(i int) bool { return s.cases[i].Excerpt != first }):
		return "give nearly the same answer"
	case first == "":
		return "give an empty answer"
	}
	return "give the same answer"
}

// common returns the first key of a trait that every member has.
func (s *sorter) common(trait scoring.Trait, members []int) (string, bool) {
	keys := slices.Clone(s.keys[trait](members[0]))
	for _, i := range members[1:] {
		if len(keys) == 0 {
			break
		}
		own := s.keys[trait](i)
		keys = slices.DeleteFunc(keys, func(key string) bool { return !slices.Contains(own, key) })
	}
	if len(keys) == 0 {
		return "", false
	}
	return keys[0], true
}
