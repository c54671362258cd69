// Package calibrate holds verdicts, a judge's or any others, against a person's
// labels. [WriteSample] picks the answers to label, [ReadLabels] reads them back,
// and [Measure] gives the [Calibration] that package report writes. Package
// evaluate gathers the answers and gives them their verdicts.
package calibrate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// An Answer is one trial of a case, which is what a person labels.
type Answer struct {
	scoring.Result
	// Verdict is nil until the answer is scored, and after that if it has none.
	Verdict *scoring.Outcome
	label   *label
}

// A Case is one system's answers to one question, in the order of the results.
type Case struct {
	// Spec is nil if the spec lists no cases.
	Spec    *spec.Case
	Answers []*Answer
}

// A Suite is the answers of one system.
type Suite struct {
	// Variant is the system that was asked for, if any.
	Variant  string
	Cases    []*Case
	Warnings []string
	byID     map[string]*Case
}

// Add takes the next result, of the case c. It refuses a second system's.
func (s *Suite) Add(r scoring.Result, c *spec.Case) error {
	if s.byID == nil {
		s.byID = map[string]*Case{}
	}
	key := spec.Key(r.ID)
	if s.byID[key] == nil {
		s.byID[key] = &Case{Spec: c}
		s.Cases = append(s.Cases, s.byID[key])
	}
	known := s.byID[key]
	if other := known.variant(); other != "" && r.Variant != "" && other != r.Variant {
		return fmt.Errorf("the variants %s and %s both answer %s, and a pass rate is one system's; "+
			"pick one with --target",
			problem.Quote(other), problem.Quote(r.Variant), problem.Quote(r.ID))
	}
	known.Answers = append(known.Answers, &Answer{Result: r})
	return nil
}

func (c *Case) id() string { return c.Answers[0].ID }

func (c *Case) variant() string {
	for _, a := range c.Answers {
		if a.Variant != "" {
			return a.Variant
		}
	}
	return ""
}

// trials numbers the answers as the results do or, if that does not tell them apart, from 1.
func (c *Case) trials() []int {
	var recorded, counted []int
	isTaken := map[int]bool{}
	for i, a := range c.Answers {
		counted = append(counted, i+1)
		if a.Trial != nil && !isTaken[*a.Trial] {
			recorded, isTaken[*a.Trial] = append(recorded, *a.Trial), true
		}
	}
	if len(recorded) == len(counted) {
		return recorded
	}
	return counted
}

func (c *Case) input(a *Answer) string {
	if c.Spec == nil {
		return a.Input
	}
	return cmp.Or(string(c.Spec.FilledInput().JSON), c.Spec.Asked(), a.Input)
}

// text is all that the system said and did.
func (a *Answer) text() string {
	var lines []string
	addCalls := func(calls []scoring.ToolCall) {
		for _, call := range calls {
			lines = append(lines, fmt.Sprintf("calls %s %s", call.Name, call.Arguments))
		}
	}
	lastSaid := ""
	for _, m := range a.Messages {
		if m.Content != "" {
			lines, lastSaid = append(lines, m.Role+": "+m.Content), m.Content
		}
		addCalls(m.ToolCalls)
	}
	if len(a.Messages) == 0 {
		addCalls(a.ToolCalls)
	}
	if a.Response != nil && *a.Response != lastSaid {
		lines = append(lines, *a.Response)
	}
	return strings.Join(lines, "\n")
}
