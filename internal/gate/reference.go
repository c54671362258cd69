package gate

import (
	"iter"

	"github.com/argate/argate/scoring"
)

// A Reference is what a run is compared with: a history or a report. The zero
// Reference is a history with no run yet.
type Reference struct {
	// Memory is nil when no case is known.
	Memory *Memory
	// Totals are a report's, or the mean of runs that list no cases. Any other history has none.
	Totals *Totals
	// Runs is how many runs of a history it stands on. It is zero for a report.
	Runs int
	// Branch is as in [scoring.Basis].
	Branch string
	// Answers yields cases' ids, each with its last passing trial. It may be nil, and
	// is called only when one is needed.
	Answers iter.Seq2[string, *scoring.Whole]
	// Filtered says that the report left some of its spec's cases out.
	Filtered bool
	// Accepts says that the run is an intended change, and is to be the new level.
	Accepts bool
	// Warnings are doubts about the files that it was read from.
	Warnings []string
}

// Totals are the figures that a reference states.
type Totals struct {
	scoring.Figures
	TagPassRates map[string]float64
	// MayBeRounded allows the figures a report's rounding as slack. The Python tool's
	// reports hold no others.
	MayBeRounded bool
}

// OfHistory returns the reference that a history's memory makes.
func OfHistory(m *Memory) *Reference { return &Reference{Memory: m, Runs: m.Runs} }

// OfRun makes one run the reference, as its report would be.
func OfRun(run *scoring.Evaluation) *Reference {
	r := &Reference{Memory: &Memory{},
		Totals: &Totals{Figures: run.Summary.Unrounded, TagPassRates: map[string]float64{}}}
	r.Memory.Learn(run)
	for _, tag := range run.Summary.TagSummaries {
		r.Totals.TagPassRates[tag.Tag] = tag.PassRate
	}
	r.Answers = func(yield func(string, *scoring.Whole) bool) {
		for i := range run.Cases {
			if c := &run.Cases[i]; c.PassedEveryTrial() && c.Whole != nil && !yield(c.ID, c.Whole) {
				return
			}
		}
	}
	return r
}

// IsEmpty reports whether there is nothing to compare with yet.
func (r *Reference) IsEmpty() bool {
	return r.Totals == nil && (r.Memory == nil || !r.Memory.hasRecords())
}

func (r *Reference) isReport() bool { return r.Totals != nil && r.Runs == 0 }
