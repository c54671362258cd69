package spec

import (
	"slices"
	"time"
)

// The types of Endpoint that are a team's own test runner, which makes the calls itself.
const (
	SuiteEndpoint     = "suite"
	PytestEndpoint    = "pytest"
	PromptfooEndpoint = "promptfoo"
	VitestEndpoint    = "vitest"
	GoEndpoint        = "go"
)

var suiteTypes = []string{SuiteEndpoint, PytestEndpoint, PromptfooEndpoint, VitestEndpoint, GoEndpoint}

// suiteTimeout is the default limit on one start of a runner.
const suiteTimeout = time.Hour

// IsSuite reports whether the endpoint is a test runner, which answers many cases at once.
func (e *Endpoint) IsSuite() bool { return slices.Contains(suiteTypes, e.Type) }

// ListsAllCases reports whether the spec's Cases are all that there are. If it lists none, or its target
// is a test runner, every id in the results is a case, and one that is listed only has settings of its own.
func (s *Spec) ListsAllCases() bool {
	if s.Target != nil {
		return len(s.Cases) > 0 && !s.Target.IsSuite()
	}
	return len(s.Cases) > 0 && !slices.ContainsFunc(s.Targets, (*Endpoint).IsSuite)
}

// UnlistedCase returns the case of a result whose id is not among the spec's Cases.
func (s *Spec) UnlistedCase(id string, tags []string) Case {
	c := s.Defaults
	c.ID, c.Tags = id, slices.Concat(c.Tags, tags)
	return c
}

// CaseIDs returns those of the spec's own Cases.
func (s *Spec) CaseIDs() []string {
	ids := make([]string, len(s.Cases))
	for i := range s.Cases {
		ids[i] = s.Cases[i].ID
	}
	return ids
}
