// Package check reads and applies the entries of a case's checks list.
package check

import (
	"time"

	"github.com/argate/argate/internal/input/program"
)

// A Part is the part of a [Reply] that a check reads.
type Part int

// The parts of a reply.
const (
	Text Part = iota
	ToolCalls
	Scores
	// Whole is for a command, which decides for itself what it needs.
	Whole
)

// A Check is one condition on a trial. It has one of Test, Command, Rubric and Similar.
type Check struct {
	// Kind is the check's key, such as "regex".
	Kind string
	// Settings is a stable text that changes whenever the condition does.
	Settings string
	Reads    Part

	// Test returns "" when the reply meets the condition, and otherwise a
	// sentence with what was expected and what was found. It has no effects and
	// is safe for concurrent use.
	Test func(*Reply) string

	// LimitedScore names the score that Test holds to a minimum, if any.
	LimitedScore string

	// Command is a shell line, which may run for Timeout.
	Command string
	Timeout time.Duration
	// Worker, if set, is asked instead, and Command only names it.
	Worker *program.Worker

	// Rubric is what a judge is asked, in plain words.
	Rubric string
	// RubricName is set when the Rubric is one of argate's own.
	RubricName string
	// SeesContext and SeesReference show the judge the result's context and the
	// case's reference. Without them the check cannot pass.
	SeesContext, SeesReference bool

	// Similar is a text whose embedding must have a cosine similarity of at
	// least MinSimilarity with the answer's.
	Similar       string
	MinSimilarity float64

	// ScoreName names the score that a Rubric or Similar gives, if it gives one.
	ScoreName string
}
