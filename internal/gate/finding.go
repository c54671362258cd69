package gate

import (
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// The keys and flags that name the rules.
const (
	baselineRule = "--baseline"
	controlRule  = "--control"
	rerunsRule   = "--max-reruns"
	acceptRule   = "argate accept"
	passRateRule = "global.allowed_regression"
	brokenRule   = "global.max_broken_cases"
)

// A Finding is one rule's verdict, with the fact that it rests on. The other fields are as in [scoring.Finding].
type Finding struct {
	Rule    string
	Verdict scoring.Verdict
	Code    string
	Place   scoring.Place
	Fact    Fact
}

// holdForErrors takes the blame off the change: a failed call says nothing about its quality.
func (f *Finding) holdForErrors() { f.Verdict, f.Code = scoring.Hold, scoring.CodeErrors }

// A Fact is a value of one of the struct types below.
type Fact any

// A Lack is why a rule has nothing to measure.
type Lack int

// The lacks. The zero Lack is none.
const (
	NotInRun Lack = iota + 1
	NotInBaseline
	NoCaseInBaseline
	NoCaseHasTag
	AllSetAside
)

// A Drop is the change in the pass rate of the suite, or of one Tag.
type Drop struct {
	Tag     string
	Allowed float64
	Lack    Lack
	// Rate is as observed on the Compared of the rule's Cases. Both counts are zero for totals.
	Rate                            scoring.Change
	Compared, Cases                 int
	LeavesOutErrors, LeavesOutEdits bool
	AgainstControl                  bool
	// Loss and Gain are the parts of the change that count, and Earlier is the part of Loss
	// that the run found broken. Unanswered is what errors may hide. All are shares.
	Loss, Gain, Earlier, Unanswered float64
	// AlreadyLost is how much of Rate.Before the open breaks had cost before this run, on Branch if that is another.
	AlreadyLost float64
	Branch      string
	// Test is nil where the plain limit applies.
	Test *Test
}

// Net is the loss that is held to the limit.
func (d Drop) Net() float64 { return d.Loss - d.Gain }

// HasFallen reports whether the observed rate is down by more than is allowed.
func (d Drop) HasFallen() bool { return hasFallen(d.Rate.Before, d.Rate.After, d.Allowed) }

func hasFallen(before, after, allowed float64) bool {
	return figure.IsWorse(-1, after, before, allowed)
}

// A Shift is the change in the mean of a series.
type Shift struct {
	Measure
	Lack   Lack
	Mean   scoring.Change
	IsOver bool
	// Test is nil where the size of the change alone decides.
	Test *Test
	// For a score: the cases that moved most, and those that lost it if they are too many.
	Worst []scoring.CaseChange
	Lost  *LostCases
	// AcceptedFor is the reason of the acceptance file that waives the limit.
	AcceptedFor string
}

// BrokenCases names those that broke Now and in an Earlier run.
type BrokenCases struct {
	Now, Earlier []string
	// Unanswered is set if those could take the count over Limit, which may be nil.
	Unanswered []string
	Limit      *int
	Lack       Lack
}

// LostCases are missing, out of a Total. Limit is the share that may be, and zero if all are of another suite.
type LostCases struct {
	IDs   []string
	Total int
	Limit float64
}

// Cases are some that a person should look at.
type Cases struct {
	Kind CaseKind
	IDs  []string
}

// A CaseKind says why.
type CaseKind int

// The kinds.
const (
	Removed           CaseKind = iota
	Unanswered                 // They used to pass, or nothing is known of them.
	Replaced                   // A check was removed or replaced.
	ReplacedWithJudge          // The same, and the judge changed.
	FailingEdits               // Only checks with no record fail.
	NewAndFailing
	FailedByBoth // The control fails them too, and no history shows that they ever passed.
)

// An Acceptance is a file that sets some failing cases aside.
type Acceptance struct {
	IDs          []string
	Reason       string
	IsNeverSpent bool
}

// ControlIsWorse says that the control has fallen below the history too. Both fail the Shared cases.
type ControlIsWorse struct {
	Name   string
	Shared []string
}

// Undecided are the cases that were in doubt when the calls ended. Settling them has Needed more.
type Undecided struct {
	IDs    []string
	Needed int
	Calls  scoring.Calls
}

// FirstRun says that the history has nothing to compare with.
type FirstRun struct{}

// These are remarks, unless a finding has them.
type (
	// NotApplied is a rule that needs a baseline.
	NotApplied struct {
		Rule       string
		HasControl bool
	}
	// JudgedOnTotals is a rule that could make no allowance for noise.
	JudgedOnTotals struct{ Rule string }
	// NotAccepted is a run that --accept could not make the level, or only in part.
	NotAccepted struct{ IsPartly bool }
	// ControlFails is a control that passed too few of the target's steadiest cases to excuse any.
	ControlFails struct {
		Name          string
		Passed, Asked int
	}
	// RepeatedReruns says that reruns only repeated their first trials, and were not counted.
	RepeatedReruns struct{}
)
