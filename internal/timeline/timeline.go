// Package timeline says when a break began, from the runs at which its case got worse. No verdict reads it.
//
// A [Timeline] numbers a suite's runs. Each record of a case has a [Course], which names some of them.
package timeline

import (
	"iter"
	"slices"

	"github.com/argate/argate/scoring"
)

const (
	// UnknownRun is the number of any run before a timeline's first.
	UnknownRun = 1
	// parallelJobs is how many of the latest runs a timeline keeps, to place the commit of a job that finishes late.
	parallelJobs = 4
)

// A Timeline has the runs that a memory names, in the order in which they were learned.
type Timeline []Run

// A Run is an entry of a [Timeline].
type Run struct {
	Number int `json:"number"`
	scoring.Origin
}

// Latest returns the number of the run that was learned last.
func (line Timeline) Latest() int {
	if len(line) == 0 {
		return UnknownRun
	}
	return line[len(line)-1].Number
}

// With returns a new timeline.
func (line Timeline) With(run scoring.Origin) Timeline {
	return append(slices.Clip(line), Run{line.Latest() + 1, run})
}

// origin is zero for a run that is not known.
func (line Timeline) origin(number int) scoring.Origin {
	at, isKnown := slices.BinarySearchFunc(line, number, func(run Run, n int) int { return run.Number - n })
	if !isKnown {
		return scoring.Origin{}
	}
	return line[at].Origin
}

// precedes reports whether one run is known to be of an older commit than another.
// Parents decide where they link the two, since clocks may be wrong.
func (line Timeline) precedes(run, other int) bool {
	a, b := line.origin(run), line.origin(other)
	switch {
	case a.Commit == b.Commit || line.descends(a, b):
		return false
	case line.descends(b, a):
		return true
	}
	return !a.Committed.IsZero() && a.Committed.Before(b.Committed)
}

func (line Timeline) descends(child, ancestor scoring.Origin) bool {
	for range line { // A damaged file may hold a cycle.
		if child.Parent == "" || child.Parent == ancestor.Commit {
			return child.Parent != ""
		}
		at := slices.IndexFunc(line, func(run Run) bool { return run.Commit == child.Parent })
		if at < 0 {
			break
		}
		child = line[at].Origin
	}
	return false
}

// Since blames a commit only if the case passed on its parent, and neither run had uncommitted changes.
func (line Timeline) Since(fall Fall, isUncertain bool) *scoring.Since {
	from, to := line.origin(fall.From), line.origin(fall.To)
	if fall.SameRequests {
		from.Commit, from.Uncommitted, to.Commit, to.Uncommitted = "", false, "", false
	}
	s := &scoring.Since{
		LastPassed: sightingOf(from), FirstFailed: sightingOf(to), Uncertain: isUncertain,
		SameRequests: fall.SameRequests,
	}
	if !isUncertain && from.Commit != "" && from.Commit == to.Parent && !from.Uncommitted && !to.Uncommitted {
		s.Commit = to.Commit
	}
	return s
}

func sightingOf(run scoring.Origin) scoring.Origin {
	return scoring.Origin{RunID: run.RunID, Time: run.Time, Commit: run.Commit, Uncommitted: run.Uncommitted}
}

// Trim returns the timeline less the runs that no course names. Those answered in its latest run then name none.
func (line Timeline) Trim(courses iter.Seq[*Course]) Timeline {
	newest, isNamed := line.Latest(), map[int]bool{}
	for course := range courses {
		if isNamed[course.Answered] = true; course.Answered == newest {
			course.Answered = 0
		}
		for _, fall := range course.Falls {
			isNamed[fall.From], isNamed[fall.To] = true, true
		}
	}
	return slices.DeleteFunc(line, func(run Run) bool {
		return !isNamed[run.Number] && run.Number <= newest-parallelJobs
	})
}
