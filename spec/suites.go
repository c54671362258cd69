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
