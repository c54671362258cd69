// Package memory holds what a suite's runs have shown about each case, and the
// one rule for whether a case is steady, flaky, broken or fixed.
//
// Start with [Memory.Compare], which sets a run beside the memory, and
// [Memory.Learn], which adds the run to it. Both go by the same rule, so what a
// report calls broken is what the history keeps apart. The package reads no
// files: package history stores a Memory, and package scoring gates on it.
// docs/reference/statistics.md explains the method.
package memory

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/argate/argate/internal/stats"
)

// Runs is how many runs a case remembers, unless [Memory.Window] says otherwise.
const Runs = 30

// ScorePrefix starts the name of a score's series.
const ScorePrefix = "scores."

// A Tally counts trials and passes.
type Tally = stats.Tally

// A Memory is all that a suite's earlier runs say about the next. The zero
// Memory knows nothing.
type Memory struct {
	// Runs counts the runs that were learned.
	Runs int `json:"runs"`
	// Judge identifies the judge of the latest run that had one.
	Judge string `json:"judge,omitzero"`
	// Frozen says that the suite has got worse as a whole, beyond its broken
	// cases. No case's level moves until that ends or is accepted.
	Frozen bool      `json:"frozen,omitzero"`
	Series []*Series `json:"series,omitempty"`
	Cases  []*Case   `json:"cases,omitempty"`

	// Window is how many runs make up a level. Zero means [Runs].
	Window int `json:"-"`
}

// A Case is the memory of one case.
type Case struct {
	ID   string   `json:"id"`
	Hash string   `json:"checks_hash,omitzero"`
	Tags []string `json:"tags,omitempty"`
	// Absent counts the runs since the case was removed. It is remembered for a
	// while, so that removing and restoring it does not hide a break.
	Absent int `json:"absent,omitzero"`
	// Tracks has one entry for the case's first checks, and one for each edit since.
	Tracks []Track `json:"tracks"`
	Means  []Mean  `json:"means,omitempty"`
	// Spent are the acceptances that the case has taken.
	Spent []string `json:"spent,omitempty"`
	// Answer is the latest answer that passed, or the latest of all if none has.
	Answer       string `json:"answer,omitzero"`
	AnswerPassed bool   `json:"answer_passed,omitzero"`
}

// An Observation is one case in one run.
type Observation struct {
	ID, Hash string
	Tags     []string
	// Tally counts only the trials that were answered.
	Tally Tally
	// Checks is the zero value in a run that did not record them.
	Checks CheckResults
	Values []Value
	// HadErrors says that some trials had no answer.
	HadErrors bool
	// Answer is that of the worst trial.
	Answer string
	// Acceptances name the case. One that it has not spent makes this run its level.
	Acceptances []string
	// Critical says that one failure fails the gate, so that a pass is not worth a rerun.
	Critical bool
	// Reruns and Control were made because of how the case did, so they are never learned.
	Reruns, Control Further
}

// Further trials are evidence about one run only.
type Further struct {
	Tally
	Checks CheckResults
	Answer string
}

// OfControl returns the case as the control answered it.
func (o *Observation) OfControl() Observation {
	checks := o.Control.Checks
	checks.All = o.Checks.All
	return Observation{ID: o.ID, Hash: o.Hash, Tally: o.Control.Tally, Checks: checks}
}

// A Standing says how a case is doing.
type Standing string

// The standings.
const (
	Steady  Standing = "steady"  // It always passes.
	Flaky   Standing = "flaky"   // It passes and fails, and chance explains that.
	Failing Standing = "failing" // It has never passed, or its break was accepted.
	Broken  Standing = "broken"  // It fails more than chance explains.
	Fixed   Standing = "fixed"   // It passes, after failing or being broken.
	Removed Standing = "removed" // The latest run lacks it.
	Unknown Standing = "unknown" // One side has no answer to compare.
)

// byPrecedence orders the standings of tracks: a case takes the first that it has.
var byPrecedence = []Standing{Broken, Failing, Flaky, Fixed, Steady, Unknown}

func worse(a, b Standing) Standing {
	return byPrecedence[min(slices.Index(byPrecedence, a), slices.Index(byPrecedence, b))]
}

// Standing says how the case has done up to the latest run that was learned.
func (c *Case) Standing() Standing {
	if c.Absent > 0 {
		return Removed
	}
	standing := Unknown
	for i := range c.Tracks {
		standing = worse(standing, c.Tracks[i].standing())
	}
	return standing
}

// Flips counts the runs of the case's level whose trials disagree, and the
// changes between passing and failing from one of the other runs to the next.
func (c *Case) Flips() (flips int) {
	for _, t := range c.Tracks {
		unanimous := slices.DeleteFunc(slices.Clone(t.Level), Tally.IsMixed)
		flips += len(t.Level) - len(unanimous)
		for i := 1; i < len(unanimous); i++ {
			if unanimous[i].Share() != unanimous[i-1].Share() {
				flips++
			}
		}
	}
	return flips
}

// Level returns the trials that the case is held to, and its share of passes.
// After an edit, the trials are those of the checks that fail most.
func (m *Memory) Level(c *Case) (trials Tally, share float64) {
	share = 1
	for i := range c.Tracks {
		level := m.level(&c.Tracks[i]).sum()
		if level.Trials == 0 {
			continue
		}
		share *= level.Share()
		if trials.Trials == 0 || level.Share() < trials.Share() {
			trials = level
		}
	}
	if trials.Trials == 0 {
		return trials, 0
	}
	return trials, share
}

func (m *Memory) level(t *Track) Tallies {
	if m.Window > 0 {
		return last(t.Level, m.Window)
	}
	return t.Level
}

// Validate refuses a memory that was damaged in a way that JSON allows.
func (m *Memory) Validate() error {
	if slices.Contains(m.Cases, nil) || slices.Contains(m.Series, nil) {
		return errors.New("its memory has an empty entry")
	}
	for _, c := range m.Cases {
		if slices.ContainsFunc(c.Means, func(mean Mean) bool {
			return mean.Runs < 1 || mean.Value < 0 && !strings.HasPrefix(mean.Name, ScorePrefix)
		}) {
			return errors.New("its memory has a mean that cannot be")
		}
	}
	return nil
}

// Key makes ids that look the same compare equal.
func Key(id string) string { return norm.NFC.String(id) }

func last[S ~[]E, E any](list S, most int) S { return list[max(0, len(list)-most):] }
