package latest

import (
	"slices"
	"time"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// skippedMemory is how long a failure outlasts runs that lack its case. A skipped test looks like a deleted one.
const skippedMemory = 7 * 24 * time.Hour

// A Run gathers the answers of one run of a spec's Target. It belongs to one goroutine.
type Run struct {
	Time  time.Time
	spec  *spec.Spec
	cases []Case
	// place gives each case's index in cases, and wasCalled is false for one that the run never reached.
	place      map[string]int
	wasCalled  map[string]bool
	isSelected map[string]bool
}

// NewRun starts to gather the answers of some cases of a spec. Unless it lists all, any case's are taken.
func NewRun(s *spec.Spec, selected []*spec.Case) *Run {
	r := &Run{Time: time.Now().UTC(), spec: s, place: map[string]int{}}
	r.isSelected, r.wasCalled = map[string]bool{}, map[string]bool{}
	for _, c := range selected {
		r.isSelected[spec.Key(c.ID)] = true
	}
	return r
}

// Add takes a result, and the line that stands for it in a results file.
func (r *Run) Add(result *scoring.Result, line []byte) {
	key := spec.Key(result.ID)
	if r.spec.ListsAllCases() && !r.isSelected[key] { // A resumed file may hold older answers to other cases.
		return
	}
	at, isKnown := r.place[key]
	if !isKnown {
		at, r.place[key] = len(r.cases), len(r.cases)
		r.cases = append(r.cases, Case{ID: result.ID, Time: r.Time})
	}
	c := &r.cases[at]
	c.Rows = append(c.Rows, line)
	c.Failed = c.Failed || result.Error != "" && !result.IsOfControl()
	r.wasCalled[key] = r.wasCalled[key] || !result.NotRun
}

// Keep makes the run's answers the latest. e is nil if they were not scored. A whole run
// leaves no other case's answers, and any other run replaces only those of its own cases.
func (r *Run) Keep(e *scoring.Evaluation, isWhole bool) (warnings []string) {
	cases := r.cases
	if e != nil {
		judge(cases, e)
	} else if !isWhole {
		cases = slices.DeleteFunc(cases, func(c Case) bool { return !r.wasCalled[spec.Key(c.ID)] })
	}
	if len(cases) == 0 {
		return nil
	}
	for i := range cases {
		cases[i].IsOfPart = !isWhole
	}
	return update(r.spec, func(read func() []Case) []Case {
		if e != nil && isWhole && r.spec.ListsAllCases() {
			return cases
		}
		kept := read()
		if e == nil {
			inheritFailures(cases, kept)
		}
		if isWhole {
			return append(cases, r.failuresLeftOut(kept)...)
		}
		return merge(kept, cases)
	})
}

// failuresLeftOut returns the failures that a whole run did not call, without their answers.
func (r *Run) failuresLeftOut(kept []Case) (failures []Case) {
	for _, c := range kept {
		if _, isAnswered := r.place[spec.Key(c.ID)]; c.Failed && !isAnswered && r.Time.Sub(c.Time) < skippedMemory {
			failures = append(failures, Case{ID: c.ID, Time: c.Time, Failed: true})
		}
	}
	return failures
}

func inheritFailures(cases, kept []Case) {
	earlier := byKey(kept)
	for i := range cases {
		if old := earlier[spec.Key(cases[i].ID)]; old != nil && old.Failed {
			cases[i].Failed = true
		}
	}
}

func merge(kept, newer []Case) []Case {
	earlier := byKey(kept)
	var added []Case
	for _, c := range newer {
		if old := earlier[spec.Key(c.ID)]; old != nil {
			*old = c
		} else {
			added = append(added, c)
		}
	}
	return append(kept, added...)
}
